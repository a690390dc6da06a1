//! The columns that describe rows: covariates, groups and units. Every command reads them in this one way.
//!
//! A column is read whole, which tells the rows that lack a value. It is coded only once the rows are chosen, so that
//! a level that no chosen row has makes no coefficient and no group.

mod labels;

use stickbreak::{
    data::{
        Coding, Covariates, Values,
        formula::{Formula, Treatment},
    },
    flag,
    message::Flag,
    require,
};

use crate::{CommonColumns, Result, Sheet, number, number::Numbers, phrase, refuse};
pub use labels::Labels;

enum Variable<'a> {
    /// NaN where a row has none.
    Numbers(Vec<f64>),
    Labels(Labels<'a>),
}

enum Plan<'a> {
    New(&'a Formula),
    Fitted(&'a Coding),
}

/// The variables of a formula, in every row of a sheet.
pub struct Terms<'a> {
    sheet: &'a Sheet,
    plan: Plan<'a>,
    columns: Vec<usize>,
    variables: Vec<Variable<'a>>,
}

impl<'a> Terms<'a> {
    /// Reads the variables of a formula that was given with `flag`. Text, and whatever declares levels, is a factor.
    pub fn read(sheet: &'a Sheet, options: &CommonColumns, formula: &'a Formula, flag: Flag) -> Result<Self> {
        let columns = formula.variables.iter().map(|variable| sheet.named(&variable.column, flag));
        let columns: Vec<usize> = columns.collect::<Result<_>>()?;
        let treatments = formula.variables.iter().zip(&columns).map(|(variable, &column)| match variable.treatment {
            Treatment::AsItIs if !is_numeric(sheet, column, options) => Treatment::Factor,
            other => other,
        });
        let variables = variables(sheet, options, &columns, treatments)?;
        Ok(Self { sheet, plan: Plan::New(formula), columns, variables })
    }

    /// Reads new rows as those of a fit were read.
    pub fn read_as(sheet: &'a Sheet, options: &CommonColumns, coding: &'a Coding) -> Result<Self> {
        let columns = coding.sources.iter().map(|source| fitted_column(sheet, &source.column, "covariate"));
        let columns: Vec<usize> = columns.collect::<Result<_>>()?;
        let treatments = coding.sources.iter().map(|source| match source.levels {
            Some(_) => Treatment::Factor,
            None if source.is_logged => Treatment::Log,
            None => Treatment::AsItIs,
        });
        let variables = variables(sheet, options, &columns, treatments)?;
        Ok(Self { sheet, plan: Plan::Fitted(coding), columns, variables })
    }

    /// The sheet's columns that were read.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The first of those columns in which a row has no value.
    pub fn lacking(&self, row: usize) -> Option<usize> {
        let lacks = |variable: &Variable| match variable {
            Variable::Numbers(numbers) => numbers[row].is_nan(),
            Variable::Labels(labels) => labels.lacks(row),
        };
        self.variables.iter().position(lacks).map(|at| self.columns[at])
    }

    /// The design of some rows, none of which may lack a value. A level that a fit never saw is refused by name.
    pub fn covariates(&self, rows: &[usize]) -> Result<Covariates> {
        let mut values = Vec::new();
        for (at, variable) in self.variables.iter().enumerate() {
            values.push(match (variable, &self.plan) {
                (Variable::Numbers(numbers), _) => {
                    if let Some(&row) = rows.iter().find(|&&row| numbers[row].is_nan() || numbers[row].abs() > 1e100) {
                        let is_logged = match &self.plan {
                            Plan::New(formula) => formula.variables[at].treatment == Treatment::Log,
                            Plan::Fitted(coding) => coding.sources[at].is_logged,
                        };
                        let reason = if is_logged { "has no finite log" } else { "is not a finite number" };
                        refuse!("{}, which {reason}", self.sheet.cite(self.columns[at], row));
                    }
                    Values::Numbers(rows.iter().map(|&row| numbers[row]).collect())
                }
                (Variable::Labels(labels), Plan::New(_)) => Values::Levels(labels.factor(rows)?),
                (Variable::Labels(labels), Plan::Fitted(coding)) => {
                    Values::Levels(labels.factor_as(rows, coding.sources[at].levels.as_deref().unwrap_or_default())?)
                }
            });
        }
        let coding = match self.plan {
            Plan::Fitted(coding) => coding.clone(),
            Plan::New(formula) => {
                // The user may have typed a position, or another case.
                let mut formula = formula.clone();
                for (variable, &column) in formula.variables.iter_mut().zip(&self.columns) {
                    self.sheet.name(column).clone_into(&mut variable.column);
                }
                Coding::new(&formula, &values)?
            }
        };
        Ok(coding.apply(&values, rows.len()))
    }
}

