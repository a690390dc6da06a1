//! Whether the units that share a value of an unused column are more alike than the model says.
//!
//! The statistic is that of a one-way analysis of variance on the normal scores of the units' standardised residuals
//! (van der Waerden's test). Ranks make its law the same whatever the shape of the population.

use serde::{Deserialize, Serialize};

use super::Checks;
use super::verdict::{Check, FALSE_ALARM, adjusted, list};
use crate::flag::{COVARIATES, GROUP, UNIT};
use crate::numerics::normal;
use crate::posterior::own;
use crate::record::in_group;
use crate::table::Table;
use crate::words::p_value;
use crate::{Message, Record, message};

/// A column with more levels than this is better taken as units than as a covariate or as groups.
const FEW_LEVELS: usize = 6;

/// A column that the model does not use, and which could group its units. Its values are not kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    /// The column's name.
    pub column: String,
    /// Whether it holds measurements, as a year is, and not labels.
    pub is_quantity: bool,
    /// Each unit's level, from 0, if it has one.
    pub codes: Vec<Option<u32>>,
}

/// Each unit's own estimate less its population's centre, in standard deviations.
fn residuals(fit: &Record) -> Vec<f64> {
    let median = |name: &str, group| fit.summary(&in_group(name, group)).map_or(0.0, |summary| summary.median);
    let moments: Vec<_> =
        fit.groups().map(|group| [median("population_q50", group), median("population_sd", group)]).collect();
    let standardised = |(unit, own): (usize, own::Own)| {
        let [centre, spread] = moments[fit.data().group_of(unit)];
        (own.residual - centre) / (own.noise + spread * spread).sqrt()
    };
    own::estimates(fit, fit.data()).into_iter().enumerate().map(standardised).collect()
}

/// The number of levels, the share of the scores' variance that lies between them, and its p-value.
fn test(residuals: &[f64], codes: &[Option<u32>]) -> Option<(usize, f64, f64)> {
    let mut units: Vec<_> = residuals.iter().zip(codes).filter_map(|(&value, &code)| Some((value, code?))).collect();
    units.sort_by(|a, b| a.0.total_cmp(&b.0));
    let count = units.len() as f64;
    let mut levels = std::collections::BTreeMap::<u32, [f64; 2]>::new();
    let (mut passed, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for tied in units.chunk_by(|a, b| a.0 == b.0) {
        let score = normal::quantile((passed + 0.5 * (tied.len() as f64 + 1.0)) / (count + 1.0));
        for (_, code) in tied {
            let [size, total] = levels.entry(*code).or_default();
            (*size, *total) = (*size + 1.0, *total + score);
            (passed, sum, squares) = (passed + 1.0, sum + score, squares + score * score);
        }
    }
    let between = levels.values().map(|[size, total]| total * total / size).sum::<f64>() - sum * sum / count;
    let share = Some(between / (squares - sum * sum / count)).filter(|share| share.is_finite())?.clamp(0.0, 1.0);
    let degrees = [levels.len() as f64 - 1.0, count - levels.len() as f64];
    let p = statrs::function::beta::checked_beta_reg(degrees[1] / 2.0, degrees[0] / 2.0, 1.0 - share).ok()?;
    Some((levels.len(), share, p))
}

impl Checks {
    /// Adds the check of these columns, if there are any. The fit must be of effects, and finished.
    pub fn with_groupings(mut self, fit: &Record, groupings: &[Grouping]) -> Self {
        if groupings.is_empty() || !fit.is_finished() || !fit.data().is_effects() {
            return self;
        }
        let residuals = residuals(fit);
        let tested =
            groupings.iter().filter_map(|grouping| Some((&grouping.column, test(&residuals, &grouping.codes)?)));
        let mut rows: Vec<_> = tested.collect();
        rows.sort_by(|a, b| a.1.2.total_cmp(&b.1.2));
        let p: Vec<f64> = rows.iter().map(|row| adjusted(row.1.2, rows.len())).collect();
        let flagged = p.partition_point(|&p| p < FALSE_ALARM);
        let finding = match flagged {
            0 => "No unused column groups the units more than chance would.".to_owned(),
            _ => format!(
                "Units that share a value of an unused column are more alike than the model says: {}.",
                list((0..flagged).map(|row| format!("{} ({})", rows[row].0, p_value(p[row]))))
            ),
        };
        let table = Table::default()
            .with_text("column", rows.iter().map(|row| row.0))
            .with_counts("levels", rows.iter().map(|row| row.1.0))
            .with_numbers("share_between", rows.iter().map(|row| row.1.1))
            .with_numbers("p_adjusted", p)
            .with_counts("flagged", (0..rows.len()).map(|row| usize::from(row < flagged)));
        let check = Check { name: "groupings", flagged, finding, tables: vec![("check_groupings", table)] };
        self.0.extend((!rows.is_empty()).then_some(check));
        self
    }

    /// What to add to the command, if that check flagged a column.
    pub fn grouping_advice(&self, groupings: &[Grouping]) -> Option<Message> {
        let table = &self.get("groupings").filter(|check| check.flagged > 0)?.tables[0].1;
        let (column, levels) = (&table.text("column")?[0], table.column("levels")?.reals()[0] as usize);
        let is_plain = column.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter));
        let term = if is_plain { column.clone() } else { format!("`{column}`") };
        let remedy = match groupings.iter().find(|grouping| grouping.column == *column)?.is_quantity {
            true if levels > FEW_LEVELS => {
                message!("{} if it is a quantity, or {} if it labels units", COVARIATES.text(term), UNIT.text(column))
            }
            _ if levels > FEW_LEVELS => Message::new(UNIT.text(column)),
            _ => message!("{} or {}", GROUP.text(column), COVARIATES.text(term)),
        };
        Some(message!("The effects depend on the column {column}, which the model leaves out. Add {remedy}."))
    }
}
