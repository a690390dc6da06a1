//! The approximations inside the checks, against exact sums.

use super::{outliers, pairs, verdict::two_sided};
use crate::data::Kind;
use crate::numerics::normal;
use crate::population::Atom;

fn ln_choose(n: f64, k: f64) -> f64 {
    libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0)
}

#[test]
fn the_score_of_a_pair_follows_fishers_exact_test() {
    for (all, first, second, ratio) in
        [(500, 250, 240, 2.0), (500, 20, 15, 3.0), (40, 30, 12, 1.0), (3000, 2900, 60, 0.7)]
    {
        let [all, first, second] = [all, first, second].map(f64::from);
        let possible = (0..=first.min(second) as u32).map(f64::from).filter(|both| first + second - both <= all);
        let ln_chance = |both: f64| {
            ln_choose(first, both) + ln_choose(all - first, second - both) + both * f64::ln(ratio)
                - ln_choose(all, second)
        };
        let tail =
            |keep: &dyn Fn(f64) -> bool| possible.clone().filter(|&x| keep(x)).map(|x| ln_chance(x).exp()).sum::<f64>();
        let mut compared = 0;
        for both in possible.clone() {
            let exact = 2.0 * tail(&|x| x >= both).min(tail(&|x| x <= both)) / tail(&|_| true);
            if (1e-9..0.1).contains(&exact) {
                let ours = two_sided(pairs::root_deviance([all, first, second, both], ratio));
                assert!(
                    (0.5..2.0).contains(&(ours / exact)),
                    "{both} of {first}, {second}, {all}: {ours}, not {exact}"
                );
                compared += 1;
            }
        }
        assert!(compared > 5);
    }
}

#[test]
fn the_score_of_a_count_follows_its_exact_mid_p_value() {
    let cases = [
        (Kind::Binomial, 30.0, -1.0, 0.2),
        (Kind::Binomial, 200.0, 2.0, 0.05),
        (Kind::Poisson, 4.0, 1.0, 0.1),
        (Kind::Poisson, 1.0, -4.0, 0.0),
    ];
    for (law, size, mean, variance) in cases {
        let given = |events: f64, theta: f64| match law {
            Kind::Binomial => (ln_choose(size, events) + events * theta - size * theta.exp().ln_1p()).exp(),
            _ => (events * (size.ln() + theta) - size * theta.exp() - libm::lgamma(events + 1.0)).exp(),
        };
        let nodes = (-100..=100).map(|node| f64::from(node) / 10.0);
        let chance = |events| {
            nodes.clone().map(|z| 0.1 * normal::density(z) * given(events, mean + f64::sqrt(variance) * z)).sum::<f64>()
        };
        let mut below = 0.0;
        for events in (0..=if law == Kind::Binomial { size as u32 } else { 200 }).map(f64::from) {
            let mid = below + 0.5 * chance(events);
            below += chance(events);
            if (1e-7..1.0 - 1e-7).contains(&mid) {
                let (ours, _) =
                    outliers::score(law.law().unwrap(), &[events, size], &Atom { weight: 1.0, mean, variance });
                assert!(
                    (ours - normal::quantile(mid)).abs() < 0.3,
                    "{events} of {size}: {ours}, not {}",
                    normal::quantile(mid)
                );
            }
        }
    }
}
