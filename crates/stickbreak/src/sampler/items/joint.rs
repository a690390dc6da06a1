//! A sweep that moves the items and the populations together under one [`Expansion`], and passes over the people once.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gauge::Gauge;
use super::part::{self, Part};
use super::prior::Given;
use super::trajectory::Target;
use super::worker::ItemWorker;
use super::{ItemState, Test, scales};
use crate::measurement::items::{Arrangement, Expanded, Expansion, ItemLikelihood, NodeMasses};
use crate::numerics::random::{Random, accept};
use crate::population::{Affine, Columns, Population, law};
use crate::sampler::forces_surrogates;
use crate::sampler::mover::Mover;
use crate::sampler::parts::{ChainState, Leap, Worker};
use crate::sampler::tuning::{Meeting, Tuning};

/// One sweep in this many is an ordinary one, so that no expansion can hold a chain. It also checks the grids.
const ORDINARY_EVERY: u64 = 128;
/// The first of those comes just before the chains meet for the second time.
const FIRST_ORDINARY: u64 = 39;
/// The runs of the populations in one sweep, with a trajectory of the items on each side of each.
const RUNS: usize = 2;
/// The share of sweeps that have only one trajectory, to leave a place that the surrogate underrates.
const SHORT_SWEEPS: f64 = 0.03;
/// With fewer answers to a typical item, the posterior is too wide for an expansion.
const FEWEST_ANSWERS: f64 = 400.0;
/// A pass must cost this many times what the expansions do.
const LEAST_GAIN: usize = 3;
/// The people go in this many bins; or in twice as many, from so many people on, where a pass costs far more than bins do.
const BINS: usize = 32;
const MANY_PEOPLE: f64 = 100_000.0;
/// The share of joint sweeps that must pass for one group of up to so many people, and the least that ever must.
const LEAST_ACCEPTANCE: [f64; 2] = [0.75, 0.3];
const FEW_PEOPLE: f64 = 10_000.0;

/// What all chains share.
pub(super) struct Joint {
    pub meeting: Meeting,
    expansions: Vec<Expansion>,
    gauge: Option<Gauge>,
}

/// The exact log likelihood of a chain's state, and each group's allocation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Standing(f64, Vec<Vec<u32>>);

impl Test<'_> {
    /// Whether joint sweeps would be the cheaper ones.
    pub(super) fn wants_expansion(&self) -> bool {
        let answers: f64 = self.counts.iter().flatten().sum();
        let terms = self.rough.coefficients.len() + self.space.items.dimensions();
        // In rows of a pass: the curves, the quadratic and the bins of one evaluation.
        let own = self.groups.len() * (3 * terms + terms * terms / 800 + 30);
        let cost: usize = self.arrangements.iter().map(Arrangement::cost).sum();
        let is_large = answers >= FEWEST_ANSWERS * self.counts.len() as f64 && cost > LEAST_GAIN * own;
        // Guessing leaves a long ridge in the items and the population together, which no expansion follows.
        self.prior.test.guessing.is_none() && terms > 0 && (is_large || forces_surrogates())
    }

    /// With few people, an expansion that often fails has places that hold a chain for long. With many, or in many groups,
    /// it fails by a sum of small errors, and an ordinary sweep would cost much more.
    pub(super) fn least_acceptance(&self) -> f64 {
        let people: f64 = self.groups.iter().map(|group| group.units).sum();
        let slack = self.groups.len() as f64 * (people / FEW_PEOPLE).max(1.0);
        LEAST_ACCEPTANCE[0].powf(slack.sqrt()).max(LEAST_ACCEPTANCE[1])
    }

    pub(super) fn expand(&self, meeting: &Meeting) -> Option<Joint> {
        let shares = self.record.layout().shares.iter().copied();
        let everyone = law::pooled(meeting.populations.iter().map(Vec::as_slice).zip(shares));
        let map = if scales::floats(self.prior.test) { self.to_standard(&everyone) } else { Affine::IDENTITY };
        let mut reference = self.parameters(&meeting.position);
        reference.change_scale(map);
        let moves = |item: usize| self.prior.test.dif.is_some() || self.space.items.free.contains(&item);
        let of_group = |(group, arrangement): (usize, &Arrangement)| {
            let (span, items) = (meeting.spans[group].mapped(map.shift, map.scale), reference.items_of(group));
            let exact = ItemLikelihood::new(arrangement, span, &items, &reference.coefficients);
            let bins = if self.groups[group].units < MANY_PEOPLE { BINS } else { 2 * BINS };
            Expansion::new(exact, &map.atoms(&meeting.populations[group]), bins, moves)
        };
        let expansions: Vec<_> = self.arrangements.par_iter().enumerate().map(of_group).collect::<Option<_>>()?;
        let mut joint = Joint { meeting: meeting.clone(), expansions, gauge: None };
        if scales::floats(self.prior.test) {
            let (mut parts, masses) =
                (joint.parts(self), Vec::from_iter(joint.expansions.iter().map(|own| own.on_grid(&[]))));
            parts.iter_mut().for_each(|part| part.likelihood.is_complete = true);
            let gradient = |position: &[f64]| {
                let (parameters, mut total, mut found) =
                    (self.parameters(position), reference.clone(), position.to_vec());
                part::evaluate(&mut parts, &parameters, &masses, true);
                part::total_gradient(&parts, &parameters, &mut total);
                self.space.pull_back(position, &parameters, &total, &mut found);
                found
            };
            joint.gauge = Some(Gauge::new(self, &self.space.position(&reference), gradient)?);
        }
        Some(joint)
    }
}

