"""Every named set: its files, their format, and whom to credit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from xml.etree.ElementTree import ParseError

from paradox_hit.corpora.named import readers
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.sources import UnknownSourceError
from paradox_hit.corpora.splits import Record, Splits, split_by_bucket
from paradox_hit.errors import InputError

Reader = Callable[..., Iterator[Record]]


@dataclass(frozen=True)
class Part:
    """A public file, its reader and the split it belongs to. The reader also gets the `companions`."""

    split: str
    file: str
    reader: Reader
    companions: Sequence[str] = ()


@dataclass(frozen=True)
class NamedSet:
    """A public data set. Model cards quote its `credit` and `terms`; `languages` are ISO 639 codes."""

    task: str
    languages: tuple[str, ...]
    credit: str
    terms: str
    parts: Sequence[Part] = field(default=(), repr=False)
    keep_repeats: bool = field(default=False, repr=False)
    label_words: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)  # for zero-shot


def read_named(named: NamedSet) -> Splits:
    given: Splits = {}
    for part in named.parts:
        paths = [fetch(name) for name in (part.file, *part.companions)]
        try:
            records = list(part.reader(*paths))
            if not records:
                raise EOFError("it has no rows")
        # A file under PARADOX_HIT_DATA is read whatever its checksum.
        except (LookupError, ValueError, EOFError, ParseError, UnpicklingError) as error:
            raise InputError(f"{paths[0]}: not the published file ({error}). Download it again.") from error
        given.setdefault(part.split, []).extend(records)
    return split_by_bucket(given, named.keep_repeats)


_HIT = "LCS2-IIITD/Code-mixed-classification/data"
_GLUECOS = "microsoft/GLUECoS/Data/Processed_Data"
_UD_TEXT = f"{_GLUECOS}/POS_EN_HI_UD/Romanized"
_UD_LABELS = "CodeMixedUniversalDependencies/UD_Hindi_English"
_SINGH = "soicalnlpataclAnon/A-Twitter-Hindi-English-Code-Mixed-Dataset-for-POS-Tagging/finalData.tsv"
_ICON = "srhrshr/code-mixing-social-media/data/Data-2016/Coarse-Grained"
_TOP = "google-research-datasets/Hinglish-TOP-Dataset/Dataset/Human Annotated Data"
_MINERS = "gentaiscool/miners/datasets"

_NO_LICENCE = "No licence is stated"
_HIT_COPY = "The copy is from LCS2-IIITD/Code-mixed-classification, which is MIT as a whole"
_GLUECOS_COPY = "The text is from a contributor's pull request to microsoft/GLUECoS"
_MIRROR = "A third party's copy; ask the authors for their terms"
_TOP_CREDIT = "Hinglish-TOP, Agarwal et al. 2022 (google-research-datasets/Hinglish-TOP-Dataset)"
_DSTC2_CREDIT = "Code-mixed DSTC2, Banerjee et al. 2018"
_DSTC2_LANGUAGES = {"hindi": "hi", "bengali": "bn", "gujarati": "gu", "tamil": "ta"}

_classification = partial(NamedSet, "text-classification")
_tagging = partial(NamedSet, "token-classification")
_seq2seq = partial(NamedSet, "seq2seq")


def _parts(reader: Reader, pattern: str, **stems: str) -> list[Part]:
    """One part for each keyword, a split, whose value fills the {} of the files' names."""
    return [Part(split, pattern.format(stem), reader) for split, stem in stems.items()]


def _whole(reader: Reader, file: str) -> list[Part]:
    return [Part("train", file, reader)]


_OWN_SPLITS = {"train": "train", "validation": "validation", "test": "test"}
_dravidian_lines = partial(readers.tabbed_lines, header=True, text=0, label=1)
_dravidian_sheet = partial(readers.table, text="text", label="category")
_dstc2_turns = partial(readers.table, text="Utterance", label="Intent", slots="Slot_Names")
_ud_languages = partial(readers.word_languages, corpus="ud")

