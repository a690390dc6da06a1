//! The prior on alpha as a fit uses it: cut off at the limit on alpha.

use super::law::{LEAST_ALPHA, PriorLaw, ln_likelihood};
use super::{AlphaPrior, Weight};
use crate::numerics::random::{self, Random};
use crate::words::{figure, percent, significant};
use crate::{Result, limits, require};

/// A prior on alpha, given that alpha is at most [`limits::ALPHA`].
#[derive(Debug, Clone)]
pub struct FitPrior {
    law: PriorLaw,
    mass_cut: f64,
}

impl FitPrior {
    /// Cuts a prior off at the limit. It is refused if next to nothing is left.
    pub fn new(prior: AlphaPrior, units: usize) -> Result<Self> {
        let whole = PriorLaw::new(prior, units)?;
        let kept = whole.alpha_cdf(limits::ALPHA);
        require!(kept >= 1e-3, "a fit needs alpha to be at most {}, which the prior {prior} rules out", limits::ALPHA);
        let mass_cut = if kept > 1.0 - 1e-12 { 0.0 } else { 1.0 - kept };
        Ok(Self { law: PriorLaw::below(whole.prior(), units, limits::ALPHA.ln()), mass_cut })
    }

    /// The prior before it was cut.
    pub fn prior(&self) -> AlphaPrior {
        self.law.prior()
    }

    /// The laws under the prior as cut.
    pub fn law(&self) -> &PriorLaw {
        &self.law
    }

    /// The chance that the whole prior gives to an alpha past the limit.
    pub fn mass_cut(&self) -> f64 {
        self.mass_cut
    }

    /// A draw of alpha.
    pub fn draw(&self, random: &mut Random) -> f64 {
        self.law.draw_alpha(random).min(limits::ALPHA)
    }

    /// The log density of alpha, up to a constant. A fixed alpha gives zero at its value.
    pub fn ln_density(&self, alpha: f64) -> f64 {
        match self.prior() {
            AlphaPrior::Fixed(fixed) if alpha == fixed => 0.0,
            AlphaPrior::Fixed(_) => f64::NEG_INFINITY,
            prior if alpha > 0.0 && alpha <= limits::ALPHA => {
                prior.ln_density_of_log(self.law.units())(alpha.ln()) - alpha.ln()
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// A reversible update of alpha given the count.
    pub fn draw_given_clusters(&self, clusters: usize, current: f64, random: &mut Random) -> f64 {
        let units = self.law.units();
        let proposed = match self.prior() {
            AlphaPrior::Fixed(alpha) => alpha,
            // The likelihood is alpha^(K - 1) times the mean of eta^alpha under a Beta(1, J - 1), up to a constant.
            // As in Escobar and West (1995), alpha is then a Gamma given eta.
            AlphaPrior::Gamma { shape, rate } => {
                let others = if units > 1 { random::gamma(random, (units - 1) as f64) } else { 0.0 };
                let minus_ln_eta = (others / random::gamma(random, current + 1.0)).ln_1p();
                random::gamma(random, shape + (clusters - 1) as f64) / (rate + minus_ln_eta)
            }
            prior => {
                let (ln_prior, ln_likelihood) = (prior.ln_density_of_log(units), ln_likelihood(clusters, units));
                let allowed = LEAST_ALPHA.ln()..=limits::ALPHA.ln();
                let ln_density =
                    |x| if allowed.contains(&x) { ln_prior(x) + ln_likelihood(x) } else { f64::NEG_INFINITY };
                random::slice(random, current.ln(), 4.0 / (clusters as f64).sqrt(), ln_density).exp()
            }
        };
        if proposed <= limits::ALPHA { proposed.max(LEAST_ALPHA) } else { current }
    }

    /// The chances of 1, 2, ... clusters, until less than 1e-7 is left.
    pub fn cluster_pmf(&self) -> Vec<f64> {
        self.law.cluster_pmf(1e-7).0
    }

    /// One line on what the prior says of the count and of the largest weight.
    pub fn implied(&self) -> String {
        let count = self.law.cluster_moments();
        let cut = match self.mass_cut {
            mass if mass < 1e-6 => String::new(),
            mass => {
                format!(" It is cut off at alpha = {}, which removes {}% of it.", limits::ALPHA, figure(100.0 * mass))
            }
        };
        format!(
            "The prior {} expects {} clusters (sd {}); the chance that one holds over half the population is {}.{cut}",
            self.prior(),
            significant(count.mean, 3),
            significant(count.variance.sqrt(), 2),
            percent(self.law.weight_tail(Weight::Largest, 0.5)),
        )
    }
}
