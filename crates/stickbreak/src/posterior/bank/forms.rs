//! Other ways to state an item's parameters.

use super::Bank;
use crate::measurement::Item;
use crate::numerics::solve::Search;
use crate::options::{Curves, ItemModel};
use crate::table::Table;

/// For each category above the lowest, the ability at which it or a higher one has even odds, guessing aside.
///
/// Unlike the steps of a partial credit item, these Thurstonian thresholds always increase.
pub fn thurstonian(item: &Item, model: ItemModel) -> Vec<f64> {
    if item.thresholds.len() == 1 || model.traits().curves != Curves::PartialCredit {
        return item.thresholds.clone();
    }
    let ln_odds = |category: usize, ability: f64| {
        let logs = item.thresholds.iter().scan(0.0, |sum, threshold| {
            *sum += item.discrimination * (ability - threshold);
            Some(*sum)
        });
        let (greatest, mut sides) = (logs.clone().fold(0.0, f64::max), [0.0; 2]);
        for (own, log) in std::iter::once(0.0).chain(logs).enumerate() {
            sides[usize::from(own >= category)] += (log - greatest).max(-700.0).exp();
        }
        (sides[1] / sides[0]).ln()
    };
    let of_step = |(step, &start): (usize, &f64)| {
        let unit = item.discrimination.recip();
        let search = Search { start, step: unit, within: f64::MIN..=f64::MAX, tolerance: 1e-7 * unit };
        search.root(|ability| ln_odds(step + 1, ability)).unwrap_or(f64::NAN)
    };
    item.thresholds.iter().enumerate().map(of_step).collect()
}

impl Bank {
    /// The slopes and intercepts of R's mirt: `item, a1`, then `d, g, u` for binary items, `d1, d2, ...` for graded
    /// ones, and those with `d0` and `ak0, ak1, ...` for partial credit.
    pub fn in_mirt_form(&self) -> Table {
        let parameters = |(item, model): (&Item, &ItemModel)| {
            let intercepts = item.thresholds.iter().map(|threshold| -item.discrimination * threshold);
            let numbered = |stem: &str, first: usize, values: Vec<f64>| {
                (first..).zip(values).map(|(number, value)| (format!("{stem}{number}"), value)).collect::<Vec<_>>()
            };
            let own = if !model.is_ordinal() {
                ["d", "g", "u"].map(String::from).into_iter().zip(intercepts.chain([item.guessing, 1.0])).collect()
            } else if model.has_ordered_thresholds() {
                numbered("d", 1, intercepts.collect())
            } else {
                let sums = intercepts.scan(0.0, |sum, intercept| {
                    *sum += intercept;
                    Some(*sum)
                });
                let scores = (0..=item.thresholds.len()).map(|category| category as f64).collect();
                [numbered("ak", 0, scores), numbered("d", 0, std::iter::once(0.0).chain(sums).collect())].concat()
            };
            let slope = Table::default().with_numbers("a1", [item.discrimination]);
            own.into_iter().fold(slope, |row, (name, value)| row.with_numbers(name, [value]))
        };
        let rows = Table::stack(&self.items.iter().zip(&self.models.0).map(parameters).collect::<Vec<_>>());
        let names = Table::default().with_text("item", self.labels.iter().map(|label| &label.name));
        names.with_columns_of(&rows, rows.columns().iter().map(|(name, _)| name.as_str()))
    }
}
