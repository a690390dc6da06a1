//! Item fit: each item's mean score within groups of total score, after the S-X2 of Orlando and Thissen (2000).

use super::cells::{Cell, chi_square, pooled};
use super::tally::{GROUPS, Tally};
use super::verdict::{Check, FALSE_ALARM, adjusted, list};
use crate::data::ItemLabel;
use crate::table::Table;
use crate::words::count;

/// The gap, as a share of the item's best score, under which misfit does not matter, however certain it is.
const LEAST_RMSD: f64 = 0.02;
/// The grades of misfit, each with the least gap that it takes.
const GRADES: [(&str, f64); 3] = [("large", 0.08), ("moderate", 0.05), ("slight", LEAST_RMSD)];

struct ItemFit<'a> {
    name: &'a str,
    best: f64,
    groups: Vec<Cell>,
    degrees: usize,
    rmsd: f64,
    /// The same without the part that chance adds, but no less than the least that matters.
    size: f64,
    chi_square: f64,
    p: f64,
    is_steeper: bool,
}

/// The people, and the sums of their categories and of the squares of those.
fn sums(categories: &[u32]) -> [f64; 3] {
    [0, 1, 2].map(|power| (0..).zip(categories).map(|(k, &people)| f64::from(k).powi(power) * f64::from(people)).sum())
}

fn cell(observed: &[u32], simulated: &[u32]) -> Cell {
    let ([people, observed, _], [copied, sum, squares]) = (sums(observed), sums(simulated));
    if copied == 0.0 {
        return Cell::default();
    }
    let information = people * (squares / copied - (sum / copied).powi(2));
    let variance = information * (1.0 + people / copied);
    Cell { people, observed, expected: people * sum / copied, variance, information }
}

impl<'a> ItemFit<'a> {
    fn new(label: &'a ItemLabel, groups: Vec<Cell>) -> Self {
        let (cells, best) = (pooled(groups.iter().copied()), (label.codes.len() - 1) as f64);
        let total = |of: &dyn Fn(&Cell) -> f64| cells.iter().map(of).sum::<f64>();
        let people = total(&|cell| cell.people);
        let rmsd = (total(&|cell| (cell.observed - cell.expected).powi(2) / cell.people) / people).sqrt() / best;
        let noise = total(&|cell| cell.variance / cell.people) / people / (best * best);
        let size = (rmsd * rmsd - noise).max(0.0).sqrt().max(LEAST_RMSD);
        let mean = total(&|cell| cell.expected) / people;
        let is_steeper = total(&|cell| (cell.expected / cell.people - mean) * (cell.observed - cell.expected)) > 0.0;
        let (chi_square, p) = chi_square(&cells);
        Self { name: &label.name, best, groups, degrees: cells.len(), rmsd, size, chi_square, p, is_steeper }
    }

    fn direction(&self) -> &'static str {
        match self.degrees {
            0 | 1 => "",
            _ if self.is_steeper => "steeper",
            _ => "flatter",
        }
    }
}

/// For each item, its scores in groups of total score, beside those of simulated people.
pub(super) fn cells(items: usize, observed: &Tally, simulated: &Tally) -> Vec<Vec<Cell>> {
    let groups =
        |item| (0..GROUPS).map(|g| cell(observed.categories(item, g), simulated.categories(item, g))).collect();
    (0..items).map(groups).collect()
}

pub(super) fn check(labels: &[ItemLabel], cells: Vec<Vec<Cell>>) -> Check {
    let fits: Vec<_> = labels.iter().zip(cells).map(|(label, groups)| ItemFit::new(label, groups)).collect();
    let tests = fits.iter().filter(|fit| fit.degrees > 0).count();
    let is_flagged = |fit: &ItemFit| adjusted(fit.p, tests) < FALSE_ALARM && fit.rmsd >= LEAST_RMSD;
    let grade =
        |fit: &ItemFit| GRADES.iter().find(|grade| is_flagged(fit) && fit.size >= grade.1).map_or("", |grade| grade.0);
    let mut flagged: Vec<_> = fits.iter().filter(|fit| is_flagged(fit)).collect();
    flagged.sort_by(|a, b| b.size.total_cmp(&a.size));
    let named = |fit: &&ItemFit| match fit.direction() {
        "" => fit.name.into(),
        direction => format!("{}, {direction} than modelled", fit.name),
    };
    // The worst grade is named, and the others are counted.
    let grades = flagged.chunk_by(|a, b| grade(a) == grade(b)).enumerate().map(|(place, fits)| {
        let names = if place == 0 { format!(" ({})", list(fits.iter().map(named))) } else { String::new() };
        format!("{} in {}{names}", grade(fits[0]), count(fits.len()))
    });
    let tested = if tests < fits.len() { "items with enough answers to check" } else { "items" };
    let finding = match flagged.len() {
        _ if tests == 0 => "There are too few answers to check the items.".into(),
        0 => format!("None of the {} {tested} misfits.", count(tests)),
        _ => format!("Among the {} {tested}, misfit is {}.", count(tests), grades.collect::<Vec<_>>().join(", ")),
    };

    let items = Table::default()
        .with_text("item", fits.iter().map(|fit| fit.name))
        .with_counts("answers", fits.iter().map(|fit| fit.groups.iter().map(|cell| cell.people as usize).sum()))
        .with_numbers("rmsd", fits.iter().map(|fit| fit.rmsd))
        .with_text("direction", fits.iter().map(ItemFit::direction))
        .with_numbers("chi_square", fits.iter().map(|fit| fit.chi_square))
        .with_counts("df", fits.iter().map(|fit| fit.degrees))
        .with_numbers("p_adjusted", fits.iter().map(|fit| adjusted(fit.p, tests)))
        .with_counts("flagged", fits.iter().map(|fit| is_flagged(fit).into()))
        .with_text("misfit", fits.iter().map(grade));
    let tables = vec![("check_items", items), ("check_item_groups", group_table(&fits))];
    Check { name: "items", flagged: flagged.len(), finding, tables }
}

/// Each item's mean score in each group, as a share of its best score.
fn group_table(fits: &[ItemFit]) -> Table {
    let rows = fits.iter().flat_map(|fit| (1..).zip(&fit.groups).map(move |(group, cell)| (fit, group, cell)));
    let rows = rows.filter(|(.., cell)| cell.people > 0.0);
    let share = |of: fn(&Cell) -> f64| {
        rows.clone().map(move |(fit, _, cell)| (of(cell) / cell.people / fit.best).clamp(0.0, 1.0))
    };
    Table::default()
        .with_text("item", rows.clone().map(|(fit, ..)| fit.name))
        .with_counts("group", rows.clone().map(|(_, group, _)| group))
        .with_counts("people", rows.clone().map(|(.., cell)| cell.people as usize))
        .with_numbers("observed", share(|cell| cell.observed))
        .with_numbers("expected", share(|cell| cell.expected))
        .with_numbers("lower", share(|cell| cell.expected - 1.96 * cell.variance.sqrt()))
        .with_numbers("upper", share(|cell| cell.expected + 1.96 * cell.variance.sqrt()))
}
