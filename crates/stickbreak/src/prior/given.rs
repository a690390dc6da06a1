//! The cluster count at a fixed alpha, in a time that does not depend on the number of units.
//!
//! Unit `i + 1` opens a cluster with chance `alpha / (alpha + i)`. Each sum over the units takes its first terms
//! directly and the rest by the Euler-Maclaurin formula, arranged so that nothing cancels at any alpha.

use std::f64::consts::TAU;
use std::ops::{Add, Mul};

use crate::numerics::solve::Search;
use crate::numerics::special::{Complex64, complex_ln_1p, ln_1p_shortfall};

/// Terms that are taken directly.
const HEAD: usize = 12;
/// The same on a circle in the complex plane, where the series must keep clear of the poles.
const COMPLEX_HEAD: usize = 200;
/// The Bernoulli numbers B2, B4, ..., B12.
const BERNOULLI: [f64; 6] = [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];
/// Past this size of log alpha, every law has reached its limit.
const EXTREME: f64 = 230.0;

/// Alpha from its log, kept where its square neither overflows nor vanishes.
pub(super) fn alpha_at(ln_alpha: f64) -> f64 {
    ln_alpha.clamp(-EXTREME, EXTREME).exp()
}

/// The moments of the count at a fixed alpha.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Count {
    /// The mean less one.
    pub extra: f64,
    /// The units less the mean.
    pub shortfall: f64,
    pub variance: f64,
}

impl Count {
    pub fn given(alpha: f64, units: usize) -> Self {
        let term = |i: f64| {
            let share = 1.0 / (alpha + i);
            Self { extra: alpha * share, shortfall: i * share, variance: alpha * share * i * share }
        };
        let mut sum = Self::default();
        for i in 1..units.min(HEAD) {
            sum.add(1.0, term(i as f64));
        }
        if units > HEAD {
            let (first, end) = (HEAD as f64, units as f64);
            let (near, far) = (1.0 / (alpha + first), 1.0 / (alpha + end));
            let (u, v) = ((end - first) * near, (end - first) * far);
            let ln_ratio = u.ln_1p();
            let (above, below) =
                if u > 0.05 { (u - ln_ratio, ln_ratio - v) } else { (ln_1p_shortfall(u), ln_1p_shortfall(-v)) };
            let (shortfall, variance) = (first * u + alpha * above, alpha * (below + first * v * near));
            sum.add(1.0, Self { extra: alpha * ln_ratio, shortfall, variance });
            for (sign, i, inverse) in [(1.0, first, near), (-1.0, end, far)] {
                let square = inverse * inverse;
                let slope = alpha * square * bernoulli_series(square, |order| order);
                let bend = alpha * alpha * square * inverse * bernoulli_series(square, |_| 1.0);
                sum.add(0.5 * sign, term(i));
                sum.add(sign, Self { extra: slope, shortfall: -slope, variance: slope - bend });
            }
        }
        sum
    }

    pub fn add(&mut self, weight: f64, other: Self) {
        self.extra += weight * other.extra;
        self.shortfall += weight * other.shortfall;
        self.variance += weight * other.variance;
    }

    /// The log odds of the mean's place between 1 and the units. It is close to linear in log alpha.
    pub fn ln_odds(self) -> f64 {
        (self.extra / self.shortfall).ln()
    }
}

/// The sum over n of `B(2n) / divisor(2n) * square^(n - 1)`.
#[inline(always)]
fn bernoulli_series<T>(square: T, divisor: impl Fn(f64) -> f64) -> T
where
    T: Copy + From<f64> + Mul<Output = T> + Add<f64, Output = T>,
{
    (0..BERNOULLI.len()).rev().fold(T::from(0.0), |sum, n| sum * square + BERNOULLI[n] / divisor(2.0 * (n + 1) as f64))
}

/// What Stirling's formula leaves out of the log Gamma function, at `1 / inverse`.
#[inline(always)]
fn stirling_remainder<T>(inverse: T) -> T
where
    T: Copy + From<f64> + Mul<Output = T> + Add<f64, Output = T>,
{
    inverse * bernoulli_series(inverse * inverse, |order| order * (order - 1.0))
}