NAMED_SETS: dict[str, NamedSet] = {
    "persona-twitter": NamedSet(
        "generation",
        ("hi", "en"),
        "Tweets collected by Sengupta, Akhtar and Chakraborty (victor7246/PARADOX)",
        "The repository is MIT",
    ),
    "bangor-miami": NamedSet(
        "generation",
        ("es", "en"),
        "Bangor Miami corpus, Deuchar et al. 2014 (Be-better-Do-better/nudge-in-miami-bangor)",
        _MIRROR,
    ),
    "sentiment-hindi": _classification(
        ("hi", "en"),
        "Joshi et al. 2016",
        _HIT_COPY,
        _whole(partial(readers.tabbed_lines, text=1, label=2), f"{_HIT}/hindi_sentiment/IIITH_Codemixed.txt"),
    ),
    **{
        f"sentiment-{language}": _classification(
            (code, "en"),
            "Chakravarthi et al. 2020",
            _HIT_COPY,
            [
                *_parts(
                    _dravidian_lines,
                    f"{_HIT}/{language}/{language}_{{}}.tsv",
                    train="train",
                    validation="dev",
                ),
                Part("test", f"{_HIT}/{language}/{language}_{sheet}.xlsx", _dravidian_sheet),
            ],
        )
        for language, code, sheet in [("tamil", "ta", "test_answer"), ("malayalam", "ml", "test_results")]
    },
    "sentiment-spanish": _classification(
        ("es", "en"),
        "SentiMix, Patwa et al. 2020 (LouisdeBruijn/SentiMix)",
        _MIRROR,
        _whole(readers.labelled_words, "LouisdeBruijn/SentiMix/data_files/train_conll_spanglish.txt"),
    ),
    "sentiment-hindi-reviews": _classification(
        ("hi",),
        "Akhtar et al. 2016",
        _HIT_COPY,
        _whole(
            readers.xml_sentences,
            "{0}/{1}/{1}.xml".format(_HIT, "ReviewSentimentDataset-SentenceClassification"),
        ),
    ),
    **{
        f"{quality}-hindi": _classification(
            ("hi", "en"),
            "MaSaC, Bedi et al. 2021",
            _HIT_COPY,
            _whole(
                partial(readers.tabbed_lines, text=0, label=1),
                f"{_HIT}/MSH-Comics-Sarcasm/hindi_{quality}-codemix.txt",
            ),
            label_words={"0": f"non-{quality}", "1": quality},
        )
        for quality in ("sarcasm", "humour")
    },
    **{
        f"{task}-{language}": _classification(
            (code, "en"),
            _DSTC2_CREDIT,
            _HIT_COPY,
            _parts(
                reader,
                f"{_HIT}/IITMadras-CodeMixIntent/GCN-SeA/data/{language[:2]}-dstc2/p-dialog-dstc2-{{}}.csv",
                train="train",
                test="test",
            ),
            keep_repeats=True,
        )
        for task, reader in {
            "intent": _dstc2_turns,
            "slots": partial(readers.slot_names, turns=_dstc2_turns),
        }.items()
        for language, code in _DSTC2_LANGUAGES.items()
    },
    "pos-hindi": _tagging(
        ("hi", "en"),
        f"Singh, Sen and Kumaraguru 2018 ({_SINGH.rpartition('/')[0]})",
        _NO_LICENCE,
        _whole(readers.tagged_words, _SINGH),
    ),
    "pos-hindi-ud": _tagging(
        ("hi", "en"),
        f"Bhat et al. 2018 ({_UD_LABELS})",
        f"The labels are MIT. {_GLUECOS_COPY}",
        [
            *_parts(readers.tagged_words, f"{_UD_TEXT}/{{}}.txt", train="train", validation="validation"),
            Part(
                "test",
                f"{_UD_TEXT}/test.txt",
                readers.words_with_separate_tags,
                [f"{_UD_LABELS}/tweet_ids_test.txt", f"{_UD_LABELS}/test-annot.json"],
            ),
        ],
    ),
    **{
        f"pos-{language}": _tagging(
            (code, "en"),
            "The ICON shared task on code-mixed part-of-speech tagging",
            _HIT_COPY,
            _whole(readers.tagged_words, f"{_HIT}/{folder}/consolidated.txt"),
        )
        for language, code, folder in [("bengali", "bn", "bengali_POS"), ("telugu", "te", "telegu_POS")]
    },
    "pos-spanish": _tagging(
        ("es", "en"),
        "Bangor Miami corpus, Deuchar et al. 2014",
        _GLUECOS_COPY,
        _parts(readers.tagged_words, f"{_GLUECOS}/POS_EN_ES/{{}}.txt", train="train", test="validation"),
    ),
    "pos-magahi": _tagging(
        ("mag",),
        "Kumar et al.",
        f"Apache-2.0. {_HIT_COPY}",
        _whole(
            partial(readers.tagged_words, separator=" "),
            f"{_HIT}/magahi-master/data/conll-datasets/bis-gold/magahi_part1_bis.conll",
        ),
    ),
    "ner-hindi": _tagging(
        ("hi", "en"),
        "Singh, Sen and Kumaraguru 2018 (precog-iiitd/hindi-english-code-mixing-lidf-ner)",
        _NO_LICENCE,
        _whole(
            readers.pickled_words,
            "precog-iiitd/hindi-english-code-mixing-lidf-ner/ner/data/ner.final.features",
        ),
    ),
    "ner-spanish": _tagging(
        ("es", "en"),
        "CALCS, Aguilar et al. 2018",
        _GLUECOS_COPY,
        _parts(readers.tagged_words, f"{_GLUECOS}/NER_EN_ES/{{}}.txt", train="train", test="validation"),
    ),
    "slots-hinglish-top": _tagging(
        ("hi", "en"),
        _TOP_CREDIT,
        "Apache-2.0",
        _parts(partial(readers.outermost_slots, field=3), f"{_TOP}/{{}}.tsv", **_OWN_SPLITS),
    ),
    "lid-hinglish": _tagging(
        ("hi", "en"),
        "Bhat et al. 2018; Singh, Sen and Kumaraguru 2018; the ICON 2016 shared task",
        "The labels of Bhat et al. are MIT, and their text is from a contributor's pull request to "
        "microsoft/GLUECoS. The other two state no licence",
        [
            *_parts(_ud_languages, f"{_UD_TEXT}/{{}}.txt", **_OWN_SPLITS),
            Part("train", _SINGH, partial(readers.word_languages, corpus="singh2018")),
            *(
                Part(
                    "train",
                    f"{_ICON}/{site}_HI_EN_CR.txt",
                    partial(readers.word_languages, corpus="icon2016"),
                )
                for site in ("FB", "TWT", "WA")
            ),
        ],
    ),
    "lid-spanglish": _tagging(
        ("es", "en"),
        "LinCE, Aguilar et al. 2020 (MarkdenO/MLP-Final-Project-4)",
        _MIRROR,
        _parts(
            readers.tagged_words,
            "MarkdenO/MLP-Final-Project-4/lid_spaeng/{}.conll",
            train="train",
            test="dev",
        ),
    ),
    "translation-hinglish-top": _seq2seq(
        ("hi", "en"),
        _TOP_CREDIT,
        "Apache-2.0",
        _parts(
            partial(readers.tabbed_lines, header=True, source=0, target=1), f"{_TOP}/{{}}.tsv", **_OWN_SPLITS
        ),
    ),
    "translation-lince": _seq2seq(
        ("hi", "en"),
        "LinCE, Aguilar et al. 2020 (gentaiscool/miners)",
        _MIRROR,
        _parts(
            partial(readers.tabbed_lines, source=0, target=1),
            f"{_MINERS}/lince_mt_eng_hinglish/{{}}.txt",
            train="train",
            test="dev",
        ),
    ),
    "phinc": _seq2seq(
        ("hi", "en"),
        "PHINC, Srivastava and Singh 2020 (gentaiscool/miners)",
        _MIRROR,
        _whole(
            partial(readers.table, source="English_Translation", target="Sentence"),
            f"{_MINERS}/phinc/train.tsv",
        ),
    ),
    **{
        f"response-{language}": _seq2seq(
            (code, "en"),
            _DSTC2_CREDIT,
            _HIT_COPY,
            _parts(
                readers.dialogue_turns,
                f"{_HIT}/IITMadras-CodeMixResponse/{language}/dialog-dstc2-{{}}.txt",
                train="trn",
                validation="dev",
                test="tst",
            ),
            keep_repeats=True,
        )
        for language, code in _DSTC2_LANGUAGES.items()
    },
}


def find_named(
    source: str | Path, columns: Mapping[str, str] | None, task: str | None = None
) -> NamedSet | None:
    """The set of this name, if there is one. A name wins over a file: write ./name for that."""
    named = NAMED_SETS.get(source) if isinstance(source, str) else None
    if named and task and named.task != task:
        raise InputError(f"{source} is a set for {named.task}, not for {task}. {_choices(task)}")
    if named and columns:
        raise InputError(f"{source} is a named set, whose columns are fixed. Leave out the columns option.")
    return named


@contextmanager
def suggesting_names(task: str | None) -> Iterator[None]:
    try:
        yield
    except UnknownSourceError as error:
        raise InputError(f"{error} {_choices(task)}") from None


def _choices(task: str | None) -> str:
    names = [name for name, named in NAMED_SETS.items() if task in (None, named.task)]
    return f"These sets can be named: {', '.join(names)}."
