import argparse
import json

import pytest
from matplotlib.figure import Figure

from paradox_hit.commands import stats
from paradox_hit.errors import InputError
from paradox_hit.reports import corpus_report

ROWS = [("7", "muy bien"), ("007", "que good game hoy"), ("007", "Que pasa !"), ("", "the game")]


def test_the_corpus_and_each_author_are_described(corpus, spanglish):
    results = corpus_report(corpus(ROWS), name="x", tagger=spanglish).to_dict()
    assert (results["texts"], results["authors"], results["words"]) == (4, 2, 10)
    assert (results["mean_cmi"], results["mixed_share"]) == (0.125, 0.25)
    assert results["language_shares"] == {"es": 0.6, "en": 0.4}
    assert results["frequent_words"]["es"][0] == {"word": "que", "count": 2}
    assert list(results["by_author"]) == ["007", "7"]
    assert results["by_author"]["007"]["mean_cmi"] == 0.25
    assert results["by_author"]["007"]["switch_point_fraction"] == 0.5


def test_text_says_how_many_authors_it_leaves_out(corpus, spanglish):
    report = corpus_report(corpus([(f"a\n{n}", "hoy") for n in range(25)]), name="x", tagger=spanglish)
    assert "and 5 more" in report.to_text()
    assert "\na 0 " in report.to_text()


@pytest.mark.parametrize(("rows", "message"), [([], "no text"), ([("a", "12 !!")], "no word of x")])
def test_a_corpus_without_words_is_an_error(corpus, spanglish, rows, message):
    with pytest.raises(InputError, match=message):
        corpus_report(corpus(rows), name="x", tagger=spanglish)


def test_the_command_prints_json_and_writes_the_page(tmp_path, capsys):
    data, page = tmp_path / "chat.csv", tmp_path / "pages" / "chat.html"
    data.write_text("User,Message\n007,I don't want your nautanki\n7,kya hua\n7,123\n", encoding="utf-8")
    parser = argparse.ArgumentParser()
    stats.add_arguments(parser)
    flags = ["--columns", "author=User", "text=Message", "--clean", "--json", "--html", str(page)]
    stats.run(parser.parse_args([str(data), *flags]))
    results = json.loads(capsys.readouterr().out)
    assert (results["texts"], results["authors"], results["mean_cmi"]) == (2, 2, 0.1)
    assert "<title>How chat.csv mixes languages</title>" in page.read_text(encoding="utf-8")


def test_the_plot_of_authors_shows_what_their_table_shows(corpus, spanglish):
    rows = [("a", "muy bien"), ("a", "😂"), ("b", "hoy good"), ("c", "!!")]
    sections = {
        section.title: section for section in corpus_report(corpus(rows), name="x", tagger=spanglish).sections
    }
    table = sections["Authors"]
    assert [row[table.header.index("es")] for row in table.rows] == [1.0, 0.5, None]
    sections["How the authors differ"].draw(figure := Figure())
    assert figure.axes[0].collections[0].get_offsets().tolist() == [[1.0, 0.0], [0.5, 0.5]]