/// The log chance that all the units share one cluster: minus the sum of `ln(1 + alpha / i)` for `i` under `units`.
pub(super) fn ln_one_cluster(ln_alpha: f64, units: usize) -> f64 {
    const LARGE: f64 = 60.0;
    if ln_alpha > LARGE {
        return libm::lgamma(units as f64) - (units - 1) as f64 * ln_alpha;
    }
    let alpha = ln_alpha.exp();
    let (product, factorial) =
        (1..units.min(HEAD)).map(|i| i as f64).fold((1.0, 1.0), |(top, bottom), i| (top * (alpha + i), bottom * i));
    let mut sum = (product / factorial).ln();
    if units > HEAD {
        let (first, end) = (HEAD as f64, units as f64);
        let part = |i: f64| {
            (i - 0.5) * (alpha / i).ln_1p() + stirling_remainder(1.0 / (alpha + i)) - stirling_remainder(1.0 / i)
        };
        sum += part(end) - part(first) + alpha * ((end - first) / (first + alpha)).ln_1p();
    }
    -sum
}

/// The log of the fixed alpha at which the count has this mean, which lies strictly between 1 and the units.
pub(super) fn ln_alpha_for_mean(mean: f64, units: usize, tolerance: f64) -> f64 {
    let ln_odds = ((mean - 1.0) / (units as f64 - mean)).ln();
    let start = ln_odds + (units as f64 / (1.0 + (units as f64 / mean).ln())).ln();
    let search = Search { start, step: 0.5, within: -EXTREME..=EXTREME, tolerance };
    search.root(|x| Count::given(x.exp(), units).ln_odds() - ln_odds).unwrap_or_else(|end| end)
}

/// The log of `|s(units, clusters)| / (units - 1)!`, for a count from 1 to the units.
///
/// At the alpha whose mean count is `clusters`, that count's chance is large, so a short Fourier sum of the
/// characteristic function gives it to full relative precision. Dividing out alpha leaves the Stirling number.
pub(super) fn ln_scaled_stirling(units: usize, clusters: usize) -> f64 {
    if clusters == 1 {
        return 0.0;
    } else if clusters == units {
        return -libm::lgamma(units as f64);
    }
    let ln_alpha = ln_alpha_for_mean(clusters as f64, units, 1e-6);
    let alpha = ln_alpha.exp();
    let chances: Vec<f64> = (1..units.min(COMPLEX_HEAD)).map(|i| alpha / (alpha + i as f64)).collect();
    let (first, end) = (COMPLEX_HEAD as f64, units as f64);
    let ln_rest = |w: Complex64| {
        if units <= COMPLEX_HEAD {
            return Complex64::ZERO;
        }
        let part = |i: f64| (i - 0.5) * complex_ln_1p(w / i) + stirling_remainder((w + i).inv());
        part(end) - part(first) + w * complex_ln_1p((end - first) / (first + w))
    };
    let at_centre = ln_rest(alpha.into());
    let half_turn = 6 + (4.2 * Count::given(alpha, units).variance.sqrt()) as usize;
    let mut chance = 0.0;
    for index in 0..half_turn {
        let angle = 0.5 * TAU * (index as f64 + 0.5) / half_turn as f64;
        let z = Complex64::cis(angle);
        let head: Complex64 = chances.iter().map(|p| 1.0 + p * (z - 1.0)).product();
        let term = head * (ln_rest(alpha * z) - at_centre - Complex64::I * ((clusters - 1) as f64 * angle)).exp();
        chance += term.re / half_turn as f64;
        if term.norm_sqr() < 1e-26 {
            break;
        }
    }
    chance.ln() - (clusters - 1) as f64 * ln_alpha - ln_one_cluster(ln_alpha, units)
}

/// The log of the unsigned Stirling number of the first kind: the permutations of `n` things with `k` cycles.
pub fn ln_stirling(n: usize, k: usize) -> f64 {
    match k {
        _ if k == n => 0.0,
        _ if k == 0 || k > n => f64::NEG_INFINITY,
        _ => ln_scaled_stirling(n, k) + libm::lgamma(n as f64),
    }
}
