//! The count under a mixture of finite mixtures (Miller and Harrison 2018).

use libm::lgamma;
use serde::{Deserialize, Serialize};

use super::{AlphaPrior, ClusterPmf};
use crate::{Result, limits, require};

/// The family of the prior on the number of components.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Components {
    /// Geometric on 1, 2, ...
    #[default]
    Geometric,
    /// One more than a Poisson
    Poisson,
}

impl Components {
    /// The log of the chance of so many components, under the member with this mean.
    pub(super) fn ln_chance(self, mean: f64, count: f64) -> f64 {
        let (extra, more) = (mean - 1.0, count - 1.0);
        match self {
            Self::Geometric => more * (extra / mean).ln() - mean.ln(),
            Self::Poisson => more * extra.ln() - extra - lgamma(count),
        }
    }

    /// The chances of 1, 2, ... components under the member with this mean, until they are negligible.
    pub fn chances(self, mean: f64) -> Result<Vec<f64>> {
        require!(
            mean > 1.0 && mean <= 200.0,
            "the mean number of components must be above 1 and at most 200, not {mean}"
        );
        let chance = |more: f64| self.ln_chance(mean, more + 1.0).exp();
        Ok((0..).map(f64::from).take_while(|&more| more < mean || chance(more) > 1e-16).map(chance).collect())
    }
}

/// The chance that one component holds over half of the population, given the chances of 1, 2, ... components.
pub fn finite_mixture_majority(components: &[f64], dirichlet: f64) -> f64 {
    // At most one weight can pass a half, and each is a Beta.
    let given = |count: f64| {
        statrs::function::beta::checked_beta_reg((count - 1.0) * dirichlet, dirichlet, 0.5)
            .map_or(1.0, |each| count * each)
    };
    (1..).zip(components).map(|(count, chance)| chance * given(f64::from(count))).sum()
}

/// The chances of 1, 2, ... occupied clusters, given those of 1, 2, ... components with symmetric Dirichlet weights.
pub fn finite_mixture_pmf(units: usize, components: &[f64], dirichlet: f64) -> Result<ClusterPmf> {
    AlphaPrior::default().checked(units)?;
    require!((1e-6..=1e6).contains(&dirichlet), "the Dirichlet parameter must lie from 1e-6 to 1e6, not {dirichlet}");
    let most = components.len().min(units);
    require!(
        units * most <= limits::FINITE_MIXTURE_WORK,
        "{units} units and up to {most} components are too many for a finite mixture; their product may be {}",
        limits::FINITE_MIXTURE_WORK
    );
    // With C(n, k) the total weight of the partitions of n units into k blocks, `ratios[k - 1]` is C(n, k - 1) / C(n, k).
    let (mut ratios, mut growth) = (vec![0.0], Vec::new());
    for n in 1..units {
        growth.clear();
        growth.extend((1..).zip(&ratios).map(|(k, ratio)| n as f64 + dirichlet * (f64::from(k) + ratio)));
        ratios.iter_mut().skip(1).zip(growth.windows(2)).for_each(|(ratio, pair)| *ratio *= pair[0] / pair[1]);
        if ratios.len() < most {
            ratios.push(growth[n - 1] / dirichlet);
        }
    }
    let ln_rising = |from: f64| lgamma(from + units as f64) - lgamma(from);
    let mut chances = vec![0.0; most];
    for (count, chance) in (1..).map(f64::from).zip(components) {
        let mut ln_term = chance.ln() + ln_rising(dirichlet) - ln_rising(dirichlet * count);
        for (k, (slot, ratio)) in chances.iter_mut().zip(&ratios).take(count as usize).enumerate() {
            ln_term += ((count - k as f64) / if k == 0 { 1.0 } else { *ratio }).ln();
            *slot += ln_term.exp();
        }
    }
    Ok(ClusterPmf(chances))
}
