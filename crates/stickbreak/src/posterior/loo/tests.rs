use super::*;
use crate::numerics::{normal, random};

#[test]
fn equals_the_loo_package() {
    #[derive(serde::Deserialize)]
    struct Case {
        chains: usize,
        units: Vec<Vec<f64>>,
        expected: Vec<[f64; 4]>,
        total: [f64; 2],
    }
    let cases: Vec<Case> = serde_json::from_str(include_str!("../../../tests/fixtures/loo.json")).unwrap();
    assert_eq!(cases.len(), 3);
    let mut predictor = Predictor::default();
    for case in cases {
        let units: Vec<_> = case.units.iter().map(|unit| predictor.predict(unit, case.chains)).collect();
        for (unit, expected) in units.iter().zip(case.expected) {
            let ours = [unit.elpd_loo, unit.lpd - unit.elpd_loo, unit.elpd_waic, unit.pareto_k];
            assert!(ours.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8), "{ours:?}, not {expected:?}");
        }
        let total = Total::of(units.iter().map(|unit| (unit.elpd_loo, 1)));
        assert!((total.sum - case.total[0]).abs() < 1e-8 && (total.se - case.total[1]).abs() < 1e-8);
    }
}

#[test]
fn matches_exact_leave_one_out_for_a_normal_mean() {
    let mut random = random::stream(2, &[]);
    let values: Vec<f64> = (0..20).map(|_| random::normal(&mut random)).collect();
    let sum: f64 = values.iter().sum();
    let means: Vec<f64> = (0..20_000).map(|_| sum / 20.0 + random::normal(&mut random) / 20f64.sqrt()).collect();
    for &value in &values {
        let draws: Vec<f64> = means.iter().map(|&mean| normal::ln_density(value, mean, 1.0)).collect();
        let exact = normal::ln_density(value, (sum - value) / 19.0, 1.0 + 1.0 / 19.0);
        assert!((Predictor::default().predict(&draws, 4).elpd_loo - exact).abs() < 0.02);
    }
}

#[test]
fn odd_draws_give_finite_estimates() {
    let constant = Predictor::default().predict(&[-2.0; 400], 4);
    assert!(constant.elpd_loo == -2.0 && constant.pareto_k.is_nan());
    let few = Predictor::default().predict(&[-1.0, -2.0], 4);
    assert!((few.elpd_loo + (0.5 * (1f64.exp() + 2f64.exp())).ln()).abs() < 1e-12 && few.pareto_k.is_infinite());
    let spread: Vec<f64> = (0..400).map(|draw| -10.0 * f64::from(draw)).collect();
    let wild = Predictor::default().predict(&spread, 4);
    assert!(wild.elpd_loo.is_finite() && wild.pareto_k > 1.0, "{wild:?}");
}

#[test]
fn a_total_counts_each_repeated_value() {
    let grouped = Total::of([(1.0, 2), (4.0, 1)].into_iter());
    assert_eq!(grouped, Total::of([(1.0, 1), (1.0, 1), (4.0, 1)].into_iter()));
    assert_eq!((grouped.sum, grouped.se), (6.0, 3.0));
}
