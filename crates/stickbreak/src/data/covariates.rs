//! From the columns that a formula names to a design matrix, in treatment coding.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Factor;
use super::formula::{Formula, Treatment};
use crate::{Error, Result, limits, require};

/// A term that the others explain but for this share of its variance is collinear with them.
const COLLINEAR: f64 = 1e-9;

/// The values of one variable of a formula, after any log.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// A number for each row.
    Numbers(Vec<f64>),
    /// A level for each row.
    Levels(Factor),
}

/// A column of the user's table, and how it was taken.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Its name.
    pub column: String,
    /// Whether its log is used.
    pub is_logged: bool,
    /// Its levels, with the reference first, if it is a factor.
    pub levels: Option<Vec<String>>,
}

/// One column of the design matrix.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    /// Such as `ablat`, `urban=Y` or `log(dose):time`.
    pub name: String,
    /// What is multiplied: the position of a source, and for a factor that of the level.
    pub parts: Vec<(usize, Option<u32>)>,
}

/// All that is needed to build the same design for new rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Coding {
    /// The columns that are read.
    pub sources: Vec<Source>,
    /// The columns that are made.
    pub predictors: Vec<Predictor>,
}

/// A design matrix without its intercept.
#[derive(Debug, Clone, PartialEq)]
pub struct Covariates {
    /// What its columns are.
    pub coding: Coding,
    /// Its numbers, row after row.
    pub values: Vec<f64>,
}

impl Coding {
    /// The coding of a formula, given the values of each of its variables.
    pub fn new(formula: &Formula, values: &[Values]) -> Result<Self> {
        let mut sources = Vec::new();
        for (variable, values) in formula.variables.iter().zip(values) {
            let levels = if let Values::Levels(factor) = values { Some(factor.levels.clone()) } else { None };
            if let Some([only]) = levels.as_deref() {
                let message =
                    format!("the covariate {} is {only} in every row, so it explains nothing", variable.column);
                return Err(Error::Invalid(message.into()));
            }
            sources.push(Source {
                column: variable.column.clone(),
                is_logged: variable.treatment == Treatment::Log,
                levels,
            });
        }
        let mut predictors = Vec::new();
        for term in &formula.terms {
            let mut products = vec![Vec::new()];
            for &source in term {
                // As in R, a factor keeps its first level where no simpler term stands for it.
                let rest: Vec<usize> = term.iter().copied().filter(|&other| other != source).collect();
                let first = u32::from(rest.is_empty() || formula.terms.contains(&rest));
                let choices: Vec<_> = match &sources[source].levels {
                    Some(levels) => (first..levels.len() as u32).map(Some).collect(),
                    None => vec![None],
                };
                require!(
                    predictors.len() + products.len() * choices.len() <= limits::COEFFICIENTS,
                    "with {}, the covariates make more than {} coefficients, which is the limit",
                    sources[source].column,
                    limits::COEFFICIENTS
                );
                let extended = |&level: &Option<u32>| {
                    products.iter().map(move |parts: &Vec<_>| [parts.as_slice(), &[(source, level)]].concat())
                };
                products = choices.iter().flat_map(extended).collect();
            }
            predictors.extend(products.into_iter().map(|parts| Predictor { name: name(&sources, &parts), parts }));
        }
        Ok(Self { sources, predictors })
    }

    /// The design of some rows. Their factors must have the levels of [`Self::sources`].
    pub fn apply(self, values: &[Values], rows: usize) -> Covariates {
        let part = |&(source, level): &(usize, Option<u32>), row: usize| match &values[source] {
            Values::Numbers(numbers) => numbers[row],
            Values::Levels(factor) => f64::from(Some(factor.codes[row]) == level),
        };
        let of_row = |row| self.predictors.iter().map(move |each| each.parts.iter().map(|at| part(at, row)).product());
        Covariates { values: (0..rows).flat_map(of_row).collect(), coding: self }
    }
}

fn name(sources: &[Source], parts: &[(usize, Option<u32>)]) -> String {
    let of_part = |&(source, level): &(usize, Option<u32>)| match (&sources[source], level) {
        (Source { column, levels: Some(levels), .. }, Some(level)) => format!("{column}={}", levels[level as usize]),
        (Source { column, is_logged: true, .. }, _) => format!("log({column})"),
        (Source { column, .. }, _) => column.clone(),
    };
    parts.iter().map(of_part).collect::<Vec<_>>().join(":")
}

