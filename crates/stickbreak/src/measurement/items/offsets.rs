//! Latent regression: each row's ability is its place on the grid plus an offset.
//!
//! The population stays on an even grid, and the items' curves are worked out on a longer one with the same spacing.
//! A row reads them there by Lagrange's interpolation, whose weights are the same at every node.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::likelihood::LEAST_SHARE;
use crate::numerics::slices::dot;
use crate::numerics::threads::{in_shares, share_length};
use crate::numerics::vector::{Block, LANES, Vector, flat, flat_mut, splat};

/// The nodes behind each interpolated value. The error falls as this power of the spacing.
const TAPS: usize = 8;
/// Only a diverging trajectory has offsets of more nodes than this.
const FARTHEST: f64 = 400.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Offsets {
    /// Each row's offset; none without covariates.
    pub of_row: Vec<f64>,
    /// The nodes of the items' curves.
    pub abilities: Vec<Block>,
    /// The first of those, less the first of the grid; and the spacing of both.
    lead: f64,
    pub spacing: f64,
}

/// How one row reads the curves: from this node on, with these weights.
pub(super) struct Taps(usize, [f64; TAPS]);

impl Offsets {
    /// `design` has the rows' centred covariates.
    pub fn update(&mut self, design: &[f64], coefficients: &[f64], nodes: &[Block]) {
        self.abilities.clear();
        if design.is_empty() {
            return self.abilities.extend(nodes);
        }
        let nodes = flat(nodes);
        self.spacing = (nodes[nodes.len() - 1] - nodes[0]) / (nodes.len() - 1) as f64;
        let limit = FARTHEST * self.spacing;
        self.of_row.resize(design.len() / coefficients.len(), 0.0);
        let length = share_length(self.of_row.len(), LEAST_SHARE);
        in_shares(
            self.of_row.chunks_mut(length).zip(design.chunks(length * coefficients.len())),
            |_, (offsets, design)| {
                for (offset, row) in offsets.iter_mut().zip(design.chunks_exact(coefficients.len())) {
                    *offset = dot(row, coefficients).min(limit).max(-limit);
                }
            },
        );
        let (low, high) =
            self.of_row.iter().fold((limit, -limit), |(low, high), &each| (low.min(each), high.max(each)));
        self.lead = low - (TAPS / 2) as f64 * self.spacing;
        let length = nodes.len() + ((high - low) / self.spacing) as usize + TAPS + 2;
        self.abilities.resize(length.div_ceil(LANES), Block::ZERO);
        for (index, ability) in flat_mut(&mut self.abilities).iter_mut().enumerate() {
            *ability = nodes[0] + self.lead + self.spacing * index as f64;
        }
    }

    #[inline(always)]
    pub fn taps(&self, row: usize) -> Taps {
        /// One over the product of each node's distances from the others.
        const SCALES: [f64; TAPS] = [
            -1.0 / 5040.0,
            1.0 / 720.0,
            -1.0 / 240.0,
            1.0 / 144.0,
            -1.0 / 144.0,
            1.0 / 240.0,
            -1.0 / 720.0,
            1.0 / 5040.0,
        ];
        let position = (self.of_row[row] - self.lead) / self.spacing;
        let first = (position as usize).saturating_sub(TAPS / 2 - 1);
        let (mut weights, mut below, mut above) = (SCALES, 1.0, 1.0);
        for tap in 0..TAPS {
            weights[tap] *= below;
            weights[TAPS - 1 - tap] *= above;
            below *= position - (first + tap) as f64;
            above *= position - (first + TAPS - 1 - tap) as f64;
        }
        Taps(first, weights)
    }
}

#[inline(always)]
fn convolve<S: Simd>(simd: S, values: &[f64], weights: &[f64; TAPS]) -> Vector<S> {
    let (values, mut sum) = (&values[..TAPS + LANES - 1], splat(simd, 0.0));
    for (tap, &weight) in weights.iter().enumerate() {
        sum = Block(std::array::from_fn(|lane| values[tap + lane])).load(simd).mul_add(weight, sum);
    }
    sum
}

/// Appends masses with the zeros around them that [`Taps::spread`] reads, and returns where all that starts.
pub(super) fn pad(masses: &[Block], padded: &mut Vec<Block>) -> usize {
    let start = padded.len();
    padded.resize(start + masses.len() + 5, Block::ZERO);
    padded[start + 2..][..masses.len()].copy_from_slice(masses);
    start
}

impl Taps {
    /// A curve's values at one block of the grid.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, curve: &[Block], block: usize) -> Vector<S> {
        convolve(simd, &flat(curve)[self.0 + block * LANES..], &self.1)
    }

    /// The transpose: adds a multiple of the masses in these blocks of the grid to a curve. They must be [`pad`]ded.
    #[inline(always)]
    pub fn spread<S: Simd>(
        &self,
        simd: S,
        (padded, window): (&[Block], Range<usize>),
        factor: f64,
        curve: &mut [Block],
    ) {
        let (start, reversed) =
            (self.0 + window.start * LANES, std::array::from_fn(|tap| factor * self.1[TAPS - 1 - tap]));
        for (block, sum) in curve[start / LANES..].iter_mut().take(window.len() + 2).enumerate() {
            sum.add(convolve(simd, &flat(padded)[(block + 2) * LANES - start % LANES - (TAPS - 1)..], &reversed));
        }
    }
}