/// The formula of `--covariates`.
pub fn formula(text: &str) -> Result<Formula> {
    let formula = Formula::parse(text)?;
    require!(!formula.terms.is_empty(), "{} names no column", flag::COVARIATES);
    Ok(formula)
}

/// The sentence that says how covariates were taken.
pub fn describe(coding: &Coding) -> String {
    let sources = coding.sources.iter().map(|source| match (&source.levels, source.is_logged) {
        (Some(levels), _) => format!("{} ({} levels, compared with {})", source.column, levels.len(), levels[0]),
        (None, true) => format!("log({})", source.column),
        (None, false) => source.column.clone(),
    });
    format!("Covariates: {}.", phrase::list(sources, 30))
}

/// The column of new data that has the name of one in a fit, where it had this role.
pub(crate) fn fitted_column(sheet: &Sheet, name: &str, role: &str) -> Result<usize> {
    let folded = crate::spelling::folded(name);
    if !sheet.columns().any(|column| crate::spelling::folded(sheet.name(column)) == folded) {
        refuse!("the fit has the {role} {name}, but the columns are {}", sheet.listing());
    }
    sheet.named(name, flag::COVARIATES)
}

/// Whether most rows hold numbers. A stray word among them is then refused, and does not make a factor of the column.
pub(crate) fn is_numeric(sheet: &Sheet, column: usize, options: &CommonColumns) -> bool {
    let cells = sheet.cells(column).labelled();
    let filled = cells.levels().zip(cells.counts()).filter(|&(cell, _)| !labels::is_missing(cell, &options.missing));
    // An accountant's (1.5) or 1.5- is refused as a number, and must not pass as a level.
    let is_number = |cell: crate::Cell| {
        number::lenient(cell).is_some() || cell.label().trim_matches(['(', ')', '-']).parse().is_ok_and(f64::is_finite)
    };
    let vote = |(cell, count): (_, usize)| count as i64 * if is_number(cell) { 1 } else { -1 };
    cells.declared_levels().is_empty() && filled.map(vote).sum::<i64>() >= 0
}

fn variables<'a>(
    sheet: &'a Sheet,
    options: &CommonColumns,
    columns: &[usize],
    treatments: impl Iterator<Item = Treatment>,
) -> Result<Vec<Variable<'a>>> {
    let numbers = Numbers::new(sheet, &sheet.columns().collect::<Vec<_>>(), options);
    // NaN is kept for a missing value, so a number with no log becomes one that is not finite.
    let log = |value: f64| if value < 0.0 { f64::NEG_INFINITY } else { value.ln() };
    let read = |(&column, treatment): (&usize, Treatment)| {
        Ok(match treatment {
            Treatment::Factor => Variable::Labels(Labels::levels(sheet, column, options)),
            Treatment::AsItIs => Variable::Numbers(numbers.column(column).map_err(|error| match error {
                crate::Error::Invalid(fault) if sheet.cells(column).levels().len() <= 20 => {
                    let name = sheet.name(column);
                    crate::Error::Invalid(stickbreak::message!("{fault}. If it holds levels, write factor({name})"))
                }
                other => other,
            })?),
            Treatment::Log => Variable::Numbers(numbers.column(column)?.into_iter().map(log).collect()),
        })
    };
    columns.iter().zip(treatments).map(read).collect()
}
