//! A prior on alpha for a number of units, and averages under it.

use serde::Serialize;

use super::AlphaPrior;
use super::given::{Count, alpha_at, ln_one_cluster, ln_scaled_stirling};
use crate::Result;
use crate::numerics::panels::{Outline, Panels};
use crate::numerics::random::Random;
use crate::numerics::solve::Search;
use crate::numerics::tabulate::tabulate;

/// The widest panel in log alpha that resolves the count's laws.
pub(super) const WIDTH: f64 = 2.8;
/// Log alpha is searched over this range.
pub(super) const LN_ALPHAS: std::ops::RangeInclusive<f64> = -740.0..=740.0;
/// A draw of alpha is at least this, so that its log and its reciprocal are finite.
pub(super) const LEAST_ALPHA: f64 = 1e-300;

/// A mean and a variance.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Moments {
    /// The mean.
    pub mean: f64,
    /// The variance.
    pub variance: f64,
}

/// Everything that a prior on alpha implies for a number of units.
#[derive(Debug, Clone)]
pub struct PriorLaw {
    prior: AlphaPrior,
    units: usize,
    /// The log of the alpha at which the prior is cut off.
    upper: f64,
    /// The rule for averages over log alpha.
    pub(super) rule: Panels,
}

impl PriorLaw {
    /// The laws under a prior, which must be proper.
    pub fn new(prior: AlphaPrior, units: usize) -> Result<Self> {
        Ok(Self::below(prior.checked(units)?, units, f64::INFINITY))
    }

    /// The laws under a checked prior, given that log alpha is at most `upper`.
    pub(super) fn below(prior: AlphaPrior, units: usize, upper: f64) -> Self {
        let mut law = Self { prior, units, upper, rule: Panels::point(0.0, 0.0) };
        law.rule = match prior {
            AlphaPrior::Gamma { shape, rate } => law.panels(|_| 0.0, shape.ln() - rate.ln(), WIDTH),
            _ => law.tilted(|_| 0.0, WIDTH),
        };
        law
    }

    /// The prior.
    pub fn prior(&self) -> AlphaPrior {
        self.prior
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.units
    }

    fn panels(&self, ln_tilt: impl Fn(f64) -> f64, peak: f64, width: f64) -> Panels {
        let (ln_prior, peak) = (self.prior.ln_density_of_log(self.units), peak.min(self.upper));
        let detail = [peak.min(0.0) - 2.0, peak.max(10.0) + 30.0];
        Panels::new(|x| ln_prior(x) + ln_tilt(x), Outline { peak, upper: self.upper, detail, width })
    }

    /// The rule for the prior times a factor, whose log is given as a function of log alpha.
    pub(super) fn tilted(&self, ln_tilt: impl Fn(f64) -> f64, width: f64) -> Panels {
        let (start, step) = match self.prior {
            AlphaPrior::Fixed(alpha) => return Panels::point(alpha.ln(), ln_tilt(alpha.ln())),
            AlphaPrior::Gamma { shape, rate } => ((shape.ln() - rate.ln()).min(30.0), 1.0 / (1.0 + shape).sqrt()),
            _ => (0.0, 1.0),
        };
        let ln_prior = self.prior.ln_density_of_log(self.units);
        let within = *LN_ALPHAS.start()..=self.upper.clamp(*LN_ALPHAS.start(), *LN_ALPHAS.end());
        let (peak, _) = Search { start, step, within, tolerance: 1e-4 * step }.minimum(|x| -ln_prior(x) - ln_tilt(x));
        self.panels(ln_tilt, peak, width)
    }

    /// The mean of a function of alpha. It must be smooth in log alpha, and settle down at both ends.
    pub fn mean(&self, f: impl Fn(f64) -> f64) -> f64 {
        self.rule.mean(|x| f(alpha_at(x)))
    }

    /// The mean and variance of a quantity, from those that it has at each alpha.
    pub(super) fn mixed(&self, given: impl Fn(f64) -> Moments) -> Moments {
        let parts: Vec<_> = self.rule.nodes.iter().map(|&(x, weight)| (given(alpha_at(x)), weight)).collect();
        let mean = parts.iter().map(|(part, weight)| weight * part.mean).sum();
        let spread = |part: &Moments| part.variance + f64::powi(part.mean - mean, 2);
        Moments { mean, variance: parts.iter().map(|(part, weight)| weight * spread(part)).sum() }
    }

