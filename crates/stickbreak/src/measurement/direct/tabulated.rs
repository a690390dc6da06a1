//! A log likelihood that is costly to work out, kept as quintics between even nodes.

use fearless_simd::prelude::*;

use super::integral::Curve;
use crate::numerics::vector::{Block, LANES, Vector};

/// The table ends where the log likelihood is this far below its peak, or where it has become a straight line.
const DEPTH: f64 = 700.0;
/// A line is straight once its second derivative is below this.
const STRAIGHT: f64 = 1e-8;
/// Blocks of nodes on each side, at most.
const MOST_BLOCKS: usize = 128;
/// A likelihood with no peak gets its rough estimate from a normal prior with this variance.
const VAGUE: f64 = 16.0;

/// One curve, as a function of the offset from its rough estimate, where it is zero.
#[derive(Debug, Clone)]
pub(super) struct Tabulated {
    /// The offset at which the first cell starts.
    first: f64,
    /// Cells per unit of offset.
    density: f64,
    /// Coefficients of powers of the position within a cell. The first and the last cell go on without end.
    cells: Vec<[f64; 6]>,
    /// Offsets are those of the latent value times this, which puts them on the scale of a logit.
    pub stretch: f64,
}

/// A table with its rough estimate, the variance of that, and the log likelihood there.
pub(super) struct Tabulation {
    pub table: Tabulated,
    pub rough: [f64; 2],
    pub ln_constant: f64,
}

impl Tabulation {
    /// A likelihood that says nothing about the latent value.
    pub fn blank(ln_constant: f64) -> Self {
        let table = Tabulated { first: 0.0, density: 1.0, cells: vec![[0.0; 6]], stretch: 1.0 };
        Self { table, rough: [0.0, super::BLANK], ln_constant }
    }

    /// This as a curve of the latent value times `stretch`, with more added to its log.
    pub fn stretched(self, stretch: f64, ln_constant: f64) -> Self {
        let rough = [self.rough[0] / stretch, self.rough[1] / (stretch * stretch)];
        Self { table: Tabulated { stretch, ..self.table }, rough, ln_constant: self.ln_constant + ln_constant }
    }

    /// `curve` gives the log likelihood, its gradient and its information at eight places. It bends only within
    /// `bends`, give or take a few logits, and has at most about this much `information`.
    pub fn new(bends: [f64; 2], information: f64, mut curve: impl FnMut(&Block) -> [Block; 3]) -> Self {
        // A quintic's error goes as the information times the sixth power of the step.
        let (step, middle) = ((0.5 / information.powf(1.0 / 6.0)).min(0.4), 0.5 * (bends[0] + bends[1]));
        let [mut nodes, above] = [-1.0, 1.0].map(|side: f64| {
            let (mut nodes, mut peak) = (Vec::<[f64; 3]>::new(), f64::MIN);
            while nodes.len() < MOST_BLOCKS * LANES {
                let distance = |lane: usize| step * ((nodes.len() + lane) as f64 + 0.5);
                let found = curve(&Block(std::array::from_fn(|lane| middle + side * distance(lane))));
                let is_past_bends = distance(0) > bends[1] - middle;
                for lane in 0..LANES {
                    let [value, gradient, information] = [0, 1, 2].map(|part| found[part].0[lane]);
                    peak = peak.max(value);
                    let is_straight = is_past_bends && information < STRAIGHT;
                    nodes.push([value, step * gradient, if is_straight { 0.0 } else { -step * step * information }]);
                    if is_straight || value < peak - DEPTH {
                        return nodes;
                    }
                }
            }
            nodes
        });
        let lowest = middle - step * (nodes.len() as f64 - 0.5);
        nodes.reverse();
        nodes.extend(above);
        let penalised = |node: usize| nodes[node][0] - 0.5 * (lowest + step * node as f64 - middle).powi(2) / VAGUE;
        let best = (0..nodes.len()).max_by(|&a, &b| penalised(a).total_cmp(&penalised(b))).unwrap_or(0);
        let ([value, gradient, bend], [end, end_gradient, end_bend]) = (nodes[0], nodes[nodes.len() - 1]);
        let before = [value - gradient + 0.5 * bend, gradient - bend, 0.5 * bend, 0.0, 0.0, 0.0];
        let after = [end, end_gradient, 0.5 * end_bend, 0.0, 0.0, 0.0];
        let cells = [before].into_iter().chain(nodes.windows(2).map(|ends| quintic(ends[0], ends[1]))).chain([after]);
        let mut table = Tabulated { first: lowest - step, density: step.recip(), cells: cells.collect(), stretch: 1.0 };
        let (mut rough, mut noise) = (lowest + step * best as f64, VAGUE);
        for _ in 0..3 {
            let [_, gradient, information] = table.at(rough);
            noise = (information.max(0.0) + VAGUE.recip()).recip();
            rough += ((gradient - (rough - middle) / VAGUE) * noise).clamp(-step, step);
        }
        let ln_constant = table.at(rough)[0];
        table.first -= rough;
        table.cells.iter_mut().for_each(|cell| cell[0] -= ln_constant);
        Self { table, rough: [rough, noise], ln_constant }
    }
}

