"""Covariates, groups and mixed models, against least squares and the fits' own tables."""

import numpy as np
import pandas as pd
import pytest

import stickbreak

pytestmark = pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")
QUICK = {"seed": 3, "chains": 1, "draws": 10}


@pytest.fixture(scope="module")
def studies():
    random = np.random.default_rng(1)
    dose, arm = random.uniform(1, 9, 30), pd.Categorical(["low", "high"] * 15, ["low", "high"])
    return pd.DataFrame({"dose": dose, "arm": arm, "yi": 1 + 0.3 * dose + random.normal(0, 0.3, 30), "vi": 0.04})


def test_coefficients_have_the_methods_of_a_regression(studies):
    fit = stickbreak.effects(studies, estimate="yi ~ dose + arm", population="normal", seed=1)
    table = fit.coefficients.set_index("term")
    assert fit.coef().index.tolist() == fit.vcov().index.tolist() == ["intercept", "dose", "arm=high"]
    np.testing.assert_allclose(fit.confint(), table[["lower", "upper"]])
    np.testing.assert_allclose(fit.tidy()[["mean", "sd"]][:3], table[["mean", "sd"]], rtol=1e-3)
    # With equal variances, the weights of a meta-regression are equal.
    design = np.column_stack([np.ones(30), studies["dose"], studies["arm"] == "high"])
    plain = np.linalg.lstsq(design, studies["yi"], rcond=None)[0]
    assert (abs(fit.coef() - plain) < 0.5 * table["sd"]).all()
    assert fit.predict({"dose": [8], "arm": ["high"]})["centre"][0] == pytest.approx(plain @ [1, 8, 1], rel=0.02)
    listed = stickbreak.effects(studies, covariates=["dose", "arm"], population="normal", seed=1)
    assert listed.draws.equals(fit.draws)


def test_arviz_gets_terms_and_groups(studies):
    fit = stickbreak.effects(studies, covariates="dose", group="arm", **QUICK)
    posterior = fit.to_arviz().posterior
    np.testing.assert_array_equal(posterior["coefficient"].sel(term="dose")[0], fit.draws["coefficient[dose]"])
    np.testing.assert_array_equal(posterior["population_mean"][0], fit.draws["population_mean"])
    np.testing.assert_array_equal(
        posterior["population_mean_by_group"].sel(group="high")[0], fit.draws["population_mean[high]"]
    )
    np.testing.assert_array_equal(posterior["clusters"].sel(group="low")[0], fit.draws["clusters[low]"])


def test_a_mixed_model_is_fitted_row_by_row():
    random, formula = np.random.default_rng(1), "y ~ time + (1 | patient)"
    visits = pd.DataFrame({"time": np.arange(100) % 5, "patient": np.arange(100) // 5})
    visits["y"] = random.normal(size=20)[visits["patient"]] + 0.5 * visits["time"] + random.normal(size=100)
    fit = stickbreak.mixed(visits, formula, **QUICK)
    assert stickbreak.mixed(formula, visits, **QUICK).draws.equals(fit.draws)
    assert fit.confint().index.tolist() == fit.coef().index.tolist() == ["intercept", "time"]
    found = fit.augment(visits)
    np.testing.assert_allclose(found[".fitted"], found[".pm"] + fit.coef()["time"] * (visits["time"] - 2))


def test_a_programme_passes_fits_and_tables_where_the_command_takes_files(examples):
    first, second = (pd.read_csv(examples / f"year{year}_simulated.csv")[:200] for year in (1, 2))
    items = first.columns[first.columns.str.match("MC|CR")]
    models = pd.DataFrame({"item": items, "model": np.where(items.str.startswith("MC"), "2pl", "gpcm")})
    fit = stickbreak.irt(first, model=models, **QUICK)
    assert fit.draws.equals(stickbreak.irt(first, model="2pl:MC*,gpcm:CR*", **QUICK).draws)
    linked = stickbreak.irt(second, model="2pl:MC*,gpcm:CR*", anchor=fit, **QUICK)
    shared = linked.items.merge(fit.items, on="item")
    assert len(shared) > 4
    np.testing.assert_allclose(shared["discrimination_x"], shared["discrimination_y"])
    alone, together = (stickbreak.score(fit.items, first[:rows])["pm"][0] for rows in (1, 20))
    assert alone == pytest.approx(together)
    assert len(fit.plot("category_curves", item="CR1").axes) == 1


def test_a_forest_plot_shows_its_numbers(examples):
    fit = stickbreak.effects(examples / "bcg.csv", **QUICK)
    cell = fit.figures["forest"].layout["y"]["columns"][0]["cells"][-1]
    assert cell in fit.plot("forest").axes[0].child_axes[0].get_yticklabels()[-1].get_text()


def test_a_caution_names_its_option_as_python_does():
    district = np.arange(48) // 6
    effects = district % 4 + np.random.default_rng(1).normal(0, 0.1, 48)
    data = pd.DataFrame({"yi": effects, "sei": 0.1, "district": [f"d{number}" for number in district]})
    fit = stickbreak.effects(data, seed=1, population="normal")
    assert any('unit="district"' in caution for caution in fit.cautions)
