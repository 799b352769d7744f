"""What the stored things of one format give today."""

import shutil

import torch
from transformers import AutoModelForSeq2SeqLM

from paradox_hit.checkpoints import load_checkpoint
from paradox_hit.tasks.generation import load_writer, parse_arguments, train_paradox

TEXT = "Kal ka match मज़ेदार tha!"
SIZES = (
    "d_model=8 encoder_ffn_dim=8 decoder_ffn_dim=8 encoder_layers=1 decoder_layers=1 init_std=0.3 dropout=0"
)
HIT_TASKS = ("text-classification", "token-classification", "fill-mask", "seq2seq")


def training_arguments(stored, folder):
    """Nothing in this run is left to chance, so it ends alike on any machine."""
    flags = (
        "--preset tiny --max_steps 4 --save_steps 2 --average_decay 0.9 --persona_dropout 0"
        f" --history_dropout 0 --config_overrides {SIZES} vocab_size=300"
    )
    return parse_arguments(
        ["--data", str(stored / "corpus.csv"), "--output_dir", str(folder), *flags.split()]
    )


@torch.no_grad()
def paradox(stored):
    model, tokenizer = load_checkpoint(str(stored / "paradox"), "paradox", AutoModelForSeq2SeqLM)
    inputs = tokenizer([TEXT], text_target=[TEXT], return_tensors="pt")
    conditions = {"persona_ids": torch.tensor([2]), "mixing": torch.tensor([[0.7, 0.2, 0.0]])}
    return [*inputs.input_ids[0].tolist(), *model(**inputs, **conditions).logits[0, :, 5].tolist()]


def persona(stored):
    writer = load_writer(str(stored / "paradox"), str(stored / "personas"), "cpu")
    inputs = writer.preprocess({"persona": "asha", "seed_words": "kal ka"})
    del inputs["banned"]
    return writer.model(**inputs).logits[0, -1, :8].tolist()


@torch.no_grad()
def hit(stored, task):
    model, tokenizer = load_checkpoint(str(stored / task), "hit")
    inputs = tokenizer([TEXT], return_tensors="pt")
    decoder = {"decoder_input_ids": torch.tensor([[2, 5]])} if task == "seq2seq" else {}
    return [*inputs.input_ids[0].tolist(), *model(**inputs, **decoder).logits.flatten()[-12:].tolist()]


def resumed_run(stored, folder):
    shutil.copytree(stored / "unfinished-run", folder, dirs_exist_ok=True)
    [scores] = train_paradox(*training_arguments(stored, folder))[-1].history[-1:]
    return [scores["training_loss"], scores["bits_per_character"]]


def all_outputs(stored, scratch):
    return {
        "paradox": paradox(stored),
        "persona": persona(stored),
        "unfinished-run": resumed_run(stored, scratch),
        **{task: hit(stored, task) for task in HIT_TASKS},
    }
