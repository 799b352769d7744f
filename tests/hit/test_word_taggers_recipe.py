import json
import random
from itertools import chain

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, XLMRobertaConfig

from modeling_hit import HitConfig, HitForMaskedLM, HitTokenizer, WordTagger
from paradox_hit.corpora import HeldOut
from paradox_hit.languages.scripts import is_devanagari
from paradox_hit.tasks.pretraining.corpus import Text
from paradox_hit.tasks.word_taggers import sources, teacher
from paradox_hit.tasks.word_taggers.augmentation import Augmenter
from paradox_hit.tasks.word_taggers.everyday_words import (
    corrected,
    lexicon_words,
    settled_parts,
    with_other_words,
)
from paradox_hit.tasks.word_taggers.examples import Example, Teachers, other_script, unlabel_missed_names
from paradox_hit.tasks.word_taggers.forms import in_each_form
from paradox_hit.tasks.word_taggers.model_written import (
    load_messages,
    load_names,
    load_sentences,
    parse_marked,
)
from paradox_hit.tasks.word_taggers.recipe import TaggerArguments, make_examples, train_students
from paradox_hit.tasks.word_taggers.tag_sets import LABELS, NER, POS, Tagged, TagSet, joint_loss, one_hot
from paradox_hit.training import TrainingArguments

WORDS = ["@user", "Asha", "Rao", "Pune", "gayi", "."]
NAMES = Tagged(WORDS, ["O", "B-PERSON", "I-PERSON", "B-PLACE", "O", "O"])
PARTS = Tagged(WORDS, ["X", "PROPN", "PROPN", "PROPN", "VERB", "X"])
LISTS = {"given": [["Imran"]], "family": [["Khan"]], "place": [["Navi", "Mumbai"]], "organisation": [["SBI"]]}


def test_marks_become_tags():
    assert parse_marked("[PER Asha Rao][LOC Pune] me, [ORG जियो]") == (
        ["Asha", "Rao", "Pune", "me", ",", "जियो"],
        ["B-PERSON", "I-PERSON", "B-PLACE", "O", "O", "B-ORGANISATION"],
    )


def test_the_written_data_is_well_formed_and_its_splits_share_no_frame():
    splits = [load_messages(split) for split in ("train", "validation", "test")]
    frames = [
        {tuple(word.lower() for word, tag in zip(*row, strict=True) if tag == "O") for row in rows}
        for rows in splits
    ]
    assert all(frames)
    assert sum(map(len, frames)) == len(set().union(*frames))
    assert not {"[", "]"} & {word for row in chain(*splits) for word in row.words}
    assert {tag for row in load_sentences("train") for tag in row.tags} == set(POS.labels)
    assert load_names().keys() == LISTS.keys()


def test_a_task_without_labels_gets_no_gradient():
    logits = torch.zeros(len(WORDS), len(LABELS), requires_grad=True)
    loss = joint_loss(logits, torch.from_numpy(one_hot(NAMES.tags)))
    loss.backward()
    assert loss.item() == pytest.approx(np.log(len(NER.labels)))
    assert logits.grad[:, NER.columns].all()
    assert not logits.grad[:, POS.columns].any()


def test_the_other_script_has_a_word_for_each_word():
    texts = [["मेरा", "order", "।"], ["mera", "e-mail", ":-)", "BJP", "kho", "gaya"], ["घर"]]
    roman, devanagari, one = other_script(texts, english=True)
    assert [len(roman), len(devanagari), len(one)] == list(map(len, texts))
    assert roman[1] == "order"
    assert not any(map(is_devanagari, roman + one))
    assert devanagari[2:4] == [":-)", "बीजेपी"]


def test_augmentation_keeps_each_tag_with_its_word():
    copy = ["@user", "आशा", "राव", "पुणे", "गई", "."]
    example = Example(WORDS, [copy], one_hot(NAMES.tags) + one_hot(PARTS.tags), swapped=0.5)
    augment, seen = Augmenter(LISTS), set()
    random.seed(0)
    for _ in range(500):
        words, probabilities = augment(example)
        seen.update(zip(words, NER.likeliest(probabilities), POS.likeliest(probabilities), strict=True))
    assert {
        ("khan", "I-PERSON", "PROPN"),
        ("Asha", "B-PERSON", "PROPN"),
        ("मुंबई", "I-PLACE", "PROPN"),
        ("गई", "O", "VERB"),
        ("।", "O", "X"),
    } < seen
    assert {(name, part) for word, name, part in seen if word[0] == "@"} == {("O", "X")}
    assert {name for word, name, _ in seen if word.lower() in ("pune", "navi")} == {"B-PLACE"}


def test_sources_are_masked_and_hold_no_held_out_text(monkeypatch):
    held = Tagged(["yeh", "test", "hai"], ["O"] * 3)
    private = Tagged(["@asha_r", "call", "9876543210"], ["O"] * 3)
    texts = [Text(["@user", "call", "000"], "phinc"), Text(["naya", "tweet", "aaya"], "phinc")]
    monkeypatch.setattr(TagSet, "load", lambda *_: [held, private])
    monkeypatch.setattr(sources, "load_held_out", lambda: HeldOut([held.words]))
    monkeypatch.setattr(sources, "load_texts", lambda _: texts)
    found = sources.load_sources()
    assert [row.words for row in found.labelled["ner"]] == [["@user", "call", "0000000000"]]
    assert found.unlabelled == [["naya", "tweet", "aaya"]]


