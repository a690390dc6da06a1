use serde_json::{Value, json};
use stickbreak::numerics::random::{stream, uniform};
use stickbreak::prior::elicit::target::{Interval, maximum_entropy};
use stickbreak::prior::elicit::{match_moments, variance_range};
use stickbreak::prior::{AlphaPrior, Elicited, Moments, PriorOptions, Weight};
use stickbreak::{Error, Result};

use super::{FAMILIES, close, law, rows};

fn elicit(units: usize, options: Value) -> Result<Elicited> {
    serde_json::from_value::<PriorOptions>(options).unwrap().elicit(units)
}

fn parameters(prior: AlphaPrior) -> [f64; 2] {
    let AlphaPrior::Gamma { shape, rate } = prior else { panic!("{prior} is not a Gamma") };
    [shape, rate]
}

/// The refusal's message, after checking that the belief which it recommends does work.
#[track_caller]
fn refusal(units: usize, options: Value) -> String {
    let Err(Error::Invalid(message)) = elicit(units, options.clone()) else { panic!("{options} was not refused") };
    let flags = message.split_once("works is --").unwrap_or_else(|| panic!("{message}")).1;
    let option = |flag: &str| {
        let (name, value) = flag.split_once(' ').unwrap();
        let parsed = serde_json::from_str(value).or_else(|_| serde_json::from_str(&format!("[{value}]")));
        (name.replace('-', "_"), parsed.unwrap_or(json!(value)))
    };
    elicit(units, flags.split(" --").map(option).collect()).unwrap_or_else(|error| panic!("{message}\n{error}"));
    message.to_string()
}

#[test]
fn moment_matches_agree_with_the_table() {
    for row in rows(&["elicit_moments"]) {
        let found = elicit(row.units(), json!({"clusters": row.number("mean"), "variance": row.number("variance")}));
        let [shape, rate] = parameters(found.unwrap().prior);
        row.check("a", shape, 1e-7);
        row.check("b", rate, 1e-7);
    }
}

#[test]
fn infeasible_beliefs_get_the_range_and_one_that_works() {
    for row in rows(&["elicit_infeasible"]) {
        let [least, greatest] = variance_range(row.units(), row.number("mean")).unwrap();
        row.check("min_variance", least, 1e-9);
        row.check("max_variance", greatest, 1e-9);
        let message = refusal(row.units(), json!({"clusters": row.number("mean"), "variance": row.number("variance")}));
        assert!(message.contains("feasible range"), "{message}");
    }
    for (units, belief) in [
        (2, json!({"clusters": 1.5})),
        (50, json!({"clusters": 50})),
        (50, json!({"clusters": 1})),
        (50, json!({"between": [4, 6], "coverage": 0.95})),
        (50, json!({"between": [4, 6], "coverage": 0.95, "clusters": 5})),
        (50, json!({"p_one": 0.01, "p_many": [4, 0.01]})),
        (50, json!({"p_one": 0.7, "p_many": [4, 0.5]})),
        (50, json!({"p_alpha": [0.7, 0.5]})),
        (50, json!({"p_weight": [0.5, 0.9, 0.6, 0.01]})),
    ] {
        refusal(units, belief);
    }
}

#[test]
fn every_feasible_pair_of_moments_comes_back() {
    let mut random = stream(1, &[]);
    for case in 0..1_500 {
        let mut between = |low: f64, high: f64| low * (high / low).powf(uniform(&mut random));
        let units = if case % 10 == 0 { [3, 1_000_000][case / 10 % 2] } else { between(3.0, 1e6).round() as usize };
        let span = units as f64 - 1.0;
        let mean = 1.0 + if case % 4 == 0 { span * (1.0 - between(0.01, 0.5)) } else { between(0.01, 0.99 * span) };
        let [least, greatest] = variance_range(units, mean).unwrap();
        let (low, high) = (1.001 * least, 0.99 * greatest);
        let variance = [low, high, between(low, high)][case % 3];
        let reached = match_moments(units, Moments { mean, variance }).unwrap().cluster_moments();
        close(reached.mean, mean, 1e-9);
        close(reached.variance, variance, 1e-9);
        if case % 25 == 0 {
            let nearness = between(1e-14, 1e-3);
            for variance in [least * (1.0 + nearness), greatest * (1.0 - nearness)] {
                match match_moments(units, Moments { mean, variance }) {
                    Ok(law) => close(law.cluster_moments().variance, variance, 1e-9),
                    Err(error) => assert!(matches!(error, Error::Invalid(why) if why.contains("near an end"))),
                }
            }
        }
    }
}

