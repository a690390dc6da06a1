//! The posterior under other priors, by reweighting the draws where that is sound and refitting where not.
//!
//! A weight is right for the partition, the occupied atoms and the parameters. Where the law of the weights or the base
//! measure has changed, alpha and the rest of each population are then drawn afresh.

mod laws;
mod power;
mod sticks;
mod versus;
mod weights;

use serde::{Deserialize, Serialize};

use super::loo::{Predictor, pareto_limit};
use crate::model::{BaseModel, Model};
use crate::numerics::random::stream;
use crate::numerics::solve::Search;
use crate::options::{Effort, Family, FitOptions};
use crate::population::{Affine, law, redraw_population};
use crate::prior::{AlphaPrior, Components, WeightLaw, WeightPrior};
use crate::record::Chain;
use crate::sampler::{Monitor, Origin};
use crate::{Error, Fit, Record, Result, message, require};
use laws::Ratios;
pub use power::{Block, Reliance, reliances};
pub use sticks::Sticks;
pub use versus::Versus;
use weights::Weights;

/// Weights with a smaller effective size are not trusted.
pub const LEAST_EFFECTIVE_SIZE: f64 = 200.0;
/// Nor are those that could put more than this on a count that the chains never reached.
pub const MOST_UNSEEN: f64 = 0.02;
/// The empirical-Bayes alpha is sought in this range.
pub const EMPIRICAL_RANGE: [f64; 2] = [0.001, 50.0];
/// The key of the random stream, apart from those of the chains and the units.
const RESAMPLING: u64 = u64::MAX - 100;

/// When to run the sampler again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Refit {
    /// When the weights cannot be trusted
    #[default]
    Auto,
    /// For every prior
    Always,
    /// For none
    Never,
}

/// How far a set of weights can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Trust {
    /// The effective size of the weights' chains, times the share of it that unequal weights leave.
    pub effective_size: f64,
    /// The mass that a count just beyond those seen would get, had it one effective draw.
    pub unseen: f64,
    /// Whether continuous weights have so heavy a tail that their effective size cannot be believed.
    pub is_heavy_tailed: bool,
}

impl Trust {
    /// Whether reweighting can stand in for a refit.
    pub fn is_enough(self) -> bool {
        self.effective_size >= LEAST_EFFECTIVE_SIZE && self.unseen <= MOST_UNSEEN && !self.is_heavy_tailed
    }
}

/// The posterior under another prior.
#[derive(Debug, Clone)]
pub struct Alternative {
    /// The draws. If they were reweighted, they are a resample that cannot be resumed, its diagnostics mean nothing,
    /// and `log_likelihood` is that of the original draws.
    pub fit: Record,
    /// The weights from the original fit.
    pub trust: Trust,
    /// Whether the sampler was run again.
    pub is_refit: bool,
}

/// The alpha with the greatest marginal likelihood.
#[derive(Debug, Clone)]
pub struct EmpiricalBayes {
    /// That alpha. It is an end of [`EMPIRICAL_RANGE`] if the likelihood rises all the way there.
    pub alpha: f64,
    /// Whether the weights that found it can be trusted.
    pub is_settled: bool,
    /// The posterior at that alpha.
    pub posterior: Alternative,
}

/// A fit's data under another prior, with no draws yet.
fn other_record(fit: &Record, versus: Versus) -> Result<Record> {
    fit.check_finished()?;
    let own = fit.model();
    let mut options = FitOptions { effort: Effort { draws: None, ..fit.options().effort }, ..fit.options().clone() };
    let family = |wanted: Family| if own.family == Family::Dp { own.family } else { wanted };
    require!(
        own.has_clusters() || matches!(versus, Versus::Power(..)),
        "a normal population has no alpha and no weights, so {versus} cannot matter"
    );
    let model = match versus {
        Versus::Alpha(prior) => {
            options.population.prior = prior.into();
            Model { family: family(Family::Dpm), weights: WeightPrior::Process(prior), ..own.clone() }
        }
        Versus::Finite(mean) => {
            let weights = WeightPrior::Finite { components: Components::default(), mean, dirichlet: 1.0 };
            Model { family: family(Family::Mfm), weights, ..own.clone() }
        }
        Versus::PitmanYor(_) => {
            require!(
                matches!(own.weights, WeightPrior::Process(_)),
                "{versus} takes its alpha from a Dirichlet process, and this run has none"
            );
            own.clone()
        }
        Versus::Power(block, power) => block
            .scaled(own, power)
            .ok_or_else(|| Error::Invalid(message!("this run has no prior on the {}", block.name())))?,
    };
    Record::new(fit.data().clone(), options, model)
}

