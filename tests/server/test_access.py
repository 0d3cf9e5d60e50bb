import httpx
import pytest

from tests.support.sidecar import REVIEWER, cli, free_port, serve


def post(sidecar, path="/check/input", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.post(sidecar.url + path, json={"payload": "x"}, headers=headers, trust_env=False)


@pytest.mark.parametrize("path", ["/check/input", "/check/input/batch", "/check/input/stream", "/sessions/s"])
@pytest.mark.parametrize("token", [None, "wrong", REVIEWER])
def test_checks_need_the_callers_token(sidecar, path, token):
    response = post(sidecar, path, **({"authorization": f"Bearer {token}"} if token else {}))
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
def test_probes_need_neither_a_token_nor_a_loopback_name(sidecar, tokenless, path):
    for server in (sidecar, tokenless):
        assert httpx.get(server.url + path, headers={"host": "pod.example"}, trust_env=False).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1", "origin": "http://[::1]:1", "sec_fetch_site": "same-origin"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "localhost.example"}, 403),
        ({"origin": "https://page.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "cross-site"}, 403),
    ],
)
def test_without_a_token_only_this_machines_own_programs_are_answered(tokenless, headers, status):
    assert post(tokenless, **headers).status_code == status


def test_only_a_reviewer_reviews(sidecar, tokenless):
    assert sidecar.review().status_code == 200
    assert sidecar.http.get("/approvals").status_code == 403
    assert tokenless.http.get("/approvals").status_code == 403
    assert tokenless.check("refund", "tool_call", policy="review")["decision"] == "block"


def test_the_ops_port_serves_only_health_and_metrics(tmp_path, policies):
    port = free_port()
    with serve(tmp_path, policies, "--ops-port", port, "--ops-host", "127.0.0.1"):
        paths = ["/readyz", "/metrics", "/openapi.json", "/ui"]
        statuses = [httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False).status_code for path in paths]
        check = httpx.post(f"http://127.0.0.1:{port}/check/input", json={"payload": "x"}, trust_env=False)
    assert (statuses, check.status_code) == ([200, 200, 404, 404], 404)


@pytest.mark.parametrize(
    ("env", "says"),
    [
        ({"SIDERAIL_HOST": "0.0.0.0"}, "set SIDERAIL_TOKEN"),
        ({"SIDERAIL_TOKEN": "same", "SIDERAIL_REVIEWER_TOKEN": "same"}, "must differ"),
        ({"SIDERAIL_STATE": "redis://127.0.0.1:1"}, "SIDERAIL_STATE_KEY"),
        ({"SIDERAIL_STATE": "postgres://127.0.0.1:1"}, "--state takes"),
        ({"SIDERAIL_WEBHOOK": "http://127.0.0.1:1"}, "SIDERAIL_WEBHOOK_SECRET"),
        ({"SIDERAIL_STATE": __file__}, "is a file"),
        ({"OTEL_TRACES_EXPORTER": "consol"}, "otlp, console or none"),
        ({"SIDERAIL_POLICIES": "absent"}, "absent: cannot be read"),
    ],
)
def test_an_unsafe_or_unusable_set_up_does_not_start(env, says):
    done = cli("serve", **env)
    assert done.returncode == 2
    assert says in done.stderr


def test_a_port_in_use_is_said_plainly(sidecar):
    done = cli("serve", "--port", sidecar.port, "--policies", sidecar.policies)
    assert (done.returncode, "Address already in use" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


@pytest.mark.parametrize("path", ["/ui", "/openapi.json"])
def test_without_a_token_pages_need_a_loopback_name_but_may_be_linked_to(tokenless, path):
    sent = [{"host": "rebound.example"}, {"sec-fetch-site": "cross-site"}]
    statuses = [tokenless.http.get(path, headers=headers, follow_redirects=True).status_code for headers in sent]
    assert statuses == [403, 200]
