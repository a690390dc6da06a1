//! The first and the largest weight of the population. Neither depends on the number of units.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::given::alpha_at;
use super::law::{Moments, PriorLaw, WIDTH};
use crate::numerics::panels::Panels;
use crate::numerics::solve::Search;
use crate::numerics::special::{Complex64, scaled_exponential_integral};

/// One of the population's weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// The biggest of all the sticks
    #[default]
    Largest,
    /// The first stick: the weight of the cluster that a random unit belongs to
    First,
}

impl Weight {
    /// "largest weight" or "first weight".
    pub fn name(self) -> &'static str {
        match self {
            Self::Largest => "largest weight",
            Self::First => "first weight",
        }
    }
}

impl PriorLaw {
    /// The rule for the prior times the first weight's tail, and the mean of that tail.
    fn beyond(&self, threshold: f64) -> (Panels, f64) {
        let decay = (-threshold).ln_1p();
        // The largest weight's tail falls from 1 to 0 over a range of log alpha that narrows with the threshold.
        let rule = self.tilted(|x| decay * alpha_at(x), WIDTH / (-threshold.ln() - 0.5).max(1.0));
        let tail = (rule.ln_integral - self.rule.ln_integral).exp();
        (rule, tail)
    }

    /// The chance that a weight exceeds a threshold.
    pub fn weight_tail(&self, weight: Weight, threshold: f64) -> f64 {
        if !(threshold > 0.0 && threshold < 1.0) {
            return if threshold.is_nan() { f64::NAN } else { f64::from(threshold <= 0.0) };
        }
        let threshold = threshold.max(LEAST_THRESHOLD);
        let (rule, first) = self.beyond(threshold);
        let mut series = Vec::new();
        let ratio = |x| largest_over_first(alpha_at(x), threshold, &mut series);
        (if weight == Weight::First || first == 0.0 { first } else { first * rule.mean(ratio) }).min(1.0)
    }

    /// The density of a weight, strictly between 0 and 1.
    pub fn weight_density(&self, weight: Weight, at: f64) -> f64 {
        if !(at > 0.0 && at < 1.0) {
            return if at.is_nan() { f64::NAN } else { 0.0 };
        }
        let at = at.max(LEAST_THRESHOLD);
        let (rule, first) = self.beyond(at);
        let (rest, mut series) = (at / (1.0 - at), Vec::new());
        // A weight is the largest when no piece of what remains exceeds it.
        let mut none_larger = |alpha: f64| match weight {
            Weight::First => 1.0,
            Weight::Largest if rest >= 1.0 => 1.0 / at,
            Weight::Largest => {
                (1.0 - (alpha * (-rest).ln_1p()).exp() * largest_over_first(alpha, rest, &mut series)).max(0.0) / at
            }
        };
        if first == 0.0 { 0.0 } else { first / (1.0 - at) * rule.mean(|x| alpha_at(x) * none_larger(alpha_at(x))) }
    }

    /// The quantile of a weight. It is 1 when no other number is nearer.
    pub fn weight_quantile(&self, weight: Weight, chance: f64) -> f64 {
        if !(chance > 0.0 && chance < 1.0) {
            return if (0.0..=1.0).contains(&chance) { chance } else { f64::NAN };
        }
        // At a fixed alpha, the first weight's tail is a straight line on these scales.
        let at = |u: f64| -(-u.exp()).exp_m1();
        let scale = |tail: f64| (-tail.clamp(1e-300, 1.0 - f64::EPSILON).ln()).ln();
        let typical = alpha_at(self.rule.nodes[0].0) / if weight == Weight::First { 1.0 } else { 2.0 };
        let target = (-(-chance).ln_1p()).ln();
        let within = LEAST_THRESHOLD.ln()..=3.6;
        let search = Search { start: target - typical.ln(), step: 0.3, within, tolerance: 1e-10 };
        search.root(|u| scale(self.weight_tail(weight, at(u))) - target).map_or_else(|end| f64::from(end > 0.0), at)
    }

    /// The mean and variance of a weight.
    pub fn weight_moments(&self, weight: Weight) -> Moments {
        self.mixed(|alpha| {
            let share = 1.0 / (1.0 + alpha);
            let [mean, square] = match weight {
                Weight::First => [share, 2.0 * share / (2.0 + alpha)],
                Weight::Largest => JUMPS.iter().fold([0.0; 2], |[mean, square], &[size, exceeding, mass]| {
                    let term = mass * (-alpha * exceeding).exp();
                    [mean + term, square + term * size * share]
                }),
            };
            Moments { mean, variance: (square - mean * mean).max(0.0) }
        })
    }
}

