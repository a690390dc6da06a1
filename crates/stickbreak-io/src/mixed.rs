//! The rows of a mixed model, as its formula names them.

mod outcome;

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::{
        Arms, Covariates, Dataset, Kind, Mixed, Nesting, OutcomeFamily, Slope, Structure,
        formula::{Formula, MixedFormula, Outcome},
    },
    flag::{FORMULA, ID, RESIDUAL_BY},
    limits, message, require,
    words::{count, counted},
};

use crate::{
    Account, CommonColumns, Reading, Result, Sheet, phrase, refuse,
    structure::{self, Labels, Terms},
};
use outcome::{Outcomes, finite, numbers};

/// The most arms that can each have a residual spread.
const MOST_ARMS: usize = 20;

/// A mixed model, as the user states it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct MixedColumns {
    /// The model in lme4's notation, with one term that varies by unit: (1 | patient), or (0 + treated | site)
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMULA"))]
    pub formula: String,
    /// The law of the outcome (default: gaussian)
    #[cfg_attr(feature = "clap", arg(long))]
    pub family: Option<OutcomeFamily>,
    /// Give a Gaussian outcome a residual spread for each level of this column, such as a trial's arms
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub residual_by: Option<String>,
}

/// What the rows are read for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Fit(&'a MixedColumns),
    Score(&'a Dataset),
    Predict(&'a Dataset),
}

/// Reads the rows of a new fit. Those that lack a value are left out and listed.
pub fn read(sheet: &Sheet, options: &CommonColumns, columns: &MixedColumns) -> Result<Reading> {
    assemble(sheet, options, &columns.formula, Purpose::Fit(columns))
}

/// Reads the rows of other units as those of a fit were read.
pub fn read_for_scoring(sheet: &Sheet, options: &CommonColumns, fitted: &Dataset) -> Result<Reading> {
    assemble(sheet, options, formula_of(fitted)?, Purpose::Score(fitted))
}

/// The same with no outcome, and so with every row. A row that names no unit belongs to a new one.
pub fn read_for_prediction(sheet: &Sheet, options: &CommonColumns, fitted: &Dataset) -> Result<Reading> {
    assemble(sheet, options, formula_of(fitted)?, Purpose::Predict(fitted))
}

/// Whether a sheet has the outcome of a fit: its column, with something in it.
pub fn has_outcome(sheet: &Sheet, fitted: &Dataset) -> Result<bool> {
    let name = match MixedFormula::parse(formula_of(fitted)?)?.outcome {
        Outcome::Column(variable) => variable.column,
        Outcome::EventsAndFailures([events, _]) | Outcome::EventsAndTrials([events, _]) => events,
    };
    Ok(sheet.named(&name, FORMULA).is_ok_and(|column| sheet.cells(column).levels().any(|cell| !cell.is_missing())))
}

fn formula_of(fitted: &Dataset) -> Result<&str> {
    match &fitted.structure.mixed {
        Some(mixed) => Ok(&mixed.formula),
        None => refuse!("only a run of mixed has rows to predict"),
    }
}

fn assemble(sheet: &Sheet, options: &CommonColumns, text: &str, purpose: Purpose) -> Result<Reading> {
    require!(options.id.is_none(), "the formula names the units, so {ID} has no use");
    let (formula, is_predicting) = (MixedFormula::parse(text)?, matches!(purpose, Purpose::Predict(_)));
    let fitted = if let Purpose::Score(fitted) | Purpose::Predict(fitted) = purpose { Some(fitted) } else { None };
    let unit_columns: Result<Vec<_>> = formula.unit.iter().map(|name| sheet.named(name, FORMULA)).collect();
    let unit_columns = if is_predicting { unit_columns.unwrap_or_default() } else { unit_columns? };
    let id = (unit_columns.len() > 1).then(|| formula.unit.join(","));
    let sheet = &*sheet.of_units(&CommonColumns { id: id.clone(), ..options.clone() }, &[])?;
    let unit = id.as_ref().or(formula.unit.first()).filter(|_| !unit_columns.is_empty());
    let units = unit.map(|name| Labels::units(sheet, name, FORMULA)).transpose()?;
    let mut account = Account { facts: sheet.facts.clone(), ..Account::default() };

    let (outcomes, arm) = match purpose {
        Purpose::Fit(columns) => {
            (Outcomes::read(sheet, options, &formula.outcome, columns.family)?, columns.residual_by.as_ref())
        }
        Purpose::Score(fitted) => {
            (Outcomes::read_as(sheet, options, &formula.outcome, fitted)?, fitted.arms().map(|arms| &arms.column))
        }
        Purpose::Predict(fitted) => (Outcomes::none(fitted.kind()), None),
    };
    let arms = arm.map(|name| Labels::groups(sheet, options, name, RESIDUAL_BY)).transpose()?;
    require!(arms.is_none() || outcomes.kind == Kind::Values, "{RESIDUAL_BY} is for a Gaussian outcome only");
    let offsets = formula.offsets.iter().map(|offset| numbers(sheet, options, offset)).collect::<Result<Vec<_>>>()?;
    let terms = match fitted.map(|fitted| (fitted.slope(), &fitted.structure.covariates)) {
        Some((Some(slope), _)) => Terms::read_as(sheet, options, &slope.coding)?,
        Some((None, Some(covariates))) => Terms::read_as(sheet, options, &covariates.coding)?,
        _ => Terms::read(sheet, options, &formula.fixed, FORMULA)?,
    };
    if let Some(&column) = terms.columns().iter().find(|column| outcomes.columns.first() == Some(column)) {
        refuse!("{} is the outcome, so it cannot also be a term", sheet.name(column));
    }

    let needed = [&arms, if is_predicting { &None } else { &units }];
    let lacking = |row: usize| {
        let label = needed.into_iter().flatten().find(|labels| labels.lacks(row)).map(Labels::column);
        let offset = offsets.iter().find(|(_, values)| values[row].is_nan()).map(|offset| offset.0);
        outcomes.lacking(row).or(label).or(terms.lacking(row)).or(offset)
    };
    let rows = whole_rows(sheet, lacking, is_predicting, &mut account)?;
    let (observations, outcome_levels, rows) = outcomes.observe(sheet, rows, &mut account)?;

    let (ids, nesting) = nest(units.as_ref(), &rows)?;
    let design = Some(terms.covariates(&rows)?).filter(|design| design.width() > 0);
    account.facts.extend(design.as_ref().map(|design| structure::describe(&design.coding)));
    let (slope, covariates) = match (formula.slope, design) {
        (Some(variable), Some(design)) => {
            let position = slope_position(&formula.fixed, variable, &design)?;
            let (slope, others) = Slope::take(design, position, formula.has_unit_intercepts);
            (Some(slope), others)
        }
        (_, design) => (None, design),
    };
    let mut known = vec![0.0; rows.len()];
    for (column, values) in &offsets {
        known.iter_mut().zip(finite(sheet, *column, values, &rows)?).for_each(|(total, value)| *total += value);
    }
    let used = [&unit_columns[..], &outcomes.columns, terms.columns()].concat();
    let labels = [&units, &arms].into_iter().flatten().map(Labels::column);
    let used: Vec<usize> = used.into_iter().chain(labels).chain(offsets.iter().map(|offset| offset.0)).collect();
    let arms = arms_of(arms.as_ref(), &rows, fitted.and_then(Dataset::arms))?;

    let mixed = Some(Mixed { formula: text.trim().to_owned(), outcome_levels, slope, arms });
    let offsets = (!offsets.is_empty()).then_some(known);
    let structure = Structure { nesting: Some(nesting), covariates, offsets, mixed, ..Structure::default() };
    let data = Dataset { ids: Some(ids), observations, structure };
    account.facts.insert(sheet.facts.len(), format!("Formula: {}.", text.trim()));
    account.facts.extend((!is_predicting).then(|| describe_units(&data, &formula)));
    account.leave_out(sheet.columns().filter(|column| !used.contains(column)).map(|column| sheet.name(column)));
    Ok(Reading { data, account })
}

/// The rows that lack nothing. The others are counted by the column that they lack, and listed.
fn whole_rows(
    sheet: &Sheet,
    lacking: impl Fn(usize) -> Option<usize>,
    are_all_needed: bool,
    account: &mut Account,
) -> Result<Vec<usize>> {
    let (mut kept, mut left_out) = (Vec::new(), vec![Vec::new(); sheet.columns().len()]);
    for row in 0..sheet.rows() {
        match lacking(row) {
            None => kept.push(row),
            Some(column) if are_all_needed => {
                refuse!("column {} has no value in {}", sheet.name(column), sheet.place(row))
            }
            Some(column) => left_out[column].push(row),
        }
    }
    let left_out = || left_out.iter().enumerate().filter(|(_, rows)| !rows.is_empty());
    let names = left_out().map(|(column, _)| sheet.name(column)).collect::<Vec<_>>().join(" or ");
    require!(!kept.is_empty(), "every row lacks a value of {names}");
    require!(kept.len() <= limits::UNITS, "there are {} rows; the limit is {}", kept.len(), limits::UNITS);
    for (column, rows) in left_out() {
        let places = phrase::list(rows.iter().map(|&row| sheet.place(row)), 20);
        account.cautions.push(message!(
            "Left out {} with no {}: {places}.",
            counted(rows.len(), "row"),
            sheet.name(column)
        ));
    }
    Ok(kept)
}

/// The units' names in order of first appearance, and their rows. All rows with no name make one more unit.
fn nest(units: Option<&Labels>, rows: &[usize]) -> Result<(Vec<String>, Nesting)> {
    let Some(units) = units else { return Ok((vec![String::new()], Nesting::new(vec![0; rows.len()])?)) };
    let named: Vec<usize> = rows.iter().copied().filter(|&row| !units.lacks(row)).collect();
    let mut factor = units.factor_in_order(&named)?;
    let (nameless, mut codes) = (factor.levels.len() as u32, factor.codes.into_iter());
    factor.levels.extend((named.len() < rows.len()).then(String::new));
    let code = |&row: &usize| if units.lacks(row) { nameless } else { codes.next().unwrap_or(nameless) };
    Ok((factor.levels, Nesting::new(rows.iter().map(code).collect())?))
}

/// The column of the design that is this variable alone.
fn slope_position(fixed: &Formula, variable: usize, design: &Covariates) -> Result<usize> {
    let is_own =
        |&position: &usize| matches!(design.coding.predictors[position].parts[..], [(own, _)] if own == variable);
    match (0..design.width()).filter(is_own).collect::<Vec<_>>()[..] {
        [position] => Ok(position),
        ref several => refuse!(
            "{} has {} levels, but only one slope can vary by unit. Keep two of them, or make a column of 0 and 1",
            fixed.variables[variable].column,
            several.len() + 1
        ),
    }
}

fn arms_of(labels: Option<&Labels>, rows: &[usize], fitted: Option<&Arms>) -> Result<Option<Arms>> {
    let factor = match (labels, fitted) {
        (None, None) => return Ok(None),
        (None, Some(fitted)) => return Ok(Some(Arms { codes: vec![0; rows.len()], ..fitted.clone() })),
        (Some(labels), Some(fitted)) => labels.factor_as(rows, &fitted.levels)?,
        (Some(labels), None) => labels.factor(rows)?,
    };
    require!(
        (2..=MOST_ARMS).contains(&factor.levels.len()),
        "{RESIDUAL_BY} needs a column with 2 to {MOST_ARMS} levels, and {} has {}",
        factor.column,
        count(factor.levels.len())
    );
    Ok(Some(Arms { column: factor.column, levels: factor.levels, codes: factor.codes }))
}

/// The sentence that says what the units are, and how many of them say little.
fn describe_units(data: &Dataset, formula: &MixedFormula) -> String {
    let sizes = || (0..data.units()).map(|unit| data.rows_of(unit).len());
    let [fewest, most] = [sizes().min(), sizes().max()].map(|size| size.unwrap_or_default());
    let range =
        if fewest == most { counted(most, "row") } else { format!("{} to {} rows", count(fewest), count(most)) };
    let mut text = format!("Units: {}, with {range} each.", formula.unit.join(":"));
    let has_one_value = |unit: &usize| {
        let mut loadings = data.rows_of(*unit).map(|row| data.loading_of(row));
        let origin = if data.has_unit_intercepts() { loadings.next().unwrap_or_default() } else { 0.0 };
        loadings.all(|loading| loading == origin)
    };
    if let (Some(slope), silent @ 1..) = (data.slope(), (0..data.units()).filter(has_one_value).count()) {
        let (units, name) = (counted(silent, "unit"), &slope.predictor().name);
        text += &format!(" In {units}, {name} does not vary, so the slope there is known from the population alone.");
    }
    text
}
