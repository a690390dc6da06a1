//! The sweep for tests: the grid, the population given the items, and the items given the population.

#[cfg(test)]
mod tests;
mod warm_up;

use serde::{Deserialize, Serialize};

use super::WARM_UP;
use super::chain::{ChainState, Sampler, Sweep, Sweeper};
use super::coordinates::Coordinates;
use super::hamiltonian::{Hamiltonian, Point};
use super::item_prior::{Given, ItemPrior};
use super::population_step::{self, Pace, StandIn};
use crate::data::Responses;
use crate::measurement::Item;
use crate::measurement::items::{Design, ItemLikelihood, NodeMasses, fit_span};
use crate::numerics::grid::Span;
use crate::numerics::random::{Random, normal};
use crate::options::{Anchor, Family, FitOptions};
use crate::population::{Affine, Atom, AtomMoments, Base, BasePrior, Population, PopulationDraw, Rules, law};
use crate::prior::FitPrior;

/// Sweeps between checks of the grid.
const CHECK_EVERY: u64 = 32;
/// The population under `ability`, and the base measure that its draws carry for want of one.
const STANDARD: (Atom, Base) = (Atom { weight: 1.0, mean: 0.0, variance: 1.0 }, Base::new([0.0, 1.0, 1.0, 1.0]));

/// The items' part of a chain's state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ItemState {
    position: Vec<f64>,
    hamiltonian: Hamiltonian,
    /// The grid, on the working scale.
    span: Span,
    pub grid_error: f64,
    /// The log likelihood as the last trajectory left it, or none if the grid has been changed since.
    ln_likelihood: Option<f64>,
    /// The population at which the stand-in likelihood is exact, on the reported scale. Warm-up fixes it.
    reference: Vec<Atom>,
}

pub(super) struct ItemModelSetup<'a> {
    design: Design,
    prior: ItemPrior,
    coordinates: Coordinates,
    /// Anchored items as given, and rough estimates of the others.
    rough: Vec<Item>,
    /// Each item's place in the data.
    order: Vec<usize>,
    alpha: Option<&'a FitPrior>,
    units: f64,
    noise: f64,
}

impl<'a> ItemModelSetup<'a> {
    pub fn new(responses: &Responses, options: &FitOptions, alpha: &'a FitPrior) -> Self {
        let model = options.items.model;
        let (responses, order) = responses.in_name_order();
        let design = Design::new(&responses, model, true);
        let known = |anchor: &Anchor| Item {
            discrimination: anchor.discrimination.unwrap_or(1.0),
            guessing: anchor.guessing.unwrap_or(0.0),
            thresholds: anchor.thresholds.clone(),
        };
        let (mut rough, mut free) = (Vec::new(), Vec::new());
        for (index, (label, counts)) in responses.items().iter().zip(&design.counts).enumerate() {
            let anchor = options.items.anchored.iter().find(|anchor| anchor.item == label.name);
            free.extend(anchor.is_none().then_some(index));
            rough.push(anchor.map_or_else(|| warm_up::rough_item(model, counts), known));
        }
        let units = responses.people().len() as f64;
        let steps_met: f64 =
            design.counts.iter().map(|counts| counts.iter().sum::<f64>() * (counts.len() - 1) as f64).sum();
        Self {
            prior: ItemPrior::new(&options.items, options.population.base),
            coordinates: Coordinates::new(model, &design.counts, free),
            alpha: (options.population.population != Family::Normal).then_some(alpha),
            // A typical step gives a fifth of a unit of information.
            noise: 5.0 * units / steps_met,
            design,
            rough,
            order,
            units,
        }
    }

    fn rules<'r>(&'r self, base: &'r dyn BasePrior) -> Rules<'r> {
        Rules { units: self.units, noise: self.noise, alpha: self.alpha, base }
    }

    fn items(&self, position: &[f64]) -> Vec<Item> {
        let mut items = self.rough.clone();
        self.coordinates.write(position, &mut items);
        items
    }
}

