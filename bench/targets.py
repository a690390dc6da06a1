"""Speed: against NIMBLE and against mirt."""

import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bench, Cost, print_table

Row = Sequence[object]
LONG_RUN = 10_000
MIRT_TYPES = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL", "pcm": "Rasch", "gpcm": "gpcm", "grm": "graded"}
METAS = {"bangertdrowns2004": "bangertdrowns2004.csv"} | {
    name: f"{name}-effects.csv" for name in ("raudenbush1985", "hackshaw1998", "konstantopoulos2011", "assink2016")
}


def command(kind: str, data: Path) -> list[object]:
    if kind in ("effects", "counts", "density"):
        return ["density" if kind == "density" else "effects", data]
    return ["irt", data, "--model", kind]


def dpmirt_priors(kind: str) -> list[str]:
    """The flags under which a test has the model of the reference posteriors and of nimble.R."""
    slopes = [] if kind in ("rasch", "pcm") else ["--slope-prior=0.5,0.5"]
    return ["--difficulty-prior=0,3", "--scale=items", *slopes] if kind in MIRT_TYPES else []


def worst_ess_per_second(bench: Bench, cost: Cost) -> float:
    rows = bench.result("summary.csv")
    counted = [
        row for row in rows if row["variable"] in ("clusters", "alpha", "largest_share") or "[" in row["variable"]
    ]
    return min(float(row["ess_bulk"]) for row in counted) / cost.cpu


def nimble(bench: Bench) -> None:
    """Worst bulk ESS per CPU second. NIMBLE's start-up and compilation are left out; nothing of ours is."""
    cases = [
        ("3PL, SAT12", "3pl", bench.find("sat12.csv"), [1, 3], []),
        ("2PL, 500 x 25", "2pl", bench.find("2pl_500x25.csv") or bench.simulate("2pl", 500), [1, 3], []),
        ("Rasch, 500 x 25", "rasch", bench.find("rasch_500x25.csv") or bench.simulate("rasch", 500), [1, 3], []),
        ("Rasch, vocabulary", "rasch", bench.find("vocabulary_500x13.csv"), [1, 3], []),
        *(
            (f"Effects, {name}", "effects", bench.find(file), [1, 1], [0, 0.25, 2, 0.05])
            for name, file in METAS.items()
        ),
        ("Density, 272 values", "density", bench.find("eruptions.csv"), [1, 3], [3.5, 2, 2, 0.2]),
    ]
    present = [(name, kind, data, *rest) for name, kind, data, *rest in cases if data]
    # NIMBLE takes minutes, so two of its runs share the machine. Ours wait until they are over.
    with ThreadPoolExecutor(2) as pool:
        theirs = [
            pool.submit(
                bench.peer, "nimble.R", kind, data, *prior, 40_000 if kind == "3pl" else 50_000, bench.seed, *base
            )
            for _, kind, data, prior, base in present
        ]

    def rows() -> Iterator[Row]:
        for (name, kind, data, prior, base), peer in zip(present, theirs, strict=True):
            settings = [*command(kind, data), *dpmirt_priors(kind), "--alpha-prior", ",".join(map(str, prior))]
            settings += ["--base", ",".join(map(str, base))] if base else []
            long = ["--draws", LONG_RUN // 4 if kind == "3pl" else LONG_RUN]
            runs = [([], True), (long, True), (long, False)]
            ours = [
                statistics.median(
                    worst_ess_per_second(bench, bench.fit(*settings, *draws, offset=offset, avx512=avx512))
                    for offset in range(3)
                )
                for draws, avx512 in runs
            ]
            peer_rate = peer.result()["worst_ess_per_cpu_s"]
            yield name, peer_rate, ours[1], *(rate / peer_rate for rate in ours)

    header = [
        "Work",
        "NIMBLE",
        "Stickbreak, long run",
        "Ratio, default run",
        "Ratio, long run",
        "Long, without AVX-512",
    ]
    print_table("Worst ESS per CPU second", header, rows())


def converged(costs: Sequence[Cost]) -> float | str:
    return statistics.median(cost.cpu for cost in costs) if all(cost.status == 0 for cost in costs) else "not converged"


def ratio(ours: float | str, theirs: float | str) -> float | str:
    return ours / theirs if isinstance(ours, float) and isinstance(theirs, float) else ""


def mirt_seconds(bench: Bench, model: str, data: Path) -> float:
    return float(bench.peer("mirt.R", MIRT_TYPES[model], data, "empiricalhist")["cpu_s"])


def mirt(bench: Bench) -> None:
    """A converged default fit, with scores and report, against mirt's empirical histogram with scores."""
    designs = [
        ("rasch", 500, 25, 0.0),
        ("rasch", 100_000, 25, 0.0),
        ("rasch", 20_000, 30, 0.08),
        ("2pl", 500, 25, 0.0),
        ("2pl", 5_000, 30, 0.08),
        ("2pl", 20_000, 30, 0.0),
        ("2pl", 20_000, 30, 0.08),
        ("2pl", 100_000, 25, 0.0),
        ("2pl", 100_000, 25, 0.1),
        ("3pl", 500, 25, 0.0),
        ("3pl", 5_000, 25, 0.0),
        ("pcm", 2_000, 20, 0.0),
        ("pcm", 20_000, 20, 0.05),
        ("gpcm", 2_000, 20, 0.0),
        ("gpcm", 20_000, 20, 0.05),
        ("grm", 500, 16, 0.0),
        ("grm", 8_000, 16, 0.03),
        ("grm", 50_000, 16, 0.03),
    ]
    cases = [
        (
            f"`{model}`, {people:,} x {items}" + (f", {missing:.0%} missing" if missing else ""),
            model,
            bench.simulate(model, people, "skewed", missing, items=items, **ratings),
        )
        for model, people, items, missing in designs
        for ratings in [{"categories": 5} if model in ("pcm", "gpcm", "grm") else {}]
    ]

    def rows() -> Iterator[Row]:
        for name, model, data in [*cases, ("`rasch`, TIMSS", "rasch", bench.timss())]:
            if data:
                theirs, ours = mirt_seconds(bench, model, data), converged([bench.fit(*command(model, data))])
                yield name, theirs, ours, ratio(ours, theirs)

    print_table("CPU seconds against mirt", ["Work", "mirt", "Stickbreak", "Ratio"], rows())
