//! The permanent part of a fit: the data, the model and the draws. Nothing here knows how they were sampled.

mod variables;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Mixed, laws::Words};
use crate::diagnostics::{Diagnoser, Summary};
use crate::measurement::direct::DirectScorer;
use crate::measurement::items::ItemScorer;
use crate::measurement::{Draw, GRID_TOLERANCE, Parameters, Scorer};
use crate::model::Model;
use crate::numerics::threads::in_pool;
use crate::options::{Effort, FitOptions};
use crate::population::{Atom, PopulationDraw, law};
use crate::presentation::{Level, Presentation, Transform};
use crate::prior::WeightLaw;
use crate::words::count;
use crate::{Result, require};
pub(crate) use variables::Layout;
pub use variables::{PERCENTILES, departure_name, in_group};

/// The share of the items' trajectories that may diverge in a converged run.
pub const DIVERGENT_SHARE: f64 = 0.01;

/// The draws of one chain.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chain {
    /// Each draw's variables, one draw after another.
    pub values: Vec<f64>,
    /// Each draw's populations, one for each group, likewise.
    pub populations: Vec<PopulationDraw>,
}

/// How the sampling went, in what the draws themselves cannot show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    /// The sweeps of each chain before its first draw.
    pub warm_up: u64,
    /// The draws, in all chains, whose trajectory of the items diverged; estimated, where only some count.
    pub divergences: usize,
    /// For a test, the largest error in any person's log likelihood on any grid that was chosen after warm-up.
    pub grid_error: Option<f64>,
}

/// What a call of the sampler leaves beside the draws. There are summaries if it ran to its end.
#[derive(Default)]
pub(crate) struct Ending {
    pub health: Health,
    pub summaries: Option<Vec<Summary>>,
}

/// Draws from a posterior, with all that is needed to read them.
#[derive(Debug, Clone)]
pub struct Record {
    data: Dataset,
    options: FitOptions,
    model: Model,
    weight_laws: Vec<WeightLaw>,
    layout: Layout,
    chains: Vec<Chain>,
    health: Health,
    summaries: Option<Vec<Summary>>,
}

impl Record {
    /// A record with no draws yet. `options` are what was asked for, with the seed and the number of chains.
    pub fn new(data: Dataset, options: FitOptions, model: Model) -> Result<Self> {
        data.check()?;
        options.presentation.check(&data)?;
        let width = data.structure.covariates.as_ref().map_or(0, |covariates| covariates.width());
        let (sizes, chains) = (data.group_sizes(), options.chains.unwrap_or(0));
        require!(
            model.test.as_ref().map(|test| test.model.0.len())
                == data.observations.responses().map(|test| test.items().len())
                && model.coefficients.len() == width,
            "the model does not fit the data"
        );
        require!((1..=crate::limits::CHAINS).contains(&chains), "a run cannot have {chains} chains");
        let weight_laws = sizes.iter().map(|&units| WeightLaw::new(model.weights, units)).collect::<Result<_>>()?;
        let (layout, chains) = (Layout::new(&data, &model), vec![Chain::default(); chains]);
        Ok(Self { data, options, model, weight_laws, layout, chains, health: Health::default(), summaries: None })
    }

    /// Gives it saved draws. It then counts as finished if its chains have draws, and equally many.
    pub fn with_draws(mut self, chains: Vec<Chain>, health: Health) -> Result<Self> {
        let (variables, groups) = (self.variables().len(), self.weight_laws.len());
        require!(
            chains.len() == self.chains.len(),
            "there are {} chains where the settings have {}",
            chains.len(),
            self.chains.len()
        );
        for Chain { values, populations } in &chains {
            require!(
                values.len() * groups == variables * populations.len(),
                "the draws do not match the model's variables"
            );
            require!(values.iter().all(|value| value.is_finite()), "a draw is not a finite number");
            require!(
                populations.iter().all(PopulationDraw::is_sound),
                "a draw of the population is not a distribution"
            );
        }
        (self.chains, self.health) = (chains, health);
        if self.draws_per_chain() > 0 && self.lengths().all(|length| length == self.draws_per_chain()) {
            let chains = Vec::from_iter(&self.chains);
            self.summaries = Some(in_pool(self.options.effort.threads, || Ok(summarise(&chains, variables)))?);
        }
        Ok(self)
    }

