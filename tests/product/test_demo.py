"""The page of `paradox-hit demo` and the reports' pages, in Chromium. They share one server and browser."""

import base64
import csv
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations
from threading import Thread

import httpx
import pandas as pd
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect, sync_playwright

from paradox_hit.demo.actions import LONGEST_INPUT
from paradox_hit.demo.files import LARGEST_FILE, MOST_ROWS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
PATIENCE = 120_000  # milliseconds
expect.set_options(timeout=PATIENCE)

DEVANAGARI = re.compile("[\u0900-\u097f]")
BUTTONS = {"Write": "Write", "Rewrite": "Convert", "Understand": "Analyse"}
OWN_TEXTS = "kal ka match zabardast tha\nbhai aaj ghar jaldi aana\ndesh ke liye bahut garv ki baat hai"
CONTRASTS = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (colours) => {
    for (const colour of ["white", ...colours]) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (element) => [...element.childNodes].some((n) => n.nodeType == 3 && n.data.trim());
  const isSeen = (element) => element.checkVisibility({opacityProperty: true, visibilityProperty: true});
  return [...document.querySelectorAll("body *")].filter(hasText).filter(isSeen).map((element) => {
    const behind = [];
    for (let e = element; e; e = e.parentElement) behind.unshift(getComputedStyle(e).backgroundColor);
    const ratio = luminance([...behind, getComputedStyle(element).color]) / luminance(behind);
    return [element.tagName, element.textContent.slice(0, 30), Math.max(ratio, 1 / ratio)];
  });
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "paradox_hit", "demo", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path_factory.mktemp("demo")) as server:
        try:
            while not is_serving(f"http://127.0.0.1:{port}/config"):
                assert server.poll() is None
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.send_signal(signal.SIGTERM)


def is_serving(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-quic", "--disable-gpu"]
        )
        context = chromium.new_context(
            permissions=["clipboard-read", "clipboard-write"], reduced_motion="reduce"
        )
        context.set_default_timeout(PATIENCE)
        yield context


@pytest.fixture
def visit(browser, address):
    """Opens a tab. The test fails if the page asks another host for anything, or shows a toast."""
    requests = []
    with browser.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))

        def visit(name, width=1280, scheme="light"):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            page.goto(address)
            return Tab(page, name)

        yield visit
        assert page.get_by_test_id("toast-body").count() == 0
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []


class Tab:
    def __init__(self, page, name):
        page.get_by_role("tab", name=name, exact=True).click()
        self.page, self.panel = page, page.get_by_role("tabpanel")
        self.button = page.get_by_role("button", name=BUTTONS[name], exact=True)
        self.result = page.locator(f"#{name.lower()}-result")

    def box(self, label):
        return self.panel.get_by_role("textbox", name=re.compile(f"^{label}"))

    def choose(self, *labels):
        for label in labels:
            self.panel.get_by_role("radio", name=label, exact=True).check()

    def click(self, name):
        self.panel.get_by_role("button", name=name).click()

    def set(self, slider, value):
        self.panel.get_by_role("spinbutton", name=slider).fill(str(value))

    def run(self, action=None):
        """Presses the button, or does `action`, and waits for a result that is not the last one."""
        self.result.locator(".prose > *").evaluate_all("old => old.forEach(one => one.dataset.old = '')")
        (action or self.button.click)()
        self.result.locator(":is(h2, .problem):not([data-old])").wait_for()
        return self.result

    def texts(self):
        return self.result.locator(".text").all_inner_texts()

    def upload(self, path):
        if (clear := self.panel.get_by_role("button", name="Clear")).count():
            clear.click()
        self.panel.locator("input[type=file]").set_input_files(path)
        self.panel.locator(".file-preview").get_by_text(path.stem).wait_for()

    def download(self):
        with self.page.expect_download() as download:
            self.click("Download the results")
        return download.value


def test_the_browser_has_a_devanagari_font(browser):
    draw = """(letter) => {
      const canvas = document.createElement("canvas");
      canvas.getContext("2d").fillText(letter, 10, 30);
      return canvas.toDataURL();
    }"""
    with browser.new_page() as page:
        assert page.evaluate(draw, "क") != page.evaluate(draw, "ह"), (
            "both are boxes: install fonts-lohit-deva"
        )


