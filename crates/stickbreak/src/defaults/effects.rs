//! The default priors of effects and densities. All of them follow the units of the data.

use super::{DataScale, coefficients};
use crate::data::{Dataset, Patterns};
use crate::flag::{BASE, HETEROGENEITY_PRIOR};
use crate::measurement::Parameters;
use crate::measurement::direct::{Reduction, UnitRows};
use crate::model::{BaseModel, Model};
use crate::options::{EffectPriors, Family, FitOptions};
use crate::population::{Base, LearnedBase, Strays, Widths};
use crate::prior::WeightPrior;
use crate::{Result, require};

/// The prior standard deviation of the population's centre, in spreads.
const CENTRE_SD: f64 = 3.0;
/// The scale of a half-normal prior on a standard deviation, in spreads.
const SPREAD_SCALE: f64 = 1.5;
/// The chance that an atom's mean is stray, and likewise its variance.
const STRAY_SHARE: f64 = 0.05;
/// A stray variance may be as small as this share of the sampling variance, past which none can be told from zero.
const NARROWEST: f64 = 0.05;

pub(super) fn resolve(data: &Dataset, options: &FitOptions, weights: WeightPrior) -> Result<Model> {
    let (family, patterns) = (options.population.population, Patterns::identical(data));
    let coefficients = coefficients::scales(data, &patterns)?;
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
    let (base, coefficients) =
        (base(options, &scale, blur)?, coefficients::priors(options, &coefficients, of_rows.whole[1])?);
    Ok(Model { family, weights, base, blur, test: None, coefficients, residual_scale })
}

pub(super) fn base(options: &FitOptions, scale: &DataScale, blur: f64) -> Result<BaseModel> {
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
