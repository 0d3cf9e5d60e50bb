from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from siderail.cli.common import BaselineOption, PoliciesOption, fail

app = typer.Typer()


def _option(name: str, about: str, **limits: Any) -> Any:
    return typer.Option(f"--{name}", envvar=f"SIDERAIL_{name.upper().replace('-', '_')}", help=about, **limits)


@app.command()
def serve(
    policies: PoliciesOption = None,
    baseline: BaselineOption = None,
    callers: Annotated[Path | None, _option("callers", "A file of named callers and reviewers.")] = None,
    host: Annotated[str, _option("host", "Any address but loopback needs SIDERAIL_TOKEN or --callers.")] = "127.0.0.1",
    port: Annotated[int, _option("port", "The port of the API and the console.", min=0, max=65535)] = 8470,
    tls_cert: Annotated[Path | None, _option("tls-cert", "Serve HTTPS, with this certificate chain in PEM.")] = None,
    tls_key: Annotated[Path | None, _option("tls-key", "Its private key, if in a separate file.")] = None,
    tls_client_ca: Annotated[
        Path | None, _option("tls-client-ca", "Require a client certificate signed by a CA in this file.")
    ] = None,
    workers: Annotated[int, _option("workers", "Processes. Each can use one core.", min=1)] = 1,
    state: Annotated[
        str | None, _option("state", "A folder, or a redis:// URL.", show_default="~/.local/state/siderail")
    ] = None,
    ops_port: Annotated[
        int | None, _option("ops-port", "A second port, with only health and metrics.", min=1, max=65535)
    ] = None,
    ops_host: Annotated[str, _option("ops-host", "The address of that port.")] = "0.0.0.0",
    drain: Annotated[int, _option("drain", "Seconds to go on accepting checks after SIGTERM.", min=0)] = 0,
    webhook: Annotated[str | None, _option("webhook", "A URL that is notified of each approval request.")] = None,
    openai_upstream: Annotated[
        str | None,
        _option("openai-upstream", "Proxy OpenAI's API to this base URL, such as https://api.openai.com/v1."),
    ] = None,
    anthropic_upstream: Annotated[
        str | None,
        _option("anthropic-upstream", "Proxy Anthropic's API to this one, such as https://api.anthropic.com."),
    ] = None,
    approval_wait: Annotated[
        float, _option("approval-wait", "Seconds that a call in the proxy waits for its reviewer.", min=0)
    ] = 30,
    span_prefix: Annotated[str, _option("span-prefix", "Replaces `guardrail` in span attributes.")] = "guardrail",
    record: Annotated[
        Literal["interventions", "all", "off"],
        _option("record", "What the record keeps. `all` adds plain passes.", case_sensitive=False),
    ] = "interventions",
    record_days: Annotated[float, _option("record-days", "Days to keep the record.", min=0.01, max=36_500)] = 30,
    record_size: Annotated[
        int | None,
        _option("record-size", "Its size limit, in MiB.", min=1, show_default="256 in a folder, 64 in Redis"),
    ] = None,
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"],
        _option("log-level", "At debug, plain passes are logged too.", case_sensitive=False),
    ] = "info",
) -> None:
    """Run the sidecar.

    Secrets come from the environment only: SIDERAIL_TOKEN, SIDERAIL_REVIEWER_TOKEN, SIDERAIL_STATE_KEY,
    SIDERAIL_WEBHOOK_SECRET, SIDERAIL_OPENAI_KEY and SIDERAIL_ANTHROPIC_KEY. Tracing follows the OTEL_* variables.
    """
    flags = {name: value for name, value in locals().items() if value is not None}

    from siderail.policy import PolicyError
    from siderail.server.serve import serve
    from siderail.server.settings import BadSettings, Settings

    try:
        serve(Settings(**flags))
    except (PolicyError, BadSettings) as error:
        fail(str(error))
