import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import need
from tests.support.sidecar import REVIEWER
from tests.support.values import EMAIL, token

OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=[*OFFLINE.split(), "--disable-sync"])


@pytest.fixture
def page(browser, sidecar):
    with browser.new_page() as page:
        errors, urls = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(sidecar.url)
        enter(page, token(""))
        expect(page.locator("#link")).to_have_text("Live")
        yield page
        assert not errors
        assert all(url.startswith(sidecar.url) and token("") not in url and REVIEWER not in url for url in urls)
        assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def enter(page, secret):
    page.fill("#token", secret)
    page.keyboard.press("Enter")


def test_the_overview_follows_traffic_and_finds_a_complaint(page, sidecar):
    message = sidecar.check("forbidden")["message"]
    sidecar.check("globex")
    sidecar.check("hello", "output")
    expect(page.locator("#health")).to_have_text("Degraded")
    expect(page.locator("#guards tr.shadow", has_text="rivals").locator("path.blocked")).to_have_count(1)
    page.fill("#search", message)
    expect(page.locator("#recent li")).to_have_count(1)
    expect(page.locator("#recent li")).to_contain_text("banned")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.context.set_offline(True)
    expect(page.locator("#health")).to_have_text("Out of contact")
    page.context.set_offline(False)
    expect(page.locator("#link")).to_have_text("Live")


def test_the_playground_highlights_and_shows_text_as_text(page):
    page.click("nav >> text=Playground")
    page.fill("#payload", f"😀 {MARKUP} {EMAIL} globex")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#tried mark")).to_have_text([EMAIL, "globex"])
    expect(page.locator(".carried")).to_have_text(f"😀 {MARKUP} [EMAIL] globex")


def test_a_reviewer_sees_what_is_there_and_decides(page, sidecar):
    calls = [{"amount": 2**53 + 1, "file": f"a\u202egnp.exe{MARKUP}\U000e0068\U000e0069"}, {"amount": 70}]
    ids = [sidecar.check(call, "tool_call", tool="pay")["approval"]["id"] for call in calls]
    page.click("nav >> text=Approvals")
    enter(page, token(""))
    expect(page.locator("#token-error")).to_have_text("That is not the reviewers' token.")
    enter(page, REVIEWER)
    cards = page.locator(".review")
    expect(cards.first).to_contain_text(f'{2**53 + 1},"file": "aU+202Egnp.exe{MARKUP}hidden: hi"')
    cards.first.get_by_role("button", name="Deny").click()
    cards.last.get_by_role("button", name="Approve").click()
    expect(page.locator(".status")).to_have_text(["Denied", "Approved"])
    assert [sidecar.review(f"/{id_}").json()["status"] for id_ in ids] == ["denied", "approved"]


def test_a_failed_reload_is_shown_beside_the_policies_in_force(page, sidecar):
    (sidecar.policies / "bad.yaml").write_text("guards:\n  - {name: a, type: regx}\n")
    page.click("nav >> text=Policies")
    expect(page.locator("#loaded .notice")).to_contain_text("bad.yaml:2: unknown type `regx`")
    expect(page.locator("#loaded h2")).to_have_text(["counted", "default"])
