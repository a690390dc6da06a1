//! Estimates with known errors, and counts. Columns are matched by name, never by position.

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::Observations,
    flag::{ESTIMATE, EVENTS, EXPOSURE, SE, TRIALS, VI},
    require,
};

use crate::{CommonColumns, Reading, Result, Sheet, measurements::Measured, number::Numbers, refuse};

/// The columns to use, where their names are not recognised.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct EffectColumns {
    /// The column of estimates (default: yi, estimate, tau_hat, tau, effect or y)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub estimate: Option<String>,
    /// The column of standard errors (default: sei, se, std.error or, beside y, sigma)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub se: Option<String>,
    /// The column of sampling variances (default: vi or variance)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub vi: Option<String>,
    /// The column of counts of events (default: xi or events)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub events: Option<String>,
    /// The column of trials (default: ni, trials or n)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub trials: Option<String>,
    /// The column of exposures (default: ti or exposure)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub exposure: Option<String>,
}

const ESTIMATES: [&str; 6] = ["yi", "estimate", "tauhat", "tau", "effect", "y"];
const ERRORS: [&str; 5] = ["sei", "se", "stderror", "stderr", "standarderror"];
const VARIANCES: [&str; 2] = ["vi", "variance"];

/// Reads estimates if the sheet has them, and counts otherwise.
pub fn read(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns) -> Result<Reading> {
    let sheet = &*sheet.of_units(options, &[])?;
    let names_estimates = columns.estimate.is_some() || columns.se.is_some() || columns.vi.is_some();
    let names_counts = columns.events.is_some() || columns.trials.is_some() || columns.exposure.is_some();
    require!(!(names_estimates && names_counts), "name the columns of estimates or of counts, but not of both");
    if !names_counts && let Some(estimate) = estimate_column(sheet, columns)? {
        return estimates(sheet, options, columns, estimate);
    }
    match sheet.find(columns.events.as_deref(), EVENTS, &["xi", "events"])? {
        Some(events) if !names_estimates => counts(sheet, options, columns, events),
        _ => refuse!(
            "found no column of estimates or of events among {}. Name them with {ESTIMATE} and either {SE} or {VI} \
             (the variance), or with {EVENTS} and either {TRIALS} or {EXPOSURE}",
            sheet.listing()
        ),
    }
}

fn estimate_column(sheet: &Sheet, columns: &EffectColumns) -> Result<Option<usize>> {
    if let Some(name) = &columns.estimate {
        return sheet.named(name, ESTIMATE).map(Some);
    }
    let mut found = Vec::new();
    for name in ESTIMATES {
        found.extend(sheet.recognise(&[name])?.map(|column| (name, column)));
    }
    match found[..] {
        [] => Ok(None),
        // Beside an estimate, `tau` is the true effect of a simulation and `y` the outcome of a study.
        [(_, column)] | [(_, column), ("tau" | "y", _), ..] => Ok(Some(column)),
        [(_, first), (_, second), ..] => {
            refuse!(
                "both {} and {} could be the estimates; choose with {ESTIMATE}",
                sheet.name(first),
                sheet.name(second)
            )
        }
    }
}

fn estimates(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns, estimate: usize) -> Result<Reading> {
    let (error, variance) = if columns.se.is_some() || columns.vi.is_some() {
        (sheet.find(columns.se.as_deref(), SE, &[])?, sheet.find(columns.vi.as_deref(), VI, &[])?)
    } else {
        // Beside any other name, `sigma` is as likely to be the spread of the outcome.
        let sigma = if sheet.name(estimate).eq_ignore_ascii_case("y") { sheet.recognise(&["sigma"])? } else { None };
        (sheet.recognise(&ERRORS)?.or(sigma), sheet.recognise(&VARIANCES)?)
    };
    let name = sheet.name(estimate);
    let Some(spread) = variance.or(error) else {
        refuse!(
            "found the estimates in {name}, but not their precision among {}. Name the standard errors with {SE}, \
             or the variances with {VI}",
            sheet.listing()
        )
    };
    let used: Vec<usize> = [Some(estimate), error, variance].into_iter().flatten().collect();
    let numbers = Numbers::new(sheet, &used, options);
    let mut spreads = numbers.column(spread)?;
    // The sign is kept so that a negative standard error is refused like a negative variance.
    let squared = |error: f64| error * error.abs();
    let fact = match (error, variance) {
        (Some(error), Some(variance)) => {
            for (row, (error_value, spread)) in numbers.column(error)?.into_iter().zip(&mut spreads).enumerate() {
                require!(
                    error_value.is_nan() || spread.is_nan() || agree(error_value, *spread),
                    "{}, but {}: a variance must be the square of its standard error. Correct them, or choose one \
                     with {SE} or {VI}",
                    sheet.cite(variance, row),
                    sheet.cite(error, row)
                );
                if spread.is_nan() {
                    *spread = squared(error_value);
                }
            }
            format!("Estimates: {name}. Variances: {}, which agree with {}.", sheet.name(variance), sheet.name(error))
        }
        (Some(error), None) => {
            spreads.iter_mut().for_each(|spread| *spread = squared(*spread));
            format!("Estimates: {name}. Standard errors: {}.", sheet.name(error))
        }
        (None, _) => format!("Estimates: {name}. Variances: {}.", sheet.name(spread)),
    };
    let rows = numbers.column(estimate)?.into_iter().zip(spreads).map(Into::into).collect();
    Measured { columns: [estimate, spread], rows, fact }.into_reading(sheet, options, Observations::Estimates)
}

/// Whether a standard error and a variance could be roundings of one value, to within a quarter of it.
fn agree(error: f64, variance: f64) -> bool {
    let rounding = |value: f64| {
        let decimals = value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
        (0.5 * 0.1_f64.powi(decimals as i32)).clamp(1e-6 * value, 0.25 * value)
    };
    let is_positive = |value: f64| value > 0.0 && value.is_finite();
    is_positive(error)
        && is_positive(variance)
        && (error - rounding(error)).powi(2) <= variance + rounding(variance)
        && (error + rounding(error)).powi(2) >= variance - rounding(variance)
}

fn counts(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns, events: usize) -> Result<Reading> {
    let is_named = columns.trials.is_some() || columns.exposure.is_some();
    let unless_named = |names: &'static [&'static str]| if is_named { &[] } else { names };
    let trials = sheet.find(columns.trials.as_deref(), TRIALS, unless_named(&["ni", "trials", "n"]))?;
    let exposure = sheet.find(columns.exposure.as_deref(), EXPOSURE, unless_named(&["ti", "exposure"]))?;
    let name = sheet.name(events);
    let (size, role, observe): (_, _, fn(_) -> _) = match (trials, exposure) {
        (Some(trials), None) => (trials, "Trials", Observations::Binomial),
        (None, Some(exposure)) => (exposure, "Exposure", Observations::Poisson),
        (Some(trials), Some(exposure)) => refuse!(
            "the events in {name} could be out of {} or over {}; choose with one of {TRIALS} and {EXPOSURE}",
            sheet.name(trials),
            sheet.name(exposure)
        ),
        (None, None) => refuse!(
            "found the events in {name}, but not what they are out of among {}; add {TRIALS} or {EXPOSURE}",
            sheet.listing()
        ),
    };
    let numbers = Numbers::new(sheet, &[events, size], options);
    let rows = numbers.column(events)?.into_iter().zip(numbers.column(size)?).map(Into::into).collect();
    let fact = format!("Events: {name}. {role}: {}.", sheet.name(size));
    Measured { columns: [events, size], rows, fact }.into_reading(sheet, options, observe)
}
