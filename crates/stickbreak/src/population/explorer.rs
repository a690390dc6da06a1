//! A run of population moves under one fixed likelihood.

use rand::RngExt;

use super::{Base, BasePrior, Columns, Hyper, Mixture, Population};
use crate::numerics::random::Random;
use crate::prior::FitPrior;

/// What stays the same through a run of moves.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The number of units.
    pub units: f64,
    /// A typical error variance of one unit's measurement. It only sizes the steps.
    pub noise: f64,
    /// The prior on alpha, or `None` for a population of one normal.
    pub alpha: Option<&'a FitPrior>,
    /// The prior on the base measure.
    pub base: &'a dyn BasePrior,
}

/// The Metropolis moves. Each is reversible on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// Moves one atom's mean and variance.
    Nudge,
    /// Adds an atom from the base measure, or removes one.
    BirthOrDeath,
    /// Turns one atom into two with the same weight, mean and variance, or two into one.
    SplitOrMerge,
    /// Moves two atoms while their joint weight, mean and variance stay fixed.
    Slide,
    /// Changes one atom's weight, and rescales the rest.
    Reweigh,
    /// Shifts or stretches all atoms together with a learned base measure.
    Drift,
    /// Carries the heavy atoms along the ridge of the posterior.
    Glide,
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
            Move::Glide => self.glide(random),
        }
    }

    /// Tries moves of kinds picked at random, which makes the whole run reversible too.
    pub fn wander(&mut self, moves: usize, random: &mut Random) {
        let is_process = f64::from(self.rules.alpha.is_some());
        let menu = [
            (Move::SplitOrMerge, is_process * 6.0),
            (Move::BirthOrDeath, is_process * 2.5),
            (Move::Slide, is_process * 2.5),
            (Move::Nudge, 2.5),
            (Move::Reweigh, is_process * 0.7),
            // A drift costs a column for every atom. With few units it is the only way out of a collapsed base measure.
            (Move::Drift, if self.rules.base.can_collapse() { 12.0 / self.rules.units.sqrt() } else { 0.0 }),
            // A glide costs as much as 4 sqrt(units) other moves, and pays only where the ridge is narrow.
            (Move::Glide, is_process * f64::from(self.rules.units > 2_000.0) * 4.0 / self.rules.units.sqrt()),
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
