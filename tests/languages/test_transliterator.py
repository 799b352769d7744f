"""The released model on model-written chat."""

import json
import pickle
import random
import shutil
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, pipeline, set_seed

from modeling_hit import Transliterator
from modeling_hit.errors import ModelInputError
from modeling_hit.released import released_checkpoint
from modeling_hit.words import split_words
from paradox_hit.languages.scripts import romanize, shipped_transliterator, without_loans

FOLDER = released_checkpoint("hit-hinglish-translit")
PIECES = """
nhi nai kr rha hu h kam kaam me main to the ki k hai hain plz u r gud sooo bahuuut Yaar KYA office is
नहीं कम में स्कूल ज़्यादा 10वीं ॐ ् ़ ऽ 😂 #kal @ram x.com/a 10:30 :p : . , ' ! 𝐤𝐲𝐚 é привет zzqx
""".split()  # noqa: SIM905
texts = st.lists(
    st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", " ", "", "  ", "\n"])).map("".join),
    max_size=12,
).map("".join)


@pytest.fixture(scope="module")
def model():
    return shipped_transliterator()


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("kya kr rha h", "क्या कर रहा है"),
        ("mai kal nhi aa skta", "मैं कल नहीं आ सकता"),
        ("kr rha hu", "कर रहा हूँ"),
        ("bahuuut acha", "बहुत अच्छा"),
        ("KYA BAAT HAI", "क्या बात है"),
        ("𝐤𝐲𝐚 baat hai", "क्या बात है"),
        ("thoda kam bolo", "थोड़ा कम बोलो"),
        ("apna kam karo", "अपना काम करो"),
        ("me ghar me hu", "मैं घर में हूँ"),
        ("kal aana and call me later", "कल आना and call me later"),
        ("तुम kahan ho", "तुम कहाँ हो"),
    ],
)
def test_chat_is_read_in_context(model, typed, written):
    assert model.to_devanagari(typed).text == written


def test_only_hindi_changes(model):
    rest = "  meeting at 10:30, @rahul #kal 😂👍🏽 https://x.com/kya/hai name@kya.com\tпривет!\n"
    assert model.to_devanagari(f"kya baat hai{rest}").text == f"क्या बात है{rest}"
    assert model.to_roman(f"क्या बात है। #कल १२{rest}").text == f"kya baat hai। #कल १२{rest}"
    assert model.normalize(f"kya bat h{rest}").text == f"kya baat hai{rest}"


def test_english_is_converted_on_request(model):
    assert (
        model.to_devanagari("the school ka ATM band hai @the", english=True).text
        == "द स्कूल का एटीएम बंद है @the"
    )


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_roman_spellings_are_those_that_people_type(model, form):
    text = unicodedata.normalize(form, "मुझे \u095b्यादा काम नहीं करना, स्\u200dकूल और ऑफिस 10वीं")
    assert model.to_roman(text).text == "mujhe zyada kaam nahi karna, school aur office 10vin"


def test_sampled_spellings_follow_their_probabilities_and_the_seed(model):
    drawn = romanize(["नहीं"] * 2000, random.Random(0))
    assert drawn == romanize(["नहीं"] * 2000, random.Random(0))
    assert {"nahi", "nhi", "nahin"} <= set(drawn)
    for word, score in model.readings("नहीं", top_k=3):
        assert Counter(drawn)[word] / 2000 == pytest.approx(score, abs=0.04)


def test_loans_are_told_from_hindi_words_that_sound_english():
    assert without_loans(["स्कूल", "घर", "फ़ोन", "कम", "से", "और"]) == ["घर", "कम", "से", "और"]


def test_a_hindi_word_is_not_romanised_as_the_english_one_that_it_sounds_like(model):
    for word, lookalike in {"वे": "way", "अन्य": "any", "अर्थ": "earth", "आदर": "either"}.items():
        assert model.to_roman(word).text != lookalike
    assert model.to_roman("गांधी का मेसेज लेट आया").text.split()[::2] == ["gandhi", "message", "aaya"]


def test_readings_come_best_first(model):
    readings = model.readings("kam", top_k=3)
    assert {word for word, _ in readings[:2]} == {"कम", "काम"}
    scores = [score for _, score in readings]
    assert scores == sorted(scores, reverse=True)
    assert 0.9 < sum(scores) <= 1 + 1e-9


