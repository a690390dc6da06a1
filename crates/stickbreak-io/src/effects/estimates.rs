//! Estimates with a standard error, a variance or an interval.

use stickbreak::{
    data::{Kind, measure::Measure},
    flag::{CORRELATION, ESTIMATE, LOWER, SAMPLE_SIZE, SE, UPPER, VI},
    require,
};

use super::{EffectColumns, ratios};
use crate::{CommonColumns, Result, Sheet, measurements::Measured, number::Numbers, refuse, sheet::plain};

const ESTIMATES: [&str; 7] = ["yi", "te", "estimate", "tauhat", "tau", "effect", "y"];
/// Names that are tried only where a table has nothing else to offer, each with the measure that it tells.
const OTHER_ESTIMATES: [(&str, Option<Measure>); 8] = [
    ("effectestimate", None),
    ("effectsize", None),
    ("es", None),
    ("smd", Some(Measure::Smd)),
    ("hedgesg", Some(Measure::Smd)),
    ("md", Some(Measure::Md)),
    ("diff", None),
    ("difference", None),
];
const ERRORS: [&str; 5] = ["sei", "se", "stderror", "stderr", "standarderror"];
const VARIANCES: [&str; 2] = ["vi", "variance"];
const LIMITS: [[&str; 2]; 14] = [
    ["lower", "upper"],
    ["cilb", "ciub"],
    ["lb", "ub"],
    ["cilower", "ciupper"],
    ["lowerci", "upperci"],
    ["cilow", "cihigh"],
    ["cistart", "ciend"],
    ["conflow", "confhigh"],
    ["lcl", "ucl"],
    ["lci", "uci"],
    ["ll", "ul"],
    ["lower95", "upper95"],
    ["lower95ci", "upper95ci"],
    ["lowerlimit", "upperlimit"],
];

