//! The rows of some units of effects, and what they say given the coefficients and the residual spread.

use std::borrow::Cow;
use std::ops::Range;

use super::integral::HERMITE;
use super::reduction::{Evidence, Kernel, Pull, Reduction};
use super::tabulated::Tabulation;
use super::{Curves, Direct};
use crate::data::Dataset;
use crate::measurement::Parameters;
use crate::numerics::normal::LN_SQRT_TAU;
use crate::numerics::slices::dot;
use crate::numerics::vector::{Block, LANES, flat};

/// Units of one population.
#[derive(Debug, Clone)]
pub(crate) struct UnitRows {
    /// Each row's curve, after any known offset.
    rows: Direct,
    /// Where each unit's rows start, and after them their number; none if each has one.
    starts: Option<Vec<usize>>,
    counts: Vec<u32>,
    /// The centred covariates, row after row.
    design: Vec<f64>,
    width: usize,
}

impl UnitRows {
    /// Each of these units stands for so many. `centres` are taken from the covariates, and `blur` is added to the
    /// variance of plain values.
    pub fn new(data: &Dataset, units: &[usize], counts: &[u32], centres: &[f64], blur: f64) -> Self {
        let law = data.kind().law().expect("a test has its own likelihood");
        let (mut numbers, mut design, mut offsets, mut starts) = (Vec::new(), Vec::new(), Vec::new(), vec![0]);
        for &unit in units {
            data.each_row(unit, |row| {
                numbers.extend(data.observations.row(row));
                design.extend(data.covariates_of(row).iter().zip(centres).map(|(value, centre)| value - centre));
                offsets.push(data.offset_of(row));
            });
            starts.push(offsets.len());
        }
        let starts = data.structure.nesting.is_some().then_some(starts);
        let of_rows = if starts.is_some() { Cow::Owned(vec![1; offsets.len()]) } else { Cow::Borrowed(counts) };
        let rows = Direct::of_rows(law, &numbers, &of_rows, blur).shifted(offsets.into_iter());
        Self { rows, starts, counts: counts.to_vec(), design, width: centres.len() }
    }

    /// The curves of the rows themselves.
    pub fn rows(&self) -> &Direct {
        &self.rows
    }

    fn rows_of(&self, unit: usize) -> Range<usize> {
        self.starts.as_ref().map_or(unit..unit + 1, |starts| starts[unit]..starts[unit + 1])
    }

    fn covariates(&self, row: usize) -> &[f64] {
        &self.design[row * self.width..][..self.width]
    }

    fn offset(&self, row: usize, parameters: &Parameters) -> f64 {
        dot(self.covariates(row), &parameters.coefficients)
    }

    /// A row's rough estimate of its unit's value, and its precision.
    fn residual(&self, row: usize, parameters: &Parameters) -> [f64; 2] {
        let [estimate, noise] = self.rows.rough_at(row);
        [estimate - self.offset(row, parameters), (noise + parameters.residual_sd.powi(2)).recip()]
    }

    /// Normal rows make one estimate. The constant is the likelihood of their differences from it.
    fn pooled(&self, unit: usize, parameters: &Parameters) -> ([f64; 2], f64) {
        let (mut precision, mut mean, mut squares, mut constant) = (0.0, 0.0, 0.0, 0.0);
        let (mut last_weight, mut ln_weight) = (f64::NAN, 0.0);
        for [residual, weight] in self.rows_of(unit).map(|row| self.residual(row, parameters)) {
            precision += weight;
            let step = (residual - mean) * weight;
            mean += step / precision;
            squares += step * (residual - mean);
            if weight != last_weight {
                (last_weight, ln_weight) = (weight, weight.ln());
            }
            constant += 0.5 * ln_weight - LN_SQRT_TAU;
        }
        ([mean, precision.recip()], constant - 0.5 * (squares + precision.ln()))
    }

    /// A row's log likelihood, gradient and information at eight values of its unit.
    fn row_at(&self, row: usize, values: &Block, parameters: &Parameters) -> [Block; 3] {
        let offset = self.offset(row, parameters);
        self.rows.one_at(row, &Block(values.0.map(|value| value + offset)), parameters.residual_sd.powi(2))
    }

