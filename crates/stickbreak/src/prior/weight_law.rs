//! The law of a population's weights, as a fit uses it.
//!
//! As a set of atoms, each law has a density of the form c(atoms) times the product of weight^(power - 1). That is all
//! that the population's moves need to know of it.

use std::sync::OnceLock;

use libm::lgamma;
use serde::{Deserialize, Serialize};

use super::{AlphaPrior, ClusterPmf, Components, FitPrior, finite_mixture_pmf};
use crate::numerics::random::{Random, pick};
use crate::words::{figure, significant};
use crate::{Result, limits};

/// A law of the weights, as numbers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WeightPrior {
    /// A Dirichlet process, with this prior on alpha.
    Process(AlphaPrior),
    /// A mixture of finite mixtures (Miller and Harrison 2018).
    Finite {
        /// The family of the prior on the number of components.
        components: Components,
        /// Its mean.
        mean: f64,
        /// The parameter of the symmetric Dirichlet weights.
        dirichlet: f64,
    },
    /// All the weight is on one atom.
    OneAtom,
}

impl std::fmt::Display for WeightPrior {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Process(prior) => prior.fmt(out),
            Self::Finite { mean, .. } => write!(out, "mfm:{}", figure(*mean)),
            Self::OneAtom => out.write_str("one normal"),
        }
    }
}

/// A [`WeightPrior`] at some number of units.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each is described as a variant of WeightPrior")]
pub enum WeightLaw {
    Process(FitPrior),
    Finite(FiniteLaw),
    OneAtom,
}

/// A mixture of finite mixtures at some number of units.
#[derive(Debug, Clone)]
pub struct FiniteLaw {
    components: Components,
    mean: f64,
    dirichlet: f64,
    units: usize,
    /// For each count of clusters, once it is needed: the chances of that many components, one more, and so on, and
    /// the log of the total that made them sum to one.
    given: Vec<OnceLock<(Vec<f64>, f64)>>,
}

impl FiniteLaw {
    /// The log of the factor c, without the weights' normalising constant.
    fn ln_count(&self, components: f64) -> f64 {
        self.components.ln_chance(self.mean, components)
            + lgamma(components + 1.0)
            + lgamma(components * self.dirichlet)
    }

    fn given(&self, clusters: usize) -> &(Vec<f64>, f64) {
        self.given[clusters.min(limits::COMPONENTS)].get_or_init(|| {
            let ln_term = |count: f64| {
                self.ln_count(count)
                    - lgamma(count - clusters as f64 + 1.0)
                    - lgamma(count * self.dirichlet + self.units as f64)
            };
            let (mut logs, mut top) = (Vec::new(), f64::MIN);
            for count in clusters..=limits::COMPONENTS.max(clusters) {
                logs.push(ln_term(count as f64));
                top = top.max(logs[count - clusters]);
                if logs[count - clusters] < top - 35.0 {
                    break;
                }
            }
            let ln_total = top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln();
            (logs.iter().map(|log| (log - ln_total).exp()).collect(), ln_total)
        })
    }

    /// The number of components, given that the units occupy so many.
    pub fn draw_components(&self, clusters: usize, random: &mut Random) -> usize {
        clusters + pick(self.given(clusters).0.iter().copied(), 1.0, random).unwrap_or(0)
    }

    fn cluster_pmf(&self) -> Result<ClusterPmf> {
        finite_mixture_pmf(self.units, &self.components.chances(self.mean)?, self.dirichlet)
    }
}

impl WeightLaw {
    /// Refuses a prior that a fit cannot use.
    pub fn new(prior: WeightPrior, units: usize) -> Result<Self> {
        Ok(match prior {
            WeightPrior::Process(alpha) => Self::Process(FitPrior::new(alpha, units)?),
            WeightPrior::Finite { components, mean, dirichlet } => {
                finite_mixture_pmf(1, &components.chances(mean)?, dirichlet)?;
                let given = vec![OnceLock::new(); units.min(limits::COMPONENTS) + 1];
                Self::Finite(FiniteLaw { components, mean, dirichlet, units, given })
            }
            WeightPrior::OneAtom => Self::OneAtom,
        })
    }

