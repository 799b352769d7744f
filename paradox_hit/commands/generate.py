"""Write texts the way an author would: a few to read, or any number to a file."""

import argparse
from pathlib import Path

from paradox_hit.commands.options import (
    add_decoding_arguments,
    add_device_argument,
    add_generator_arguments,
    add_tagger_argument,
    decoding_options,
    in_range,
    load_tagger,
    positive,
)

_STEERING = ("language_share", "cmi", "script")
_FREE_TO_CHANGE = ("output", "overwrite", "json", "device")  # between a killed run and its resumption


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_generator_arguments(parser)
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--persona", nargs="+", action="extend", metavar="NAME", help="they take turns (default: unknown)"
    )
    who.add_argument("--all_personas", action="store_true", help="all of the model's own take turns")
    parser.add_argument(
        "--history", nargs="+", action="extend", metavar="TEXT", help="earlier texts, oldest first"
    )
    parser.add_argument("--seed_words", help="what each text begins with")
    parser.add_argument("--register", type=str.lower, help="tweet (the default), chat, request or review")
    parser.add_argument(
        "--fluency",
        type=in_range(float, 0, 1),
        help="from 0, as people type, to 1, short and careful (default: the model's)",
    )
    parser.add_argument(
        "--best_of",
        type=in_range(int, 1, 64),
        help="draws for each text, to keep the most fluent (default: the model's)",
    )
    parser.add_argument("--allow_abusive", action="store_true", help="do not draw an abusive text again")
    parser.add_argument("--num_texts", type=positive, help="how many in all (default: one for each persona)")
    steering = parser.add_argument_group("steering")
    steering.add_argument("--language_share", type=float, help="from 0 to 1; of Hindi, for the default model")
    steering.add_argument("--cmi", type=float, help="from 0 to 0.5 for two languages")
    steering.add_argument("--script", choices=["roman", "devanagari", "native"], type=str.lower)
    steering.add_argument(
        "--candidates",
        type=in_range(int, 1, 64),
        help="draws for each text, of which the nearest is kept (default: 4)",
    )
    add_tagger_argument(steering)
    add_decoding_arguments(parser)
    add_device_argument(parser, default=None)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON Lines with persona and language tags")
    output.add_argument(
        "--output", metavar="FILE", help="write those rows to a .jsonl, .csv or .xlsx file, resumably"
    )
    output.add_argument("--overwrite", action="store_true", help="replace that file")
    output.add_argument("--batch_size", type=in_range(int, 1, 1024), default=32)


def run(args: argparse.Namespace) -> None:
    from paradox_hit.atomic import is_stream
    from paradox_hit.generation.loading import check_tagger, load_generator, load_hashes
    from paradox_hit.generation.synthesis import STEERED_CANDIDATES, Synthesis, tagged_rows, write_synthesis
    from paradox_hit.ranks import choose_device, launched_ranks

    ranks, to_file = launched_ranks(), args.output is not None and not is_stream(args.output)
    args.model = args.model or _default_model(args, to_file)
    generator = load_generator(args.model, args.personas_dir, choose_device(args.device))
    personas = (list(generator.model.config.persona2id) if args.all_personas else args.persona) or [None]
    request = {
        name: getattr(args, name) for name in ("history", "seed_words", "register", "fluency", *_STEERING)
    }
    for persona in args.persona or [None]:  # so that a wrong request fails before the first text
        generator.preprocess({**request, "persona": persona})
    is_steered = any(request[name] is not None for name in _STEERING)
    draws = min(STEERED_CANDIDATES, args.num_beams) if (args.num_beams or 1) > 1 else STEERED_CANDIDATES
    needs_tags = args.json or args.output is not None
    tagger = load_tagger(args) if is_steered or needs_tags else None
    if tagger is not None:
        check_tagger(tagger, generator.model.config)
    synthesis = Synthesis(
        generator,
        personas,
        args.num_texts or len(personas),
        request,
        {**decoding_options(args), "allow_abusive": args.allow_abusive, "best_of": args.best_of},
        candidates=(args.candidates or draws) if is_steered and not args.greedy else 1,
        tagger=tagger,
        batch_size=args.batch_size,
        seed=args.seed,
        taken=load_hashes(args.model),
    )
    if to_file and tagger:
        settings = {name: value for name, value in vars(args).items() if name not in _FREE_TO_CHANGE}
        write_synthesis(synthesis, Path(args.output), tagger, settings, args.overwrite)
    elif not ranks.is_main_process:
        for _ in synthesis.batches():
            pass
    elif needs_tags and tagger:
        from paradox_hit.corpora import write_rows

        write_rows(
            (row for batch in synthesis.batches() for row in tagged_rows(batch, tagger)), args.output or "-"
        )
    else:
        for batch in synthesis.batches():
            lines = (f"{persona}\t{text}" if len(personas) > 1 else text for persona, text in batch)
            print(*lines, sep="\n", flush=True)


def _default_model(args: argparse.Namespace, to_file: bool) -> str:
    """A killed run goes on with its own model, and a saved persona runs on the one that it was made for."""
    from paradox_hit.generation.loading import FIRST_GENERATOR, default_generator
    from paradox_hit.generation.resuming import unfinished_settings

    unfinished = unfinished_settings(Path(args.output)) if to_file and not args.overwrite else None
    if unfinished and unfinished.get("model") == FIRST_GENERATOR:
        return FIRST_GENERATOR
    return default_generator(Path(args.personas_dir, f"{name}.safetensors") for name in args.persona or ())
