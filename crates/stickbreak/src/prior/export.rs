//! A prior for use in other samplers.

use serde::Serialize;

use super::elicit::match_moments;
use super::given::alpha_at;
use super::options::inside_unit;
use super::{AlphaPrior, PriorLaw};
use crate::Result;
use crate::numerics::solve::Search;
use crate::words::significant;

/// A prior as a line of each modelling language.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ModelLines {
    /// For Stan.
    pub stan: String,
    /// For NIMBLE.
    pub nimble: String,
    /// For JAGS.
    pub jags: String,
    /// For PyMC, with `pymc` as `pm` and `pytensor.tensor` as `pt`.
    pub pymc: String,
}

impl PriorLaw {
    /// The prior in other languages. NIMBLE and JAGS cannot add to the log density, so where a family needs that they
    /// get the Gamma that gives the count the same mean and variance, with a comment that says so.
    pub fn model_lines(&self) -> ModelLines {
        let short = |value: f64| significant(value, 8);
        let custom = |stan: String, pymc: String| {
            let stand_in = match_moments(self.units(), self.cluster_moments()).map(|law| law.model_lines());
            let [nimble, jags] =
                stand_in.map_or(["# no equivalent".to_owned(), "# no equivalent".to_owned()], |lines| {
                    [lines.nimble, lines.jags]
                        .map(|line| format!("{line}  # a stand-in with the same mean and variance of K"))
                });
            let pymc = format!("alpha = pm.HalfFlat(\"alpha\"); pm.Potential(\"alpha_prior\", {pymc})");
            ModelLines { stan: format!("target += {stan};"), nimble, jags, pymc }
        };
        match self.prior() {
            AlphaPrior::Fixed(alpha) => {
                let alpha = short(alpha);
                let (stan, bugs) = (format!("real alpha = {alpha};"), format!("alpha <- {alpha}"));
                ModelLines { stan, nimble: bugs.clone(), jags: bugs, pymc: format!("alpha = {alpha}") }
            }
            AlphaPrior::Gamma { shape, rate } => {
                let (shape, rate) = (short(shape), short(rate));
                ModelLines {
                    stan: format!("alpha ~ gamma({shape}, {rate});"),
                    nimble: format!("alpha ~ dgamma(shape = {shape}, rate = {rate})"),
                    jags: format!("alpha ~ dgamma({shape}, {rate})"),
                    pymc: format!("alpha = pm.Gamma(\"alpha\", alpha={shape}, beta={rate})"),
                }
            }
            AlphaPrior::StirlingGamma { a, b, m } => {
                let m = m.unwrap_or(self.units());
                let written = |log: &str, ln_gamma: &str| {
                    format!("({a} - 1) * {log}(alpha) - {b} * ({ln_gamma}(alpha + {m}) - {ln_gamma}(alpha))")
                };
                custom(written("log", "lgamma"), written("pt.log", "pt.gammaln"))
            }
            AlphaPrior::Jeffreys => {
                let last = self.units().max(2) - 1;
                let written = |module: &str, i: String| {
                    let divide = if module.is_empty() { "./" } else { "/" };
                    format!("0.5 * {module}log({module}sum({i} {divide} {module}square(alpha + {i})) / alpha)")
                };
                custom(
                    written("", format!("linspaced_vector({last}, 1, {last})")),
                    written("pt.", format!("pt.arange(1, {last} + 1)")),
                )
            }
        }
    }

    /// The sticks that a blocked sampler needs, so that the chance of any unit lying on the last is at most `error`.
    ///
    /// That chance bounds the total variation between the laws of the data with and without truncation. Given alpha
    /// the last of N sticks has mean `(alpha / (1 + alpha))^(N - 1)`, and Jensen's inequality does the rest. The
    /// answer is infinite if no number up to 1e15 will do.
    pub fn truncation_level(&self, error: f64) -> Result<f64> {
        let error = inside_unit("the truncation error", error)?;
        let rule = self.tilted(|_| 0.0, 0.3);
        let bound = |breaks: f64| {
            let last_stick = |x: f64| (-breaks * alpha_at(-x).ln_1p()).exp();
            rule.mean(|x| -(self.units() as f64 * (-last_stick(x)).ln_1p()).exp_m1())
        };
        let search = Search { start: 3.0, step: 1.0, within: 0.0..=35.0, tolerance: 1e-9 };
        Ok(match search.root(|ln_breaks| (error / bound(ln_breaks.exp()).max(1e-300)).ln()) {
            Ok(ln_breaks) => ln_breaks.exp().ceil() + 1.0,
            Err(0.0) => 2.0,
            Err(_) => f64::INFINITY,
        })
    }
}
