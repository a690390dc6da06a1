//! Reweighted posteriors against real refits.

use serde_json::{Value, json};
use stickbreak::options::UnitOptions;
use stickbreak::posterior;
use stickbreak::posterior::sensitivity::Refit;
use stickbreak::prior::{AlphaPrior, PriorLaw};
use stickbreak::simulate::Design;
use stickbreak::{Fit, Silent};

fn fit(design: &Value, options: Value) -> Fit {
    let data = serde_json::from_value::<Design>(design.clone()).unwrap().simulate(1).unwrap().data;
    Fit::run(data, &serde_json::from_value(options).unwrap(), &Silent).unwrap()
}

fn trial() -> Value {
    json!({"kind": "effects", "units": 40, "shape": "trimodal", "informativeness": 0.95})
}

#[test]
fn reweighted_results_match_real_refits() {
    let test = json!({"units": 200, "items": 12, "shape": "bimodal"});
    for (design, population) in [(&test, "dpm"), (&trial(), "dpm"), (&trial(), "dp")] {
        let original = fit(design, json!({"population": population, "alpha_prior": [2, 2], "draws": 1_200, "seed": 1}));
        for prior in ["1,3", "fixed:0.6", "stirling-gamma:12,2"].map(|text| text.parse::<AlphaPrior>().unwrap()) {
            let reweighted = posterior::sensitivity::under_prior(&original, prior, Refit::Never, &Silent).unwrap();
            assert!(reweighted.trust.effective_size > 50.0, "{:?}", reweighted.trust);
            let refit = fit(design, json!({"population": population, "alpha_prior": prior, "draws": 500, "seed": 2}));
            let mut worst = 0.0_f64;
            for variable in refit.variables().iter().filter(|name| *name != "log_likelihood") {
                let [own, found, expected] =
                    [&original, &reweighted.fit, &refit].map(|fit| fit.summary(variable).unwrap());
                let size = reweighted.trust.effective_size.min(own.ess_bulk);
                let error = expected.mcse_mean.max(0.0).hypot(expected.sd / size.sqrt()) + 1e-12;
                worst = worst.max((found.mean - expected.mean).abs() / error);
                assert!(worst < 4.5, "{variable} under {prior}: {found:?} {expected:?}");
            }
            let [found, expected] = [&reweighted.fit, &*refit]
                .map(|fit| posterior::units::score(fit, fit.data(), &UnitOptions::default(), &Silent).unwrap().table);
            let [found, expected, sds] = [(&found, "pm"), (&expected, "pm"), (&expected, "sd")]
                .map(|(table, name)| table.numbers(name).unwrap());
            let shift = (0..sds.len()).map(|unit| (found[unit] - expected[unit]).abs() / sds[unit]).fold(0.0, f64::max);
            println!("{population} {prior}: {worst:.2} standard errors; units {shift:.3} sd");
            assert!(shift < 4.5 * (2.0 / reweighted.trust.effective_size.min(1_000.0)).sqrt());
        }
    }
}

#[test]
fn a_prior_far_from_the_draws_is_refitted() {
    let one_cluster = json!({"kind": "effects", "units": 40});
    for own in [json!({"seed": 1, "max_draws": 400}), json!({"seed": 1, "max_draws": 400, "alpha": 1e-9})] {
        let other =
            posterior::sensitivity::under_prior(&fit(&one_cluster, own), AlphaPrior::Fixed(15.0), Refit::Auto, &Silent)
                .unwrap();
        assert!(other.is_refit && other.fit.summary("clusters").unwrap().mean > 15.0, "{:?}", other.trust);
    }
}

/// The slope of the log marginal likelihood in log alpha is the posterior mean count less the prior mean count.
#[test]
fn the_empirical_bayes_alpha_expects_the_count_that_it_finds() {
    for start in [json!([2, 2]), json!("fixed:20")] {
        let original = fit(&trial(), json!({"population": "dp", "alpha_prior": start, "draws": 600, "seed": 1}));
        let best = posterior::sensitivity::empirical_bayes(&original, Refit::Auto, &Silent).unwrap();
        let refit = fit(&trial(), json!({"population": "dp", "alpha": best.alpha, "draws": 600, "seed": 2}));
        let (count, law) =
            (refit.summary("clusters").unwrap(), PriorLaw::new(AlphaPrior::Fixed(best.alpha), 40).unwrap());
        let error = count.mcse_mean.hypot(count.sd / 200_f64.sqrt());
        assert!(
            best.is_settled && (count.mean - law.cluster_moments().mean).abs() < 4.5 * error,
            "{} {count:?}",
            best.alpha
        );
    }
}

