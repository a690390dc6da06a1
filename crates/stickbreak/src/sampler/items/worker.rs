//! One chain's work on a test: the grids, and the likelihood of a population while the items stand still.

use super::part::Part;
use super::{ItemState, Test, scales};
use crate::measurement::Parameters;
use crate::measurement::items::{Expanded, ItemLikelihood, NodeMasses, fit_span};
use crate::numerics::random::Random;
use crate::population::{Affine, Atom, BasePrior, Columns, Population, law};
use crate::sampler::mover::Mover;
use crate::sampler::parts::{ChainState, Leap, Worker};
use crate::sampler::tuning::{Place, Tuning};

/// Sweeps between checks of the grids.
const CHECK_EVERY: u64 = 32;
/// One trajectory in this many follows the exact likelihood, so that no subsample can hold a chain.
const EXACT_EVERY: u64 = 32;

/// What a pass over one group has left.
enum Known {
    Nothing,
    /// The log likelihood of the population from which a surrogate transition started.
    Before(f64),
    /// Some atoms, on the grid too, and their log likelihood. The part's gradient is theirs if that was wanted.
    Settled(Vec<Atom>, NodeMasses, f64),
}

pub(super) struct ItemWorker<'a> {
    pub(super) test: &'a Test<'a>,
    /// On the working scale, with the items in order of name.
    pub(super) parameters: Parameters,
    /// The same shape, for a gradient.
    pub(super) gradient: Parameters,
    pub(super) parts: Vec<Part<ItemLikelihood<'a>>>,
    /// The test's expansions, if it has any.
    pub(super) expanded: Vec<Part<Expanded<'a>>>,
    /// The subsample at the chain's level, if it has one.
    pub(super) thinned: Option<(usize, Vec<Part<ItemLikelihood<'a>>>)>,
    /// Whether this sweep's trajectory follows the subsample, and whether it needs the exact gradient.
    pub(super) is_thinned: bool,
    pub(super) wants_gradient: bool,
    known: Vec<Known>,
}

impl<'a> ItemWorker<'a> {
    pub fn new(test: &'a Test<'a>, state: &ItemState) -> Self {
        let parameters = test.parameters(&state.position);
        let part = |(group, (arrangement, &span))| Part::of_people(arrangement, (group, 1.0), span, &parameters);
        let parts: Vec<_> = test.arrangements.iter().zip(&state.spans).enumerate().map(part).collect();
        let (gradient, known) = (parameters.clone(), parts.iter().map(|_| Known::Nothing).collect());
        let expanded = test.joint.as_ref().map_or(Vec::new(), |joint| joint.parts(test));
        Self {
            test,
            parameters,
            gradient,
            parts,
            expanded,
            thinned: None,
            is_thinned: false,
            wants_gradient: true,
            known,
        }
    }

    /// Evaluates a group's likelihood under these atoms, and allocates the people if given a stream.
    fn settle(&mut self, group: usize, atoms: &[Atom], random: Option<&mut Random>) -> (f64, Option<Vec<u32>>) {
        let Part { likelihood, gradient, .. } = &mut self.parts[group];
        let masses = likelihood.on_grid(atoms);
        let mut dealer = random.map(|random| likelihood.dealer(atoms, &masses, random));
        let ln_likelihood = likelihood.value(&masses, Some(gradient).filter(|_| self.wants_gradient), dealer.as_mut());
        self.known[group] = Known::Settled(atoms.to_vec(), masses, ln_likelihood);
        (ln_likelihood, dealer.map(|dealer| dealer.sizes))
    }

    /// Each group's population on its grid, and their log likelihood.
    pub(super) fn settled(&mut self, populations: &[Population]) -> (Vec<NodeMasses>, f64) {
        let (mut all_masses, mut total) = (Vec::new(), 0.0);
        for (group, population) in populations.iter().enumerate() {
            if !matches!(&self.known[group], Known::Settled(atoms, ..) if *atoms == population.atoms) {
                self.settle(group, &population.atoms, None);
            }
            if let Known::Settled(_, masses, ln_likelihood) = std::mem::replace(&mut self.known[group], Known::Nothing)
            {
                all_masses.push(masses);
                total += ln_likelihood;
            }
        }
        (all_masses, total)
    }

