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
    outputs = {condition: [f"=1+1 {MARKUP}", "", "game hoy"] for condition in ("unseeded", "seeded")}
    page = Page(generation_report(references, references, outputs, name=MARKUP, tagger=tagger).to_html())
    assert not page.attributes("script") and not page.attributes("link")
    assert f"Does {MARKUP} write" in page.text
    assert f"किताब {MARKUP} game" in page.text and f"=1+1 {MARKUP}" in page.text
    assert [image["src"][:19] for image in page.attributes("img")] == ["data:image/svg+xml;"] * 3
    colours = {mark["title"]: mark["style"] for mark in page.attributes("mark")}
    assert colours.keys() == {"en", MARKUP} and colours["en"] != colours[MARKUP]


def test_a_corpus_page_says_how_many_authors_it_leaves_out(corpus, spanglish):
    report = corpus_report(corpus([(f"by-{n:04}", "hoy") for n in range(1200)]), name="x", tagger=spanglish)
    text = Page(report.to_html()).text
    assert all(f"by-{n:04}" in text for n in range(1000))
    assert "1,000 of 1,200 rows" in text
    assert len(report.to_dict()["by_author"]) == 1200


def test_a_page_without_authors_names_none_and_shortens_a_long_sample(corpus, spanglish):
    text = Page(corpus_report(corpus([("", "que good " * 200)]), name="x", tagger=spanglish).to_html()).text
    assert "Author" not in text
    assert "que good " * 40 in text and "que good " * 50 not in text


def test_a_bad_page_path_does_not_cost_the_results(corpus, spanglish, tmp_path, capsys):
    with pytest.raises(InputError, match="is a folder"):
        emit(corpus_report(corpus([("a", "hoy")]), name="x", tagger=spanglish), False, tmp_path)
    assert "1 text by 1 author" in capsys.readouterr().out
