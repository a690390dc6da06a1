//! The sampler against exact answers.
//!
//! Each comparison allows [`LIMIT`] standard errors. About a thousand are made, so a correct sampler fails one of them
//! for fewer than one choice of seeds in a thousand.

mod calibration;
mod default_base;
mod enumeration;
mod forward;
mod hard;
mod importance;
mod moves;
mod runs;
mod structured_tests;
mod units;

use stickbreak::data::Observations;
use stickbreak::diagnostics::summarise;
use stickbreak::options::FitOptions;
use stickbreak::{Fit, Silent};

const LIMIT: f64 = 5.0;

/// Options as R and Python would pass them, with seed 1 unless they say otherwise.
fn options(json: &str) -> FitOptions {
    let options: FitOptions = serde_json::from_str(json).unwrap();
    FitOptions { seed: options.seed.or(Some(1)), ..options }
}

fn fit(observations: &Observations, json: &str) -> Fit {
    Fit::run(observations.clone().into(), &options(json), &Silent).unwrap()
}

/// The mean of independent values, and its standard error.
fn mean_and_error(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let values: Vec<_> = values.into_iter().collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt())
}

/// The posterior mean of a function of one variable, and its Monte Carlo error.
fn posterior_mean(fit: &Fit, variable: &str, function: impl Fn(f64) -> f64) -> (f64, f64) {
    let values: Vec<_> = fit.draws_of(variable).unwrap().into_iter().map(function).collect();
    let summary = summarise(&values.chunks(fit.draws_per_chain()).collect::<Vec<_>>());
    (summary.mean, if summary.sd == 0.0 { 0.0 } else { summary.mcse_mean })
}

#[track_caller]
fn assert_agree(found: (f64, f64), expected: (f64, f64), what: &str) {
    let error = found.1.hypot(expected.1).max(1e-9);
    assert!((found.0 - expected.0).abs() < LIMIT * error, "{what}: {found:.4?} against {expected:.4?}");
}

fn eight_schools() -> Vec<[f64; 2]> {
    [[28., 15.], [8., 10.], [-3., 16.], [7., 11.], [-1., 9.], [1., 11.], [18., 10.], [12., 18.]]
        .map(|[y, se]| [y, se * se])
        .into()
}
