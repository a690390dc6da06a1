//! The density that the items' trajectories follow.

use super::prior::Given;
use super::trajectory::Target;
use super::worker::ItemWorker;
use super::*;
use crate::data::{Covariates, Factor};
use crate::defaults;
use crate::numerics::random::stream;
use crate::population::AtomMoments;
use crate::sampler::hamiltonian::Point;
use crate::simulate::Design;

/// Shows `check` a chain's first position, and the density.
fn with_density(options: &str, check: impl Fn(&[f64], &mut dyn FnMut(Vec<f64>) -> Point)) {
    let design = serde_json::from_str::<Design>(r#"{"model": "2pl", "units": 100, "items": 10}"#).unwrap();
    let mut data = design.simulate(1).unwrap().data;
    if options.contains("dif\"") {
        let columns =
            [1.0, 0.37].map(|pace| (0..100).map(|person| (pace * f64::from(person)).sin()).collect::<Vec<_>>());
        data.structure.covariates = Some(Covariates::from_numbers(&[("x", &columns[0]), ("z", &columns[1])]));
        let (levels, codes) = (vec!["a".into(), "b".into()], (0..100).map(|person| person % 2).collect());
        data.structure.groups = Some(Factor { column: "group".into(), levels, codes });
    }
    let options = defaults::complete(&serde_json::from_str(options).unwrap()).unwrap();
    let record = Record::new(data.clone(), options.clone(), defaults::resolve(&data, &options).unwrap()).unwrap();
    let test = Test::new(&record, data.observations.responses().unwrap(), record.model().test.as_ref().unwrap());
    let state = test.start(1, &mut stream(1, &[]));
    let mut worker = ItemWorker::new(&test, &state.own);
    let (masses, _) = worker.settled(&state.populations);
    let given = Given { hyper: [0.3, 0.2, 0.0], atoms: AtomMoments::of(&state.populations[0].atoms) };
    let ItemWorker { parameters, gradient, parts, .. } = &mut worker;
    let mut target = Target { test: &test, parameters, gradient, masses: &masses, given, gauge: None };
    check(&state.own.position, &mut |position| {
        let mut point = Point { gradient: position.clone(), position, ln_density: 0.0 };
        target.evaluate(&mut point, parts);
        point
    });
}

fn changed(position: &[f64], place: usize, value: f64) -> Vec<f64> {
    [&position[..place], &[value], &position[place + 1..]].concat()
}

#[test]
fn the_gradient_matches_finite_differences_under_every_prior() {
    for options in [
        r#"{"model": "rasch"}"#,
        r#"{"model": "2pl"}"#,
        r#"{"model": "3pl"}"#,
        r#"{"model": "3pl", "guessing": 0.2, "item_models": [["item02", "gpcm"], ["item05", "grm"]]}"#,
        r#"{"model": "rasch", "dif": true}"#,
        r#"{"model": "2pl", "dif": true, "identify": "items", "coefficient_prior": [0.3, 0.5]}"#,
        r#"{"model": "3pl", "dif": true, "item_models": [["item02", "2pl"]]}"#,
        r#"{"model": "2pl", "identify": "items"}"#,
        r#"{"model": "2pl", "difficulty_prior": [0.4, 3], "slope_prior": [0.5, 0.5]}"#,
    ] {
        with_density(options, |start, density| {
            for (place, gradient) in density(start.to_vec()).gradient.into_iter().enumerate() {
                let [below, above] =
                    [-1e-4, 1e-4].map(|step| density(changed(start, place, start[place] + step)).ln_density);
                assert!((gradient - (above - below) / 2e-4).abs() < 1e-3, "{options}, coordinate {place}");
            }
        });
    }
}

#[test]
fn rounding_error_never_makes_an_absurd_slope_likely() {
    with_density(r#"{"model": "2pl"}"#, |start, density| {
        for (item, ln_slope) in (0..10).flat_map(|item| (10..100).map(move |ln_slope| (item, f64::from(ln_slope)))) {
            let [absurd, sound] = [ln_slope, 0.0].map(|value| density(changed(start, 2 * item + 1, value)).ln_density);
            assert!(absurd < sound, "item {item} at log slope {ln_slope}");
        }
    });
}
