//! Checks against adaptive quadrature and closed forms.

use super::*;
use crate::data::{Dataset, Kind, Observations};
use crate::measurement::quadrature::ln_integral;
use crate::measurement::{Draw, Scorer};
use crate::numerics::normal;
use crate::numerics::random::{self, stream};
use crate::numerics::vector::tests::on_every_level;
use crate::population::{Atom, Columns, Mixture};

fn scorer(observations: &Observations) -> DirectScorer {
    let data = Dataset::from(observations.clone());
    DirectScorer::new(&data, &crate::defaults::resolve(&data, &Default::default()).unwrap())
}

fn ln_likelihood(law: Kind, [first, second]: [f64; 2], theta: f64) -> f64 {
    let ln_factorial = |n: f64| libm::lgamma(n + 1.0);
    let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
    match law {
        Kind::Estimates => normal::ln_density(first, theta, second),
        Kind::Poisson => first * (theta + second.ln()) - second * theta.exp() - ln_factorial(first),
        _ => {
            ln_factorial(second) - ln_factorial(first) - ln_factorial(second - first) + first * theta
                - second * softplus(theta)
        }
    }
}

fn examples() -> [Observations; 3] {
    let trials =
        [[0., 1.], [0., 12.], [12., 12.], [1., 2.], [16., 17.], [3., 400.], [0., 5e3], [250., 900.], [4e3, 1e4]];
    [
        Observations::Estimates(vec![[0.3, 0.04], [-2.0, 1.0], [1.0, 1e-3]]),
        Observations::Binomial(trials.to_vec()),
        Observations::Poisson(vec![[0.0, 0.5], [0.0, 300.0], [1.0, 2.0], [7.0, 3.5], [900.0, 1e3]]),
    ]
}

#[test]
fn likelihoods_moments_and_quantiles_match_quadrature() {
    for observations in examples() {
        let (law, pairs) = (observations.kind(), observations.numbers().as_chunks::<2>().0.to_vec());
        let scorer = scorer(&observations);
        for (mean, variance) in [(0.0, 1.0), (-1.0, 1e-6), (0.5, 0.02), (2.0, 9.0), (-6.0, 4.0), (1.0, 100.0)] {
            let atoms = [Atom { weight: 1.0, mean, variance }];
            let draw = Draw::of(Vec::new(), &atoms);
            let exact = |unit: usize, tilt: &dyn Fn(f64) -> f64| {
                ln_integral(&|theta| ln_likelihood(law, pairs[unit], theta) + tilt(theta), mean, variance, 0.03)
            };
            // The quadrature looks only near the kernel, so it cannot judge data that lie far from a narrow one.
            let units: Vec<_> =
                (0..pairs.len()).map(|unit| (unit, exact(unit, &|_| 0.0))).filter(|unit| unit.1 > -60.0).collect();
            on_every_level(|| {
                let found = scorer.ln_likelihoods(&draw);
                for &(unit, exact) in &units {
                    assert!(
                        (found[unit] - exact).abs() < 1e-6,
                        "{:?} under {draw:?}: {} against {exact}",
                        pairs[unit],
                        found[unit]
                    );
                }
            });
            scorer.conditionals(&draw, &mut |group, conditional| {
                let Some(&(unit, whole)) = units.iter().find(|unit| unit.0 == scorer.patterns().examples[group]) else {
                    return;
                };
                let ((centre, spread), mut levels) = (conditional.moments(), [0.025, 0.6]);
                let square = |shift: f64| {
                    (exact(unit, &|theta| ((theta - centre) / spread.sqrt() - shift).powi(2).ln()) - whole).exp()
                };
                assert!(
                    (square(0.0) - 1.0).abs() < 1e-4 && (square(1.0) - 2.0).abs() < 1e-4,
                    "{:?} under {draw:?}",
                    pairs[unit]
                );
                conditional.sample(&mut levels);
                for (level, value) in [0.025, 0.6].into_iter().zip(levels) {
                    let below = (exact(unit, &|theta| if theta < value { 0.0 } else { -1e3 }) - whole).exp();
                    assert!((below - level).abs() < 2e-3, "{:?} under {draw:?}: {below} at {level}", pairs[unit]);
                }
            });
        }
    }
}

