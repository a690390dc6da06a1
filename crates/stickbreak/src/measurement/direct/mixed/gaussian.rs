//! Gaussian rows, of which a sweep never sees more than two for each arm of a unit.
//!
//! The rows of one arm of one unit are rotated so that the first is their mean and the second their trend in the
//! loading. The others involve no unit at all, and are kept as one matrix of cross-products for each arm.

use std::borrow::Cow;

use nalgebra::{DMatrix, DVector};

use super::centred;
use crate::data::Dataset;
use crate::measurement::Parameters;
use crate::measurement::direct::reduction::{Evidence, Kernel, Pull, Reduction};
use crate::measurement::direct::{BLANK, Curves, Direct};
use crate::numerics::normal::LN_SQRT_TAU;
use crate::numerics::slices::dot;
use crate::numerics::vector::flat;

/// A rotated row.
#[derive(Debug, Clone, Copy)]
struct Row {
    arm: usize,
    /// See [`Pull::loadings`].
    loadings: [f64; 2],
    outcome: f64,
}

/// What the rotation leaves of the data's own rows.
#[derive(Default)]
struct Rest {
    /// The covariates and then the outcome, row after row.
    numbers: Vec<f64>,
    /// Each row's unit, its arm, and its share of a degree of freedom.
    rows: Vec<(u32, u32, f64)>,
    /// For each arm, the cross-products of those numbers and the degrees of freedom.
    totals: Vec<(DMatrix<f64>, f64)>,
}

pub(in crate::measurement::direct) struct GaussianUnits {
    rows: Vec<Row>,
    /// The rotated covariates, row after row.
    design: Vec<f64>,
    width: usize,
    /// Where each unit's rows start, and after them their number.
    starts: Vec<usize>,
    counts: Vec<u32>,
    rest: Rest,
}

/// Each arm's precision, and the log of the constant in its normal density.
fn precisions(parameters: &Parameters) -> Vec<[f64; 2]> {
    parameters.residual_sds().iter().map(|sd| [sd.powi(-2), -sd.ln() - LN_SQRT_TAU]).collect()
}

/// What turns a row's covariates and outcome into its residual.
fn contrast(parameters: &Parameters) -> DVector<f64> {
    DVector::from_iterator(parameters.coefficients.len() + 1, parameters.coefficients.iter().map(|b| -b).chain([1.0]))
}

impl GaussianUnits {
    pub fn new(data: &Dataset, units: &[usize], counts: &[u32], centres: &[f64]) -> Self {
        let (width, arms) = (centres.len(), data.arms().map_or(1, |arms| arms.levels.len()));
        let rest = Rest { totals: vec![(DMatrix::zeros(width + 1, width + 1), 0.0); arms], ..Rest::default() };
        let (rows, design, starts) = (Vec::new(), Vec::new(), vec![0]);
        let mut found = Self { rows, design, width, starts, counts: counts.to_vec(), rest };
        for &unit in units {
            let mut rows = Vec::new();
            data.each_row(unit, |row| rows.push(row));
            rows.sort_by_key(|&row| data.arm_of(row));
            // A fixed intercept takes up any constant, and a loading that never changes must come to exactly zero.
            let origin = if data.has_unit_intercepts() { data.loading_of(rows[0]) } else { 0.0 };
            for cell in rows.chunk_by(|&a, &b| data.arm_of(a) == data.arm_of(b)) {
                found.add_cell(data, cell, origin, centres);
            }
            found.starts.push(found.rows.len());
        }
        found
    }

    /// Adds the rows that the newest unit has in one arm.
    fn add_cell(&mut self, data: &Dataset, cell: &[usize], origin: f64, centres: &[f64]) {
        let (unit, arm, size) = (self.starts.len() - 1, data.arm_of(cell[0]), cell.len());
        let of_row =
            |&row: &usize| centred(data, row, centres).chain([data.observations.row(row)[0] - data.offset_of(row)]);
        let mut numbers = DMatrix::from_iterator(self.width + 1, size, cell.iter().flat_map(of_row));
        let loadings = DVector::from_iterator(size, cell.iter().map(|&row| data.loading_of(row) - origin));
        let level = DVector::repeat(size, (size as f64).sqrt().recip());
        let fixed = f64::from(data.has_unit_intercepts()) * (size as f64).sqrt();
        let mut axes = vec![([fixed, level.dot(&loadings)], level)];
        if loadings.iter().any(|&loading| loading != loadings[0]) {
            let trend = loadings.add_scalar(-loadings.mean());
            axes.push(([0.0, trend.norm()], trend.normalize()));
        }
        let (freedom, count) = ((size - axes.len()) as f64, f64::from(self.counts[unit]));
        for (loadings, axis) in axes {
            let rotated = &numbers * &axis;
            numbers.ger(-1.0, &rotated, &axis, 1.0);
            self.design.extend(&rotated.as_slice()[..self.width]);
            self.rows.push(Row { arm, loadings, outcome: rotated[self.width] });
        }
        let (products, total) = &mut self.rest.totals[arm];
        numbers.column_iter().for_each(|row| products.ger(count, &row, &row, 1.0));
        *total += count * freedom;
        self.rest.numbers.extend(numbers.as_slice());
        self.rest.rows.extend(std::iter::repeat_n((unit as u32, arm as u32, freedom / size as f64), size));
    }

