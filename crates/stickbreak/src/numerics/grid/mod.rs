//! A trapezoid rule for integrals against normal kernels: even in its core, stretched beyond it, and pinched at edges.
//!
//! Zero and perfect scores have likelihoods that never vanish, so the rule must reach far out. Those likelihoods are
//! smooth there, so a few nodes at growing distances are enough. A steep item needs close nodes only near its threshold.

mod pinch;

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::normal;
use super::vector::{Block, LANES, exp, flat, flat_mut, splat, vectorised};
pub use pinch::Edge;

/// Past the core, the extra spacing grows by a factor of e over this many nodes.
const STRETCH: f64 = 2.2;
/// Nodes from the end of the core to where the spacing has doubled.
const ONSET: f64 = 3.5;
/// How far the tails go, in reaches of the core.
const TAIL_LENGTH: f64 = 8.0;

/// Where the core of a grid lies, and how fine it is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// The middle of the core.
    pub centre: f64,
    /// The distance from the middle to each end of the core.
    pub reach: f64,
    /// The greatest distance between nodes in the core.
    pub spacing: f64,
}

impl Span {
    /// The blocks of nodes in the grid, if it has no edges.
    pub fn blocks(&self) -> usize {
        (2.0 * self.last_position() / LANES as f64).ceil() as usize
    }

    /// The same where each x has become `shift + scale * x`.
    pub fn mapped(self, shift: f64, scale: f64) -> Self {
        Self { centre: shift + scale * self.centre, reach: scale * self.reach, spacing: scale * self.spacing }
    }

    /// Positions count nodes from the centre. This is the one at which the spacing has doubled.
    fn doubling(&self) -> f64 {
        self.reach / self.spacing + ONSET
    }

    fn last_position(&self) -> f64 {
        self.doubling() + STRETCH * (TAIL_LENGTH * self.reach / (STRETCH * self.spacing)).ln_1p()
    }

    /// The place that a position stands for, and the spacing there.
    fn place(&self, position: f64) -> (f64, f64) {
        let [up, down] = [position, -position].map(|side| ((side - self.doubling()) / STRETCH).exp());
        (self.centre + self.spacing * (position + STRETCH * (up - down)), self.spacing * (1.0 + up + down))
    }
}

/// Nodes and their weights.
#[derive(Debug, Clone)]
pub struct Grid {
    nodes: Vec<Block>,
    widths: Vec<Block>,
}

impl Grid {
    /// Lays the nodes out. Nodes that are left over in the last block make all of it finer.
    pub fn new(span: Span, edges: impl IntoIterator<Item = Edge>) -> Self {
        let pinches = span.pinches(edges.into_iter());
        let end = |side: f64| pinches.iter().fold((side * span.last_position(), 1.0), |end, pinch| pinch.apply(end)).0;
        let (first, length) = (end(-1.0), end(1.0) - end(-1.0));
        let mut nodes = vec![Block::ZERO; (length / LANES as f64).ceil() as usize];
        let (mut widths, step) = (nodes.clone(), length / (nodes.len() * LANES) as f64);
        for (index, (node, width)) in flat_mut(&mut nodes).iter_mut().zip(flat_mut(&mut widths)).enumerate() {
            let even = (first + step * (index as f64 + 0.5), step);
            let (position, step) = pinches.iter().rev().fold(even, |cell, pinch| pinch.inverse().apply(cell));
            let (place, spacing) = span.place(position);
            (*node, *width) = (place, step * spacing);
        }
        Self { nodes, widths }
    }

    /// A grid with even spacing throughout, which reaches half as far again as the core would.
    pub fn even(span: Span) -> Self {
        let mut nodes = vec![Block::ZERO; (3.0 * span.reach / span.spacing / LANES as f64).ceil().max(2.0) as usize];
        let middle = 0.5 * (nodes.len() * LANES - 1) as f64;
        for (index, node) in flat_mut(&mut nodes).iter_mut().enumerate() {
            *node = span.centre + span.spacing * (index as f64 - middle);
        }
        Self { widths: vec![Block([span.spacing; LANES]); nodes.len()], nodes }
    }