    /// Lends the chains to `sample`, which says how it ended.
    pub(crate) fn extend<T>(
        &mut self,
        effort: &Effort,
        sample: impl FnOnce(&Self, &mut [Chain]) -> Result<(Ending, T)>,
    ) -> Result<T> {
        let mut chains = std::mem::take(&mut self.chains);
        let outcome = sample(self, &mut chains);
        self.chains = chains;
        let (Ending { health, summaries }, rest) = outcome?;
        (self.health, self.summaries, self.options.effort) = (health, summaries, effort.clone());
        Ok(rest)
    }

    /// The data.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// The options as they were given, with the seed and the number of chains filled in.
    pub fn options(&self) -> &FitOptions {
        &self.options
    }

    /// Changes how the fit is shown.
    pub(crate) fn present(&mut self, presentation: Presentation) {
        self.options.presentation = presentation;
    }

    /// The map to the scale on which it is shown.
    pub fn transform(&self) -> Transform {
        self.options.presentation.transform(&self.data)
    }

    /// The level of its intervals.
    pub fn level(&self) -> Level {
        self.options.presentation.level()
    }

    /// What to call things, on the scale that is modelled.
    pub fn words(&self) -> Words {
        self.options.presentation.words(&self.data)
    }

    /// What to call a latent value on the scale that is shown.
    pub fn natural_name(&self) -> &'static str {
        self.options.presentation.natural_name(&self.data)
    }

    /// Whether a latent value of zero means no effect.
    pub fn has_null(&self) -> bool {
        self.options.presentation.has_null(&self.data)
    }

    /// The model that the options came to.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The law of each group's weights.
    pub fn weight_laws(&self) -> &[WeightLaw] {
        &self.weight_laws
    }

    /// The chains. They differ in length only if the run was interrupted.
    pub fn chains(&self) -> &[Chain] {
        &self.chains
    }

    /// How the sampling went.
    pub fn health(&self) -> Health {
        self.health
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.options.seed.unwrap_or_default()
    }

    /// The names of the variables of a draw.
    pub fn variables(&self) -> &[String] {
        &self.layout.names
    }

    /// Each group's name, or one `None` where there are no groups.
    pub fn groups(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        (0..self.weight_laws.len()).map(|group| self.data.group_names().get(group).map(String::as_str))
    }

    /// Whether sampling ran to its end, converged or not.
    pub fn is_finished(&self) -> bool {
        self.summaries.is_some()
    }

    pub(crate) fn check_finished(&self) -> Result<()> {
        require!(self.is_finished(), "this run was interrupted; finish it with resume");
        Ok(())
    }

    /// Each variable's summary; none for an unfinished fit.
    pub fn summaries(&self) -> &[Summary] {
        self.summaries.as_deref().unwrap_or_default()
    }

    fn position(&self, variable: &str) -> Option<usize> {
        self.variables().iter().position(|name| name == variable)
    }

    /// The summary of the variable with this name.
    pub fn summary(&self, variable: &str) -> Option<&Summary> {
        self.summaries().get(self.position(variable)?)
    }

    /// Each variable that has not converged, with what it lacks, and any fault of the sampling itself.
    pub fn failures(&self) -> Vec<(&str, String)> {
        let (Health { divergences, grid_error, .. }, draws) = (self.health, self.lengths().sum::<usize>());
        let diverged = (divergences as f64 > DIVERGENT_SHARE * draws as f64)
            .then(|| ("trajectories", format!("{} of {} diverged", count(divergences), count(draws))));
        let coarse = (grid_error.filter(|&error| error > GRID_TOLERANCE)).map(|error| {
            ("grid", format!("a log likelihood was off by {error:.1e}, which is over {GRID_TOLERANCE:e}"))
        });
        let variables = self.variables().iter().zip(self.summaries());
        let variables = variables.filter_map(|(name, summary)| Some((name.as_str(), summary.failure()?)));
        variables.chain(diverged).chain(coarse).collect()
    }

    /// Whether every variable meets the limits on R-hat and effective size, and the sampling had no fault.
    pub fn converged(&self) -> bool {
        self.is_finished() && self.failures().is_empty()
    }

    /// The draws in each chain.
    pub fn lengths(&self) -> impl Iterator<Item = usize> + Clone {
        self.chains.iter().map(|chain| chain.values.len() / self.variables().len())
    }

    /// The draws in the longest chain. After an interruption, `resume` cannot stop below that.
    pub fn draws_per_chain(&self) -> usize {
        self.lengths().max().unwrap_or(0)
    }

    /// Every draw's variables and populations, chain after chain.
    pub fn all_draws(&self) -> impl Iterator<Item = (&[f64], &[PopulationDraw])> + Clone {
        let (width, groups) = (self.variables().len(), self.weight_laws.len());
        self.chains
            .iter()
            .flat_map(move |chain| chain.values.chunks_exact(width).zip(chain.populations.chunks_exact(groups)))
    }

    /// One variable's draws, chain after chain.
    pub fn draws_of(&self, variable: &str) -> Option<Vec<f64>> {
        let index = self.position(variable)?;
        Some(self.all_draws().map(|(values, _)| values[index]).collect())
    }

    /// The same as [`Self::all_draws`] for up to `most` draws, spread evenly over all chains.
    pub fn some_draws(&self, most: usize) -> impl ExactSizeIterator<Item = (&[f64], &[PopulationDraw])> + Clone {
        let (length, width, groups) =
            (self.lengths().min().unwrap_or(0), self.variables().len(), self.weight_laws.len());
        let total = length * self.chains.len();
        (0..most.min(total)).map(move |place| {
            let index = (2 * place + 1) * total / (2 * most.min(total));
            let (chain, index) = (&self.chains[index / length], index % length);
            (&chain.values[index * width..][..width], &chain.populations[index * groups..][..groups])
        })
    }

    /// Those draws, as a [`Scorer`] takes them.
    pub fn thinned(&self, most: usize) -> Vec<Draw<'_>> {
        let draws = self.some_draws(most).map(|(values, populations)| Draw {
            parameters: self.layout.parameters(values),
            populations: populations.iter().map(|draw| &draw.atoms[..]).collect(),
        });
        draws.collect()
    }

    /// One group's atoms in a draw; or with no group, those of all units together.
    pub fn atoms_of<'a>(
        &self,
        populations: &'a [PopulationDraw],
        group: Option<usize>,
    ) -> std::borrow::Cow<'a, [Atom]> {
        match (group, populations) {
            (Some(group), _) => populations[group].atoms.as_slice().into(),
            (None, [only]) => only.atoms.as_slice().into(),
            (None, _) => {
                let each = populations.iter().map(|draw| &draw.atoms[..]);
                law::pooled(each.zip(self.layout.shares.iter().copied())).into()
            }
        }
    }

    /// The parameters, each at this statistic of its posterior. The fit must be finished.
    pub fn parameters_at(&self, statistic: impl Fn(&Summary) -> f64) -> Parameters {
        self.layout.parameters(&self.summaries().iter().map(statistic).collect::<Vec<_>>())
    }

    /// Prepares to score units under these draws: the fitted units, or new ones of the same kind.
    pub fn scorer<'a>(&self, data: &'a Dataset) -> Result<Box<dyn Scorer + 'a>> {
        self.check_finished()?;
        let (own, given) = (&self.data.structure, &data.structure);
        require!(self.data.kind() == data.kind(), "these data are of another kind than the run's");
        require!(data.units() > 0, "there are no units");
        require!(
            own.covariates.as_ref().map(|own| &own.coding) == given.covariates.as_ref().map(|given| &given.coding)
                && self.data.group_names() == data.group_names()
                && own.nesting.is_some() == given.nesting.is_some()
                && own.mixed.as_ref().map(Mixed::outline) == given.mixed.as_ref().map(Mixed::outline),
            "these data must have the run's covariates, groups and nesting"
        );
        match (data.observations.responses(), self.data.observations.responses(), &self.model.test) {
            (Some(responses), Some(own), Some(test)) => {
                require!(responses.items() == own.items(), "these responses are to other items than the run's");
                Ok(Box::new(ItemScorer::new(responses, data, &self.model, &test.model, &self.thinned(4))))
            }
            _ => Ok(Box::new(DirectScorer::new(data, &self.model))),
        }
    }
}

/// Each variable's summary over chains of equal length.
pub(crate) fn summarise(chains: &[&Chain], variables: usize) -> Vec<Summary> {
    let summarise = |diagnoser: &mut Diagnoser, index: usize| {
        let column = |chain: &&Chain| chain.values.chunks_exact(variables).map(|draw| draw[index]).collect();
        let columns: Vec<Vec<f64>> = chains.iter().map(column).collect();
        diagnoser.summarise(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>())
    };
    let share = variables.div_ceil(rayon::current_num_threads());
    (0..variables).into_par_iter().with_min_len(share / 2 + 1).map_init(Diagnoser::default, summarise).collect()
}
