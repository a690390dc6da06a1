//! One person's answers on the grid: the posterior, the weighted likelihood estimate and person fit.

use fearless_simd::prelude::*;

use super::tabulated::{INFORMATION, Tabulated};
use crate::data::Answer;
use crate::numerics::vector::{self, Block, exp, flat, flat_mut, splat, vectorised};

/// What answers say with no population behind them. All is NaN without answers, or past the ends of the grid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Own {
    pub estimate: f64,
    pub error: f64,
    pub fit: f64,
}

const UNKNOWN: Own = Own { estimate: f64::NAN, error: f64::NAN, fit: f64::NAN };

/// The polynomial through seven evenly spaced values, as its derivatives at the middle one.
struct Local([f64; 7]);

impl Local {
    #[inline(always)]
    fn about(node: usize, value: impl Fn(usize) -> f64) -> Self {
        let [(e1, o1), (e2, o2), (e3, o3)] =
            [1, 2, 3].map(|step| (value(node + step), value(node - step))).map(|(up, down)| (up + down, up - down));
        let middle = value(node);
        Self([
            middle,
            (45.0 * o1 - 9.0 * o2 + o3) / 60.0,
            (270.0 * e1 - 27.0 * e2 + 2.0 * e3 - 490.0 * middle) / 180.0,
            (8.0 * o2 - 13.0 * o1 - o3) / 8.0,
            (12.0 * e2 - 39.0 * e1 - e3 + 56.0 * middle) / 6.0,
            (5.0 * o1 - 4.0 * o2 + o3) / 2.0,
            15.0 * e1 - 6.0 * e2 + e3 - 20.0 * middle,
        ])
    }

    #[inline(always)]
    fn derivative(&self, order: usize, at: f64) -> f64 {
        const RECIPROCALS: [f64; 7] = [1.0, 0.5, 1.0 / 3.0, 0.25, 0.2, 1.0 / 6.0, 1.0 / 7.0];
        (order..7).rev().fold(0.0, |sum, term| self.0[term] + sum * (at * RECIPROCALS[term - order]))
    }
}

#[inline(always)]
fn add_rows<S: Simd>(simd: S, table: &[Block], rows: &[usize], total: &mut [Block]) {
    let width = total.len();
    for (block, total) in total.iter_mut().enumerate() {
        let (mut even, mut odd) = (splat(simd, 0.0), splat(simd, 0.0));
        let (pairs, last) = rows.as_chunks::<2>();
        for [first, second] in pairs {
            even += table[first * width + block].load(simd);
            odd += table[second * width + block].load(simd);
        }
        for row in last {
            even += table[row * width + block].load(simd);
        }
        total.store(even + odd);
    }
}

/// Writes the sum of two rows, and gives its greatest value.
#[inline(always)]
fn add_two<S: Simd>(simd: S, first: &[Block], second: &[Block], sum: &mut [Block]) -> f64 {
    let mut greatest = splat(simd, f64::MIN);
    for ((first, second), sum) in first.iter().zip(second).zip(sum) {
        let value = first.load(simd) + second.load(simd);
        sum.store(value);
        greatest = greatest.max(value);
    }
    let mut lanes = Block::ZERO;
    lanes.store(greatest);
    lanes.0.into_iter().fold(f64::MIN, |greatest, lane| if lane > greatest { lane } else { greatest })
}

#[inline(always)]
fn normalise<S: Simd>(simd: S, first: &[Block], second: &[Block], masses: &mut [Block]) {
    let (greatest, mut total) = (add_two(simd, first, second, masses), splat(simd, 0.0));
    for mass in &mut *masses {
        let value = exp(mass.load(simd) - greatest);
        mass.store(value);
        total += value;
    }
    let factor = total.reduce_sum().recip();
    for mass in masses {
        mass.store(mass.load(simd) * factor);
    }
}

/// The sum over items of their moments at four nodes from `first`, with these weights.
#[inline(always)]
fn add_moments<S: Simd>(simd: S, curves: &Tabulated, items: &[usize], first: usize, weights: [f64; 4]) -> Block {
    let (mut sums, length) = ([splat(simd, 0.0); 4], curves.length());
    for item in items {
        for (sum, moments) in sums.iter_mut().zip(&curves.moments[item * length + first..][..4]) {
            *sum += moments.load(simd);
        }
    }
    let mut total = Block::ZERO;
    total.store(sums[0] * weights[0] + sums[1] * weights[1] + sums[2] * weights[2] + sums[3] * weights[3]);
    total
}

/// Room to work on one person after another.
pub(super) struct Person<'a> {
    curves: &'a Tabulated,
    items: Vec<usize>,
    /// The rows of the answers.
    pub rows: Vec<usize>,
    pub ln_likelihood: Vec<Block>,
    /// Half the log of the information of the items in `weighed`.
    ln_weight: Vec<Block>,
    weighed: Vec<usize>,
    scratch: Vec<Block>,
}