@pytest.mark.parametrize("name", BUTTONS)
def test_every_example_gives_a_result_in_colours(visit, name):
    tab = visit(name)
    tab.button.wait_for()
    examples = tab.panel.locator(".examples").get_by_role("button").all()
    assert len(examples) >= 4
    for example in examples:
        result = tab.run(example.click)
        assert result.locator(".text mark").count() > 3 and not result.locator(".problem").count()
        assert re.match("Hindi|English", result.locator(".key").inner_text())
        if name != "Understand" and "Devanagari" in example.inner_text():
            assert all(map(DEVANAGARI.search, tab.texts()))
        if name == "Rewrite":
            assert tab.texts() != [tab.box("Your text").input_value()]


def test_personas_are_offered_by_description_and_searched(visit):
    tab = visit("Write")
    offered = tab.panel.locator(".personas label")
    expect(offered).to_contain_text(
        ["Nobody", "even mix", "mostly English", "films", "cricket", "Devanagari"]
    )
    tab.box("Search").fill("politics devanagari")
    expect(offered).to_have_text([re.compile("Devanagari.*politics")] * 8)
    offered.nth(2).click()
    assert offered.nth(2).inner_text().strip()[1:] in tab.run().locator("h2").inner_text()
    tab.box("Search").fill("99999")
    expect(tab.run()).to_contain_text("No persona fits “99999”")


def test_a_typed_number_counts_at_once_and_is_named_beside_the_result(visit):
    tab = visit("Write")
    tab.box("Search").fill("178")
    expect(tab.run().locator("h2")).to_contain_text("persona 178: mostly English")
    tab.click("More options")
    tab.box("Begin with").fill("aaj ka match")
    tab.run(lambda: tab.box("Begin with").press("Enter"))
    assert [text[:12] for text in tab.texts()] == ["aaj ka match"] * 3
    colours = [
        tab.result.get_by_text(word, exact=True).first.evaluate(
            "word => getComputedStyle(word).backgroundColor"
        )
        for word in ("aaj", "ka", "match")
    ]
    assert colours[0] == colours[1] != colours[2]
    for explained in (
        "A persona is",
        "The history: what",
        "How many chances",
        "CMI, the code-mixing index, is",
    ):
        expect(tab.panel.get_by_text(explained).last).to_be_visible()


def test_the_slider_shows_only_while_it_steers_and_a_miss_is_told(visit):
    tab = visit("Write")
    tab.button.wait_for()
    assert tab.panel.get_by_role("slider").count() == 0
    tab.choose("Set the share of Hindi")
    shares = []
    for share in (10, 90):
        tab.set("Share of Hindi", share)
        marks = tab.run().locator(".text mark")
        shares.append(marks.and_(tab.page.get_by_title("Hindi")).count() / marks.count())
    assert shares[0] < 0.4 and shares[1] > 0.7
    tab.set("Share of Hindi", 0)
    tab.choose("Devanagari")
    notice = "You asked for (Devanagari, and [0-9]+% of the words|0% Hindi.* reached [0-9]+%)"
    expect(tab.run().locator(".notice").first).to_have_text(re.compile(notice))


def test_roman_texts_of_ones_own_give_roman_texts_even_after_a_devanagari_word(visit):
    tab = visit("Write")
    tab.choose("My own texts")
    tab.box("Your own texts").fill(OWN_TEXTS)
    tab.click("More options")
    tab.box("Begin with").fill("आप बहुत")  # a mere leaning to Roman would go on in Devanagari
    expect(tab.run().locator("h2")).to_have_text("In the manner of your 3 texts")
    assert [DEVANAGARI.search(text.removeprefix("आप बहुत")) for text in tab.texts()] == [None] * 3


def test_a_text_gets_its_sentiment_names_and_abuse_and_another_language_a_warning(visit):
    tab = visit("Understand")

    def finding(title):
        return (
            tab.result.locator(".finding").filter(has=tab.page.get_by_text(title, exact=True)).locator("dd")
        )

    for example, sentiment in [("A happy review", "Positive"), ("A complaint", "Negative")]:
        tab.run(lambda name=example: tab.click(name))
        expect(finding("Sentiment")).to_contain_text(sentiment)
        expect(finding("Abuse")).to_have_text("None found")
    assert tab.run(lambda: tab.click("With names")).locator(".notice").count() == 0
    expect(finding("Names").locator(".word")).to_have_text(["Virat Kohli person", "Mumbai place"])
    expect(finding("Parts of speech")).to_contain_text("century noun")
    tab.box("Your text").fill("chup kar saale harami")
    tab.run()
    expect(finding("Abuse")).to_contain_text("abusive")
    tab.box("Your text").fill("ami tomake khub bhalobashi, tumi kemon acho")
    expect(tab.run().locator(".notice")).to_contain_text("Bengali")


