"""What the examples share: a sidecar of their own, and printing. A real agent only needs the sidecar's URL."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import httpx

SIDERAIL = [sys.executable, "-m", "siderail"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("SIDERAIL_", "OTEL_"))}


class Sidecar:
    def __init__(self, home):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url, self.home, self.policies = f"http://127.0.0.1:{self.port}", home, home / "policies"
        self.log, self.reviewer = home / f"{self.port}.log", secrets.token_hex(16)
        self.http = httpx.Client(base_url=self.url, trust_env=False)

    def approve(self):
        """Play the reviewer, who would use the console or `siderail approvals`."""
        headers = {"Authorization": f"Bearer {self.reviewer}"}
        for waiting in self.http.get("/approvals", headers=headers).json()["approvals"]:
            self.http.post(f"/approvals/{waiting['id']}", json={"approve": True}, headers=headers).raise_for_status()
            say("reviewer", f"approves {waiting['tool']} {json.dumps(waiting['arguments'])}")

    def record(self, verdict):
        """The verdict's line in the log."""

        def find():
            return next((line for line in self.log.read_text().splitlines() if verdict.id in line), None)

        return json.loads(until(find))

    def cli(self, *arguments):
        done = subprocess.run([*SIDERAIL, *arguments], cwd=self.home, env=ENVIRONMENT, capture_output=True, text=True)
        print(f"  $ siderail {' '.join(arguments)}\n{done.stdout}{done.stderr}".rstrip().replace("\n", "\n  "))
        done.check_returncode()


@contextmanager
def sidecar(policies=None, home=None):
    """`policies` maps file names to their text. Sidecars with one `home` share their state."""
    with tempfile.TemporaryDirectory() as folder:
        running = Sidecar(home or Path(folder))
        command = [*SIDERAIL, "serve", "--port", str(running.port), "--state", running.home / "state"]
        for name, text in (policies or {}).items():
            running.policies.mkdir(exist_ok=True)
            (running.policies / name).write_text(text)
        command += ["--policies", running.policies] if running.policies.exists() else []
        environment = ENVIRONMENT | {"SIDERAIL_REVIEWER_TOKEN": running.reviewer}
        with running.log.open("w") as log:
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

            def is_ready():
                if process.poll() is not None:
                    sys.exit(running.log.read_text())
                with suppress(httpx.TransportError):
                    return running.http.get("/readyz").is_success

            try:
                until(is_ready)
                yield running
            finally:
                process.terminate()
                process.wait()


@contextmanager
def endpoint(answer):
    """An OpenAI-style chat endpoint on loopback. `answer` gets the last message's text."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            message = {"role": "assistant", "content": answer(request["messages"][-1]["content"])}
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the sidecar took over a minute")
        time.sleep(0.05)
    return value


def scene(title):
    print(f"\n{title}")


def say(who, text):
    print(f"  {who:<11}" + str(text).strip().replace("\n", "\n" + " " * 13))
