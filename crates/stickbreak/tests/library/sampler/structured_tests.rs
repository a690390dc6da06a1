//! Tests with groups, covariates, departures and mixed formats: calibration, and the subsample against exact trajectories.

use stickbreak::data::{Covariates, Dataset};
use stickbreak::measurement::{Departure, Item};
use stickbreak::numerics::random::{Random, normal, stream, uniform};
use stickbreak::options::{Effort, FitOptions, ItemModel};
use stickbreak::population::Affine;
use stickbreak::posterior::marginal::without_structure;
use stickbreak::{Fit, Silent};

use super::calibration::calibrate;
use super::forward::{World, pick, responses};
use super::{assert_agree, options, posterior_mean};

const BASE: [f64; 4] = [0.0, 2.0, 2.01, 1.01];
const PRIORS: &str = r#""difficulty_prior":[0,1],"identify":"items""#;

/// `items` gives those that one person meets.
fn answers(models: &[ItemModel], thetas: &[f64], items: impl Fn(usize) -> Vec<Item>, random: &mut Random) -> Dataset {
    let mut row = |(person, &theta): (usize, &f64)| {
        let answer = |(item, &model): (Item, &ItemModel)| {
            let chances = item.probabilities(model, &[theta]);
            Some(pick(chances.iter().map(|category| category[0]), random) as u8).filter(|_| uniform(random) > 0.1)
        };
        items(person).into_iter().zip(models).map(answer).collect()
    };
    let categories: Vec<_> = items(0).iter().map(|item| item.thresholds.len() + 1).collect();
    responses(&categories, thetas.iter().enumerate().map(&mut row).collect()).into()
}

/// A narrow Cauchy times a normal.
fn departure(reach: f64, random: &mut Random) -> f64 {
    loop {
        let value = 0.04 * normal(random) / normal(random);
        if uniform(random) < (-0.5 * (value / reach).powi(2)).exp() {
            return value;
        }
    }
}

/// Two groups and two covariates. Under `items`, the model's scale is the reported one.
fn assessment(options: &FitOptions, people: usize, length: usize, random: &mut Random) -> (World, Dataset) {
    let (categories, model) = (vec![2; length], options.items.model);
    let worlds = [people / 2; 2].map(|people| World::draw(options, BASE, &categories, people, random));
    let last = ["difficulty", "discrimination"].map(|kind| format!("{kind}[{}]", length - 1));
    let known = last.map(|name| (name.clone(), worlds[0].variables[&name]));
    let (mut world, groups) = World::joined(worlds.into());
    world.variables.extend(known);
    let columns = [0, 1].map(|term| {
        (0..people).map(|person| if term == 0 { normal(random) } else { (person % 2) as f64 }).collect::<Vec<_>>()
    });
    for (name, column) in ["x", "z"].into_iter().zip(&columns) {
        let (coefficient, mean) = (0.5 * normal(random), column.iter().sum::<f64>() / people as f64);
        world.thetas.iter_mut().zip(column).for_each(|(theta, value)| *theta += coefficient * (value - mean));
        world.variables.insert(format!("coefficient[{name}]"), coefficient);
    }
    let mut focal = world.items.clone();
    for (index, item) in focal.iter_mut().enumerate().filter(|_| options.items.dif) {
        let own = Departure {
            shift: departure(2.0, random),
            ln_ratio: f64::from(model.has_slopes()) * departure(0.7, random),
        };
        world.variables.extend([
            (format!("shift[{index},1]"), own.shift),
            (format!("slope_ratio[{index},1]"), own.ln_ratio.exp()),
        ]);
        *item = own.apply(item);
    }
    let items = |person: usize| if groups.codes[person] == 0 { world.items.clone() } else { focal.clone() };
    let mut data = answers(&vec![model; length], &world.thetas, items, random);
    data.structure.covariates = Some(Covariates::from_numbers(&[("x", &columns[0]), ("z", &columns[1])]));
    data.structure.groups = Some(groups);
    (world, data)
}