/// Hermite's quintic through two nodes, each a value with two derivatives.
fn quintic([value, gradient, bend]: [f64; 3], [next, next_gradient, next_bend]: [f64; 3]) -> [f64; 6] {
    let misses = [next - value - gradient - 0.5 * bend, next_gradient - gradient - bend, next_bend - bend];
    let mix = |weights: [f64; 3]| weights[0] * misses[0] + weights[1] * misses[1] + weights[2] * misses[2];
    [value, gradient, 0.5 * bend, mix([10.0, -4.0, 0.5]), mix([-15.0, 7.0, -1.0]), mix([6.0, -3.0, 0.5])]
}

impl Tabulated {
    #[inline(always)]
    fn locate(&self, offset: f64) -> (&[f64; 6], f64) {
        let position = (offset - self.first) * self.density;
        let cell = (position as i32).clamp(0, self.cells.len() as i32 - 1);
        (&self.cells[cell as usize], position - f64::from(cell))
    }

    #[inline(always)]
    fn value(&self, offset: f64) -> f64 {
        let (&[a, b, c, d, e, f], t) = self.locate(offset);
        let square = t * t;
        a + b * t + square * (c + d * t + square * (e + f * t))
    }

    /// The value, the gradient and the information.
    #[inline(always)]
    fn at(&self, offset: f64) -> [f64; 3] {
        let (&[_, b, c, d, e, f], t) = self.locate(offset);
        let gradient = b + t * (2.0 * c + t * (3.0 * d + t * (4.0 * e + t * 5.0 * f)));
        let bend = 2.0 * c + t * (6.0 * d + t * (12.0 * e + t * 20.0 * f));
        [self.value(offset), gradient * self.density, -bend * self.density * self.density]
    }
}

impl Curve for [&Tabulated; LANES] {
    #[inline(always)]
    fn ln_likelihood<S: Simd>(&self, offset: Vector<S>, _: Vector<S>) -> Vector<S> {
        let mut values = offset.to_array();
        for (value, table) in values.iter_mut().zip(self) {
            *value = table.value(*value);
        }
        Block(values).load(offset.simd)
    }

    #[inline(always)]
    fn derivatives<S: Simd>(&self, offset: Vector<S>, _: Vector<S>) -> (Vector<S>, Vector<S>) {
        let (mut gradients, mut informations) = (Block::ZERO, Block::ZERO);
        for (lane, (offset, table)) in offset.to_array().into_iter().zip(self).enumerate() {
            [_, gradients.0[lane], informations.0[lane]] = table.at(offset);
        }
        (gradients.load(offset.simd), informations.load(offset.simd).max(0.0))
    }
}
