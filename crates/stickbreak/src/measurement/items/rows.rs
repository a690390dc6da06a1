//! The pass over the rows: each row's posterior on the grid, a few rows at a time so that they stay in the cache.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::arrangement::Arrangement;
use super::offsets::Offsets;
use super::sums::Lists;
use crate::numerics::vector::{Block, clear, exp, splat, vectorised};

const BATCH: usize = 16;

/// What a pass reads.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub arrangement: &'a Arrangement,
    pub nodes: &'a [Block],
    /// The partial sums of the terms.
    pub parts: &'a [Block],
    pub scores: &'a [f64],
    pub offsets: &'a Offsets,
    /// The log of the population's mass at each node.
    pub ln_prior: &'a [Block],
    /// Blocks that lie wholly this far below a row's peak, in logs, are skipped.
    pub depth: f64,
}

/// One row's likelihood times the population, scaled to a peak of one.
#[derive(Debug, Clone, Default)]
pub(super) struct Row {
    pub index: usize,
    /// The blocks outside which the masses are negligible, and were not worked out.
    pub window: Range<usize>,
    pub masses: Vec<Block>,
    pub ln_peak: f64,
    pub total: f64,
    pub mean: f64,
}

impl Row {
    #[inline(always)]
    pub fn masses(&self) -> &[Block] {
        &self.masses[self.window.clone()]
    }
}

/// The memory of a pass.
#[derive(Debug, Clone, Default)]
pub(super) struct Batch {
    rows: Vec<Row>,
    form: Vec<Block>,
}

impl Batch {
    /// Shows `visit` every row, in order.
    pub fn run(&mut self, pass: Pass, mut visit: impl FnMut(&[Row])) {
        self.rows.resize_with(BATCH, Row::default);
        self.rows.iter_mut().for_each(|row| row.masses.resize(pass.nodes.len(), Block::ZERO));
        self.form.resize(pass.offsets.abilities.len(), Block::ZERO);
        for first in (0..pass.scores.len()).step_by(BATCH) {
            let length = BATCH.min(pass.scores.len() - first);
            self.fill(&pass, first, length);
            visit(&self.rows[..length]);
        }
    }

    fn fill(&mut self, pass: &Pass, first: usize, length: usize) {
        vectorised!(simd => fill(simd, pass, first, &mut self.rows[..length], &mut self.form));
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, pass: &Pass, first: usize, rows: &mut [Row], form: &mut [Block]) {
    let (width, form_of_row) = (pass.nodes.len(), &pass.arrangement.form_of_row);
    for (index, row) in (first..).zip(rows.iter_mut()) {
        if index == 0 || form_of_row[index] != form_of_row[index - 1] {
            if pass.offsets.of_row.is_empty() {
                form.copy_from_slice(pass.ln_prior)
            } else {
                form.fill(Block::ZERO)
            }
            add_listed(simd, pass.arrangement.forms.sums.get(form_of_row[index] as usize), pass.parts, form);
        }
        let mut peak = splat(simd, f64::MIN);
        if let Some(&offset) = pass.offsets.of_row.get(index) {
            let taps = pass.offsets.taps(index);
            for (block, ((mass, node), ln_prior)) in
                row.masses.iter_mut().zip(pass.nodes).zip(pass.ln_prior).enumerate()
            {
                let value = (node.load(simd) + offset).mul_add(pass.scores[index], taps.read(simd, form, block))
                    + ln_prior.load(simd);
                mass.store(value);
                peak = peak.max(value);
            }
        } else {
            for ((mass, node), form) in row.masses.iter_mut().zip(pass.nodes).zip(&*form) {
                let value = node.load(simd).mul_add(pass.scores[index], form.load(simd));
                mass.store(value);
                peak = peak.max(value);
            }
        }
        (row.index, row.ln_peak) = (index, peak.reduce_max());
    }
    for row in rows {
        let floor = row.ln_peak - pass.depth;
        let (mut start, mut end) = (0, width);
        while start + 1 < end && !row.masses[start].load(simd).simd_gt(floor).any_true() {
            start += 1;
        }
        while start + 1 < end && !row.masses[end - 1].load(simd).simd_gt(floor).any_true() {
            end -= 1;
        }
        let (mut total, mut moment) = (splat(simd, 0.0), splat(simd, 0.0));
        for (mass, node) in row.masses[start..end].iter_mut().zip(&pass.nodes[start..end]) {
            let value = exp(mass.load(simd) - row.ln_peak);
            mass.store(value);
            total += value;
            moment = value.mul_add(node.load(simd), moment);
        }
        (row.window, row.total) = (start..end, total.reduce_sum());
        row.mean = moment.reduce_sum() / row.total;
    }
}

/// Adds the listed curves to `total`, four blocks at a time while there are as many.
#[inline(always)]
fn add_listed<S: Simd>(simd: S, list: &[u32], curves: &[Block], total: &mut [Block]) {
    let width = total.len();
    let (fours, rest) = total.as_chunks_mut::<4>();
    for (place, four) in fours.iter_mut().enumerate() {
        let mut sums = [four[0].load(simd), four[1].load(simd), four[2].load(simd), four[3].load(simd)];
        for &curve in list {
            for (sum, block) in sums.iter_mut().zip(&curves[curve as usize * width + 4 * place..][..4]) {
                *sum += block.load(simd);
            }
        }
        for (block, sum) in four.iter_mut().zip(sums) {
            block.store(sum);
        }
    }
    for (place, block) in (4 * fours.len()..).zip(rest) {
        let mut sum = block.load(simd);
        for &curve in list {
            sum += curves[curve as usize * width + place].load(simd);
        }
        block.store(sum);
    }
}

/// Adds `factor` times `amounts` to each listed curve, from block `start` on.
#[inline(always)]
fn spread_listed<S: Simd>(
    simd: S,
    list: &[u32],
    factor: f64,
    amounts: &[Block],
    start: usize,
    width: usize,
    curves: &mut [Block],
) {
    for &curve in list {
        for (block, amount) in curves[curve as usize * width + start..][..amounts.len()].iter_mut().zip(amounts) {
            block.store(amount.load(simd).mul_add(factor, block.load(simd)));
        }
    }
}

/// Makes `sums` each list's sum of curves.
pub(super) fn gather_curves(lists: &Lists, curves: &[Block], width: usize, sums: &mut Vec<Block>) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, lists: &Lists, curves: &[Block], width: usize, sums: &mut [Block]) {
        for (list, sum) in lists.iter().zip(sums.chunks_exact_mut(width)) {
            add_listed(simd, list, curves, sum);
        }
    }
    clear(sums, lists.len() * width);
    vectorised!(simd => kernel(simd, lists, curves, width, sums));
}

