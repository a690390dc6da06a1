//! The default prior of a coefficient, which follows the units of its covariate.

use crate::data::{Dataset, Patterns};
use crate::flag::{COEFFICIENT_PRIOR, COVARIATES};
use crate::model::Coefficient;
use crate::options::FitOptions;
use crate::{Result, require};

/// The prior standard deviation of the effect of one standard deviation of a covariate, in spreads of the outcome.
const COEFFICIENT_SD: f64 = 2.5;

/// Each covariate's mean, and its spread about the other covariates.
pub(super) fn scales(data: &Dataset, patterns: &Patterns) -> Result<Vec<[f64; 2]>> {
    let Some(covariates) = &data.structure.covariates else { return Ok(Vec::new()) };
    let mut rows = Vec::new();
    patterns.sorted_units().for_each(|unit| data.each_row(unit, |row| rows.push(row)));
    let groups = data.structure.groups.as_ref().map(|groups| {
        let unit_of =
            |row: usize| data.structure.nesting.as_ref().map_or(row, |nesting| nesting.unit_of_row()[row] as usize);
        (&*groups.column, rows.iter().map(|&row| groups.codes[unit_of(row)] as usize).collect::<Vec<_>>())
    });
    let scale = covariates.scale(&rows, groups.as_ref().map(|(column, codes)| (*column, &codes[..])))?;
    Ok(scale.centres.into_iter().zip(scale.own_spreads).map(Into::into).collect())
}

/// The priors of covariates with these scales, for an outcome with this spread.
pub(super) fn priors(options: &FitOptions, scales: &[[f64; 2]], outcome: f64) -> Result<Vec<Coefficient>> {
    let given = options.effects.coefficient_prior;
    require!(given.is_none() || !scales.is_empty(), "{COEFFICIENT_PRIOR} needs {COVARIATES}");
    require!(
        given.is_none_or(|[mean, variance]| mean.abs() <= 1e100 && (1e-200..=1e200).contains(&variance)),
        "{COEFFICIENT_PRIOR} needs a finite mean and a variance above zero"
    );
    let prior = |&[centre, spread]: &[f64; 2]| {
        let [mean, variance] = given.unwrap_or([0.0, (COEFFICIENT_SD * outcome / spread).powi(2)]);
        Coefficient { centre, mean, variance }
    };
    Ok(scales.iter().map(prior).collect())
}
