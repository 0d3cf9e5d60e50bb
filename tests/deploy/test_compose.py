import json
import os
import re
from pathlib import Path

import pytest
import yaml

from siderail import Client
from tests.deploy.containers import ROOT, image, make_env, run, started, status
from tests.support.collector import Collector
from tests.support.programs import is_listening, need
from tests.support.sidecar import eventually, free_port
from tests.support.values import EMAIL


def config(env_file):
    arguments = ["--file", ROOT / "docker-compose.yml", "--env-file", env_file, "config", "--format", "json"]
    return json.loads(run("docker-compose", *arguments, env={"PATH": os.environ["PATH"], "HOME": env_file.parent}))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("compose")


@pytest.fixture(scope="module")
def services(home):
    make_env(home)
    return config(home / ".env")["services"]


def mounted(service):
    return {
        volume["target"]: Path(volume["source"]) for volume in service.get("volumes", []) if volume["type"] == "bind"
    }


def test_secrets_are_fresh_private_and_never_replaced(tmp_path):
    (tmp_path / ".env").write_text("OWN=kept")
    first = make_env(tmp_path)
    assert first == make_env(tmp_path)
    assert first.pop("OWN") == "kept"
    assert len(set(first.values())) == 5
    assert all(re.fullmatch("[0-9a-f]{64}", value) for value in first.values())
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600


def test_no_secret_has_a_stock_value(tmp_path):
    secrets = make_env(tmp_path)
    for missing in secrets:
        (tmp_path / ".env").write_text("".join(f"{name}={secrets[name]}\n" for name in secrets.keys() - {missing}))
        with pytest.raises(AssertionError, match=f"{missing}.* run sh deploy/make-env.sh"):
            config(tmp_path / ".env")


def test_ports_are_on_loopback_and_images_are_pinned(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert "ports" not in services["redis"]
    assert all(
        re.search(r":v?\d+\.\d+\.\d+", service["image"]) for service in services.values() if "build" not in service
    )


def test_grafana_finds_prometheus_and_prometheus_the_sidecar(services):
    def address(name):
        return f"{name}:{services[name]['ports'][0]['target']}"

    scrapes = yaml.safe_load((mounted(services["prometheus"])["/etc/prometheus"] / "prometheus.yml").read_text())
    assert scrapes["scrape_configs"][0]["static_configs"] == [{"targets": [address("siderail")]}]
    files = {target: yaml.safe_load(source.read_text()) for target, source in mounted(services["grafana"]).items()}
    [source] = files["/etc/grafana/provisioning/datasources/siderail.yml"]["datasources"]
    [provider] = files["/etc/grafana/provisioning/dashboards/siderail.yml"]["providers"]
    assert source["url"] == f"http://{address('prometheus')}"
    assert files[provider["options"]["path"] + "/siderail.json"]["panels"]


def test_the_sidecar_reaches_redis_and_the_trace_viewer_with_its_own_settings(services, tmp_path):
    need("redis-server")
    sidecar, port, redis_port = services["siderail"], free_port(), free_port()
    redis = [*services["redis"]["command"], "--bind", "127.0.0.1", "--port", str(redis_port), "--dir", str(tmp_path)]
    with Collector() as collector:
        places = {"8470": port, "redis:6379": f"127.0.0.1:{redis_port}", "http://jaeger:4318": collector.url}
        places |= {image()["ENV"]["HOME"]: tmp_path, **mounted(sidecar)}
        env = image()["ENV"] | sidecar["environment"]
        with (
            started(redis, image()["ENV"], {}),
            started(image()["ENTRYPOINT"] + sidecar["command"], env, places) as process,
        ):
            url = f"http://127.0.0.1:{port}"
            eventually(lambda: status(f"{url}/readyz") == 200 and is_listening(redis_port), 90)
            assert Client(url, token=env["SIDERAIL_TOKEN"]).enforce("input", EMAIL) == "[EMAIL]"
            reviewer = {"Authorization": f"Bearer {env['SIDERAIL_REVIEWER_TOKEN']}"}
            assert status(f"{url}/approvals", headers=reviewer) == 200  # which reads the store
            process.terminate()
            process.wait(30)
    assert "guardrail.pii" in [span.name for span in collector.spans()]
