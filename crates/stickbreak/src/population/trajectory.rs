//! A Hamiltonian trajectory of the heavy atoms, for very many units.
//!
//! With J units the posterior of overlapping atoms is a curved ridge whose width goes as 1 / sqrt(J). A random walk
//! takes J steps to travel along it, and a trajectory sqrt(J).
//!
//! The weights are multiplied by a Gamma(alpha + J, rate J) total. That frees them of their sum and makes the
//! likelihood Poisson's, under which every direction is about equally stiff in twice the root of a weight.
//!
//! A light or wide atom can move faster than a heavy or narrow one, but a trajectory's speeds may not depend on where it
//! starts. So they depend on a *tether*: a noisy copy of the atom, which joins the state and pulls the atom towards it.

use super::{Atom, Columns, Explorer, Mixture, Rules};
use crate::numerics::random::{Random, accept, gamma, normal, uniform};
use crate::numerics::vector::{Block, add_scaled, dot, flat, flat_mut, weighted_ln_sum};

/// A trajectory is given up once its energy has ranged over this much.
const DIVERGENCE: f64 = 30.0;
/// How far a tether lies from its atom. A longer one pulls less, but sets the speeds less well.
const SLACK: f64 = 0.8;
/// The prior's information counts this many times over, so that it alone never makes a step unstable.
const PRIOR_DRAG: f64 = 30.0;

/// The logs of an atom's weight and variance, each with normal noise of standard deviation [`SLACK`].
#[derive(Clone, Copy)]
struct Tether([f64; 2]);

impl Tether {
    /// The speed of each coordinate: one over the root of its information per unit, were the atom to stand alone.
    fn speeds(self, explorer: &Explorer) -> [f64; 3] {
        let (Rules { units, noise, .. }, base) = (explorer.rules, explorer.base);
        let [weight, variance] = self.0.map(f64::exp);
        let total = variance + noise;
        let [of_mean, of_width] = base.precisions().map(|precision| PRIOR_DRAG * precision / units);
        [1.0, weight / total + of_mean, 0.5 * weight * (variance / total).powi(2) + of_width]
            .map(|information| information.sqrt().recip())
    }
}

/// The heavy atoms' surroundings, which stand still. A position has three numbers for each heavy atom: twice the root
/// of its weight, its mean, and the log of its variance.
struct Field<'a> {
    explorer: &'a Explorer<'a>,
    source: &'a dyn Columns,
    tethers: Vec<Tether>,
    light: Vec<Block>,
    columns: Vec<Vec<Block>>,
    ratios: Vec<Block>,
    nudged: Vec<Block>,
}

impl Field<'_> {
    fn atom(&self, &[root, mean, ln_variance]: &[f64; 3]) -> Atom {
        let variance = if self.explorer.base.has_point_masses() { 0.0 } else { ln_variance.exp() };
        Atom { weight: 0.25 * root * root, mean, variance }
    }

    /// The log density. Forces come from differences of columns: any force keeps the move exact.
    fn evaluate(&mut self, position: &[[f64; 3]], forces: &mut [[f64; 3]]) -> f64 {
        let (base, units, counts) = (self.explorer.base, self.explorer.rules.units, self.source.counts());
        let power = self.explorer.rules.weights.power();
        let nudge = (0.3 / units).min(1e-5);
        self.ratios.copy_from_slice(&self.light);
        for (index, place) in position.iter().enumerate() {
            let atom = self.atom(place);
            self.source.column(atom.mean, atom.variance, &mut self.columns[index]);
            add_scaled(&mut self.ratios, atom.weight, &self.columns[index]);
        }
        let mut ln_density = weighted_ln_sum(counts, &self.ratios);
        flat_mut(&mut self.ratios).iter_mut().zip(flat(counts)).for_each(|(total, count)| *total = count / *total);
        for (index, (place, force)) in position.iter().zip(forces).enumerate() {
            let (atom, pull) = (self.atom(place), dot(&self.ratios, &self.columns[index]));
            let mut gradient = |mean: f64, variance: f64| {
                self.source.column(mean, variance, &mut self.nudged);
                atom.weight * (dot(&self.ratios, &self.nudged) - pull) / nudge
            };
            let Tether([ln_weight, ln_variance]) = self.tethers[index];
            let strains = [atom.weight.ln() - ln_weight, place[2] - ln_variance].map(|distance| distance / SLACK);
            let length = (atom.variance + self.explorer.rules.noise).sqrt();
            let prior = base.gradient(&atom);
            force[0] = 0.5 * place[0] * (pull - units) - (1.0 - 2.0 * power + 2.0 * strains[0] / SLACK) / place[0];
            force[1] = gradient(atom.mean + length * nudge, atom.variance) / length + prior[0];
            force[2] = -strains[1] / SLACK;
            if !base.has_point_masses() {
                force[2] += gradient(atom.mean, atom.variance * (1.0 + nudge)) + prior[1];
            }
            ln_density += base.ln_kernel(&atom) + power * atom.weight.ln()
                - place[0].ln()
                - units * atom.weight
                - 0.5 * (strains[0].powi(2) + strains[1].powi(2));
        }
        ln_density
    }
}

