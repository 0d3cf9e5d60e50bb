import json
import shutil
import subprocess
import sys

import httpx
import pytest
import yaml

from siderail import Client
from tests.deploy.cluster import POD_IP, api_server, probe, project, start
from tests.deploy.containers import ROOT, image, make_env, run, status
from tests.support.programs import is_listening, need
from tests.support.sidecar import cli, eventually, free_port
from tests.support.values import EMAIL

MANIFESTS = ROOT / "deploy/kubernetes"
PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
REVIEWED = "{extends: default, guards: [{name: review, type: regex, pattern: refund, action: approve}]}"


def render(folder):
    return {
        (item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(run("kustomize", "build", folder))
    }


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def selects(labels, workload):
    return labels.items() <= workload["spec"]["template"]["metadata"]["labels"].items()


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("cluster")) as kubectl:
        yield kubectl


@pytest.fixture(scope="module")
def secret(tmp_path_factory):
    return make_env(tmp_path_factory.mktemp("secret"))


@pytest.fixture(scope="module")
def applied(kubectl):
    """Each variant as the API server keeps it, in a namespace that takes only restricted pods."""
    variants = {}
    for name in ("example", "shared"):
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
        kubectl("create", "-f-", input=json.dumps(namespace))
        kept = kubectl(
            "apply", "-n", name, "-k", MANIFESTS / name, "--validate=strict", "--warnings-as-errors", "-ojson"
        )
        variants[name] = {(item["kind"], item["metadata"]["name"]): item for item in json.loads(kept)["items"]}
    return variants


def on_node(objects, container, home):
    """Where the container's folders and ports are here."""
    places = {str(port): free_port() for port in (8470, 8471, 6379)} | {
        "0.0.0.0": POD_IP,
        "siderail-redis": "127.0.0.1",
    }
    places |= {mount["mountPath"]: home / mount["name"] for mount in container["volumeMounts"]}
    project(objects["ConfigMap", "siderail-policies"]["data"], places["/etc/siderail/policies"])
    return places


def start_redis(objects, secret, places, home):
    need("redis-server")
    [redis] = pod_of(objects["StatefulSet", "siderail-redis"])["containers"]
    redis = redis | {"args": [*redis["args"], "--bind", "127.0.0.1", "--port", "6379"]}
    return start(redis, secret, {"6379": places["6379"], "/data": home})


def test_every_pod_is_admitted_as_restricted(kubectl, applied):
    def admit(namespace, spec):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec}
        kubectl("create", "-n", namespace, "--dry-run=server", "-f-", input=json.dumps(pod))

    agent = pod_of(applied["example"]["Deployment", "agent"])
    redis = pod_of(applied["shared"]["StatefulSet", "siderail-redis"])
    admit("example", agent)
    admit("shared", pod_of(applied["shared"]["Deployment", "siderail"]))
    admit("shared", redis | {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]})
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        admit("example", agent | {"initContainers": [agent["initContainers"][0] | {"securityContext": {}}]})


def test_the_component_adds_to_a_labelled_deployment_and_leaves_the_rest(tmp_path):
    shutil.copytree(MANIFESTS, tmp_path, dirs_exist_ok=True)
    agent = yaml.safe_load((tmp_path / "example/agent.yaml").read_text())
    other = json.loads(json.dumps(agent)) | {"metadata": {"name": "other"}}
    own = {"initContainers": [{"name": "migrate", "image": "app"}], "volumes": [{"name": "tmp", "emptyDir": {}}]}
    pod_of(agent).update(own, shareProcessNamespace=True)
    (tmp_path / "example/agent.yaml").write_text(yaml.safe_dump_all([agent, other]))
    alone = yaml.safe_load((tmp_path / "example/kustomization.yaml").read_text()) | {"components": ["../sidecar"]}
    (tmp_path / "example/kustomization.yaml").write_text(yaml.safe_dump(alone))
    objects = render(tmp_path / "example")
    pod = pod_of(objects["Deployment", "agent"])
    assert objects["Deployment", "other"] == other
    assert pod["containers"] == pod_of(agent)["containers"]  # so no secret reaches them
    assert not pod["shareProcessNamespace"]
    assert [(c["name"], c.get("restartPolicy")) for c in pod["initContainers"]] == [
        ("siderail", "Always"),
        ("migrate", None),
    ]
    assert own["volumes"][0] in pod["volumes"]


@pytest.mark.parametrize("variant", ["example", "shared"])
def test_a_policy_change_replaces_no_pod(variant, tmp_path):
    shutil.copytree(MANIFESTS, tmp_path, dirs_exist_ok=True)
    (tmp_path / variant / "policies/default.yaml").write_text(REVIEWED)
    before, after = render(MANIFESTS / variant), render(tmp_path / variant)
    assert [key for key in before if before[key] != after[key]] == [("ConfigMap", "siderail-policies")]