def test_a_text_stays_as_typed_and_markup_is_no_language(visit):
    tab = visit("Understand")
    text = "mera  parivar 👨‍👩‍👧‍👦 <b>bold</b> hai &amp; <img src=x onerror=alert(1)> ${1+1} {{7}}"
    tab.box("Your text").fill(text)
    result = tab.run()
    assert tab.texts() == [text] and result.locator("img, b").count() == 0
    assert result.locator(".text mark").all_inner_texts() == ["mera", "parivar", "bold", "hai"]
    assert result.locator(".text").evaluate("p => [...p.childNodes].some(n => n.data?.includes('👨‍👩‍👧‍👦'))")
    tab = Tab(tab.page, "Rewrite")
    tab.box("Your text").fill('<a href="naam">mera naam</a> 👨‍👩‍👧‍👦')
    tab.choose("Transliterate to Devanagari")
    tab.run()
    assert tab.texts() == ['<a href="naam">मेरा नाम</a> 👨‍👩‍👧‍👦']


def test_a_result_is_copied_as_one_line_by_its_button_or_by_hand(visit):
    tab = visit("Rewrite")
    result = tab.run(lambda: tab.click("Into Devanagari"))
    [text] = tab.texts()
    tab.click("Copy")
    expect(result.get_by_role("button")).to_have_text("Copied")
    assert tab.page.evaluate("navigator.clipboard.readText()") == text
    result.locator(".text").select_text()
    assert tab.page.evaluate("getSelection().toString()").strip() == text and text.count(" ") > 5


def test_a_rewrite_keeps_chosen_words_and_says_what_share_it_reached(visit):
    tab = visit("Rewrite")
    tab.box("Your text").fill("मेरी उड़ान रद्द हो गई है, अब मैं क्या करूँ?")
    tab.choose("Set the share of Hindi")
    tab.set("Share of Hindi", 0)
    tab.click("More options")
    tab.box("Words to keep").fill("उड़ान, अब")
    expect(tab.run().locator(".notice").first).to_have_text(re.compile(r"0% Hindi.* reached \d+% Hindi"))
    assert "उड़ान" in tab.texts()[0] and "cancel" in tab.texts()[0]


def test_the_keyboard_alone_shows_its_focus_and_runs_the_page(visit):
    tab = visit("Write")
    tab.button.wait_for()
    page, stops = tab.page, []
    focus = """() => {
      const stop = document.activeElement;
      const { outlineStyle, outlineWidth } = getComputedStyle(stop.type == "radio" ? stop.parentNode : stop);
      return [stop.type, stop.outerHTML.slice(0, 80), outlineStyle == "none" ? 0 : parseInt(outlineWidth)];
    }"""
    while not stops or not tab.button.evaluate("button => button == document.activeElement"):
        page.keyboard.press("Tab")
        stops.append(page.evaluate(focus))
        assert stops[-1][2] >= 2 and len(stops) < 40, stops[-1]
    assert {"radio", "text"} <= {kind for kind, *_ in stops}
    tab.panel.get_by_role("radio", name="Nobody in particular").focus()
    page.keyboard.press("Tab")
    expect(tab.run(lambda: page.keyboard.press("Enter")).locator("h2")).to_contain_text("an even mix")
    for name in ("Rewrite", "Understand"):
        tab = Tab(page, name)
        tab.box("Your text").fill("mujhe refund chahiye")
        expect(tab.run(lambda: page.keyboard.press("Enter")).locator(".text")).to_contain_text("refund")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_the_result_comes_into_view_and_all_text_has_contrast(visit, scheme):
    page = visit("Write", 390, scheme).page
    for name in BUTTONS:
        tab = Tab(page, name)
        result = tab.run(tab.panel.locator(".examples").get_by_role("button").first.click)
        expect(result.locator(".card").first).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate("document.body.classList.contains('dark')") == (scheme == "dark")
        contrasts = page.evaluate(CONTRASTS)
        assert "MARK" in [tag for tag, *_ in contrasts]
        assert [found for found in contrasts if found[2] < 4.5] == []


