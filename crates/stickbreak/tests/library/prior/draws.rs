use stickbreak::numerics::normal;
use stickbreak::numerics::random::{self, Random, stream};
use stickbreak::prior::process::{Process, chinese_restaurant, stick_breaking};
use stickbreak::prior::{AlphaPrior, FitPrior, Function, Partition, Quantity, Weight};

use super::{FAMILIES, gamma, law};

const DRAWS: usize = 20_000;

/// Checks that independent draws have this mean, within 4.5 standard errors.
#[track_caller]
fn has_mean(draws: impl IntoIterator<Item = impl Into<f64>>, expected: f64) {
    let draws: Vec<f64> = draws.into_iter().map(Into::into).collect();
    let count = draws.len() as f64;
    let mean = draws.iter().sum::<f64>() / count;
    let error = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>().sqrt() / count;
    assert!((mean - expected).abs() <= 4.5 * error + 1e-9, "{mean} is not {expected} within {error}");
}

fn distinct(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.dedup();
    values.len() as f64
}

#[test]
fn draws_of_every_quantity_follow_its_law() {
    let random = &mut stream(1, &[]);
    for law in FAMILIES[..4].iter().map(|&prior| FitPrior::new(prior, 30).unwrap().law().clone()) {
        for quantity in [Quantity::Alpha, Quantity::Clusters, Quantity::First, Quantity::Largest] {
            let draws = law.draws(quantity, DRAWS / 4, random);
            let points = law.evaluate(quantity, Function::Quantile, &[0.1, 0.4]);
            for (point, chance) in points.iter().zip(law.evaluate(quantity, Function::Cdf, &points)) {
                has_mean(draws.iter().map(|draw| draw <= point), chance);
            }
        }
    }
}

#[test]
fn broken_sticks_have_the_largest_weights_law_at_small_thresholds() {
    let random = &mut stream(2, &[]);
    for alpha in [15.0, 120.0] {
        let mut largest = || stick_breaking(alpha, 1e-3, random).unwrap().into_iter().fold(0.0, f64::max);
        let draws: Vec<f64> = (0..DRAWS / 2).map(|_| largest()).collect();
        for chance in [0.02, 0.5, 0.98] {
            let point = law(AlphaPrior::Fixed(alpha), 1).weight_quantile(Weight::Largest, chance);
            has_mean(draws.iter().map(|&draw| draw <= point), chance);
        }
    }
}

#[test]
fn sticks_urn_and_restaurant_give_the_exact_count() {
    let (alpha, units, random) = (1.5, 12, &mut stream(3, &[]));
    let (process, exact) = (Process::new(alpha, random::normal).unwrap(), law(AlphaPrior::Fixed(alpha), units));
    let by_sticks = |random: &mut Random| {
        let atoms = process.draw(1e-9, random).unwrap().atoms;
        let pick = |mut left: f64| atoms.iter().find(|atom| (left -= atom.1, left < 0.0).1).unwrap().0;
        (0..units).map(|_| pick(random::uniform(random))).collect()
    };
    let by_urn = |random: &mut Random| process.polya_urn(units, random);
    let by_tables =
        |random: &mut Random| chinese_restaurant(alpha, units, random).unwrap().into_iter().map(|t| t as f64).collect();
    for route in [&by_sticks as &dyn Fn(&mut Random) -> Vec<f64>, &by_urn, &by_tables] {
        let counts: Vec<f64> = (0..DRAWS).map(|_| distinct(route(random))).collect();
        (1..8).for_each(|k| has_mean(counts.iter().map(|&count| count == k as f64), exact.ln_cluster_chance(k).exp()));
    }
}

#[test]
fn restaurants_with_four_tables_have_the_exact_singletons() {
    let (random, exact) = (&mut stream(4, &[]), Partition::given(15, 4).unwrap().singletons);
    let seatings = (0..4 * DRAWS).map(|_| chinese_restaurant(1.5, 15, random).unwrap());
    let alone =
        |tables: Vec<usize>| (0..4).filter(|t| tables.iter().filter(|&seat| seat == t).count() == 1).count() as f64;
    let singletons: Vec<f64> = seatings.filter(|tables| tables.iter().max() == Some(&3)).map(alone).collect();
    has_mean(singletons.iter().copied(), exact.mean);
    has_mean(singletons.iter().map(|count| (count - exact.mean).powi(2)), exact.variance);
}