/// Smaller thresholds count as this one.
const LEAST_THRESHOLD: f64 = 1e-30;

/// A rule over the size `y` of a gamma process's largest jump: `y`, `E1(y)` and the mass of `exp(-y)`.
static JUMPS: LazyLock<Vec<[f64; 3]>> = LazyLock::new(|| {
    const STEP: f64 = 0.35;
    let node = |v: f64| {
        let squeeze = (-v - 2.0).exp();
        let size = (v - squeeze).exp().ln_1p();
        let mass = STEP * (1.0 + squeeze) * -(-size).exp_m1() * (-size).exp();
        [size, scaled_exponential_integral(size.into()).re * (-size).exp(), mass]
    };
    (-16..130).map(|i| node(f64::from(i) * STEP)).collect()
});

/// P(largest > threshold) over P(first > threshold), at a fixed alpha. It lies between 1 and `1 / threshold`.
fn largest_over_first(alpha: f64, threshold: f64, series: &mut Vec<f64>) -> f64 {
    let pieces = 1.0 / threshold;
    if alpha > 20.0 && pieces > 8.0 {
        by_laplace_inversion(alpha, pieces)
    } else if pieces > (12.0 + 2.0 * alpha).min(40.0) {
        // So few sticks cannot all be so small: the chance is under 1e-15.
        (-alpha * (-threshold).ln_1p()).exp()
    } else {
        by_inclusion_exclusion(alpha, threshold, series)
    }
}

/// Sums over the sets of k weights that all exceed the threshold.
///
/// With `z = 1 / threshold - k`, their mean number is `(1 - k threshold)^(alpha - 1)` times a power series in
/// `z / (1 + z)`. The delay equation of the largest weight gives its coefficients, all positive, from those for k - 1.
fn by_inclusion_exclusion(alpha: f64, threshold: f64, series: &mut Vec<f64>) -> f64 {
    series.clear();
    let (mut total, mut sign, mut k) = (0.0, 1.0, 1.0);
    while k * threshold < 1.0 {
        let room = 1.0 - k * threshold;
        let w = room / (room + threshold);
        let length = (k + 2.0 - (32.0 + k) / w.ln()) as usize;
        series.resize(length, 0.0);
        if k == 1.0 {
            series[0] = 1.0;
        }
        let (mut below, mut coefficient, mut power, mut sum) = (0.0, 0.0, 1.0, 0.0);
        for (n, slot) in (0..).map(f64::from).zip(series.iter_mut()) {
            below += std::mem::replace(slot, coefficient);
            let scale = 1.0 / (k * (alpha + n));
            coefficient = alpha * below * scale + (k - 1.0) * n * scale * coefficient;
            power *= w;
            sum += coefficient * power;
        }
        let term = sum / room * (alpha * (-(k - 1.0) * threshold / (1.0 - threshold)).ln_1p()).exp();
        total += sign * term;
        if term < 1e-15 * total.abs() {
            break;
        }
        (sign, k) = (-sign, k + 1.0);
    }
    total
}

/// With `s = 1 / threshold`, `s^(alpha - 1) P(largest > 1 / s) / Gamma(alpha)` has the Laplace transform
/// `p^-alpha (1 - exp(-alpha E1(p)))`. It is inverted on the line through its saddle point, and divided by the inverse
/// of `p^-alpha exp(-p)` on the same nodes, which cancels the large constants.
fn by_laplace_inversion(alpha: f64, pieces: f64) -> f64 {
    let saddle = alpha / (pieces - 1.0);
    let step = TAU / (8.0 * alpha.sqrt() + 25.0);
    let (mut largest, mut first) = (0.0, 0.0);
    for y in (0..).map(|i| (f64::from(i) + 0.5) * step) {
        let size = (-0.5 * alpha * (y * y).ln_1p()).exp();
        if size < 1e-13 {
            break;
        }
        let turn = if y < 1e-3 { y.powi(3) * (1.0 / 3.0 - 0.2 * y * y) } else { y - y.atan() };
        let (kernel, p) = (Complex64::from_polar(size, alpha * turn), Complex64::new(saddle, saddle * y));
        let scaled = alpha * scaled_exponential_integral(p);
        let exceeding = scaled * (-p).exp();
        let any = if exceeding.norm_sqr() < 1e-8 {
            1.0 - exceeding * (0.5 - exceeding / 6.0)
        } else {
            (1.0 - (-exceeding).exp()) / exceeding
        };
        largest += (kernel * scaled * any).re;
        first += kernel.re;
    }
    largest / first * pieces / (pieces - 1.0)
}