def test_an_error_is_in_plain_words_and_is_no_toast(visit):
    tab = visit("Write")
    tab.click("More options")
    for box, text, message in [
        ("Begin with", "123 😀", "“Begin with” needs a word."),
        ("Begin with", "kya baat " * 200, "“Begin with” is longer"),
        ("Previous text", "#tag", "The previous text needs a word."),
    ]:
        tab.box(box).fill(text)
        expect(tab.run().get_by_role("alert")).to_contain_text(message)
        tab.box(box).clear()
    tab.choose("My own texts")
    tab.box("Your own texts").fill("😀")
    expect(tab.run().get_by_role("alert")).to_contain_text("Your texts need some words.")
    tab = Tab(tab.page, "Understand")
    for text, message in [(" ", "empty"), ("a" * (LONGEST_INPUT + 1), "5,001")]:
        tab.box("Your text").fill(text)
        expect(tab.run().get_by_role("alert")).to_contain_text(message)


def test_each_tab_gives_a_file_back_with_its_other_columns(visit, tmp_path):
    table = pd.DataFrame(
        {
            "id": ["007", "=1+1", "9"],
            "author": ["asha", "ravi", "asha"],
            "time": ["2024", "2021", "soon"],
            "Message": ["kripya mujhe iski rasid bhej dein", "यह फिल्म बहुत अच्छी है", ""],
        }
    )
    table.to_csv(path := tmp_path / "mine.csv", index=False)
    page, found = visit("Write").page, {}
    for name in BUTTONS:
        tab = Tab(page, name)
        tab.choose("A file")
        expect(tab.panel).to_contain_text("up to 1 MB")
        tab.upload(path)
        expect(tab.run().get_by_role("alert")).to_have_text(
            re.compile("^mine.csv.*Message.*Column with the texts")
        )
        tab.box("Column with the texts").fill("Message")
        expect(tab.run().locator("table")).to_contain_text("=1+1")
        with tab.download().path().open(encoding="utf-8", newline="") as file:
            found[name] = list(csv.DictReader(file))
        assert [(row["id"], row["author"]) for row in found[name]] == [
            ("007", "asha"),
            ("'=1+1", "ravi"),
            ("9", "asha"),
        ]
        assert [row["time"] for row in found[name]] == list(table["time"])
    assert [bool(DEVANAGARI.search(row["text"])) for row in found["Write"]] == [False, True, False]
    assert [row["text"] != row["source"] for row in found["Write"]] == [True, True, False]
    assert "receipt" in found["Rewrite"][0]["text"]
    assert [bool(row["sentiment"]) for row in found["Understand"]] == [True, True, False]


def test_a_workbook_comes_back_as_one_and_a_bad_file_is_refused(visit, tmp_path):
    tab = visit("Rewrite")
    tab.choose("A file", "Transliterate to Devanagari")
    expect(tab.run().get_by_role("alert")).to_contain_text("no file yet")
    pd.DataFrame({"text": ["mera naam"], "stars": [5]}).to_excel(path := tmp_path / "book.xlsx", index=False)
    tab.upload(path)
    tab.run()
    assert (download := tab.download()).suggested_filename == "book-transliterated.xlsx"
    assert pd.read_excel(download.path()).to_dict("records") == [
        {"text": "मेरा नाम", "stars": 5, "source": "mera naam"}
    ]
    for name, content, message in [
        ("long.txt", b"kya hua bhai\n" * (MOST_ROWS + 1), "more than the 1,000 rows"),
        ("latin.txt", b"caf\xe9", "not UTF-8"),
    ]:
        (tmp_path / name).write_bytes(content)
        tab.upload(tmp_path / name)
        expect(tab.run().get_by_role("alert")).to_have_text(re.compile(f"^{name}.*{message}"))
    expect(tab.panel.get_by_role("button", name="Download the results")).to_be_hidden()
    (tmp_path / "large.txt").write_bytes(b"a" * (LARGEST_FILE + 1))
    tab.click("Clear")
    tab.panel.locator("input[type=file]").set_input_files(tmp_path / "large.txt")
    tab.page.get_by_test_id("toast-close").click()  # Gradio refuses this one itself
    expect(tab.page.get_by_test_id("toast-body")).to_have_count(0)
    expect(tab.panel.locator(".problem").first).to_have_text(re.compile("size of 1.0 Mb.*large.txt"))


