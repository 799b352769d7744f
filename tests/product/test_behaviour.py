"""benchmarks/behaviour.py: its machinery on mock models, its cases, and the released models."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import modeling_hit
from modeling_hit.predictors import Prediction, TaggedWord
from modeling_hit.words import split_words, word_spans
from paradox_hit.corpora.same_text import copy_key

ROOT = Path(__file__).parents[2]
SENTIMENT, NER = "hit-hinglish-sentiment", "hit-hinglish-ner"
TOY_CASES = {
    SENTIMENT: """# a comment
{thing} = phone, bag, sofa, kurta

## Former faults
> Negative
bura tha

## Plain
> Positive
{thing} mast hai
{thing} badhiya hai
> Neutral/Positive
bura nahi hai
theek hai

## Upper case
@upper Plain
""",
    NER: """## Names
> O
[Asha Rao|PERSON], 2 din [Agra|PLACE] raho
kal aana
Kal [Ravi|PERSON] aaya
""",
}


class MockClassifier:
    settings = SimpleNamespace(labels=["Negative", "Neutral", "Positive"])

    def __call__(self, texts):
        return [Prediction("Positive" if "mast" in text else "Negative", 1.0) for text in texts]


class MockTagger:
    settings = SimpleNamespace(labels=["O", "B-PERSON", "I-PERSON", "B-PLACE"])
    tags = {"Asha": "B-PERSON", "Rao": "I-PERSON", "2": "B-PLACE", "Agra": "B-PLACE", "Kal": "B-PERSON"}

    def __call__(self, texts):
        return [
            [TaggedWord(text[i:j], i, j, self.tags.get(text[i:j], "O"), 1.0) for i, j in word_spans(text)]
            for text in texts
        ]


@pytest.fixture
def behaviour(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import behaviour

    return behaviour


@pytest.fixture
def toy(behaviour, monkeypatch, tmp_path):
    """The runner, with toy cases and two mock models in `tmp_path`."""
    for name, cases in TOY_CASES.items():
        (tmp_path / f"{name}.txt").write_text(cases, encoding="utf-8")
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text("{}")
    monkeypatch.setattr(behaviour, "CASES", tmp_path)
    for name, mock in [("TextClassifier", MockClassifier), ("WordTagger", MockTagger)]:
        # Through the module's dict, since reading the real attribute would import torch.
        monkeypatch.setitem(vars(modeling_hit), name, SimpleNamespace(from_pretrained=lambda _, m=mock: m()))
    return behaviour


def test_the_halves_share_no_line_and_no_value_of_a_slot(toy):
    texts = [
        {kind: [case.text for case in cases] for kind, cases in toy.read_cases(SENTIMENT, split).items()}
        for split in toy.SPLITS
    ]
    assert texts[0]["Plain"] == ["phone mast hai", "sofa mast hai", "phone mast hai", "bura nahi hai"]
    assert texts[1]["Plain"] == ["bag badhiya hai", "kurta badhiya hai", "bag badhiya hai", "theek hai"]
    assert texts[1]["Upper case"] == [text.upper() for text in texts[1]["Plain"]]
    assert texts[0]["Former faults"] == texts[1]["Former faults"] == ["bura tha"]


def test_marks_give_each_word_its_answers(behaviour):
    case = behaviour.make_case("[Asha Rao|PERSON], 2 din [Agra|PLACE] raho", "O", "spans")
    assert case == (
        "Asha Rao, 2 din Agra raho",
        [["B-PERSON"], ["I-PERSON"], [], [], ["O"], ["B-PLACE"], ["O"]],
    )
    case = behaviour.make_case("[is|DET/PRON] घर में [रहता है|VERB]", "", "words")
    assert case.answers == [["DET", "PRON"], [], [], ["VERB"], ["VERB"]]


def test_the_table_counts_failures_and_missing_models_are_named(toy, tmp_path, capsys):
    toy.main(["--models_dir", str(tmp_path), "--failures"])
    out, err = capsys.readouterr()
    assert out.splitlines()[2:8] == [
        f"| `{SENTIMENT}` | Former faults | 1 | 1.00 |",
        f"| `{SENTIMENT}` | Plain | 4 | 0.75 |",
        f"| `{SENTIMENT}` | Upper case | 4 | 0.00 |",
        f"| `{SENTIMENT}` | All | 9 | 0.44 |",
        f"| `{NER}` | Names | 2 | 0.50 |",
        f"| `{NER}` | All | 2 | 0.50 |",
    ]
    assert "Plain: `bura nahi hai`: it is Negative, not Neutral or Positive\n" in out
    assert "Names: `Kal Ravi aaya`: Kal is B-PERSON, not O; Ravi is O, not B-PERSON\n" in out
    assert [line.split()[1] for line in err.splitlines()] == [
        f"{name}:" for name in toy.MODELS if name not in TOY_CASES
    ]


def test_one_model_is_scored_from_its_own_folder_on_the_test_half(toy, tmp_path, capsys):
    folder = (tmp_path / NER).rename(tmp_path / "a=b")
    toy.main([f"{NER}={folder}", "--split", "test"])
    rows = capsys.readouterr().out.splitlines()[2:]
    assert rows == [f"| `{NER}` | Names | 1 | 1.00 |", f"| `{NER}` | All | 1 | 1.00 |"]


@pytest.mark.parametrize(
    ("model", "message"),
    [("sentiment", "has no cases"), ("hit-indic-lid", "no model to score"), (NER, "lacks labels.*B-PLACE")],
)
def test_a_wrong_model_is_refused(toy, tmp_path, monkeypatch, capsys, model, message):
    monkeypatch.setattr(MockTagger.settings, "labels", ["O", "B-PERSON", "I-PERSON"])
    with pytest.raises(SystemExit):
        toy.main([model, "--models_dir", str(tmp_path)])
    assert re.search(message, capsys.readouterr().err)


@pytest.mark.parametrize(
    ("line", "message"),
    [("[Asha|PERSON aayi", "not closed"), ("{who} aayi", "has no values"), ("Asha aayi", "No right answer")],
)
def test_a_malformed_line_is_refused(toy, tmp_path, line, message):
    (tmp_path / f"{NER}.txt").write_text(f"## Names\n{line}\n")
    with pytest.raises(ValueError, match=message):
        toy.read_cases(NER, "validation")


def test_every_kind_has_enough_distinct_cases_in_each_half(behaviour):
    for name, unit in behaviour.MODELS.items():
        validation, test = (behaviour.read_cases(name, split) for split in behaviour.SPLITS)
        for kind in validation.keys() - {behaviour.UNSPLIT}:
            cases = validation[kind] + test[kind]
            assert min(len(validation[kind]), len(test[kind])) >= 15, (name, kind)
            assert len({case.text for case in cases}) == len(cases), (name, kind)
            for case in cases:
                assert len(case.answers) == (1 if unit == "texts" else len(split_words(case.text)))


def test_no_case_is_a_model_written_training_text(behaviour):
    files = [
        path for path in (ROOT / "paradox_hit").rglob("model_written*") if path.suffix in (".tsv", ".txt")
    ]
    cells = {cell for path in files for cell in re.split(r"[\t\n]", path.read_text(encoding="utf-8"))}
    cases = {
        copy_key(case.text)
        for name in behaviour.MODELS
        for split in behaviour.SPLITS
        for own in behaviour.read_cases(name, split).values()
        for case in own
    }
    assert files
    assert not cases.intersection(map(copy_key, cells))


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        (SENTIMENT, 0.95),
        ("hit-hinglish-abuse", 0.95),
        (NER, 0.9),
        ("hit-hinglish-pos", 0.85),
        ("hit-hinglish-lid", 0.88),
        ("hit-indic-lid", 0.95),
    ],
)
def test_a_released_model_passes_most_cases_and_all_former_faults(behaviour, name, floor):
    kinds = behaviour.read_cases(name, "validation")
    failures = behaviour.find_failures(name, name, kinds)
    assert not failures.get(behaviour.UNSPLIT)
    assert 1 - sum(map(len, failures.values())) / sum(map(len, kinds.values())) >= floor
