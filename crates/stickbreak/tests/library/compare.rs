//! Comparing fits by leaving one unit out.

use stickbreak::Fit;
use stickbreak::data::Observations;
use stickbreak::numerics::normal::ln_density;
use stickbreak::numerics::random::{normal, stream};
use stickbreak::options::{Family, FitOptions, ItemModel};
use stickbreak::posterior;
use stickbreak::posterior::compare::{Comparison, compare};
use stickbreak::sampler::{Monitor, Silent};
use stickbreak::{Error, Result};

use crate::checks::{fit, simulated};

fn both(first: &Fit, second: &Fit) -> Result<Comparison> {
    compare(&[("first", &**first), ("second", &**second)], &Silent)
}

#[test]
fn the_mixture_wins_on_a_bimodal_population_and_not_on_a_normal_one() {
    let outcome = |shape| {
        let test = simulated(ItemModel::Rasch, shape, [1500, 25], 1);
        let [normal, mixture] = [Family::Normal, Family::Dpm].map(|family| fit(test.clone(), family, ItemModel::Rasch));
        both(&normal, &mixture).unwrap()
    };
    let Comparison { table, findings } = outcome("bimodal");
    let loser = |name| table.numbers(name).unwrap()[1];
    assert!(findings[0].starts_with("second predicts new units better than first"), "{findings:?}");
    assert!(loser("elpd_diff") < -2.0 * loser("se_diff") && (loser("elpd_diff") - loser("waic_diff")).abs() < 1.0);
    assert!(!outcome("normal").findings[0].contains("better"));
}

#[test]
fn it_matches_refitting_without_each_unit() {
    let random = &mut stream(1, &[]);
    let pairs: Vec<_> = (0..15).map(|unit| [2.0 * f64::from(unit % 2) + 0.7 * normal(random), 0.2]).collect();
    let mut options = FitOptions { seed: Some(1), ..FitOptions::default() };
    (options.population.base, options.effort.draws) = (Some([1.0, 2.0, 3.0, 1.0]), Some(1000));
    let run = |pairs: Vec<[f64; 2]>| Fit::run(Observations::Estimates(pairs).into(), &options, &Silent).unwrap();
    let table = posterior::compare::loo(&run(pairs.clone()), &Silent).unwrap().table();
    for unit in [0, 3, 8, 11] {
        let mut others = pairs.clone();
        let [estimate, noise] = others.remove(unit);
        let predictive = posterior::shape::predictive(&run(others), None, 4000);
        let density: f64 = predictive
            .iter()
            .map(|atom| atom.weight * ln_density(estimate, atom.mean, atom.variance + noise).exp())
            .sum();
        let ours = table.numbers("elpd_loo").unwrap()[unit];
        assert!((ours - density.ln()).abs() < 0.05, "unit {unit}: {ours}, not {}", density.ln());
    }
}

#[test]
fn blocks_of_distinct_units_add_up_to_the_samplers_likelihood() {
    let fit = fit(simulated(ItemModel::Rasch, "normal", [14_000, 16], 1), Family::Normal, ItemModel::Rasch);
    let loo = posterior::compare::loo(&fit, &Silent).unwrap();
    // To second order, the mean log likelihood lies midway between the fitted and the left-out log densities.
    let midway = loo.total(|unit| f64::midpoint(unit.lpd, unit.elpd_loo)).sum;
    assert!((midway - fit.summary("log_likelihood").unwrap().mean).abs() < 0.2);
    assert!(
        (loo.table().numbers("elpd_loo").unwrap().iter().sum::<f64>() - loo.total(|unit| unit.elpd_loo).sum).abs()
            < 1e-6
    );
}

#[test]
fn the_same_units_in_another_order_compare_equal_and_other_data_are_refused() {
    let run = |observations| fit(observations, Family::Normal, ItemModel::Rasch);
    let pairs = vec![[1.0, 4.0], [2.0, 5.0], [2.0, 5.0], [0.0, 3.0]];
    let original = run(Observations::Estimates(pairs.clone()));
    let table = both(&original, &run(original.data().observations.subset(&[3, 1, 0, 2]))).unwrap().table;
    assert_eq!(table.numbers("elpd_diff").unwrap(), [0.0, 0.0]);
    let others = [
        (original.data().observations.subset(&[0, 1, 3]), "one has 4 units and the other 3"),
        (original.data().observations.subset(&[0, 0, 1, 3]), "some of their values differ"),
        (Observations::Estimates(pairs.iter().map(|&[y, v]| [y + 1e-9, v]).collect()), "some of their values differ"),
        (Observations::Binomial(pairs), "different kinds"),
    ];
    for (other, reason) in others {
        assert!(
            matches!(both(&original, &run(other)), Err(Error::Invalid(message)) if message.contains(reason)),
            "{reason}"
        );
    }
    assert!(compare(&[("alone", &original)], &Silent).is_err());
}

#[test]
fn it_can_be_interrupted() {
    struct Impatient;
    impl Monitor for Impatient {
        fn interrupted(&self) -> bool {
            true
        }
    }
    let fit = fit(Observations::Values(vec![1.0, 2.0, 4.0]), Family::Normal, ItemModel::Rasch);
    assert_eq!(posterior::compare::loo(&fit, &Impatient), Err(Error::Interrupted));
}