    fn choose_route(&mut self, state: &ChainState<ItemState>, tuning: &Tuning) {
        let (control, sweep) = (&state.own.control, state.sweeps);
        if self.test.joint.is_none() && self.thinned.as_ref().is_none_or(|(level, _)| *level != control.level) {
            self.thinned = self.test.subsample(control.level).map(|subsample| {
                let part = |(group, (arrangement, factor)): (usize, &'a (_, f64))| {
                    Part::of_people(arrangement, (group, *factor), state.own.spans[group], &self.parameters)
                };
                (control.level, subsample.0.iter().enumerate().map(part).collect())
            });
        }
        let is_warming = tuning.is_warming(sweep);
        self.is_thinned = self.thinned.is_some() && (is_warming || sweep % EXACT_EVERY != EXACT_EVERY / 2);
        self.wants_gradient =
            !state.own.position.is_empty() && (!self.is_thinned || (is_warming && control.is_due(sweep)));
    }
}

impl<'a> Worker<'a> for ItemWorker<'a> {
    type Own = ItemState;

    fn begin(&mut self, state: &mut ChainState<ItemState>, tuning: &Tuning) -> Option<Box<dyn BasePrior + 'a>> {
        let (test, sweep) = (self.test, state.sweeps);
        test.space.write(&state.own.position, &mut self.parameters);
        let prior = test.prior.base_prior(&self.parameters);
        let is_due = test.joint.is_some()
            || sweep.is_multiple_of(if sweep < CHECK_EVERY { CHECK_EVERY / 4 } else { CHECK_EVERY });
        for (group, (population, span)) in state.populations.iter().zip(&mut state.own.spans).enumerate() {
            if is_due {
                let base = prior.as_ref().map(|prior| prior.base(&population.hyper));
                let (own, error) =
                    ((&self.parameters.items_of(group)[..], &self.parameters.coefficients[..]), &mut 0.0);
                (*span, *error) =
                    fit_span(&test.arrangements[group], own, &population.atoms, base.as_ref(), Some(*span));
                let worst = state.health.grid_error.map_or(*error, |worst| worst.max(*error));
                state.health.grid_error = Some(worst).filter(|_| !tuning.is_warming(sweep));
            }
            self.parts[group].lay_grid(*span, &self.parameters);
            self.known[group] = Known::Nothing;
        }
        self.choose_route(state, tuning);
        prior.map(|prior| Box::new(prior) as _)
    }

    fn move_jointly(
        &mut self,
        state: &mut ChainState<ItemState>,
        mover: &Mover,
        random: &mut Random,
    ) -> Option<Leap<'a>> {
        self.leap(state, mover, random)
    }

    fn place(&self, state: &ItemState) -> Option<Place> {
        let (mut parameters, map) =
            (self.test.wants_expansion().then(|| self.parameters.clone())?, self.to_reference());
        parameters.change_scale(map);
        let spans = state.spans.iter().map(|span| span.mapped(map.shift, map.scale)).collect();
        Some(Place {
            position: self.test.space.position(&parameters),
            spans,
            least_acceptance: self.test.least_acceptance(),
        })
    }

    fn exact(&mut self, group: usize, _: &[Atom]) -> Box<dyn Columns + '_> {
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
        let (bins, before) = self.parts[group].likelihood.binned(&reference, tuning.surrogate_size, atoms);
        self.known[group] = Known::Before(before);
        Box::new(bins.table())
    }

    fn ln_likelihood(&mut self, group: usize, atoms: &[Atom]) -> f64 {
        match std::mem::replace(&mut self.known[group], Known::Nothing) {
            Known::Before(before) => before,
            Known::Nothing | Known::Settled(..) => self.settle(group, atoms, None).0,
        }
    }

    fn allocate(&mut self, group: usize, atoms: &[Atom], random: &mut Random) -> (f64, Vec<u32>) {
        let (ln_likelihood, sizes) = self.settle(group, atoms, Some(random).filter(|_| atoms.len() > 1));
        (ln_likelihood, sizes.unwrap_or_else(|| vec![self.test.groups[group].units as u32]))
    }

    fn to_reference(&self) -> Affine {
        scales::to_reference(self.test.prior.test, &self.parameters.items, &self.test.weights)
    }

    fn report(&self, state: &ChainState<ItemState>) -> (Affine, Parameters) {
        let map =
            scales::to_reported(self.test.prior.test, &self.parameters.items, || self.test.pooled(&state.populations));
        let mut parameters = self.parameters.clone();
        parameters.change_scale(map);
        parameters.items = self.test.in_data_order(parameters.items);
        parameters.departures = parameters.departures.into_iter().map(|own| self.test.in_data_order(own)).collect();
        (map, parameters)
    }

    fn update(&mut self, state: &mut ChainState<ItemState>, tuning: &Tuning, random: &mut Random) -> bool {
        if !state.own.position.is_empty() {
            self.move_items(state, tuning, random);
        }
        true
    }
}
