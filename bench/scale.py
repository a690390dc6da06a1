"""Speed at size: ten times the units, awkward populations, and two threads against one."""

import random
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, print_table
from targets import Row, command, converged, ratio

SIZES = (
    ("rasch", 100_000, "skewed", 0.0),
    ("2pl", 100_000, "skewed", 0.1),
    ("effects", 10_000, "skewed", 0.0),
    ("counts", 1_000, "skewed", 0.0),
    ("density", 10_000, "skewed", 0.0),
)


def lognormal(bench: Bench, units: int) -> Path:
    chance, path = random.Random(bench.seed), bench.scratch / "lognormal.csv"
    path.write_text("value\n" + "".join(f"{chance.lognormvariate(0, 1):.6g}\n" for _ in range(units)))
    return path


def scale(bench: Bench) -> None:
    def sizes() -> Iterator[Row]:
        for kind, units, shape, missing in SIZES:
            files = [bench.simulate(kind, size, shape, missing) for size in (units, 10 * units)]
            small, large = (bench.fit(*command(kind, file)) for file in files)
            seconds, gaps = [converged([small]), converged([large])], f", {missing:.0%} missing" if missing else ""
            yield f"{kind}, {units:,}{gaps}", *seconds, ratio(*reversed(seconds)), large.megabytes

    print_table("Ten times the units", ["Work", "CPU seconds", "Ten times larger", "Ratio", "Peak MB"], sizes())

    def awkward() -> Iterator[Row]:
        for name, arguments in (
            ("300 values, `--clusters 100`", [bench.simulate("density", 300, "normal"), "--clusters=100"]),
            ("10,000 lognormal values", [lognormal(bench, 10_000)]),
        ):
            cost = bench.fit("density", *arguments)
            yield name, converged([cost]), cost.megabytes

    print_table("Many atoms and heavy tails", ["Work", "CPU seconds", "Peak MB"], awkward())


def threads(bench: Bench) -> None:
    def rows() -> Iterator[Row]:
        for kind, units, missing, chains in (
            ("2pl", 5_000, 0.0, 4),
            ("effects", 10_000, 0.0, 4),
            ("2pl", 200_000, 0.1, 1),
            ("effects", 200_000, 0.0, 1),
        ):
            fit = [*command(kind, bench.simulate(kind, units, missing=missing)), f"--chains={chains}", "--draws=300"]
            one, two = (bench.fit(*fit, f"--threads={count}", out=f"on-{count}").wall for count in (1, 2))
            is_same = bench.result("draws.csv", "on-1") == bench.result("draws.csv", "on-2")
            yield f"{kind}, {units:,}", chains, one, two, one / two, is_same

    print_table("Seconds on the clock", ["Work", "Chains", "One thread", "Two threads", "Ratio", "Same draws"], rows())
