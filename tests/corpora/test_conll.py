import pytest

from paradox_hit.corpora import load_task_data, read_authored_texts, read_table
from paradox_hit.errors import InputError

COLUMNS = ["tokens", "tags"]
WORDS = "#IPL\tother\nkal\thi\n#\tother\n\n#\tother\nok\ten\n\n#a=b\tother\n"
SENTENCES = {
    "tokens": [["#IPL", "kal", "#"], ["#", "ok"], ["#a=b"]],
    "tags": [["other", "hi", "other"], ["other", "en"], ["other"]],
}


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv", "a.dat"])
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


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.csv", "train"])
@pytest.mark.parametrize("separator", ["\t", " ", "\tNOUN\t"])
def test_conll_is_known_under_any_name(write, name, separator):
    content = "text|EN\nkaro|HI\n\nword|EN\nbatao|HI\nabhi|HI\n".replace("|", separator)
    assert read_authored_texts(write(name, content))["text"][:] == ["text karo", "word batao abhi"]
    assert read_table(write(name, content), COLUMNS)["tags"][:] == [["EN", "HI"], ["EN", "HI", "HI"]]


@pytest.mark.parametrize(
    "lines",
    [
        ["kya hua", "too good", "", "chalo ghar", "theek hai"],
        ["aise hi", "tum hi", "maine hi", "abhi hi"],
        ["KYA HAI", "", "KAUN HAI", "THEEK HAI"],
    ],
)
def test_texts_of_two_words_are_not_conll(write, lines):
    assert read_table(write("a.txt", "\n".join(lines)), ["text"], keep_empty=True)["text"][:] == lines


WORD_ROWS = {
    "an id on each row": "Sent,Word,Tag\ns0,Asha,B-PER\ns0,aayi,O\ns1,NA,O\ns1,ji,O\n",
    "an id on the first row": "Sentence #,Word,Tag\nNo: 1,Asha,B-PER\n,aayi,O\nNo: 2,NA,O\n,ji,O\n",
    "empty rows inside a sentence": "sentence_id,token,tag\n1,Asha,B-PER\n,,\n1,aayi,O\n2,NA,O\n2,ji,O\n",
    "empty rows between sentences": "word,tag\nAsha,B-PER\naayi,O\n,\nNA,O\nji,O\n",
    "blank lines and tabs": "word\ttag\nAsha\tB-PER\naayi\tO\n\nNA\tO\nji\tO\n",
}
ROW_SENTENCES = {"tokens": [["Asha", "aayi"], ["NA", "ji"]], "tags": [["B-PER", "O"], ["O", "O"]]}


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("kind", WORD_ROWS)
def test_a_word_on_each_row_gives_sentences(write, kind, name):
    path = write(name, WORD_ROWS[kind])
    assert read_table(path, COLUMNS).to_dict() == ROW_SENTENCES
    assert read_authored_texts(path)["text"][:] == ["Asha aayi", "NA ji"]


def test_an_unknown_sentence_column_is_asked_for(write):
    path = write("a.csv", WORD_ROWS["an id on each row"].replace("Sent,Word,Tag", "Post,Shabd,Kind"))
    columns = {"tokens": "Shabd", "tags": "Kind"}
    with pytest.raises(InputError, match=r"line 2: each row has one word.*sentence=NAME"):
        load_task_data(path, "token-classification", columns=columns)
    assert read_table(path, COLUMNS, columns={**columns, "sentence": "Post"}).to_dict() == ROW_SENTENCES
    assert len(read_table(path, COLUMNS, columns={**columns, "sentence": ""})) == 4


def test_sentences_of_one_word_stay_apart_where_they_are_lists(write):
    assert len(read_table(write("a.jsonl", '{"tokens": ["ok"], "tags": ["en"]}\n' * 3), COLUMNS)) == 3


def test_a_number_before_each_word_is_no_word(write):
    path = write("a.txt", "1\tkal\thi\n2\tmatch\ten\n\n1\tok\ten\n")
    assert read_table(path, COLUMNS)["tokens"][:] == [["kal", "match"], ["ok"]]


def test_tags_before_the_words_are_not_taken_for_words(write):
    path = write("a.conll", "hi\tkal\nen\tmatch\nhi\thai\n")
    with pytest.raises(InputError, match=r"tags seem to stand before the words.*tokens=2 tags=1"):
        read_table(path, COLUMNS)
    assert read_table(path, COLUMNS, columns={"tokens": "2", "tags": "1"})[0]["tags"] == ["hi", "en", "hi"]


def test_a_tag_typed_in_two_ways_is_reported(write, caplog):
    read_table(write("a.conll", "kal\tHI\n\naaj\thi\n"), COLUMNS)
    assert "line 3: the tag 'hi' is kept apart from 'HI'" in caplog.text
