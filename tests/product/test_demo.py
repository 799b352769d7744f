import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from paradox_hit.demo.actions import LONGEST_INPUT, Demo
from paradox_hit.demo.page import build_page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def served():
    server = build_page(Demo.load())
    _, address, _ = server.launch(
        server_name="127.0.0.1", prevent_thread_lock=True, ssr_mode=False, quiet=True
    )
    with sync_playwright() as playwright:
        yield address, playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
    server.close()


@pytest.fixture
def page(served):
    address, browser = served
    with browser.new_page() as page:
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        yield page


def analyse(page, text):
    page.get_by_role("tab", name="Understand").click()
    page.get_by_role("textbox", name="Text", exact=True).fill(text)
    page.get_by_role("button", name="Analyse").click()


def test_own_texts_and_steering_give_coloured_texts_with_scores(page):
    page.get_by_label("Or a few texts of your own").fill("kal ka match zabardast tha\nwhat a catch yaar")
    page.get_by_label("Begin with").fill("aaj ka match")
    page.get_by_label("share of hi").check()
    page.get_by_role("button", name="Write").click()
    expect(page.locator(".written")).to_contain_text(["match"] * 3)
    expect(page.locator("#scores")).to_contain_text("CM BLEU")
    first = page.locator(".written").first
    colours = [
        first.get_by_text(word, exact=True).first.evaluate(
            "word => word.closest('[style*=color]').style.cssText"
        )
        for word in ("aaj", "ka", "match")
    ]
    assert colours[0] == colours[1] != colours[2]


def test_a_text_is_analysed_and_stays_text(page):
    analyse(page, "kya zabardast movie thi <img src=x onerror=alert(1)>")
    expect(page.locator("#languages")).to_contain_text("onerror")
    expect(page.locator("#parts-of-speech")).to_contain_text("NOUN")
    expect(page.locator("#sentiment")).to_contain_text("Positive")
    assert page.locator("img[src=x]").count() == 0


@pytest.mark.parametrize(("text", "message"), [(" ", "empty"), ("a" * (LONGEST_INPUT + 1), "5,001")], ids=len)
def test_bad_input_gets_its_reason(page, text, message):
    analyse(page, text)
    expect(page.get_by_test_id("toast-body")).to_contain_text(message)
