//! With a handful of observations, draws from the prior weighted by their likelihood give the posterior. The prior
//! then dominates, so this finds a wrong Jacobian or prior far more surely than calibration does.

use rayon::prelude::*;
use stickbreak::data::Observations;
use stickbreak::model::BaseModel;
use stickbreak::numerics::normal;
use stickbreak::numerics::random::{self, Random, stream};
use stickbreak::options::{Effort, FitOptions};
use stickbreak::population::Widths;
use stickbreak::{Fit, Silent};

use super::forward::{World, item_cases, learned_atoms, responses};
use super::{assert_agree, options, posterior_mean};

fn compare(
    name: &str,
    options: &FitOptions,
    observations: &Observations,
    weighted: impl Fn(&mut Random) -> (World, f64) + Sync,
) {
    let effort = Effort { draws: Some(1_500), ..Effort::default() };
    let fit = Fit::run(observations.clone().into(), &FitOptions { effort, ..options.clone() }, &Silent).unwrap();
    let worlds: Vec<_> = (0..40_000).into_par_iter().map(|index| weighted(&mut stream(index, &[]))).collect();
    let total: f64 = worlds.iter().map(|(_, weight)| weight).sum();
    for variable in fit.variables().iter().filter(|&variable| worlds[0].0.variables.contains_key(variable)) {
        // Bounded functions have trustworthy errors whatever the tails.
        for power in [1, 2] {
            let bounded = |value: f64| (0.5 * value).tanh().powi(power);
            let terms: Vec<_> =
                worlds.iter().map(|(world, weight)| (weight / total, bounded(world.variables[variable]))).collect();
            let mean: f64 = terms.iter().map(|(weight, value)| weight * value).sum();
            let error = terms.iter().map(|(weight, value)| (weight * (value - mean)).powi(2)).sum::<f64>().sqrt();
            assert_agree(
                posterior_mean(&fit, variable, bounded),
                (mean, error),
                &format!("{name}, {variable}, power {power}"),
            );
        }
    }
}

#[test]
fn item_models_match_weighted_draws_from_the_prior() {
    for (name, base) in item_cases() {
        let options = options(&name);
        let model = options.items.model;
        let categories = if model.is_ordinal() { [2, 3, 4] } else { [2; 3] };
        let observations =
            responses(&categories, vec![vec![Some(1), None, Some(0)], vec![None, Some(1), Some(1)], vec![None; 3]]);
        compare(&name, &options, &observations, |random| {
            let world = World::draw(&options, base, &categories, 3, random);
            let people = observations.responses().unwrap().people().zip(&world.thetas);
            let answers = people.flat_map(|(answers, &theta)| answers.iter().map(move |answer| (answer, theta)));
            let chances = answers.map(|(answer, theta)| {
                world.items[usize::from(answer.item)].probabilities(model, &[theta])[usize::from(answer.category)][0]
            });
            let weight = chances.product();
            (world, weight)
        });
    }
}

#[test]
fn the_learned_base_measure_has_the_prior_that_the_manual_states() {
    let pairs = vec![[0.2, 1.0], [1.9, 0.8], [-0.6, 1.5]];
    let observations = Observations::Estimates(pairs.clone());
    for family in ["dpm", "dp", "normal", "mfm"] {
        let options = options(&format!(r#"{{"population":"{family}"}}"#));
        let base = stickbreak::defaults::resolve(&observations.clone().into(), &options).unwrap().base;
        compare(family, &options, &observations, |random| {
            let world = match base {
                BaseModel::Learned(learned) => {
                    World::draw_from(&options, &learned_atoms(learned, random), &[], 3, random)
                }
                BaseModel::Fixed(stickbreak::population::Base {
                    mean,
                    variance,
                    widths: Widths::HalfNormal { mean_square },
                    ..
                }) => {
                    let atom = |random: &mut Random| {
                        [mean + variance.sqrt() * random::normal(random), mean_square * random::normal(random).powi(2)]
                    };
                    World::draw_from(&options, &atom, &[], 3, random)
                }
                other => panic!("{other:?} is no default"),
            };
            let ln_weight: f64 = pairs
                .iter()
                .zip(&world.thetas)
                .map(|(&[estimate, noise], &theta)| normal::ln_density(estimate, theta, noise))
                .sum();
            (world, ln_weight.exp())
        });
    }
}
