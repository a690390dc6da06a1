//! The items, the coefficients and the departures given the populations: one Hamiltonian trajectory.

use super::gauge::Gauge;
use super::part::{self, Part};
use super::prior::Given;
use super::worker::ItemWorker;
use super::{ItemState, Test, scales};
use crate::measurement::Parameters;
use crate::measurement::items::{Evaluate, NodeMasses};
use crate::numerics::random::{Random, accept};
use crate::numerics::slices::dot;
use crate::population::{Affine, Atom, Population, law};
use crate::sampler::hamiltonian::Point;
use crate::sampler::parts::ChainState;
use crate::sampler::tuning::Tuning;

/// The length of a trajectory, in posterior standard deviations; and with guessing or departures, whose tails are long.
const DURATION: f64 = 1.7;
const LONG_DURATION: f64 = 3.0;
/// Long tails end in places too narrow for the tuned step. So one trajectory in this many takes a third of it, and only
/// if that diverges too is a place out of reach.
const CAREFUL_EVERY: u64 = 6;

/// The density that a trajectory follows.
pub(super) struct Target<'t, 'a> {
    pub test: &'a Test<'a>,
    pub parameters: &'t mut Parameters,
    pub gradient: &'t mut Parameters,
    pub masses: &'t [NodeMasses],
    pub given: Given,
    pub gauge: Option<&'t Gauge>,
}

impl Target<'_, '_> {
    /// Fills in a point from the parts' log likelihood, whose gradients are current, the prior and the Jacobian.
    fn complete<Likelihood>(&mut self, point: &mut Point, parts: &[Part<Likelihood>], ln_likelihood: f64) {
        let Test { prior, space, .. } = self.test;
        part::total_gradient(parts, self.parameters, self.gradient);
        let ln_prior = prior.ln_density(self.parameters, &space.items.free, &self.given, self.gradient);
        let ln_jacobian = space.pull_back(&point.position, self.parameters, self.gradient, &mut point.gradient);
        point.ln_density = ln_likelihood + ln_prior + ln_jacobian;
        self.gauge.inspect(|gauge| gauge.add_to(point));
    }

    /// Fills in a point, and returns the part of its log density that is likelihood.
    pub fn evaluate(&mut self, point: &mut Point, parts: &mut [Part<impl Evaluate>]) -> f64 {
        self.test.space.write(&point.position, self.parameters);
        let ln_likelihood = part::evaluate(parts, self.parameters, self.masses, true);
        self.complete(point, parts, ln_likelihood);
        ln_likelihood
    }
}

/// Adds a control variate to a point, and returns what it added.
fn tilt(point: &mut Point, variate: &[f64]) -> f64 {
    point.gradient.iter_mut().zip(variate).for_each(|(entry, variate)| *entry += variate);
    let gain = dot(variate, &point.position);
    point.ln_density += gain;
    gain
}

/// A trajectory that has yet to be taken.
pub(super) struct Trial {
    end: Option<Point>,
    /// The chance that it passed its own test.
    pub chance: f64,
    /// The number of draws that its divergence stands for, if it had one after warm-up.
    pub divergences: usize,
    /// In warm-up, those at its start and then along it.
    gradients: Vec<Vec<f64>>,
}

impl Trial {
    /// Moves to its end if that `passes`.
    pub fn take(mut self, own: &mut ItemState, passes: impl FnOnce(&Point) -> bool) {
        match self.end.filter(passes) {
            Some(end) => own.position = end.position,
            None => self.gradients.truncate(1),
        }
        own.gradients.append(&mut self.gradients);
    }
}

impl ItemState {
    /// Its position, yet to be evaluated.
    pub(super) fn point(&self) -> Point {
        Point { position: self.position.clone(), gradient: self.position.clone(), ln_density: 0.0 }
    }

    pub(super) fn follow(
        &self,
        test: &Test,
        start: Point,
        (tuning, sweep): (&Tuning, u64),
        random: &mut Random,
        mut evaluate: impl FnMut(&mut Point),
    ) -> Trial {
        let (is_warming, has_tails) =
            (tuning.is_warming(sweep), test.prior.test.guessing.is_some() || test.prior.test.dif.is_some());
        let (pace, counted) = match (has_tails, !is_warming && sweep.is_multiple_of(CAREFUL_EVERY)) {
            (false, _) => ([DURATION, 1.0], 1),
            (true, false) => ([LONG_DURATION, 1.0], 0),
            (true, true) => ([DURATION, 1.0 / 3.0], CAREFUL_EVERY as usize),
        };
        let mut gradients = Vec::from_iter(is_warming.then(|| start.gradient.clone()));
        let transition = self.hamiltonian.transition(&start, pace, random, |point| {
            evaluate(point);
            gradients.extend(is_warming.then(|| point.gradient.clone()));
        });
        let divergences = counted * usize::from(transition.has_diverged && !is_warming);
        Trial { end: transition.end, chance: transition.chance, divergences, gradients }
    }
}