#[track_caller]
fn assert_like_a_refit(original: &Fit, versus: &str) {
    let versus: posterior::sensitivity::Versus = versus.parse().unwrap();
    let [reweighted, refit] = [Refit::Never, Refit::Always]
        .map(|refit| posterior::sensitivity::under_prior(original, versus, refit, &Silent).unwrap());
    assert!(reweighted.trust.effective_size > 50.0, "{versus}: {:?}", reweighted.trust);
    for variable in refit.fit.variables().iter().filter(|name| *name != "log_likelihood") {
        let [found, expected] = [&reweighted.fit, &refit.fit].map(|fit| fit.summary(variable).unwrap());
        let size = reweighted.trust.effective_size.min(original.summary(variable).map_or(f64::NAN, |own| own.ess_bulk));
        let (gap, error) = if variable.starts_with("difficulty") {
            // Over a slope that can come near zero, a difficulty has no variance, and its mean no standard error.
            let draws = reweighted.fit.draws_of(variable).unwrap();
            let below = draws.iter().filter(|&&draw| draw < expected.median).count() as f64 / draws.len() as f64;
            (below - 0.5, 0.5 * (1.0 / size + 1.0 / expected.ess_bulk).sqrt())
        } else {
            (found.mean - expected.mean, expected.mcse_mean.max(0.0).hypot(expected.sd / size.sqrt()) + 1e-12)
        };
        assert!(gap.abs() < 4.0 * error, "{variable} under {versus}: {found:?} {expected:?}");
    }
}

#[test]
fn finite_mixtures_and_scaled_priors_match_refits() {
    let few = json!({"kind": "effects", "units": 8, "informativeness": 0.7});
    let studies = fit(&few, json!({"draws": 3_000, "seed": 1}));
    ["mfm:3", "spread:3", "base:3"].into_iter().for_each(|versus| assert_like_a_refit(&studies, versus));
    assert_like_a_refit(&fit(&few, json!({"population": "mfm", "draws": 3_000, "seed": 1})), "1,3");
    let test = fit(&json!({"model": "2pl", "units": 60, "items": 5}), json!({"model": "2pl", "draws": 800, "seed": 1}));
    ["items:1.5", "spread:1.5", "base:2"].into_iter().for_each(|versus| assert_like_a_refit(&test, versus));
}

#[test]
fn a_stick_perturbation_matches_a_refit_and_its_derivative_a_finite_difference() {
    let [own, other] = [1.0, 0.7].map(|alpha| fit(&trial(), json!({"alpha": alpha, "draws": 2_000, "seed": 1})));
    let (sticks, counts) = (posterior::sensitivity::Sticks::of(&own).unwrap(), own.draws_of("clusters").unwrap());
    // This turns Beta(1, 1) into Beta(1, 0.7).
    let phi = |quantile: f64| -0.3 * (1.0 - quantile).max(1e-300).ln();
    let (expected, own_error) = (other.summary("clusters").unwrap(), own.summary("clusters").unwrap().mcse_mean);
    let found = sticks.mean_under(&phi, &counts);
    assert!(
        (found - expected.mean).abs() < 4.0 * expected.mcse_mean.hypot(2.0 * own_error),
        "{found} against {expected:?}"
    );
    let [below, above] = [-1e-4, 1e-4].map(|step| sticks.mean_under(&|quantile| step * phi(quantile), &counts));
    let derivative = sticks.derivative(&phi, &counts);
    assert!(derivative < -0.1 && (derivative - (above - below) / 2e-4).abs() < 1e-6);
}

#[test]
fn a_fit_says_when_its_spread_rests_on_the_prior() {
    let relies = |units: usize| {
        let fit = fit(
            &json!({"kind": "effects", "units": units, "informativeness": 0.8}),
            json!({"population": "normal", "seed": 1}),
        );
        posterior::sensitivity::reliances(&fit).iter().any(|found| found.variable == "population_sd")
    };
    assert!(relies(3) && !relies(200));
}
