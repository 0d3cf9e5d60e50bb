import pytest

from tests.support.sidecar import serve
from tests.support.values import token

GUARDS = """
guards:
  - {name: hidden, type: hidden_text, positions: [input], action: mask}
  - {name: pii, type: pii, positions: [input], action: mask}
  - {name: banned, type: regex, positions: [input], pattern: forbidden}
  - {name: rivals, type: regex, positions: [input], pattern: globex, blocking: false}
  - {name: late, type: regex, positions: [input], pattern: tardy, blocking: false, wait: false}
  - {name: flaky, type: rule, positions: [output], require: context.fine, on_error: allow}
  - {name: review, type: rule, require: args.amount <= 50, action: approve}
"""


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    policies = {"default": GUARDS, "counted": GUARDS}
    with serve(tmp_path_factory.mktemp("console"), policies, "--workers", 2, SIDERAIL_TOKEN=token("")) as running:
        running.http.headers["Connection"] = "close"  # so that both workers get requests
        yield running
