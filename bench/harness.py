"""Runs Stickbreak and its peers, and measures them."""

import csv
import json
import math
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Cost:
    """What one whole process took."""

    cpu: float
    wall: float
    megabytes: float
    status: int


@dataclass(frozen=True)
class Bench:
    """Where things are, and the seed of all simulated data and all fits."""

    program: str
    peers: str
    scratch: Path
    data: Path | None
    seed: int

    def run(self, *arguments: object, avx512: bool = True, statuses: Sequence[int] = (0, 3)) -> Cost:
        environment = os.environ | ({} if avx512 else {"STICKBREAK_NO_AVX512": "1"})
        start = time.perf_counter()
        with (self.scratch / "messages").open("w+") as messages:
            command = [self.program, *map(str, arguments)]
            process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=messages)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in statuses:
                messages.seek(0)
                raise RuntimeError(f"{command}: {messages.read()}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, time.perf_counter() - start, usage.ru_maxrss / 1024, process.returncode)

    def fit(self, *arguments: object, offset: int = 0, out: str = "run", avx512: bool = True) -> Cost:
        # Replacing a run waits for the disk, which a first run does not.
        shutil.rmtree(self.scratch / out, ignore_errors=True)
        settings = ["--seed", self.seed + offset, "--out", self.scratch / out]
        return self.run(*arguments, *settings, avx512=avx512)

    def result(self, name: str, out: str = "run") -> list[dict[str, str]]:
        return read(self.scratch / out / name)

    def peer(self, script: str, *arguments: object) -> Any:
        command = ["micromamba", "run", "--prefix", self.peers, "Rscript", str(HERE / script), *map(str, arguments)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return json.loads(printed[printed.index("{") :]) if "{" in printed else None

    def find(self, name: str) -> Path | None:
        """A named data set: from the folder that was given, or else as exported from R."""
        return next(
            (folder / name for folder in (self.data, self.scratch) if folder and (folder / name).exists()), None
        )

    def simulate(self, kind: str, units: int, shape: str = "bimodal", missing: float = 0.0, **design: object) -> Path:
        """Fresh data with no identifiers. `kind` is an item model, or effects, counts or density."""
        path = self.scratch / f"{'-'.join(map(str, [kind, units, shape, missing, *design.values()]))}.csv"
        if path.exists():
            return path
        is_test = kind not in ("effects", "counts", "density")
        flags = [f"--{name}={value}" for name, value in design.items()]
        flags += ["irt", f"--model={kind}"] if is_test else ["effects", "--informativeness=0.7"]
        self.fit("simulate", *flags, "--units", units, "--shape", shape, out="simulated")
        chance = random.Random(self.seed)
        source = self.scratch / "simulated" / ("data.csv" if is_test or kind == "effects" else "truth.csv")
        with source.open() as given, path.open("w") as wanted:
            rows, writer = (row[1:] for row in csv.reader(given)), csv.writer(wanted, lineterminator="\n")
            writer.writerow({"counts": ["xi", "ni"], "density": ["value"]}.get(kind, next(rows)))
            for row in rows:
                if kind == "counts":
                    rate = 1 / (1 + math.exp(1 - 2 * float(row[0])))
                    row = [str(sum(chance.random() < rate for _ in range(int(row[1])))), row[1]]
                elif kind == "density":
                    row = row[:1]
                writer.writerow(["" if chance.random() < missing else cell for cell in row] if missing else row)
        return path

    def timss(self) -> Path | None:
        """The TIMSS items, without the three background columns."""
        source, path = self.find("timss2011_aut.csv"), self.scratch / "timss-items.csv"
        if source is None:
            return None
        path.write_text("".join(line.split(",", 3)[3] for line in source.read_text().splitlines(keepends=True)))
        return path


def read(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def figure(value: float) -> str:
    """Three significant digits."""
    return f"{float(f'{value:.3g}'):,g}" if value < 1e5 else f"{value:,.0f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(figure(cell) if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