/// The column of estimates under one of their usual names.
pub(super) fn usual_column(sheet: &Sheet) -> Result<Option<usize>> {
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

/// The column of estimates under the name of a measure. Logs come before the ratios themselves.
pub(super) fn other_column(sheet: &Sheet) -> Result<Option<usize>> {
    let is_ratio = |is_logged: bool| {
        move |&column: &usize| ratios::named(sheet.name(column)).is_some_and(|(_, logged)| logged == is_logged)
    };
    let ratio = sheet.columns().find(is_ratio(true)).or_else(|| sheet.columns().find(is_ratio(false)));
    let general = sheet.recognise(&OTHER_ESTIMATES.map(|(name, _)| name))?;
    // Beside counts, metafor's `mi` is those without an event.
    let means = if sheet.recognise(&["sdi"])?.is_some() { &["mean", "mi"][..] } else { &["mean"] };
    Ok(general.or(ratio).or(sheet.recognise(means)?))
}

/// The columns of standard errors and of variances.
fn precision(sheet: &Sheet, columns: &EffectColumns, name: &str) -> Result<[Option<usize>; 2]> {
    if columns.se.is_some() || columns.vi.is_some() || columns.lower.is_some() {
        return Ok([sheet.find(columns.se.as_deref(), SE, &[])?, sheet.find(columns.vi.as_deref(), VI, &[])?]);
    }
    let own = ["se", "selog", "seln"].map(|prefix| format!("{prefix}{name}"));
    let own = sheet.recognise(&[&own[0], &own[1], &own[2], &format!("{name}se")])?;
    // Beside any other name, `sigma` is as likely to be the spread of the outcome.
    let sigma = if name == "y" { sheet.recognise(&["sigma"])? } else { None };
    // In the tables of the meta package, Se is the standard deviation of the arm whose mean is Me.
    let has_arm = sheet.recognise(&["me"])?.is_some() && sheet.recognise(&["ne"])?.is_some();
    let errors: Vec<_> = ERRORS.into_iter().filter(|&error| !(has_arm && error == "se")).collect();
    let usual = if own.is_some() && name != "yi" { own } else { sheet.recognise(&errors)? };
    Ok([usual.or(sigma), sheet.recognise(&VARIANCES)?])
}

/// The columns that hold the ends of an interval.
fn limits(sheet: &Sheet, columns: &EffectColumns, name: &str) -> Result<Option<[usize; 2]>> {
    match (&columns.lower, &columns.upper) {
        (Some(lower), Some(upper)) => return Ok(Some([sheet.named(lower, LOWER)?, sheet.named(upper, UPPER)?])),
        (None, None) => {}
        _ => refuse!("an interval needs both {LOWER} and {UPPER}"),
    }
    for (prefix, [lower, upper]) in [name, ""].into_iter().flat_map(|prefix| LIMITS.map(|ends| (prefix, ends))) {
        let [lower, upper] = [lower, upper].map(|end| sheet.recognise(&[&format!("{prefix}{end}")]));
        if let (Ok(Some(lower)), Ok(Some(upper))) = (lower, upper) {
            return Ok(Some([lower, upper]));
        }
    }
    Ok(None)
}

pub(super) fn read(
    sheet: &Sheet,
    options: &CommonColumns,
    columns: &EffectColumns,
    estimate: usize,
    measure: Option<Measure>,
) -> Result<Measured> {
    let (name, key) = (sheet.name(estimate), plain(sheet.name(estimate)));
    require!(
        measure != Some(Measure::Zcor) || !super::arms::CORRELATIONS.contains(&&*key),
        "{name} holds correlations, not Fisher's z; name it with {CORRELATION}, and the sizes with {SAMPLE_SIZE}"
    );
    let ([error, variance], limits) = (precision(sheet, columns, &key)?, limits(sheet, columns, &key)?);
    let spread = variance.or(error);
    require!(
        spread.is_some() || limits.is_some(),
        "found the estimates in {name}, but not their precision among {}. Name the standard errors with {SE}, the \
         variances with {VI}, or the ends of a 95% interval with {LOWER} and {UPPER}",
        sheet.listing()
    );
    let used: Vec<usize> = [Some(estimate), error, variance].into_iter().flatten().collect();
    let numbers = Numbers::new(sheet, &[&used[..], limits.as_ref().map_or(&[], |ends| &ends[..])].concat(), options);
    let ends = limits.map(|[lower, upper]| Ok::<_, crate::Error>([numbers.column(lower)?, numbers.column(upper)?]));
    // Beside standard errors an interval is only evidence, and need not be readable.
    let ends = if spread.is_some() { ends.and_then(Result::ok) } else { ends.transpose()? };
    let given = ratios::Estimates {
        column: estimate,
        values: numbers.column(estimate)?,
        variances: spread.map(|spread| variances(sheet, &numbers, spread, [error, variance])).transpose()?,
        interval: limits.zip(ends),
    };
    let told = OTHER_ESTIMATES.iter().find(|(name, _)| *name == key).and_then(|(_, measure)| *measure);
    let (rows, columns, fact, measure) = given.on_pooled_scale(sheet, measure.or(told))?;
    let mut measured = Measured::new(Kind::Estimates, columns.to_vec(), rows.into_flattened(), fact);
    (measured.measure, measured.also_used) = (measure, used);
    measured.also_used.extend(limits.into_iter().flatten().filter(|_| Some(columns[1]) != spread));
    Ok(measured)
}

/// The column that gives the sampling variances, their values, and the sentence that says so.
fn variances(
    sheet: &Sheet,
    numbers: &Numbers,
    spread: usize,
    [error, variance]: [Option<usize>; 2],
) -> Result<ratios::Variances> {
    let mut values = numbers.column(spread)?;
    // The sign is kept so that a negative standard error is refused like a negative variance.
    let squared = |error: f64| error * error.abs();
    let fact = match (error, variance) {
        (Some(error), Some(variance)) => {
            for (row, (error_value, spread)) in numbers.column(error)?.into_iter().zip(&mut values).enumerate() {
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
            format!("Variances: {}, which agree with {}.", sheet.name(variance), sheet.name(error))
        }
        (Some(error), None) => {
            values.iter_mut().for_each(|spread| *spread = squared(*spread));
            format!("Standard errors: {}.", sheet.name(error))
        }
        (None, _) => format!("Variances: {}.", sheet.name(spread)),
    };
    Ok(ratios::Variances { column: spread, values, fact })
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
