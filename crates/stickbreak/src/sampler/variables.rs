//! The variables of a draw: their names, their order and their values. None depends on cluster labels.

use crate::data::Observations;
use crate::measurement::Item;
use crate::options::{Family, FitOptions, ItemModel};
use crate::population::{PopulationDraw, law};

const PARTITION: [&str; 4] = ["clusters", "alpha", "largest_share", "largest_weight"];
const PERCENTILES: [u8; 5] = [10, 25, 50, 75, 90];

/// The variables with which a draw starts: all but the items.
pub fn population_values(family: Family, draw: &PopulationDraw, alpha: f64, ln_likelihood: f64) -> Vec<f64> {
    let mut values = Vec::with_capacity(12);
    if family != Family::Normal {
        let largest = draw.sizes.iter().copied().max().unwrap_or(0);
        let share = f64::from(largest) / f64::from(draw.sizes.iter().sum::<u32>());
        values.extend([draw.sizes.len() as f64, alpha, share, law::largest_weight(&draw.atoms)]);
    }
    let (mean, variance) = law::moments(&draw.atoms);
    values.extend([ln_likelihood, mean, variance.sqrt()]);
    values.extend(law::quantiles(&draw.atoms, PERCENTILES.map(|percent| f64::from(percent) / 100.0)));
    values
}

/// Where each variable lies in a draw.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Layout {
    pub names: Vec<String>,
    family: Family,
    model: ItemModel,
    first_item: usize,
    thresholds: Vec<usize>,
}

impl Layout {
    pub fn new(observations: &Observations, options: &FitOptions) -> Self {
        let (family, model) = (options.population.population, options.items.model);
        let partition = PARTITION.into_iter().filter(|_| family != Family::Normal);
        let mut names: Vec<_> =
            partition.chain(["log_likelihood", "population_mean", "population_sd"]).map(String::from).collect();
        names.extend(PERCENTILES.map(|percent| format!("population_q{percent}")));
        let first_item = names.len();
        let items = observations.responses().map_or(&[][..], |responses| responses.items());
        for item in items {
            let name = |step| {
                if model.is_ordinal() {
                    format!("threshold[{},{step}]", item.name)
                } else {
                    format!("difficulty[{}]", item.name)
                }
            };
            names.extend((1..item.codes.len()).map(name));
        }
        for (kind, exists) in [("discrimination", model.has_slopes()), ("guessing", model.has_guessing())] {
            names.extend(items.iter().filter(|_| exists).map(|item| format!("{kind}[{}]", item.name)));
        }
        Self { names, family, model, first_item, thresholds: items.iter().map(|item| item.codes.len() - 1).collect() }
    }

    /// Appends one draw.
    pub fn write(
        &self,
        population: &PopulationDraw,
        alpha: f64,
        ln_likelihood: f64,
        items: &[Item],
        values: &mut Vec<f64>,
    ) {
        values.extend(population_values(self.family, population, alpha, ln_likelihood));
        values.extend(items.iter().flat_map(|item| &item.thresholds));
        values.extend(items.iter().filter(|_| self.model.has_slopes()).map(|item| item.discrimination));
        values.extend(items.iter().filter(|_| self.model.has_guessing()).map(|item| item.guessing));
    }

    /// The items in one value per variable, such as a draw.
    pub fn items(&self, values: &[f64]) -> Vec<Item> {
        let (mut thresholds, rest) = values[self.first_item..].split_at(self.thresholds.iter().sum());
        let item = |(index, &count): (usize, &usize)| Item {
            thresholds: thresholds.split_off(..count).unwrap_or_default().to_vec(),
            discrimination: if self.model.has_slopes() { rest[index] } else { 1.0 },
            guessing: if self.model.has_guessing() { rest[self.thresholds.len() + index] } else { 0.0 },
        };
        self.thresholds.iter().enumerate().map(item).collect()
    }
}