def test_a_new_word_is_spelt_by_its_letters(model):
    known = model.speller.word_model
    assert "jhumkapuri" not in known.hindi
    assert "झुमकापुरी" not in known.frequencies
    assert model.readings("jhumkapuri")[0].word == "झुमकापुरी"
    assert model.to_roman("झुमकापुरी").text == "jhumkapuri"


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        *((f"mujhe {word} pata", "mujhe nahi pata") for word in ("nhi", "nahin", "nai", "nahiiii", "नहीं")),
        ("plz come, u r sooo gud", "please come, you are so good"),
        ("Nhi yr, BHT prblm h", "Nahi yaar, BAHUT problem hai"),
        ("paise kam hai aur kaam zyada", "paise kam hai aur kaam zyada"),
        ("कम काम", "kam kaam"),
        ("mai ghar me hu, call me", "main ghar mein hu, call me"),
        ("thanx, gr8 plan b for NYC", "thanks, great plan b for NYC"),
        ("I will meet the committee", "I will meet the committee"),
    ],
)
def test_each_word_gets_one_spelling(model, typed, standard):
    assert model.normalize(typed).text == standard


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(texts, min_size=10, max_size=10))
def test_a_second_pass_changes_nothing(model, batch):
    once = [found.text for found in model.normalize(batch)]
    assert [found.text for found in model.normalize(once)] == once


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(texts | st.text(max_size=20), min_size=4, max_size=4))
def test_offsets_lead_from_each_word_to_its_source(model, batch):
    results = [
        *model.to_devanagari(batch),
        *model.to_devanagari(batch, True),
        *model.to_roman(batch),
        *model.normalize(batch),
    ]
    for source, found in zip(batch * 4, results, strict=True):
        assert found.source == source
        assert [source[word.source_start : word.source_end] for word in found.words] == split_words(source)
        restored = found.text
        for word in reversed(found.words):
            assert found.text[word.start : word.end] == word.word != ""
            restored = (
                restored[: word.start] + source[word.source_start : word.source_end] + restored[word.end :]
            )
        assert restored == source


def test_a_text_is_the_same_alone_and_in_a_batch(model):
    batch = ["", "chhilkedaar sabziyan kaatna", "kam h", "ghumakkadpana bahut mehnga padta hai yaar", "   "]
    fresh = Transliterator.from_pretrained()
    assert fresh.to_devanagari(batch) == [model.to_devanagari(text) for text in batch]


def test_long_texts_and_words_are_converted_whole(model):
    assert model.to_devanagari("kya kar rahe ho? " * 1200).text == "क्या कर रहे हो? " * 1200
    roman = model.to_roman("कमल" * 400).text
    assert roman.isascii()
    assert roman.count("k") == pytest.approx(400, abs=20)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.normalize(["kya", None]), "must be a string, not None"),
        (lambda model: model.readings("kya hua"), "not one word"),
        (lambda model: model.readings("kya", top_k=0), "top_k is 0"),
        (lambda model: Transliterator.from_pretrained("hit-hinglish-lid"), "not a transliteration model"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(ModelInputError, match=message):
        call(model)


def test_damaged_weights_are_named(tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text("utf-8"))
    (tmp_path / "config.json").write_text(json.dumps({**config, "word_model_sizes": None}))
    with pytest.raises(ModelInputError, match="belong to different models"):
        Transliterator.from_pretrained(tmp_path)
    (tmp_path / "model.safetensors").write_bytes((tmp_path / "model.safetensors").read_bytes()[:9999])
    with pytest.raises(ModelInputError, match="damaged or cut off"):
        Transliterator.from_pretrained(tmp_path)


def test_it_pickles_after_use(model):
    found = model.normalize("chhilkedaar aam nhi h")
    assert pickle.loads(pickle.dumps(model)).normalize(found.source) == pickle.loads(pickle.dumps(found))


def test_the_pipeline_gives_what_the_class_gives(model):
    convert = pipeline("transliteration", FOLDER, trust_remote_code=True)
    found = convert("kya hua")
    assert found["text"] == "क्या हुआ"
    assert found["words"][1] == {"word": "हुआ", "start": 5, "end": 8, "source_start": 4, "source_end": 7}
    assert convert(["kya hua", ""], batch_size=2) == [found, {"text": "", "source": "", "words": []}]
    assert list(convert(text for text in ["kya hua"] * 2)) == [found] * 2
    assert convert([]) == []
    assert convert("nhi plz", to="normalized")["text"] == "nahi please"
    draws = []
    for _ in range(2):
        set_seed(1)
        draws.append(convert("नहीं " * 30, to="roman", do_sample=True)["text"])
    assert draws[0] == draws[1] != model.to_roman("नहीं " * 30).text
    with pytest.raises(ModelInputError, match="must be one of"):
        convert("kya", to="tamil")


def test_a_saved_folder_needs_no_package(tmp_path, without_the_project):
    AutoModel.from_pretrained(FOLDER).save_pretrained(tmp_path / "saved")
    code = """
from transformers import pipeline
print(ascii(pipeline("transliteration", "saved", trust_remote_code=True)("kal office nhi aa rha")["text"]))
"""
    assert without_the_project(code)[-1] == ascii("कल office नहीं आ रहा")


def test_the_commands_keep_each_rows_columns(command, tmp_path):
    (data := tmp_path / "chat.csv").write_text("text,label\nnhi yr,no\n,none\nक्या हुआ,ask\n", encoding="utf-8")

    def rows(*arguments):
        command(*arguments, "--output", output := tmp_path / "out.jsonl")
        return list(map(json.loads, output.read_text("utf-8").splitlines()))

    assert rows("transliterate", data, "--to", "devanagari")[0] == {
        "text": "नहीं यार",
        "label": "no",
        "source": "nhi yr",
    }
    assert [row["text"] for row in rows("transliterate", data, "--to", "roman")] == ["nhi yr", "", "kya hua"]
    first = rows("normalize", data, "--offsets")[0]
    assert first["words"][1] == {"word": "yaar", "start": 5, "end": 9, "source_start": 4, "source_end": 6}
    with pytest.raises(SystemExit, match="needs --to roman"):
        command("transliterate", data, "--to", "devanagari", "--sample")
