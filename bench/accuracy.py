"""Agreement with reference posteriors and with mirt, and how much results move with the seed."""

import math
import statistics
from collections.abc import Iterator, Sequence

from harness import HERE, Bench, print_table, read
from targets import MIRT_TYPES, command, dpmirt_priors

STUDIES = "--alpha-prior=1,1 --base=0,0.25,2,0.05"
# The file in posteriors/, its data, the rows of them that it uses, the kind of fit and its settings.
REFERENCES = (
    ("rasch_500x25", "rasch_500x25", None, "rasch", ""),
    ("vocabulary_rasch", "vocabulary_500x13", None, "rasch", ""),
    ("vocabulary_rasch_alpha2", "vocabulary_500x13", None, "rasch", "--alpha=2"),
    ("2pl_500x25", "2pl_500x25", None, "2pl", ""),
    ("sat12_2pl", "sat12", None, "2pl", ""),
    ("sat12_3pl", "sat12", None, "3pl", ""),
    ("bangertdrowns2004", "bangertdrowns2004", None, "effects", STUDIES),
    ("bangertdrowns_first12_exact", "bangertdrowns2004", 12, "effects", STUDIES),
    ("eight_schools_exact", "eight_schools", None, "effects", "--alpha-prior=1,1 --base=0,100,2,25"),
    ("eruptions", "eruptions", None, "density", "--base=3.5,2,2,0.2"),
)
RUNS = 16


def estimates(bench: Bench) -> dict[str, float]:
    found = {row["variable"]: float(row["mean"]) for row in bench.result("summary.csv")}
    found |= {f"theta[{unit}]": float(row["pm"]) for unit, row in enumerate(bench.result("units.csv"), 1)}
    return found | {f"p_clusters[{row['k']}]": float(row["posterior"]) for row in bench.result("clusters.csv")}


def references(bench: Bench) -> Iterator[Sequence[object]]:
    """Our error is the spread of independent runs, which also covers the unit means."""
    for name, data_name, rows, kind, settings in REFERENCES:
        source = bench.find(f"{data_name}.csv") or HERE.parent / "examples" / f"{data_name}.csv"
        if not source.exists():
            continue
        data = bench.scratch / "reference.csv"
        data.write_text("".join(source.read_text().splitlines(keepends=True)[: rows and rows + 1]))
        runs = []
        for offset in range(RUNS):
            flags = [*settings.split(), *dpmirt_priors(kind), "--draws", 250 if kind == "3pl" else 1000]
            bench.fit(*command(kind, data), *flags, offset=offset)
            runs.append(estimates(bench))
        scores = []
        for row in read(HERE / "posteriors" / f"{name}.csv"):
            ours, exact = [run.get(row["variable"], 0.0) for run in runs], float(row["mean"])
            # A count too rare to be drawn often has at least the error of independent draws.
            floor = exact / (4000 * RUNS) if row["variable"].startswith("p_clusters") else 0
            variance = max(statistics.variance(ours) / RUNS, floor) + float(row.get("mcse", 0)) ** 2
            scores.append((statistics.fmean(ours) - exact) / math.sqrt(variance))
        yield f"`{name}`", len(scores), math.sqrt(statistics.fmean(z * z for z in scores)), max(map(abs, scores))


def ordered_items(bench: Bench) -> Iterator[Sequence[object]]:
    """mirt's estimates are put on our scale: thresholds, and log slopes, that sum to zero."""
    for model in ("pcm", "gpcm", "grm"):
        data = bench.simulate(model, 5000, "normal", items=10, categories=4)
        theirs = bench.peer("mirt.R", MIRT_TYPES[model], data, "Gaussian")["items"]
        bench.fit(*command(model, data), "--population", "normal", "--scale", "items")
        centre = statistics.fmean(item[f"b{step}"] for item in theirs for step in (1, 2, 3))
        unit = statistics.geometric_mean(item["a"] for item in theirs)
        gaps = []
        for ours, item in zip(bench.result("items.csv"), theirs, strict=True):
            mapped = {f"threshold_{step}": (item[f"b{step}"] - centre) * unit for step in (1, 2, 3)}
            mapped |= {} if model == "pcm" else {"discrimination": item["a"] / unit}
            gaps += [abs(float(ours[name]) - value) / float(ours[f"{name}_sd"]) for name, value in mapped.items()]
        yield f"`{model}`", len(gaps), max(gaps)


def seeds(bench: Bench) -> Iterator[Sequence[object]]:
    for model in ("rasch", "2pl"):
        data = bench.find(f"{model}_500x25.csv") or bench.simulate(model, 500)
        runs = []
        for offset in range(6):
            bench.fit(*command(model, data), offset=offset)
            runs.append([float(row["pm"]) for row in bench.result("units.csv")])
        pairs = list(zip(runs[::2], runs[1::2], strict=True))
        gap = statistics.fmean(abs(a - b) for first, second in pairs for a, b in zip(first, second, strict=True))
        tops = [[set(sorted(range(500), key=run.__getitem__)[-50:]) for run in pair] for pair in pairs]
        yield f"`{model}`", gap, f"{statistics.fmean(len(first - second) / 50 for first, second in tops):.1%}"


def accuracy(bench: Bench) -> None:
    header = ["Reference", "Quantities", "Root mean square", "Largest"]
    print_table("Distance from the reference posteriors, in combined Monte Carlo errors", header, references(bench))
    header = ["Model", "Parameters", "Largest gap"]
    print_table("Distance from mirt's estimates, in posterior standard deviations", header, ordered_items(bench))
    print_table("Two seeds, 500 people", ["Model", "Mean change in `pm`", "Top tenth that changes"], seeds(bench))
