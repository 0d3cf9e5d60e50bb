import json
import os
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import need
from tests.support.provider import Provider
from tests.support.sidecar import REVIEWER, serve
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


def test_opening_the_console_is_no_refused_request(page, sidecar):
    refused = sidecar.metric("siderail_refused_requests_total")
    page.reload()
    expect(page.locator("#link")).to_have_text("Locked")
    enter(page, token(""))
    expect(page.locator("#link")).to_have_text("Live")
    assert sidecar.metric("siderail_refused_requests_total") == refused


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


def test_an_error_from_before_the_page_was_opened_shows_with_refusals_and_masks(page, sidecar):
    failed = sidecar.check("hello", "output", policy="counted")
    sidecar.check(EMAIL, policy="counted")
    sidecar.http.post("/check/input", json={"payload": "x", "policy": "defualt"})
    page.reload()
    enter(page, token(""))
    expect(page.locator("#health")).to_have_text("Degraded")
    expect(page.locator("#totals")).to_contain_text("404 ×1")
    expect(page.locator("#recent")).to_contain_text("there is no such policy")
    page.select_option("#watched", "counted")
    expect(page.locator(".last-errors li")).to_contain_text([failed["results"][0]["message"].replace("`", "")])
    expect(page.locator("#totals div", has_text="Masked").locator("b")).to_have_text("1")


def test_interventions_are_filtered_searched_paged_and_stay_live(page, sidecar):
    for number in range(60):
        sidecar.check("forbidden", policy="counted", session=f"Visit-{number % 2}")
    refused = sidecar.check({"command": "rm x"}, "tool_call", policy="wordy", tool="Bash")
    entries = page.locator("#recent li")
    page.fill("#search", "bash")
    expect(entries).to_have_count(1)
    expect(entries).to_contain_text(refused["reason"].replace("`", ""))
    page.fill("#search", "visit-1")
    expect(entries).to_have_count(30)
    page.fill("#search", "BANNED")
    page.select_option("#watched", "wordy")
    expect(page.locator("#recent")).to_contain_text("No such intervention")
    page.select_option("#watched", "counted")
    expect(entries).to_have_count(50)
    page.click("text=Show older")
    expect(entries).to_have_count(60)
    place = entries.last.bounding_box()["y"]
    latest = sidecar.check("forbidden", policy="counted")
    expect(entries.first).to_contain_text(latest["id"])
    assert abs(entries.last.bounding_box()["y"] - place) < 2


def test_the_counts_fit_beside_a_long_name_and_the_empty_state_has_a_command_that_works(page, sidecar):
    sidecar.check({"command": "ls"}, "tool_call", policy="wordy")
    page.select_option("#watched", "wordy")
    card, last = (page.locator(part).last.bounding_box() for part in ("#guards", "#guards thead th"))
    assert last["x"] + last["width"] <= card["x"] + card["width"] + 1
    page.select_option("#watched", "idle")
    command = page.locator("#guards code").text_content()
    environment = {"PATH": os.environ["PATH"], "SIDERAIL_TOKEN": token("")}
    assert (
        json.loads(subprocess.run(command, shell=True, env=environment, capture_output=True).stdout)["policy"] == "idle"
    )


def test_the_playground_keeps_emoji_and_joined_scripts_and_their_direction(page):
    page.click("nav >> text=Playground")
    text = "می\u200cخواهم ❤️ 👩\u200d👩\u200d👧 1️⃣"
    page.fill("#payload", text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".carried")).to_have_text(text)
    assert page.evaluate("getComputedStyle(document.getElementById('payload')).direction") == "rtl"
    gap = """box => { const range = new Range(); range.selectNodeContents(box);
                      return box.getBoundingClientRect().right - range.getBoundingClientRect().right }"""
    assert page.locator(".carried").evaluate(gap) < 30
    page.select_option("[name=position]", "tool_result")
    page.fill("#payload", "a\u200cb\ufe0f")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".carried")).to_have_text("aU+200CbU+FE0F")


def test_an_example_brings_its_own_policy_and_no_old_verdict_stays_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.click("nav >> text=Playground")
    page.click("text=Prompt injection")
    expect(page.locator("#tried h2")).to_be_in_viewport()
    page.click("text=A large refund")
    expect(page.locator("#tried")).to_contain_text("Checking")
    expect(page.locator("#tried header")).to_contain_text("support-agent")
    page.click("text=Personal data")
    expect(page.locator(".carried")).to_contain_text("[CARD]")


def test_a_reviewer_reaches_every_call_with_its_context(page, sidecar):
    calls = [{"amount": 100 + number, "rows": list(range(3000 if number == 0 else 0))} for number in range(25)]
    ids = [sidecar.check(call, "tool_call", tool="pay", context={"tier": "gold"})["approval"]["id"] for call in calls]
    page.click("nav >> text=Approvals")
    enter(page, REVIEWER)
    cards = page.locator(".review")
    expect(cards).to_have_count(20)
    expect(cards.first).to_contain_text('"tier": "gold"')
    assert cards.first.bounding_box()["height"] < 1000
    page.click("#more-calls")
    expect(cards).to_have_count(25)
    for id_ in ids:
        sidecar.review(f"/{id_}", approve=False)
    expect(page.locator(".status")).to_contain_text(["Denied"] * 25)


def test_a_reviewer_marks_a_sample(page, sidecar):
    id_ = sidecar.check(f"Is globex cheaper? {EMAIL}", policy="sampled")["id"]
    page.reload()
    enter(page, REVIEWER)
    page.fill("#search", id_)
    expect(page.locator("#recent li")).to_have_count(1)
    page.click("text=Review the sample")
    expect(page.locator(".sample pre")).to_have_text('"Is globex cheaper? [EMAIL]"')
    page.get_by_role("button", name="Wrong").click()
    expect(page.locator(".sample [aria-pressed=true]")).to_have_text("Wrong")
    assert sidecar.records(f"/{id_}/sample").json()["right"] is False


def test_a_failed_reload_is_shown_beside_the_policies_in_force(page, sidecar):
    (sidecar.policies / "bad.yaml").write_text("guards:\n  - {name: a, type: regx}\n")
    page.click("nav >> text=Policies")
    expect(page.locator("#loaded .notice")).to_contain_text("bad.yaml:2: unknown type `regx`")
    expect(page.locator("#loaded h2")).to_have_text(["counted", "default", "idle", "sampled", "support-agent", "wordy"])


def test_the_proxys_figures_show_once_it_has_a_request(browser, tmp_path):
    with Provider() as provider, serve(tmp_path, None, "--openai-upstream", provider.url) as proxy:
        provider.says(["Hello."])
        proxy.http.post("/v1/chat/completions", json={"messages": []})
        with browser.new_page() as page:
            page.goto(f"{proxy.url}/ui")
            expect(page.locator("#proxy")).to_contain_text("Answered through the proxy1")
            expect(page.locator("#proxy")).to_contain_text("ms")
