//! Hamiltonian Monte Carlo (Neal 2011) inside a Gibbs sweep, with a metric of small blocks and a few shared directions.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::numerics::random::{Random, accept, normal, uniform};
use crate::numerics::slices::dot;

const MOST_STEPS: f64 = 64.0;
/// A trajectory has diverged once its energy has risen by this much, as in Stan.
const DIVERGENCE: f64 = 1_000.0;
/// The step is tuned so that this share of the trajectories pass.
const ACCEPTANCE: f64 = 0.78;

/// The inverse mass matrix, as a sum of squares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Metric {
    /// Directions in which the position moves, each by its own standard normal momentum: where each starts, and its
    /// entries from there on.
    directions: Vec<(usize, Vec<f64>)>,
}

/// Columns whose squares sum to the inverse of a curvature. There are none if a direction only repeats earlier ones.
fn inverse_root(curvature: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let lower = curvature.clone().cholesky()?.unpack();
    let is_sound =
        lower.diagonal().iter().zip(&curvature.diagonal()).all(|(pivot, whole)| pivot * pivot > 1e-10 * whole);
    lower.tr_solve_lower_triangular(&DMatrix::identity(lower.nrows(), lower.nrows())).filter(|_| is_sound)
}

impl Metric {
    /// Independent coordinates with these standard deviations.
    pub fn diagonal(spreads: impl Iterator<Item = f64>) -> Self {
        Self { directions: spreads.map(|spread| vec![spread]).enumerate().collect() }
    }

    /// Learns from gradients, whose mean square is the posterior's average curvature. Unlike the spread of the draws,
    /// that is the curvature *given* everything else in the sweep, and a few dozen gradients measure it well.
    ///
    /// `blocks` are the ends of runs of coordinates that are treated together. `shared` are directions in which all
    /// blocks can move at once much further than their own curvatures suggest.
    pub fn learn(gradients: &[Vec<f64>], blocks: &[usize], shared: Vec<Vec<f64>>) -> Option<Self> {
        let (count, dimensions) = (gradients.len() as f64, *blocks.last()?);
        let gradients =
            DMatrix::from_fn(gradients.len(), dimensions, |draw, place| gradients[draw][place] / count.sqrt());
        let (mut directions, mut curvatures) = (Vec::new(), Vec::new());
        for (start, &end) in std::iter::once(0).chain(blocks.iter().copied()).zip(blocks) {
            let (own, trust) = (gradients.columns(start, end - start), count / (count + 0.5 * (end - start) as f64));
            let curvature =
                own.tr_mul(&own).map_with_location(|i, j, product| product * if i == j { 1.0 } else { trust });
            let axes = inverse_root(&curvature)?;
            directions
                .extend(axes.column_iter().enumerate().map(|(last, axis)| (start, axis.as_slice()[..=last].to_vec())));
            curvatures.push((start, curvature));
        }
        let whitened = |taken: usize| {
            let shared = DMatrix::from_fn(dimensions, taken, |place, direction| shared[direction][place]);
            let along = &gradients * &shared;
            Some(shared * inverse_root(&along.tr_mul(&along))?)
        };
        for direction in (1..=shared.len()).rev().find_map(whitened).iter().flat_map(DMatrix::column_iter) {
            let by_blocks = |(start, block): &(usize, DMatrix<f64>)| {
                let own = DVector::from(direction.rows(*start, block.nrows()));
                own.dot(&(block * &own))
            };
            let extra = 1.0 - 1.0 / curvatures.iter().map(by_blocks).sum::<f64>();
            if extra > 0.0 {
                directions.push((0, direction.iter().map(|entry| entry * extra.sqrt()).collect()));
            }
        }
        directions.iter().flat_map(|(_, entries)| entries).all(|entry| entry.is_finite()).then_some(Self { directions })
    }

    /// Whether it suits a position of this length.
    pub fn fits(&self, dimensions: usize) -> bool {
        self.directions.iter().all(|(start, entries)| start.saturating_add(entries.len()) <= dimensions)
    }

    fn kick(&self, momentum: &mut [f64], step: f64, gradient: &[f64]) {
        for (momentum, (start, entries)) in momentum.iter_mut().zip(&self.directions) {
            *momentum += step * dot(entries, &gradient[*start..]);
        }
    }

    fn drift(&self, position: &mut [f64], step: f64, momentum: &[f64]) {
        for (momentum, (start, entries)) in momentum.iter().zip(&self.directions) {
            position[*start..].iter_mut().zip(entries).for_each(|(value, entry)| *value += step * momentum * entry);
        }
    }
}

/// A position with its log density and gradient.
#[derive(Debug, Clone)]
pub(super) struct Point {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub ln_density: f64,
}

/// How one trajectory went.
pub(super) struct Transition {
    /// Its end, if that was accepted.
    pub end: Option<Point>,
    /// The chance that it was.
    pub chance: f64,
    pub has_diverged: bool,
}

/// The tuned parts of the sampler.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Hamiltonian {
    pub metric: Metric,
    pub step: f64,
}

impl Hamiltonian {
    /// Follows one trajectory of about this duration, with this share of the tuned step.
    ///
    /// `evaluate` fills in a point's log density and gradient.
    pub fn transition(
        &self,
        from: &Point,
        [duration, share]: [f64; 2],
        random: &mut Random,
        mut evaluate: impl FnMut(&mut Point),
    ) -> Transition {
        // Varying both keeps a trajectory from returning on itself, and lets it into places that need a shorter step.
        let step = share * self.step * (1.15 - 0.4 * uniform(random));
        let steps = (duration * (0.75 + 0.5 * uniform(random)) / step).round().clamp(1.0, MOST_STEPS) as usize;
        let mut momentum: Vec<_> = self.metric.directions.iter().map(|_| normal(random)).collect();
        let energy = |point: &Point, momentum: &[f64]| 0.5 * dot(momentum, momentum) - point.ln_density;
        let (start, mut point) = (energy(from, &momentum), from.clone());
        for _ in 0..steps {
            self.metric.kick(&mut momentum, 0.5 * step, &point.gradient);
            self.metric.drift(&mut point.position, step, &momentum);
            evaluate(&mut point);
            self.metric.kick(&mut momentum, 0.5 * step, &point.gradient);
            let rise = energy(&point, &momentum) - start;
            if !rise.is_finite() || rise > DIVERGENCE {
                return Transition { end: None, chance: 0.0, has_diverged: true };
            }
        }
        let ln_ratio = start - energy(&point, &momentum);
        Transition {
            end: accept(random, ln_ratio).then_some(point),
            chance: ln_ratio.min(0.0).exp(),
            has_diverged: false,
        }
    }

    /// Moves the step towards one that passes four times in five. `age` is the number of such updates on this metric.
    pub fn tune_step(&mut self, chance: f64, age: u64) {
        let gain = 2.0 / (2.0 + age as f64).powf(0.75);
        self.step = (self.step * (gain * (chance - ACCEPTANCE)).exp()).clamp(1e-4, 1.2);
    }
}