    fn residuals(&self, parameters: &Parameters) -> Vec<f64> {
        let known = |row: usize| dot(&self.design[row * self.width..][..self.width], &parameters.coefficients);
        self.rows.iter().enumerate().map(|(row, Row { outcome, .. })| outcome - known(row)).collect()
    }

    /// One unit's estimate and its variance by weighted least squares, and the likelihood of what that leaves.
    fn estimate(rows: &[Row], residuals: &[f64], precisions: &[[f64; 2]]) -> ([f64; 2], f64) {
        let sum = |value: &dyn Fn([f64; 2], f64) -> f64| -> f64 {
            rows.iter().zip(residuals).map(|(row, &left)| precisions[row.arm][0] * value(row.loadings, left)).sum()
        };
        let (mut level, mut mean_loading) = (0.0, 0.0);
        let mut ln_constant: f64 = rows.iter().map(|row| precisions[row.arm][1]).sum();
        let mut factor = 1.0;
        if rows[0].loadings[0] > 0.0 {
            let precision = sum(&|[fixed, _], _| fixed * fixed);
            level = sum(&|[fixed, _], left| fixed * left) / precision;
            mean_loading = sum(&|[fixed, varying], _| fixed * varying) / precision;
            (ln_constant, factor) = (ln_constant + LN_SQRT_TAU, precision);
        }
        let own = |[fixed, varying]: [f64; 2]| varying - mean_loading * fixed;
        let noise = sum(&|loadings, _| own(loadings).powi(2)).recip().min(BLANK);
        let estimate = noise * sum(&|loadings, left| own(loadings) * (left - level * loadings[0]));
        let squares = sum(&|loadings, left| (left - level * loadings[0] - estimate * own(loadings)).powi(2));
        ([estimate, noise], ln_constant + 0.5 * ((noise / factor).ln() - squares))
    }

    fn curves(&self, parameters: &Parameters, residuals: &[f64]) -> Direct {
        let (precisions, contrast) = (precisions(parameters), contrast(parameters));
        let of_unit =
            |ends: &[usize]| Self::estimate(&self.rows[ends[0]..ends[1]], &residuals[ends[0]..ends[1]], &precisions);
        let (pairs, constants): (Vec<_>, _) = self.starts.windows(2).map(of_unit).unzip();
        let mut curves = Direct::new(Curves::Normal, &pairs, constants, &self.counts);
        for ((products, freedom), [precision, ln_constant]) in self.rest.totals.iter().zip(precisions) {
            curves.ln_constants.1 += freedom * ln_constant - 0.5 * precision * contrast.dot(&(products * &contrast));
        }
        curves
    }
}

impl Reduction for GaussianUnits {
    fn len(&self) -> usize {
        self.counts.len()
    }

    fn has_closed_form(&self) -> bool {
        true
    }

    fn reduced(&self, parameters: &Parameters) -> Cow<'_, Direct> {
        Cow::Owned(self.curves(parameters, &self.residuals(parameters)))
    }

    fn add_pooled_parts(&self, parameters: &Parameters, ln_likelihoods: &mut [f64]) {
        let (precisions, contrast) = (precisions(parameters), contrast(parameters));
        for (&(unit, arm, share), numbers) in self.rest.rows.iter().zip(self.rest.numbers.chunks(self.width + 1)) {
            let ([precision, ln_constant], left) = (precisions[arm as usize], dot(numbers, contrast.as_slice()));
            ln_likelihoods[unit as usize] += share * ln_constant - 0.5 * precision * left * left;
        }
    }

    fn add_evidence(&self, parameters: &Parameters, kernels: &[Kernel], evidence: &mut Evidence) {
        let (residuals, precisions, width) = (self.residuals(parameters), precisions(parameters), self.width);
        let curves = self.curves(parameters, &residuals);
        let (found, contrast, mut pulls) = (curves.under(kernels), contrast(parameters), Vec::new());
        evidence.ln_likelihood += curves.ln_constants.1;
        for ((products, _), [precision, _]) in self.rest.totals.iter().zip(&precisions) {
            evidence.gradient.rows_mut(0, width).gemv(*precision, &products.rows(0, width), &contrast, 1.0);
            let mut information = evidence.information.view_mut((0, 0), (width, width));
            information += products.view((0, 0), (width, width)) * *precision;
        }
        for (unit, (ends, kernel)) in self.starts.windows(2).zip(kernels).enumerate() {
            pulls.clear();
            pulls.extend((ends[0]..ends[1]).map(|row| {
                let (Row { arm, loadings, .. }, left) = (self.rows[row], residuals[row]);
                Pull { gradient: precisions[arm][0] * left, information: precisions[arm][0], loadings }
            }));
            let (design, integral) = (&self.design[ends[0] * width..], [0, 1, 2].map(|part| flat(&found[part])[unit]));
            evidence.add_unit(design, &pulls, integral, kernel.is_shifted);
        }
    }

    fn settle_spreads(&self, parameters: &mut Parameters) {
        let contrast = contrast(parameters);
        for (spread, (products, freedom)) in parameters.residual_sds_mut().iter_mut().zip(&self.rest.totals) {
            let squares = contrast.dot(&(products * &contrast));
            if *freedom >= 3.0 && squares > 0.0 {
                *spread = (squares / freedom).sqrt();
            }
        }
    }
}
