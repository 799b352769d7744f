import json
import shutil
from statistics import fmean

import pandas as pd
import pytest

from evaluate_metrics import LanguageTagger
from paradox_hit.generation import Synthesis
from paradox_hit.generation.examples import measure_mixing
from paradox_hit.generation.loading import load_hashes, text_hash


@pytest.fixture
def bulk(checkpoint):
    # So short and cold that most draws are repeats.
    flags = "--all_personas --num_texts 22 --batch_size 4 --max_new_tokens 3 --temperature 0.8"
    return ["generate", "--model", checkpoint, *flags.split()]


def texts_of(synthesis):
    return [text for batch in synthesis.batches() for _, text in batch]


def kill_at_the_fourth_batch(monkeypatch):
    """Gives the list of the batches that have been begun."""
    write, written = Synthesis._write, []

    def until_killed(self, number):
        written.append(number)
        if written == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return write(self, number)

    monkeypatch.setattr(Synthesis, "_write", until_killed)
    return written


def test_the_file_has_distinct_tagged_texts_by_each_persona_in_turn(command, bulk, generator, tmp_path):
    command(*bulk, "--output", tmp_path / "out.jsonl")
    assert [file.name for file in tmp_path.iterdir()] == ["out.jsonl"]
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert [record["persona"] for record in records] == (list(generator.model.config.persona2id) * 5)[:22]
    assert len({record["text"] for record in records}) == 22
    for record in records:
        assert len(record["tokens"]) == len(record["tags"]) > 0
        assert set(record["tags"]) <= {"hi", "en", "other"}


def test_the_seed_decides_the_texts(command, bulk):
    assert command(*bulk) == command(*bulk) != command(*bulk, "--seed", 1)


def test_a_killed_run_goes_on_to_the_same_file(command, bulk, tmp_path, monkeypatch):
    command(*bulk, "--output", tmp_path / "whole.jsonl")
    written = kill_at_the_fourth_batch(monkeypatch)
    with pytest.raises(SystemExit, match="130"):
        command(*bulk, "--output", tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()
    partial = tmp_path / "out.jsonl.partial"
    partial.write_bytes(partial.read_bytes()[:-9])
    with pytest.raises(SystemExit, match="other settings"):
        command(*bulk, "--seed", 1, "--output", tmp_path / "out.jsonl")
    command(*bulk, "--output", tmp_path / "out.jsonl")
    assert written == [0, 1, 2, 3, 2, 3, 4, 5]
    assert (tmp_path / "out.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_two_ranks_write_the_file_of_one(command, two_ranks, bulk, tmp_path):
    command(*bulk, "--output", tmp_path / "one.jsonl")
    two_ranks("-m", "paradox_hit", *bulk, "--output", tmp_path / "two.jsonl")
    assert (tmp_path / "two.jsonl").read_bytes() == (tmp_path / "one.jsonl").read_bytes()


def test_a_finished_file_is_not_overwritten_unasked(command, bulk, tmp_path):
    (tmp_path / "out.jsonl").write_text("mine")
    with pytest.raises(SystemExit, match="--overwrite"):
        command(*bulk, "--output", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "mine"


def test_a_checkpoint_knows_its_training_texts_and_no_held_out_one(checkpoint):
    hashes = load_hashes(checkpoint)
    assert text_hash("Aaj ka match  ekdum zabardast tha, yaar!!") in hashes
    assert text_hash("is bowler ne last over mein do wicket liye") not in hashes


def test_taken_texts_are_not_written(generator):
    first = texts_of(Synthesis(generator, ["poet"], 5))
    assert not set(first) & set(texts_of(Synthesis(generator, ["poet"], 5, taken=set(map(text_hash, first)))))


def test_asking_greedy_search_for_more_than_it_has_is_an_error(command, checkpoint):
    with pytest.raises(SystemExit, match="one text for each request"):
        command("generate", "--model", checkpoint, "--greedy", "--num_texts", 2)


def test_greedy_search_serves_each_persona_and_beams_can_be_steered(command, checkpoint):
    generate = ["generate", "--model", checkpoint]
    assert command(*generate, "--greedy", "--persona", "poet", "poet").count("poet\t") == 2
    assert command(*generate, "--language_share", 0.7, "--num_beams", 2).strip()


def test_candidates_bring_texts_nearer_to_the_asked_share(generator):
    tagger = LanguageTagger()

    def error(candidates):
        synthesis = Synthesis(
            generator, [None], 24, {"language_share": 0.5}, candidates=candidates, tagger=tagger
        )
        return fmean(
            abs(share - 0.5) for share, *_ in measure_mixing(texts_of(synthesis), tagger, "hi") if share >= 0
        )

    assert error(8) < error(1) / 2


@pytest.mark.parametrize("again", [[], ["--overwrite"]])
def test_a_killed_run_that_replaces_a_file_goes_on(command, bulk, tmp_path, monkeypatch, again):
    (path := tmp_path / "out.jsonl").write_text("old")
    written = kill_at_the_fourth_batch(monkeypatch)
    with pytest.raises(SystemExit, match="130"):
        command(*bulk, "--output", path, "--overwrite")
    assert path.read_text() == "old"
    command(*bulk, "--output", path, *again)
    assert written == [0, 1, 2, 3, 3, 4, 5]
    assert len(path.read_text().splitlines()) == 22


def test_the_file_has_the_format_of_its_name_and_a_dash_is_standard_output(command, bulk, tmp_path):
    command(*bulk, "--output", tmp_path / "out.csv")
    printed = [json.loads(line)["text"] for line in command(*bulk, "--output", "-").splitlines()]
    assert pd.read_csv(tmp_path / "out.csv", keep_default_na=False).text.tolist() == printed


def test_a_request_that_is_not_met_gets_a_notice(generator, caplog):
    request = {"language_share": 0.0, "script": "devanagari"}  # English in Devanagari
    texts_of(Synthesis(generator, ["poet"], 4, request, tagger=LanguageTagger()))
    assert "of 4 texts miss" in caplog.text


def test_too_many_rows_at_once_are_refused(command, bulk):
    with pytest.raises(SystemExit, match="4,096 or less"):
        command(*bulk, "--num_texts", 999, "--batch_size", 999, "--cmi", 0.2, "--candidates", 9)


def test_a_tagger_of_another_pair_is_refused(command, checkpoint, tmp_path):
    spanish = shutil.copytree(checkpoint, tmp_path / "spanish")
    config = json.loads((spanish / "config.json").read_text())
    config.update(languages=["en", "es"], steered_language="en")
    (spanish / "config.json").write_text(json.dumps(config))
    with pytest.raises(SystemExit, match="writes en and es, but the tagger knows en and hi"):
        command("generate", "--model", spanish, "--json")
