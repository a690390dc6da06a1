"""Prints the benchmark tables as Markdown. Start it through bench/run, which installs what it needs."""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import scale
import targets
from accuracy import accuracy
from commands import commands
from growth import growth
from harness import Bench
from structured import structured


def main() -> None:
    sections: dict[str, Callable[[Bench], None]] = {
        "nimble": targets.nimble,
        "mirt": targets.mirt,
        "scale": scale.scale,
        "threads": scale.threads,
        "growth": growth,
        "commands": lambda bench: commands(bench, given.interfaces),
        "structured": lambda bench: structured(bench, given.interfaces),
        "accuracy": accuracy,
    }
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections, help="the tables to print")
    parser.add_argument("--data", type=Path, help="a folder of the named data sets; see docs/speed.md")
    parser.add_argument("--interfaces", action="store_true", help="time the commands through Python and R too")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: fresh")
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--peers", required=True, help=argparse.SUPPRESS)
    given = parser.parse_args()
    print(f"Seed {given.seed}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.program, given.peers, Path(scratch), given.data, given.seed)
        bench.peer("export.R", scratch)
        for name in given.only:
            sections[name](bench)


if __name__ == "__main__":
    main()
