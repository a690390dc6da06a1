//! Simulated data against their definitions.

use serde_json::{Value, json};
use stickbreak::data::Observations;
use stickbreak::numerics::random::stream;
use stickbreak::simulate::{Design, Instrument, Shape, Simulation, Test, losses};

const SHAPES: [&str; 10] = [
    "normal",
    "skewed",
    "skewed-left",
    "bimodal",
    "trimodal",
    "heavy-tailed",
    "uniform",
    "floor",
    "ceiling",
    "mixture:7,-1,0.5/3,2,0.2",
];

fn simulate(design: Value, seed: u64) -> stickbreak::Result<Simulation> {
    serde_json::from_value::<Design>(design).unwrap().simulate(seed)
}

fn test_of(simulation: &Simulation) -> &Test {
    let Instrument::Test(test) = &simulation.instrument else { panic!("this is a trial") };
    test
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn sorted_draws(shape: &Shape, count: usize) -> Vec<f64> {
    let random = &mut stream(1, &[]);
    let mut draws: Vec<f64> = (0..count).map(|_| shape.draw(random)).collect();
    draws.sort_by(f64::total_cmp);
    draws
}

#[test]
fn each_shape_has_its_moments_and_its_distribution_function() {
    for name in SHAPES {
        let shape: Shape = name.parse().unwrap();
        let (centre, variance) = shape.moments();
        let moment = |power| {
            (-20_000..20_000)
                .map(f64::from)
                .map(|i| (0.01 * (i + 0.5) - centre).powi(power) * (shape.cdf(0.01 * (i + 1.0)) - shape.cdf(0.01 * i)))
                .sum::<f64>()
        };
        assert!(moment(1).abs() < 1e-4 && (moment(2) - variance).abs() < 1e-4, "{name}");
        let draws = sorted_draws(&shape, 40_000);
        let gaps = draws.iter().enumerate().step_by(20).map(|(rank, &x)| (shape.cdf(x) - rank as f64 / 40_000.0).abs());
        // A Kolmogorov-Smirnov distance of 2.3 / sqrt(n) has a chance of 5e-5.
        assert!(gaps.fold(0.0, f64::max) < 2.3 / 200.0, "{name}");
    }
}

/// An item's information from the textbook formulas for its model.
fn information(test: &Test, theta: f64) -> f64 {
    let logistic = |z: f64| 1.0 / (1.0 + (-z).exp());
    let of_item = |item: &stickbreak::measurement::Item| {
        let (slope, floor) = (item.discrimination, item.guessing);
        let logits = item.thresholds.iter().map(|threshold| slope * (theta - threshold));
        if test.model == stickbreak::options::ItemModel::Grm {
            let above: Vec<f64> = [1.0].into_iter().chain(logits.map(logistic)).chain([0.0]).collect();
            above.windows(2).map(|p| slope * slope * (p[0] - p[1]) * (1.0 - p[0] - p[1]).powi(2)).sum()
        } else if test.model.is_ordinal() {
            let odds: Vec<f64> = [0.0]
                .into_iter()
                .chain(logits)
                .scan(0.0, |sum, z| {
                    Some(f64::exp(*{
                        *sum += z;
                        sum
                    }))
                })
                .collect();
            let moment = |power| odds.iter().zip(0..).map(|(odds, k)| odds * f64::from(k).powi(power)).sum::<f64>();
            slope * slope * (moment(2) / moment(0) - (moment(1) / moment(0)).powi(2))
        } else {
            let known = logistic(slope * (theta - item.thresholds[0]));
            let right = floor + (1.0 - floor) * known;
            (slope * known).powi(2) * (1.0 - right) / right
        }
    };
    test.items.iter().map(of_item).sum()
}

#[test]
fn tests_reach_their_reliability_by_an_independent_integral() {
    let mut worst = 0.0_f64;
    for (row, name) in SHAPES.into_iter().enumerate() {
        let shape: Shape = name.parse().unwrap();
        let quantile = |level: f64| {
            (0..50).fold([-50.0, 50.0], |[low, high]: [f64; 2], _| {
                let middle = low.midpoint(high);
                if shape.cdf(middle) < level { [middle, high] } else { [low, middle] }
            })[0]
        };
        // Cosine spacing in probability puts more nodes in the tails, where 1 / I is steep.
        let angles = (0..600).map(|i| std::f64::consts::PI * (f64::from(i) + 0.5) / 600.0);
        let nodes: Vec<_> = angles
            .map(|angle| (quantile(0.5 - 0.4995 * angle.cos()), angle.sin() * std::f64::consts::FRAC_PI_2))
            .collect();
        for (column, model) in ["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"].into_iter().enumerate() {
            for (by, items) in [("error", None), ("information", None), ("information", Some(30))] {
                let target = [0.5, 0.6, 0.7, 0.8, 0.9][(row + column) % 5];
                let design = json!({"units": 1, "shape": name, "model": model, "reliability": target, "reliability_by": by, "items": items});
                let simulation = simulate(design, row as u64).unwrap();
                let average = |power| {
                    mean(
                        nodes
                            .iter()
                            .map(|&(theta, weight)| weight * information(test_of(&simulation), theta).powi(power)),
                    )
                };
                let error = if by == "error" { average(-1) } else { 1.0 / average(1) };
                worst = worst.max((1.0 / (1.0 + error / shape.moments().1) - target).abs());
            }
        }
    }
    println!("the worst miss is {worst}");
    assert!(worst < 0.005);
}

#[test]
fn a_target_out_of_reach_gets_a_range_that_can_be_reached() {
    let aim = |target: f64| simulate(json!({"items": 6, "reliability": target}), 1);
    let message = aim(0.95).unwrap_err().to_string();
    let most: f64 = message.split(" to ").nth(1).unwrap().split(". ").next().unwrap().parse().unwrap();
    assert!(aim(most - 0.001).is_ok() && aim(most + 0.001).is_err(), "{message}");
    let trial = simulate(json!({"kind": "effects", "spread": 2, "informativeness": 0.3}), 1);
    assert!(trial.unwrap_err().to_string().contains("the reachable range is 0.8 to 1"));
}

#[test]
fn answers_follow_the_item_curves() {
    for model in ["3pl", "grm"] {
        let simulation = simulate(json!({"units": 20_000, "items": 3, "model": model}), 2).unwrap();
        let (test, responses) = (test_of(&simulation), simulation.data.observations.responses().unwrap());
        for (position, item) in test.items.iter().enumerate() {
            for (category, chances) in item.probabilities(test.model, &simulation.truth).iter().enumerate() {
                let chosen =
                    responses.people().map(|answers| f64::from(usize::from(answers[position].category) == category));
                let misses = chosen
                    .zip(chances)
                    .zip(&simulation.truth)
                    .map(|((chosen, chance), theta)| (chosen - chance) * (1.0 + theta));
                assert!(mean(misses).abs() < 4.5 * (0.5 / 20_000.0_f64).sqrt());
            }
        }
    }
}

#[test]
fn trials_reach_their_informativeness() {
    for spread in [None, Some(0.2)] {
        let simulation =
            simulate(json!({"kind": "effects", "units": 20_000, "informativeness": 0.7, "spread": spread}), 3).unwrap();
        let (Observations::Estimates(pairs), Instrument::Trial(trial)) =
            (&simulation.data.observations, &simulation.instrument)
        else {
            panic!()
        };
        let (variance, noise) = (trial.spread.powi(2), mean(pairs.iter().map(|pair| pair[1].ln())).exp());
        assert!((variance / (variance + noise) - 0.7).abs() < 1e-4);
        let errors =
            pairs.iter().zip(&simulation.truth).map(|([estimate, noise], truth)| (estimate - truth).powi(2) / noise);
        for square in [mean(errors), mean(simulation.truth.iter().map(|truth| truth * truth / variance))] {
            assert!((square - 1.0).abs() < 0.045);
        }
    }
}

#[test]
fn losses_match_a_case_worked_by_hand() {
    let found = losses(&[1.0, 1.0, 3.0, 2.0], &[0.0, 1.0, 2.0, 3.0]);
    // The quantiles differ by 0.7, 0.25, 0, 0 and 0. No estimate lies under the truth's 10% quantile, 0.3.
    let expected = [0.75, (0.25 + 0.25 + 1.0 + 1.0) / 64.0, 0.25, (0.49 + 0.0625) / 5.0, 0.125];
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-12), "{found:?}");
}

#[test]
fn a_simulated_assessment_gives_back_its_gap_its_coefficient_and_its_biased_items() {
    let design = r#"{"units": 1000, "items": 10, "shape": "skewed", "gap": -0.5, "coefficient": 0.4, "shift": 1.0}"#;
    let data = serde_json::from_str::<Design>(design).unwrap().simulate(1).unwrap().data;
    let options = serde_json::from_str(r#"{"dif": true, "chains": 2, "draws": 100, "seed": 1}"#).unwrap();
    let fit = stickbreak::Fit::run(data, &options, &stickbreak::Silent).unwrap();
    let truths = [
        ("population_mean[a]", 0.0),
        ("population_mean[b]", -0.5),
        ("coefficient[x]", 0.4),
        ("shift[item05,b]", 1.0),
        ("shift[item06,b]", 0.0),
    ];
    for (variable, truth) in truths {
        let found = fit.summary(variable).unwrap();
        assert!((found.mean - truth).abs() < 4.0 * found.sd, "{variable}: {found:?}");
    }
}