fn weigh(fit: &Record, other: &Record, versus: Versus) -> (Weights, Trust) {
    let (logs, beyond): (Vec<f64>, _) = match versus {
        Versus::Alpha(_) | Versus::Finite(_) => {
            let mut ratios = Ratios::new(fit, other.weight_laws());
            (fit.all_draws().map(|(_, populations)| ratios.of(populations)).collect(), ratios.beyond(fit))
        }
        Versus::PitmanYor(discount) => {
            let alphas = laws::alphas(fit);
            let of_draw = |(index, (_, populations)): (usize, (_, &[crate::population::PopulationDraw]))| {
                populations
                    .iter()
                    .zip(&alphas)
                    .map(|(draw, alphas)| laws::ln_pitman_yor_ratio(&draw.sizes, alphas[index], discount))
                    .sum()
            };
            (fit.all_draws().enumerate().map(of_draw).collect(), Vec::new())
        }
        Versus::Power(..) => (power::ln_ratios(fit, other.model(), fit.all_draws()), Vec::new()),
    };
    let inverses: Vec<_> = logs.iter().map(|log| -log).collect();
    let tail = || Predictor::default().predict(&inverses, fit.chains().len()).pareto_k;
    let is_heavy_tailed = matches!(versus, Versus::PitmanYor(_) | Versus::Power(..))
        && (pareto_limit(logs.len())..f64::INFINITY).contains(&tail());
    let weights = Weights::new(logs);
    let (effective_size, unseen) =
        (weights.effective_size(fit), beyond.iter().map(|log| (log - weights.ln_mean).exp()).sum::<f64>());
    let effective_counts = fit.groups().filter_map(|group| fit.summary(&crate::record::in_group("clusters", group)));
    let effective = effective_counts.fold(inverses.len() as f64, |least, summary| least.min(summary.ess_bulk));
    (weights, Trust { effective_size, unseen: 1.0 / (1.0 + effective / unseen), is_heavy_tailed })
}

/// Takes the draws in proportion to their weights, and completes each under the other prior.
fn resample(fit: &Record, other: Record, versus: Versus, weights: &Weights) -> Result<Record> {
    let (draws, own_alphas, random) =
        (Vec::from_iter(fit.all_draws()), laws::alphas(fit), &mut stream(fit.seed(), &[RESAMPLING]));
    let likelihood = fit.variables().iter().position(|name| name == "log_likelihood").unwrap_or_default();
    let (mut chains, mut alpha_laws) = (vec![Chain::default(); fit.chains().len()], std::collections::HashMap::new());
    for (place, index) in weights.resample(random).into_iter().enumerate() {
        let (values, mut populations, mut alphas) = (draws[index].0, draws[index].1.to_vec(), Vec::new());
        for (group, (draw, law)) in populations.iter_mut().zip(other.weight_laws()).enumerate() {
            let alpha = match (versus, law) {
                (Versus::Alpha(_), WeightLaw::Process(prior)) => alpha_laws
                    .entry((group, draw.sizes.len()))
                    .or_insert_with(|| prior.law().alpha_given_clusters(draw.sizes.len()))(
                    random
                ),
                _ => own_alphas.get(group).map_or(0.0, |alphas| alphas[index]),
            };
            if let BaseModel::Fixed(base) = other.model().base {
                draw.base = base.mapped(power::to_reported(fit.model(), &draw.base));
            }
            match versus {
                Versus::PitmanYor(discount) => laws::redraw_pitman_yor(draw, alpha, discount, random),
                _ => redraw_population(&mut draw.atoms, &draw.sizes, (law, alpha), &draw.base, random),
            }
            alphas.push(alpha);
        }
        let mut parameters = fit.layout().parameters(values);
        if let Some([shift, scale]) = fit.model().fixed_moments() {
            let (mean, variance) = law::winsorised_moments(&fit.atoms_of(&populations, None));
            let map = Affine { shift: mean, scale: variance.sqrt() }.inverse().then(Affine { shift, scale });
            parameters.change_scale(map);
            populations
                .iter_mut()
                .for_each(|draw| (draw.atoms, draw.base) = (map.atoms(&draw.atoms), draw.base.mapped(map)));
        }
        let chain = &mut chains[place / fit.draws_per_chain()];
        other.layout().write((&populations, &alphas), values[likelihood], &parameters, &mut chain.values);
        chain.populations.extend(populations);
    }
    drop(alpha_laws);
    other.with_draws(chains, fit.health())
}

