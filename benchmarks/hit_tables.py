"""HIT on the thesis's nine tasks, beside its baselines and ablations. Run it again to resume.

It takes about five hours of one core. Copies of it that are started together share the runs.
"""

import argparse
import re
from pathlib import Path

from hit_study.measure import measure_missing
from hit_study.plan import all_runs
from hit_study.results import Results
from hit_study.tables import Tables

from paradox_hit.atomic import atomic_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output_dir", type=Path, default="outputs/hit-tables")
    parser.add_argument("--results", type=Path, help="by default, results.jsonl in the output folder")
    parser.add_argument(
        "--only", default="", help='a regular expression for "SET SYSTEM SEED", as in "ner-.* hit"'
    )
    parser.add_argument("--split", choices=["validation", "test"], default="test", help="the scores to show")
    args = parser.parse_args()
    args.output_dir.mkdir(parents=True, exist_ok=True)
    results = Results(args.results or args.output_dir / "results.jsonl", args.output_dir)
    runs = [run for run in dict.fromkeys(all_runs()) if re.search(args.only, " ".join(map(str, run)))]
    measure_missing(runs, results, args.output_dir)
    tables = str(Tables(results.read(), args.split))
    with atomic_file(args.output_dir / f"{args.split}.md") as scratch:
        scratch.write_text(tables, encoding="utf-8")
    print(tables)


if __name__ == "__main__":
    main()
