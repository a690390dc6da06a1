use std::collections::BTreeMap;

use super::*;
use crate::numerics::random;

fn of(chains: &[Vec<f64>]) -> Summary {
    summarise(&chains.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn autoregressive(chain: u64, length: usize, rho: f64) -> Vec<f64> {
    let (mut random, mut value) = (random::stream(1, &[chain]), 0.0);
    let step = |_| {
        value = rho * value + random::normal(&mut random);
        value
    };
    (0..length).map(step).collect()
}

fn four_chains(length: usize, rho: f64) -> Vec<Vec<f64>> {
    (0..4).map(|chain| autoregressive(chain, length, rho)).collect()
}

#[test]
fn equals_the_posterior_package() {
    #[derive(serde::Deserialize)]
    struct Case {
        chains: Vec<Vec<f64>>,
        expected: [f64; 9],
    }
    let cases: BTreeMap<String, Case> =
        serde_json::from_str(include_str!("../../tests/fixtures/diagnostics.json")).unwrap();
    assert_eq!(cases.len(), 15);
    let mut reused = Diagnoser::default();
    for (name, case) in cases {
        let s = reused.summarise(&case.chains.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let ours = [s.mean, s.sd, s.lower, s.median, s.upper, s.mcse_mean, s.ess_bulk, s.ess_tail, s.rhat];
        for (column, (ours, theirs)) in ours.into_iter().zip(case.expected).enumerate() {
            assert!((ours - theirs).abs() <= 1e-10 * theirs.abs().max(1.0), "{name}[{column}]: {ours}, not {theirs}");
        }
    }
}

#[test]
fn the_effective_size_of_an_autoregression_is_known() {
    let expected = 80_000.0 * (1.0 - 0.8) / (1.0 + 0.8);
    assert!((of(&four_chains(20_000, 0.8)).ess_bulk / expected - 1.0).abs() < 0.15);
}

#[test]
fn the_shortfall_says_how_much_longer_to_run() {
    let short = of(&four_chains(200, 0.9));
    assert!(short.shortfall() > 3.0 && short.failure().unwrap().contains("bulk ESS"));
    let long = of(&four_chains(10_000, 0.9));
    assert!(long.shortfall() <= 1.0 && long.failure().is_none());
}

#[test]
fn a_constant_variable_is_exempt() {
    let summary = of(&vec![vec![0.1; 50]; 4]);
    assert_eq!((summary.mean, summary.sd, summary.shortfall(), summary.failure()), (0.1, 0.0, 0.0, None));
    assert!(summary.rhat.is_nan() && summary.ess_bulk.is_nan() && summary.ess_tail.is_nan());
}

#[test]
fn constant_tails_are_exempt_and_the_bulk_still_counts() {
    let mut chains = four_chains(1000, 0.0);
    chains.iter_mut().flatten().for_each(|value| *value = value.min(-2.0));
    let summary = of(&chains);
    assert!(summary.ess_tail.is_nan() && summary.ess_bulk > ESS_LIMIT && summary.failure().is_none());
}

#[test]
fn chains_constant_at_different_values_fail() {
    for values in [[1.0, 1.0, 2.0, 2.0], [0.1, 0.1, 0.1, 0.7], [0.3, 0.7, 0.7, 0.7]] {
        let summary = of(&values.map(|value| vec![value; 1000]));
        assert!(summary.shortfall() > 1.0 && summary.failure().unwrap().contains("stuck"), "{summary:?}");
    }
}

#[test]
fn too_few_draws_and_draws_that_are_not_finite_fail() {
    for length in 0..FEWEST_DRAWS {
        for chains in [four_chains(length, 0.0), vec![vec![1.0; length]; 4], vec![]] {
            assert!(of(&chains).shortfall() > 1.0 && of(&chains).failure().unwrap().contains("too few"));
        }
    }
    for bad in [f64::NAN, f64::INFINITY] {
        let mut chains = four_chains(1000, 0.0);
        chains[2][7] = bad;
        assert!(of(&chains).shortfall() > 1.0 && of(&chains).failure().unwrap().contains("not finite"));
    }
}

#[test]
fn draws_that_differ_only_in_their_last_bits_keep_their_ranks() {
    let chains: Vec<Vec<f64>> =
        four_chains(500, 0.5).iter().map(|chain| chain.iter().map(|value| (value * 50.0).round()).collect()).collect();
    let shifted: Vec<Vec<f64>> = chains.iter().map(|chain| chain.iter().map(|value| value + 1e15).collect()).collect();
    assert_eq!(of(&shifted).ess_bulk, of(&chains).ess_bulk);
}
