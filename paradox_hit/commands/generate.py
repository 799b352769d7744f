"""Write texts the way an author would: a few to read, or any number to a file."""

import argparse
from pathlib import Path

from paradox_hit.commands.options import (
    add_decoding_arguments,
    add_tagger_argument,
    add_writer_arguments,
    decoding_options,
    load_tagger,
    positive,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_writer_arguments(parser)
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "--persona", nargs="+", action="extend", metavar="NAME", help="they take turns (default: unknown)"
    )
    who.add_argument("--all_personas", action="store_true", help="all of the model's own take turns")
    parser.add_argument(
        "--history", nargs="+", action="extend", metavar="TEXT", help="earlier texts, oldest first"
    )
    parser.add_argument("--seed_words", help="what each text begins with")
    parser.add_argument("--num_texts", type=positive, help="how many in all (default: one for each persona)")
    steering = parser.add_argument_group("steering")
    steering.add_argument("--language_share", type=float, help="from 0 to 1; of Hindi, for the default model")
    steering.add_argument("--cmi", type=float, help="from 0 to 0.5 for two languages")
    steering.add_argument("--script", choices=["roman", "devanagari", "native"], type=str.lower)
    steering.add_argument(
        "--candidates",
        type=positive,
        help="draws for each text, of which the nearest is kept (default: 4)",
    )
    add_tagger_argument(steering)
    add_decoding_arguments(parser)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON Lines with persona and language tags")
    output.add_argument("--output", type=Path, metavar="FILE", help="write those lines to a file, resumably")
    output.add_argument("--overwrite", action="store_true", help="replace that file, and do not resume")
    output.add_argument("--batch_size", type=positive, default=32)


def run(args: argparse.Namespace) -> None:
    from modeling_paradox.steering import STEERING
    from paradox_hit.generation.loading import load_writer
    from paradox_hit.generation.synthesis import STEERED_CANDIDATES, Synthesis
    from paradox_hit.generation.synthesis_file import json_lines, write_synthesis
    from paradox_hit.generation.training_texts import load_hashes
    from paradox_hit.ranks import launched_ranks

    ranks = launched_ranks()
    writer = load_writer(args.model, args.personas_dir, ranks.device)
    personas = (list(writer.model.config.persona2id) if args.all_personas else args.persona) or [None]
    steering = {name: getattr(args, name) for name in STEERING}
    request = {"history": args.history, "seed_words": args.seed_words, **steering}
    for persona in args.persona or ():  # so that a wrong name fails before the first text
        writer.preprocess({**request, "persona": persona})
    picks = any(value is not None for value in steering.values()) and not args.greedy
    draws = min(STEERED_CANDIDATES, args.num_beams) if (args.num_beams or 1) > 1 else STEERED_CANDIDATES
    tagger = load_tagger(args) if picks or args.json or args.output else None
    synthesis = Synthesis(
        writer,
        personas,
        args.num_texts or len(personas),
        request,
        decoding_options(args),
        candidates=(args.candidates or draws) if picks else 1,
        tagger=tagger,
        batch_size=args.batch_size,
        seed=args.seed,
        taken=load_hashes(args.model),
    )
    if args.output and tagger:
        settings = {
            name: value for name, value in vars(args).items() if name not in ("output", "overwrite", "json")
        }
        write_synthesis(synthesis, args.output, tagger, settings, args.overwrite)
        return
    for batch in synthesis.batches():
        if ranks.is_main_process:
            plain = (f"{persona}\t{text}" if len(personas) > 1 else text for persona, text in batch)
            print(*(json_lines(batch, tagger) if args.json and tagger else plain), sep="\n", flush=True)
