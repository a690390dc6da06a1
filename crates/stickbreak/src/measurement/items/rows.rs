//! The pass over the rows: each row's posterior on the grid, a few rows at a time so that they stay in the cache.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::arrangement::Arrangement;
use super::lists::{LEAST_PRODUCT, Listed};
use super::offsets::{Offsets, pad};
use crate::numerics::vector::{Block, Vector, clear, exp, splat, vectorised};

pub(super) const BATCH: usize = 16;
/// On a grid of up to this many blocks, finding a row's window would cost more than it saves.
const NARROW: usize = 7;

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
    /// The exponentials of the parts and of the prior, where a row is just their product.
    pub factors: Option<[&'a [Block]; 2]>,
    /// Blocks that lie wholly this far below a row's peak, in logs, are skipped.
    pub depth: f64,
}

/// One row's likelihood times the population, over e to the `ln_peak`.
#[derive(Debug, Clone, Default)]
pub(super) struct Row {
    pub index: usize,
    /// The blocks outside which the masses are negligible, and were not worked out.
    pub window: Range<usize>,
    pub masses: Vec<Block>,
    pub ln_peak: f64,
    /// The sum of the masses, lane by lane and in all.
    pub lanes: Block,
    pub total: f64,
    pub mean: f64,
}

impl Row {
    #[inline(always)]
    pub fn masses(&self) -> &[Block] {
        &self.masses[self.window.clone()]
    }

    /// Takes the sums of the masses, and of the masses times their nodes. The mean has yet to be divided by the total.
    #[inline(always)]
    fn close<S: Simd>(&mut self, window: Range<usize>, total: Vector<S>, moment: Vector<S>) {
        self.lanes.store(total);
        (self.window, self.total, self.mean) = (window, total.reduce_sum(), moment.reduce_sum());
    }
}

/// The memory of a pass.
#[derive(Debug, Clone, Default)]
pub(super) struct Batch {
    rows: Vec<Row>,
    /// The sum of the terms of the last row's form, and which form that is.
    form: (Vec<Block>, Option<u32>),
}

impl Batch {
    /// Shows `visit` these rows, in order.
    pub fn run(&mut self, pass: Pass, rows: Range<usize>, mut visit: impl FnMut(&[Row])) {
        self.rows.resize_with(BATCH, Row::default);
        self.rows.iter_mut().for_each(|row| row.masses.resize(pass.nodes.len(), Block::ZERO));
        self.form.0.resize(pass.offsets.abilities.len(), Block::ZERO);
        self.form.1 = None;
        for first in rows.clone().step_by(BATCH) {
            let length = BATCH.min(rows.end - first);
            self.fill(&pass, first, length);
            visit(&self.rows[..length]);
        }
    }

    fn fill(&mut self, pass: &Pass, first: usize, length: usize) {
        let rows = &mut self.rows[..length];
        if !pass.factors.is_some_and(|factors| vectorised!(simd => multiply(simd, pass, factors, first, rows))) {
            vectorised!(simd => fill(simd, pass, first, rows, &mut self.form));
        }
        rows.iter_mut().for_each(|row| row.mean /= row.total);
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn parts_of(&self, row: usize, width: usize) -> Listed<'_> {
        Listed { list: self.arrangement.forms.sums.get(self.arrangement.form_of_row[row] as usize), width }
    }
}

/// Fills rows with no exponential. It fails if one of them is too unlikely for that.
#[inline(always)]
fn multiply<S: Simd>(simd: S, pass: &Pass, [parts, prior]: [&[Block]; 2], first: usize, rows: &mut [Row]) -> bool {
    for (index, row) in (first..).zip(rows.iter_mut()) {
        pass.parts_of(index, prior.len()).combine::<S, true>(simd, Some(prior), parts, &mut row.masses);
        let (mut total, mut moment) = (splat(simd, 0.0), splat(simd, 0.0));
        for (mass, node) in row.masses.iter().zip(pass.nodes) {
            total += mass.load(simd);
            moment = mass.load(simd).mul_add(node.load(simd), moment);
        }
        (row.index, row.ln_peak) = (index, 0.0);
        row.close(0..prior.len(), total, moment);
    }
    rows.iter().all(|row| row.total > 1e30 * LEAST_PRODUCT)
}

#[inline(always)]
fn fill<S: Simd>(simd: S, pass: &Pass, first: usize, rows: &mut [Row], (form, held): &mut (Vec<Block>, Option<u32>)) {
    let (width, form_of_row) = (pass.nodes.len(), &pass.arrangement.form_of_row);
    for (index, row) in (first..).zip(rows.iter_mut()) {
        if held.replace(form_of_row[index]) != Some(form_of_row[index]) {
            let start = Some(pass.ln_prior).filter(|_| pass.offsets.of_row.is_empty());
            pass.parts_of(index, form.len()).combine::<S, false>(simd, start, pass.parts, form);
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
    for row in &mut *rows {
        let floor = row.ln_peak - pass.depth;
        let (mut start, mut end) = (0, width);
        while width > NARROW && start + 1 < end && !row.masses[start].load(simd).simd_gt(floor).any_true() {
            start += 1;
        }
        while width > NARROW && start + 1 < end && !row.masses[end - 1].load(simd).simd_gt(floor).any_true() {
            end -= 1;
        }
        let (mut total, mut moment) = (splat(simd, 0.0), splat(simd, 0.0));
        for (mass, node) in row.masses[start..end].iter_mut().zip(&pass.nodes[start..end]) {
            let value = exp(mass.load(simd) - row.ln_peak);
            mass.store(value);
            total += value;
            moment = value.mul_add(node.load(simd), moment);
        }
        row.close(start..end, total, moment);
    }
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
        // All are padded first, since a load that straddles two fresh stores has to wait for them.
        let (mut starts, first) = ([0; BATCH], rows[0].index);
        padded.clear();
        for (start, row) in starts.iter_mut().zip(rows).filter(|_| !offsets.of_row.is_empty()) {
            *start = pad(row.masses(), padded);
        }
        for rows in rows.chunk_by(|a, b| arrangement.form_of_row[a.index] == arrangement.form_of_row[b.index]) {
            let listed =
                Listed { list: arrangement.forms.sums.get(arrangement.form_of_row[rows[0].index] as usize), width };
            if let ([row], []) = (rows, &offsets.of_row[..]) {
                listed.spread(simd, weights[row.index] / row.total, row.masses(), row.window.start, parts);
                continue;
            }
            form.fill(Block::ZERO);
            for row in rows {
                let factor = weights[row.index] / row.total;
                if offsets.of_row.is_empty() {
                    for (sum, mass) in form[row.window.start..].iter_mut().zip(row.masses()) {
                        sum.add(mass.load(simd) * factor);
                    }
                } else {
                    let padded = &padded[starts[row.index - first]..];
                    offsets.taps(row.index).spread(simd, (padded, row.window.clone()), factor, form);
                }
            }
            listed.spread(simd, 1.0, form, 0, parts);
        }
    }
}
