"""A real Kubernetes API server with no nodes, and the part of a kubelet that starts a container."""

import re
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.deploy.containers import image, run, started, status
from tests.support.programs import need
from tests.support.sidecar import eventually, free_port

POD_IP = "127.0.0.2"
"""On loopback, and yet not where a server bound to 127.0.0.1 answers."""


@contextmanager
def api_server(home):
    """Gives a `kubectl` that knows no other cluster."""
    store, peers, port, token = f"http://127.0.0.1:{free_port()}", free_port(), free_port(), secrets.token_hex()
    url, key = f"https://127.0.0.1:{port}", ec.generate_private_key(ec.SECP256R1())
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    (home / "key").write_bytes(key.private_bytes(*pem))
    (home / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    config = {
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": "apiserver.crt"}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (home / "kubeconfig").write_text(yaml.safe_dump(config))
    programs = {
        "etcd": f"""--listen-client-urls={store} --advertise-client-urls={store}
            --listen-peer-urls=http://127.0.0.1:{peers}""",
        # That plugin waits for a controller, and none runs here.
        "kube-apiserver": f"""--etcd-servers={store} --bind-address=127.0.0.1 --secure-port={port} --cert-dir=.
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24
            --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer={url}
            --service-account-key-file=key --service-account-signing-key-file=key
            --disable-admission-plugins=ServiceAccount""",
    }

    def kubectl(*arguments, **options):
        return run("kubectl", "--kubeconfig", home / "kubeconfig", "--cache-dir", home / "cache", *arguments, **options)

    with ExitStack() as stack, (home / "output").open("w") as log:
        for program, flags in programs.items():
            process = stack.enter_context(
                subprocess.Popen([need(program), *flags.split()], cwd=home, stdout=log, stderr=log)
            )
            stack.callback(process.kill)

        def is_ready():
            assert process.poll() is None, (home / "output").read_text()[-3000:]
            return status(f"{url}/readyz") == 200

        eventually(is_ready, 120)
        yield kubectl


def project(files, folder):
    """Write a ConfigMap's data as the kubelet does: into a new folder, and then swap one link."""
    version = folder / f"..{secrets.token_hex(4)}"
    version.mkdir(parents=True)
    (folder / "..next").symlink_to(version.name)
    for name, text in files.items():
        (version / name).write_text(text)
    (folder / "..next").replace(folder / "..data")
    for name in files.keys() - {file.name for file in folder.iterdir()}:
        (folder / name).symlink_to(f"..data/{name}")


def start(container, secret, places):
    """Its own command, arguments and variables over the image's, with `$(NAME)` filled in from earlier variables."""
    own = {}

    def expand(text):
        return re.sub(r"\$\((\w+)\)", lambda found: own[found[1]], text)

    for variable in container.get("env", []):
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": "siderail", "key": key}}}:
                own[variable["name"]] = secret[key]
            case {"valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}:
                own[variable["name"]] = POD_IP
            case _:
                own[variable["name"]] = expand(variable["value"])
    links = {"SIDERAIL_PORT": "tcp://siderail.invalid:80"}  # set in every pod once a Service is named siderail
    command = [*container.get("command", image()["ENTRYPOINT"]), *map(expand, container.get("args", []))]
    return started(command, image()["ENV"] | links | own, places)


def probe(container, kind, places):
    request = container[kind]["httpGet"]
    [port] = [port["containerPort"] for port in container["ports"] if port["name"] == request["port"]]
    return status(f"http://{POD_IP}:{places[str(port)]}{request['path']}", timeout=container[kind]["timeoutSeconds"])
