//! What a prior implies, as numbers and in plain words.

use serde::Serialize;

use super::{AlphaPrior, ClusterPmf, Moments, PriorLaw, Weight};
use crate::words::{figure, percent, share, significant};

/// Dominance is high when the first weight's chance of exceeding a half is above this.
pub(super) const HIGH_DOMINANCE: f64 = 0.4;

/// The law of the count in brief.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Clusters {
    /// The mean.
    pub mean: f64,
    /// The variance.
    pub variance: f64,
    /// The chance of one cluster.
    pub p_one: f64,
    /// The likeliest count.
    pub mode: usize,
    /// The 5% quantile.
    pub q5: usize,
    /// The median.
    pub median: usize,
    /// The 95% quantile.
    pub q95: usize,
}

impl Clusters {
    /// Sums up a distribution with these moments.
    pub fn new(pmf: &ClusterPmf, Moments { mean, variance }: Moments) -> Self {
        let [q5, median, q95] = [0.05, 0.5, 0.95].map(|level| pmf.quantile(level));
        Self { mean, variance, p_one: pmf.cdf(1), mode: pmf.mode(), q5, median, q95 }
    }
}

/// The laws of the weights in brief.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Weights {
    /// The share of the population past which a cluster dominates.
    pub threshold: f64,
    /// The chance that the largest weight exceeds it.
    pub p_largest: f64,
    /// The chance that the first weight exceeds it.
    pub p_first: f64,
    /// The median of the largest weight.
    pub largest_median: f64,
    /// Its mean.
    pub largest_mean: f64,
    /// The mean of the first weight, which is also the chance that two units share a cluster.
    pub first_mean: f64,
    /// Whether the first weight's chance of exceeding a half is above 0.4.
    pub high_dominance: bool,
}

/// What a prior implies.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Description {
    /// The prior.
    pub prior: AlphaPrior,
    /// The number of units.
    pub units: usize,
    /// The count.
    pub clusters: Clusters,
    /// The weights.
    pub weights: Weights,
    /// The sum of the squared weights.
    pub co_clustering: Moments,
}

impl Description {
    /// Describes a prior, with the weights' tails at this threshold.
    pub fn new(law: &PriorLaw, threshold: f64) -> Self {
        let co_clustering = law.co_clustering();
        let weights = Weights {
            threshold,
            p_largest: law.weight_tail(Weight::Largest, threshold),
            p_first: law.weight_tail(Weight::First, threshold),
            largest_median: law.weight_quantile(Weight::Largest, 0.5),
            largest_mean: law.weight_moments(Weight::Largest).mean,
            first_mean: co_clustering.mean,
            high_dominance: law.weight_tail(Weight::First, 0.5) > HIGH_DOMINANCE,
        };
        let clusters = Clusters::new(&law.cluster_pmf(0.04), law.cluster_moments());
        Self { prior: law.prior(), units: law.units(), clusters, weights, co_clustering }
    }

    /// The description in plain words.
    pub fn findings(&self) -> Vec<String> {
        let Self { units, clusters, weights, .. } = self;
        let mut lines = vec![
            format!(
                "Among {units} units it expects {} clusters (sd {}). The likeliest number is {}, with a 90% range of {} to {}.",
                figure(clusters.mean),
                significant(clusters.variance.sqrt(), 3),
                clusters.mode,
                clusters.q5,
                clusters.q95
            ),
            format!(
                "This prior also gives {} chance that one cluster holds over {} the population.",
                with_article(&percent(weights.p_largest)),
                share(weights.threshold)
            ),
            format!(
                "The largest cluster typically holds {} of the population, and two units share a cluster {} of the time.",
                percent(weights.largest_median),
                percent(weights.first_mean)
            ),
        ];
        if weights.high_dominance {
            lines.push("Dominance is high: more than 40% of the time, a random unit's cluster holds over half.".into());
        }
        lines
    }

    /// The prior and what it implies, for a methods section.
    pub fn methods(&self) -> String {
        let Self { prior, units, clusters, weights, .. } = self;
        let setting = match prior {
            AlphaPrior::Fixed(_) => format!("was fixed at {prior}"),
            _ => format!("had a {prior} prior"),
        };
        format!(
            "The concentration of the Dirichlet process {setting}. Among {units} units, this implies a number of occupied \
             clusters with mean {} and variance {} (5% and 95% quantiles {} and {}). The prior probability of exceeding {} \
             is {} for the largest weight of the population, and {} for the first, size-biased, weight. These values were \
             computed with Stickbreak {}.",
            figure(clusters.mean),
            figure(clusters.variance),
            clusters.q5,
            clusters.q95,
            weights.threshold,
            significant(weights.p_largest, 3),
            significant(weights.p_first, 3),
            env!("CARGO_PKG_VERSION")
        )
    }
}

/// "a 64%", "an 80%" or "an over 99.9%".
fn with_article(chance: &str) -> String {
    let opens_with_a_vowel = ["8", "11%", "18%", "over", "under"].iter().any(|start| chance.starts_with(start));
    format!("{} {chance}", if opens_with_a_vowel { "an" } else { "a" })
}
