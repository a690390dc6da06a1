//! What follows from items whose parameters are taken as known: those of a published bank, or a fit's posterior means.

pub mod analysis;
pub mod booklets;
pub mod forms;
mod people;
mod person;
mod tabulated;

use crate::data::ItemLabel;
use crate::defaults::check_anchors;
use crate::measurement::Item;
use crate::options::{Anchor, ItemModels};
use crate::population::{Affine, law};
use crate::{Record, Result};
pub(super) use people::with_own_estimates;

/// Items with known parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct Bank {
    /// Each item's name and codes.
    pub labels: Vec<ItemLabel>,
    /// Its model.
    pub models: ItemModels,
    /// Its parameters.
    pub items: Vec<Item>,
}

impl Bank {
    /// Checks that each item's parameters suit its model. The three lists go together, item by item.
    pub fn new(labels: Vec<ItemLabel>, models: ItemModels, known: &[Anchor]) -> Result<Self> {
        crate::require!(
            !known.is_empty()
                && known.len() == models.0.len()
                && labels.iter().map(|label| &label.name).eq(known.iter().map(|anchor| &anchor.item)),
            "a bank needs a label, a model and parameters for each item"
        );
        check_anchors(&labels, &models, known, "the bank's item")?;
        let item = |anchor: &Anchor| Item {
            thresholds: anchor.thresholds.clone(),
            discrimination: anchor.discrimination.unwrap_or(1.0),
            guessing: anchor.guessing.unwrap_or(0.0),
        };
        Ok(Self { labels, models, items: known.iter().map(item).collect() })
    }

    /// The items of a finished fit of a test, at their posterior means.
    pub fn of(fit: &Record) -> Option<Self> {
        let responses = fit.data().observations.responses().filter(|_| fit.is_finished())?;
        let models = fit.model().test.as_ref()?.model.clone();
        Some(Self { labels: responses.items().to_vec(), models, items: super::tables::mean_items(fit) })
    }

    /// The same items after a change of the scale.
    pub fn mapped(mut self, map: Affine) -> Self {
        self.items.iter_mut().for_each(|item| item.change_scale(map));
        self
    }

    /// These items alone.
    pub fn subset(&self, items: &[usize]) -> Self {
        Self {
            labels: items.iter().map(|&item| self.labels[item].clone()).collect(),
            models: self.models.subset(items),
            items: items.iter().map(|&item| self.items[item].clone()).collect(),
        }
    }

    /// The median of the items' thresholds, and that of their slopes.
    pub fn typical(&self) -> [f64; 2] {
        let median = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        [
            median(self.items.iter().flat_map(|item| item.thresholds.clone()).collect()),
            median(self.items.iter().map(|item| item.discrimination).collect()),
        ]
    }

    /// The information of all the items together, at each ability.
    pub fn information(&self, abilities: &[f64]) -> Vec<f64> {
        let mut total = vec![0.0; abilities.len()];
        for (item, &model) in self.items.iter().zip(&self.models.0) {
            total.iter_mut().zip(item.information(model, abilities)).for_each(|(total, own)| *total += own);
        }
        total
    }
}

/// The mean and the standard deviation of the body of a fit's population.
fn body(fit: &Record) -> [f64; 2] {
    let (mean, variance) = law::winsorised_moments(&super::shape::predictive(fit, None, 16));
    [mean, variance.sqrt()]
}
