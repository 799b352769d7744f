"""The loop, run on PARADOX and its model-written sample corpus."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import yaml
from accelerate import Accelerator
from accelerate.tracking import GeneralTracker
from safetensors.torch import load_file
from torch.testing import assert_close

from paradox_hit.generation import parse_arguments, train_paradox
from paradox_hit.generation.corpus import load_training_corpus
from paradox_hit.generation.training import paradox_task
from paradox_hit.training import train
from paradox_hit.training.cards import metadata

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_paradox.py"
NO_CHANCE = "--persona_dropout 0 --history_dropout 0 --config_overrides dropout=0"
NOISY = (
    "--max_steps 9 --eval_steps 4 --save_steps 3 --average_decay 0.9 --bpe_dropout 0.1 --token_dropout 0.1"
)


def arguments(folder, flags=""):
    return parse_arguments(["--output_dir", str(folder), *flags.split()])


def task_for(folder, flags=""):
    args, training = arguments(folder, flags)
    return paradox_task(args, training, load_training_corpus(args, 1)), training


def weights(folder):
    return load_file(folder / "model.safetensors")


def train_until(update, folder, flags, failure=KeyboardInterrupt):
    task, training = task_for(folder, flags)
    updates = iter(range(1, 100))

    def collate(examples):
        if next(updates) == update:
            raise failure
        return task.collate(examples)

    with pytest.raises(failure):
        train(replace(task, collate=collate), training)


def test_two_ranks_and_accumulation_give_the_update_of_one_rank(two_ranks, tmp_path):
    flags = f"--max_steps 2 --optim adamw --learning_rate 1e-3 {NO_CHANCE} --per_device_train_batch_size"
    start = task_for(tmp_path, f"{flags} 16")[0].model.state_dict()
    train_paradox(*arguments(tmp_path / "one", f"{flags} 16"))
    train_paradox(*arguments(tmp_path / "passes", f"{flags} 4 --gradient_accumulation_steps 4"))
    printed = two_ranks(EXAMPLE, "--output_dir", tmp_path / "two", *flags.split(), 8)
    assert printed.count("cricket_fan:") == 1

    def update(name):
        return torch.cat(
            [(weight - start[key]).flatten() for key, weight in weights(tmp_path / name).items()]
        )

    for other in ("two", "passes"):
        assert (update(other) - update("one")).norm() < 0.01 * update("one").norm()


def test_a_killed_run_continues_as_if_never_stopped(tmp_path):
    *_, whole = train_paradox(*arguments(tmp_path / "whole", NOISY))
    train_until(8, tmp_path / "killed", NOISY)
    assert [folder.name for folder in (tmp_path / "killed" / "checkpoints").iterdir()] == ["step-000000006"]
    with pytest.raises(ValueError, match="unfinished run with other learning_rate"):
        train_paradox(*arguments(tmp_path / "killed", f"{NOISY} --learning_rate 0.5"))
    train_until(3, tmp_path / "killed", NOISY)
    assert [folder.name for folder in (tmp_path / "killed" / "checkpoints").iterdir()] == ["step-000000008"]
    *_, resumed = train_paradox(*arguments(tmp_path / "killed", NOISY))
    assert resumed == whole
    assert_close(weights(tmp_path / "killed"), weights(tmp_path / "whole"), atol=0, rtol=0)
    assert not (tmp_path / "killed" / "checkpoints").exists()


def test_a_failed_save_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    *_, whole = train_paradox(*arguments(tmp_path / "whole", NOISY))
    train_until(4, tmp_path / "full", NOISY)

    def fill_the_disk(self, folder):
        Path(folder).mkdir()
        Path(folder, "optimizer.bin").write_bytes(b"half")
        raise RuntimeError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Accelerator, "save_state", fill_the_disk)
        with pytest.raises(OSError, match="Free some space"):
            train_paradox(*arguments(tmp_path / "full", NOISY))
    assert train_paradox(*arguments(tmp_path / "full", NOISY))[-1] == whole


def test_a_cut_off_checkpoint_gets_a_message(tmp_path):
    train_until(4, tmp_path, NOISY)
    [state] = tmp_path.glob("checkpoints/*/optimizer.bin")
    state.write_bytes(state.read_bytes()[:1000])
    with pytest.raises(ValueError, match="is damaged"):
        train_paradox(*arguments(tmp_path, NOISY))


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    task, training = task_for(tmp_path)
    task.model.decoder.final_norm.weight.data.fill_(math.nan)
    with pytest.raises(FloatingPointError, match="not finite at update 1"):
        train(task, training)
    assert not (tmp_path / "config.json").exists()


def test_a_finished_model_is_not_overwritten_unasked(command, tmp_path):
    run = ["train", "--output_dir", tmp_path, "--json", "--max_steps"]
    command(*run, 1)
    with pytest.raises(SystemExit, match="holds a finished model"):
        command(*run, 2)
    assert json.loads((tmp_path / "training.json").read_text())["steps"] == 1
    assert json.loads(command(*run, 2, "--overwrite_output_dir"))["steps"] == 2


def test_early_stopping_keeps_the_best_weights(tmp_path):
    task, training = task_for(tmp_path, "--eval_steps 1 --patience 2")
    scores, seen = iter([3.0, 1.0, 2.0, 1.5, 0.0]), []

    def validate(model):
        seen.append({name: weight.clone() for name, weight in model.state_dict().items()})
        return {"bits_per_character": next(scores)}

    result = train(replace(task, validate=validate, card=None), training)
    assert (result.steps, result.best_step) == (4, 2)
    assert_close(weights(tmp_path), seen[1], atol=0, rtol=0)


def test_a_tracker_gets_losses_and_validation_scores(tmp_path):
    logged = []

    class Notebook(GeneralTracker):
        name, requires_logging_directory, tracker = "notebook", False, None

        def log(self, values, step=None, **_):
            logged.extend((step, name) for name in values)

    task, training = task_for(tmp_path, "--max_steps 2")
    train(task, replace(training, report_to=[Notebook()]))
    assert {(1, "loss"), (2, "loss"), (2, "validation/bits_per_character")} <= set(logged)


def test_going_on_from_a_checkpoint_keeps_its_personas_and_adds_the_new(tmp_path):
    base, base_tokenizer, _ = train_paradox(*arguments(tmp_path / "base", "--max_steps 1"))
    corpus = tmp_path / "corpus.csv"
    corpus.write_text(
        "author,text\n" + "".join(f"007,kya hua {word}\n" for word in ("yaar", "bhai", "dost", "ji"))
    )
    task, _ = task_for(tmp_path / "next", f"--data {corpus} --model_name_or_path {tmp_path / 'base'}")
    assert task.model.config.persona2id == {**base.config.persona2id, "007": 6}
    assert task.tokenizer.get_vocab() == base_tokenizer.get_vocab()
    known, table = base.encoder.embed_personas.weight.cpu(), task.model.encoder.embed_personas.weight
    assert_close(table, torch.cat([known, known[:1]]))


def test_no_held_out_text_is_trained_on_even_from_further_data(tmp_path):
    (tmp_path / "more.txt").write_text("Is bowler ne last over mein do wicket liye\nek nayi baat\n")
    task, _ = task_for(tmp_path, f"--pretraining_data {tmp_path / 'more.txt'}")
    trained = [ids for example in task.examples for ids in (example.target, example.history)]
    texts = set(task.tokenizer.batch_decode(trained, skip_special_tokens=True))
    corpus = load_training_corpus(arguments(tmp_path)[0], 1)
    assert "ek nayi baat" in texts
    assert not texts & {*corpus["validation"]["text"][:], *corpus["test"]["text"][:]}


def test_bpe_dropout_splits_tokens_but_keeps_the_text(tmp_path):
    task, _ = task_for(tmp_path, "--bpe_dropout 0.3")
    labels = task.collate(task.examples)["labels"]
    assert (labels >= 0).sum() > 1.1 * sum(task.label_counts)
    decode = task.tokenizer.decode
    assert [decode(row[row >= 0]) for row in labels] == [decode(example.target) for example in task.examples]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--max_steps 0", "max_steps is 0"),
        ("--config_overrides width=3", "sets no field"),
        ("--config_overrides d_model=big", "takes a number"),
        ("--keep commas", "not a cleaning step"),
        ("--report_to nowhere", "'nowhere' is not installed"),
        ("--data missing.csv", "missing.csv"),
        ("--weight_decay -1", "must be 0 or more"),
        ("--learning_rate inf", "learning_rate is inf"),
        ("--device nowhere", "'nowhere' cannot be used"),
        ("--device cpu --mixed_precision fp16", "fp16 needs a GPU"),
        ("--register chat", "without registers"),
    ],
)
def test_a_bad_flag_names_its_cause(command, tmp_path, flags, cause):
    with pytest.raises(SystemExit, match=re.escape(cause)):
        command("train", "--output_dir", tmp_path, *flags.split())


def test_a_file_s_name_becomes_a_data_set_id_that_the_hub_accepts():
    card = yaml.safe_load(metadata("model", "text-generation", "/home/My tweets (1).csv", {"loss": 1.0}))
    data = card["model-index"][0]["results"][0]["dataset"]
    assert (data["name"], data["type"]) == ("My tweets (1).csv", "My-tweets-1-.csv")
