//! The defaults of a fit, and the checks on its options.

use crate::data::{Dataset, Observations, Responses};
use crate::numerics::random::fresh_seed;
use crate::options::{Anchor, Effort, Family, FitOptions, Identify, ItemModel, ItemOptions};
use crate::population::Base;
use crate::{Result, limits, require};

/// Sweeps before the first draw is kept. It depends on nothing that a resumed run could change.
pub const WARM_UP: u64 = 160;
/// Draws per chain after which a run that has not converged gives up.
pub const DEFAULT_MAX_DRAWS: usize = 20_000;

const DEFAULT_CHAINS: usize = 4;
const DIFFICULTY_PRIOR: [f64; 2] = [0.0, 3.0];
const SLOPE_PRIOR: [f64; 2] = [0.5, 0.5];
const GUESSING_PRIOR: [f64; 2] = [4.0, 12.0];
const MIXTURE_BASE: [f64; 4] = [0.0, 2.0, 2.01, 1.01];
const NORMAL_BASE: [f64; 4] = [0.0, 3.0, 2.01, 1.01];

/// Checks the options against the data, and fills in every default.
pub(crate) fn resolve(data: &Dataset, options: &FitOptions) -> Result<FitOptions> {
    data.check()?;
    let mut options = options.clone();
    let chains = *options.chains.get_or_insert(DEFAULT_CHAINS);
    require!((1..=limits::CHAINS).contains(&chains), "--chains must be from 1 to {}", limits::CHAINS);
    options.seed.get_or_insert_with(fresh_seed);
    let family = options.population.population;
    let is_effects = !matches!(data.observations, Observations::Responses(_) | Observations::Values(_));
    require!(family != Family::Dp || is_effects, "--population dp is for effects only; use dpm or normal");
    if let Some(base) = options.population.base {
        Base::checked(base, family == Family::Dp)?;
    }
    match &data.observations {
        Observations::Responses(responses) => {
            resolve_scale(responses, &mut options)?;
            resolve_item_priors(&mut options.items)?;
        }
        Observations::Values(values) if options.population.base.is_none() => {
            let first = values[0];
            require!(
                values.iter().any(|&value| value != first),
                "every value is {first}, so there is no density to estimate"
            );
        }
        _ => {}
    }
    Ok(options)
}

fn resolve_scale(responses: &Responses, options: &mut FitOptions) -> Result<()> {
    let (ItemOptions { model, identify, anchored, .. }, population) = (&mut options.items, &mut options.population);
    for item in responses.items() {
        let (name, categories) = (&item.name, item.codes.len());
        require!(
            categories == 2 || model.is_ordinal(),
            "item {name} has {categories} categories, which needs --model pcm, gpcm or grm"
        );
    }
    require!(responses.people().any(|answers| !answers.is_empty()), "nobody answered any item");
    if anchored.is_empty() {
        require!(responses.items().len() > 1, "a test needs at least two items");
        identify.get_or_insert(if model.has_slopes() { Identify::Draws } else { Identify::Items });
    } else {
        require!(identify.is_none(), "anchored items fix the scale, so --identify cannot be used with them");
        check_anchors(responses, *model, anchored)?;
    }
    let is_normal = population.population == Family::Normal;
    if *identify == Some(Identify::Ability) {
        require!(
            is_normal,
            "--identify ability fixes the population as N(0, 1), which leaves a Dirichlet process no shape to learn; \
             use --identify items or draws, or add --population normal"
        );
        require!(population.base.is_none(), "--identify ability fixes the population as N(0, 1), so --base has no use");
    } else {
        let [mean, variance, _, scale] =
            *population.base.get_or_insert(if is_normal { NORMAL_BASE } else { MIXTURE_BASE });
        require!(
            mean.abs() <= 100.0 && (1e-6..=1e4).contains(&variance) && (1e-3..=1e6).contains(&scale),
            "for a test, --base is in logits: it needs a mean within 100, a variance from 1e-6 to 1e4 and a scale \
             from 0.001 to 1e6"
        );
    }
    Ok(())
}