impl Sampler for ItemModelSetup<'_> {
    fn start(&self, chain: usize, random: &mut Random) -> ChainState {
        let mut position = self.coordinates.position(&self.rough);
        position.iter_mut().for_each(|value| *value += 0.3 * normal(random));
        let items = self.items(&position);
        let hyper = if self.prior.floats() { self.prior.moments(&items).gauge() } else { [0.0; 3] };
        let place = |weight: f64, random: &mut Random| match self.prior.base {
            Some(_) => Atom {
                weight,
                mean: normal(random) * (1.2 - weight),
                variance: (0.3 + weight) * (0.3 * normal(random)).exp(),
            },
            None => STANDARD.0,
        };
        let population = population_step::start(&self.rules(&STANDARD.1), chain, hyper, random, place);
        let span = Span { centre: 0.0, reach: 4.0, spacing: 0.3 };
        let hamiltonian = Hamiltonian { metric: warm_up::rough_metric(self), step: 0.3 };
        let items = ItemState {
            position,
            hamiltonian,
            span,
            grid_error: 0.0,
            ln_likelihood: None,
            reference: vec![STANDARD.0],
        };
        ChainState { sweeps: 0, population, stand_in: StandIn::new(32), items: Some(items) }
    }

    fn accepts(&self, state: &ChainState) -> bool {
        let dimensions = self.coordinates.dimensions();
        let fits = |items: &ItemState| {
            let has_grid = (3..=4096).contains(&items.span.blocks()) && !items.reference.is_empty();
            has_grid && items.position.len() == dimensions && items.hamiltonian.metric.fits(dimensions)
        };
        state.items.as_ref().is_some_and(fits) && state.stand_in.groups > 0
    }

    fn sweeper(&self, state: &ChainState) -> Box<dyn Sweeper + '_> {
        let state = state.items.as_ref().expect("the state was accepted");
        let likelihood = ItemLikelihood::new(&self.design, state.span, &self.items(&state.position));
        Box::new(ItemSweeper { setup: self, likelihood, slopes: self.rough.clone(), gradients: Vec::new() })
    }
}

struct ItemSweeper<'a> {
    setup: &'a ItemModelSetup<'a>,
    likelihood: ItemLikelihood<'a>,
    /// The slopes of the log likelihood from its last evaluation.
    slopes: Vec<Item>,
    /// Gradients from which warm-up will learn the next metric.
    gradients: Vec<Vec<f64>>,
}

/// The population on the grid, with the log likelihood and the cluster sizes. The likelihood's slopes are current.
struct Settled {
    masses: NodeMasses,
    ln_likelihood: f64,
    sizes: Vec<u32>,
}

