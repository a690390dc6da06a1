"""Meta-analysis: every table of metadat as it is shipped, simulated nested studies, and what structure costs.

usage: meta.py PROGRAM PEERS [metadat] [nested] [speed]

PEERS is a conda environment with r-metafor, r-metadat, r-biasedurn, r-lme4 and r-jsonlite.
"""

import array
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import HERE, Bench, print_table

# The tables on which the program stops to ask, with the answer that their documentation gives.
ANSWERS = {
    "dagostino1998": ["--measure", "smd"],
    "egger2001": ["--unit", "id"],
    "gibson2002": ["--measure", "smd"],
    "hart1999": ["--measure", "irr"],
    "lee2004": ["--unit", "id"],
    "li2007": ["--unit", "id"],
    "yusuf1985": ["--unit", "id"],
}
# The tables that hold neither effects nor two-arm data.
OTHERS = {
    "aloe2013": "t values of regressions",
    "bartos2023": "coin flips",
    "bonett2010": "coefficients alpha, with no variances",
    "frank2008": "three genotypes",
    "franchini2012": "up to three arms in a row",
    "linde2015": "up to three arms in a row",
    "stowe2010": "up to three arms in a row",
}
DATA_SETS = 200


def effects(bench: Bench, file: Path, *flags: object) -> Any:
    """The result of a fit, or the message with which it was refused."""
    command = [bench.program, "effects", file, *flags, "--seed", bench.seed, "--out", bench.scratch / "run"]
    done = subprocess.run([*map(str, command), "--force", "--json"], capture_output=True, text=True, check=False)
    return json.loads(done.stdout) if done.returncode in (0, 3) else done.stderr.strip()


def save_rows(bench: Bench, file: Path, flags: list[str], fit: Any, out: Path) -> None:
    """Writes each row's own estimate, and the unit that the last fit gave it, for metafor."""
    nesting, rows = bench.scratch / "run/state/row_units.u32", fit["units"]
    units = list(array.array("I", nesting.read_bytes()) if nesting.exists() else range(len(rows)))
    if nesting.exists():
        measure = flags[:2] if flags[:1] == ["--measure"] else []
        rows = effects(bench, file, *measure, "--independent", "--population=normal", "--draws=4")["units"]
    lines = (f"{row['estimate']},{row['se']},{unit}\n" for row, unit in zip(rows, units, strict=True))
    out.write_text("estimate,se,unit\n" + "".join(lines))


def metadat(bench: Bench) -> None:
    tables, rows = bench.scratch / "tables", bench.scratch / "rows"
    tables.mkdir()
    rows.mkdir()
    bench.peer("meta.R", "export", tables)
    fits, refused = {}, []
    for file in sorted(tables.iterdir()):
        flags = ANSWERS.get(file.stem, [])
        if file.stem in OTHERS:
            continue
        if isinstance(fit := effects(bench, file, *flags), str):
            refused.append((file.stem, fit[:110]))
        else:
            fits[file.stem] = fit
            save_rows(bench, file, flags, fit, rows / file.name)
    far = []
    for name, (estimate, error) in bench.peer("meta.R", "fit", rows).items():
        if abs((centre := fits[name]["population"]["centre"]["median"]) - estimate) > error:
            plain = effects(bench, tables / f"{name}.csv", *ANSWERS.get(name, []), "--population=normal")
            normal = plain["population"]["centre"]["median"]
            if abs(normal - estimate) <= error:
                reason = "the shape: a normal population agrees"
            elif plain["kind"] != "estimates":
                reason = "the exact likelihood of counts, which metafor approximates"
            else:
                reason = "unexplained"
            far.append((name, centre, normal, estimate, error, reason))
    counts = (len(fits) + len(refused), len(fits), len(ANSWERS), sum(fit["converged"] for fit in fits.values()))
    print_table("metadat", ["Tables", "Loaded", "With a flag", "Converged"], [counts])
    print_table("Not converged", ["Table"], [[name] for name, fit in fits.items() if not fit["converged"]])
    print_table("Left out", ["Table", "It holds"], OTHERS.items())
    print_table("Refused", ["Table", "Message"], refused)
    header = ["Table", "Centre", "Under a normal", "metafor", "Its SE", "Reason"]
    print_table("Centres over one standard error from metafor's", header, far)


def simulate(file: Path, studies: int, chance: random.Random) -> None:
    """One to eight effects in each study, about a centre of 0.3, with SDs of 0.3 between studies and 0.15 within."""
    lines = ["study,yi,sei,a,b,c"]
    for study in range(studies):
        own, error = chance.gauss(0.3, 0.3), chance.uniform(0.1, 0.35)
        for _ in range(chance.randint(1, 8)):
            covariates = ",".join(str(chance.gauss(0, 1)) for _ in range(3))
            lines.append(f"{study},{chance.gauss(chance.gauss(own, 0.15), error)},{error},{covariates}")
    file.write_text("\n".join(lines))


def nested(bench: Bench) -> None:
    chance, file, rows = random.Random(bench.seed), bench.scratch / "nested.csv", []
    for studies in (15, 30, 60):
        outcomes = []
        for _ in range(DATA_SETS):
            simulate(file, studies, chance)
            fit = effects(bench, file)
            centre, report = fit["population"]["centre"], (bench.scratch / "run/report.html").read_text()
            outcomes.append((centre["lower"] <= 0.3 <= centre["upper"], "It is not normal" in report, fit["converged"]))
        rows.append([studies, *(f"{statistics.fmean(column):.1%}" for column in zip(*outcomes, strict=True))])
    print_table("Nested effects", ["Studies", "Centre covered", "Called non-normal", "Converged"], rows)


def speed(bench: Bench) -> None:
    def cpu(*arguments: object) -> float:
        return statistics.median(bench.fit("effects", *arguments, offset=offset).cpu for offset in range(5))

    rows = [
        ("BCG odds ratios", cpu(HERE.parent / "examples/bcg.csv")),
        ("metafor", bench.peer("meta.R", "conditional")["cpu"]),
    ]
    for studies in (20, 200):
        simulate(file := bench.scratch / "nested.csv", studies, random.Random(bench.seed))
        for flags in (["--independent"], [], ["--independent", "--covariates=a+b+c"]):
            rows.append((f"{studies} studies {' '.join(flags)}", cpu(file, *flags)))
    print_table("Cost", ["Fit", "CPU seconds"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (metadat, nested, speed):
            if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
                part(Bench(sys.argv[1], sys.argv[2], Path(scratch), None, 1))
