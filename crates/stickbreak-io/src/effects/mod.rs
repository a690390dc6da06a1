//! Estimates, counts and summaries of two arms. Columns are matched by name, never by position.

mod arms;
mod counts;
mod estimates;
mod ratios;
mod revman;

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::{Dataset, Kind, measure::Measure},
    flag::{ARMS, ESTIMATE, EVENTS, EXPOSURE, MEASURE, OFFSET, SE, TRIALS, VI},
    require,
};

pub use crate::measurements::{Design, Plan};
use crate::{Account, CommonColumns, Reading, Result, Sheet, measurements::Measured, number::Numbers, refuse};

/// The columns to use, where their names are not recognised.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct EffectColumns {
    /// The column of estimates (default: yi, TE, estimate, tau_hat, tau, effect or y)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub estimate: Option<String>,
    /// The column of standard errors (default: sei, se, seTE, std.error or, beside y, sigma)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub se: Option<String>,
    /// The column of sampling variances (default: vi or variance)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub vi: Option<String>,
    /// The column of counts of events (default: xi, events or observed)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub events: Option<String>,
    /// The column of trials (default: ni, trials or n)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub trials: Option<String>,
    /// The column of exposures (default: ti or exposure)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub exposure: Option<String>,
    /// The column of expected events, for ratios of observed to expected (default: expected)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub expected: Option<String>,
    /// The column of a known part of each row's predictor, such as the log odds that its case mix predicts
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub offset: Option<String>,
    /// The column of the lower ends of 95% intervals, in place of standard errors (default: lower, ci.lb and the like)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub lower: Option<String>,
    /// The column of their upper ends
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub upper: Option<String>,
    /// The effect to take from two arms or from correlations (default: or, irr, smd or zcor, as the columns suggest)
    #[cfg_attr(feature = "clap", arg(long))]
    pub measure: Option<Measure>,
    /// The treated arm's columns and then the control's: events and size, events and time, or mean, SD and size
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ','))]
    pub arms: Vec<String>,
    /// The columns of a two-by-two table: the treated with an event and without, and then the controls
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ','))]
    pub cells: Vec<String>,
    /// The column of correlations (default: ri, r, cor or correlation)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub correlation: Option<String>,
    /// The column of their sample sizes (default: ni or n)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub sample_size: Option<String>,
}

/// Reads a table that has no covariates or groups.
pub fn read(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns) -> Result<Reading> {
    read_with(sheet, options, columns, Plan::New(&Design::default()))
}

/// Reads estimates if the sheet has them and no measure is asked for, and otherwise summaries of two arms or counts.
pub fn read_with(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns, plan: Plan) -> Result<Reading> {
    match try_read(sheet, options, columns, plan)? {
        Some(reading) => Ok(reading),
        None => refuse!(
            "found no column of estimates or of events among {}. Name them with {ESTIMATE} and either {SE} or {VI} \
             (the variance), with {EVENTS} and either {TRIALS} or {EXPOSURE}, or with {ARMS} for two arms",
            sheet.listing()
        ),
    }
}

/// New units for a fit, or `None` if the sheet holds no outcomes at all. The fit's measure and offset apply.
pub fn read_for_scoring(
    sheet: &Sheet,
    options: &CommonColumns,
    columns: &EffectColumns,
    (fitted, account): (&Dataset, &Account),
) -> Result<Option<Reading>> {
    let columns = EffectColumns { offset: columns.offset.clone().or(account.offset.clone()), ..columns.clone() };
    require!(columns.offset.is_none() || account.offset.is_some(), "the fit has no offset, so {OFFSET} has no use");
    let reading = try_read(sheet, options, &columns, Plan::Fitted(fitted, account))?;
    if let Some(Reading { data, account: Account { measure, .. } }) = &reading {
        // Estimates need not say what they measure.
        let is_unknown = data.kind() == Kind::Estimates && (measure.is_none() || account.measure.is_none());
        let name = |measure: Option<Measure>, kind: Kind| measure.map_or(kind.words().thetas, |it| it.names()[1][1]);
        let [own, new] = [name(account.measure, fitted.kind()), name(*measure, data.kind())];
        require!(is_unknown || own == new, "the fit is of {own}, but these are of another kind: {new}");
    }
    Ok(reading)
}

