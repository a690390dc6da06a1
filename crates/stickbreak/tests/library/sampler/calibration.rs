//! Simulation-based calibration (Talts et al. 2018): over data sets from the prior, the truth's rank among the draws
//! is uniform.

use rayon::prelude::*;
use stickbreak::data::Observations;
use stickbreak::numerics::random::{Random, stream, uniform};
use stickbreak::options::{Effort, FitOptions};
use stickbreak::{Fit, Silent};

use super::forward::{World, item_cases};
use super::{assert_agree, mean_and_error, options};

const DATA_SETS: u64 = 120;
const THINNING: usize = 6;
const RANKED: usize = 9;

fn calibrate(name: &str, options: &FitOptions, simulate: impl Fn(&mut Random) -> (World, Observations) + Sync) {
    let ranks = |index: u64| {
        let random = &mut stream(index, &[name.len() as u64]);
        let (world, observations) = simulate(random);
        let effort = Effort { draws: Some(THINNING * RANKED), ..Effort::default() };
        let options = FitOptions { chains: Some(1), seed: Some(index), effort, ..options.clone() };
        let fit = Fit::run(observations.into(), &options, &Silent).unwrap();
        let rank = |variable: &String| {
            let (truth, draws) = (*world.variables.get(variable)?, fit.draws_of(variable)?);
            let count = |holds: &dyn Fn(f64) -> bool| {
                draws.iter().step_by(THINNING).filter(|&&draw| holds(draw - truth)).count() as f64
            };
            let place =
                count(&|excess| excess < -1e-9) + uniform(random) * (1.0 + count(&|excess| excess.abs() <= 1e-9));
            Some((variable.clone(), place / (RANKED + 1) as f64))
        };
        fit.variables().iter().filter_map(rank).collect::<Vec<_>>()
    };
    let ranks: Vec<_> = (0..DATA_SETS).into_par_iter().map(ranks).collect();
    assert!(ranks[0].len() >= 2);
    for (place, (variable, _)) in ranks[0].iter().enumerate() {
        // The first catches a shifted posterior, and the second one that is too narrow or too wide.
        for (power, mean, variance) in [(1, 0.0, 1.0 / 12.0), (2, 1.0 / 12.0, 1.0 / 180.0)] {
            let (found, _) = mean_and_error(ranks.iter().map(|ranks| (ranks[place].1 - 0.5).powi(power)));
            assert_agree(
                (found, 0.0),
                (mean, (variance / DATA_SETS as f64).sqrt()),
                &format!("{name}, {variable}, moment {power}"),
            );
        }
    }
}

#[test]
fn item_models_are_calibrated() {
    for (name, base) in item_cases() {
        let options = options(&name);
        let model = options.items.model;
        // With missing answers there are enough distinct rows that most fits use the stand-in likelihood.
        let categories: &[usize] = if model.is_ordinal() { &[2, 3, 3, 2, 4] } else { &[2; 7] };
        calibrate(&name, &options, |random| {
            let world = World::draw(&options, base, categories, 120, random);
            let observations = world.responses(model, 0.12, random);
            (world, observations)
        });
    }
}

#[test]
fn effects_and_densities_are_calibrated() {
    let small = ["estimates", "binomial", "poisson"]
        .into_iter()
        .flat_map(|kind| ["dpm", "dp", "normal"].map(|family| (kind, family, 16)));
    let others = [
        ("values", "dpm", 30),
        ("values", "normal", 30),
        ("values", "dpm", 300),
        ("estimates", "dpm", 300),
        ("estimates", "dp", 300),
    ];
    for (kind, family, units) in small.chain(others) {
        let base = [-0.5, 1.5, 3.0, 0.4];
        let options = options(&format!(r#"{{"population":"{family}","base":{base:?}}}"#));
        calibrate(&format!("{units} {kind}, {family}"), &options, |random| {
            let world = World::draw(&options, base, &[], units, random);
            let observations = world.measurements(kind, random);
            (world, observations)
        });
    }
}
