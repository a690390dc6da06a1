//! A fit: the data, the settings and the draws.

use crate::data::{Dataset, Observations};
use crate::measurement::direct::DirectScorer;
use crate::measurement::items::ItemScorer;
use crate::measurement::{Draw, Scorer};
use crate::options::{Effort, Family, FitOptions};
use crate::population::PopulationDraw;
use crate::posterior::diagnostics::Summary;
use crate::prior::FitPrior;
use crate::sampler::{self, Chain, Layout, Model, Monitor, Plan, in_pool};
use crate::{Error, Result, limits, require};

/// Draws from a posterior, with all that is needed to read them or to add more.
#[derive(Debug, Clone)]
pub struct Fit {
    /// The data.
    pub data: Dataset,
    /// The options, with every default filled in.
    pub options: FitOptions,
    /// The prior on alpha. A normal population ignores it.
    pub prior: FitPrior,
    /// The chains. They differ in length only if the run was interrupted.
    pub chains: Vec<Chain>,
    pub(crate) layout: Layout,
    summaries: Option<Vec<Summary>>,
}

impl Fit {
    /// Samples the posterior. If the monitor interrupts, the fit is unfinished, and can only be saved or resumed.
    pub fn run(data: Dataset, options: &FitOptions, monitor: &dyn Monitor) -> Result<Self> {
        let mut fit = Self::without_draws(data, &FitOptions { prior_used: None, ..options.clone() })?;
        fit.resume(&options.effort, monitor)?;
        Ok(fit)
    }

    fn without_draws(data: Dataset, options: &FitOptions) -> Result<Self> {
        let mut options = sampler::resolve(&data, options)?;
        let prior = options.prior_used.map_or_else(|| options.population.prior.resolve(data.units()), Ok)?;
        options.prior_used = Some(prior);
        let (prior, layout) = (FitPrior::new(prior, data.units())?, Layout::new(&data.observations, &options));
        let chains = vec![Chain::default(); options.chains.unwrap_or_default()];
        Ok(Self { data, options, prior, chains, layout, summaries: None })
    }

    /// Puts a saved fit together again. It counts as finished if its chains have draws, and equally many.
    pub fn from_parts(data: Dataset, options: FitOptions, chains: Vec<Chain>) -> Result<Self> {
        let mut fit = Self::without_draws(data, &options)?;
        let variables = fit.variables().len();
        require!(
            chains.len() == fit.chains.len(),
            "there are {} chains where the settings have {}",
            chains.len(),
            fit.chains.len()
        );
        for chain in &chains {
            require!(
                chain.values.len() == variables * chain.populations.len(),
                "the draws do not match the model's variables"
            );
            require!(chain.values.iter().all(|value| value.is_finite()), "a draw is not a finite number");
            require!(
                chain.populations.iter().all(PopulationDraw::is_sound),
                "a draw of the population is not a distribution"
            );
        }
        let draws = chains[0].populations.len();
        if draws > 0 && chains.iter().all(|chain| chain.populations.len() == draws) {
            fit.summaries =
                Some(in_pool(options.effort.threads, || Ok(Chain::summarise(&Vec::from_iter(&chains), variables)))?);
        }
        Ok(Self { chains, ..fit })
    }

    /// Draws more, exactly as one longer run would have. `effort.draws` counts the draws that are there already.
    pub fn resume(&mut self, effort: &Effort, monitor: &dyn Monitor) -> Result<()> {
        let (existing, variables) = (self.draws_per_chain(), self.variables().len());
        // Each draw also keeps three numbers for each of its atoms, of which a large alpha makes very many.
        let is_process = self.options.population.population != Family::Normal;
        let atoms = if is_process { 20.0 * self.prior.law().alpha_quantile(0.5).min(limits::ALPHA) } else { 1.0 };
        let plan = Plan::new(effort, self.chains.len(), variables + 3 * atoms.ceil() as usize, existing)?;
        let model = Model::new(&self.data.observations, &self.options, &self.prior, &self.layout);
        self.chains.iter().try_for_each(|chain| model.check(chain))?;
        self.summaries =
            in_pool(effort.threads, || Ok(sampler::sample(&model, &mut self.chains, variables, plan, monitor)))?;
        self.options.effort = effort.clone();
        if self.chains.iter().flat_map(|chain| &chain.values).all(|value| value.is_finite()) {
            return Ok(());
        }
        Err(Error::Numerical(
            "the sampler left the range of the arithmetic; check the priors against the data's units".into(),
        ))
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.options.seed.unwrap_or_default()
    }

    /// The names of the variables of a draw.
    pub fn variables(&self) -> &[String] {
        &self.layout.names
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

    /// The summary of the variable with this name.
    pub fn summary(&self, variable: &str) -> Option<&Summary> {
        self.summaries().get(self.variables().iter().position(|name| name == variable)?)
    }

    /// Each variable that has not converged, with what it lacks.
    pub fn failures(&self) -> Vec<(&str, String)> {
        let failures = self.variables().iter().zip(self.summaries());
        failures.filter_map(|(name, summary)| Some((name.as_str(), summary.failure()?))).collect()
    }

    /// Whether every variable meets the limits on R-hat and effective size.
    pub fn converged(&self) -> bool {
        self.is_finished() && self.failures().is_empty()
    }

    /// The draws in each chain. After an interruption it is those in the longest, below which `resume` cannot stop.
    pub fn draws_per_chain(&self) -> usize {
        self.chains.iter().map(|chain| chain.populations.len()).max().unwrap_or(0)
    }

    /// One variable's draws, chain after chain.
    pub fn draws_of(&self, variable: &str) -> Option<Vec<f64>> {
        let index = self.variables().iter().position(|name| name == variable)?;
        Some(self.chains.iter().flat_map(|chain| chain.variable(index)).collect())
    }

    /// Up to `most` draws of the items and the population, spread evenly over all chains, chain after chain.
    pub fn thinned(&self, most: usize) -> Vec<Draw<'_>> {
        let length = self.chains.iter().map(|chain| chain.populations.len()).min().unwrap_or(0);
        let width = self.variables().len();
        let total = length * self.chains.len();
        let draw = |place: usize| {
            let index = (2 * place + 1) * total / (2 * most.min(total));
            let (chain, index) = (&self.chains[index / length], index % length);
            Draw {
                items: self.layout.items(&chain.values[index * width..][..width]),
                atoms: &chain.populations[index].atoms,
            }
        };
        (0..most.min(total)).map(draw).collect()
    }

    /// Prepares to score units under this fit's draws: its own units, or new ones of the same kind.
    pub fn scorer<'a>(&self, observations: &'a Observations) -> Result<Box<dyn Scorer + 'a>> {
        self.check_finished()?;
        let own = &self.data.observations;
        require!(
            std::mem::discriminant(own) == std::mem::discriminant(observations),
            "these data are of another kind than the run's"
        );
        require!(observations.units() > 0, "there are no units");
        match (observations.responses(), own.responses()) {
            (Some(responses), Some(own)) => {
                require!(responses.items() == own.items(), "these responses are to other items than the run's");
                Ok(Box::new(ItemScorer::new(responses, self.options.items.model, &self.thinned(4))))
            }
            _ => Ok(Box::new(DirectScorer::new(observations))),
        }
    }
}
