//! The distribution of total scores.

use super::cells::{Cell, chi_square, pooled};
use super::tally::Tally;
use super::verdict::{Check, FALSE_ALARM};
use crate::table::Table;
use crate::words::{p_value, percent};

/// The share of people who must be misplaced before a difference matters, however certain it is.
const LEAST_DISTANCE: f64 = 0.01;

/// What stands for the check where people's items depend on their ability.
pub(super) fn skipped() -> Check {
    let finding = "People's items depend on their ability, as in an adaptive test. Total scores are therefore not \
                   checked, and items are checked at drawn abilities.";
    Check { name: "scores", flagged: 0, finding: finding.into(), tables: Vec::new() }
}

pub(super) fn check(observed: &Tally, simulated: &Tally) -> Check {
    let [people, copied] = [observed, simulated].map(|tally| tally.scores.iter().map(|&n| f64::from(n)).sum::<f64>());
    let cell = |(&observed, &simulated): (&u32, &u32)| {
        let (observed, expected) = (f64::from(observed), f64::from(simulated) * people / copied);
        Cell {
            people: observed,
            observed,
            expected,
            variance: expected * (1.0 + people / copied),
            information: expected,
        }
    };
    let cells: Vec<Cell> = observed.scores.iter().zip(&simulated.scores).map(cell).collect();
    let tested = pooled(cells.iter().copied());
    let (_, p) = chi_square(&tested);
    let distance = tested.iter().map(|cell| (cell.observed - cell.expected).abs()).sum::<f64>() / (2.0 * people);
    let is_flagged = p < FALSE_ALARM && distance >= LEAST_DISTANCE;
    let finding = if tested.len() < 2 {
        "There are too few people to check the distribution of total scores.".into()
    } else if is_flagged {
        format!(
            "The model does not reproduce the distribution of total scores ({}): {} of the people would have to move.",
            p_value(p),
            percent(distance)
        )
    } else if p < FALSE_ALARM {
        format!("The model reproduces the distribution of total scores to within {} of the people.", percent(distance))
    } else {
        format!("The model reproduces the distribution of total scores ({}).", p_value(p))
    };

    // The root of a count is nearly normal, even when the count is small.
    let edge = |cell: &Cell, side: f64| {
        let spread = 0.5 * ((1.0 + people / copied) * (1.0 - cell.expected / people)).sqrt();
        (cell.expected.sqrt() + side * 1.96 * spread).max(0.0).powi(2).min(people)
    };
    let table = Table::default()
        .with_counts("score", 0..cells.len())
        .with_counts("observed", observed.scores.iter().map(|&people| people as usize))
        .with_numbers("expected", cells.iter().map(|cell| cell.expected))
        .with_numbers("lower", cells.iter().map(|cell| edge(cell, -1.0)))
        .with_numbers("upper", cells.iter().map(|cell| edge(cell, 1.0)));
    Check { name: "scores", flagged: is_flagged.into(), finding, tables: vec![("check_scores", table)] }
}
