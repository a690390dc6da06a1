//! The sample: what was observed of each unit, after reading and before modelling.

mod covariates;
pub mod formula;
pub mod laws;
pub mod measure;
mod mixed;
mod patterns;
mod responses;

use serde::{Deserialize, Serialize};

use crate::numerics::slices::sort_key;
use crate::table::Table;
use crate::{Error, Result, limits, message, require};
pub use covariates::{Coding, Covariates, DesignScale, Predictor, Source, Values};
use laws::{Law, Words};
pub use mixed::{Arms, Mixed, OutcomeFamily, Slope};
pub use patterns::Patterns;
pub use responses::{Answer, ItemLabel, Responses};

/// Units, in the order of the input.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// Each unit's identifier. Without them, units are known by their numbers, from 1.
    pub ids: Option<Vec<String>>,
    /// What was observed, row by row.
    pub observations: Observations,
    /// What else is known of the rows and the units.
    pub structure: Structure,
}

/// All that keeps a sample from being one population of like units with a row each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Structure {
    /// The rows of each unit.
    pub nesting: Option<Nesting>,
    /// Each unit's group.
    pub groups: Option<Factor>,
    /// Each row's covariates.
    pub covariates: Option<Covariates>,
    /// A known part of each row's predictor, which is no part of its unit's latent value.
    pub offsets: Option<Vec<f64>>,
    /// The terms of a mixed model.
    pub mixed: Option<Mixed>,
}

/// A column of labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Factor {
    /// The column's name.
    pub column: String,
    /// The labels, in their order.
    pub levels: Vec<String>,
    /// Each entry's position among them.
    pub codes: Vec<u32>,
}

/// Which rows make each unit.
#[derive(Debug, Clone, PartialEq)]
pub struct Nesting {
    unit_of_row: Vec<u32>,
    starts: Vec<usize>,
    rows: Vec<u32>,
}

impl Nesting {
    /// Units are numbered from 0, and each must have a row.
    pub fn new(unit_of_row: Vec<u32>) -> Result<Self> {
        let mut rows: Vec<u32> = (0..unit_of_row.len() as u32).collect();
        rows.sort_by_key(|&row| unit_of_row[row as usize]);
        let mut starts = vec![0];
        for own in rows.chunk_by(|&a, &b| unit_of_row[a as usize] == unit_of_row[b as usize]) {
            require!(unit_of_row[own[0] as usize] as usize + 1 == starts.len(), "unit {} has no rows", starts.len());
            starts.push(starts[starts.len() - 1] + own.len());
        }
        Ok(Self { unit_of_row, starts, rows })
    }

    /// Each row's unit.
    pub fn unit_of_row(&self) -> &[u32] {
        &self.unit_of_row
    }

    /// One unit's rows.
    pub fn rows_of(&self, unit: usize) -> &[u32] {
        &self.rows[self.starts[unit]..self.starts[unit + 1]]
    }
}

/// Rows of any kind that has a likelihood here.
#[derive(Debug, Clone, PartialEq)]
pub enum Observations {
    /// Answers to the items of a test.
    Responses(Responses),
    /// Pairs of an estimate and its known sampling variance.
    Estimates(Vec<[f64; 2]>),
    /// Pairs of events and trials. The latent value is the log odds.
    Binomial(Vec<[f64; 2]>),
    /// Pairs of events and exposure. The latent value is the log rate.
    Poisson(Vec<[f64; 2]>),
    /// The treated with and without an event, and the controls likewise. The latent value is the log odds ratio.
    Tables(Vec<[f64; 4]>),
    /// Values that are observed directly.
    Values(Vec<f64>),
}

/// The name of a kind of [`Observations`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each is described as a variant of Observations")]
pub enum Kind {
    Responses,
    Estimates,
    Binomial,
    Poisson,
    Tables,
    Values,
}

impl Kind {
    /// The law of a row, for anything but a test.
    pub fn law(self) -> Option<&'static dyn Law> {
        match self {
            Self::Responses => None,
            Self::Estimates => Some(&laws::Estimate),
            Self::Binomial => Some(&laws::Binomial),
            Self::Poisson => Some(&laws::Poisson),
            Self::Tables => Some(&laws::OddsRatio),
            Self::Values => Some(&laws::Value),
        }
    }

    /// Rows of this kind from their numbers, end to end. A test cannot be made so.
    pub fn observe(self, numbers: &[f64]) -> Option<Observations> {
        Some(match self {
            Self::Responses => return None,
            Self::Estimates => Observations::Estimates(numbers.as_chunks().0.into()),
            Self::Binomial => Observations::Binomial(numbers.as_chunks().0.into()),
            Self::Poisson => Observations::Poisson(numbers.as_chunks().0.into()),
            Self::Tables => Observations::Tables(numbers.as_chunks().0.into()),
            Self::Values => Observations::Values(numbers.into()),
        })
    }

    /// What to call things.
    pub fn words(self) -> Words {
        const TEST: Words = Words {
            title: "Item responses",
            row: "person",
            of_rows: "who took a test",
            theta: "ability",
            thetas: "ability",
            scale: "logits",
            likelihood: "unanswered items were taken as missing at random",
        };
        self.law().map_or(TEST, |law| law.words())
    }
}

