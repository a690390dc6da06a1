from pathlib import Path

import matplotlib
import pandas as pd
import pytest

import stickbreak

matplotlib.use("agg")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def answers(examples):
    return pd.read_csv(examples / "bimodal_simulated.csv").iloc[:150, :9]


@pytest.fixture(scope="session")
def fit(answers):
    return stickbreak.irt(answers, seed=1)