impl Test<'_> {
    /// The map that takes a population near to N(0, 1), as the coordinates and the grids assume.
    pub(super) fn to_standard(&self, atoms: &[Atom]) -> Affine {
        let [low, high] = law::quantiles(atoms, [0.16, 0.84]);
        let spread = if self.prior.test.model.has_slopes() { 0.5 * (high - low) } else { 1.0 };
        Affine { shift: 0.5 * (low + high), scale: spread }.inverse()
    }
}

impl ItemWorker<'_> {
    /// Moves the working scale.
    pub(super) fn change_scale(&mut self, map: Affine, position: &mut Vec<f64>, populations: &mut [Population]) {
        for (Part { likelihood, gradient, .. }, population) in self.parts.iter_mut().zip(populations) {
            likelihood.change_scale(map);
            let thresholds = gradient.items.iter_mut().flat_map(|item| &mut item.thresholds);
            thresholds.chain(&mut gradient.coefficients).for_each(|entry| *entry /= map.scale);
            population.atoms = map.atoms(&population.atoms);
            population.hyper = [map.apply(population.hyper[0]), population.hyper[1] + map.scale.ln(), 0.0];
        }
        self.parameters.change_scale(map);
        *position = self.test.space.position(&self.parameters);
    }

    pub(super) fn move_items(&mut self, state: &mut ChainState<ItemState>, tuning: &Tuning, random: &mut Random) {
        let (test, own, sweep) = (self.test, &mut state.own, state.sweeps);
        let (masses, exact_before) = self.settled(&state.populations);
        if scales::floats(test.prior.test) {
            // This must come right before the trajectory, whose scale may depend only on what it holds still.
            self.change_scale(
                test.to_standard(&test.pooled(&state.populations)),
                &mut own.position,
                &mut state.populations,
            );
        }
        let given = Given::of(&state.populations);
        let Self { parameters, gradient, parts, thinned, .. } = self;
        let (mut target, mut start) =
            (Target { test, parameters, gradient, masses: &masses, given, gauge: None }, own.point());
        if self.wants_gradient {
            target.complete(&mut start, parts, exact_before);
        }
        let (mut thinned, mut before) =
            (thinned.as_mut().map(|(_, parts)| parts).filter(|_| self.is_thinned), exact_before);
        if let Some(thinned) = &mut thinned {
            thinned.iter_mut().zip(&*parts).for_each(|(thin, whole)| thin.likelihood.share_grid(&whole.likelihood));
            let exact_gradient = start.gradient.clone();
            before = target.evaluate(&mut start, thinned);
            if self.wants_gradient {
                own.control.refresh(&exact_gradient, &start.gradient, sweep);
            }
            before += tilt(&mut start, &own.control.variate);
        }

        let (mut after, ln_start) = (before, start.ln_density);
        let trial = own.follow(test, start, (tuning, sweep), random, |point| {
            after = match &mut thinned {
                Some(thinned) => target.evaluate(point, thinned) + tilt(point, &own.control.variate),
                None => target.evaluate(point, parts),
            };
        });
        let mut exact_chance = None;
        let passes = |end: &Point| {
            if !self.is_thinned {
                return true;
            }
            let ln_ratio = part::evaluate(parts, target.parameters, &masses, false) - exact_before - (after - before);
            exact_chance = Some(if ln_ratio.is_nan() { 0.0 } else { ln_ratio.min(0.0).exp() });
            (tuning.is_climbing(sweep) && ln_ratio + end.ln_density > ln_start) || accept(random, ln_ratio)
        };
        let chance = trial.chance;
        state.health.divergences += trial.divergences;
        trial.take(own, passes);
        if tuning.is_warming(sweep) {
            own.control.adapt(exact_chance, sweep);
            test.adapt(chance, own, sweep);
        }
        target.redraw_weak_item(&mut own.position, parts, random);
        test.space.write(&own.position, parameters);
        state.populations.iter_mut().for_each(|population| test.prior.follow(&parameters.items, &mut population.hyper));
    }
}
