import pytest

from paradox_hit.corpora import read_table
from paradox_hit.errors import InputError

COLUMNS = ["tokens", "tags"]
WORDS = "#IPL\tother\nkal\thi\n#\tother\n\n#\tother\nok\ten\n\n#a=b\tother\n"
SENTENCES = {
    "tokens": [["#IPL", "kal", "#"], ["#", "ok"], ["#a=b"]],
    "tags": [["other", "hi", "other"], ["other", "en"], ["other"]],
}


@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        WORDS,
        "# sent_id = 1\n#text=kal\n" + WORDS,
        "# comment\n" + WORDS,
        "# my own corpus\n\n" + WORDS,
        "-DOCSTART-\tO\n\n" + WORDS,
        "\ufeff" + WORDS.replace("\n", " \r\n"),
        WORDS.replace("\n\n", "\n\t\n\n").replace("\t", " \t\t"),
    ],
)
def test_a_token_that_starts_with_a_hash_is_no_comment(write, name, content):
    assert read_table(write(name, content), COLUMNS).to_dict() == SENTENCES


def test_spaces_may_separate_the_fields(write):
    path = write("a.conll", "# a longer comment\n# SYM other\n#IPL X other\nkal NOUN hi\n")
    tokens = ["#", "#IPL", "kal"]
    assert read_table(path, COLUMNS)[0] == {"tokens": tokens, "tags": ["other", "other", "hi"]}
    assert read_table(path, COLUMNS, columns={"tags": "2"})[0]["tags"] == ["SYM", "X", "NOUN"]


def test_conllu_gives_words_and_universal_tags(write):
    words = [("1-2", "del", "_"), ("1", "de", "ADP"), ("2", "el", "DET"), ("2.1", "x", "X")]
    lines = [f"{number}\t{word}\t_\t{tag}" + "\t_" * 6 for number, word, tag in words]
    path = write("a.conllu", "\n".join(["# text = del", *lines]))
    assert read_table(path, COLUMNS).to_list() == [{"tokens": ["de", "el"], "tags": ["ADP", "DET"]}]


@pytest.mark.parametrize(("content", "line"), [("kal\thi\nmatch\n", 2), ("#IPL\nkal\thi\n", 1), ("kal\n", 1)])
def test_a_word_without_its_tag_is_an_error(write, content, line):
    with pytest.raises(InputError, match=f"a.conll, line {line}: 1 fields, not 2"):
        read_table(write("a.conll", content), COLUMNS)


def test_fields_are_chosen_by_number_only(write):
    with pytest.raises(InputError, match="Map tags to a field's number"):
        read_table(write("a.conll", WORDS), COLUMNS, columns={"tags": "pos"})
