import json

import pytest
import torch
from datasets import ClassLabel, Dataset, Features, Value

from modeling_hit import HitTokenizer
from paradox_hit.corpora import HeldOut, load_task_data
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit import HitArguments, evaluate_hit, parse_arguments, train_hit
from paradox_hit.tasks.hit.head import Example
from paradox_hit.tasks.hit.hit_arguments import TASKS
from paradox_hit.tasks.hit.language_modeling import FillMask


@pytest.mark.parametrize(
    ("task", "score"),
    [
        ("text-classification", "macro_f1"),
        ("token-classification", "span_f1"),
        ("fill-mask", "accuracy"),
        ("seq2seq", "rouge_l"),
        ("zero-shot-classification", "macro_f1"),
    ],
)
def test_each_head_learns_its_rule(trained, toy_data, task, score):
    assert evaluate_hit(trained[task][0], toy_data[task])[score] > 0.9


def test_the_saved_model_scores_as_it_did_in_training(trained, toy_data):
    folder = trained["fill-mask"][0]
    recorded = json.loads((folder / "training.json").read_text())["validation"]
    scores = evaluate_hit(folder, toy_data["fill-mask"], "validation")
    assert {name: scores[name] for name in recorded} == pytest.approx(recorded)
    assert evaluate_hit(folder, toy_data["fill-mask"], "all")["texts"] == 400


@pytest.mark.parametrize("source", TASKS)
@pytest.mark.parametrize("task", TASKS)
def test_any_head_starts_from_any_checkpoint_and_leaves_a_frozen_encoder(trained, train_toy, source, task):
    folder, old, _ = trained[source]
    _, new, _ = train_toy(task, 1, model_name_or_path=str(folder), freeze_encoder=True)
    for name, weight in old.base_model.state_dict().items():
        if "embed_words" not in name or "classification" in task:
            assert torch.equal(new.base_model.state_dict()[name][: len(weight)], weight), name
    assert new.config.is_encoder_decoder == (task == "seq2seq")


def test_fine_tuning_moves_the_encoder_and_learns_new_words(trained, train_toy):
    folder, old, old_tokenizer = trained["fill-mask"]
    _, new, tokenizer = train_toy("text-classification", 2, model_name_or_path=str(folder))
    assert tokenizer.get_vocab().keys() - old_tokenizer.get_vocab().keys() == {"mast", "bakwas"}
    moved = new.hit.encoder.embedding_norm.weight - old.hit.encoder.embedding_norm.weight
    assert 0 < moved.abs().max() < 0.1


def test_a_head_is_kept_only_for_its_own_labels(trained, train_toy, toy_data, tmp_path, uncalibrated):
    task = "text-classification"
    folder, old, _ = trained[task]
    renamed = tmp_path / "renamed.jsonl"
    renamed.write_text(toy_data[task].read_text().replace('"good"', '"accha"'))
    for data, is_kept in [(toy_data[task], True), (renamed, False)]:
        _, new, _ = train_toy(task, 1, model_name_or_path=str(folder), data=str(data))
        assert torch.allclose(new.text_classifier.weight, old.text_classifier.weight, atol=0.02) == is_kept


def test_held_out_words_reach_neither_vocabulary_nor_tfidf(train_toy, tmp_path):
    validation = tmp_path / "validation.csv"
    validation.write_text("text,label\n" + "".join(f"gupt gupt {number},good\n" for number in range(5)))
    folder, *_ = train_toy("text-classification", 1, validation_data=str(validation))
    tokenizer = HitTokenizer.from_pretrained(folder)
    assert "gupt" not in {*tokenizer.get_vocab(), *tokenizer.tfidf.word_idf}
    assert "mast" in tokenizer.tfidf.word_idf


