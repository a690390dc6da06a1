//! What an effect measures, and how it is worked out from the summary of two arms.
//!
//! The estimates and their large-sample variances are those of metafor's `escalc` under its defaults.

use serde::{Deserialize, Serialize};

use super::laws::Words;

/// The effect that compares two arms, or that a correlation stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Odds ratio; counts have the exact conditional likelihood
    Or,
    /// Risk ratio
    Rr,
    /// Risk difference
    Rd,
    /// Incidence rate ratio; counts have the exact conditional likelihood
    Irr,
    /// Standardised mean difference (Hedges' g)
    Smd,
    /// Mean difference
    Md,
    /// Correlation, pooled as Fisher's z
    Zcor,
    /// A hazard ratio, which comes only as an estimate.
    #[cfg_attr(feature = "clap", value(skip))]
    Hr,
    /// A ratio of some kind that the table does not name.
    #[cfg_attr(feature = "clap", value(skip))]
    Ratio,
    /// Observed events over expected ones.
    #[cfg_attr(feature = "clap", value(skip))]
    Oe,
}

impl Measure {
    /// Whether it is pooled as its log.
    pub fn is_ratio(self) -> bool {
        !matches!(self, Self::Rd | Self::Smd | Self::Md | Self::Zcor)
    }

    /// Its name and the plural of that, on its natural scale and then on the one that is modelled.
    pub fn names(self) -> [[&'static str; 2]; 2] {
        macro_rules! logged {
            ($name:literal) => {
                [[$name, concat!($name, "s")], [concat!("log ", $name), concat!("log ", $name, "s")]]
            };
        }
        match self {
            Self::Or => logged!("odds ratio"),
            Self::Rr => logged!("risk ratio"),
            Self::Irr => logged!("rate ratio"),
            Self::Hr => logged!("hazard ratio"),
            Self::Ratio => logged!("ratio"),
            Self::Oe => logged!("observed-to-expected ratio"),
            Self::Rd => [["risk difference", "risk differences"]; 2],
            Self::Smd => [["standardised mean difference", "standardised mean differences"]; 2],
            Self::Md => [["mean difference", "mean differences"]; 2],
            Self::Zcor => [["correlation", "correlations"], ["Fisher's z", "Fisher's z"]],
        }
    }

    /// The words of a law, with this measure named in them.
    pub(crate) fn named_in(self, words: Words) -> Words {
        let [theta, thetas] = self.names()[1];
        Words { theta, thetas, scale: theta, ..words }
    }
}

/// Each arm's events and size, with half an event added to all four cells if any is empty.
fn corrected([a, b, c, d]: [f64; 4]) -> [f64; 4] {
    let added = if [a, b, c, d].contains(&0.0) { 0.5 } else { 0.0 };
    [a + added, a + b + 2.0 * added, c + added, c + d + 2.0 * added]
}

/// The log risk ratio and its variance, from the cells of a two-by-two table.
pub fn log_risk_ratio(cells: [f64; 4]) -> [f64; 2] {
    let [a, first, c, second] = corrected(cells);
    [(a / first).ln() - (c / second).ln(), 1.0 / a - 1.0 / first + 1.0 / c - 1.0 / second]
}

/// The risk difference and its variance, likewise.
pub fn risk_difference(cells: [f64; 4]) -> [f64; 2] {
    let [a, first, c, second] = corrected(cells);
    let [p, q] = [a / first, c / second];
    [p - q, p * (1.0 - p) / first + q * (1.0 - q) / second]
}

/// The mean difference and its variance, from each arm's mean, standard deviation and size.
pub fn mean_difference([m1, sd1, n1, m2, sd2, n2]: [f64; 6]) -> [f64; 2] {
    [m1 - m2, sd1 * sd1 / n1 + sd2 * sd2 / n2]
}

/// The standardised mean difference with its exact correction for bias, and its variance (Hedges 1981).
pub fn hedges_g([m1, sd1, n1, m2, sd2, n2]: [f64; 6]) -> [f64; 2] {
    let degrees = n1 + n2 - 2.0;
    let pooled = (((n1 - 1.0) * sd1 * sd1 + (n2 - 1.0) * sd2 * sd2) / degrees).sqrt();
    let correction = (libm::lgamma(degrees / 2.0) - libm::lgamma((degrees - 1.0) / 2.0)).exp() / (degrees / 2.0).sqrt();
    let g = correction * (m1 - m2) / pooled;
    [g, 1.0 / n1 + 1.0 / n2 + g * g / (2.0 * (n1 + n2))]
}

/// Fisher's z and its variance, from a correlation and its sample size.
pub fn fisher_z([correlation, size]: [f64; 2]) -> [f64; 2] {
    [correlation.atanh(), 1.0 / (size - 3.0)]
}
