"""The released rewriter, from Python and as a pipeline. The texts are model-written."""

import pickle
from pathlib import Path

import pytest
import torch
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

from modeling_hit.released import released_checkpoint
from modeling_paradox import Persona, mixing_request
from paradox_hit.errors import InputError
from paradox_hit.generation.rewriting import Rewriter
from paradox_hit.generation.rewriting.facts import fact_spans
from paradox_hit.generation.rewriting.translator import DEFAULT_TRANSLATOR
from paradox_hit.publishing.hub_folders import export_checkpoint

TEXTS = ["Please cancel my order.", "मेरा भुगतान नहीं हुआ।", "", "mujhe apna pata badalna hai 😂"]
FACTS = [
    *("4,999.50", "₹349", "Rs 5,000", "14 March", "7:30 pm", "#A-4821", "ORD_77x", "{name}", "{{ user.id }}"),
    *(
        "%s",
        "https://x.org/a?b=1",
        "priya.s@example.com",
        "@help_desk",
        "Anil Kumar",
        "👍🏽",
        "<x0>",
        "98765 43210",
    ),
]
FRAMES = [
    "Please send {} to {} today.",
    "I didn't get {}, but why was {} cancelled?",
    "मुझे {} का भुगतान {} को भेजना है।",
    "kya aap {} ki rasid {} par bhej sakte hain?",
]
QUICK = settings(max_examples=15, deadline=None, derandomize=True)
STYLES = st.fixed_dictionaries(
    {
        "language_share": st.sampled_from([None, 0, 0.3, 1]),
        "script": st.sampled_from([None, "roman", "devanagari"]),
    }
)


@pytest.fixture(scope="module")
def rewrite():
    return Rewriter.from_pretrained()


@pytest.fixture(scope="module")
def pipe():
    return pipeline("rewriting", released_checkpoint(DEFAULT_TRANSLATOR), trust_remote_code=True)


def test_english_becomes_hinglish_sentence_by_sentence(rewrite):
    result = rewrite("My order has not arrived.\n\nWhen will I get the refund? 😡")
    first, second = result.text.lower().split("\n\n")
    assert {"order", "nahi"} <= {*first.split()} and first.endswith(".")
    assert {"refund", "kab"} <= {*second.split()} and second.endswith("? 😡")
    assert result.passed and 0.5 < result.language_share < 1


def test_english_with_shorthand_that_looks_like_hindi_is_translated(rewrite):
    assert "nahi" in rewrite("hi my wallet money is not showing can u check").text.split()


@QUICK
@given(st.sampled_from(FRAMES), st.lists(st.sampled_from(FACTS), min_size=2, max_size=2, unique=True), STYLES)
def test_facts_come_back_exactly(rewrite, frame, facts, style):
    text = rewrite(frame.format(*facts), **style).text
    assert [text.count(fact) for fact in facts] == [1, 1]


@pytest.mark.parametrize(
    "fact",
    [
        *("rahul.kumar@okaxis", "%name%", "*|FNAME|*", "report_final.pdf", "my-report.PDF", "ORD-ab-xyz"),
        *("https://x.org/wiki/Delhi_(city)", "A"),
    ],
)
def test_a_fact_of_several_words_is_one_span(rewrite, fact):
    text = f"Please open {fact} and check it (see https://x.org)."
    assert [text[start:end] for start, end in fact_spans(text)] == [fact, "https://x.org"]
    assert f" {fact} " in f" {rewrite(text, script='devanagari', language_share=0.9).text} "


def test_parts_of_speech_and_chunks_follow_their_words_and_hold_none(pipe, rewrite):
    tokens = ["I", "did", "not", "get", "my", "order"]
    labels = {"pos_tags": [0, 3, 5, 7, 0, 2], "chunk_tags": ["B-NP", "B-VP", "I-VP", "I-VP", "B-NP", "I-NP"]}
    (row,) = pipe({"text": " ".join(tokens), "tokens": tokens, **labels})
    assert row["text"] == rewrite(" ".join(tokens)).text
    assert len(row["pos_tags"]) == len(row["chunk_tags"]) == len(row["tokens"])
    assert row["pos_tags"][row["tokens"].index("order")] == 2