def test_exclude_drops_another_sets_held_out_texts(train_toy, tmp_path):
    (other := tmp_path / "other").mkdir()
    (other / "train.txt").write_text("kuch aur\n")
    (other / "test.txt").write_text("Gupt, baat!\n")
    (data := tmp_path / "data").mkdir()
    (data / "train.txt").write_text("gupt baat\n" * 2 + "khuli kitaab\n" * 2)
    (data / "validation.txt").write_text("khuli kitaab khuli\n")
    (data / "test.txt").write_text("kitaab\n")
    *_, tokenizer = train_toy("fill-mask", 1, data=str(data), exclude=[str(other)])
    assert tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens) == {"khuli", "kitaab"}
    assert load_task_data(data, "fill-mask")["train"].num_rows == 4


def test_more_data_is_trained_on_without_what_either_set_holds_out(train_toy, tmp_path):
    texts = {"own": ("gupt baat", "chhupi cheez"), "more": ("chhupi cheez", "gupt baat")}
    for name, (shared, held_out) in texts.items():
        (folder := tmp_path / name).mkdir()
        (folder / "train.txt").write_text(f"{shared}\n{name} kitaab\n" * 2)
        (folder / "validation.txt").write_text("kitaab " * 8)
        (folder / "test.txt").write_text(held_out)
    *_, tokenizer = train_toy("fill-mask", 1, data=str(tmp_path / "own"), more_data=[str(tmp_path / "more")])
    assert tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens) == {"own", "more", "kitaab"}


def test_more_data_leaves_a_sets_own_near_copies_alone(train_toy, toy_data, tmp_path):
    run = "ek do teen char paanch chhe"
    for split, word in {"train": "apna", "validation": "doosra", "test": "teesra"}.items():
        (tmp_path / f"{split}.txt").write_text(f"{run} {word}\n" * 2)
    *_, tokenizer = train_toy("fill-mask", 1, more_data=[str(tmp_path)])
    assert "apna" in tokenizer.get_vocab()


def test_a_head_that_is_made_anew_for_other_labels_is_like_any_new_head(train_toy):
    config = train_toy("token-classification", 1, model_name_or_path="hit-hinglish-lid")[1].config
    assert config.use_crf and config.ngram_size


def test_a_classifier_reads_a_bounded_number_of_words_unless_epochs_are_given(toy_data, tmp_path):
    flags = ["--task", "text-classification", "--data", str(toy_data["text-classification"])]
    assert parse_arguments(flags)[0].max_words == 1_000_000
    assert parse_arguments([*flags, "--num_train_epochs", "10"])[0].max_words is None
    assert parse_arguments(flags, {"num_train_epochs": 6})[1].num_train_epochs == 6
    words = sum(len(text.split()) for text in load_task_data(flags[-1], flags[1])["train"]["text"][:])
    flags += ["--max_words", str(3 * words - 1), "--output_dir", str(tmp_path)]
    assert len(train_hit(*parse_arguments(flags))[-1].history) == 2


def test_a_split_that_repeats_training_texts_is_also_scored_without_them(trained, monkeypatch):
    seen = [{"text": "one mast", "label": "good"}, {"text": "two bakwas", "label": "bad"}]
    splits = {"train": seen, "test": [*seen, seen[0], {"text": "six mast", "label": "bad"}]}
    data = {name: Dataset.from_list(rows) for name, rows in splits.items()}
    monkeypatch.setattr("paradox_hit.tasks.hit.evaluation.load_task_data", lambda *_, **__: data)
    scores = evaluate_hit(trained["text-classification"][0], "intent-hindi")
    assert (scores["accuracy"], scores["unseen_texts"], scores["unseen_accuracy"]) == (0.75, 1, 0)


def test_a_copy_is_recognised_by_a_run_of_words():
    held_out = HeldOut([["kal", "ka", "match", "ekdum", "zabardast", "tha", "yaar"]])
    assert ["RT", "@fan", "Kal", "ka", "match", ",", "ekdum", "zabardast", "tha"] in held_out
    assert ["kal", "ka", "match"] not in held_out