#[test]
fn the_posterior_has_beta_masses_and_the_predictive_density() {
    let (random, observed) = (&mut stream(5, &[]), [0.5, 0.5, 2.0, -1.0]);
    let posterior = Process::new(2.0, random::normal).unwrap().posterior(observed);
    let measures: Vec<_> = (0..DRAWS).map(|_| posterior.draw(1e-9, random).unwrap()).collect();
    let by_sticks: Vec<f64> = measures.iter().map(|measure| measure.mix(|&atom| f64::from(atom > 0.0))).collect();
    let by_cells =
        (0..DRAWS).map(|_| posterior.on_partition(&[0.5, 0.5], |&x| usize::from(x > 0.0), random).unwrap()[1]);
    // The mass above zero is Beta(4, 2).
    for masses in [by_sticks, by_cells.collect()] {
        has_mean(masses.iter().copied(), 4.0 / 6.0);
        has_mean(masses.iter().map(|mass| mass * mass), 20.0 / 42.0);
    }
    let predictive =
        (2.0 * normal::ln_density(0.0, 0.0, 2.0).exp() + observed.map(normal::density).iter().sum::<f64>()) / 6.0;
    has_mean(measures.iter().map(|measure| measure.mix(|&atom| normal::density(atom))), predictive);
}

/// If alpha and the count are drawn jointly, an update given the count must leave the pair exchangeable with it.
#[test]
fn updates_of_alpha_are_reversible() {
    let random = &mut stream(6, &[]);
    for prior in FAMILIES[1..].iter().copied().chain([gamma(0.01, 0.01), gamma(1.0, 0.001)]) {
        for units in [1, 25] {
            let prior = FitPrior::new(prior, units).unwrap();
            let mut step = || {
                let before = prior.draw(random);
                let clusters = chinese_restaurant(before, units, random).unwrap().into_iter().max().unwrap() + 1;
                let after = prior.draw_given_clusters(clusters, before, random);
                assert!(after > 0.0 && prior.ln_density(after).is_finite());
                [before, after].map(|alpha| alpha / (1.0 + alpha)).into_iter().chain([clusters as f64]).collect()
            };
            let steps: Vec<Vec<f64>> = (0..DRAWS).map(|_| step()).collect();
            has_mean(steps.iter().map(|step| step[1]), prior.law().mean(|alpha| alpha / (1.0 + alpha)));
            has_mean(steps.iter().map(|step| (step[1] - step[0]) * step[2]), 0.0);
            has_mean(steps.iter().map(|step| (step[1] - step[0]) * step[0] * step[1]), 0.0);
        }
    }
}

#[test]
fn alpha_given_the_count_is_conjugate_for_a_stirling_gamma() {
    let stirling = |a, b| law(AlphaPrior::StirlingGamma { a, b, m: None }, 40);
    let (prior, random) = (stirling(2.0, 0.5), &mut stream(7, &[]));
    let draw = prior.alpha_given_clusters(9);
    has_mean((0..DRAWS).map(|_| draw(random)), stirling(11.0, 1.5).alpha_mean());
}

#[test]
fn the_truncation_level_bounds_the_chance_of_reaching_the_last_stick() {
    let (law, random) = (law(gamma(2.0, 1.0), 50), &mut stream(8, &[]));
    let level = law.truncation_level(0.05).unwrap() as usize;
    let mut reaches = || {
        let alpha = law.draw_alpha(random);
        let left = (-random::gamma(random, (level - 1) as f64) / alpha).exp();
        1.0 - (1.0 - left).powi(50)
    };
    let chance = (0..DRAWS).map(|_| reaches()).sum::<f64>() / DRAWS as f64;
    assert!((0.02..0.05).contains(&chance), "{chance}");
}
