from html.parser import HTMLParser

import pytest

from paradox_hit.errors import InputError
from paradox_hit.reports import corpus_report, emit, generation_report

MARKUP = '"><script>alert(1)</script>$x^$'


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def attributes(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


def test_a_generation_page_is_whole_and_keeps_markup_as_text(corpus):
    def tagger(text):
        return ["en" if word == "game" else MARKUP for word in text.split()]

    references = corpus([(MARKUP, f"किताब {MARKUP} game"), ("b", "hoy game game"), ("c", "hoy")])
    outputs = dict.fromkeys(["unseeded", "seeded"], [f"=1+1 {MARKUP}", "", "game hoy"])
    page = Page(generation_report(references, references, outputs, name=MARKUP, tagger=tagger).to_html())
    assert not page.attributes("script") and not page.attributes("link")
    assert f"Does {MARKUP} write" in page.text
    assert f"किताब {MARKUP} game" in page.text and f"=1+1 {MARKUP}" in page.text
    assert [image["src"][:19] for image in page.attributes("img")] == ["data:image/svg+xml;"] * 3
    colours = {mark["title"]: mark["style"] for mark in page.attributes("mark")}
    assert colours.keys() == {"en", MARKUP} and colours["en"] != colours[MARKUP]


def test_a_corpus_page_lists_every_author_and_shortens_a_long_sample(corpus, spanglish):
    rows = [(f"author-{number}", "que good " * 200) for number in range(25)]
    text = Page(corpus_report(corpus(rows), name="x", tagger=spanglish).to_html()).text
    assert all(author in text for author, _ in rows)
    assert "que good " * 40 in text and "que good " * 50 not in text


def test_a_bad_page_path_does_not_cost_the_results(corpus, spanglish, tmp_path, capsys):
    with pytest.raises(InputError, match="is a folder"):
        emit(corpus_report(corpus([("a", "hoy")]), name="x", tagger=spanglish), False, tmp_path)
    assert "1 text by 1 author" in capsys.readouterr().out
