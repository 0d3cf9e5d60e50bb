"""Which changes of the folder are served, and when. Time is counted in looks at the folder."""

import asyncio

import pytest

from siderail.policy import reload
from tests.support.policies import write

FIRST = "guards:\n  - {name: first, type: regex, pattern: a, floor: true}\n"
BOTH = FIRST + "  - name: second\n    type: classifier\n    categories:\n      x:\n        - b\n        - c\n"


@pytest.fixture
async def live(tmp_path, monkeypatch):
    monkeypatch.setattr(reload, "POLL_SECONDS", 0.001)
    monkeypatch.setattr(reload, "REMOVAL_DELAY_SECONDS", 0.05)
    policies = reload.LivePolicies(write(tmp_path, {"default": BOTH, "shop": "extends: default"}))
    look, policies.looks, policies.changes = reload._try_snapshot, 0, []

    def counting(folder):
        policies.looks += 1
        return look(folder)

    monkeypatch.setattr(reload, "_try_snapshot", counting)
    watcher = asyncio.create_task(policies.watch(lambda: policies.changes.append(policies.looks)))
    yield policies
    watcher.cancel()


async def looks(live, count):
    goal = live.looks + count
    while live.looks < goal:  # noqa: ASYNC110
        await asyncio.sleep(0)


def names(live):
    return [guard.name for guard in live.current.get("shop").guards]


@pytest.mark.parametrize("cut", [FIRST, BOTH.removesuffix("        - c\n")])
async def test_a_file_that_is_cut_for_a_while_is_never_served(live, tmp_path, cut):
    write(tmp_path, {"default": cut})
    await looks(live, 20)
    write(tmp_path, {"default": BOTH})
    await looks(live, 70)
    assert live.changes == []


async def test_a_removal_that_lasts_is_served_and_named(live, tmp_path):
    write(tmp_path, {"default": FIRST})
    await looks(live, 70)
    assert (names(live), live.removed) == (["first"], {"default": ["second"], "shop": ["second"]})


async def test_any_other_change_is_served_at_once(live, tmp_path):
    write(tmp_path, {"default": BOTH.replace("second", "third")})
    await looks(live, 8)
    assert names(live) == ["first", "third"]


async def test_a_deleted_parent_is_not_swapped_for_the_packaged_one(live, tmp_path):
    (tmp_path / "default.yaml").unlink()
    await looks(live, 70)
    assert (names(live), live.failures) == (["first", "second"], 1)
    assert "shop.yaml:1: now extends the packaged `default`" in str(live.error)
    write(tmp_path, {"default": "extends: default"})
    await looks(live, 8)
    assert (live.error, "pii" in names(live)) == (None, True)
