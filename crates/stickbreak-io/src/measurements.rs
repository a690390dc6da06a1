//! What estimates, counts and plain values share: some numeric columns, an identifier, and perhaps covariates, groups
//! and several rows to a unit.

mod groupings;
mod nesting;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stickbreak::words::counted;
use stickbreak::{
    Message,
    data::{Covariates, Dataset, Factor, Kind, Nesting, Structure, measure::Measure},
    flag,
    flag::{COVARIATES, GROUP, MISSING},
    limits, message, require,
};

use crate::structure::{self, Labels, Terms};
use crate::{Account, CommonColumns, Reading, Result, Sheet, phrase, refuse};

/// The columns that describe the rows of effects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Design {
    /// Covariates, as the right side of an R formula: +, :, *, factor() and log()
    #[cfg_attr(feature = "clap", arg(long, value_name = "TERMS"))]
    pub covariates: Option<String>,
    /// The column of subgroups, each of which gets a population of its own
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub group: Option<String>,
    /// The column, or several, whose value the rows of one unit share (default: a study or site that repeats)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub unit: Option<String>,
    /// Take every row as a unit of its own, even where studies repeat
    #[cfg_attr(feature = "clap", arg(long))]
    pub independent: bool,
}

/// Where the covariates, groups and units of a table come from.
#[derive(Debug, Clone, Copy)]
pub enum Plan<'a> {
    /// From the user, for a new fit.
    New(&'a Design),
    /// From a fit, under which the rows are to be scored.
    Fitted(&'a Dataset, &'a Account),
}

const IDENTIFIERS: [&str; 25] = [
    "id",
    "slab",
    "studyid",
    "study",
    "siteid",
    "site",
    "schoolid",
    "school",
    "unit",
    "unitid",
    "providerid",
    "provider",
    "hospital",
    "clinic",
    "centre",
    "center",
    "cluster",
    "trial",
    "author",
    "authors",
    "label",
    "name",
    "studlab",
    "studyname",
    "sitename",
];

/// The column of identifiers, if there is one apart from the columns that are `taken`.
pub(crate) fn identifier(sheet: &Sheet, options: &CommonColumns, taken: &[usize]) -> Result<Option<usize>> {
    let found = sheet.find(options.id.as_deref(), flag::ID, &IDENTIFIERS)?.or(sheet.row_names());
    Ok(found.filter(|column| options.id.is_some() || !taken.contains(column)))
}

/// The covariates and the groups of every row.
struct Described<'a> {
    terms: Option<Terms<'a>>,
    groups: Option<Labels<'a>>,
    /// The groups of a fit.
    levels: Option<&'a [String]>,
}

impl<'a> Described<'a> {
    fn as_fitted(sheet: &'a Sheet, options: &CommonColumns, fitted: &'a Dataset) -> Result<Self> {
        let Structure { covariates, groups, .. } = &fitted.structure;
        Ok(Self {
            terms: covariates.as_ref().map(|own| Terms::read_as(sheet, options, &own.coding)).transpose()?,
            groups: groups.as_ref().map(|own| Labels::groups_as(sheet, options, own)).transpose()?,
            levels: groups.as_ref().map(|own| &own.levels[..]),
        })
    }

    fn columns(&self) -> Vec<usize> {
        self.terms.iter().flat_map(Terms::columns).copied().chain(self.groups.iter().map(Labels::column)).collect()
    }

    fn lacking(&self, row: usize) -> Option<usize> {
        let group = self.groups.as_ref().filter(|groups| groups.lacks(row)).map(Labels::column);
        self.terms.as_ref().and_then(|terms| terms.lacking(row)).or(group)
    }

    fn of_rows(&self, rows: &[usize]) -> Result<(Option<Covariates>, Option<Factor>)> {
        let groups =
            |labels: &Labels| self.levels.map_or_else(|| labels.factor(rows), |own| labels.factor_as(rows, own));
        Ok((
            self.terms.as_ref().map(|terms| terms.covariates(rows)).transpose()?,
            self.groups.as_ref().map(groups).transpose()?,
        ))
    }
}

/// Rows that have a fit's covariates and groups, and no outcome.
#[derive(Debug, Clone, PartialEq)]
pub struct Places {
    /// Each row's identifier, or its number.
    pub ids: Vec<String>,
    /// The covariates and the groups.
    pub structure: Structure,
}

