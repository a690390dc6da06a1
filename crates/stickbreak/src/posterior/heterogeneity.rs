//! Cochran's Q and I-squared, as meta-analysts know them (Higgins and Thompson 2002).

use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use super::interval::Interval;
use crate::Record;
use crate::data::{Kind, Patterns};
use crate::population::{Atom, law};

/// The draws behind the interval for a new row.
const DRAWS: usize = 1_000;

/// How much more the rows differ than their sampling errors explain, once any covariates are allowed for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Heterogeneity {
    /// The weighted sum of squares of the rows' own estimates about their common-effect fit.
    pub q: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// Its chi-square p-value.
    pub p: f64,
    /// The posterior of the variance of true effects, between and within units, over that plus the typical sampling
    /// variance.
    pub i_squared: Interval,
    /// Where rows are nested, the interval for the true effect of one row of a new unit.
    pub new_row: Option<[f64; 2]>,
}

/// Takes a row's design, its estimate, its weight and the number of such rows.
type Visit<'a> = dyn FnMut(&DVector<f64>, f64, f64, f64) + 'a;

/// For effects whose rows each give an estimate of their own, if there are more rows than coefficients.
pub fn of(fit: &Record) -> Option<Heterogeneity> {
    let (data, model) = (fit.data(), fit.model());
    let law = data.kind().law().filter(|_| data.kind() != Kind::Values)?;
    // Without a spread within units, the rows are single outcomes of a mixed model.
    if data.structure.nesting.is_some() && model.residual_scale.is_none() {
        return None;
    }
    let width = model.coefficients.len() + 1;
    let df = data.observations.rows().checked_sub(width).filter(|&df| df > 0)?;
    let (origin, patterns) = (fit.summary("population_q50")?.median, Patterns::identical(data));
    let each_row = |visit: &mut Visit| {
        let mut design = DVector::from_element(width, 1.0);
        for (&unit, &count) in patterns.examples.iter().zip(&patterns.counts) {
            data.each_row(unit, |row| {
                let centred = data.covariates_of(row).iter().zip(&model.coefficients);
                design.iter_mut().zip(centred).for_each(|(entry, (value, prior))| *entry = value - prior.centre);
                let [estimate, noise] = law.rough(data.observations.row(row));
                visit(&design, estimate - data.offset_of(row) - origin, noise.recip(), count.into());
            });
        }
    };
    let (mut information, mut squares) = (DMatrix::zeros(width, width), DMatrix::zeros(width, width));
    let (mut pulls, mut total) = (DVector::zeros(width), 0.0);
    each_row(&mut |design, estimate, weight, count| {
        information.ger(count * weight, design, design, 1.0);
        squares.ger(count * weight * weight, design, design, 1.0);
        pulls.axpy(count * weight * estimate, design, 1.0);
        total += count * weight;
    });
    let factor = information.cholesky()?;
    let (common, mut q) = (factor.solve(&pulls), 0.0);
    each_row(&mut |design, estimate, weight, count| q += count * weight * (estimate - design.dot(&common)).powi(2));
    let typical = Some(df as f64 / (total - factor.solve(&squares).trace())).filter(|&noise| noise > 0.0)?;
    let (between, within) = (fit.draws_of("population_sd")?, fit.draws_of("residual_sd").unwrap_or_default());
    let share = |(draw, between): (usize, &f64)| {
        let variance = between * between + within.get(draw).map_or(0.0, |within| within * within);
        variance / (variance + typical)
    };
    let p = statrs::function::gamma::checked_gamma_ur(df as f64 / 2.0, q.max(1e-300) / 2.0).ok()?;
    let i_squared = Interval::at(fit.level(), between.iter().enumerate().map(share));
    Some(Heterogeneity { q, df, p, i_squared, new_row: model.residual_scale.map(|_| new_row(fit)) })
}

fn new_row(fit: &Record) -> [f64; 2] {
    let (draws, mut atoms) = (fit.some_draws(DRAWS), Vec::new());
    let count = draws.len() as f64;
    for (values, populations) in draws {
        let within = fit.layout().parameters(values).residual_sd.powi(2);
        let widened = |atom: &Atom| Atom { weight: atom.weight / count, variance: atom.variance + within, ..*atom };
        atoms.extend(fit.atoms_of(populations, None).iter().filter(|atom| atom.weight > 1e-5).map(widened));
    }
    law::quantiles(&atoms, fit.level().ends())
}