    /// The density of alpha. A fixed alpha has none, and gives NaN.
    pub fn alpha_density(&self, alpha: f64) -> f64 {
        match self.prior {
            AlphaPrior::Fixed(_) => f64::NAN,
            _ if alpha <= 0.0 || alpha.ln() > self.upper || alpha.is_infinite() => 0.0,
            prior => (prior.ln_density_of_log(self.units)(alpha.ln()) - self.rule.ln_integral).exp() / alpha,
        }
    }

    /// The chance that alpha is at most this value.
    pub fn alpha_cdf(&self, alpha: f64) -> f64 {
        match self.prior {
            _ if alpha.is_nan() => f64::NAN,
            AlphaPrior::Fixed(fixed) => f64::from(fixed <= alpha),
            _ if alpha <= 0.0 => 0.0,
            prior => {
                let part = Self::below(prior, self.units, alpha.ln().min(self.upper));
                (part.rule.ln_integral - self.rule.ln_integral).exp().clamp(0.0, 1.0).max(0.0)
            }
        }
    }

    /// The quantile of alpha.
    pub fn alpha_quantile(&self, chance: f64) -> f64 {
        match self.prior {
            _ if !(0.0..=1.0).contains(&chance) => f64::NAN,
            AlphaPrior::Fixed(alpha) => alpha,
            _ if chance == 0.0 => 0.0,
            _ if chance == 1.0 => self.upper.exp(),
            _ => {
                let search = Search { start: self.rule.nodes[0].0, step: 1.0, within: LN_ALPHAS, tolerance: 1e-12 };
                search.root(|x| self.alpha_cdf(x.exp()) - chance).unwrap_or_else(|end| end * 2.0).exp()
            }
        }
    }

    /// The mean of alpha, which may be infinite.
    pub fn alpha_mean(&self) -> f64 {
        match (self.prior, self.upper.is_finite()) {
            (AlphaPrior::Fixed(alpha), _) => alpha,
            (AlphaPrior::Gamma { shape, rate }, false) => shape / rate,
            (AlphaPrior::Jeffreys, false) => f64::INFINITY,
            (AlphaPrior::StirlingGamma { a, b, m: Some(m) }, false) if a + 1.0 >= b * m as f64 => f64::INFINITY,
            _ => (self.tilted(|x| x, WIDTH).ln_integral - self.rule.ln_integral).exp(),
        }
    }

    /// A draw of alpha.
    pub fn draw_alpha(&self, random: &mut Random) -> f64 {
        self.draw_from(&self.rule, |_| 0.0, random)
    }

    fn draw_from(&self, rule: &Panels, ln_tilt: impl Fn(f64) -> f64, random: &mut Random) -> f64 {
        if let AlphaPrior::Fixed(alpha) = self.prior {
            return alpha;
        }
        let ln_prior = self.prior.ln_density_of_log(self.units);
        rule.draw(|x| ln_prior(x) + ln_tilt(x), random).exp().clamp(LEAST_ALPHA, f64::MAX)
    }

    /// Makes independent draws of alpha given the count.
    pub fn alpha_given_clusters(&self, clusters: usize) -> impl Fn(&mut Random) -> f64 {
        let ln_likelihood = ln_likelihood(clusters, self.units);
        let rule = self.tilted(ln_likelihood, WIDTH);
        move |random| self.draw_from(&rule, ln_likelihood, random)
    }

    /// The mean and variance of the count.
    pub fn cluster_moments(&self) -> Moments {
        let extra = self.mixed(|alpha| {
            let count = Count::given(alpha, self.units);
            Moments { mean: count.extra, variance: count.variance }
        });
        Moments { mean: 1.0 + extra.mean, ..extra }
    }

