"""A fit's methods, against its own tables and plain NumPy."""

import numpy as np
import pandas as pd
import pytest

import stickbreak

pytestmark = pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")


def logistic(x):
    return 1 / (1 + np.exp(-x))


def test_intervals_and_moments_agree_with_the_summary(fit):
    summary = fit.summary.set_index("variable")
    tidy = fit.tidy().set_index("term")
    assert len(tidy) == len(fit.items) + 2
    np.testing.assert_allclose(tidy, summary.loc[tidy.index, ["mean", "sd", "q2.5", "q97.5"]], atol=1e-9)
    np.testing.assert_allclose(np.diag(fit.vcov()), tidy["sd"] ** 2)
    assert fit.confint("alpha", level=0.5).loc["alpha", "upper"] == pytest.approx(fit.draws["alpha"].quantile(0.75))
    assert fit.coef().loc["q03", "difficulty"] == pytest.approx(summary.loc["difficulty[q03]", "mean"])
    assert fit.glance().loc[0, "nobs"] == fit.nobs == 150
    assert fit.log_lik() == pytest.approx((fit.loo().pointwise[["elpd_loo", "p_loo"]]).to_numpy().sum())
    assert fit.methods.splitlines()[0][:25] in fit.html
    with pytest.raises(ValueError, match="no variable beta"):
        fit.confint("beta")


def test_a_test_is_fitted_answer_by_answer(answers):
    gappy = answers.set_index("id").astype(float)
    gappy.iloc[3, 2] = np.nan
    fit = stickbreak.irt(gappy, seed=1, draws=100)
    expected = logistic(fit.units["pm"].to_numpy()[:, None] - fit.items["difficulty"].to_numpy())
    expected[3, 2] = np.nan
    np.testing.assert_allclose(fit.fitted(), expected, rtol=1e-8)
    pd.testing.assert_frame_equal(fit.fitted() + fit.residuals(), gappy)
    replicates = np.array([*fit.simulate(400, seed=1).values()])
    assert np.isnan(replicates).sum() == 400
    # An item's total is sufficient for it, so the posterior reproduces it.
    np.testing.assert_allclose(np.nanmean(replicates, axis=(0, 1)), gappy.mean(), atol=0.02)
    assert np.corrcoef(np.nanmean(replicates, axis=(0, 2)), gappy.mean(axis=1))[0, 1] > 0.95
    assert fit.augment(gappy[::-1])[".pm"].tolist() == fit.units["pm"].tolist()[::-1]


def test_effects_are_fitted_on_the_scale_of_their_data():
    sites = pd.DataFrame({"site": [5, 3, 9, 7], "xi": [3, 9, np.nan, 14], "n": [20, 30, 10, 25]})
    for size, mean in (("trials", logistic), ("exposure", np.exp)):
        fit = stickbreak.effects(sites, events="xi", **{size: "n"}, seed=1)
        found = fit.augment(sites)
        np.testing.assert_allclose(found[".fitted"], found["n"] * mean(found[".pm"]))
        np.testing.assert_allclose(found[".fitted"] + found[".resid"], sites["xi"])
        np.testing.assert_allclose(fit.simulate(2000, seed=1).mean(axis=1), fit.fitted(), rtol=0.15)
    fit = stickbreak.effects([0.3, -0.1, 0.5, 0.2], se=[0.1, 0.2, 0.2, 0.1], seed=1)
    replicates = fit.simulate(4000, seed=1)
    # Four standard errors of a variance of 4,000 nearly normal draws are 9%.
    np.testing.assert_allclose(replicates.var(axis=1), fit.units["sd"] ** 2 + fit.units["se"] ** 2, rtol=0.1)
    assert replicates.iloc[:, :2].equals(fit.simulate(2, seed=1))
    assert fit.predict().equals(fit.units)


def test_a_density_predicts_its_height():
    values = np.random.default_rng(1).normal(10, 2, 300)
    fit = stickbreak.density(values, seed=1)
    grid = np.linspace(-10, 30, 401)
    found = fit.predict(grid)
    assert found["density"].sum() * 0.1 == pytest.approx(1, abs=0.01)
    assert fit.predict([10])["density"][0] == pytest.approx(1 / np.sqrt(8 * np.pi), rel=0.15)
    np.testing.assert_allclose(fit.predict(pd.DataFrame({"x": grid})), found, atol=1e-9)
    np.testing.assert_allclose(fit.fitted(), fit.predict()["density"])
    assert np.corrcoef(fit.residuals(), values)[0, 1] > 0.99
    assert fit.simulate(20, seed=1).to_numpy().std() == pytest.approx(values.std(), rel=0.1)


def test_a_notebook_shows_the_summary_and_tables_as_text(answers):
    page = stickbreak.irt(answers.rename(columns={"q01": "<script>"}), seed=1, draws=10)._repr_html_()
    assert "<script>" not in page
    assert "Rasch model of 150 people" in page.partition("<iframe")[0]
    assert page.count("<table") == 2
    assert "<table" in stickbreak.simulate(units=5, seed=1)._repr_html_()