impl<'a> Person<'a> {
    pub fn new(curves: &'a Tabulated) -> Self {
        let [ln_likelihood, ln_weight, scratch] = [(); 3].map(|()| vec![Block::ZERO; curves.width()]);
        Self { curves, items: Vec::new(), rows: Vec::new(), ln_likelihood, ln_weight, weighed: Vec::new(), scratch }
    }

    pub fn read(&mut self, answers: &[Answer]) {
        self.items.clear();
        self.items.extend(answers.iter().map(|answer| usize::from(answer.item)));
        self.rows.clear();
        let row = |answer: &Answer| self.curves.starts[usize::from(answer.item)] + usize::from(answer.category);
        self.rows.extend(answers.iter().map(row));
        vectorised!(simd => add_rows(simd, &self.curves.logs, &self.rows, &mut self.ln_likelihood));
    }

    /// The posterior mass at each node, given the logs of the population's.
    pub fn posterior(&mut self, ln_masses: &[Block]) -> &mut [Block] {
        vectorised!(simd => normalise(simd, &self.ln_likelihood, ln_masses, &mut self.scratch));
        &mut self.scratch
    }

    /// The ability that maximises the likelihood times the root of the information (Warm, 1989), with its standard
    /// error and the fit of the answers there.
    pub fn own(&mut self) -> Own {
        if self.items.is_empty() {
            return UNKNOWN;
        }
        if self.weighed != self.items {
            self.weighed.clone_from(&self.items);
            vectorised!(simd => add_rows(simd, &self.curves.information, &self.items, &mut self.ln_weight));
            flat_mut(&mut self.ln_weight)
                .iter_mut()
                .for_each(|information| *information = information.max(1e-300).sqrt());
            vector::take_logs(&mut self.ln_weight);
        }
        let greatest = vectorised!(simd => add_two(simd, &self.ln_likelihood, &self.ln_weight, &mut self.scratch));
        let weighted = flat(&self.scratch);
        let node = weighted.iter().position(|&value| value == greatest).unwrap_or(0);
        if node < 3 || node + 3 >= weighted.len() {
            return UNKNOWN;
        }
        let peak = Local::about(node, |node| weighted[node]);
        let offset =
            (0..3).fold(0.0, |at: f64, _| (at - peak.derivative(1, at) / peak.derivative(2, at)).clamp(-1.0, 1.0));
        let (first, t) = if offset < 0.0 { (node - 2, offset + 1.0) } else { (node - 1, offset) };
        let (before, after) = (t * (t + 1.0), (t - 1.0) * (t - 2.0));
        let cubic = [-t * after / 6.0, (t + 1.0) * after / 2.0, -before * (t - 2.0) / 2.0, before * (t - 1.0) / 6.0];
        let moments = vectorised!(simd => add_moments(simd, self.curves, &self.items, first, cubic));
        let likelihood = Local::about(node, |node| flat(&self.ln_likelihood)[node]);
        let (ln_likelihood, gradient) = (likelihood.derivative(0, offset), likelihood.derivative(1, offset));
        let starts = &self.curves.starts;
        let answers = || self.items.iter().zip(&self.rows);
        let is_extreme = answers().all(|(&item, &row)| row == starts[item])
            || answers().all(|(&item, &row)| row + 1 == starts[item + 1]);
        Own {
            estimate: self.curves.ability(node as f64 + offset),
            error: (ln_likelihood - peak.derivative(0, offset)).exp(),
            fit: match is_extreme || self.items.len() < 2 {
                true => f64::NAN,
                false => person_fit(ln_likelihood, gradient / self.curves.spacing, moments),
            },
        }
    }
}

/// The standardised log likelihood, less the part that estimating ability takes out of it: lz* of Snijders (2001).
///
/// It is skewed in a test of any usual length, so the cube root of Wilson and Hilferty makes it nearer to normal.
fn person_fit(ln_likelihood: f64, gradient: f64, moments: Block) -> f64 {
    let [mean, ww, wr, _, www, wwr, wrr, rrr] = moments.0;
    let slope = wr / moments.0[INFORMATION];
    let variance = ww - slope * wr;
    // Under Rasch, items of one difficulty make all answers with the same total equally likely.
    if variance < 1e-3 * ww {
        return f64::NAN;
    }
    let standardised = (ln_likelihood - mean - slope * gradient) / variance.sqrt();
    let third = www - slope * (3.0 * wwr - slope * (3.0 * wrr - slope * rrr));
    let skew = (third / (variance * variance.sqrt())).clamp(-2.0, 2.0);
    let root = (1.0 + 0.5 * skew * standardised).max(0.0).cbrt();
    if skew.abs() < 1e-6 { standardised } else { 6.0 * (root - 1.0) / skew + skew / 6.0 }
}
