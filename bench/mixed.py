"""The figures of docs/mixed.md. The peers need lme4, and the real data are toenail, epil and star_kindergarten."""

import argparse
import json
import math
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harness import Bench, print_table

Rows = Iterator[Sequence[object]]
REAL = {
    "toenail": ("severe ~ treatment * time + (1 | patient)", "binomial"),
    "epil": ("y ~ lbase * trt + lage + V4 + (1 | subject)", "poisson"),
    "star_kindergarten": ("math ~ factor(school) + small + female + free_lunch + (0 + small | school)", "gaussian"),
}
# Each has mean 0 and standard deviation 1.
SHAPES: dict[str, Callable[[random.Random], float]] = {
    "skewed": lambda chance: chance.expovariate(1) - 1,
    "bimodal": lambda chance: chance.gauss(chance.choice([-0.95, 0.95]), math.sqrt(1 - 0.95**2)),
}
TRUTH = {"treated": 1.0, "time": -0.5}


def model(bench: Bench, name: str) -> tuple[Path, str, str]:
    path = bench.find(f"{name}.csv")
    if path is None:
        raise SystemExit(f"{name}.csv is not in the folder of --data")
    return path, *REAL[name]


def command(path: Path, formula: str, family: str) -> list[object]:
    return ["mixed", path, "--formula", formula, "--family", family]


def against_lme4(bench: Bench) -> Rows:
    for name in REAL:
        theirs = bench.peer("mixed.R", "lme4", *model(bench, name))
        bench.fit(*command(*model(bench, name)), "--population", "normal")
        ours = {row["term"].replace("=", ""): float(row["mean"]) for row in bench.result("coefficients.csv")}
        ours["(Intercept)"] = ours.pop("intercept", math.nan)
        fitted = zip(theirs["term"], theirs["estimate"], theirs["se"], strict=True)
        gaps = [abs(ours.get(term, math.nan) - estimate) / se for term, estimate, se in fitted]
        costs = [bench.fit(*command(*model(bench, name)), offset=offset) for offset in range(10)]
        cpu, converged = statistics.median(cost.cpu for cost in costs), sum(cost.status == 0 for cost in costs)
        yield name, max(gap for gap in gaps if not math.isnan(gap)), converged, cpu, float(theirs["cpu_s"])


def against_nimble(bench: Bench) -> Rows:
    path, formula, family = model(bench, "toenail")
    theirs = bench.peer("mixed.R", "nimble", path, formula, 1, 3, 20_000, bench.seed)
    priors = ["--base=-3,16,2,8", "--coefficient-prior=0,25", "--alpha-prior=1,3"]
    cost = bench.fit(*command(path, formula, family), *priors)
    watched = ("clusters", "alpha", "largest_share", "coefficient")
    rows = [row for row in bench.result("summary.csv") if row["variable"].startswith(watched)]
    ours = min(float(row["ess_bulk"]) for row in rows) / cost.cpu
    yield ours, theirs["worst_ess_per_cpu_s"], ours / theirs["worst_ess_per_cpu_s"], json.dumps(theirs["mean"])


def visits(bench: Bench, shape: str, units: int, each: int, seed: int) -> tuple[Path, list[float]]:
    """Binary outcomes of patients, of whom half are treated. The intercepts are at the average covariates."""
    chance, path = random.Random(f"{shape} {seed}"), bench.scratch / "visits.csv"
    intercepts = [2 * SHAPES[shape](chance) for _ in range(units)]
    with path.open("w") as file:
        file.write("patient,treated,time,y\n")
        for patient, intercept in enumerate(intercepts):
            for visit in range(each):
                time = round(4 * visit / (each - 1) - 2, 3)
                logit = intercept + TRUTH["treated"] * (patient % 2 - 0.5) + TRUTH["time"] * time
                file.write(f"{patient},{patient % 2},{time},{int(chance.random() < 1 / (1 + math.exp(-logit)))}\n")
    return path, intercepts


def recovery(bench: Bench, data_sets: int = 200) -> Rows:
    for shape, draw in SHAPES.items():
        chance = random.Random(0)
        sample = [2 * draw(chance) for _ in range(200_000)]
        points = statistics.quantiles(sample, n=100)
        for population in ("dpm", "normal"):
            found = []
            for index in range(data_sets):
                path, truth = visits(bench, shape, 100, 10, bench.seed + index)
                fit = command(path, "y ~ treated + time + (1 | patient)", "binomial")
                bench.fit(*fit, "--population", population, "--chains", 1, "--draws", 400, offset=index)
                terms = {row["term"]: row for row in bench.result("coefficients.csv")}
                covered = [float(terms[t]["lower"]) <= b <= float(terms[t]["upper"]) for t, b in TRUTH.items()]
                units = [float(row["pm"]) for row in bench.result("units.csv")]
                medians = {row["variable"]: float(row["median"]) for row in bench.result("summary.csv")}
                misses = [medians[f"population_q{level}"] - points[level - 1] for level in (10, 25, 50, 75, 90)]
                found.append([*covered, math.dist(units, truth) ** 2 / len(truth), math.hypot(*misses) ** 2 / 5])
            first, second, of_units, of_quantiles = map(statistics.fmean, zip(*found, strict=True))
            yield shape, population, f"{first:.1%}", f"{second:.1%}", math.sqrt(of_units), math.sqrt(of_quantiles)


def growth(bench: Bench) -> Rows:
    for family in ("gaussian", "binomial"):
        for units in (5_000, 50_000):
            path, _ = visits(bench, "bimodal", units, 20, bench.seed)
            cost = bench.fit(*command(path, "y ~ treated + time + (1 | patient)", family))
            yield family, f"{20 * units:,}", cost.cpu, cost.megabytes, cost.status == 0


TABLES: dict[str, tuple[Callable[[Bench], Rows], list[str]]] = {
    "lme4": (against_lme4, ["Data", "Largest gap in SEs", "Converged of 10", "CPU s", "lme4's CPU s"]),
    "nimble": (against_nimble, ["Worst ESS per CPU s", "NIMBLE's", "Ratio", "NIMBLE's means"]),
    "recovery": (recovery, ["Shape", "Population", "Covers treated", "Covers time", "RMSE of units", "Of quantiles"]),
    "growth": (growth, ["Family", "Rows", "CPU s", "MB", "Converged"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    parser.add_argument("--program", default="stickbreak")
    parser.add_argument("--peers", default=str(Path.home() / ".cache/stickbreak/peers"))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for title in given.tables:
            measure, header = TABLES[title]
            print_table(
                title, header, measure(Bench(given.program, given.peers, Path(scratch), given.data, given.seed))
            )
