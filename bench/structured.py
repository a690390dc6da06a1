"""Fits with groups, covariates and nested rows, small and large, and through Python and R on request."""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import meta
from commands import as_flags, side_by_side
from harness import Bench, print_table
from mixed import visits
from targets import Row, converged

COUNTRIES = {"model": "2pl", "group": "country"}
VISITS = "y ~ treated + time + (1 | patient)"


def assessment(bench: Bench, people: int, background: str) -> Path:
    """A 2PL test in three countries, with one more column: `age`, sampling weights `w`, or none."""
    chance, path = random.Random(bench.seed), bench.scratch / "assessment.csv"
    items = [(chance.uniform(0.7, 1.8), chance.gauss(0, 1)) for _ in range(20)]
    lines = [["country", *background.split(), *(f"q{item}" for item in range(len(items)))]]
    for person in range(people):
        own = {"age": chance.gauss(0, 1), "w": chance.uniform(1, 3)}
        ability = 0.3 * (person % 3 + own["age"]) + chance.gammavariate(4, 0.5) - 2.3
        answers = (int(chance.random() * (1 + math.exp(slope * (place - ability))) < 1) for slope, place in items)
        lines.append([f"c{person % 3}", *(f"{own[name]:.2f}" for name in background.split()), *map(str, answers)])
    path.write_text("\n".join(map(",".join, lines)))
    return path


def studies(bench: Bench, count: int) -> Path:
    meta.simulate(path := bench.scratch / "studies.csv", count, random.Random(bench.seed))
    return path


def tables(bench: Bench, count: int) -> Path:
    """Two-by-two tables, two from each study."""
    chance, path = random.Random(bench.seed), bench.scratch / "tables.csv"
    lines = ["study,ai,n1i,ci,n2i"]
    for study in range(count // 2):
        own = chance.gauss(-0.5, 0.4)
        for _ in range(2):
            size, odds = chance.randint(30, 200), math.exp(chance.gauss(-1.5, 0.5))
            arms = (odds * math.exp(chance.gauss(own, 0.2)), odds)
            events = [sum(chance.random() < arm / (1 + arm) for _ in range(size)) for arm in arms]
            lines.append(f"{study},{events[0]},{size},{events[1]},{size}")
    path.write_text("\n".join(lines))
    return path


def patients(bench: Bench, count: int) -> Path:
    return visits(bench, "bimodal", count, 10, bench.seed)[0]


# The command, its data, a small and a large number of units or tables, and its options.
FITS: tuple[tuple[str, Callable[[Bench, int], Path], tuple[int, int], dict[str, object]], ...] = (
    ("irt", partial(assessment, background="w"), (600, 15_000), {**COUNTRIES, "sampling_weights": "w"}),
    ("irt", partial(assessment, background="age"), (600, 15_000), {**COUNTRIES, "covariates": "age"}),
    ("irt", partial(assessment, background=""), (600, 15_000), {**COUNTRIES, "dif": True}),
    ("effects", studies, (20, 2_000), {"covariates": "a + b"}),
    ("effects", studies, (20, 2_000), {"independent": True, "population": "mfm"}),
    ("effects", tables, (20, 200), {"measure": "or", "independent": True}),
    ("effects", tables, (20, 60), {"measure": "or"}),
    ("mixed", patients, (100, 5_000), {"formula": VISITS}),
    ("mixed", patients, (100, 1_000), {"formula": VISITS, "family": "binomial"}),
    ("mixed", patients, (100, 1_000), {"formula": VISITS, "family": "poisson"}),
)


def structured(bench: Bench, interfaces: bool) -> None:
    def rows() -> Iterator[Row]:
        for name, make, sizes, options in FITS:
            cells = []
            for size in sizes:
                data = make(bench, size)
                seconds = converged([bench.fit(name, data, *as_flags(options))])
                cells += [f"{size:,}", side_by_side(interfaces, seconds, name, [data], seed=bench.seed, **options)]
            shown = as_flags({key: value for key, value in options.items() if key != "formula"})
            yield f"`{' '.join([name, *shown])}`", *cells

    through = ", as command line / Python / R" if interfaces else ""
    print_table(f"CPU seconds of a default fit{through}", ["Fit", "Size", "Seconds", "Size", "Seconds"], rows())