def test_masking_predicts_known_words_and_swaps_characters_with_their_word(trained):
    _, model, tokenizer = trained["fill-mask"]
    torch.manual_seed(0)
    batch = FillMask(model.config, tokenizer).collate([Example(["one", "anjaan", "three", "paanch"])] * 2000)
    chosen, ids = batch["labels"] != -100, batch["input_ids"]
    assert chosen.float().mean(0).tolist() == pytest.approx([0.15, 0, 0.15, 0.15], abs=0.03)
    assert (ids[chosen] == tokenizer.mask_token_id).float().mean() == pytest.approx(0.8, abs=0.05)
    shown = chosen & (ids != tokenizer.mask_token_id)
    spelt = tokenizer.encode_words([tokenizer.convert_ids_to_tokens(ids[shown])])["character_ids"][0]
    assert batch["character_ids"][shown].tolist() == spelt.tolist()


def test_outputs_that_the_limit_cuts_off_are_counted(train_toy, toy_data):
    folder, model, _ = train_toy("seq2seq", 1)
    model.generation_config.min_length = model.generation_config.max_length
    model.generation_config.save_pretrained(folder)
    scores = evaluate_hit(folder, toy_data["seq2seq"])
    assert scores["cut_off"] == scores["texts"]


def test_a_named_set_implies_its_task_and_the_paper_preset_its_optimizer():
    args, training = parse_arguments(["--data", "lid-spanglish", "--preset", "paper"])
    assert (args.task, training.optim) == ("token-classification", "adamw")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"freeze_encoder": True}, "needs a trained encoder"),
        ({"metric": "bleu"}, "Choose from: macro_f1"),
        ({"overrides": ["use_crf=true"]}, "CRF is for token-classification"),
        ({"overrides": ["vocab_size=9"]}, "--vocab_size"),
        ({"model_name_or_path": "hit-hinglish-lid", "overrides": ["d_model=64"]}, "Leave its sizes out"),
    ],
)
def test_bad_settings_are_named(train_toy, settings, message):
    with pytest.raises(InputError, match=message):
        train_toy("text-classification", 1, **settings)


def test_bad_data_is_named(train_toy, trained, tmp_path):
    with pytest.raises(InputError, match="--task"):
        HitArguments(data="mine.csv")
    (data := tmp_path / "one.csv").write_text("text,label\n" + "".join(f"baat {n},same\n" for n in range(60)))
    with pytest.raises(InputError, match="Every training label is 'same'"):
        train_toy("text-classification", 1, data=str(data))
    with pytest.raises(InputError, match=r"labels \['same'\]"):
        evaluate_hit(trained["text-classification"][0], data)


@pytest.mark.parametrize(
    ("task", "column"), [("text-classification", "label"), ("token-classification", "tags")]
)
def test_labels_in_another_case_score_the_same(trained, toy_data, tmp_path, task, column):
    rows = list(map(json.loads, toy_data[task].read_text().splitlines()))
    swapped = [{**row, column: json.loads(json.dumps(row[column]).swapcase())} for row in rows]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, swapped)))
    scores = evaluate_hit(trained[task][0], toy_data[task], "all")
    assert evaluate_hit(trained[task][0], tmp_path / "rows.jsonl", "all") == scores
    assert scores["averaged_over"] in (["bad", "good"], ["B-PLACE", "I-PLACE", "O"])


def test_a_set_with_hidden_test_labels_trains_and_is_scored_on_the_rest(train_toy, tmp_path, caplog):
    features = Features(text=Value("string"), label=ClassLabel(names=["bad", "good"]))
    (tmp_path / "set").mkdir()
    for split, labels in {"train": [0, 1] * 8, "validation": [0, 1], "test": [-1, -1]}.items():
        texts = [
            f"{split} {'abcdefghijklmnop'[row]} {'mast' if label else 'bakwas'}"
            for row, label in enumerate(labels)
        ]
        Dataset.from_dict({"text": texts, "label": labels}, features).to_parquet(
            tmp_path / "set" / f"{split}.parquet"
        )
    folder, *_ = train_toy("text-classification", 2, data=str(tmp_path / "set"))
    assert "test" in caplog.text
    assert evaluate_hit(folder, tmp_path / "set", "all")["texts"] == 18
    with pytest.raises(ValueError, match="labels are hidden"):
        evaluate_hit(folder, tmp_path / "set", "test")
