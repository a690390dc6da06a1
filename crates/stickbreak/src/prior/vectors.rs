//! The laws as vectorised density, distribution, quantile and random functions.

use serde::{Deserialize, Serialize};

use super::process::sticks;
use super::{AlphaPrior, PriorLaw, Weight};
use crate::numerics::random::{self, Random};

/// Something that has a law under a prior.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Quantity {
    /// The concentration
    Alpha,
    /// The number of clusters
    Clusters,
    /// The first weight
    First,
    /// The largest weight
    Largest,
}

/// A function of a law.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Function {
    /// The density, or the chance of a count
    Density,
    /// Its log
    LogDensity,
    /// The chance of at most the value
    Cdf,
    /// The chance of more than the value
    Tail,
    /// The least value whose cdf reaches the chance
    Quantile,
}

impl PriorLaw {
    /// A function of a quantity's law at each point. NaN gives NaN, as does a quantile at a chance outside 0 to 1.
    pub fn evaluate(&self, quantity: Quantity, function: Function, points: &[f64]) -> Vec<f64> {
        let each = |f: &dyn Fn(f64) -> f64| points.iter().map(|&x| if x.is_nan() { x } else { f(x) }).collect();
        let weight = if quantity == Quantity::First { Weight::First } else { Weight::Largest };
        let ln_chance = |k: f64| if k.fract() == 0.0 { self.ln_cluster_chance(k as usize) } else { f64::NEG_INFINITY };
        match (quantity, function) {
            (Quantity::Clusters, Function::Density) => each(&|k| ln_chance(k).exp()),
            (Quantity::Clusters, Function::LogDensity) => each(&ln_chance),
            (Quantity::Clusters, Function::Cdf) => {
                let sums = self.running_sums(points.iter().copied().fold(1.0, f64::max) as usize);
                each(&|k| if k >= self.units() as f64 { 1.0 } else { sums[(k as usize).min(sums.len() - 1)].min(1.0) })
            }
            (Quantity::Clusters, Function::Quantile) => {
                let sums = self.running_sums(self.units());
                each(&|chance| match chance {
                    1.0 => self.units() as f64,
                    0.0..1.0 => {
                        sums.partition_point(|&sum| sum < chance * (1.0 - 1e-12)).clamp(1, sums.len() - 1) as f64
                    }
                    _ => f64::NAN,
                })
            }
            (Quantity::Alpha, Function::Density) => each(&|alpha| self.alpha_density(alpha)),
            (Quantity::Alpha, Function::Cdf) => each(&|alpha| self.alpha_cdf(alpha)),
            (Quantity::Alpha, Function::Quantile) => each(&|chance| self.alpha_quantile(chance)),
            (Quantity::First | Quantity::Largest, Function::Tail) => each(&|at| self.weight_tail(weight, at)),
            (_, Function::Density) => each(&|at| self.weight_density(weight, at)),
            (_, Function::Quantile) => each(&|chance| self.weight_quantile(weight, chance)),
            (_, Function::Cdf) => each(&|at| 1.0 - self.weight_tail(weight, at)),
            (_, Function::Tail) => self.evaluate(quantity, Function::Cdf, points).iter().map(|cdf| 1.0 - cdf).collect(),
            (_, Function::LogDensity) => {
                self.evaluate(quantity, Function::Density, points).iter().map(|d| d.ln()).collect()
            }
        }
    }

    /// The count's distribution function at 0, 1, ..., up to `last` or until it reaches one.
    fn running_sums(&self, last: usize) -> Vec<f64> {
        let mut sums = self.cluster_pmf_to(last, 1e-14).0;
        sums.insert(0, 0.0);
        (1..sums.len()).for_each(|k| sums[k] += sums[k - 1]);
        sums
    }

    /// Independent draws of a quantity.
    pub fn draws(&self, quantity: Quantity, count: usize, random: &mut Random) -> Vec<f64> {
        if quantity == Quantity::Clusters {
            let chances: Vec<f64> = (0..count).map(|_| random::uniform(random)).collect();
            return self.evaluate(quantity, Function::Quantile, &chances);
        }
        let mut draw = || match (quantity, self.draw_alpha(random)) {
            (Quantity::First, alpha) => -(-random::exponential(random) / alpha).exp_m1(),
            (Quantity::Largest, alpha) => largest_weight(alpha, random),
            (_, alpha) => alpha,
        };
        (0..count).map(|_| draw()).collect()
    }
}

/// Breaks sticks until none that is left can be the largest, unless that would take longer than a quantile.
fn largest_weight(alpha: f64, random: &mut Random) -> f64 {
    if alpha > 300.0 {
        let law = PriorLaw::below(AlphaPrior::Fixed(alpha), 1, f64::INFINITY);
        return law.weight_quantile(Weight::Largest, random::uniform(random));
    }
    let mut largest = 0.0_f64;
    sticks(alpha, random).find(|&(weight, left)| {
        largest = largest.max(weight);
        left <= largest
    });
    largest
}