@pytest.mark.parametrize(("variant", "name"), [("example", "agent"), ("shared", "siderail")])
def test_the_parts_fit_together(variant, name):
    objects = render(MANIFESTS / variant)
    deployment, redis = objects["Deployment", name], objects["StatefulSet", "siderail-redis"]
    pod = pod_of(deployment)
    [container] = pod.get("initContainers") or pod["containers"]
    security = container["securityContext"]
    assert security["readOnlyRootFilesystem"]
    assert f"{security['runAsUser']}:{security['runAsGroup']}" == image()["USER"]
    scratch = {volume["name"] for volume in pod["volumes"] if "emptyDir" in volume}
    assert {m["mountPath"] for m in container["volumeMounts"] if m["name"] in scratch} == {
        "/tmp",
        image()["ENV"]["HOME"],
    }
    assert not any("subPath" in mount for mount in container["volumeMounts"])  # which is never updated
    assert selects(
        objects["NetworkPolicy", "siderail-redis"]["spec"]["ingress"][0]["from"][0]["podSelector"]["matchLabels"],
        deployment,
    )
    for (kind, owner), item in objects.items():
        if kind in ("Service", "NetworkPolicy", "PodDisruptionBudget"):
            selector = item["spec"].get("selector") or item["spec"]["podSelector"]
            chosen = [each for each in (deployment, redis) if selects(selector.get("matchLabels", selector), each)]
            assert [each["metadata"]["name"] for each in chosen] == [owner]


def test_the_sidecar_serves_its_pod_only_and_stays_ready_without_redis(applied, secret, tmp_path):
    objects = applied["example"]
    pod = pod_of(objects["Deployment", "agent"])
    [sidecar], [agent] = pod["initContainers"], pod["containers"]
    places = on_node(objects, sidecar, tmp_path)
    api, ops = f"http://127.0.0.1:{places['8470']}", f"http://{POD_IP}:{places['8471']}"
    with start(sidecar, secret, places):
        eventually(lambda: probe(sidecar, "startupProbe", places) == 200, 90)
        with subprocess.Popen(
            [sys.executable, *agent["command"][1:]], env={"SIDERAIL_URL": api}, stdout=subprocess.PIPE
        ) as running:
            said = running.stdout.readline()
            running.terminate()
        assert said == b"Write to [EMAIL]\n"
        assert status(f"http://{POD_IP}:{places['8470']}/healthz") is None
        assert status(f"{ops}/check/input", json={"payload": "hi"}) == status(f"{ops}/ui") == 404

        project({"default.yaml": REVIEWED}, places["/etc/siderail/policies"])
        client = Client(api)
        assert eventually(lambda: client.check("tool_call", "refund").degraded)
        assert [probe(sidecar, kind, places) for kind in PROBES] == [200] * 3
        assert "siderail_store_up 0" in httpx.get(f"{ops}/metrics", trust_env=False).text

        with start_redis(objects, secret, places, tmp_path):
            approval = eventually(lambda: client.check("tool_call", "refund").approval).id
            assert status(f"{api}/approvals/{approval}", json={"approve": True}) == 401  # all that the agent can send
            token = secret["SIDERAIL_REVIEWER_TOKEN"]
            assert (
                cli("approvals", "approve", approval, SIDERAIL_URL=api, SIDERAIL_REVIEWER_TOKEN=token).returncode == 0
            )
            assert client.check("tool_call", "refund", approval=approval).allowed


def test_the_shared_service_wants_its_token_and_drains(applied, secret, tmp_path):
    objects = applied["shared"]
    [container] = pod_of(objects["Deployment", "siderail"])["containers"]
    places = on_node(objects, container, tmp_path)
    project({"default.yaml": REVIEWED}, places["/etc/siderail/policies"])
    api = f"http://{POD_IP}:{places['8470']}"
    with start_redis(objects, secret, places, tmp_path), start(container, secret, places) as process:
        eventually(lambda: probe(container, "startupProbe", places) == 200 and is_listening(places["6379"]), 90)
        assert status(f"{api}/check/input", json={"payload": "hi"}) == 401
        client = Client(api, token=secret["SIDERAIL_TOKEN"])
        assert client.check("tool_call", "refund").decision == "pending"
        process.terminate()
        eventually(lambda: probe(container, "readinessProbe", places) == 503)
        assert probe(container, "livenessProbe", places) == 200
        assert Client(api, token=secret["SIDERAIL_TOKEN"]).enforce("input", EMAIL) == "[EMAIL]"