    /// The log chance of one partition with this many clusters, less the terms that no prior changes.
    ///
    /// Its difference between two priors is the log ratio of their chances of that count.
    pub fn ln_partition_weight(&self, clusters: usize) -> f64 {
        self.tilted(ln_likelihood(clusters, self.units), WIDTH).ln_integral - self.rule.ln_integral
    }

    /// The log chance of exactly this many clusters. It keeps its relative precision far into the tails.
    pub fn ln_cluster_chance(&self, clusters: usize) -> f64 {
        if !(1..=self.units).contains(&clusters) {
            return f64::NEG_INFINITY;
        }
        (ln_scaled_stirling(self.units, clusters) + self.ln_partition_weight(clusters)).min(0.0)
    }

    /// The chances of 1, 2, ... clusters, until they hold the mode and all but `tail` of the mass.
    pub fn cluster_pmf(&self, tail: f64) -> ClusterPmf {
        self.cluster_pmf_to(self.units, tail)
    }

    /// The same, but no further than `last` clusters.
    pub fn cluster_pmf_to(&self, last: usize, tail: f64) -> ClusterPmf {
        let (mut chances, mut left, mut highest) = (Vec::new(), 1.0, 0.0_f64);
        while chances.len() < last.min(self.units) && left > tail.min(highest) {
            let done = chances.len();
            let end = (done + if done < 64 { 1 } else { done / 2 }).min(last).min(self.units) + 1;
            // The terms of a log chance grow with the count, and so does their rounding error.
            let rounding = 2e-11 + 3e-14 * end as f64;
            let tolerance = |ln_chance: f64| if ln_chance < -800.0 { 1.0 } else { rounding };
            tabulate(done + 1..end, &|k| self.ln_cluster_chance(k), &tolerance, &mut chances);
            for chance in &mut chances[done..] {
                *chance = chance.exp();
                (left, highest) = (left - *chance, highest.max(*chance));
            }
            if left < rounding && chances[end - 2] * (self.units as f64) < tail {
                break;
            }
        }
        let mut beyond = left.max(0.0);
        while let Some(chance) = chances.pop_if(|chance| beyond + *chance < tail.min(highest)) {
            beyond += chance;
        }
        ClusterPmf(chances)
    }

    /// The chance that two units share a cluster: its mean and variance over populations.
    pub fn co_clustering(&self) -> Moments {
        self.mixed(|alpha| {
            let mean = 1.0 / (1.0 + alpha);
            Moments { mean, variance: 2.0 * alpha * mean * mean / ((2.0 + alpha) * (3.0 + alpha)) }
        })
    }
}

/// The log likelihood of log alpha given the count.
pub(super) fn ln_likelihood(clusters: usize, units: usize) -> impl Fn(f64) -> f64 + Copy {
    move |x| (clusters as f64 - 1.0) * x + ln_one_cluster(x, units)
}

/// The chances of 1, 2, ... clusters. A negligible tail may be left off.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClusterPmf(pub Vec<f64>);

impl ClusterPmf {
    /// The chance of at most this many clusters.
    pub fn cdf(&self, clusters: usize) -> f64 {
        self.0.iter().take(clusters).fold(0.0, |sum, chance| sum + chance).min(1.0)
    }

    /// The least count whose distribution function reaches this chance.
    pub fn quantile(&self, chance: f64) -> usize {
        let mut sum = 0.0;
        let reaches = |term: &f64| {
            sum += term;
            sum >= chance * (1.0 - 1e-12)
        };
        self.0.iter().position(reaches).map_or(self.0.len(), |index| index + 1)
    }

    /// The likeliest count, or the least of those that tie.
    pub fn mode(&self) -> usize {
        let highest = self.0.iter().copied().fold(0.0, f64::max);
        1 + self.0.iter().position(|&chance| chance >= highest * (1.0 - 1e-12)).unwrap_or(0)
    }

    /// The mean and variance of the chances that are listed.
    pub fn moments(&self) -> Moments {
        let average = |f: &dyn Fn(f64) -> f64| self.0.iter().zip(1..).map(|(p, k)| p * f(f64::from(k))).sum::<f64>();
        let mean = average(&|k| k);
        Moments { mean, variance: average(&|k| (k - mean).powi(2)) }
    }
}