fn try_read(sheet: &Sheet, options: &CommonColumns, columns: &EffectColumns, plan: Plan) -> Result<Option<Reading>> {
    let (sheet, told) = revman::studies(sheet)?;
    let sheet = &*sheet.of_units(options, &[])?;
    let (fitted, is_exact) = match plan {
        // The ratio of an adjusted count comes from its offset, and not from two arms.
        Plan::Fitted(data, account) => {
            (account.measure.filter(|_| account.offset.is_none()), data.kind() != Kind::Estimates)
        }
        Plan::New(_) => (None, false),
    };
    // A measure is worked out afresh where it can be, unless that gives counts and the fit is of estimates.
    let gives_counts = |measure: Measure| matches!(measure, Measure::Or | Measure::Irr);
    let prefers_summaries = columns.measure.is_some() || fitted.is_some_and(|own| gives_counts(own) == is_exact);
    let measure = columns.measure.or(fitted.filter(|&measure| measure != Measure::Oe)).or(told);
    let Some(mut measured) = outcomes(sheet, options, columns, measure, prefers_summaries)? else { return Ok(None) };
    let offset = sheet.find(columns.offset.as_deref(), OFFSET, &[])?;
    if let Some(column) = offset {
        add_offset(&mut measured, sheet, options, column)?;
    }
    measured.unfit_to_group.extend(arms::recognised(sheet).into_iter().flat_map(|summaries| summaries.columns));
    for name in counts::EVENT_NAMES.into_iter().chain(counts::TRIAL_NAMES) {
        measured.unfit_to_group.extend(sheet.recognise(&[name]).ok().flatten());
    }
    let mut reading = measured.into_reading(sheet, options, plan)?;
    reading.account.offset = offset.map(|column| sheet.name(column).to_owned());
    Ok(Some(reading))
}

fn outcomes(
    sheet: &Sheet,
    options: &CommonColumns,
    columns: &EffectColumns,
    measure: Option<Measure>,
    prefers_summaries: bool,
) -> Result<Option<Measured>> {
    let EffectColumns { estimate, se, vi, lower, upper, events, trials, exposure, expected, .. } = columns;
    let names_estimates = [estimate, se, vi, lower, upper].iter().any(|name| name.is_some());
    let names_counts = [events, trials, exposure, expected].iter().any(|name| name.is_some());
    let ways = [
        names_estimates,
        names_counts,
        !columns.arms.is_empty(),
        !columns.cells.is_empty(),
        columns.correlation.is_some(),
    ];
    require!(
        ways.iter().filter(|&&is_named| is_named).count() < 2,
        "name the columns of estimates, of counts, of two arms or of correlations, but not of two of these"
    );
    let as_estimates = |column| estimates::read(sheet, options, columns, column, measure).map(Some);
    if let Some(summaries) = arms::named(sheet, columns, measure)? {
        return summaries.read(sheet, options, measure).map(Some);
    } else if let Some(name) = estimate {
        return as_estimates(sheet.named(name, ESTIMATE)?);
    }
    let usual = if names_counts { None } else { estimates::usual_column(sheet)? };
    let recognised = if names_estimates || names_counts { Vec::new() } else { arms::recognised(sheet) };
    let has_summaries = !recognised.is_empty();
    if (usual.is_none() || prefers_summaries)
        && let Some(summaries) = arms::choose(recognised, measure)?
    {
        return summaries.read(sheet, options, measure).map(Some);
    } else if let Some(column) = usual {
        return as_estimates(column);
    }
    let other = if names_counts { None } else { estimates::other_column(sheet)? };
    let events = counts::column(sheet, columns)?.filter(|_| !names_estimates);
    // Beside a ratio, a column of cases is only a description.
    let is_plain = |&column: &usize| matches!(&*crate::sheet::plain(sheet.name(column)), "xi" | "events");
    match (events.filter(|column| other.is_none() || measure.is_none() && is_plain(column)), other) {
        (None, None) if !has_summaries => counts::log_ranks(sheet, options, measure),
        (Some(events), _) if measure.is_none() => counts::read(sheet, options, columns, events).map(Some),
        (_, Some(column)) => {
            let has_errors = names_estimates || measure.is_some() || sheet.recognise(&["se", "sei"])?.is_some();
            let is_mean =
                crate::sheet::plain(sheet.name(column)) == "mean" || sheet.recognise(&["mi"])? == Some(column);
            match counts::means(sheet, options)?.filter(|_| is_mean && !has_errors) {
                Some(means) => Ok(Some(means)),
                None => as_estimates(column),
            }
        }
        _ => refuse!(
            "found no columns that give {} among {}; name them with {ARMS}, or change {MEASURE}",
            measure.map_or("an effect", |measure| measure.names()[0][1]),
            sheet.listing()
        ),
    }
}

fn add_offset(measured: &mut Measured, sheet: &Sheet, options: &CommonColumns, column: usize) -> Result<()> {
    let values = Numbers::new(sheet, &[&measured.columns[..], &[column]].concat(), options).column(column)?;
    if let Some(row) = values.iter().position(|value| value.abs() > 1e100) {
        refuse!("{}, which must be a finite number", sheet.cite(column, row));
    }
    let offsets = measured.offsets.get_or_insert_with(|| vec![0.0; values.len()]);
    offsets.iter_mut().zip(values).for_each(|(offset, value)| *offset += value);
    measured.columns.push(column);
    measured.fact += &format!(" Offset: {}.", sheet.name(column));
    measured.measure = measured.measure.or(match measured.kind {
        Kind::Binomial => Some(Measure::Or),
        Kind::Poisson => Some(Measure::Irr),
        _ => None,
    });
    Ok(())
}
