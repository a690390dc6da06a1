//! One chain's work on a test: the grids, the likelihood of a population, and the items given the populations.

use super::prior::Given;
use super::{ItemState, Test, scales};
use crate::measurement::items::{ItemLikelihood, NodeMasses, fit_span};
use crate::measurement::{Item, Parameters};
use crate::numerics::random::Random;
use crate::population::{Affine, Atom, AtomMoments, BasePrior, Columns, Population, law};
use crate::sampler::hamiltonian::Point;
use crate::sampler::parts::{ChainState, Worker};
use crate::sampler::tuning::Tuning;

/// Sweeps between checks of the grids.
const CHECK_EVERY: u64 = 32;
/// The length of a trajectory, in posterior standard deviations; and with guessing, whose ridges are long.
const DURATION: f64 = 1.7;
const GUESSING_DURATION: f64 = 3.0;

/// One group's likelihood.
struct Part<'a> {
    likelihood: ItemLikelihood<'a>,
    /// The gradient of the log likelihood from its last evaluation.
    gradient: Vec<Item>,
    /// The atoms of that evaluation, on the grid too, and its value. None once the items have changed.
    settled: Option<(Vec<Atom>, NodeMasses, f64)>,
}

impl Part<'_> {
    /// Evaluates the likelihood and its gradient under these atoms, and allocates the people if given a stream.
    fn settle(&mut self, atoms: &[Atom], random: Option<&mut Random>) -> (f64, Option<Vec<u32>>) {
        let masses = self.likelihood.on_grid(atoms);
        let mut dealer = random.map(|random| self.likelihood.dealer(atoms, &masses, random));
        let ln_likelihood = self.likelihood.value_and_gradient(&masses, &mut self.gradient, dealer.as_mut());
        self.settled = Some((atoms.to_vec(), masses, ln_likelihood));
        (ln_likelihood, dealer.map(|dealer| dealer.sizes))
    }
}

pub(super) struct ItemWorker<'a> {
    pub(super) test: &'a Test<'a>,
    parts: Vec<Part<'a>>,
    /// Whether the likelihood is being asked for in order to test a surrogate's proposal, which needs no gradient.
    is_testing: Vec<bool>,
}

impl<'a> ItemWorker<'a> {
    pub fn new(test: &'a Test<'a>, state: &ItemState) -> Self {
        let items = test.items(&state.position);
        let part = |(arrangement, &span)| Part {
            likelihood: ItemLikelihood::new(arrangement, span, &items),
            gradient: items.clone(),
            settled: None,
        };
        Self {
            test,
            parts: test.arrangements.iter().zip(&state.spans).map(part).collect(),
            is_testing: vec![true; test.groups.len()],
        }
    }

    fn items(&self) -> &[Item] {
        self.parts[0].likelihood.items()
    }

    /// Moves the working scale so that the population is near N(0, 1), as the coordinates and the grids assume.
    ///
    /// It must come right before the trajectory, whose scale may depend only on the populations that it holds still.
    fn recentre(&mut self, position: &mut Vec<f64>, populations: &mut [Population]) {
        let [low, high] = law::quantiles(&self.test.pooled(populations), [0.16, 0.84]);
        let spread = if self.test.prior.test.model.has_slopes() { 0.5 * (high - low) } else { 1.0 };
        let map = Affine { shift: 0.5 * (low + high), scale: spread }.inverse();
        for (part, population) in self.parts.iter_mut().zip(populations) {
            part.likelihood.change_scale(map, &mut part.gradient);
            population.atoms = map.atoms(&population.atoms);
            population.hyper = [map.apply(population.hyper[0]), population.hyper[1] + map.scale.ln(), 0.0];
        }
        *position = self.test.coordinates.position(self.items());
    }

    /// Fills in a point from the groups' log likelihood, whose gradients are current, the prior and the Jacobian.
    fn complete(&mut self, point: &mut Point, ln_likelihood: f64, given: &Given) {
        let Test { prior, coordinates, .. } = self.test;
        let (Part { likelihood, gradient, .. }, others) = self.parts.split_first_mut().expect("there is a population");
        for other in others {
            gradient.iter_mut().zip(&other.gradient).for_each(|(total, part)| total.add(part));
        }
        let ln_prior = prior.ln_density(likelihood.items(), &coordinates.free, given, gradient);
        let ln_jacobian = coordinates.pull_back(&point.position, likelihood.items(), gradient, &mut point.gradient);
        point.ln_density = ln_likelihood + ln_prior + ln_jacobian;
    }

    pub(super) fn evaluate(&mut self, point: &mut Point, masses: &[NodeMasses], given: &Given) {
        let mut ln_likelihood = 0.0;
        for (part, masses) in self.parts.iter_mut().zip(masses) {
            part.likelihood.set(None, |items| self.test.coordinates.write(&point.position, items));
            ln_likelihood += part.likelihood.value_and_gradient(masses, &mut part.gradient, None);
        }
        self.complete(point, ln_likelihood, given);
    }

    /// Each group's population on its grid, and their log likelihood. Afterwards the gradients are current.
    pub(super) fn settled(&mut self, populations: &[Population]) -> (Vec<NodeMasses>, f64) {
        let (mut all_masses, mut total) = (Vec::new(), 0.0);
        for (part, population) in self.parts.iter_mut().zip(populations) {
            if part.settled.as_ref().is_none_or(|settled| settled.0 != population.atoms) {
                part.settle(&population.atoms, None);
            }
            let (_, masses, ln_likelihood) = part.settled.take().expect("it was just settled");
            all_masses.push(masses);
            total += ln_likelihood;
        }
        (all_masses, total)
    }
}

