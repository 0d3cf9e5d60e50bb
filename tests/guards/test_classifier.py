from tests.support.policies import check, policy

CATEGORIES = {"promise": ["we guarantee"], "food": ["crème brûlée"]}


def test_the_category_is_the_kind():
    guard = policy({"type": "classifier", "categories": CATEGORIES, "action": "mask"})
    assert check(guard, {"a": ["We GUARANTEE Crème Brûlée"]}).payload == {"a": ["[PROMISE] [FOOD]"]}


def test_blocked_narrows():
    guard = policy({"type": "classifier", "categories": CATEGORIES, "blocked": ["food"]})
    assert check(guard, "we guarantee").allowed
    assert check(guard, "crème brûlée").reason == "found food"
