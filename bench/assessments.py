"""Simulated assessments: group gaps from plausible values, weighted means, and the flags of item bias.

usage: assessments.py PROGRAM [DATA_SETS] [RSCRIPT]
It needs numpy and pandas. With RSCRIPT, mirt's flags are counted too.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

PLAUSIBLE = 10
# A Wald test of each item's difference between the groups' own fits, less the median one, with Holm's adjustment.
MIRT = """suppressMessages(library(mirt)); d <- read.csv(commandArgs(TRUE)[1])
own <- lapply(split(d[-1], d$group), function(x) coef(mirt(x, 1, "Rasch", SE = TRUE, verbose = FALSE), printSE = TRUE))
own <- lapply(own, function(fit) sapply(fit[names(d)[-1]], function(item) item[, "d"]))
gap <- own[[1]][1, ] - own[[2]][1, ]
z <- (gap - median(gap)) / sqrt(own[[1]][2, ]^2 + own[[2]][2, ]^2)
cat(as.integer(p.adjust(2 * pnorm(-abs(z)), "holm") < 0.05))"""


def fit(program: str, folder: Path, data: pd.DataFrame, *flags: object) -> Path:
    data.to_csv(folder / "data.csv", index=False)
    call = [program, "irt", folder / "data.csv", "--group=group", "--seed=1", "--out", folder / "run", "--force"]
    subprocess.run(list(map(str, [*call, *flags])), capture_output=True, check=False)
    return folder / "run"


def answers(logits: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame((random.logistic(size=logits.shape) < logits).astype(int)).add_prefix("q")


def abilities(group: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Standard normal in group 0, and skewed with the same variance in group 1."""
    return np.where(group == 1, (random.gamma(3, 1, len(group)) - 3) / 3**0.5, random.normal(size=len(group)))


def survey(program: str, folder: Path, random: np.random.Generator, people: int = 400) -> list[float]:
    """The errors and the coverage of a gap of 0.5, a slope of 0.3, and a weighted mean of 0.25.

    Last come the errors that the true abilities would give. Their mean is zero, so taking them away removes only noise.
    """
    group, covariate = np.arange(3 * people) % 2, random.integers(-1, 2, 3 * people)
    ability = abilities(group, random) + 0.5 * group + 0.3 * covariate
    items, short = np.linspace(-1.5, 1.5, 15), ["--chains=1", "--draws=150", f"--plausible-values={PLAUSIBLE}"]
    data = answers(ability[:, None] - items, random).assign(group=group, x=covariate)
    units = pd.read_csv(fit(program, folder, data.head(people), "--covariates=x", *short) / "units.csv")
    design = np.column_stack([np.ones(people), units.group, units.x])
    inverse, values = np.linalg.inv(design.T @ design), units.filter(like="pv").to_numpy()
    found = inverse @ design.T @ values
    within = np.outer(np.diag(inverse), (values - design @ found).var(0, ddof=3)).mean(1)
    errors = found.mean(1)[1:] - [0.5, 0.3]
    spreads = np.sqrt(within + (1 + 1 / PLAUSIBLE) * found.var(1, ddof=1))[1:]

    chance = np.select([ability + random.normal(size=len(group)) > cut for cut in (1, -0.5)], [0.6, 0.3], 0.15)
    is_taken = random.random(len(group)) < chance
    sample = data.drop(columns="x").assign(w=1 / chance)[is_taken]
    mean = pd.read_csv(fit(program, folder, sample, "--sampling-weights=w", *short) / "weighted.csv").iloc[0]
    errors, spreads = np.r_[errors, mean.estimate - 0.25], np.r_[spreads, mean.se]
    luck = np.r_[
        (inverse @ design.T @ ability[:people])[1:] - [0.5, 0.3], np.average(ability[is_taken], weights=sample.w) - 0.25
    ]
    return [*errors, *(np.abs(errors) < 1.96 * spreads), *luck]


def bias(program: str, folder: Path, random: np.random.Generator, rscript: str | None) -> list[float]:
    """The shares that are flagged of five items that are 0.6 logits harder, and of 20 sound ones."""
    group, is_biased = np.arange(2000) % 2, np.arange(25) % 5 == 2
    logits = (abilities(group, random) - group)[:, None] - np.linspace(-2, 1, 25) - 0.6 * np.outer(group, is_biased)
    data = pd.concat([pd.DataFrame({"group": group}), answers(logits, random)], axis=1)
    flags = [pd.read_csv(fit(program, folder, data, "--dif") / "dif.csv").flagged.to_numpy()]
    if rscript:
        printed = subprocess.run([rscript, "-e", MIRT, folder / "data.csv"], capture_output=True, text=True, check=True)
        flags.append(np.array(printed.stdout.split(), dtype=int))
    return [float(own[which].mean()) for own in flags for which in (is_biased, ~is_biased)]


def main(program: str, data_sets: str = "200", rscript: str | None = None) -> None:
    random = np.random.default_rng(4127)
    with tempfile.TemporaryDirectory() as scratch:
        rows = np.array([survey(program, Path(scratch), random) for _ in range(int(data_sets))])
        for place, name in enumerate(["Group gap", "Slope", "Weighted mean"]):
            raw, net = (
                f"{errors.mean():.3f} ({errors.std() / len(rows) ** 0.5:.3f})"
                for errors in (rows[:, place], rows[:, place] - rows[:, 6 + place])
            )
            print(f"{name}: bias {raw}, or without the sample's luck {net}; coverage {rows[:, 3 + place].mean():.1%}")
        rates = np.mean([bias(program, Path(scratch), random, rscript) for _ in range(max(int(data_sets) // 10, 1))], 0)
        for name, (power, alarms) in zip(["Stickbreak", "mirt"], rates.reshape(-1, 2), strict=False):
            print(f"{name} flags {power:.1%} of the biased items and {alarms:.1%} of the others")


if __name__ == "__main__":
    main(*sys.argv[1:])
