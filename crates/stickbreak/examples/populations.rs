//! Default fits of random populations. Each is set against chains that start from the true partition.
//!
//! `cargo run --release -p stickbreak --example populations -- FIRST LAST` fits the populations with those numbers.

use std::time::Instant;

use rand::RngExt;
use stickbreak::data::{Dataset, Observations};
use stickbreak::numerics::random::{Random, binomial, exponential, gamma, normal, pick, stream, uniform};
use stickbreak::numerics::special::logistic;
use stickbreak::options::{Effort, FitOptions};
use stickbreak::sampler::Origin;
use stickbreak::{Fit, Record, Silent};

/// Two fits disagree when their mean log likelihoods differ by this many Monte Carlo errors, and by more than one.
const LIMIT: f64 = 5.0;

/// A description, the data, and each unit's true cluster.
fn population(random: &mut Random) -> (String, Dataset, Vec<usize>) {
    let units = (20.0 * 100f64.powf(uniform(random))) as usize;
    let modes = (41f64.powf(uniform(random)) as usize).min(units / 4);
    let (gap, form, kind) = (2.0 * 10f64.powf(uniform(random)), random.random_range(0..3), random.random_range(0..3));
    let (outliers, is_rounded) =
        (if random.random_ratio(1, 4) { random.random_range(1..4) } else { 0 }, random.random_ratio(1, 5));
    let shares: Vec<f64> = (0..modes).map(|_| gamma(random, 3.0)).collect();
    let widths: Vec<f64> = (0..modes).map(|_| (0.4 * normal(random)).exp()).collect();
    let (span, mut values, mut clusters) = (gap * modes as f64, Vec::new(), Vec::new());
    for unit in 0..units {
        let mode = pick(shares.iter().copied(), shares.iter().sum(), random).unwrap_or(0);
        let noise = match form {
            0 => normal(random),
            1 => exponential(random) - 1.0,
            _ => normal(random) / (gamma(random, 1.5) / 1.5).sqrt(),
        };
        let value = if unit < outliers {
            span * 3.0 * 30f64.powf(uniform(random))
        } else {
            gap * mode as f64 + widths[mode] * noise
        };
        values.push(if is_rounded { (2.0 * value).round() / 2.0 } else { value });
        clusters.push(if unit < outliers { modes + unit } else { mode });
    }
    let observations = match kind {
        0 => Observations::Values(values),
        1 => {
            let estimate = |value: f64| {
                let variance = 0.3 * normal(random).exp();
                [value + variance.sqrt() * normal(random), variance]
            };
            Observations::Estimates(values.into_iter().map(estimate).collect())
        }
        _ => {
            let count = |value: f64| {
                let trials = (100.0 * normal(random).exp()).ceil();
                [binomial(random, trials as u64, logistic(5.0 * value / span.max(10.0) - 3.0)) as f64, trials]
            };
            Observations::Binomial(values.into_iter().map(count).collect())
        }
    };
    let (form, kind) = (["normal", "skewed", "heavy-tailed"][form], ["values", "estimates", "counts"][kind]);
    let rounded = if is_rounded { ", rounded" } else { "" };
    (
        format!("{units} {kind}, {modes} {form} modes {gap:.1} apart, {outliers} outliers{rounded}"),
        observations.into(),
        clusters,
    )
}

fn main() -> stickbreak::Result<()> {
    let bound =
        |place: usize, default: u64| std::env::args().nth(place).and_then(|text| text.parse().ok()).unwrap_or(default);
    let (numbers, mut converged, mut disagreements) = (bound(1, 1)..=bound(2, 500), 0, 0);
    for number in numbers.clone() {
        let ((name, data, clusters), started) = (population(&mut stream(number, &[])), Instant::now());
        let fit = Fit::run(data, &FitOptions { seed: Some(number), ..FitOptions::default() }, &Silent)?;
        let seconds = started.elapsed().as_secs_f64();
        let mut verdict =
            fit.failures().first().map_or(String::new(), |(variable, why)| format!("NOT CONVERGED: {variable}, {why}"));
        if fit.converged() {
            let effort = Effort { draws: Some(fit.draws_per_chain()), ..Effort::default() };
            let options =
                FitOptions { seed: Some(number + 1_000_000), chains: Some(1), effort, ..fit.options().clone() };
            let record = Record::new(fit.data().clone(), options, fit.model().clone())?;
            let informed = Fit::sample(record, Origin::Partition(&clusters), &Silent)?;
            let [own, other] = [&fit, &informed].map(|fit| *fit.summary("log_likelihood").expect("every fit has one"));
            let (gap, error) = (other.mean - own.mean, own.mcse_mean.hypot(other.mcse_mean));
            let disagrees = gap.abs() > (LIMIT * error).max(1.0);
            verdict = format!("{}gap {gap:.2}, error {error:.2}", if disagrees { "DISAGREES: " } else { "" });
            (converged, disagreements) = (converged + 1, disagreements + usize::from(disagrees));
        }
        println!("{number}: {name}: {} draws, {seconds:.1} s, {verdict}", fit.draws_per_chain());
    }
    println!("Of {} populations, {converged} converged, and {disagreements} of those disagree.", numbers.count());
    Ok(())
}