/// The posterior under another prior. A Pitman-Yor process is never refitted.
pub fn under_prior(
    fit: &Record,
    versus: impl Into<Versus>,
    refit: Refit,
    monitor: &dyn Monitor,
) -> Result<Alternative> {
    let versus = versus.into();
    let other = other_record(fit, versus)?;
    let (weights, trust) = weigh(fit, &other, versus);
    let is_wanted = refit == Refit::Always || (refit == Refit::Auto && !trust.is_enough());
    let is_refit = is_wanted && !matches!(versus, Versus::PitmanYor(_));
    let fit = if is_refit {
        Fit::sample(other, Origin::Dispersed, monitor)?.into_record()
    } else {
        resample(fit, other, versus, &weights)?
    };
    if monitor.interrupted() { Err(Error::Interrupted) } else { Ok(Alternative { fit, trust, is_refit }) }
}

fn best_alpha(fit: &Record) -> f64 {
    let ([least, most], sizes) = (EMPIRICAL_RANGE, fit.data().group_sizes());
    let ln_likelihood = |x: f64| {
        let laws = sizes.iter().map(|&units| WeightLaw::new(WeightPrior::Process(AlphaPrior::Fixed(x.exp())), units));
        laws.collect::<Result<Vec<_>>>().map_or(f64::MIN, |laws| {
            let mut ratios = Ratios::new(fit, &laws);
            Weights::new(fit.all_draws().map(|(_, populations)| ratios.of(populations)).collect()).ln_mean
        })
    };
    let start = fit.summary("alpha").map_or(0.0, |summary| summary.median.ln());
    let (best, _) =
        Search { start, step: 0.5, within: least.ln()..=most.ln(), tolerance: 1e-4 }.minimum(|x| -ln_likelihood(x));
    EMPIRICAL_RANGE.into_iter().find(|end| end.ln() == best).unwrap_or(best.exp())
}

/// The alpha that maximises the marginal likelihood, which the mean weight estimates.
///
/// Weights cannot see far from the draws. So after a refit at the best alpha so far, the search starts again from the
/// new draws, until the weights at its answer can be trusted.
pub fn empirical_bayes(fit: &Record, refit: Refit, monitor: &dyn Monitor) -> Result<EmpiricalBayes> {
    const MOST_REFITS: usize = 5;
    other_record(fit, AlphaPrior::default().into())?;
    let mut alpha = best_alpha(fit);
    let mut posterior = under_prior(fit, AlphaPrior::Fixed(alpha), refit, monitor)?;
    let mut is_settled = posterior.trust.is_enough();
    for _ in 1..MOST_REFITS {
        if is_settled || !posterior.is_refit {
            break;
        }
        alpha = best_alpha(&posterior.fit);
        posterior = under_prior(&posterior.fit, AlphaPrior::Fixed(alpha), Refit::Always, monitor)?;
        is_settled = posterior.trust.is_enough();
    }
    posterior.trust = weigh(fit, &posterior.fit, AlphaPrior::Fixed(alpha).into()).1;
    Ok(EmpiricalBayes { alpha, is_settled, posterior })
}
