//! The defaults of a fit, and the checks on its options.

use crate::data::{Dataset, Observations, Responses};
use crate::numerics::random::fresh_seed;
use crate::options::{Anchor, Effort, Family, FitOptions, Identify, ItemModel, ItemOptions};
use crate::population::Base;
use crate::{
    Result,
    flag::{self, BASE, CHAINS, DIFFICULTY_PRIOR, GUESSING_PRIOR, IDENTIFY, SLOPE_PRIOR, THREADS},
    limits, require,
};

/// Sweeps before the first draw is kept. It depends on nothing that a resumed run could change.
pub const WARM_UP: u64 = 160;
/// Draws per chain after which a run that has not converged gives up.
pub const DEFAULT_MAX_DRAWS: usize = 20_000;

const DEFAULT_CHAINS: usize = 4;
const DEFAULT_DIFFICULTY_PRIOR: [f64; 2] = [0.0, 3.0];
const DEFAULT_SLOPE_PRIOR: [f64; 2] = [0.5, 0.5];
const DEFAULT_GUESSING_PRIOR: [f64; 2] = [4.0, 12.0];
const MIXTURE_BASE: [f64; 4] = [0.0, 2.0, 2.01, 1.01];
const NORMAL_BASE: [f64; 4] = [0.0, 3.0, 2.01, 1.01];

/// Checks the options against the data, and fills in every default.
pub(crate) fn resolve(data: &Dataset, options: &FitOptions) -> Result<FitOptions> {
    data.check()?;
    let mut options = options.clone();
    let chains = *options.chains.get_or_insert(DEFAULT_CHAINS);
    require!((1..=limits::CHAINS).contains(&chains), "{CHAINS} must be from 1 to {}", limits::CHAINS);
    options.seed.get_or_insert_with(fresh_seed);
    let family = options.population.population;
    let is_effects = !matches!(data.observations, Observations::Responses(_) | Observations::Values(_));
    require!(
        family != Family::Dp || is_effects,
        "{} is for effects only; use dpm or normal",
        flag::POPULATION.text("dp")
    );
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
            "item {name} has {categories} categories, which needs {}, gpcm or grm",
            flag::MODEL.text("pcm")
        );
    }
    require!(responses.people().any(|answers| !answers.is_empty()), "nobody answered any item");
    if anchored.is_empty() {
        require!(responses.items().len() > 1, "a test needs at least two items");
        identify.get_or_insert(if model.has_slopes() { Identify::Draws } else { Identify::Items });
    } else {
        require!(identify.is_none(), "anchored items fix the scale, so {IDENTIFY} cannot be used with them");
        check_anchors(responses, *model, anchored)?;
    }
    let is_normal = population.population == Family::Normal;
    if *identify == Some(Identify::Ability) {
        let ability = IDENTIFY.text("ability");
        require!(
            is_normal,
            "{ability} fixes the population as N(0, 1), which leaves a Dirichlet process no shape to learn; \
             use {} or draws, or add {}",
            IDENTIFY.text("items"),
            flag::POPULATION.text("normal")
        );
        require!(population.base.is_none(), "{ability} fixes the population as N(0, 1), so {BASE} has no use");
    } else {
        let [mean, variance, _, scale] =
            *population.base.get_or_insert(if is_normal { NORMAL_BASE } else { MIXTURE_BASE });
        require!(
            mean.abs() <= 100.0 && (1e-6..=1e4).contains(&variance) && (1e-3..=1e6).contains(&scale),
            "for a test, {BASE} is in logits: it needs a mean within 100, a variance from 1e-6 to 1e4 and a scale \
             from 0.001 to 1e6"
        );
    }
    Ok(())
}

fn resolve_item_priors(items: &mut ItemOptions) -> Result<()> {
    let model = items.model;
    require!(
        model.has_slopes() || items.slope_prior.is_none(),
        "{SLOPE_PRIOR} needs {}, 3pl, gpcm or grm",
        flag::MODEL.text("2pl")
    );
    require!(
        model.has_guessing() || items.guessing_prior.is_none(),
        "{GUESSING_PRIOR} needs {}",
        flag::MODEL.text("3pl")
    );
    let is_normal =
        |[mean, variance]: [f64; 2], reach: f64| mean.abs() <= reach && (1e-6..=reach * reach).contains(&variance);
    let is_beta = |shapes: [f64; 2]| shapes.iter().all(|shape| (0.1..=1e6).contains(shape));
    require!(
        is_normal(*items.difficulty_prior.get_or_insert(DEFAULT_DIFFICULTY_PRIOR), 100.0),
        "{DIFFICULTY_PRIOR} needs a mean within 100 and a variance from 1e-6 to 10000"
    );
    require!(
        !model.has_slopes() || is_normal(*items.slope_prior.get_or_insert(DEFAULT_SLOPE_PRIOR), 5.0),
        "{SLOPE_PRIOR} is on the log slope: it needs a mean within 5 and a variance from 1e-6 to 25"
    );
    require!(
        !model.has_guessing() || is_beta(*items.guessing_prior.get_or_insert(DEFAULT_GUESSING_PRIOR)),
        "{GUESSING_PRIOR} needs two numbers from 0.1 to 1e6"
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
        require!((1..=limits::THREADS).contains(&threads), "{THREADS} must be from 1 to {}", limits::THREADS);
        let room = limits::DRAWS.min(limits::KEPT_VALUES / (chains * numbers));
        for (flag, draws) in [(flag::DRAWS, effort.draws), (flag::MAX_DRAWS, effort.max_draws)] {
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