impl<'a> Worker<'a> for ItemWorker<'a> {
    type Own = ItemState;

    fn begin(&mut self, state: &mut ChainState<ItemState>, tuning: &Tuning) -> Option<Box<dyn BasePrior + 'a>> {
        let (test, sweep) = (self.test, state.sweeps);
        let items = test.items(&state.own.position);
        let prior = test.prior.base_prior(&items);
        let is_due = sweep.is_multiple_of(if sweep < CHECK_EVERY { CHECK_EVERY / 4 } else { CHECK_EVERY });
        for (group, (population, span)) in state.populations.iter().zip(&mut state.own.spans).enumerate() {
            if is_due {
                let base = prior.as_ref().map(|prior| prior.base(&population.hyper));
                let error;
                (*span, error) =
                    fit_span(&test.arrangements[group], &items, &population.atoms, base.as_ref(), Some(*span));
                let worst = state.health.grid_error.map_or(error, |worst| worst.max(error));
                state.health.grid_error = Some(worst).filter(|_| !tuning.is_warming(sweep));
            }
            self.parts[group].likelihood.set(Some(*span), |own| own.clone_from_slice(&items));
            (self.parts[group].settled, self.is_testing[group]) = (None, true);
        }
        prior.map(|prior| Box::new(prior) as _)
    }

    fn exact(&mut self, group: usize, _: &[Atom]) -> Box<dyn Columns + '_> {
        self.is_testing[group] = false;
        Box::new(self.parts[group].likelihood.exact_table())
    }

    fn surrogate(&mut self, group: usize, atoms: &[Atom], tuning: &Tuning) -> Box<dyn Columns + '_> {
        let reference = tuning.references.get(group).map_or_else(
            || {
                let (mean, variance) = law::moments(atoms);
                [atoms, &[Atom { weight: 1e-3, mean, variance: 9.0 * variance }]].concat()
            },
            |reference| self.to_reference().inverse().atoms(reference),
        );
        Box::new(self.parts[group].likelihood.binned_table(&reference, tuning.surrogate_size))
    }

    fn ln_likelihood(&mut self, group: usize, atoms: &[Atom]) -> f64 {
        let part = &mut self.parts[group];
        if self.is_testing[group] {
            part.likelihood.value(&part.likelihood.on_grid(atoms))
        } else {
            part.settle(atoms, None).0
        }
    }

    fn allocate(&mut self, group: usize, atoms: &[Atom], random: &mut Random) -> (f64, Vec<u32>) {
        let (ln_likelihood, sizes) = self.parts[group].settle(atoms, Some(random).filter(|_| atoms.len() > 1));
        (ln_likelihood, sizes.unwrap_or_else(|| vec![self.test.groups[group].units as u32]))
    }

    fn to_reference(&self) -> Affine {
        scales::to_reference(self.test.prior.test, self.items(), &self.test.weights)
    }

    fn report(&self, state: &ChainState<ItemState>) -> (Affine, Parameters) {
        let map = scales::to_reported(self.test.prior.test, self.items(), || self.test.pooled(&state.populations));
        let mut placed: Vec<_> = self.test.order.iter().zip(self.items()).collect();
        placed.sort_unstable_by_key(|(place, _)| **place);
        (
            map,
            Parameters {
                items: placed.into_iter().map(|(_, item)| item.mapped(map)).collect(),
                ..Parameters::default()
            },
        )
    }

    fn update(&mut self, state: &mut ChainState<ItemState>, tuning: &Tuning, random: &mut Random) -> bool {
        let (test, own, is_warming) = (self.test, &mut state.own, tuning.is_warming(state.sweeps));
        if own.position.is_empty() {
            return true;
        }
        let (masses, ln_likelihood) = self.settled(&state.populations);
        if scales::floats(test.prior.test) {
            self.recentre(&mut own.position, &mut state.populations);
        }
        let atoms: Vec<_> = state.populations.iter().flat_map(|population| &population.atoms).copied().collect();
        let given = Given { hyper: state.populations[0].hyper, atoms: AtomMoments::of(&atoms) };
        let mut start = Point { position: own.position.clone(), gradient: own.position.clone(), ln_density: 0.0 };
        self.complete(&mut start, ln_likelihood, &given);
        let mut gradients = Vec::new();
        let duration = if test.prior.test.model.has_guessing() { GUESSING_DURATION } else { DURATION };
        let transition = own.hamiltonian.transition(&start, duration, random, |point| {
            self.evaluate(point, &masses, &given);
            gradients.extend(is_warming.then(|| point.gradient.clone()));
        });
        if let Some(end) = transition.end {
            own.position = end.position;
            state.populations.iter_mut().for_each(|population| test.prior.follow(self.items(), &mut population.hyper));
            own.gradients.append(&mut gradients);
        }
        if is_warming {
            own.gradients.push(start.gradient);
            test.adapt(transition.chance, own, state.sweeps);
        } else {
            state.health.divergences += usize::from(transition.has_diverged);
        }
        true
    }
}