def test_the_first_routes_keep_their_arguments_and_results(address):
    client = Client(address, verbose=False, analytics_enabled=False)
    routes = client.view_api(print_info=False, return_format="dict")["named_endpoints"]
    assert {
        name: [one["parameter_name"] for one in route["parameters"]] for name, route in routes.items()
    } == {
        "/write": ["persona", "own", "seed_words", "control", "amount", "script"],
        "/analyse": ["text"],
    }
    *texts, scores = client.predict("178", OWN_TEXTS, "aaj", "share of hi", 0.5, "Roman", fn_index=0)
    assert [text[0] for text in texts] == [{"token": "aaj", "class_or_confidence": "hi"}] * 3
    assert scores["headers"][:4] == ["Text", "CMI", "share of hi", "CM BLEU"] and len(scores["data"]) == 3
    languages, cmi, parts_of_speech, sentiment = client.predict(text="kya hua tha today", api_name="/analyse")
    assert [piece["class_or_confidence"] for piece in languages[::2]] == ["hi", "hi", "hi", "en"]
    assert (cmi, parts_of_speech[2]["class_or_confidence"], len(sentiment["confidences"])) == (
        0.25,
        "VERB",
        3,
    )
    with pytest.raises(AppError, match="empty"):
        client.predict(" ", api_name="/analyse")


def test_the_server_hands_out_no_other_file_and_fetches_no_address(address, tmp_path):
    (private := tmp_path / "private.txt").write_text("mine")
    assert httpx.get(f"{address}/gradio_api/file={private}").status_code == 403
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as stand_in:
        Thread(target=stand_in.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{stand_in.server_port}/texts.csv"
        request = {"data": [{"path": url, "meta": {"_type": "gradio.FileData"}}]}
        answers = [
            httpx.get(f"{address}/gradio_api/file={url}"),
            httpx.post(f"{address}/gradio_api/call/analyse", json=request),
        ]
        stand_in.shutdown()
    assert [(answer.status_code, "fetches no address" in answer.text) for answer in answers] == [
        (403, True)
    ] * 2
    assert "default-src 'self'" in httpx.get(address).headers["content-security-policy"]


def plots_of(browser, path):
    """For each plot's title, its note and the box around each of its texts."""
    plots = {}
    with browser.new_page() as page, browser.new_page() as picture:
        page.goto(path.as_uri())
        for section in page.locator("section:has(img)").all():
            assert section.locator("img").evaluate("image => image.naturalWidth")
            picture.set_content(
                base64.b64decode(section.locator("img").get_attribute("src").split(",")[1]).decode()
            )
            boxes = "texts => texts.map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"
            plots[section.locator("h2").inner_text()] = (
                section.locator("p").inner_text(),
                picture.locator("text").evaluate_all(boxes),
            )
    return plots


def test_the_plots_of_stats_label_their_axes_and_name_their_authors(browser, command, tmp_path):
    authors = ["asha", "रवि", "<b>", "twin\x01"]
    texts = ["kal ka match was great", "यह फिल्म अच्छी है", "see you at the office", "kal ka match was great"]
    pd.DataFrame({"author": authors, "text": texts}).to_csv(tmp_path / "small.csv", index=False)
    command("stats", tmp_path / "small.csv", "--html", tmp_path / "stats.html")
    (how_to_read, spread), (who, habits) = plots_of(browser, tmp_path / "stats.html").values()
    assert "A taller bar" in how_to_read and "Higher up" in who
    assert (
        [text for text, _ in spread].count("share of texts")
        == [text for text, _ in habits].count("mean CMI")
        == 2
    )
    names = [box for text, box in habits if text in (*authors[:3], "twin\ufffd")]
    assert len(names) == 8
    for one, other in combinations(names, 2):
        assert abs(one["y"] - other["y"]) >= one["height"] or abs(one["x"] - other["x"]) > 100


@pytest.mark.parametrize(("authors", "has_correlations"), [(2, False), (4, True)])
def test_evaluate_draws_no_plot_that_has_nothing_to_show(
    browser, command, tmp_path, authors, has_correlations
):
    words = "kal ka match was great yaar but the ending bahut slow thi".split()  # noqa: SIM905
    rows = [  # the lengths never differ, so their gap has no correlation
        {
            "author": f"a{row % authors}",
            "reference": " ".join(words[:4]),
            "prediction": " ".join((words * 2)[row : row + 4]),
        }
        for row in range(12)
    ]
    (tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command("evaluate", "--outputs", tmp_path / "outputs.jsonl", "--html", tmp_path / "report.html")
    plots = plots_of(browser, tmp_path / "report.html")
    assert ("How the metrics correlate" in plots) == has_correlations
    assert not {"n/a", "nan"} & {text for _, texts in plots.values() for text, _ in texts}
