//! Hamiltonian Monte Carlo inside a Gibbs sweep, with a metric of small blocks and a few shared directions.

use serde::{Deserialize, Serialize};

use crate::numerics::random::{Random, accept, normal, uniform};
use crate::numerics::slices::dot;

const MOST_STEPS: f64 = 64.0;

/// The inverse mass matrix, as a sum of squares.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Metric {
    /// Directions in which the position moves, each by its own standard normal momentum: where each starts, and its
    /// entries from there on.
    directions: Vec<(usize, Vec<f64>)>,
}

fn bilinear(matrix: &[Vec<f64>], left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(matrix).map(|(left, row)| left * dot(row, right)).sum()
}

/// Gram-Schmidt. Under a curvature it gives directions whose squares sum to its inverse. A direction that only repeats
/// earlier ones is left out.
fn orthonormal(directions: impl Iterator<Item = Vec<f64>>, inner: impl Fn(&[f64], &[f64]) -> f64) -> Vec<Vec<f64>> {
    let mut found: Vec<Vec<f64>> = Vec::new();
    for mut direction in directions {
        let whole = inner(&direction, &direction);
        for earlier in &found {
            let overlap = inner(&direction, earlier);
            direction.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= overlap * earlier);
        }
        let square = inner(&direction, &direction);
        if square > 1e-10 * whole {
            found.push(direction.iter().map(|entry| entry / square.sqrt()).collect());
        }
    }
    found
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
        let count = gradients.len() as f64;
        let (mut directions, mut curvatures) = (Vec::new(), Vec::new());
        for (start, &end) in std::iter::once(0).chain(blocks.iter().copied()).zip(blocks) {
            let trust = count / (count + 0.5 * (end - start) as f64);
            let product =
                |i: usize, j: usize| gradients.iter().map(|gradient| gradient[i] * gradient[j]).sum::<f64>() / count;
            let row = |i| (start..end).map(|j| product(i, j) * if i == j { 1.0 } else { trust }).collect();
            let curvature: Vec<Vec<f64>> = (start..end).map(row).collect();
            let axes = (0..end - start).map(|axis| (0..=axis).map(|place| f64::from(place == axis)).collect());
            let axes = orthonormal(axes, |left, right| bilinear(&curvature, left, right));
            if axes.len() < end - start {
                return None;
            }
            directions.extend(axes.into_iter().map(|axis| (start, axis)));
            curvatures.push((start, curvature));
        }
        let whole = |left: &[f64], right: &[f64]| {
            gradients.iter().map(|gradient| dot(gradient, left) * dot(gradient, right)).sum::<f64>() / count
        };
        for direction in orthonormal(shared.into_iter(), whole) {
            let by_blocks =
                |(start, block): &(usize, Vec<_>)| bilinear(block, &direction[*start..], &direction[*start..]);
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

/// The tuned parts of the sampler.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Hamiltonian {
    pub metric: Metric,
    pub step: f64,
}

impl Hamiltonian {
    /// Follows one trajectory of about this duration. Returns its end if that is accepted, and the chance that it was.
    ///
    /// `evaluate` fills in a point's log density and gradient.
    pub fn transition(
        &self,
        from: &Point,
        duration: f64,
        random: &mut Random,
        mut evaluate: impl FnMut(&mut Point),
    ) -> (Option<Point>, f64) {
        // Varying both keeps a trajectory from returning on itself, and lets it into places that need a shorter step.
        let step = self.step * (1.15 - 0.4 * uniform(random));
        let steps = (duration * (0.75 + 0.5 * uniform(random)) / step).round().clamp(1.0, MOST_STEPS) as usize;
        let mut momentum: Vec<_> = self.metric.directions.iter().map(|_| normal(random)).collect();
        let energy = |point: &Point, momentum: &[f64]| 0.5 * dot(momentum, momentum) - point.ln_density;
        let (start, mut point) = (energy(from, &momentum), from.clone());
        for _ in 0..steps {
            self.metric.kick(&mut momentum, 0.5 * step, &point.gradient);
            self.metric.drift(&mut point.position, step, &momentum);
            evaluate(&mut point);
            if !point.ln_density.is_finite() {
                return (None, 0.0);
            }
            self.metric.kick(&mut momentum, 0.5 * step, &point.gradient);
        }
        let ln_ratio = start - energy(&point, &momentum);
        (accept(random, ln_ratio).then_some(point), if ln_ratio.is_nan() { 0.0 } else { ln_ratio.min(0.0).exp() })
    }

    /// Moves the step towards one that passes four times in five. `age` is the number of such updates on this metric.
    pub fn tune_step(&mut self, chance: f64, age: u64) {
        let gain = 2.0 / (2.0 + age as f64).powf(0.75);
        self.step = (self.step * (gain * (chance - 0.78)).exp()).clamp(1e-4, 1.2);
    }
}