fn resolve_item_priors(items: &mut ItemOptions) -> Result<()> {
    let model = items.model;
    require!(model.has_slopes() || items.slope_prior.is_none(), "--slope-prior needs --model 2pl, 3pl, gpcm or grm");
    require!(model.has_guessing() || items.guessing_prior.is_none(), "--guessing-prior needs --model 3pl");
    let is_normal =
        |[mean, variance]: [f64; 2], reach: f64| mean.abs() <= reach && (1e-6..=reach * reach).contains(&variance);
    let is_beta = |shapes: [f64; 2]| shapes.iter().all(|shape| (0.1..=1e6).contains(shape));
    require!(
        is_normal(*items.difficulty_prior.get_or_insert(DIFFICULTY_PRIOR), 100.0),
        "--difficulty-prior needs a mean within 100 and a variance from 1e-6 to 10000"
    );
    require!(
        !model.has_slopes() || is_normal(*items.slope_prior.get_or_insert(SLOPE_PRIOR), 5.0),
        "--slope-prior is on the log slope: it needs a mean within 5 and a variance from 1e-6 to 25"
    );
    require!(
        !model.has_guessing() || is_beta(*items.guessing_prior.get_or_insert(GUESSING_PRIOR)),
        "--guessing-prior needs two numbers from 0.1 to 1e6"
    );
    Ok(())
}

fn check_anchors(responses: &Responses, model: ItemModel, anchored: &[Anchor]) -> Result<()> {
    for (index, Anchor { item, thresholds, discrimination, guessing }) in anchored.iter().enumerate() {
        let categories =
            responses.items().iter().find(|label| label.name == *item).map_or(0, |label| label.codes.len());
        let slope_fits = match *discrimination {
            slope if model.has_slopes() => slope.is_some_and(|slope| (1e-3..=100.0).contains(&slope)),
            slope => slope.is_none_or(|slope| slope == 1.0),
        };
        let guessing_fits = match *guessing {
            chance if model.has_guessing() => chance.is_some_and(|chance| (0.0..1.0).contains(&chance)),
            chance => chance.is_none_or(|chance| chance == 0.0),
        };
        let rules = [
            (categories > 0, "is not in the data"),
            (anchored[..index].iter().all(|other| other.item != *item), "is given twice"),
            (thresholds.len() + 1 == categories, "needs one threshold fewer than it has categories"),
            (thresholds.iter().all(|threshold| threshold.abs() <= 100.0), "needs difficulties within 100 logits"),
            (model != ItemModel::Grm || thresholds.is_sorted_by(|a, b| a < b), "needs increasing thresholds"),
            (slope_fits || !model.has_slopes(), "needs a discrimination from 0.001 to 100"),
            (slope_fits, "has a discrimination, but this model has none"),
            (guessing_fits || !model.has_guessing(), "needs a guessing from 0 to below 1"),
            (guessing_fits, "has a guessing, but this model has none"),
        ];
        for (holds, complaint) in rules {
            require!(holds, "anchored item {item} {complaint}");
        }
    }
    Ok(())
}

/// How many draws each chain is to have.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Plan {
    Exactly(usize),
    UntilConverged { most: usize },
}

impl Plan {
    /// `existing` draws are there already. A run that goes on until it converges gets a whole new budget.
    pub fn new(effort: &Effort, chains: usize, numbers: usize, existing: usize) -> Result<Self> {
        let threads = effort.threads.unwrap_or(1);
        require!((1..=limits::THREADS).contains(&threads), "--threads must be from 1 to {}", limits::THREADS);
        let room = limits::DRAWS.min(limits::KEPT_VALUES / (chains * numbers));
        for (flag, draws) in [("--draws", effort.draws), ("--max-draws", effort.max_draws)] {
            let draws = draws.unwrap_or(existing.max(1));
            require!(
                (1..=room).contains(&draws),
                "{flag} must be from 1 to {room}, the limit for {chains} chains that keep {numbers} numbers a draw"
            );
            require!(draws >= existing, "{flag} counts all draws of a chain, and this run has {existing} already");
        }
        let most = effort.max_draws.unwrap_or(existing + DEFAULT_MAX_DRAWS).min(room);
        Ok(effort.draws.map_or(Self::UntilConverged { most }, Self::Exactly))
    }
}
