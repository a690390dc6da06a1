//! The default priors of effects and densities. All of them follow the units of the data.

use super::DataScale;
use crate::data::{Dataset, Patterns};
use crate::flag::{BASE, COEFFICIENT_PRIOR, COVARIATES, HETEROGENEITY_PRIOR};
use crate::measurement::Parameters;
use crate::measurement::direct::UnitRows;
use crate::model::{BaseModel, Coefficient, Model};
use crate::options::{EffectPriors, Family, FitOptions};
use crate::population::{Base, LearnedBase, Strays, Widths};
use crate::prior::WeightPrior;
use crate::{Result, require};

/// The prior standard deviation of the population's centre, in spreads.
const CENTRE_SD: f64 = 3.0;
/// The scale of a half-normal prior on a standard deviation, in spreads.
const SPREAD_SCALE: f64 = 1.5;
/// The prior standard deviation of the effect of one standard deviation of a covariate, in spreads.
const COEFFICIENT_SD: f64 = 2.5;
/// The chance that an atom's mean is stray, and likewise its variance.
const STRAY_SHARE: f64 = 0.05;
/// A stray variance may be as small as this share of the sampling variance, past which none can be told from zero.
const NARROWEST: f64 = 0.05;

pub(super) fn resolve(data: &Dataset, options: &FitOptions, weights: WeightPrior) -> Result<Model> {
    let (family, patterns) = (options.population.population, Patterns::identical(data));
    let coefficients = coefficient_scales(data, &patterns)?;
    let centres: Vec<_> = coefficients.iter().map(|[centre, _]| *centre).collect();
    let rows = UnitRows::new(data, &patterns.examples, &patterns.counts, &centres, 0.0);
    let of_rows = DataScale::of(rows.rows().rough().collect());
    require!(
        of_rows.spread > 0.0 || (options.population.base.is_some() && data.is_observed()),
        "every value is {}, so there is no density to estimate",
        of_rows.centre
    );
    let residual_scale = data.structure.nesting.as_ref().map(|_| SPREAD_SCALE * of_rows.whole[1]);
    let scale = match residual_scale {
        Some(_) => {
            let start = Parameters { residual_sd: 0.5 * of_rows.spread, ..Parameters::default() };
            DataScale::of(rows.reduced(&start).rough().collect())
        }
        None => of_rows,
    };
    let has_blur = data.is_observed() && family.is_mixture() && options.population.base.is_none();
    let blur = if has_blur { scale.grain } else { 0.0 };
    let given = options.effects.coefficient_prior;
    require!(given.is_none() || !centres.is_empty(), "{COEFFICIENT_PRIOR} needs {COVARIATES}");
    require!(
        given.is_none_or(|[mean, variance]| mean.abs() <= 1e100 && (1e-200..=1e200).contains(&variance)),
        "{COEFFICIENT_PRIOR} needs a finite mean and a variance above zero"
    );
    let prior = |[centre, spread]: [f64; 2]| {
        let [mean, variance] = given.unwrap_or([0.0, (COEFFICIENT_SD * of_rows.whole[1] / spread).powi(2)]);
        Coefficient { centre, mean, variance }
    };
    let (base, coefficients) = (base(options, &scale, blur)?, coefficients.into_iter().map(prior).collect());
    Ok(Model { family, weights, base, blur, test: None, coefficients, residual_scale })
}

/// Each covariate's mean, and its spread about the other covariates.
fn coefficient_scales(data: &Dataset, patterns: &Patterns) -> Result<Vec<[f64; 2]>> {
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

fn base(options: &FitOptions, scale: &DataScale, blur: f64) -> Result<BaseModel> {
    let (family, EffectPriors { heterogeneity_prior, .. }) = (options.population.population, &options.effects);
    let point_masses = family == Family::Dp;
    if let Some(numbers) = options.population.base {
        require!(
            heterogeneity_prior.is_none(),
            "{BASE} fixes the prior on the spread, so {HETEROGENEITY_PRIOR} has no use"
        );
        return Base::checked(numbers, point_masses).map(BaseModel::Fixed);
    }
    require!(
        heterogeneity_prior.is_none_or(|scale| (1e-100..=1e100).contains(&scale)),
        "{HETEROGENEITY_PRIOR} needs a scale above zero"
    );
    // Where no atom can stray, the priors must reach the far units themselves.
    let has_strays = family != Family::Normal && heterogeneity_prior.is_none();
    let [centre, spread] = if has_strays { [scale.centre, scale.spread] } else { scale.whole };
    let (centre_sd, spread_scale) = (CENTRE_SD * spread, heterogeneity_prior.unwrap_or(SPREAD_SCALE * spread));
    if family == Family::Normal {
        let widths = Widths::HalfNormal { mean_square: spread_scale * spread_scale };
        return Ok(BaseModel::Fixed(Base {
            mean: centre,
            variance: centre_sd * centre_sd,
            widths,
            blur: 0.0,
            strays: None,
        }));
    }
    let reach = 2.0 * scale.farthest + spread;
    let variances = [(NARROWEST * (scale.noise + blur)).min(0.01 * spread * spread), (0.5 * reach).powi(2)];
    let strays = has_strays.then(|| Strays::new(STRAY_SHARE, [centre, spread, reach], variances));
    Ok(BaseModel::Learned(LearnedBase { centre, centre_sd, spread_scale, point_masses, strays }))
}
