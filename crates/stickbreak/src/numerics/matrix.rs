//! Small dense matrices whose products run on the processor's widest instructions.

use fearless_simd::prelude::*;
use nalgebra::DMatrix;

use super::vector::{Block, LANES, flat_mut, in_runs, load_run, store_run, vectorised};

/// Columns end to end, each filled up to whole blocks with zeros.
#[derive(Debug, Clone)]
pub struct Matrix {
    blocks: Vec<Block>,
    height: usize,
}

impl From<&DMatrix<f64>> for Matrix {
    fn from(matrix: &DMatrix<f64>) -> Self {
        let height = matrix.nrows().div_ceil(LANES).max(1);
        let mut blocks = vec![Block::ZERO; height * matrix.ncols()];
        for (own, column) in blocks.chunks_exact_mut(height).zip(matrix.column_iter()) {
            flat_mut(own).iter_mut().zip(&column).for_each(|(own, entry)| *own = *entry);
        }
        Self { blocks, height }
    }
}

impl Matrix {
    /// The blocks in a column.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Adds the matrix times `factors` to `total`.
    pub fn add_product(&self, factors: &[f64], total: &mut [Block]) {
        vectorised!(simd => in_runs!(self.height, |first, N| self.add_rows::<_, N>(simd, factors, first, total)));
    }

    #[inline(always)]
    fn add_rows<S: Simd, const N: usize>(&self, simd: S, factors: &[f64], first: usize, total: &mut [Block]) {
        let mut sums = load_run::<S, N>(simd, &total[first..]);
        for (column, &factor) in self.blocks.chunks_exact(self.height).zip(factors) {
            for (sum, block) in sums.iter_mut().zip(&column[first..][..N]) {
                *sum = block.load(simd).mul_add(factor, *sum);
            }
        }
        store_run(&mut total[first..], &sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::vector::{flat, tests::on_every_level};

    #[test]
    fn products_match_those_of_nalgebra() {
        on_every_level(|| {
            for rows in [1, 8, 31, 45] {
                let matrix = DMatrix::from_fn(rows, 5, |row, column| ((3 * row + 7 * column) as f64).sin());
                let factors = nalgebra::DVector::from_fn(5, |row, _| row as f64 - 1.5);
                let mut total = vec![Block([1.0; LANES]); rows.div_ceil(LANES)];
                Matrix::from(&matrix).add_product(factors.as_slice(), &mut total);
                assert!(flat(&total).iter().zip(&(matrix * factors)).all(|(a, b)| (a - 1.0 - b).abs() < 1e-12));
            }
        });
    }
}
