//! Draws from a Dirichlet process, before and after observing it.

use rand::RngExt;

use super::AlphaPrior;
use crate::numerics::random::{self, Random};
use crate::{Result, require};

/// The most sticks in one draw.
const STICKS: usize = 10_000_000;

/// The endless weights of a process with this concentration, in size-biased order, each with the mass left after it.
pub fn sticks(alpha: f64, random: &mut Random) -> impl Iterator<Item = (f64, f64)> {
    let mut left = 1.0;
    std::iter::repeat_with(move || {
        let ln_kept = -random::exponential(random) / alpha;
        let weight = -left * ln_kept.exp_m1();
        left *= ln_kept.exp();
        (weight, left)
    })
}

/// Weights in size-biased order, until at most `tail` is left. That goes to one last stick, so they sum to one.
pub fn stick_breaking(alpha: f64, tail: f64, random: &mut Random) -> Result<Vec<f64>> {
    AlphaPrior::Fixed(alpha).checked(1)?;
    require!(tail > 0.0 && -alpha * tail.ln() < STICKS as f64, "a tail of {tail} needs over {STICKS} sticks");
    let mut weights = Vec::new();
    for (weight, left) in sticks(alpha, random) {
        weights.push(weight);
        if left <= tail {
            weights.push(left);
            break;
        }
    }
    Ok(weights)
}

/// Each unit's table in a Chinese restaurant, numbered from 0 in order of opening.
pub fn chinese_restaurant(alpha: f64, units: usize, random: &mut Random) -> Result<Vec<usize>> {
    let opened = std::cell::Cell::new(0);
    Ok(Process::new(alpha, |_: &mut Random| opened.replace(opened.get() + 1))?.polya_urn(units, random))
}

/// A Dirichlet process with a concentration and a base that can be drawn from, given any observations.
#[derive(Debug, Clone)]
pub struct Process<T, Base> {
    alpha: f64,
    base: Base,
    observed: Vec<T>,
}

/// One draw from a process.
#[derive(Debug, Clone, PartialEq)]
pub struct Measure<T> {
    /// Each atom with its weight. The weights sum to one.
    pub atoms: Vec<(T, f64)>,
}

impl<T: Clone, Base: Fn(&mut Random) -> T> Process<T, Base> {
    /// The process before any observation.
    pub fn new(alpha: f64, base: Base) -> Result<Self> {
        AlphaPrior::Fixed(alpha).checked(1)?;
        Ok(Self { alpha, base, observed: Vec::new() })
    }

    /// The conjugate posterior: each observation adds one to the concentration, and an atom to the base.
    pub fn posterior(mut self, observations: impl IntoIterator<Item = T>) -> Self {
        self.observed.extend(observations);
        self
    }

    /// Alpha plus the number of observations.
    pub fn concentration(&self) -> f64 {
        self.alpha + self.observed.len() as f64
    }

    fn next_after(&self, seen: &[T], random: &mut Random) -> T {
        if random::uniform(random) * (self.alpha + seen.len() as f64) <= self.alpha {
            (self.base)(random)
        } else {
            seen[random.random_range(0..seen.len())].clone()
        }
    }

    /// New values from one draw of the process, without making that draw.
    pub fn polya_urn(&self, count: usize, random: &mut Random) -> Vec<T> {
        let mut seen = self.observed.clone();
        for _ in 0..count {
            seen.push(self.next_after(&seen, random));
        }
        seen.split_off(self.observed.len())
    }

    /// A draw by stick-breaking, in which at most `tail` of the mass is lumped on one atom.
    pub fn draw(&self, tail: f64, random: &mut Random) -> Result<Measure<T>> {
        let weights = stick_breaking(self.concentration(), tail, random)?;
        Ok(Measure {
            atoms: weights.into_iter().map(|weight| (self.next_after(&self.observed, random), weight)).collect(),
        })
    }

    /// A draw's masses on the cells of a finite partition, given the base's masses and the cell of a value.
    pub fn on_partition(
        &self,
        base_masses: &[f64],
        cell: impl Fn(&T) -> usize,
        random: &mut Random,
    ) -> Result<Vec<f64>> {
        require!(
            base_masses.iter().all(|&mass| mass >= 0.0) && (base_masses.iter().sum::<f64>() - 1.0).abs() < 1e-9,
            "the base's masses on the cells must be zero or more, and sum to one"
        );
        let mut shapes: Vec<f64> = base_masses.iter().map(|mass| self.alpha * mass).collect();
        for value in &self.observed {
            require!(cell(value) < shapes.len(), "an observation lies in none of the {} cells", shapes.len());
            shapes[cell(value)] += 1.0;
        }
        let logs: Vec<f64> = shapes.iter().map(|&shape| random::ln_gamma_draw(random, shape)).collect();
        let highest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = logs.iter().map(|log| (log - highest).exp()).sum();
        Ok(logs.iter().map(|log| (log - highest).exp() / total).collect())
    }
}

impl<T> Measure<T> {
    /// The weighted mean of a function of the atoms. With a kernel's density at a point, it is the mixture's density.
    pub fn mix(&self, kernel: impl Fn(&T) -> f64) -> f64 {
        self.atoms.iter().map(|(atom, weight)| weight * kernel(atom)).sum()
    }
}