def test_a_span_may_cover_part_of_a_hashtag(pipe):
    (row,) = pipe({"text": "I am proud of #IndiaWins", "spans": [[15, 20, "place"]]})
    [(start, end, _)] = row["spans"]
    assert "#IndiaWins" in row["text"] and "India" in row["text"][start:end]


def test_a_contraction_with_a_capital_is_no_name():
    text = "Don't call. Ravi's order is late, and We're upset with Big Basket."
    assert [text[start:end] for start, end in fact_spans(text)] == ["Ravi", "Big Basket"]


def test_more_facts_than_placeholders_come_back(rewrite):
    ids = [f"A{number}Z" for number in range(30)]
    text = rewrite(f"Please cancel the orders {', '.join(ids)} today").text
    assert all(text.count(one) == 1 for one in ids)


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        ("Where is my Money Back plan today?", "today"),
        ("मेरा भुगतान रद्द करो", "भुगतान"),
        ("meri shikayat bhejo", "shikayat"),
    ],
)
def test_a_protected_word_keeps_its_language_and_script(rewrite, source, phrase):
    style = {"script": "roman" if source[0] == "म" else "devanagari"}
    assert phrase not in rewrite(source, **style).text
    assert phrase in rewrite(source, protect=[phrase.upper()], **style).text


@QUICK
@given(
    st.lists(
        st.sampled_from([*" ".join(FRAMES).split(), *FACTS, *"\n\t.?,-:("]) | st.text(max_size=3), max_size=12
    ),
    STYLES,
)
def test_any_text_gets_words_whose_offsets_hold(rewrite, pieces, style):
    result = rewrite(" ".join(pieces), **style)
    assert [result.text[word.start : word.end] for word in result.words] == [
        word.word for word in result.words
    ]
    assert 0 <= result.score <= 1 and result.passed == (not result.problems) == (result.score >= 0.7)
    assert bool(result.text.strip()) == bool(result.source.strip())


def test_a_text_is_rewritten_alike_alone_and_in_a_list(rewrite):
    assert [found.text for found in rewrite(TEXTS)] == [rewrite(text).text for text in TEXTS]


@pytest.mark.parametrize(
    "source", ["Please cancel my order and send the refund today.", "कृपया मेरी शिकायत दर्ज करें और रसीद भेजें।"]
)
def test_versions_differ(rewrite, source):
    (versions,) = rewrite.versions([source], 4)
    assert len({version.text for version in versions}) == 4 and versions[0].text == rewrite(source).text


def test_a_text_with_too_few_versions_gets_repeats_that_fail(rewrite):
    (versions,) = rewrite.versions(["मेरा भुगतान"], 8)
    assert len(versions) == 8 and "repeat" in versions[-1].problems
    passed = [version.text for version in versions if version.passed]
    assert passed and len(passed) == len(set(passed))


def test_a_persona_brings_its_mix_script_and_spellings(rewrite):
    def author(script):
        return Persona(
            torch.zeros(1), "", habits=mixing_request(0.8, script=script), spellings={"nahi": "nhi"}
        )

    source = "मेरा भुगतान अभी नहीं हुआ"
    assert rewrite(source, persona=author("roman")).text == "mera payment abhi nhi hua"
    assert rewrite(source, persona=author("roman"), script="devanagari").text == "मेरा payment अभी नहीं हुआ"
    assert rewrite(source, persona=author("roman"), protect="नहीं").text == "mera payment abhi नहीं hua"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": [None]}, "must be a string"),
        ({"texts": "a" * 100_001}, "limit of 100,000"),
        ({"texts": "ok", "language_share": 2}, "between 0 and 1"),
        ({"texts": "ok", "script": "tamil"}, "must be one of"),
        ({"texts": "ok", "persona": "nobody at all"}, "nobody at all"),
    ],
)
def test_bad_input_is_named(rewrite, options, message):
    with pytest.raises(ValueError, match=message):
        rewrite(**options)