/// Where a design's columns lie, and how much each varies on its own.
#[derive(Debug, Clone, PartialEq)]
pub struct DesignScale {
    /// Each column's mean.
    pub centres: Vec<f64>,
    /// Its standard deviation about its regression on all the others.
    pub own_spreads: Vec<f64>,
}

impl Covariates {
    /// One numeric covariate for each name.
    pub fn from_numbers(columns: &[(&str, &[f64])]) -> Self {
        let source = |name: &str| Source { column: name.to_owned(), is_logged: false, levels: None };
        let predictor = |(place, name): (usize, &str)| Predictor { name: name.to_owned(), parts: vec![(place, None)] };
        let names = columns.iter().map(|column| column.0);
        let coding = Coding {
            sources: names.clone().map(source).collect(),
            predictors: names.enumerate().map(predictor).collect(),
        };
        let values: Vec<_> = columns.iter().map(|column| Values::Numbers(column.1.to_vec())).collect();
        coding.apply(&values, columns.iter().map(|column| column.1.len()).min().unwrap_or(0))
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.coding.predictors.len()
    }

    /// The columns' names.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.coding.predictors.iter().map(|predictor| predictor.name.as_str())
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width()..][..self.width()]
    }

    /// Refuses a column that is constant, or that the others add up to. Sums run over the rows in this order.
    ///
    /// With the name of a column of groups and the group of each of those rows, only what varies within groups counts.
    pub fn scale(&self, rows: &[usize], groups: Option<(&str, &[usize])>) -> Result<DesignScale> {
        let (width, count, names) = (self.width(), rows.len() as f64, self.names().collect::<Vec<_>>());
        let column = |place: usize| rows.iter().map(move |&row| self.row(row)[place]);
        for (place, name) in names.iter().enumerate() {
            let first = self.row(rows[0])[place];
            require!(
                column(place).any(|value| value != first),
                "the covariate {name} is {first} in every row, so it explains nothing"
            );
        }
        let centres: Vec<f64> = (0..width).map(|place| column(place).sum::<f64>() / count).collect();
        let group_of = |index: usize| groups.map_or(0, |(_, codes)| codes[index]);
        let mut means = DMatrix::<f64>::zeros(width + 1, (0..rows.len()).map(group_of).max().unwrap_or(0) + 1);
        for (index, &row) in rows.iter().enumerate() {
            let values = self.row(row).iter().zip(&centres).map(|(value, centre)| value - centre).chain([1.0]);
            means.column_mut(group_of(index)).iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        let within = |place: usize, index: usize| {
            let group = group_of(index);
            self.row(rows[index])[place] - centres[place] - means[(place, group)] / means[(width, group)]
        };
        let mut covariance = DMatrix::<f64>::zeros(width, width);
        for first in (0..rows.len()).step_by(1024) {
            let centred =
                DMatrix::from_fn(width, (rows.len() - first).min(1024), |place, row| within(place, first + row));
            covariance += &centred * centred.transpose() / count;
        }
        for (place, name) in names.iter().enumerate() {
            let whole = column(place).map(|value| (value - centres[place]).powi(2)).sum::<f64>() / count;
            require!(
                covariance[(place, place)] > COLLINEAR * whole,
                "the covariate {name} is constant in every group of {}, so the groups explain it; leave one of them out",
                groups.map_or("rows", |(column, _)| column)
            );
        }
        let spreads = covariance.diagonal().map(f64::sqrt);
        let correlation = covariance.component_div(&(&spreads * spreads.transpose()));
        let factor = |size: usize| {
            let found = correlation.view((0, 0), (size, size)).into_owned().cholesky();
            found.filter(|factor| factor.l_dirty().diagonal().iter().all(|pivot| pivot * pivot > COLLINEAR))
        };
        if let Some(factor) = factor(width) {
            let own_spreads =
                spreads.zip_map(&factor.inverse().diagonal(), |spread, inflation| spread / inflation.sqrt());
            return Ok(DesignScale { centres, own_spreads: own_spreads.as_slice().to_vec() });
        }
        let last = (1..width).collect::<Vec<_>>().partition_point(|&size| factor(size).is_some());
        let weights = factor(last).map(|earlier| earlier.solve(&correlation.view((0, last), (last, 1))));
        let others = weights.iter().flatten().zip(&names).filter(|(weight, _)| weight.abs() > 1e-5);
        let others = others.map(|(_, name)| *name).collect::<Vec<_>>().join(", ");
        let message = format!("the covariate {} is collinear with {others}; leave one of them out", names[last]);
        Err(Error::Invalid(message.into()))
    }
}