@pytest.fixture
def tiny_teacher(tmp_path, monkeypatch):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "@", "user", *WORDS[1:]]
    backend = Tokenizer(models.WordLevel({piece: id for id, piece in enumerate(pieces)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    special = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token"), pieces, strict=False))
    PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(start := tmp_path / "start")
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 1, "intermediate_size": 8}
    config = XLMRobertaConfig(vocab_size=len(pieces), num_labels=len(LABELS), **sizes)
    teacher.JointTeacher(config).save_pretrained(start)
    monkeypatch.setattr(teacher, "PRETRAINED", str(start))
    monkeypatch.setattr(TagSet, "load", lambda tag_set, _: [NAMES if tag_set is NER else PARTS])
    teacher.train_teacher([NAMES, PARTS], tmp_path / "teacher")
    return tmp_path / "teacher"


def test_the_recipe_trains_a_tagger_for_each_task(tiny_teacher, tmp_path, monkeypatch):
    assert teacher.Teacher.from_pretrained(tiny_teacher).pieces(WORDS[:2]) == ([0, 4, 5, 6, 2], [1, 3])
    labelled = {"ner": [NAMES], "pos": [PARTS]}
    with_every_tag = {task: [Tagged(own.labels, own.labels)] for task, own in [("ner", NER), ("pos", POS)]}
    label = Teachers(tiny_teacher, with_every_tag, tmp_path / "labels")
    examples = make_examples(sources.Sources(labelled, [NAMES], [PARTS], [WORDS, WORDS[1:]]), label)
    probabilities = label([WORDS, WORDS[1:]])[1]
    np.testing.assert_allclose(probabilities.sum(1), [2] * 5, rtol=1e-5)
    monkeypatch.setattr(teacher.Teacher, "from_pretrained", None)  # its labels are kept
    np.testing.assert_array_equal(label([WORDS, WORDS[1:]])[1], probabilities)

    tokenizer = HitTokenizer.from_texts(["gayi"], min_count=1, do_lower_case=True)
    sizes = {"vocab_size": len(tokenizer), "character_vocab_size": tokenizer.character_vocab_size}
    for part in (
        tokenizer,
        HitForMaskedLM(HitConfig(d_model=32, encoder_layers=1, character_layers=1, **sizes)),
    ):
        part.save_pretrained(tmp_path / "base")
    monkeypatch.setattr("paradox_hit.tasks.word_taggers.recipe.load_names", lambda: LISTS)
    scores = train_students(
        examples,
        {NER: in_each_form([NAMES]), POS: in_each_form([PARTS])},
        TaggerArguments(str(tmp_path / "base"), finishing_steps=2),
        TrainingArguments(str(tmp_path), max_steps=40, eval_steps=40, learning_rate=0.01),
    )
    for task, row in [("ner", NAMES), ("pos", PARTS)]:
        folder = tmp_path / task
        assert WordTagger.from_pretrained(folder).label_words([WORDS]) == [row.tags]
        assert {weight.dtype for weight in load_file(folder / "model.safetensors").values()} == {
            torch.float16
        }
        assert json.loads((folder / "training.json").read_text())["validation"] == scores[task]
        assert f"# hit-hinglish-{task}" in (folder / "README.md").read_text(encoding="utf-8")


def test_a_listed_name_that_the_teachers_missed_teaches_nothing():
    words = ["zepto", "hero", "Agra", "aaya"]
    example = Example(words, [], one_hot(["O", "O", "B-PLACE", "O"]) + one_hot(["NOUN"]))
    unlabel_missed_names([example], [["Zepto"], ["Hero"], ["Agra"]], [Tagged(["hero"], ["O"])])
    assert example.probabilities[:, NER.columns].sum(1).tolist() == [0, 1, 1, 1]
    assert POS.likeliest(example.probabilities) == ["NOUN"] * 4


def test_only_a_word_with_one_part_of_speech_corrects_the_teachers_or_is_swapped_in():
    rows = [Tagged(["Khana", "khana", "kamal", "hai"], ["NOUN", "VERB", "NOUN", "VERB"]), *lexicon_words()]
    parts = settled_parts(rows)
    assert (parts["sasti"], parts["सस्ती"], parts.get("khana")) == ("ADJ", "ADJ", None)
    example = Example(["kamal", "sasti", "khana"], [], one_hot(["B-PERSON", "O", "O"]) + one_hot(["PROPN"]))
    assert POS.likeliest(corrected(example, parts).probabilities) == ["PROPN", "ADJ", "PROPN"]
    assert POS.likeliest(example.probabilities) == ["PROPN"] * 3
    copies = with_other_words([Tagged(["nayi", "car"], ["ADJ", "NOUN"])] * 20, ["sasti", "khana"], parts)
    assert {tuple(row.words) for row in copies} == {("nayi", "car"), ("sasti", "car")}
