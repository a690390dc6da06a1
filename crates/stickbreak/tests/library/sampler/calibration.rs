//! Simulation-based calibration (Talts et al. 2018): over data sets from the prior, the truth's rank among the draws
//! is uniform.
//!
//! With `STICKBREAK_LONG_CALIBRATION` set, each case under the default population and item priors has enough data sets
//! to catch a bias of a tenth of a posterior standard deviation nine times in ten.

use rayon::prelude::*;
use stickbreak::data::Dataset;
use stickbreak::model::{BaseModel, Model};
use stickbreak::numerics::random::{Random, stream, uniform};
use stickbreak::options::{Effort, Family, FitOptions};
use stickbreak::population::{LearnedBase, Strays};
use stickbreak::sampler::Origin;
use stickbreak::{Fit, Record, Silent, defaults};

use super::forward::{RESIDUAL_SCALE, World, item_cases, learned_atoms};
use super::{assert_agree, mean_and_error, options};

const DATA_SETS: u64 = 120;
const LONG_DATA_SETS: u64 = 4_500;
const THINNING: usize = 6;
const RANKED: usize = 9;

/// Default priors follow the data, so these stand in their place.
fn learned() -> LearnedBase {
    let strays = Some(Strays::new(0.1, [0.0, 1.0, 6.0], [0.01, 4.0]));
    LearnedBase { centre: 0.0, centre_sd: 1.0, spread_scale: 1.0, point_masses: false, strays }
}

pub fn calibrate(name: &str, options: &FitOptions, simulate: impl Fn(&mut Random) -> (World, Dataset) + Sync) {
    let is_default = options.population.population == Family::Dpm && options.items.difficulty_prior.is_none();
    let data_sets = if is_default && std::env::var_os("STICKBREAK_LONG_CALIBRATION").is_some() {
        LONG_DATA_SETS
    } else {
        DATA_SETS
    };
    let ranks = |index: u64| {
        let random = &mut stream(index, &[name.len() as u64]);
        let (world, data) = simulate(random);
        let effort = Effort { draws: Some(THINNING * RANKED), ..Effort::default() };
        let options = FitOptions { chains: Some(1), seed: Some(index), effort, ..options.clone() };
        let model = defaults::resolve(&data, &options).unwrap();
        let base = if let BaseModel::Learned(_) = model.base { BaseModel::Learned(learned()) } else { model.base };
        let model = Model { base, residual_scale: model.residual_scale.map(|_| RESIDUAL_SCALE), ..model };
        let fit = Fit::sample(Record::new(data, options, model).unwrap(), Origin::Dispersed, &Silent).unwrap();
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
    let ranks: Vec<_> = (0..data_sets).into_par_iter().map(ranks).collect();
    assert!(ranks[0].len() >= 2);
    for (place, (variable, _)) in ranks[0].iter().enumerate() {
        // The first catches a shifted posterior, and the second one that is too narrow or too wide.
        for (power, mean, variance) in [(1, 0.0, 1.0 / 12.0), (2, 1.0 / 12.0, 1.0 / 180.0)] {
            let (found, _) = mean_and_error(ranks.iter().map(|ranks| (ranks[place].1 - 0.5).powi(power)));
            assert_agree(
                (found, 0.0),
                (mean, (variance / data_sets as f64).sqrt()),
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
        // With missing answers there are enough distinct rows that most fits use the surrogate likelihood.
        let categories: &[usize] = if model.is_ordinal() { &[2, 3, 3, 2, 4] } else { &[2; 7] };
        calibrate(&name, &options, |random| {
            let world = World::draw(&options, base, categories, 120, random);
            let observations = world.responses(model, 0.12, random);
            (world, observations.into())
        });
    }
}

#[test]
fn joint_sweeps_of_a_larger_test_are_calibrated() {
    let options = options(r#"{"model":"2pl","identify":"draws","scale":"standard"}"#);
    calibrate("500 people", &options, |random| {
        let world = World::draw(&options, [0.0, 2.0, 2.01, 1.01], &[2; 7], 500, random);
        let observations = world.responses(options.items.model, 0.15, random);
        (world, observations.into())
    });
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
        ("estimates", "mfm", 30),
        ("tables", "dpm", 16),
        ("tables", "normal", 16),
    ];
    for (kind, family, units) in small.chain(others) {
        let base = [-0.5, 1.5, 3.0, 0.4];
        let options = options(&format!(r#"{{"population":"{family}","base":{base:?}}}"#));
        calibrate(&format!("{units} {kind}, {family}"), &options, |random| {
            let world = World::draw(&options, base, &[], units, random);
            let observations = world.measurements(kind, random);
            (world, observations.into())
        });
    }
}

#[test]
fn covariates_and_nested_rows_are_calibrated() {
    let flat = ["estimates", "binomial", "poisson"]
        .into_iter()
        .flat_map(|kind| ["dpm", "dp", "normal"].map(|family| (kind, family, 16, 1)));
    let others = [
        ("estimates", "dpm", 300, 1),
        ("tables", "dpm", 16, 1),
        ("estimates", "dpm", 10, 3),
        ("binomial", "dpm", 3, 2),
        ("poisson", "normal", 3, 2),
        ("tables", "normal", 3, 2),
    ];
    for (kind, family, units, rows_each) in flat.chain(others) {
        let base = [-0.5, 1.5, 3.0, 0.4];
        let options = options(&format!(r#"{{"population":"{family}","base":{base:?},"coefficient_prior":[0,0.25]}}"#));
        calibrate(&format!("{units} x {rows_each} {kind}, {family}"), &options, |random| {
            let mut world = World::draw(&options, base, &[], units, random);
            let data = world.regression(kind, rows_each, random);
            (world, data)
        });
    }
}

#[test]
fn a_learned_base_measure_is_calibrated_alone_and_when_groups_share_it() {
    let options = options(r#"{"coefficient_prior":[0,0.25]}"#);
    for sizes in [&[20][..], &[12, 4, 8]] {
        calibrate(&format!("groups of {sizes:?}"), &options, |random| {
            let atom = learned_atoms(learned(), random);
            let worlds = sizes.iter().map(|&units| World::draw_from(&options, &atom, &[], units, random));
            let (mut world, groups) = World::joined(worlds.collect());
            let mut data = world.regression("estimates", 1, random);
            data.structure.groups = Some(groups);
            (world, data)
        });
    }
}