impl Places {
    /// Reads every row. One that lacks a value is refused, since it is a question that cannot be answered.
    pub fn read(sheet: &Sheet, options: &CommonColumns, fitted: &Dataset) -> Result<Self> {
        let (described, id) = (Described::as_fitted(sheet, options, fitted)?, identifier(sheet, options, &[])?);
        let rows: Vec<usize> = (0..sheet.rows()).filter(|&row| !sheet.is_blank(row)).collect();
        require!(!rows.is_empty(), "the table has no rows of data");
        if let Some((row, column)) = rows.iter().find_map(|&row| Some((row, described.lacking(row)?))) {
            refuse!("column {} has no value in {}", sheet.name(column), sheet.place(row));
        }
        let (covariates, groups) = described.of_rows(&rows)?;
        let ids = rows.iter().map(|&row| label(sheet, id, row)).collect();
        Ok(Self { ids, structure: Structure { covariates, groups, ..Structure::default() } })
    }
}

fn label(sheet: &Sheet, id: Option<usize>, row: usize) -> String {
    id.map_or_else(|| (row + 1).to_string(), |id| sheet.cells(id).get(row).label().into())
}

/// Numbers read from a sheet, with NaN where one is missing.
pub(crate) struct Measured {
    pub kind: Kind,
    /// The columns that a row needs. The first are those to blame for each of its numbers.
    pub columns: Vec<usize>,
    /// The numbers of all rows, end to end.
    pub numbers: Vec<f64>,
    pub offsets: Option<Vec<f64>>,
    /// The rows that are sound but say nothing, each with what it has.
    pub silent: BTreeMap<usize, &'static str>,
    pub measure: Option<Measure>,
    /// Columns that were read but are not needed.
    pub also_used: Vec<usize>,
    /// Columns that are part of an outcome, and so no grouping.
    pub unfit_to_group: Vec<usize>,
    /// The sentence that says where the numbers came from.
    pub fact: String,
}

impl Measured {
    pub(crate) fn new(kind: Kind, columns: Vec<usize>, numbers: Vec<f64>, fact: String) -> Self {
        let (silent, also_used, unfit_to_group) = Default::default();
        Self { kind, columns, numbers, offsets: None, silent, measure: None, also_used, unfit_to_group, fact }
    }

    fn row(&self, row: usize) -> &[f64] {
        let width = self.kind.law().map_or(0, |law| law.width());
        &self.numbers[row * width..][..width]
    }

    /// Leaves out and lists the rows that lack a number, checks the rest, and describes them.
    pub(crate) fn into_reading(self, sheet: &Sheet, options: &CommonColumns, plan: Plan) -> Result<Reading> {
        let formula = if let Plan::New(design) = plan { design.covariates.as_deref() } else { None };
        let formula = formula.map(structure::formula).transpose()?;
        let described = match plan {
            Plan::Fitted(fitted, _) => Described::as_fitted(sheet, options, fitted)?,
            Plan::New(design) => Described {
                terms: formula.as_ref().map(|formula| Terms::read(sheet, options, formula, COVARIATES)).transpose()?,
                groups: design.group.as_ref().map(|name| Labels::groups(sheet, options, name, GROUP)).transpose()?,
                levels: None,
            },
        };
        let mut used = [&self.columns[..], &described.columns()].concat();
        let id = identifier(sheet, options, &self.columns)?;
        let mut account = Account { facts: sheet.facts.clone(), measure: self.measure, ..Account::default() };
        let kept = self.whole_rows(sheet, id, &described, &mut account.cautions)?;
        account.facts.push(self.fact.clone());

        let may_nest = self.kind != Kind::Values;
        let units = may_nest.then(|| nesting::find(sheet, options, plan, id, &used, &kept)).transpose()?.flatten();
        let (covariates, mut groups) = described.of_rows(&kept)?;
        let mut structure = Structure::default();
        let ids = if let Some(units) = units {
            used.extend(&units.columns);
            account.facts.push(units.fact(sheet));
            account.unit = units.columns.iter().map(|&column| sheet.name(column).to_owned()).collect();
            if units.is_nested {
                groups = groups.map(|groups| units.of_units(groups, sheet, &kept)).transpose()?;
                structure.nesting = Some(Nesting::new(units.codes)?);
            }
            Some(units.labels)
        } else {
            if let Some(id) = id {
                used.push(id);
                account.facts.push(format!("Identifier: {}.", sheet.name(id)));
                let is_intended = matches!(plan, Plan::New(design) if design.independent || design.unit.is_some());
                let is_modelled = described.columns().contains(&id);
                account.cautions.extend(repeats(sheet, id, &kept).filter(|_| !is_intended && !is_modelled));
            }
            (id.is_some() || kept.len() < sheet.rows()).then(|| kept.iter().map(|&row| label(sheet, id, row)).collect())
        };
        account.facts.extend(covariates.iter().map(|covariates| structure::describe(&covariates.coding)));
        let of_groups = |groups: &Factor| format!("Groups: {} ({}).", groups.column, phrase::list(&groups.levels, 12));
        account.facts.extend(groups.iter().map(of_groups));
        used.extend(self.also_used.iter().chain(&sheet.id_parts));
        let unused = sheet.columns().filter(|column| !used.contains(column));
        account.leave_out(unused.clone().map(|column| sheet.name(column)));
        if may_nest && matches!(plan, Plan::New(_)) {
            let columns = unused.filter(|column| !self.unfit_to_group.contains(column));
            account.groupings = groupings::among(sheet, options, columns, &kept, structure.nesting.as_ref());
        }

        let numbers: Vec<f64> = kept.iter().flat_map(|&row| self.row(row)).copied().collect();
        let observations = self.kind.observe(&numbers).expect("a test is not measured in numbers");
        structure.offsets = self.offsets.map(|offsets| kept.iter().map(|&row| offsets[row]).collect());
        (structure.covariates, structure.groups) = (covariates, groups);
        Ok(Reading { data: Dataset { ids, observations, structure }, account })
    }

