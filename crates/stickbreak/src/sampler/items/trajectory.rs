//! The items, the coefficients and the departures given the populations: one Hamiltonian trajectory.

use super::part::{self, Part};
use super::prior::Given;
use super::worker::ItemWorker;
use super::{ItemState, Test, scales};
use crate::measurement::Parameters;
use crate::measurement::items::NodeMasses;
use crate::numerics::random::{Random, accept};
use crate::numerics::slices::dot;
use crate::population::{Affine, AtomMoments, Population, law};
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
}

impl Target<'_, '_> {
    /// Fills in a point from the parts' log likelihood, whose gradients are current, the prior and the Jacobian.
    fn complete(&mut self, point: &mut Point, parts: &[Part], ln_likelihood: f64) {
        let Test { prior, space, .. } = self.test;
        part::total_gradient(parts, self.parameters, self.gradient);
        let ln_prior = prior.ln_density(self.parameters, &space.items.free, &self.given, self.gradient);
        let ln_jacobian = space.pull_back(&point.position, self.parameters, self.gradient, &mut point.gradient);
        point.ln_density = ln_likelihood + ln_prior + ln_jacobian;
    }

    /// Fills in a point, and returns the part of its log density that is likelihood.
    pub fn evaluate(&mut self, point: &mut Point, parts: &mut [Part]) -> f64 {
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

impl ItemWorker<'_> {
    /// Moves the working scale so that the population is near N(0, 1), as the coordinates and the grids assume.
    ///
    /// It must come right before the trajectory, whose scale may depend only on the populations that it holds still.
    fn recentre(&mut self, position: &mut Vec<f64>, populations: &mut [Population]) {
        let [low, high] = law::quantiles(&self.test.pooled(populations), [0.16, 0.84]);
        let spread = if self.test.prior.test.model.has_slopes() { 0.5 * (high - low) } else { 1.0 };
        let map = Affine { shift: 0.5 * (low + high), scale: spread }.inverse();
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
            self.recentre(&mut own.position, &mut state.populations);
        }
        let atoms: Vec<_> = state.populations.iter().flat_map(|population| &population.atoms).copied().collect();
        let given = Given { hyper: state.populations[0].hyper, atoms: AtomMoments::of(&atoms) };
        let Self { parameters, gradient, parts, thinned, .. } = self;
        let mut target = Target { test, parameters, gradient, masses: &masses, given };
        let mut start = Point { position: own.position.clone(), gradient: own.position.clone(), ln_density: 0.0 };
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

        let (is_warming, mut gradients, mut after) = (tuning.is_warming(sweep), Vec::new(), before);
        let has_tails = test.prior.test.guessing.is_some() || test.prior.test.dif.is_some();
        // The last is the number of draws that a divergence stands for.
        let (pace, counted) = match (has_tails, !is_warming && sweep.is_multiple_of(CAREFUL_EVERY)) {
            (false, _) => ([DURATION, 1.0], 1),
            (true, false) => ([LONG_DURATION, 1.0], 0),
            (true, true) => ([DURATION, 1.0 / 3.0], CAREFUL_EVERY as usize),
        };
        let transition = own.hamiltonian.transition(&start, pace, random, |point| {
            after = match &mut thinned {
                Some(thinned) => target.evaluate(point, thinned) + tilt(point, &own.control.variate),
                None => target.evaluate(point, parts),
            };
            gradients.extend(is_warming.then(|| point.gradient.clone()));
        });
        let mut exact_chance = None;
        let passes = |end: &Point| {
            if !self.is_thinned {
                return true;
            }
            let ln_ratio = part::evaluate(parts, target.parameters, &masses, false) - exact_before - (after - before);
            exact_chance = Some(if ln_ratio.is_nan() { 0.0 } else { ln_ratio.min(0.0).exp() });
            (tuning.is_climbing(sweep) && ln_ratio + end.ln_density > start.ln_density) || accept(random, ln_ratio)
        };
        let (end, given) = (transition.end.filter(passes), target.given);
        if let Some(end) = end {
            own.position = end.position;
            state
                .populations
                .iter_mut()
                .for_each(|population| test.prior.follow(&parameters.items, &mut population.hyper));
            own.gradients.append(&mut gradients);
        }
        if is_warming {
            own.gradients.push(start.gradient);
            own.control.adapt(exact_chance, sweep);
            test.adapt(transition.chance, own, sweep);
        } else {
            state.health.divergences += counted * usize::from(transition.has_diverged);
        }
        self.redraw_weak_item(own, &mut state.populations, (&masses, &given), random);
    }
}