    /// Whether there can be more than one atom.
    pub fn has_clusters(&self) -> bool {
        !matches!(self, Self::OneAtom)
    }

    /// The prior on alpha, if there is one.
    pub fn process(&self) -> Option<&FitPrior> {
        if let Self::Process(prior) = self { Some(prior) } else { None }
    }

    /// The power in the density of the weights.
    pub fn power(&self) -> f64 {
        if let Self::Finite(finite) = self { finite.dirichlet } else { 0.0 }
    }

    /// A weight to that power.
    pub fn favour(&self, weight: f64) -> f64 {
        if let Self::Finite(finite) = self { weight.powf(finite.dirichlet) } else { 1.0 }
    }

    /// The sum of the Dirichlet parameters of all the weights.
    pub fn mass(&self, alpha: f64, atoms: usize) -> f64 {
        alpha + self.power() * atoms as f64
    }

    /// The factor c for one more atom than this, over that for this many.
    pub fn one_more(&self, alpha: f64, atoms: usize) -> f64 {
        match self {
            Self::Process(_) => alpha,
            Self::Finite(finite) if atoms < limits::COMPONENTS => {
                (finite.ln_count(atoms as f64 + 1.0) - finite.ln_count(atoms as f64) - lgamma(finite.dirichlet)).exp()
            }
            Self::Finite(_) | Self::OneAtom => 0.0,
        }
    }

    /// A reversible update of alpha given the count. Other laws have none.
    pub fn draw_alpha(&self, clusters: usize, current: f64, random: &mut Random) -> f64 {
        self.process().map_or(0.0, |prior| prior.draw_given_clusters(clusters, current, random))
    }

    /// The atoms that a draw usually has.
    pub fn usual_atoms(&self) -> f64 {
        match self {
            Self::Process(prior) => 20.0 * prior.law().alpha_quantile(0.5).min(limits::ALPHA),
            Self::Finite(finite) => finite.mean,
            Self::OneAtom => 1.0,
        }
    }

    /// The log of the chance of one partition with clusters of these sizes.
    pub fn ln_partition(&self, sizes: &[u32]) -> f64 {
        let blocks = sizes.iter().map(|&size| lgamma(f64::from(size) + self.power())).sum::<f64>();
        match self {
            Self::Process(prior) => {
                prior.law().ln_partition_weight(sizes.len()) - lgamma(prior.law().units() as f64) + blocks
            }
            Self::Finite(finite) => {
                finite.given(sizes.len()).1 + blocks - sizes.len() as f64 * lgamma(finite.dirichlet)
            }
            Self::OneAtom => f64::from(sizes.len() == 1).ln(),
        }
    }

    /// The chances of 1, 2, ... clusters, until next to nothing is left. None where they are too costly to work out.
    pub fn cluster_pmf(&self) -> Vec<f64> {
        match self {
            Self::Process(prior) => prior.cluster_pmf(),
            Self::Finite(finite) => finite.cluster_pmf().map_or(Vec::new(), |pmf| pmf.0),
            Self::OneAtom => vec![1.0],
        }
    }

    /// One line on what the prior says of the clusters.
    pub fn implied(&self) -> Option<String> {
        match self {
            Self::Process(prior) => Some(prior.implied()),
            Self::Finite(finite) => finite.cluster_pmf().ok().map(|pmf| pmf.moments()).map(|count| {
                format!(
                    "The prior expects {} components, of which the units occupy {} (sd {}).",
                    significant(finite.mean, 3),
                    significant(count.mean, 3),
                    significant(count.variance.sqrt(), 2)
                )
            }),
            Self::OneAtom => None,
        }
    }
}
