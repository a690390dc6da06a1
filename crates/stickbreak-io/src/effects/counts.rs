//! One arm to a row: events out of trials, over exposure or beside those expected; or a mean. Also log-rank statistics.

use stickbreak::{
    data::{Kind, measure::Measure},
    flag::{EVENTS, EXPECTED, EXPOSURE, TRIALS},
    require,
};

use super::EffectColumns;
use crate::{CommonColumns, Result, Sheet, measurements::Measured, number::Numbers, refuse};

pub(super) const EVENT_NAMES: [&str; 8] = ["xi", "events", "observed", "event", "cases", "deaths", "death", "r"];
pub(super) const TRIAL_NAMES: [&str; 6] = ["ni", "trials", "n", "total", "randomized", "randomised"];

pub(super) fn read(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns, events: usize) -> Result<Measured> {
    let is_named = columns.trials.is_some() || columns.exposure.is_some() || columns.expected.is_some();
    let unless_named = |names: &'static [&'static str]| if is_named { &[] } else { names };
    let trials = sheet.find(columns.trials.as_deref(), TRIALS, unless_named(&TRIAL_NAMES))?;
    let exposure = sheet.find(columns.exposure.as_deref(), EXPOSURE, unless_named(&["ti", "exposure"]))?;
    let expected = sheet.find(columns.expected.as_deref(), EXPECTED, unless_named(&["expected"]))?;
    let name = sheet.name(events);
    let sizes = [
        (trials, "Trials", Kind::Binomial),
        (exposure, "Exposure", Kind::Poisson),
        (expected, "Expected", Kind::Poisson),
    ];
    let sizes: Vec<_> = sizes.into_iter().filter_map(|(column, role, kind)| Some((column?, role, kind))).collect();
    let (size, role, kind) = match sizes[..] {
        [only] => only,
        [(first, ..), (second, ..), ..] => refuse!(
            "the events in {name} could be set against {} or {}; choose with one of {TRIALS}, {EXPOSURE} and {EXPECTED}",
            sheet.name(first),
            sheet.name(second)
        ),
        [] => refuse!(
            "found the events in {name}, but not what they are out of among {}; add {TRIALS}, {EXPOSURE} or {EXPECTED}",
            sheet.listing()
        ),
    };
    let numbers = Numbers::new(sheet, &[events, size], options);
    let rows = numbers.column(events)?.into_iter().zip(numbers.column(size)?).flat_map(<[f64; 2]>::from).collect();
    let mut measured =
        Measured::new(kind, vec![events, size], rows, format!("Events: {name}. {role}: {}.", sheet.name(size)));
    measured.measure = expected.map(|_| Measure::Oe);
    Ok(measured)
}

/// The column of events, named or recognised.
pub(super) fn column(sheet: &Sheet, columns: &EffectColumns) -> Result<Option<usize>> {
    sheet.find(columns.events.as_deref(), EVENTS, &EVENT_NAMES)
}

/// Each row's mean and the variance of that, if the sheet has one mean, standard deviation and size to a row.
pub(super) fn means(sheet: &Sheet, options: &CommonColumns) -> Result<Option<Measured>> {
    let found = [sheet.recognise(&["mi", "mean"])?, sheet.recognise(&["sdi", "sd"])?, sheet.recognise(&["ni", "n"])?];
    let [Some(mean), Some(sd), Some(size)] = found else { return Ok(None) };
    let numbers = Numbers::new(sheet, &[mean, sd, size], options);
    let (deviations, sizes) = (numbers.column(sd)?, numbers.column(size)?);
    for (row, &count) in sizes.iter().enumerate() {
        require!(count.is_nan() || count >= 1.0, "{}, which must be 1 or more", sheet.cite(size, row));
    }
    let row = |(row, mean): (usize, f64)| [mean, deviations[row] * deviations[row].abs() / sizes[row]];
    let rows = numbers.column(mean)?.into_iter().enumerate().flat_map(row).collect();
    let [means, deviations, sizes] = [mean, sd, size].map(|column| sheet.name(column));
    let fact = format!("Means: {means}. Standard errors: {deviations} over the root of {sizes}.");
    Ok(Some(Measured::new(Kind::Estimates, vec![mean, sd, size], rows, fact)))
}

/// Peto's estimate of a log ratio, if the sheet has observed less expected events and the variance of that.
pub(super) fn log_ranks(sheet: &Sheet, options: &CommonColumns, measure: Option<Measure>) -> Result<Option<Measured>> {
    // Without its hyphen, O-E could as well be the ratio O/E.
    let is_excess = |&column: &usize| ["o-e", "ome"].contains(&&*sheet.name(column).to_lowercase().replace(' ', ""));
    let found = sheet.columns().find(is_excess).zip(sheet.recognise(&["v", "var", "variance"])?);
    let Some((excess, variance)) = found.filter(|_| measure.is_none_or(Measure::is_ratio)) else { return Ok(None) };
    let numbers = Numbers::new(sheet, &[excess, variance], options);
    let variances = numbers.column(variance)?;
    if let Some(row) = variances.iter().position(|&value| value <= 0.0) {
        refuse!("{}, which must be above zero", sheet.cite(variance, row));
    }
    let rows = numbers.column(excess)?.into_iter().zip(variances).flat_map(|(excess, v)| [excess / v, v.recip()]);
    let fact = format!("Log ratios: {} over {1}, with variance 1 / {1}.", sheet.name(excess), sheet.name(variance));
    let measured = Measured::new(Kind::Estimates, vec![excess, variance], rows.collect(), fact);
    Ok(Some(Measured { measure: measure.or(Some(Measure::Ratio)), ..measured }))
}