#[test]
fn second_anchors_lose_no_more_than_the_table() {
    for row in rows(&["dual_anchor"]) {
        let mut options = json!({
            "clusters": row.number("mean"), "variance": row.number("variance"),
            "weight": row.0["weight"], "threshold": row.number("t"),
        });
        let is_hard = row.0["mode"] == "hard";
        options[if is_hard { "at_most" } else { "aim" }] = json!(row.number("target"));
        options["lambda"] = json!((!is_hard).then(|| row.number("lambda")));
        let reached = elicit(row.units(), options).unwrap().anchor.unwrap().reached;
        assert!((reached.loss - row.number("loss")).abs() < 1e-9, "{reached:?} {row:?}");
        assert!(!is_hard || reached.achieved <= row.number("target"));
        assert_eq!(matches!(reached.prior, AlphaPrior::Fixed(_)), row.0["status"] == "fixed_alpha", "{row:?}");
        row.check("achieved_p", reached.achieved, 1e-4);
        row.check("achieved_mean", reached.count.mean, 1e-4);
    }
}

/// From the count's own prior the tail is flat at 1, so a search that starts there alone would stay there.
#[test]
fn a_trade_off_with_two_valleys_beats_every_fixed_alpha() {
    for lambda in [0.002, 0.01, 0.05] {
        let belief = json!({"clusters": 30, "confidence": "high", "threshold": 0.15, "aim": 0.1, "lambda": lambda});
        let found = elicit(1_000_000, belief).unwrap().anchor.unwrap().reached;
        for law in (0..200).map(|step| law(AlphaPrior::Fixed(1.02_f64.powi(step)), 1_000_000)) {
            let count = law.cluster_moments();
            let count_loss = (count.mean / 30.0 - 1.0).powi(2) + (count.variance / 43.5 - 1.0).powi(2);
            let miss = law.weight_tail(Weight::Largest, 0.15) - 0.1;
            assert!(found.loss <= lambda * count_loss + (1.0 - lambda) * miss * miss + 1e-9, "{found:?}");
        }
    }
}

#[test]
fn odd_options_give_a_sound_prior_or_a_refusal() {
    let (random, mut accepted) = (&mut stream(2, &[]), 0);
    let mut pick = |count: usize| (uniform(random) * count as f64) as usize;
    for _ in 0..300 {
        let [m, v] = [0; 2].map(|_| [0.0, 1.0001, 1.5, 3.0, 5.0, 10.0, 49.9, 1e300][pick(8)]);
        let [p, q, r] = [0; 3].map(|_| [0.0, 1e-9, 0.1, 0.25, 0.5, 0.9, 0.999_999, 1.0][pick(8)]);
        let mut options = [
            json!({"clusters": m}),
            json!({"clusters": m, "variance": v}),
            json!({"between": [3, m], "coverage": p}),
            json!({"pmf": [p, q, r]}),
            json!({"p_one": p, "p_many": [m, q]}),
            json!({"p_alpha": [p, q]}),
            json!({"p_weight": [p, q, 0.95, r]}),
        ][pick(7)]
        .clone();
        options["at_most"] = json!((pick(3) == 0).then_some(r));
        let units = [1, 2, 3, 50, 1_000_000][pick(5)];
        match elicit(units, options.clone()) {
            Ok(found) => {
                accepted += 1;
                assert!(law(found.prior, units).cluster_moments().variance.is_finite(), "{options}");
            }
            Err(error) => assert!(matches!(error, Error::Invalid(_)), "{options}"),
        }
    }
    assert!(accepted > 30);
}

#[test]
fn the_rule_for_lambda_matches_its_check_value() {
    let found = elicit(50, json!({"clusters": 5, "variance": 10, "weight": "first", "aim": 0.25})).unwrap();
    let reached = found.anchor.unwrap().reached;
    assert_eq!(reached.lambda, Some(0.3));
    close(reached.achieved, 0.398369, 2e-6);
}

#[test]
fn aims_at_a_quantile_or_a_mean_are_reached_as_lambda_vanishes() {
    let aimed =
        |name: &str, aim: Value| law(elicit(50, json!({"clusters": 5, name: aim, "lambda": 1e-6})).unwrap().prior, 50);
    close(aimed("aim_quantile", json!([0.5, 0.45])).weight_quantile(Weight::Largest, 0.5), 0.45, 1e-4);
    close(aimed("aim_mean", json!(0.45)).weight_moments(Weight::Largest).mean, 0.45, 1e-4);
}

