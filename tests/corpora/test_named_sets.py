"""Named sets, on made-up files in the layout of the public ones."""

import pickle
from itertools import chain
from pathlib import Path

import pytest

from paradox_hit.corpora import NAMED_SETS, Cleaner, load_author_corpus, load_task_data, read_authored_texts
from paradox_hit.corpora.named import bangor_miami, persona_twitter, readers
from paradox_hit.corpora.named.downloads import pinned_files
from paradox_hit.errors import InputError

TWEETS = "victor7246/PARADOX/data/twitter_data.csv"


@pytest.fixture(autouse=True)
def data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("PARADOX_HIT_DATA", str(tmp_path))


def tweets_file(ids):
    rows = (f"{i}\t{int(i) % 500}\thin\tChai &amp;\r@asha {i}\t{2020 - int(i) % 3}\n" for i in ids)
    return "id\tauthor_id\tbase_language\ttext\tposted_time_in_years\n" + "".join(rows)


def test_every_file_of_the_catalog_is_pinned():
    parts = [part for named in NAMED_SETS.values() for part in named.parts]
    assert {name for part in parts for name in (part.file, *part.companions)} | {TWEETS} <= set(
        pinned_files()
    )


def test_persona_twitter_depends_only_on_its_listed_rows(write):
    listed = list(chain.from_iterable(persona_twitter._row_ids().values()))
    assert len(listed) == len(set(listed)) == 21_976

    def load(ids):
        write(TWEETS, tweets_file(ids))
        corpus = load_author_corpus("persona-twitter", cleaner=Cleaner(digits=False))
        return {name: split.to_list() for name, split in corpus.items()}

    splits = load(listed)
    assert [len(rows) for rows in splits.values()] == [11_993, 2_034, 2_254, 5_695]
    assert {"author": "3", "text": "chai & 3"} in splits["train"]
    assert load(range(max(map(int, listed)) + 100, -1, -1)) == splits


def test_persona_twitter_names_a_missing_row(write):
    write(TWEETS, tweets_file([0, 1, 2]))
    with pytest.raises(InputError, match="the row with id 3 is missing"):
        load_author_corpus("persona-twitter")


def test_dialogues_give_a_pair_for_each_turn_and_keep_repeats(write):
    for part in NAMED_SETS["response-hindi"].parts:
        write(part.file, "1 namaste\tboliye\n2 dhaba R_price cheap\n3 sasta khana\tdhaba jao\n\n")
    turns = {"source": ["namaste", "sasta khana"], "target": ["boliye", "dhaba jao"]}
    assert [split.to_dict() for split in load_task_data("response-hindi", "seq2seq").values()] == [turns] * 3
    assert read_authored_texts("response-hindi")["text"][:] == turns["target"] * 3


def test_the_manual_lists_every_set():
    manual = (Path(__file__).parents[2] / "docs" / "data.md").read_text("utf-8")
    assert [name for name in NAMED_SETS if f"| `{name}` |" not in manual] == []


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("sentiment-hindi", '7\t"mast hai\t2\t2\n', {"text": '"mast hai', "label": "2"}),
        (
            "sentiment-spanish",
            "meta\t1\tpositive\nqué\tlang2\nfun\tlang1\n",
            {"text": "qué fun", "label": "positive"},
        ),
        (
            "sentiment-hindi-reviews",
            '<all><sentence polarity="pos"><text> बढ़िया </text></sentence><sentence polarity="neg"/></all>',
            {"text": "बढ़िया", "label": "pos"},
        ),
        ("pos-hindi", "#ipl\trest\tX\ndekho\thi\tV\n\n", {"tokens": ["#ipl", "dekho"], "tags": ["X", "V"]}),
        ("ner-hindi", pickle.dumps([[["Asha", "hi", "B-Per"]]], 2), {"tokens": ["Asha"], "tags": ["B-Per"]}),
    ],
)
def test_a_public_layout_gives_its_row(write, name, content, expected):
    (part,) = NAMED_SETS[name].parts
    assert list(part.reader(write(part.file, content))) == [expected]


def test_deleted_tweets_are_skipped_without_shifting_the_tags(write):
    words = write("a.txt", "not found\ten\tX\n\nAsha\tne\tX\naayi\tHI\tX\n")
    tags = write("a.json", '{"1": {"pos": ["ADV"]}, "2": {"pos": ["PROPN", "VERB"]}}')
    assert list(readers.words_with_separate_tags(words, write("ids.txt", "1\n2\n"), tags)) == [
        {"tokens": ["Asha", "aayi"], "tags": ["PROPN", "VERB"]}
    ]
    assert [row["tags"] for row in readers.word_languages(words, "ud")] == [["other", "hi"]]


def test_spoken_words_are_joined_into_utterances(write, monkeypatch):
    name = "Be-better-Do-better/nudge-in-miami-bangor/a.tsv"
    monkeypatch.setattr(bangor_miami, "pinned_files", lambda: [name])
    words = ["ANA 1 do", "ANA 1 n't", "ANA 2 gon+", "ANA 2 na", "LUZ 3 dale"]
    path = write(name, "\n".join(["speakerId uttId word", *words]).replace(" ", "\t"))
    monkeypatch.setattr(bangor_miami, "fetch", {name: path}.get)
    assert read_authored_texts("bangor-miami").to_dict() == {
        "author": ["ANA", "ANA", "LUZ"],
        "text": ["don't", "gonna", "dale"],
    }


def test_only_outermost_slots_are_tagged(write):
    parse = "[IN:GO [SL:PLACE [IN:HOME [SL:WHO mere ] ghar ] ] [SL:TIME kal ] chalo ]"
    assert list(readers.outermost_slots(write("a.tsv", f"parse\n{parse}\n"), field=0)) == [
        {"tokens": ["mere", "ghar", "kal", "chalo"], "tags": ["B-PLACE", "I-PLACE", "B-TIME", "O"]}
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pickle.dumps(print), "it names builtins.print"), (pickle.dumps([]), "it has no rows")],
)
def test_a_pickle_must_hold_plain_sentences(write, content, cause):
    write(NAMED_SETS["ner-hindi"].parts[0].file, content)
    with pytest.raises(InputError, match=f"not the published file .{cause}"):
        load_task_data("ner-hindi", "token-classification")
