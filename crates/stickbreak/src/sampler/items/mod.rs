//! The sweep's view of a test: its responses and priors, arranged once for all chains.

mod coordinates;
mod prior;
mod scales;
#[cfg(test)]
mod tests;
mod warm_up;
mod worker;

use serde::{Deserialize, Serialize};

use super::hamiltonian::Hamiltonian;
use super::parts::{ChainState, Costs, Group, Measurement, Worker};
use super::starts;
use crate::data::Responses;
use crate::measurement::Item;
use crate::measurement::items::Arrangement;
use crate::model::{BaseModel, TestModel};
use crate::numerics::grid::Span;
use crate::numerics::random::{Random, normal};
use crate::options::Anchor;
use crate::population::{Atom, Population, law};
use crate::record::{Health, Record};
use coordinates::Coordinates;
use prior::ItemPrior;

const STANDARD: Atom = Atom { weight: 1.0, mean: 0.0, variance: 1.0 };
/// A typical step of an item gives this much information about ability.
const STEP_INFORMATION: f64 = 0.2;

/// The items' part of a chain's state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ItemState {
    position: Vec<f64>,
    hamiltonian: Hamiltonian,
    /// Each group's grid, on the working scale.
    spans: Vec<Span>,
    /// Gradients from which warm-up will learn the next metric.
    #[serde(skip)]
    gradients: Vec<Vec<f64>>,
}

pub(super) struct Test<'a> {
    record: &'a Record,
    prior: ItemPrior<'a>,
    arrangements: Vec<Arrangement>,
    groups: Vec<Group>,
    /// For each item, the people in each category.
    counts: Vec<Vec<f64>>,
    /// About how much the data say of each item.
    weights: Vec<f64>,
    coordinates: Coordinates,
    /// Anchored items as given, and rough estimates of the others.
    rough: Vec<Item>,
    /// Each item's place in the data.
    order: Vec<usize>,
}

impl<'a> Test<'a> {
    pub fn new(record: &'a Record, responses: &Responses, test: &'a TestModel) -> Self {
        let (model, (responses, order)) = (test.model, responses.in_name_order());
        let arrangements = Arrangement::by_group(&responses, record.data(), model, true);
        let counts: Vec<Vec<f64>> =
            responses.category_counts().iter().map(|item| item.iter().map(|&people| people as f64).collect()).collect();
        let known = |anchor: &Anchor| {
            let (discrimination, guessing) = (anchor.discrimination.unwrap_or(1.0), anchor.guessing.unwrap_or(0.0));
            let item = Item { discrimination, guessing, thresholds: anchor.thresholds.clone() }
                .mapped(test.to_anchors.inverse());
            Item { discrimination: if model.has_slopes() { item.discrimination } else { 1.0 }, ..item }
        };
        let (mut rough, mut free) = (Vec::new(), Vec::new());
        for (index, (label, counts)) in responses.items().iter().zip(&counts).enumerate() {
            let anchor = test.anchors.iter().find(|anchor| anchor.item == label.name);
            free.extend(anchor.is_none().then_some(index));
            rough.push(anchor.map_or_else(|| warm_up::rough_item(model, counts), known));
        }
        let steps_met: f64 = counts.iter().map(|counts| counts.iter().sum::<f64>() * (counts.len() - 1) as f64).sum();
        let noise = responses.people().len() as f64 / (STEP_INFORMATION * steps_met);
        let group = |arrangement: &Arrangement| {
            let units = arrangement.patterns.of_unit.len() as f64;
            Group { units, patterns: arrangement.rows(), noise, landmarks: Vec::new() }
        };
        let weight = |counts: &Vec<f64>| 1.0 + counts.iter().sum::<f64>() - counts.iter().copied().fold(0.0, f64::max);
        let base = if let BaseModel::Fixed(base) = record.model().base { Some(base) } else { None };
        Self {
            record,
            prior: ItemPrior { test, base },
            groups: arrangements.iter().map(group).collect(),
            weights: counts.iter().map(weight).collect(),
            coordinates: Coordinates::new(model, &counts, free),
            arrangements,
            counts,
            rough,
            order,
        }
    }

    fn items(&self, position: &[f64]) -> Vec<Item> {
        let mut items = self.rough.clone();
        self.coordinates.write(position, &mut items);
        items
    }

    /// The atoms of all the people together.
    fn pooled(&self, populations: &[Population]) -> Vec<Atom> {
        let shares = self.record.layout().shares.iter().copied();
        law::pooled(populations.iter().map(|population| population.atoms.as_slice()).zip(shares))
    }
}

impl Measurement for Test<'_> {
    type Own = ItemState;

    fn groups(&self) -> &[Group] {
        &self.groups
    }

    fn costs(&self) -> Costs {
        Costs {
            rounds: if self.prior.test.model.has_slopes() { 8.0 } else { 4.0 },
            surrogate_size: 32,
            is_cheap: false,
        }
    }

    fn start(&self, chain: usize, random: &mut Random) -> ChainState<ItemState> {
        let mut position = self.coordinates.position(&self.rough);
        position.iter_mut().for_each(|value| *value += 0.3 * normal(random));
        let hyper =
            if scales::floats(self.prior.test) { scales::sum_to_zero(&self.items(&position)) } else { [0.0; 3] };
        let mut populations = Vec::new();
        for (group, law) in self.groups.iter().zip(self.record.weight_laws()) {
            let count = starts::even_count(chain, law, group.units);
            let weight = 1.0 / count as f64;
            let mut place = || match self.prior.base {
                Some(_) => {
                    let (mean, variance) =
                        (normal(random) * (1.2 - weight), (0.3 + weight) * (0.3 * normal(random)).exp());
                    Atom { weight, mean, variance }
                }
                None => STANDARD,
            };
            let atoms = (0..count).map(|_| place()).collect();
            populations.push(starts::population(atoms, law, hyper, random));
        }
        let spans = vec![Span { centre: 0.0, reach: 4.0, spacing: 0.3 }; self.groups.len()];
        let hamiltonian = Hamiltonian { metric: warm_up::rough_metric(self), step: 0.3 };
        let own = ItemState { position, hamiltonian, spans, gradients: Vec::new() };
        ChainState { sweeps: 0, populations, own, health: Health::default() }
    }

    fn accepts(&self, own: &ItemState) -> bool {
        let dimensions = self.coordinates.dimensions();
        let has_grids =
            own.spans.len() == self.groups.len() && own.spans.iter().all(|span| (3..=4096).contains(&span.blocks()));
        has_grids && own.position.len() == dimensions && own.hamiltonian.metric.fits(dimensions)
    }

    fn worker(&self, own: &ItemState) -> Box<dyn Worker<'_, Own = ItemState> + '_> {
        Box::new(worker::ItemWorker::new(self, own))
    }
}