#[test]
fn point_masses_and_far_outliers_keep_their_exact_likelihood() {
    for observations in examples() {
        let (law, pairs) = (observations.kind(), observations.numbers().as_chunks::<2>().0.to_vec());
        for mean in [0.2, -9.0] {
            let atoms = [Atom { weight: 1.0, mean, variance: 0.0 }];
            let draw = Draw::of(Vec::new(), &atoms);
            for (found, &pair) in scorer(&observations).ln_likelihoods(&draw).iter().zip(&pairs) {
                let exact = ln_likelihood(law, pair, mean);
                assert!(
                    (found - exact).abs() < 1e-8 * exact.abs().max(1.0),
                    "{pair:?} at {mean}: {found} against {exact}"
                );
            }
        }
    }
}

#[test]
fn a_very_wide_kernel_gives_a_perfect_count_half_its_mass() {
    let scorer = scorer(&Observations::Binomial(vec![[0.0, 1.0], [1.0, 1.0], [1.0, 2.0]]));
    let found = scorer.ln_likelihoods(&Draw {
        parameters: Default::default(),
        populations: vec![&[Atom { weight: 1.0, mean: 0.0, variance: 4e4 }]],
    });
    assert!(found[..2].iter().all(|found| (found - 0.5f64.ln()).abs() < 1e-6), "{found:?}");
}

#[test]
fn a_surrogate_follows_the_exact_likelihood() {
    let random = &mut stream(4, &[]);
    let estimate = |_| {
        let noise = (random::normal(random) - 1.0).exp();
        [(1.0 + noise).sqrt() * random::normal(random), noise]
    };
    let direct = Direct::of_estimates(&(0..20_000).map(estimate).collect::<Vec<_>>(), &[1; 20_000]);
    let surrogate = direct.compressed(256, 0.1, |_| 0.1);
    assert!(surrogate.len() <= 256);
    assert_eq!(surrogate.rough().map(|[.., count]| count).sum::<f64>(), 20_000.0);
    let gain = |direct: &Direct| {
        let [before, after] = [(0.0, 1.0), (0.03, 1.05)].map(|(mean, variance)| {
            let atoms = [Atom { weight: 1.0, mean, variance }];
            let columns = direct.columns(&atoms, 0.0);
            Mixture::new(&columns, &atoms).ln_likelihood() + columns.ln_factor().unwrap()
        });
        after - before
    };
    assert!(
        gain(&direct).abs() > 3.0 && (gain(&direct) - gain(&surrogate)).abs() < 0.5,
        "{} against {}",
        gain(&surrogate),
        gain(&direct)
    );
    let coarse = direct.compressed(48, 0.1, |_| 0.1);
    let mut calibrated = coarse.clone();
    calibrated.calibrate(&direct, &[Atom { weight: 1.0, mean: 0.0, variance: 1.0 }], 0.4);
    assert_eq!(calibrated.rough().map(|[.., count]| count).sum::<f64>(), 20_000.0);
    // Calibration promises the gradient towards its probes, of which this is one.
    let pull = |direct: &Direct| {
        let atoms = [Atom { weight: 1.0, mean: 0.0, variance: 1.0 }, Atom { weight: 1e-6, mean: 0.0, variance: 0.3 }];
        let columns = direct.columns(&atoms, 0.0);
        1e6 * (Mixture::new(&columns, &atoms).ln_likelihood() - Mixture::new(&columns, &atoms[..1]).ln_likelihood())
    };
    let [raw, calibrated] = [&coarse, &calibrated].map(|coarse| (pull(&direct) - pull(coarse)).abs());
    // Each of 48 counts is rounded, which leaves an error of up to about 2.
    assert!(calibrated < 3.0 && calibrated < raw, "calibration took the error from {raw} to {calibrated}");
}