impl Joint {
    pub fn parts<'a>(&'a self, test: &Test) -> Vec<Part<Expanded<'a>>> {
        let part = |(group, expansion)| Part::new(Expanded::new(expansion), (group, 1.0), &test.rough);
        self.expansions.iter().enumerate().map(part).collect()
    }

    fn on_grids(&self, populations: &[Population]) -> Vec<NodeMasses> {
        self.expansions.iter().zip(populations).map(|(own, population)| own.on_grid(&population.atoms)).collect()
    }
}

impl<'a> ItemWorker<'a> {
    /// The surrogate log likelihood, less the log Jacobian that it leaves out. The parts are then at this state.
    fn ln_surrogate(&mut self, joint: &Joint, state: &ChainState<ItemState>) -> f64 {
        let position = &state.own.position;
        self.test.space.write(position, &mut self.parameters);
        part::evaluate(&mut self.expanded, &self.parameters, &joint.on_grids(&state.populations), false)
            - joint.gauge.as_ref().map_or(0.0, |gauge| gauge.ln_jacobian(self.test, position))
    }

    fn stand(&mut self, state: &ChainState<ItemState>, random: &mut Random) -> Standing {
        self.test.space.write(&state.own.position, &mut self.parameters);
        let mut standing = Standing(0.0, Vec::new());
        self.wants_gradient = false;
        for (group, (population, &span)) in state.populations.iter().zip(&state.own.spans).enumerate() {
            self.parts[group].lay_grid(span, &self.parameters);
            let (ln_likelihood, sizes) = self.allocate(group, &population.atoms, random);
            standing.0 += ln_likelihood;
            standing.1.push(sizes);
        }
        standing
    }

    /// One trajectory under the surrogate, at whose end the parts are left. Returns its chance, and any divergences.
    fn travel(
        &mut self,
        joint: &Joint,
        state: &mut ChainState<ItemState>,
        tuning: &Tuning,
        random: &mut Random,
    ) -> (f64, usize) {
        let (Self { test, parameters, gradient, expanded: parts, .. }, own) = (self, &mut state.own);
        let (masses, given) = (joint.on_grids(&state.populations), Given::of(&state.populations));
        let mut target = Target { test, parameters, gradient, masses: &masses, given, gauge: joint.gauge.as_ref() };
        let mut start = own.point();
        target.evaluate(&mut start, parts);
        let trial = own.follow(test, start, (tuning, state.sweeps), random, |point| _ = target.evaluate(point, parts));
        let outcome = (trial.chance, trial.divergences);
        trial.take(own, |_| true);
        test.space.write(&own.position, parameters);
        part::evaluate(parts, parameters, &masses, false);
        state.populations.iter_mut().for_each(|population| test.prior.follow(&parameters.items, &mut population.hyper));
        outcome
    }

