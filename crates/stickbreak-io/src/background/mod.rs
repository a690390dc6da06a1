//! What a test's table says of its people apart from their answers: a group, covariates and sampling weights.

mod covariates;
mod weights;

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::{Dataset, Structure},
    flag::{COVARIATES, GROUP, REPLICATE_FACTOR, REPLICATE_WEIGHTS, SAMPLING_WEIGHTS},
    posterior::weighted::Sampling,
    require,
    table::Table,
    words::count,
};

use crate::{
    CommonColumns, Reading, Result, Sheet, number, phrase,
    responses::Described,
    structure::{self, Labels},
};

/// The columns that describe people.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct BackgroundColumns {
    /// Give each level of this column a population of its own
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub group: Option<String>,
    /// Regress ability on these terms, as on the right side of an R formula
    #[cfg_attr(feature = "clap", arg(long, value_name = "TERMS"))]
    pub covariates: Option<String>,
    /// The column of a survey's weights
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub sampling_weights: Option<String>,
    /// The columns of its replicate weights, as a pattern with * and ?
    #[cfg_attr(feature = "clap", arg(long, value_name = "PATTERN"))]
    pub replicate_weights: Option<String>,
    /// What turns the replicates' sum of squares into a variance (default: found from the weights)
    #[cfg_attr(feature = "clap", arg(long, value_name = "FACTOR"))]
    pub replicate_factor: Option<f64>,
}

/// What a run keeps of them beside its model's own groups and covariates.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Background {
    /// The columns as they were given, but for replicate weights, with a row for each person.
    pub columns: Table,
    /// The weights.
    pub sampling: Option<Sampling>,
    /// The columns of the replicate weights.
    pub replicate_names: Vec<String>,
    /// How many of the last covariates only mark that another is missing.
    pub markers: usize,
}

impl BackgroundColumns {
    /// The columns that are not items.
    pub fn described(&self) -> Result<Vec<Described>> {
        require!(
            self.replicate_weights.is_none() || self.sampling_weights.is_some(),
            "{REPLICATE_WEIGHTS} needs {SAMPLING_WEIGHTS}"
        );
        require!(
            self.replicate_factor.is_none() || self.replicate_weights.is_some(),
            "{REPLICATE_FACTOR} needs {REPLICATE_WEIGHTS}"
        );
        let formula = self.covariates.as_deref().map(structure::formula).transpose()?;
        let covariates =
            formula.into_iter().flat_map(|formula| formula.variables).map(|variable| (COVARIATES, variable.column));
        let others = [
            (GROUP, &self.group),
            (SAMPLING_WEIGHTS, &self.sampling_weights),
            (REPLICATE_WEIGHTS, &self.replicate_weights),
        ];
        Ok(others.into_iter().filter_map(|(flag, name)| Some((flag, name.clone()?))).chain(covariates).collect())
    }

    /// Gives a reading its structure. `people` has the described columns, with a row for each person.
    pub fn apply(&self, people: &Sheet, common: &CommonColumns, reading: &mut Reading) -> Result<Background> {
        let Reading { data: Dataset { structure, .. }, account } = reading;
        let (rows, mut background) = (Vec::from_iter(0..people.rows()), Background::default());
        // Codes for a missing answer, such as 9, are ordinary values of an age or a country.
        let common = &CommonColumns { missing: Vec::new(), ..common.clone() };
        if let Some(name) = &self.group {
            let groups = Labels::groups(people, common, name, GROUP)?;
            if let Some(&row) = rows.iter().find(|&&row| groups.lacks(row)) {
                let (name, place) = (people.name(groups.column()), people.place(row));
                crate::refuse!(
                    "{place} has no {name}, and every person needs a group. Fill it in, with a level such as \"unknown\", or drop the row"
                );
            }
            let groups = structure.groups.insert(groups.factor(&rows)?);
            let size = |level| groups.codes.iter().filter(|&&code| code == level).count();
            let sizes = (0..30).zip(&groups.levels).map(|(level, name)| format!("{name} ({})", count(size(level))));
            let named = sizes.chain(groups.levels.iter().skip(30).cloned());
            account.facts.push(format!("Groups by {}: {}.", groups.column, phrase::list(named, 30)));
        }
        let mut markers = Vec::new();
        if let Some(text) = &self.covariates {
            let covariates;
            (covariates, markers) = covariates::read(people, common, &structure::formula(text)?, account)?;
            structure.covariates = Some(covariates);
        }
        let replicates = self.replicate_weights.as_slice();
        let is_replicate = people.select(replicates, REPLICATE_WEIGHTS)?;
        let mut replicates: Vec<usize> = people.columns().filter(|&column| is_replicate[column]).collect();
        if let Some(name) = &self.sampling_weights {
            let column = people.named(name, SAMPLING_WEIGHTS)?;
            replicates.retain(|&replicate| replicate != column);
            require!(
                self.replicate_weights.is_none() || replicates.len() > 1,
                "{REPLICATE_WEIGHTS} must match at least two columns"
            );
            let sampling =
                weights::read(people, common, (column, &replicates), self.replicate_factor, structure, account)?;
            background.sampling = Some(sampling);
        }
        background.markers = markers.len();
        markers.into_iter().for_each(|(name, values)| covariates::append(structure, &name, false, &values));
        background.replicate_names = replicates.iter().map(|&column| people.name(column).to_owned()).collect();
        let kept = people.columns().filter(|column| !replicates.contains(column));
        background.columns = kept.fold(Table::default(), |table, column| with_column(table, people, column));
        Ok(background)
    }
}

fn with_column(table: Table, people: &Sheet, column: usize) -> Table {
    let (name, cells) = (people.name(column), people.cells(column).labelled());
    let each = (0..people.rows()).map(|row| cells.get(row));
    let is_plain =
        |cell: crate::Cell| !cell.label().starts_with('0') || cell.label().len() == 1 || cell.label().contains('.');
    if cells.levels().all(|cell| cell.is_missing() || (number::lenient(cell).is_some() && is_plain(cell))) {
        table.with_numbers(name, each.map(|cell| number::lenient(cell).unwrap_or(f64::NAN)))
    } else {
        table.with_text(name, each.map(|cell| if cell.is_missing() { "".into() } else { cell.label() }))
    }
}

impl Background {
    /// The columns that new people need in order to be scored given their background.
    pub fn needed(&self, fitted: &Structure) -> Vec<Described> {
        let sources =
            fitted.covariates.iter().flat_map(|own| &own.coding.sources[..own.coding.sources.len() - self.markers]);
        let groups = fitted.groups.iter().map(|groups| (GROUP, groups.column.clone()));
        groups.chain(sources.map(|source| (COVARIATES, source.column.clone()))).collect()
    }

    /// The structure of new people, who have those columns.
    pub fn structure_of(&self, people: &Sheet, fitted: &Structure) -> Result<Structure> {
        let (common, rows) = (&CommonColumns::default(), Vec::from_iter(0..people.rows()));
        let groups =
            fitted.groups.as_ref().map(|own| Labels::groups_as(people, common, own)?.factor_as(&rows, &own.levels));
        let covariates = fitted.covariates.as_ref().map(|own| covariates::read_as(people, &own.coding, self.markers));
        Ok(Structure { groups: groups.transpose()?, covariates: covariates.transpose()?, ..Structure::default() })
    }
}
