"""Every command and model at three sizes, through the command line, and through Python and R on request."""

import functools
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import Bench, print_table
from targets import command, converged, mirt_seconds

SIZES = (100, 1_000, 10_000)
FITS = (
    ("rasch", "bimodal", 0.0),
    ("rasch", "floor", 0.1),
    ("2pl", "skewed", 0.0),
    ("2pl", "normal", 0.1),
    ("3pl", "normal", 0.0),
    ("pcm", "trimodal", 0.05),
    ("gpcm", "uniform", 0.0),
    ("grm", "heavy-tailed", 0.05),
    ("effects", "skewed", 0.0),
    ("counts", "bimodal", 0.0),
    ("density", "trimodal", 0.0),
)


def through_packages(name: str, paths: Sequence[Path], **options: object) -> list[float]:
    """The CPU seconds of one call in Python and in R. The interpreter has started, and any table is a data frame."""

    def arguments(reader: str) -> tuple[str, str]:
        values = [f"{reader if path.suffix == '.csv' else ''}({json.dumps(str(path))})" for path in paths]
        named = [f"{key}={value!r}" for key, value in options.items()]
        setup = "".join(f"x{place} = {value}; " for place, value in enumerate(values))
        return setup, ", ".join([*(f"x{place}" for place in range(len(paths))), *named])

    setup, given = arguments("pandas.read_csv")
    python = f"import pandas, stickbreak; from time import process_time as now; {setup}"
    python += f"t = now(); stickbreak.{name}({given}); print(now() - t)"
    setup, given = arguments("read.csv")
    r = f"library(stickbreak); {setup}cat(sum(system.time(sb_{name}({given.replace('=True', '=TRUE')}))[1:2]))"
    calls = ([sys.executable, "-c", python], ["Rscript", "-e", r])
    return [float(subprocess.run(call, check=True, capture_output=True, text=True).stdout) for call in calls]


def side_by_side(interfaces: bool, seconds: float | str, name: str, paths: Sequence[Path], **options: object) -> str:
    """The command line's seconds, and on request those of the same call through the packages."""
    others = through_packages(name, paths, **options) if interfaces else []
    return " / ".join(f"{value:.2f}" if isinstance(value, float) else value for value in [seconds, *others])


def as_flags(options: dict[str, object]) -> list[str]:
    names = {f"--{key.replace('_', '-')}": value for key, value in options.items()}
    return [name if value is True else f"{name}={value}" for name, value in names.items()]


def commands(bench: Bench, interfaces: bool) -> None:
    cell = functools.partial(side_by_side, interfaces)

    def fit(kind: str, data: Path) -> str:
        name, _, *model = command(kind, data)
        options = {"model": kind} if model else {}
        ours = cell(converged([bench.fit(name, data, *model)]), str(name), [data], seed=bench.seed, **options)
        return f"{ours} ({mirt_seconds(bench, kind, data):.2f})" if model else ours

    def fits() -> Iterator[Sequence[object]]:
        for kind, shape, missing in FITS:
            cells = [fit(kind, bench.simulate(kind, units, shape, missing)) for units in SIZES]
            yield f"{kind}, {shape}" + (f", {missing:.0%} missing" if missing else ""), *cells

    def others() -> Iterator[Sequence[object]]:
        table: dict[str, list[str]] = {}
        for units in (10_000, 100_000, 1_000_000):
            data, run, normal = bench.simulate("rasch", units), bench.scratch / "run", bench.scratch / "normal"
            other, page = str(bench.scratch / "other"), str(bench.scratch / "page.html")
            bench.fit("irt", data)
            bench.fit("irt", data, "--population", "normal", out="normal")
            calls: list[tuple[str, list[Path], dict[str, object]]] = [
                ("prior", [], {"units": units}),
                ("elicit", [], {"units": units, "clusters": 5}),
                ("simulate", [], {"units": units, "out": str(bench.scratch / "simulated"), "force": True}),
                ("score", [run, data], {}),
                ("summary", [run], {}),
                ("resume", [run], {"out": other, "force": True}),
                ("report", [run], {"out": page, "force": True}),
                ("sensitivity", [run], {}),
                ("compare", [run, normal], {}),
            ]
            for name, paths, options in calls:
                seconds = bench.run(name, *paths, *as_flags(options)).cpu
                table.setdefault(name, []).append(cell(seconds, name, paths, **options))
        return ([f"`{name}`", *cells] for name, cells in table.items())

    through = ", as command line / Python / R" if interfaces else ""
    sizes = [f"{units:,} units" for units in SIZES]
    print_table(f"CPU seconds of a default fit{through} (and of mirt)", ["Fit", *sizes], fits())
    print_table(
        f"CPU seconds of the other commands, on Rasch{through}", ["Command", "10,000", "100,000", "1,000,000"], others()
    )
