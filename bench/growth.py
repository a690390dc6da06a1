"""How the time and the memory of each step after sampling grow with ten times the units."""

from collections.abc import Iterator, Sequence

from harness import Bench, Cost, print_table
from targets import command

# Rasch people fall into a few groups. Under the other two nearly every unit is distinct.
SIZES = (("rasch", 100_000), ("2pl", 10_000), ("effects", 10_000))


def steps(bench: Bench, kind: str, units: int) -> dict[str, Cost]:
    data, run, normal = bench.simulate(kind, units), bench.scratch / "run", bench.scratch / "normal"
    # Equal lengths keep the draws from growing with the units.
    bench.fit(*command(kind, data), "--draws", 100)
    bench.fit(*command(kind, data), "--draws", 100, "--population", "normal", out="normal")
    return {
        # A fit reads and checks its data, and then refuses a folder that is not a run.
        "reading": bench.run(*command(kind, data), "--out", bench.scratch, statuses=[2]),
        "`summary`, with `gr`": bench.run("summary", run),
        "`score`": bench.run("score", run, data),
        "`report`": bench.run("report", run),
        "`compare`": bench.run("compare", run, normal),
    }


def growth(bench: Bench) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for kind, units in SIZES:
            small, large = steps(bench, kind, units), steps(bench, kind, 10 * units)
            for name, cost in large.items():
                ratios = cost.cpu / small[name].cpu, cost.megabytes / small[name].megabytes
                yield f"{kind}, {10 * units:,}", name, cost.cpu, ratios[0], cost.megabytes, ratios[1]

    header = ["Data", "Step", "CPU seconds", "Over a tenth of the units", "Peak MB", "Over a tenth"]
    print_table("Growth", header, rows())
