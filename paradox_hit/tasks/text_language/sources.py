"""Where the texts of each language come from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from paradox_hit.corpora import NAMED_SETS, load_task_data
from paradox_hit.corpora.named.labelled_text import NO_LICENCE, csv_table, file_lines
from paradox_hit.corpora.named.running_text import TEXT_SOURCES
from paradox_hit.corpora.splits import Splits, code_mixed_text, split_by_bucket
from paradox_hit.languages.scripts import romanize
from paradox_hit.tasks.pretraining.corpus import model_written

LABELS = ("hi", "en", "bn", "gu", "kn", "ml", "mr", "pa", "ta", "te")
FOREIGN = "other"  # no label: such a text should get none with confidence
MODEL_WRITTEN = "model-written"
_DAKSHINA = (
    "RishanthRajendhran/cs6910_assignment3/dakshina_dataset_v1.0/{0}/romanized/"
    "{0}.romanized.rejoined.dev.roman.txt"
)


@dataclass(frozen=True)
class Source:
    """`read` gives rows with a `text` and its language as `label`. `is_social` marks people's posts."""

    credit: str
    terms: str
    read: Callable[[], Splits]
    is_social: bool = True


def _split(language: str, texts: Iterable[str]) -> Splits:
    return split_by_bucket({"train": [{"text": text, "label": language} for text in texts]})


def _named(name: str, language: str, column: str | None = None, is_social: bool = True) -> Source:
    """A named set keeps its splits. The Dravidian ones mark comments in other languages as `not-...`."""
    named = NAMED_SETS[name]

    def read() -> Splits:
        return {
            split: [
                {"text": row[column] if column else code_mixed_text(row), "label": language}
                for row in rows.to_list()
                if not row.get("label", "").startswith("not-")
            ]
            for split, rows in load_task_data(name, named.task).items()
        }

    return Source(named.credit, named.terms, read, is_social)


def _hindi(
    name: str, read: Callable[[Iterator[str]], Iterable[str]] = iter, is_social: bool = True
) -> Source:
    source = TEXT_SOURCES[name]
    return Source(source.credit, source.terms, lambda: _split("hi", read(source.read())), is_social)


def _in_both_scripts(texts: Iterator[str]) -> list[str]:
    """Formal Hindi in Roman script, so that Sanskrit words do not speak for the Wikipedia languages."""
    devanagari = list(texts)
    return devanagari[::4] + romanize(devanagari[1::4] + devanagari[2::4] + devanagari[3::4])


def _wikipedia() -> Splits:
    """Urdu stands for `hi`, since the Hindi sentences are the transliterator's validation and test text."""
    codes = {"ur": "hi", **{code: code for code in LABELS[2:]}}
    rows = [
        {"text": text, "label": language}
        for code, language in codes.items()
        for text in file_lines(_DAKSHINA.format(code))
    ]
    return split_by_bucket({"train": rows})


def _marathi() -> Splits:
    def rows(part: str) -> list[dict[str, str]]:
        words = csv_table(f"l3cube-pune/MarathiNLP/MeEval/L3Cube-MeLID/lid_{part}.csv")
        return [{"text": text, "label": "mr"} for text in words.groupby("id").sentence.agg(" ".join)]

    return split_by_bucket({"train": rows("train"), "test": rows("eval")})


def _telugu() -> Splits:
    lines = file_lines("ksubbu199/cmtet-sentiment/codemix_sentiment_data.txt")
    return _split("te", (line[5:] for line in lines if line.startswith(("POS: ", "NEG: ", "NTL: "))))


def _bengali() -> Splits:
    return _split("bn", csv_table("farhanishmam/BanglaTLit/data/BanglaTLiT_test.csv").text_transliterated)


def _model_written() -> Splits:
    rows = model_written("tasks/text_language/model_written_comments.tsv")
    return split_by_bucket({"train": [{"text": text, "label": language} for language, text in rows]})


SOURCES: dict[str, Source] = {
    "dakshina": Source(
        "Dakshina's romanised Wikipedia sentences, Roark et al. 2020",
        "CC BY-SA 4.0; a third party's copy",
        _wikipedia,
        is_social=False,
    ),
    MODEL_WRITTEN: Source("Model-written comments of this project", "MIT", _model_written, is_social=False),
    "sentiment-hindi": _named("sentiment-hindi", "hi"),
    "sentimix": _hindi("sentimix"),
    "roman-urdu": _hindi("roman-urdu"),
    "sentiment-hindi-reviews": _hindi("sentiment-hindi-reviews", _in_both_scripts, is_social=False),
    "translation-lince": _named("translation-lince", "en", "source", is_social=False),
    "phinc": _named("phinc", "en", "source", is_social=False),
    "lid-spanglish": _named("lid-spanglish", FOREIGN),
    "banglatlit": Source("BanglaTLit (farhanishmam/BanglaTLit)", "MIT", _bengali),
    "pos-bengali": _named("pos-bengali", "bn"),
    "response-gujarati": _named("response-gujarati", "gu", "source", is_social=False),
    "sentiment-malayalam": _named("sentiment-malayalam", "ml"),
    "melid": Source("L3Cube-MeLID (l3cube-pune/MarathiNLP)", "Non-commercial", _marathi),
    "sentiment-tamil": _named("sentiment-tamil", "ta"),
    "cmtet": Source("Code-mixed Telugu-English text (ksubbu199/cmtet-sentiment)", NO_LICENCE, _telugu),
    "pos-telugu": _named("pos-telugu", "te"),
}
