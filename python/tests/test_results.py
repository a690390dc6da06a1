import io
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import stickbreak

unconverged = pytest.mark.filterwarnings("ignore::stickbreak.StickbreakWarning")


def test_tables_equal_the_saved_files(fit, tmp_path):
    fit.save(tmp_path / "run")
    assert {"units", "items", "summary", "draws", "density", "clusters"} <= set(fit.tables) <= set(dir(fit))
    for name in ("units", "items", "summary", "draws"):
        saved = pd.read_csv(tmp_path / "run" / f"{name}.csv")
        pd.testing.assert_frame_equal(fit.tables[name], saved, check_dtype=False, rtol=1e-4)
    with pytest.raises(ValueError, match="force=True"):
        fit.save(tmp_path / "run")


def test_a_pickled_fit_scores_as_it_did(fit, answers):
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.converged
    assert repr(copy) == repr(fit)
    assert stickbreak.score(copy, answers.iloc[:, ::-1])["pm"].tolist() == pytest.approx(fit.units["pm"].tolist())


def test_a_short_run_warns_here_and_resumes_exactly(answers):
    with pytest.warns(stickbreak.StickbreakWarning, match="not converged") as caught:
        short, long = (stickbreak.irt(answers, seed=2, draws=draws) for draws in (10, 30))
        assert stickbreak.resume(short, draws=30).draws.equals(long.draws)
    assert caught[0].filename == __file__


def test_other_unit_options(fit):
    units = stickbreak.summary(fit, cut=1, plausible_values=2).units
    assert "pv2" in units
    assert (units["p_above"] <= fit.units["p_above"]).all()


def test_compare_loo_and_sensitivity(fit, answers):
    normal = stickbreak.irt(answers, population="normal", seed=1)
    table = stickbreak.compare(fit, normal=normal).comparison.set_index("run")
    assert table.loc["fit 1", "elpd_loo"] == pytest.approx(fit.loo().pointwise["elpd_loo"].sum())
    assert table.loc["normal", "elpd_loo"] == pytest.approx(normal.loo().elpd_loo["estimate"])
    for versus, rows in (((1, 2), 3), ([(1, 2), stickbreak.prior(150, alpha_prior=(1, 4))], 4)):
        assert len(stickbreak.sensitivity(fit, versus).sensitivity) == rows


@unconverged
def test_an_elicited_prior_passes_into_a_fit(answers):
    prior = pickle.loads(pickle.dumps(stickbreak.elicit(np.int64(150), clusters=4, aim=0.3, lambda_=0.5)))
    quick = {"seed": 1, "draws": 10}
    fit = stickbreak.irt(answers, prior=prior, **quick)
    assert fit.prior == prior.prior
    assert fit.draws.equals(stickbreak.irt(answers, clusters=4, aim=0.3, lambda_=0.5, **quick).draws)


def test_laws():
    prior = stickbreak.prior(3, alpha=2)
    clusters = prior.law("clusters")
    # |s(3, k)| 2^k / (2 * 3 * 4)
    assert clusters.pmf([1, 2, 3]) == pytest.approx([4 / 24, 12 / 24, 8 / 24])
    np.testing.assert_allclose(clusters.cdf([[-math.inf, 2], [math.nan, math.inf]]), [[0, 2 / 3], [math.nan, 1]])
    assert clusters.ppf(0.5) == 2
    assert clusters.cdf([]).size == 0
    assert prior.law("first").sf(0.25) == pytest.approx(0.75**2)
    assert prior.law("first").rvs(10_000, seed=1).mean() == pytest.approx(1 / 3, abs=0.01)


def test_arviz_agrees_on_the_diagnostics(fit):
    import arviz

    data, ours = fit.to_arviz(), fit.summary.set_index("variable")
    assert float(arviz.rhat(data)["difficulty"].sel(item="q03")) == pytest.approx(ours.loc["difficulty[q03]", "rhat"])
    assert len(arviz.summary(data, var_names="difficulty")) == len(fit.items)


@unconverged
def test_arviz_gets_every_threshold(examples):
    ratings = pd.read_csv(examples / "ratings_simulated.csv").iloc[:100, :4]
    ordered = stickbreak.irt(ratings, model="gpcm", seed=1, draws=20)
    assert ordered.to_arviz().posterior["threshold"].shape == (4, 20, 12)


@unconverged
def test_every_figure_draws(fit, examples):
    ratings = pd.read_csv(examples / "ratings_simulated.csv").iloc[:100, :4].rename(columns={"s1": "$<b>^{$"})
    ordered = stickbreak.irt(ratings, model="gpcm", seed=1, draws=20)
    schools = stickbreak.effects(examples / "eight_schools.csv", seed=1, draws=50)
    figures = {}
    for result in (fit, ordered, schools, stickbreak.elicit(50, clusters=5, trade_off=True)):
        figures |= result.figures
    assert {"density", "forest", "category_curves", "trade_off"} <= set(figures)
    for figure in figures.values():
        drawing = figure.plot()
        drawing.savefig(io.BytesIO(), format="svg")
        assert all(axes.has_data() for axes in drawing.axes)
        pyplot.close(drawing)
    assert fit.figures["density"].data["mean"].dropna().isin(fit.density["mean"]).all()
    with pytest.raises(ValueError, match="wright_map"):
        fit.plot("wright")


def test_the_report(fit, tmp_path):
    stickbreak.report(fit, tmp_path / "page.html", figures=tmp_path / "figures")
    assert (tmp_path / "page.html").read_text() == fit.html
    assert (tmp_path / "figures" / "density.svg").exists()