#[test]
fn divergences_are_no_worse_than_the_table() {
    for row in rows(&["elicit_kl"]) {
        let name = if row.0["target"] == "uniform" { "uniform" } else { "chi_square" };
        let found = elicit(row.units(), json!({name: row.number("parameter") as usize})).unwrap();
        assert!((found.divergence.unwrap() - row.number("kl")).abs() < 1e-9, "{found:?} {row:?}");
        row.check("a", parameters(found.prior)[0], 1e-4);
    }
}

#[test]
fn a_priors_own_count_leads_back_to_it() {
    let [fixed, gamma, ..] = FAMILIES.map(|prior| json!({"pmf": law(prior, 40).cluster_pmf(1e-14)}));
    assert!(matches!(elicit(40, fixed).unwrap().prior, AlphaPrior::Fixed(alpha) if (alpha - 1.7).abs() < 1e-5));
    close(parameters(elicit(40, gamma).unwrap().prior)[0], 2.0, 1e-4);
}

#[test]
fn rules_match_their_check_values() {
    for (units, belief, expected) in [
        (25, json!({"rule": "two-statements"}), [0.48658155, 0.43101577]),
        (50, json!({"rule": "two-statements"}), [0.46279098, 0.45919510]),
        (100, json!({"p_one": 0.34}), [0.40111205, 0.36375095]),
        (10, json!({"rule": "size-independent"}), [1.81440292, 1.03646519]),
        (10, json!({"p_alpha": [0.5, 0.25]}), [1.0, std::f64::consts::LN_2]),
        (10, json!({"p_weight": [0.5, 0.25, 0.9, 0.05], "weight": "first"}), [2.17925889, 0.77955477]),
        (50, json!({"clusters": 5, "variance": 8, "method": "closed-form"}), [4.0, 50_f64.ln()]),
    ] {
        let found = parameters(elicit(units, belief).unwrap().prior);
        (0..2).for_each(|i| close(found[i], expected[i], 1e-7));
    }
}

#[test]
fn intervals_get_their_coverage() {
    for (units, belief) in [
        (50, json!({"between": [2, 10]})),
        (1_000_000, json!({"between": [2, 10]})),
        (50, json!({"between": [1, 10]})),
        (50, json!({"between": [3, 50]})),
        (50, json!({"between": [2, 10], "clusters": 5})),
    ] {
        close(elicit(units, belief).unwrap().coverage.unwrap(), 0.8, 1e-8);
    }
    let interval = Interval { low: 2, high: 10, coverage: 0.8, mean: None };
    close(maximum_entropy(50, interval).unwrap().0[49], 0.1 / 40.0, 1e-12);
    let tilted = maximum_entropy(50, Interval { mean: Some(5.0), ..interval }).unwrap();
    close(tilted.moments().mean, 5.0, 1e-10);
    close(tilted.cdf(10) - tilted.cdf(1), 0.8, 1e-12);
    close(tilted.0[11] / tilted.0[10], tilted.0[4] / tilted.0[3], 1e-12);
}

#[test]
fn contradictory_or_idle_options_are_refused() {
    for (options, cause) in [
        (json!({"clusters": 5, "alpha": 1}), "one prior or one belief"),
        (json!({"clusters": 5, "variance": 9, "cv": 0.5}), "one measure of spread"),
        (json!({"variance": 9}), "goes with --clusters"),
        (json!({"clusters": 5, "lambda": 0.5}), "goes with --aim"),
        (json!({"clusters": 5, "at_most": 0.3, "aim": 0.2}), "one second anchor"),
        (json!({"clusters": 5, "at_most": 0}), "strictly between"),
        (json!({"clusters": 5, "method": "kl"}), "it takes moments"),
        (json!({"alpha": 1, "at_most": 0.3}), "state a belief"),
        (json!({"between": [2, 10], "coverage": 80}), "such as 0.8"),
        (json!({"pmf": [0.5, -0.1]}), "zero or more"),
        (json!({"uniform": 51}), "only 50 units"),
    ] {
        let message = serde_json::from_value::<PriorOptions>(options).unwrap().resolve(50).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn priors_are_read_back_from_their_json_and_their_flag() {
    for prior in FAMILIES {
        let whole = json!({"prior": prior, "units": 3});
        for form in [json!(prior), json!(json!(prior).to_string()), json!(whole.to_string()), whole] {
            assert_eq!(serde_json::from_value::<AlphaPrior>(form).unwrap(), prior);
        }
        let flag = prior.flag().to_string().replace("--alpha-prior ", "").replace("--alpha ", "fixed:");
        assert_eq!(flag.parse(), Ok(prior));
    }
}