impl Observations {
    fn parts(&self) -> (Kind, &[f64]) {
        match self {
            Self::Responses(_) => (Kind::Responses, &[]),
            Self::Estimates(rows) => (Kind::Estimates, rows.as_flattened()),
            Self::Binomial(rows) => (Kind::Binomial, rows.as_flattened()),
            Self::Poisson(rows) => (Kind::Poisson, rows.as_flattened()),
            Self::Tables(rows) => (Kind::Tables, rows.as_flattened()),
            Self::Values(values) => (Kind::Values, values),
        }
    }

    /// The kind.
    pub fn kind(&self) -> Kind {
        self.parts().0
    }

    /// The numbers of all rows, end to end. A test has none.
    pub fn numbers(&self) -> &[f64] {
        self.parts().1
    }

    /// The numbers of one row.
    pub fn row(&self, row: usize) -> &[f64] {
        let width = self.kind().law().map_or(0, |law| law.width());
        &self.numbers()[row * width..][..width]
    }

    /// The responses, if this is a test.
    pub fn responses(&self) -> Option<&Responses> {
        if let Self::Responses(responses) = self { Some(responses) } else { None }
    }

    /// The number of rows, which for a test are people.
    pub fn rows(&self) -> usize {
        let of_numbers = || self.kind().law().map_or(0, |law| self.numbers().len() / law.width());
        self.responses().map_or_else(of_numbers, |responses| responses.people().len())
    }

    /// These rows, in this order.
    pub fn subset(&self, rows: &[usize]) -> Self {
        if let Some(responses) = self.responses() {
            return Self::Responses(responses.subset(rows));
        }
        let numbers: Vec<f64> = rows.iter().flat_map(|&row| self.row(row)).copied().collect();
        self.kind().observe(&numbers).expect("all but a test is made of numbers")
    }

    /// What is wrong with one row: which of its numbers, and why.
    pub fn fault(&self, row: usize) -> Option<(usize, &'static str)> {
        self.kind().law()?.fault(self.row(row))
    }
}

impl Dataset {
    /// The number of units.
    pub fn units(&self) -> usize {
        self.structure.nesting.as_ref().map_or_else(|| self.observations.rows(), |nesting| nesting.starts.len() - 1)
    }

    /// The kind of the observations.
    pub fn kind(&self) -> Kind {
        self.observations.kind()
    }

    /// What to call things.
    pub fn words(&self) -> Words {
        self.structure.mixed.as_ref().map_or(self.kind().words(), |mixed| mixed.words(self.kind()))
    }

    /// A row's unit.
    pub fn unit_of(&self, row: usize) -> usize {
        self.structure.nesting.as_ref().map_or(row, |nesting| nesting.unit_of_row[row] as usize)
    }

    /// A unit's rows, in the order of the input.
    pub fn rows_of(&self, unit: usize) -> impl ExactSizeIterator<Item = usize> {
        let nesting = self.structure.nesting.as_ref();
        let places = nesting.map_or(unit..unit + 1, |nesting| nesting.starts[unit]..nesting.starts[unit + 1]);
        places.map(move |place| nesting.map_or(place, |nesting| nesting.rows[place] as usize))
    }

    /// Whether each unit's latent value is simply its one row.
    pub fn is_observed(&self) -> bool {
        self.kind() == Kind::Values && self.structure.nesting.is_none()
    }

    /// Whether the units are sites or studies: neither a test's people nor plain values.
    pub fn is_effects(&self) -> bool {
        self.kind() != Kind::Responses && !self.is_observed()
    }

    /// The position of a unit's group; 0 where there are no groups.
    pub fn group_of(&self, unit: usize) -> usize {
        self.structure.groups.as_ref().map_or(0, |groups| groups.codes[unit] as usize)
    }

    /// The groups' names; none where there are no groups.
    pub fn group_names(&self) -> &[String] {
        self.structure.groups.as_ref().map_or(&[], |groups| &groups.levels)
    }

    /// The number of units in each population.
    pub fn group_sizes(&self) -> Vec<usize> {
        let Some(groups) = &self.structure.groups else { return vec![self.units()] };
        let mut sizes = vec![0; groups.levels.len()];
        groups.codes.iter().for_each(|&group| sizes[group as usize] += 1);
        sizes
    }