    /// Moves each node x to `shift + scale * x`.
    pub fn change_scale(&mut self, shift: f64, scale: f64) {
        flat_mut(&mut self.nodes).iter_mut().for_each(|node| *node = shift + scale * *node);
        flat_mut(&mut self.widths).iter_mut().for_each(|width| *width *= scale);
    }

    /// The nodes, in increasing order.
    pub fn nodes(&self) -> &[Block] {
        &self.nodes
    }

    /// The mass that a normal kernel gives to each node. The masses sum to one.
    pub fn masses(&self, mean: f64, variance: f64, masses: &mut [Block]) {
        let factor = vectorised!(simd => self.raw_masses(simd, mean, variance, masses));
        vectorised!(simd => scale(simd, masses, factor));
    }

    /// Writes masses that are right but for a common factor, and returns that factor.
    #[inline(always)]
    pub(crate) fn raw_masses<S: Simd>(&self, simd: S, mean: f64, variance: f64, masses: &mut [Block]) -> f64 {
        let (mut sum, curvature) = (splat(simd, 0.0), -0.5 / variance);
        for ((mass, node), width) in masses.iter_mut().zip(&self.nodes).zip(&self.widths) {
            let distance = node.load(simd) - mean;
            let value = exp(distance * distance * curvature) * width.load(simd);
            mass.store(value);
            sum += value;
        }
        let nodes = flat(&self.nodes);
        let room = (mean - nodes[0]).min(nodes[nodes.len() - 1] - mean);
        let sum = sum.reduce_sum();
        let is_within_grid = room > 0.0 && room * room > 36.0 * variance;
        if is_within_grid && sum > 1e-100 {
            1.0 / sum
        } else {
            self.pile_on_ends(mean, variance, sum, flat_mut(masses))
        }
    }

    /// For a kernel that spills over the ends, or slips between two nodes: the nearest nodes take what is missed.
    #[cold]
    fn pile_on_ends(&self, mean: f64, variance: f64, sum: f64, masses: &mut [f64]) -> f64 {
        let (nodes, spread) = (flat(&self.nodes), variance.sqrt());
        let last = nodes.len() - 1;
        let [below, above] = [nodes[0] - mean, mean - nodes[last]].map(|distance| normal::cdf(distance / spread));
        let whole = spread * std::f64::consts::TAU.sqrt();
        if below + above > 1e-12 && whole > sum {
            let missed = (whole - sum).min(whole * (below + above)) / (below + above);
            masses[0] += missed * below;
            masses[last] += missed * above;
        } else if sum <= 1e-100 {
            masses[nodes.partition_point(|&node| node < mean).min(last)] = 1.0;
        }
        1.0 / masses.iter().sum::<f64>()
    }
}

#[inline(always)]
fn scale<S: Simd>(simd: S, values: &mut [Block], factor: f64) {
    for value in values {
        value.store(value.load(simd) * factor);
    }
}