    /// A run that reads the same backwards. Returns the mean chance of its trajectories.
    fn run(&mut self, joint: &Joint, state: &mut ChainState<ItemState>, mover: &Mover, random: &mut Random) -> f64 {
        let runs = if random.random_bool(SHORT_SWEEPS) { 0 } else { RUNS };
        let (mut chances, divergences) = self.travel(joint, state, mover.tuning, random);
        state.health.divergences += divergences;
        for _ in 0..runs {
            if let Some(prior) = self.test.prior.base_prior(&self.parameters) {
                let tables: Vec<_> = self.expanded.iter().map(|part| part.likelihood.table()).collect();
                let columns: Vec<_> = tables.iter().map(|table| table as &dyn Columns).collect();
                mover.run(&mut state.populations, &columns, &prior, runs, random);
            }
            chances += self.travel(joint, state, mover.tuning, random).0;
        }
        chances / (runs + 1) as f64
    }

    pub(super) fn leap(
        &mut self,
        state: &mut ChainState<ItemState>,
        mover: &Mover,
        random: &mut Random,
    ) -> Option<Leap<'a>> {
        let (test, tuning, sweep) = (self.test, mover.tuning, state.sweeps);
        let standing = state.own.standing.take().filter(|Standing(_, sizes)| {
            let lengths = state.populations.iter().map(|population| population.atoms.len());
            sizes.iter().map(Vec::len).eq(lengths) && !tuning.has_just_met(sweep)
        });
        let joint = test.joint.as_ref().filter(|_| sweep % ORDINARY_EVERY != FIRST_ORDINARY)?;
        if let (None, Some(gauge)) = (&standing, &joint.gauge) {
            let map = gauge.draw(test, &state.own.position, random)?;
            test.space.write(&state.own.position, &mut self.parameters);
            self.change_scale(map, &mut state.own.position, &mut state.populations);
        }
        let mut standing = standing.unwrap_or_else(|| self.stand(state, random));
        // A joint sweep goes so far that warm-up needs only every other one. The items are tuned after the odd ones.
        if tuning.is_warming(sweep) && sweep.is_multiple_of(2) && !tuning.is_near_consult(sweep) {
            test.space.write(&state.own.position, &mut self.parameters);
            return Some(self.rest(state, standing, None));
        }
        let (origin, surrogate_before) =
            ((state.own.position.clone(), state.populations.clone()), self.ln_surrogate(joint, state));
        let chance = self.run(joint, state, mover, random);
        let (surrogate_gain, proposed) =
            (self.ln_surrogate(joint, state) - surrogate_before, self.stand(state, random));
        let (gain, is_warming) = (proposed.0 - standing.0, tuning.is_warming(sweep));
        let ln_ratio = gain - surrogate_gain;
        if accept(random, ln_ratio) || (tuning.is_climbing(sweep) && gain > 0.0) {
            standing = proposed;
        } else {
            (state.own.position, state.populations) = origin;
            test.space.write(&state.own.position, &mut self.parameters);
        }
        if is_warming {
            test.adapt(chance, &mut state.own, sweep);
        }
        Some(self.rest(state, standing, Some(ln_ratio)))
    }

    fn rest(&self, state: &mut ChainState<ItemState>, standing: Standing, ln_ratio: Option<f64>) -> Leap<'a> {
        state.own.standing = Some(standing.clone());
        let prior = self.test.prior.base_prior(&self.parameters).map(|prior| Box::new(prior) as _);
        Leap { prior, ln_likelihood: standing.0, sizes: standing.1, ln_ratio }
    }
}