impl Explorer<'_> {
    pub(super) fn follow_trajectory(&mut self, random: &mut Random) -> bool {
        let (units, source) = (self.rules.units, self.mixture.source());
        let mass = self.rules.weights.mass(self.alpha, self.count());
        let (total, lightest) = (gamma(random, mass + units) / units, 0.5 / units.sqrt());
        let scaled = self.mixture.atoms().iter().map(|atom| Atom { weight: total * atom.weight, ..*atom });
        let (heavy, mut atoms): (Vec<_>, Vec<_>) = scaled.partition(|atom| atom.weight > lightest);
        let blank = vec![Block::ZERO; source.counts().len()];
        let place = |atom: &Atom| [2.0 * atom.weight.sqrt(), atom.mean, atom.variance.max(1e-300).ln()];
        let tether = |atom: &Atom| Tether([atom.weight.ln(), place(atom)[2]].map(|log| log + SLACK * normal(random)));
        let mut field = Field {
            explorer: self,
            source,
            tethers: heavy.iter().map(tether).collect(),
            light: Mixture::new(source, &atoms).into_totals(),
            columns: vec![blank.clone(); heavy.len()],
            ratios: blank.clone(),
            nudged: blank,
        };
        let speeds: Vec<_> = field.tethers.iter().map(|tether| tether.speeds(self)).collect();
        let mut position: Vec<_> = heavy.iter().map(place).collect();
        let mut momentum: Vec<_> = heavy.iter().map(|_| [(); 3].map(|()| normal(random))).collect();
        let mut forces = vec![[0.0; 3]; heavy.len()];
        let kinetic =
            |momentum: &[[f64; 3]]| 0.5 * momentum.as_flattened().iter().map(|value| value * value).sum::<f64>();
        let advance = |values: &mut [[f64; 3]], time: f64, rates: &[[f64; 3]]| {
            values
                .as_flattened_mut()
                .iter_mut()
                .zip(rates.as_flattened().iter().zip(speeds.as_flattened()))
                .for_each(|(value, (rate, speed))| *value += time * speed * rate);
        };

        let (step, wall) = ((0.35 + 0.65 * uniform(random)) / units.sqrt(), 2.0 * lightest.sqrt());
        let start = kinetic(&momentum) - field.evaluate(&position, &mut forces);
        let (mut energy, mut least, mut most) = (start, start, start);
        for _ in 0..(0.25 * units.sqrt()).ceil() as usize {
            advance(&mut momentum, 0.5 * step, &forces);
            advance(&mut position, step, &momentum);
            // An atom bounces off the weight below which it would not be picked for the way back.
            for (place, momentum) in position.iter_mut().zip(&mut momentum).filter(|(place, _)| place[0] < wall) {
                (place[0], momentum[0]) = (2.0 * wall - place[0], -momentum[0]);
            }
            let ln_density = field.evaluate(&position, &mut forces);
            advance(&mut momentum, 0.5 * step, &forces);
            energy = kinetic(&momentum) - ln_density;
            (least, most) = (least.min(energy), most.max(energy));
            if energy.is_nan() || most - least > DIVERGENCE {
                return false;
            }
        }
        if !accept(random, start - energy) {
            return false;
        }
        atoms.splice(..0, position.iter().map(|place| field.atom(place)));
        let total: f64 = atoms.iter().map(|atom| atom.weight).sum();
        atoms.iter_mut().for_each(|atom| atom.weight /= total);
        self.mixture = Mixture::new(source, &atoms);
        true
    }
}
