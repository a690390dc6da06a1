//! Likelihoods on the grid, kept in a table so that an atom's column is one small matrix product.

use std::cell::RefCell;

use fearless_simd::prelude::*;

use crate::numerics::grid::Grid;
use crate::numerics::vector::{Block, LANES, flat, flat_mut, splat, vectorised};
use crate::population::Columns;

/// Blocks of rows that are multiplied at once.
const PANEL: usize = 4;

pub(crate) struct Table {
    grid: Grid,
    counts: Vec<Block>,
    /// For each panel of rows, their likelihoods at each node.
    cells: Vec<[Block; PANEL]>,
    masses: RefCell<Vec<Block>>,
}

impl Table {
    /// Rows that are never set have no people and a flat likelihood.
    pub(super) fn new(grid: Grid, rows: usize) -> Self {
        let panels = rows.div_ceil(PANEL * LANES);
        let cells = vec![[Block([1.0; LANES]); PANEL]; panels * grid.nodes().len() * LANES];
        Self { counts: vec![Block::ZERO; panels * PANEL], cells, masses: RefCell::new(grid.nodes().to_vec()), grid }
    }

    pub(super) fn set_row(&mut self, row: usize, count: u32, likelihoods: &[f64]) {
        flat_mut(&mut self.counts)[row] = count.into();
        let (panel, place) = (row / (PANEL * LANES), row % (PANEL * LANES));
        for (cell, &likelihood) in self.cells[panel * likelihoods.len()..].iter_mut().zip(likelihoods) {
            flat_mut(cell)[place] = likelihood;
        }
    }

    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, mean: f64, variance: f64, column: &mut [Block]) {
        let masses = &mut *self.masses.borrow_mut();
        let factor = self.grid.raw_masses(simd, mean, variance, masses);
        let masses = flat(masses);
        for (panel, column) in self.cells.chunks_exact(masses.len()).zip(column.chunks_exact_mut(PANEL)) {
            // Even and odd nodes are summed apart, which hides the latency of the additions.
            let mut sums = [[splat(simd, 0.0); PANEL]; 2];
            for (cells, masses) in panel.as_chunks::<2>().0.iter().zip(masses.as_chunks::<2>().0) {
                for parity in 0..2 {
                    for (sum, cell) in sums[parity].iter_mut().zip(&cells[parity]) {
                        *sum = cell.load(simd).mul_add(masses[parity], *sum);
                    }
                }
            }
            for (place, block) in column.iter_mut().enumerate() {
                block.store((sums[0][place] + sums[1][place]) * factor);
            }
        }
    }
}

impl Columns for Table {
    fn counts(&self) -> &[Block] {
        &self.counts
    }

    fn column(&self, mean: f64, variance: f64, column: &mut [Block]) {
        vectorised!(simd => self.multiply(simd, mean, variance, column));
    }
}