def rewritten(texts, rewrite):
    return {"result": [found.text for found in rewrite(texts)]}


def test_the_rewriter_pickles_and_runs_in_two_processes(rewrite):
    options = {"fn_kwargs": {"rewrite": pickle.loads(pickle.dumps(rewrite))}, "new_fingerprint": "any"}
    mapped = Dataset.from_dict({"text": TEXTS}).map(
        rewritten, input_columns="text", batched=True, num_proc=2, **options
    )
    assert mapped["result"][:] == rewritten(TEXTS, rewrite)["result"]


def test_the_pipeline_gives_rows_for_a_text_a_list_and_a_stream(pipe, rewrite):
    expected = [[found.text] for found in rewrite(TEXTS, script="devanagari")]
    for inputs in (TEXTS, (text for text in TEXTS)):
        assert [[row["text"] for row in rows] for rows in pipe(inputs, script="devanagari")] == expected
    rows = pipe({"text": TEXTS[0], "intent": "cancel"}, num_texts=2)
    assert [(row["source"], row["intent"]) for row in rows] == [(TEXTS[0], "cancel")] * 2
    with pytest.raises(InputError, match="share is not an option"):
        pipe(TEXTS[0], share=0.5)


def test_an_exported_folder_has_the_pipeline(tmp_path, rewrite):
    export_checkpoint(DEFAULT_TRANSLATOR, tmp_path)
    exported = pipeline(model=str(tmp_path), task="rewriting", trust_remote_code=True)
    assert Path(tmp_path, "pipeline_rewriting.py").is_file()
    assert exported(TEXTS[0])[0]["text"] == rewrite(TEXTS[0]).text


@pytest.mark.parametrize(
    ("source", "slots"),
    [
        ("book a table at olive garden for tomorrow evening", ["olive garden", "tomorrow evening"]),
        ("मुझे नई किताब कल शाम तक खरीदनी है", ["नई किताब", "कल शाम"]),
    ],
)
@pytest.mark.parametrize("share", [None, 0.2])
def test_spans_and_tags_follow_their_words(pipe, source, slots, share):
    spans = [
        {"start": source.index(slot), "end": source.index(slot) + len(slot), "label": "x"} for slot in slots
    ]
    firsts, lasts = zip(*map(str.split, slots), strict=True)
    tags = ["B-x" if word in firsts else "I-x" if word in lasts else "O" for word in source.split()]
    (row,) = pipe(
        {"text": source, "spans": spans, "tokens": source.split(), "tags": tags}, language_share=share
    )
    assert row["text"] != source and row["tokens"] == row["text"].split()
    assert [row["text"][span["start"] : span["end"]] for span in row["spans"]] == slots
    labelled = {(token, tag) for token, tag in zip(row["tokens"], row["tags"], strict=True) if tag != "O"}
    assert labelled == {*((word, "B-x") for word in firsts), *((word, "I-x") for word in lasts)}
    assert row["input_tags"] == tags


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"spans": [[3, 90, "x"]]}, "holds no word"),
        ({"spans": [[1, 7, "x"]]}, "cuts a word: 'end it'"),
        ({"tokens": ["send", "that"], "tags": ["O", "O"]}, "'that' is not in the text"),
        ({"tokens": ["send", "it"], "tags": ["O"]}, "2 tokens, but 1 tags"),
    ],
)
def test_labels_that_do_not_fit_are_named(pipe, labels, message):
    with pytest.raises(InputError, match=f"input 1: .*{message}"):
        pipe({"text": "send it", **labels})