/// Turns increasing probabilities into quantiles of the smooth density whose trapezoid masses are given.
///
/// A cell's mass takes the Euler-Maclaurin correction and the density is linear within it, so the quantiles are
/// continuous and do not spread out as those of a histogram would.
pub fn quantiles(nodes: &[f64], masses: &[f64], total: f64, levels: &mut [f64]) {
    let last = masses.len() - 1;
    let around = |cell: usize| (masses[cell.saturating_sub(1)], masses[(cell + 1).min(last)]);
    let (mut cell, mut passed) = (0, 0.0);
    for level in levels {
        let target = *level * total;
        while let Some(ahead) = masses.get(cell..cell + 5) {
            let sum = (ahead[0] + ahead[1]) + (ahead[2] + ahead[3]);
            if passed + (sum + ahead[4]) >= target {
                break;
            }
            (cell, passed) = (cell + 4, passed + sum);
        }
        while cell < last && passed + (23.0 * masses[cell] + masses[cell + 1]) * (1.0 / 24.0) < target {
            passed += masses[cell];
            cell += 1;
        }
        let (before, after) = around(cell);
        let mass = (22.0 * masses[cell] + before + after) * (1.0 / 24.0);
        let share = ((target - passed - (masses[cell] - before) * (1.0 / 24.0)) / mass).clamp(0.0, 1.0);
        let tilt = (0.5 * (after - before) / mass).clamp(-1.99, 1.99);
        let start = 1.0 - 0.5 * tilt;
        let within = 2.0 * share / (start + (start * start + 2.0 * tilt * share).sqrt()) - 0.5;
        let middle = cell.clamp(1, last - 1);
        let offset = within + cell as f64 - middle as f64;
        let [left, centre, right] = [nodes[middle - 1], nodes[middle], nodes[middle + 1]];
        *level = centre + 0.5 * offset * (right - left + offset * (right - 2.0 * centre + left));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measurement::quadrature::ln_integral;
    use crate::numerics::vector::tests::on_every_level;

    fn masses(grid: &Grid, mean: f64, variance: f64) -> Vec<f64> {
        let mut masses = grid.nodes().to_vec();
        grid.masses(mean, variance, &mut masses);
        flat(&masses).to_vec()
    }

    #[test]
    fn kernels_integrate_a_probit_curve_to_its_closed_form() {
        let grid = Grid::new(Span { centre: 0.5, reach: 5.0, spacing: 0.25 }, []);
        on_every_level(|| {
            for (mean, variance) in [(0.0, 0.09), (-3.0, 1.0), (4.0, 9.0), (1.0, 25.0), (900.0, 1.0), (-15.0, 1e-6)] {
                let masses = masses(&grid, mean, variance);
                let sum: f64 =
                    masses.iter().zip(flat(grid.nodes())).map(|(mass, &node)| mass * normal::cdf(node)).sum();
                let exact = normal::cdf(mean / (1.0 + variance).sqrt());
                assert!((sum - exact).abs() < 1e-6, "{mean}, {variance}: {sum} against {exact}");
            }
        });
    }

    #[test]
    fn steep_edges_cost_a_few_nodes_and_no_accuracy() {
        let span = Span { centre: 0.0, reach: 5.0, spacing: 0.3 };
        for slope in [3.0, 8.0, 25.0, 200.0] {
            let edges = [(0.4, 1.0), (0.45, 0.9), (-1.0, 0.5)].map(|(place, part)| Edge { place, slope: part * slope });
            let ln_curve =
                |x: f64| -edges.iter().map(|e| (e.slope * (e.place - x)).exp().ln_1p().min(1e3)).sum::<f64>();
            let grid = Grid::new(span, edges);
            assert!(grid.nodes().len() <= span.blocks() + 6);
            for (mean, variance) in [(0.0, 1.0), (0.7, 0.15), (-1.0, 2.0)] {
                let terms = masses(&grid, mean, variance).into_iter().zip(flat(grid.nodes()));
                let found = terms.map(|(mass, &node)| mass * ln_curve(node).exp()).sum::<f64>().ln();
                let exact = ln_integral(&ln_curve, mean, variance, 1.0 / slope);
                assert!((found - exact).abs() < 1e-6, "slope {slope} at {mean}: {found} against {exact}");
            }
        }
    }

    #[test]
    fn quantiles_are_within_a_hundredth_of_a_standard_deviation() {
        let grid = Grid::new(Span { centre: 0.0, reach: 5.0, spacing: 0.2 }, []);
        let levels = [0.001, 0.025, 0.3, 0.5, 0.51, 0.975];
        let mut found = levels;
        quantiles(flat(grid.nodes()), &masses(&grid, 0.33, 0.25), 1.0, &mut found);
        for (level, found) in levels.into_iter().zip(found) {
            assert!((found - 0.33 - 0.5 * normal::quantile(level)).abs() < 0.01 * 0.5, "{level}: {found}");
        }
    }
}