    /// The units of each population.
    pub fn group_members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.group_names().len().max(1)];
        (0..self.units()).for_each(|unit| members[self.group_of(unit)].push(unit));
        members
    }

    /// A row's covariates.
    pub fn covariates_of(&self, row: usize) -> &[f64] {
        self.structure.covariates.as_ref().map_or(&[], |covariates| covariates.row(row))
    }

    /// A row's known offset.
    pub fn offset_of(&self, row: usize) -> f64 {
        self.structure.offsets.as_ref().map_or(0.0, |offsets| offsets[row])
    }

    /// Every number that a row's likelihood depends on.
    fn numbers_of(&self, row: usize) -> impl Iterator<Item = f64> {
        let offset = self.structure.offsets.as_ref().map(|offsets| offsets[row]);
        let (slope, arm) =
            (self.slope().map(|slope| slope.values[row]), self.arms().map(|arms| arms.codes[row].into()));
        let others = [offset, slope, arm].into_iter().flatten();
        self.observations.row(row).iter().chain(self.covariates_of(row)).copied().chain(others)
    }

    /// Shows `visit` a unit's rows, in an order that does not depend on that of the input.
    pub fn each_row(&self, unit: usize, mut visit: impl FnMut(usize)) {
        let Some(nesting) = &self.structure.nesting else { return visit(unit) };
        let mut rows: Vec<usize> = nesting.rows_of(unit).iter().map(|&row| row as usize).collect();
        rows.sort_by(|&a, &b| self.numbers_of(a).map(sort_key).cmp(self.numbers_of(b).map(sort_key)));
        rows.into_iter().for_each(visit);
    }

    /// These units, in this order and without their identifiers.
    pub fn subset(&self, units: &[usize]) -> Self {
        self.subset_of_rows(units, |_| ())
    }

    /// The same, with those of each unit's rows that `thin` leaves. It must leave one.
    pub(crate) fn subset_of_rows(&self, units: &[usize], mut thin: impl FnMut(&mut Vec<usize>)) -> Self {
        let (mut rows, mut unit_of_row, mut own) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &unit) in (0..).zip(units) {
            self.each_row(unit, |row| own.push(row));
            thin(&mut own);
            rows.append(&mut own);
            unit_of_row.resize(rows.len(), place);
        }
        let Structure { nesting, groups, covariates, offsets, mixed } = &self.structure;
        let structure = Structure {
            nesting: nesting.as_ref().and_then(|_| Nesting::new(unit_of_row).ok()),
            groups: groups.as_ref().map(|Factor { column, levels, codes }| Factor {
                column: column.clone(),
                levels: levels.clone(),
                codes: units.iter().map(|&unit| codes[unit]).collect(),
            }),
            covariates: covariates.as_ref().map(|covariates| Covariates {
                coding: covariates.coding.clone(),
                values: rows.iter().flat_map(|&row| covariates.row(row)).copied().collect(),
            }),
            offsets: offsets.as_ref().map(|offsets| rows.iter().map(|&row| offsets[row]).collect()),
            mixed: mixed.as_ref().map(|mixed| mixed.subset(&rows)),
        };
        Self { ids: None, observations: self.observations.subset(&rows), structure }
    }

    /// A table with one row per unit, and as yet only the column `id`.
    pub fn id_table(&self) -> Table {
        match &self.ids {
            Some(ids) => Table::default().with_text("id", ids),
            None => Table::default().with_counts("id", 1..=self.units()),
        }
    }

    /// Refuses data that no model can take.
    pub fn check(&self) -> Result<()> {
        let (units, rows) = (self.units(), self.observations.rows());
        require!(units > 0, "there are no units");
        require!(rows <= limits::UNITS, "there are {rows} rows; the limit is {}", limits::UNITS);
        require!(self.ids.as_ref().is_none_or(|ids| ids.len() == units), "there must be one identifier per unit");
        let Structure { nesting, groups, covariates, offsets, mixed } = &self.structure;
        require!(nesting.iter().all(|nesting| nesting.unit_of_row.len() == rows), "each row must have one unit");
        if let Some(Factor { column, levels, codes }) = groups {
            require!(
                levels.len() <= limits::GROUPS,
                "{column} makes {} groups; the limit is {}",
                levels.len(),
                limits::GROUPS
            );
            let is_whole = codes.len() == units && codes.iter().all(|&code| (code as usize) < levels.len());
            require!(is_whole, "each unit must have one group");
        }
        let are_sound = |values: &[f64], width: usize| {
            values.len() == rows * width && values.iter().all(|value| value.abs() <= 1e100)
        };
        require!(
            covariates.iter().all(|covariates| are_sound(&covariates.values, covariates.width()))
                && offsets.iter().all(|offsets| are_sound(offsets, 1)),
            "each row must have a finite number, at most 1e100 in size, for each covariate and offset"
        );
        mixed.as_ref().map_or(Ok(()), |mixed| mixed.check(self))?;
        match (0..rows).find_map(|row| Some((row, self.observations.fault(row)?))) {
            Some((row, (position, reason))) => {
                let which = ["first", "second", "third", "fourth"][position];
                Err(Error::Invalid(message!("row {}: its {which} number {reason}", row + 1)))
            }
            None => Ok(()),
        }
    }
}

impl From<Observations> for Dataset {
    fn from(observations: Observations) -> Self {
        Self { ids: None, observations, structure: Structure::default() }
    }
}
