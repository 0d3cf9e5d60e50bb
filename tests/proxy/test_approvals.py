"""With no session header, an approval belongs to the conversation that asked for it."""

import re
from secrets import token_hex

import pytest

from tests.proxy.apps import APPS, Chat, Responses
from tests.proxy.conftest import upstreams
from tests.support.provider import Call
from tests.support.sidecar import serve

ASKING = {"default": "guards: [{name: ask, type: rule, require: 'false', action: approve}]"}


@pytest.fixture(scope="module")
def impatient(tmp_path_factory, provider):
    with serve(tmp_path_factory.mktemp("impatient"), ASKING, *upstreams(provider), "--approval-wait", 0) as running:
        yield running


@pytest.fixture
def approve(impatient, provider):
    """The model makes the same call each time. Gives a function that approves the call of a refused reply."""
    arguments = {"note": f"n{token_hex(4)}x"}
    provider.says(*([Call("pay", arguments)] for _ in range(8)))
    return lambda said: impatient.review("/" + re.search(r"apr_\w+", said.text)[0], approve=True).raise_for_status()


@pytest.mark.parametrize("kind", APPS)
@pytest.mark.parametrize("way", ["goes on", "sends it again", "drops the refusal", "drops its start"])
def test_only_the_conversation_that_asked_spends_it(impatient, approve, kind, way):
    mine, other = kind(impatient.url, False), kind(impatient.url, False)
    approve(mine.say("Pay my bill."))
    assert other.say("Pay that bill.").refused
    assert other.say("Pay my bill.").refused
    if way != "goes on":
        mine.history[:] = mine.history[1:] if way == "drops its start" else mine.history[:1]
    assert (mine.ask() if way == "sends it again" else mine.say("Try again.")).calls
    assert mine.say("Once more.").refused


@pytest.mark.parametrize(
    "whose",
    [
        lambda name: {"user": name},
        lambda name: {"safety_identifier": name},
        lambda name: {"extra_headers": {"X-Siderail-Context": f'{{"customer": "{name}"}}'}},
    ],
)
def test_two_users_who_say_the_same(impatient, approve, whose):
    approve(Chat(impatient.url, False).say("Pay.", **whose("ann")))
    assert Chat(impatient.url, False).say("Pay.", **whose("bob")).refused
    assert Chat(impatient.url, False).say("Pay.", **whose("ann")).calls


def test_a_history_that_the_provider_stores(impatient, approve):
    def say(text, previous=None):
        app = Responses(impatient.url, False)
        return app.say(text, **({"previous_response_id": previous} if previous else {})), app.reply.id

    said, mine = say("Pay my bill.")
    approve(said)
    assert say("Try again.", say("Pay that bill.")[1])[0].refused
    assert say("Try again.", mine)[0].calls