impl ItemSweeper<'_> {
    /// Sets the likelihood to the state's items and grid.
    fn lay_grid(&mut self, items: &mut ItemState, state: &ChainState) {
        let (setup, current) = (self.setup, self.setup.items(&items.position));
        if state.sweeps.is_multiple_of(if state.sweeps < CHECK_EVERY { CHECK_EVERY / 4 } else { CHECK_EVERY }) {
            let base = setup.prior.base_prior(&current).map(|prior| prior.base(&state.population.hyper));
            let (span, error) =
                fit_span(&setup.design, &current, &state.population.atoms, base.as_ref(), Some(items.span));
            (items.span, items.ln_likelihood) = (span, None);
            items.grid_error = if state.sweeps < WARM_UP { 0.0 } else { error.max(items.grid_error) };
        }
        self.likelihood.set(Some(items.span), |items| items.clone_from_slice(&current));
    }

    /// Moves the working scale so that the population is near N(0, 1), as the coordinates and the grid assume.
    ///
    /// It must come right before the trajectory, whose scale may depend only on the population that it holds still.
    fn recentre(&mut self, items: &mut ItemState, population: &mut Population) {
        let [low, high] = law::quantiles(&population.atoms, [0.16, 0.84]);
        let spread = if self.setup.design.model.has_slopes() { 0.5 * (high - low) } else { 1.0 };
        let map = Affine { shift: 0.5 * (low + high), scale: spread }.inverse();
        self.likelihood.change_scale(map, &mut self.slopes);
        items.position = self.setup.coordinates.position(self.likelihood.items());
        population.atoms = map.atoms(&population.atoms);
        population.hyper = [map.apply(population.hyper[0]), population.hyper[1] + map.scale.ln(), 0.0];
    }

    /// Evaluates the likelihood and its slopes under these atoms, and allocates the people if given a stream.
    fn settle(&mut self, atoms: &[Atom], random: Option<&mut Random>) -> Settled {
        let masses = self.likelihood.on_grid(atoms);
        let mut dealer =
            random.filter(|_| atoms.len() > 1).map(|random| self.likelihood.dealer(atoms, &masses, random));
        let ln_likelihood = self.likelihood.value_and_slopes(&masses, &mut self.slopes, dealer.as_mut());
        Settled {
            masses,
            ln_likelihood,
            sizes: dealer.map_or_else(|| vec![self.setup.units as u32], |dealer| dealer.sizes),
        }
    }

    fn move_population(
        &mut self,
        items: &ItemState,
        to_working: Affine,
        state: &mut ChainState,
        random: &mut Random,
    ) -> Settled {
        let setup = self.setup;
        let Some(base) = setup.prior.base_prior(self.likelihood.items()) else {
            return self.settle(&[STANDARD.0], None);
        };
        let rules = setup.rules(&base);
        let pace = Pace::new(&rules, if setup.design.model.has_slopes() { 8.0 } else { 4.0 });
        if !state.stand_in.is_worthwhile(setup.design.rows()) {
            let (sizes, _) = pace.run_exactly(rules, &self.likelihood.exact_table(), state, random);
            return Settled { sizes, ..self.settle(&state.population.atoms, None) };
        }
        let before = items
            .ln_likelihood
            .unwrap_or_else(|| self.likelihood.value(&self.likelihood.on_grid(&state.population.atoms)));
        let table = self.likelihood.binned_table(&to_working.atoms(&items.reference), state.stand_in.groups);
        let (proposal, stand_in_gain) = pace.propose(rules, &table, &state.population, random);
        let settled = self.settle(&proposal.atoms, Some(random));
        if state.stand_in.accepts(settled.ln_likelihood - before, stand_in_gain, state.sweeps, random) {
            state.population = proposal;
            return settled;
        }
        self.settle(&state.population.atoms, Some(random))
    }

    /// Adds the prior and the Jacobian to a log likelihood whose slopes are current.
    fn complete(&mut self, point: &mut Point, ln_likelihood: f64, given: &Given) {
        let (ItemModelSetup { prior, coordinates, .. }, items) = (self.setup, self.likelihood.items());
        let ln_prior = prior.ln_density(items, &coordinates.free, given, &mut self.slopes);
        point.ln_density =
            ln_likelihood + ln_prior + coordinates.pull_back(&point.position, items, &self.slopes, &mut point.gradient);
    }

    fn move_items(&mut self, settled: &Settled, items: &mut ItemState, state: &mut ChainState, random: &mut Random) {
        let setup = self.setup;
        let given = Given { hyper: state.population.hyper, atoms: AtomMoments::of(&state.population.atoms) };
        let mut start = Point { position: items.position.clone(), gradient: items.position.clone(), ln_density: 0.0 };
        self.complete(&mut start, settled.ln_likelihood, &given);
        let (mut gradients, mut ln_likelihood) = (Vec::new(), settled.ln_likelihood);
        let duration = if setup.design.model.has_guessing() { 3.0 } else { 1.7 };
        let (end, chance) = items.hamiltonian.transition(&start, duration, random, |point| {
            self.likelihood.set(None, |items| setup.coordinates.write(&point.position, items));
            ln_likelihood = self.likelihood.value_and_slopes(&settled.masses, &mut self.slopes, None);
            self.complete(point, ln_likelihood, &given);
            gradients.extend((state.sweeps < WARM_UP).then(|| point.gradient.clone()));
        });
        if let Some(end) = end {
            (items.position, items.ln_likelihood) = (end.position, Some(ln_likelihood));
            setup.prior.follow(self.likelihood.items(), &mut state.population.hyper);
            self.gradients.append(&mut gradients);
        }
        if state.sweeps < WARM_UP {
            self.gradients.push(start.gradient);
            self.adapt(chance, items, state.sweeps + 1);
        }
    }
}

impl Sweeper for ItemSweeper<'_> {
    fn sweep(&mut self, state: &mut ChainState, random: &mut Random) -> Sweep {
        let mut items = state.items.take().expect("the state was accepted");
        self.lay_grid(&mut items, state);
        let to_working = self.setup.prior.to_working(self.likelihood.items());
        let to_reported = to_working.inverse();
        if state.sweeps < WARM_UP {
            warm_up::blend_reference(&mut items.reference, to_reported.atoms(&state.population.atoms), state.sweeps);
        }
        let settled = self.move_population(&items, to_working, state, random);
        items.ln_likelihood = Some(settled.ln_likelihood);

        // The draw is taken here, where the allocation, the population and the items all belong together.
        let base =
            self.setup.prior.base_prior(self.likelihood.items()).map(|prior| prior.base(&state.population.hyper));
        let base = base.unwrap_or(STANDARD.1).mapped(to_reported);
        let population =
            PopulationDraw::arranged(to_reported.atoms(&state.population.atoms), settled.sizes.clone(), base);
        let mapped = self.likelihood.items().iter().map(|item| item.mapped(to_reported));
        let mut reported: Vec<_> = self.setup.order.iter().zip(mapped).collect();
        reported.sort_unstable_by_key(|(place, _)| **place);
        if self.setup.prior.floats() {
            self.recentre(&mut items, &mut state.population);
        }
        if !items.position.is_empty() {
            self.move_items(&settled, &mut items, state, random);
        }
        state.items = Some(items);
        Sweep {
            population,
            ln_likelihood: settled.ln_likelihood,
            items: reported.into_iter().map(|(_, item)| item).collect(),
        }
    }
}