    fn tabulated(&self, unit: usize, parameters: &Parameters) -> Tabulation {
        let widen = |([low, high], information): ([f64; 2], f64), [estimate, precision]: [f64; 2]| {
            ([low.min(estimate), high.max(estimate)], information + precision)
        };
        let residuals = self.rows_of(unit).map(|row| self.residual(row, parameters));
        let (bends, information) = residuals.fold(([f64::MAX, f64::MIN], 0.0), widen);
        Tabulation::new(bends, information, |values| {
            let mut totals = [Block::ZERO; 3];
            for row in self.rows_of(unit) {
                for (total, part) in totals.iter_mut().zip(self.row_at(row, values, parameters)) {
                    total.0.iter_mut().zip(part.0).for_each(|(total, part)| *total += part);
                }
            }
            totals
        })
    }

    /// Each row's gradient and information, averaged over a unit's posterior, which has this mean and variance.
    fn pulls(
        &self,
        rows: Range<usize>,
        parameters: &Parameters,
        kernel: &Kernel,
        [mean, variance]: [f64; 2],
        scratch: &mut Vec<[Block; 3]>,
        pulls: &mut Vec<Pull>,
    ) {
        if self.rows.has_closed_form() {
            let residuals = rows.map(|row| self.residual(row, parameters));
            return pulls.extend(residuals.map(|[residual, weight]| pull([(residual - mean) * weight, weight])));
        }
        let rule = |lane: usize| [HERMITE[lane / 2][0] * [-1.0, 1.0][lane % 2], HERMITE[lane / 2][1]];
        let nodes = Block(std::array::from_fn(|lane| mean + variance.sqrt() * rule(lane)[0]));
        scratch.clear();
        scratch.extend(rows.map(|row| self.row_at(row, &nodes, parameters)));
        // The rule is for a normal, so each node is reweighted to the true posterior.
        let logs: [f64; LANES] = std::array::from_fn(|lane| {
            let prior = (nodes.0[lane] - kernel.mean).powi(2) / kernel.variance.max(f64::MIN_POSITIVE);
            scratch.iter().map(|row| row[0].0[lane]).sum::<f64>() + 0.5 * (rule(lane)[0].powi(2) - prior)
        });
        let top = logs.into_iter().fold(f64::MIN, f64::max);
        let weights: [f64; LANES] = std::array::from_fn(|lane| rule(lane)[1] * (logs[lane] - top).exp());
        let total: f64 = weights.iter().sum();
        pulls.extend(scratch.iter().map(|row| pull([1, 2].map(|part| dot(&row[part].0, &weights) / total))));
    }
}

impl Reduction for UnitRows {
    fn len(&self) -> usize {
        self.counts.len()
    }

    fn has_closed_form(&self) -> bool {
        self.rows.has_closed_form()
    }

    fn unit_offset(&self, unit: usize, parameters: &Parameters) -> f64 {
        let rows = self.rows_of(unit);
        rows.clone().map(|row| self.offset(row, parameters)).sum::<f64>() / rows.len() as f64
    }

    fn reduced(&self, parameters: &Parameters) -> Cow<'_, Direct> {
        if self.starts.is_none() {
            let offsets = (0..self.len()).map(|row| self.offset(row, parameters));
            return if self.width == 0 { Cow::Borrowed(&self.rows) } else { Cow::Owned(self.rows.shifted(offsets)) };
        }
        Cow::Owned(if self.rows.has_closed_form() {
            let (pairs, constants): (Vec<_>, _) = (0..self.len()).map(|unit| self.pooled(unit, parameters)).unzip();
            Direct::new(Curves::Normal, &pairs, constants, &self.counts)
        } else {
            Direct::of_tables((0..self.len()).map(|unit| self.tabulated(unit, parameters)), &self.counts)
        })
    }

    fn add_evidence(&self, parameters: &Parameters, kernels: &[Kernel], evidence: &mut Evidence) {
        let reduced = self.reduced(parameters);
        let (found, mut scratch, mut pulls) = (reduced.under(kernels), Vec::new(), Vec::new());
        evidence.ln_likelihood += reduced.ln_constants.1;
        for (unit, kernel) in kernels.iter().enumerate() {
            let (integral, rows) = ([0, 1, 2].map(|part| flat(&found[part])[unit]), self.rows_of(unit));
            pulls.clear();
            if rows.len() > 1 && self.width > 0 {
                let posterior = kernel.posterior(integral[1], integral[2]);
                self.pulls(rows.clone(), parameters, kernel, posterior, &mut scratch, &mut pulls);
            } else {
                pulls.push(pull([0.0, 1.0]));
            }
            evidence.add_unit(&self.design[rows.start * self.width..], &pulls, integral, kernel.is_shifted);
        }
    }
}

fn pull([gradient, information]: [f64; 2]) -> Pull {
    Pull { gradient, information, loadings: [0.0, 1.0] }
}