#[test]
fn groups_covariates_and_departures_are_calibrated() {
    for case in [
        r#""model":"rasch""#,
        r#""model":"2pl","slope_prior":[0,0.1],"dif":true,"population":"normal","base":[0,2,2.01,1.01]"#,
    ] {
        let options = options(&format!(r#"{{{case},{PRIORS},"coefficient_prior":[0,0.25]}}"#));
        calibrate(case, &options, |random| assessment(&options, 60, 5, random));
    }
}

#[test]
fn a_mixed_test_is_calibrated() {
    let priors = r#""difficulty_prior":[0,1],"slope_prior":[0.3,0.2],"identify":"draws""#;
    let own = options(&format!(r#"{{"model":"3pl",{priors},"item_models":[["0","gpcm"],["1","2pl"],["2","gpcm"]]}}"#));
    calibrate("mixed", &own, |random| {
        let mut world = World::draw(&own, BASE, &[3, 2, 4, 2, 2], 120, random);
        world.items[..3].iter_mut().for_each(|item| item.guessing = 0.0);
        let models = [ItemModel::Gpcm, ItemModel::TwoPl, ItemModel::Gpcm, ItemModel::ThreePl, ItemModel::ThreePl];
        let data = answers(&models, &world.thetas, |_| world.items.clone(), random);
        (world, data)
    });
}

#[test]
fn a_rating_scale_is_calibrated() {
    let own = options(&format!(r#"{{"model":"rsm",{PRIORS}}}"#));
    calibrate("rating scale", &own, |random| {
        // Independent normals, given that they are an item's part plus a step's, are their own projection onto such sums.
        let mut world = World::draw(&own, BASE, &[4; 4], 80, random);
        let steps: Vec<f64> =
            (0..3).map(|step| world.items.iter().map(|item| item.thresholds[step] / 4.0).sum()).collect();
        for item in &mut world.items {
            let location = item.thresholds.iter().sum::<f64>() / 3.0;
            item.thresholds = steps.iter().map(|step| location + step).collect();
        }
        world
            .variables
            .extend([1, 3].map(|step| (format!("threshold[3,{step}]"), world.items[3].thresholds[step - 1])));
        let data = answers(&[ItemModel::Rsm; 4], &world.thetas, |_| world.items.clone(), random);
        (world, data)
    });
}

#[test]
fn trajectories_on_a_subsample_give_the_posterior_of_exact_ones() {
    let options = options(&format!(
        r#"{{"model":"2pl","slope_prior":[0,0.1],{PRIORS},"population":"normal","draws":1,"chains":2}}"#
    ));
    let (_, data) = assessment(&options, 1_600, 6, &mut stream(1, &[]));
    let started = Fit::run(data, &options, &Silent).unwrap();
    let [thinned, exact] = [None, Some(99)].map(|level| {
        let mut checkpoint = serde_json::to_value(started.checkpoint()).unwrap();
        for chain in checkpoint["state"]["chains"].as_array_mut().unwrap() {
            let control = &mut chain["own"]["control"];
            assert!(control["level"] == 0 && !control["variate"].as_array().unwrap().is_empty());
            control["level"] = level.unwrap_or(0).into();
        }
        let mut fit = Fit::from_parts(started.clone().into_record(), serde_json::from_value(checkpoint).unwrap());
        fit.resume(&Effort { draws: Some(700), ..Effort::default() }, &Silent).unwrap();
        fit
    });
    for (variable, summary) in exact.variables().iter().zip(exact.summaries()) {
        for power in [1, 2] {
            let [found, expected] =
                [&thinned, &exact].map(|fit| posterior_mean(fit, variable, |value| (value - summary.mean).powi(power)));
            assert_agree(found, expected, variable);
        }
    }
}

#[test]
fn the_whole_population_has_the_moments_of_its_people() {
    let options = options(r#"{"model":"2pl","draws":100}"#);
    let drawn =
        super::options(&format!(r#"{{"model":"2pl","slope_prior":[0.3,0.05],{PRIORS},"population":"normal"}}"#));
    let (_, data) = assessment(&drawn, 600, 12, &mut stream(2, &[]));
    let fit = Fit::run(data, &options, &Silent).unwrap();
    let whole = without_structure(&fit, None).unwrap();
    let [centre, spread] = ["population_mean", "population_sd"].map(|name| whole.summary(name).unwrap().median);
    let standard = Affine { shift: centre, scale: spread }.inverse();
    for record in [&*fit, &whole] {
        let units =
            stickbreak::posterior::units::score(record, record.data(), &Default::default(), &Silent).unwrap().table;
        let [means, sds] = ["pm", "sd"].map(|name| units.numbers(name).unwrap());
        let square: f64 =
            means.iter().zip(sds).map(|(&mean, sd)| standard.apply(mean).powi(2) + (sd / spread).powi(2)).sum();
        // The variance of 600 people differs from their population's by about 6%, but these are the same people.
        assert!((square / 600.0 - 1.0).abs() < 0.06, "{}", square / 600.0);
    }
}