/// The transpose of [`gather_curves`].
pub(super) fn scatter_curves(lists: &Lists, amounts: &[Block], width: usize, totals: &mut [Block]) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, lists: &Lists, amounts: &[Block], width: usize, totals: &mut [Block]) {
        for (list, amount) in lists.iter().zip(amounts.chunks_exact(width)) {
            spread_listed(simd, list, 1.0, amount, 0, width, totals);
        }
    }
    vectorised!(simd => kernel(simd, lists, amounts, width, totals));
}

/// The expected people at each node, for each part of the forms, as in the E step of EM.
#[derive(Debug, Clone, Default)]
pub(super) struct Expected {
    pub parts: Vec<Block>,
    form: Vec<Block>,
    padded: Vec<Block>,
}

impl Expected {
    pub fn clear(&mut self, blocks: usize, width: usize) {
        clear(&mut self.parts, blocks);
        clear(&mut self.form, width);
    }

    /// Adds the rows' people, spread over the nodes by their posteriors.
    pub fn add(&mut self, arrangement: &Arrangement, offsets: &Offsets, rows: &[Row], weights: &[f64]) {
        vectorised!(simd => self.kernel(simd, arrangement, offsets, rows, weights));
    }

    #[inline(always)]
    fn kernel<S: Simd>(
        &mut self,
        simd: S,
        arrangement: &Arrangement,
        offsets: &Offsets,
        rows: &[Row],
        weights: &[f64],
    ) {
        let (Self { parts, form, padded }, width) = (self, offsets.abilities.len());
        for rows in rows.chunk_by(|a, b| arrangement.form_of_row[a.index] == arrangement.form_of_row[b.index]) {
            let list = arrangement.forms.sums.get(arrangement.form_of_row[rows[0].index] as usize);
            if let ([row], []) = (rows, &offsets.of_row[..]) {
                spread_listed(simd, list, weights[row.index] / row.total, row.masses(), row.window.start, width, parts);
                continue;
            }
            form.fill(Block::ZERO);
            for row in rows {
                let factor = weights[row.index] / row.total;
                if offsets.of_row.is_empty() {
                    spread_listed(simd, &[0], factor, row.masses(), row.window.start, width, form);
                } else {
                    offsets.taps(row.index).spread(simd, (row.masses(), row.window.clone()), factor, padded, form);
                }
            }
            spread_listed(simd, list, 1.0, form, 0, width, parts);
        }
    }
}
