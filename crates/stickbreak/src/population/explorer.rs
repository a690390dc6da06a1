//! A run of population moves under one fixed likelihood.

use rand::RngExt;

use super::{Base, BasePrior, Columns, Hyper, Mixture, Population};
use crate::numerics::random::Random;
use crate::prior::WeightLaw;

/// Above this many units, the posterior of overlapping atoms is too thin a ridge for random walks alone.
const NARROW_RIDGE_UNITS: f64 = 2_000.0;

/// What stays the same through a run of moves.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The number of units.
    pub units: f64,
    /// A typical error variance of one unit's measurement. It only sizes the steps.
    pub noise: f64,
    /// The law of the weights.
    pub weights: &'a WeightLaw,
    /// Some units' rough estimates with their variances, at which atoms are proposed. There may be none.
    pub landmarks: &'a [[f64; 2]],
    /// Whether there are so many heavy atoms that a pair must be picked among neighbours.
    pub is_crowded: bool,
    /// The prior on the base measure.
    pub base: &'a dyn BasePrior,
}

/// The Metropolis moves. Each is reversible on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// Moves one atom's mean and variance by a random walk (Metropolis et al. 1953).
    Nudge,
    /// Adds an atom from the base measure, or removes one (Richardson and Green 1997).
    BirthOrDeath,
    /// Turns one atom into two with the same weight, mean and variance, or two into one (likewise).
    SplitOrMerge,
    /// Moves two atoms while their joint weight, mean and variance stay fixed.
    Slide,
    /// Changes one atom's weight, and rescales the rest.
    Reweigh,
    /// Adds an atom near one unit, or removes one that is near it.
    LocalBirthOrDeath,
    /// Draws afresh, near one unit, an atom that is near it.
    Relocate,
    /// Moves one atom towards a unit or away from it, by a factor.
    Stretch,
    /// Shifts or stretches the atoms together with a learned base measure: a non-centred step (Papaspiliopoulos,
    /// Roberts and Sköld 2007).
    Drift,
    /// Carries the heavy atoms along the ridge of the posterior, by Hamiltonian Monte Carlo (Neal 2011).
    Hamiltonian,
}

/// A population in the middle of a run of moves.
pub struct Explorer<'a> {
    pub(super) rules: Rules<'a>,
    pub(super) mixture: Mixture<'a>,
    pub(super) alpha: f64,
    pub(super) hyper: Hyper,
    pub(super) base: Base,
    pub(super) ln_base_constant: f64,
}

impl<'a> Explorer<'a> {
    /// Starts from a population.
    pub fn new(rules: Rules<'a>, columns: &'a dyn Columns, population: &Population) -> Self {
        let base = rules.base.base(&population.hyper);
        let mixture = Mixture::new(columns, &population.atoms);
        Self {
            rules,
            mixture,
            alpha: population.alpha,
            hyper: population.hyper,
            base,
            ln_base_constant: base.ln_constant(),
        }
    }

    /// The population as it stands.
    pub fn population(&self) -> Population {
        Population { alpha: self.alpha, atoms: self.mixture.atoms().to_vec(), hyper: self.hyper }
    }

    /// The log likelihood, up to the factors that the columns carry.
    pub fn ln_likelihood(&self) -> f64 {
        self.mixture.ln_likelihood()
    }

    /// The number of atoms, light ones included.
    pub(super) fn count(&self) -> usize {
        self.mixture.atoms().len()
    }

    pub(super) fn set_hyper(&mut self, hyper: Hyper) {
        self.hyper = hyper;
        self.base = self.rules.base.base(&hyper);
        self.ln_base_constant = self.base.ln_constant();
    }

    /// Tries one move, and says whether it was accepted.
    pub fn attempt(&mut self, kind: Move, random: &mut Random) -> bool {
        match kind {
            Move::Nudge => self.nudge(random),
            Move::BirthOrDeath if random.random() => self.birth(random),
            Move::BirthOrDeath => self.death(random),
            Move::SplitOrMerge if random.random() => self.split(random),
            Move::SplitOrMerge => self.merge(random),
            Move::Slide => self.slide(random),
            Move::Reweigh => self.reweigh(random),
            Move::Drift => self.drift(random),
            Move::LocalBirthOrDeath if random.random() => self.local_birth(random),
            Move::LocalBirthOrDeath => self.local_death(random),
            Move::Relocate => self.relocate(random),
            Move::Stretch => self.stretch(random),
            Move::Hamiltonian => self.follow_trajectory(random),
        }
    }

    /// Tries moves of kinds picked at random, which makes the whole run reversible too.
    pub fn wander(&mut self, moves: usize, random: &mut Random) {
        let Rules { units, weights, landmarks, base, .. } = self.rules;
        let (has_clusters, has_landmarks) = (f64::from(weights.has_clusters()), f64::from(!landmarks.is_empty()));
        let menu = [
            (Move::SplitOrMerge, has_clusters * 6.0),
            (Move::BirthOrDeath, has_clusters * (2.5 - has_landmarks)),
            (Move::LocalBirthOrDeath, has_clusters * has_landmarks * 1.5),
            (Move::Slide, has_clusters * 2.5),
            (Move::Nudge, 2.5),
            (Move::Relocate, has_clusters * has_landmarks * 1.0),
            (Move::Stretch, has_clusters * f64::from(self.mixture.source().is_censored()) * 5.0),
            (Move::Reweigh, has_clusters * 0.7),
            // A drift costs a column for every atom. With few units it is the only way out of a collapsed base measure.
            (Move::Drift, f64::from(base.can_collapse() && !self.rules.is_crowded) * 12.0 / units.sqrt()),
            // A trajectory costs as much as 4 sqrt(units) other moves, and pays only where the ridge is narrow.
            (Move::Hamiltonian, has_clusters * f64::from(units > NARROW_RIDGE_UNITS) * 4.0 / units.sqrt()),
        ];
        let total: f64 = menu.iter().map(|(_, share)| share).sum();
        for _ in 0..moves {
            let mut mark = total * random.random::<f64>();
            let picked = menu.iter().find(|(_, share)| {
                mark -= share;
                mark < 0.0
            });
            self.attempt(picked.map_or(Move::Nudge, |&(kind, _)| kind), random);
        }
    }
}