    /// The rows that have all that they need. The others are listed, and a row with a bad number is refused.
    fn whole_rows(
        &self,
        sheet: &Sheet,
        id: Option<usize>,
        described: &Described,
        cautions: &mut Vec<Message>,
    ) -> Result<Vec<usize>> {
        let needed = self.columns.iter().map(|&column| sheet.name(column)).collect::<Vec<_>>().join(" or ");
        let (mut kept, mut left_out) = (Vec::new(), BTreeMap::<String, Vec<usize>>::new());
        for row in 0..sheet.rows() {
            let offset = self.offsets.as_ref().map(|offsets| &offsets[row]);
            let reason = if let Some(&reason) = self.silent.get(&row) {
                reason.to_owned()
            } else if self.row(row).iter().chain(offset).any(|value| value.is_nan()) {
                format!("no {needed}")
            } else if let Some((position, reason)) = self.kind.law().and_then(|law| law.fault(self.row(row))) {
                refuse!("{}, which {reason}", sheet.cite(self.columns[position], row))
            } else if let Some(column) = described.lacking(row) {
                format!("no {}", sheet.name(column))
            } else {
                kept.push(row);
                continue;
            };
            left_out.entry(reason).or_default().push(row);
        }
        if kept.is_empty() {
            let reasons: Vec<_> = left_out.into_keys().collect();
            require!(reasons != [format!("no {needed}")], "every row lacks a value of {needed}");
            refuse!("every row has {}", reasons.join(", or "));
        }
        require!(kept.len() <= limits::UNITS, "there are {} units; the limit is {}", kept.len(), limits::UNITS);
        cautions.extend(suspected_code(sheet.name(self.columns[0]), kept.iter().map(|&row| self.row(row)[0])));
        for (reason, rows) in left_out {
            let places = rows.iter().map(|&row| match label(sheet, id, row) {
                label if id.is_some() && !label.is_empty() => format!("{label} in {}", sheet.place(row)),
                _ => sheet.place(row),
            });
            cautions.push(message!(
                "Left out {} with {reason}: {}.",
                counted(rows.len(), "row"),
                phrase::list(places, 100)
            ));
        }
        Ok(kept)
    }
}

/// Points out a value that is commonly a code for no value, if it lies far from all the others.
pub(crate) fn suspected_code(name: &str, values: impl Iterator<Item = f64> + Clone) -> Option<Message> {
    const CODES: [f64; 8] = [-9999.0, -999.0, -99.0, -9.0, 99.0, 999.0, 9999.0, 99999.0];
    let values = || values.clone();
    let (low, high) = values()
        .filter(|value| !CODES.contains(value))
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let is_far = |code: f64| low < high && (low - code).max(code - high) > high - low;
    let code = CODES.into_iter().find(|&code| is_far(code) && values().any(|value| value == code))?;
    Some(message!(
        "Column {name} holds {code} in {}, far from its other values. If that means no value, add {}.",
        counted(values().filter(|&value| value == code).count(), "row"),
        MISSING.texts([code])
    ))
}

fn repeats(sheet: &Sheet, id: usize, rows: &[usize]) -> Option<Message> {
    let cells = sheet.cells(id);
    let mut counts = vec![0_usize; cells.levels().len()];
    rows.iter().for_each(|&row| counts[cells.level(row)] += 1);
    let repeated: Vec<_> = cells.levels().zip(counts).filter(|&(cell, count)| count > 1 && !cell.is_empty()).collect();
    (!repeated.is_empty()).then(|| {
        let labels = phrase::list(repeated.iter().map(|(cell, _)| cell.label()), 5);
        message!("Several rows share the {} {labels}. Each row is taken as an independent unit.", sheet.name(id))
    })
}
