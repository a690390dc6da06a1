//! The sweep's view of a test: its responses and priors, arranged once for all chains.

mod coordinates;
mod gauge;
mod joint;
mod part;
mod prior;
pub(crate) mod scales;
mod space;
mod subsample;
#[cfg(test)]
mod tests;
mod trajectory;
mod warm_up;
mod weak;
mod worker;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::hamiltonian::Hamiltonian;
use super::parts::{ChainState, Costs, Group, Measurement, Worker};
use super::starts;
use super::tuning::Tuning;
use crate::data::Responses;
use crate::measurement::items::{Arrangement, People};
use crate::measurement::{Departure, Item, Parameters};
use crate::model::{BaseModel, TestModel};
use crate::numerics::grid::Span;
use crate::numerics::random::{Random, normal};
use crate::options::Anchor;
use crate::population::{Atom, Population, law};
use crate::record::{Health, Record};
use coordinates::Coordinates;
use joint::{Joint, Standing};
use prior::ItemPrior;
use space::Space;
use subsample::{Control, LEVELS, Subsample};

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
    control: Control,
    /// What the last sweep found, if it was a joint one.
    standing: Option<Standing>,
    /// Gradients from which warm-up will learn the next metric.
    #[serde(skip)]
    gradients: Vec<Vec<f64>>,
}

pub(super) struct Test<'a> {
    record: &'a Record,
    prior: ItemPrior<'a>,
    people: Vec<People<'a>>,
    arrangements: Vec<Arrangement>,
    subsamples: [OnceLock<Option<Subsample>>; LEVELS],
    joint: Option<Joint>,
    groups: Vec<Group>,
    /// For each item, the people in each category.
    counts: Vec<Vec<f64>>,
    /// About how much the data say of each item.
    weights: Vec<f64>,
    space: Space,
    /// Anchored items as given, and rough estimates of the others.
    rough: Parameters,
    /// Each item's place in the data.
    order: Vec<usize>,
}

impl<'a> Test<'a> {
    pub fn new(record: &'a Record, responses: &'a Responses, test: &'a TestModel) -> Self {
        let (responses, order) = responses.in_name_order();
        let (model, people) =
            (test.model.subset(&order), People::by_group(responses.clone(), record.data(), record.model()));
        let arrangements: Vec<_> = people.iter().map(|people| Arrangement::new(people, &model, true)).collect();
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
            rough.push(anchor.map_or_else(|| warm_up::rough_item(model[index], test.fixed_guessing, counts), known));
        }
        let steps_met: f64 = counts.iter().map(|counts| counts.iter().sum::<f64>() * (counts.len() - 1) as f64).sum();
        let noise = responses.people().len() as f64 / (STEP_INFORMATION * steps_met);
        let group = |arrangement: &Arrangement| {
            let units = arrangement.patterns.of_unit.len() as f64;
            Group { units, patterns: arrangement.rows(), noise, landmarks: Vec::new() }
        };
        let weight = |counts: &Vec<f64>| 1.0 + counts.iter().sum::<f64>() - counts.iter().copied().fold(0.0, f64::max);
        let base = if let BaseModel::Fixed(base) = record.model().base { Some(base) } else { None };
        let cells = (0..people.len()).flat_map(|group| (0..rough.len()).map(move |item| (group, item)));
        let cells = cells.filter(|&(group, item)| test.may_depart(&responses.items()[item].name, group));
        let kinds = &[false, true][..1 + usize::from(model.has_slopes())];
        let departures =
            cells.flat_map(|(group, item)| kinds.iter().map(move |&is_ratio| (group, item, is_ratio))).collect();
        let (coefficients, coordinates) =
            (&record.model().coefficients, Coordinates::new(&model, test.guessing.is_some(), &counts, free));
        let rough = Parameters {
            departures: vec![vec![Departure::default(); rough.len()]; test.dif.map_or(0, |_| people.len())],
            items: rough,
            coefficients: vec![0.0; coefficients.len()],
            ..Parameters::default()
        };
        Self {
            record,
            prior: ItemPrior { test, coefficients, base },
            groups: arrangements.iter().map(group).collect(),
            weights: counts.iter().map(weight).collect(),
            space: Space::new(coordinates, coefficients.len(), &people, departures, test.dif),
            subsamples: Default::default(),
            joint: None,
            people,
            arrangements,
            counts,
            rough,
            order,
        }
    }

    fn parameters(&self, position: &[f64]) -> Parameters {
        let mut parameters = self.rough.clone();
        self.space.write(position, &mut parameters);
        parameters
    }

    /// Takes one value for each item from the order of their names back to that of the data.
    fn in_data_order<T>(&self, values: Vec<T>) -> Vec<T> {
        let mut placed: Vec<_> = self.order.iter().zip(values).collect();
        placed.sort_unstable_by_key(|(place, _)| **place);
        placed.into_iter().map(|(_, value)| value).collect()
    }

    fn subsample(&self, level: usize) -> Option<&Subsample> {
        let (whole, parameters) = (&self.arrangements, self.space.dimensions());
        self.subsamples
            .get(level)?
            .get_or_init(|| Subsample::new(&self.people, whole, &whole[0].model, parameters, level))
            .as_ref()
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
        let rounds = match (&self.joint, self.prior.test.model.has_slopes()) {
            (None, true) => 8.0,
            (Some(_), true) => 6.0,
            (_, false) => 4.0,
        };
        Costs { rounds, surrogate_size: 32, is_cheap: false }
    }

    fn start(&self, chain: usize, random: &mut Random) -> ChainState<ItemState> {
        let mut position = self.space.position(&self.rough);
        for (place, value) in position.iter_mut().enumerate() {
            *value += if place < self.space.items.dimensions() { 0.3 } else { 0.05 } * normal(random);
        }
        let hyper = if scales::floats(self.prior.test) {
            scales::sum_to_zero(&self.parameters(&position).items)
        } else {
            [0.0; 3]
        };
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
        let own = ItemState {
            position,
            hamiltonian,
            spans,
            control: Control::default(),
            standing: None,
            gradients: Vec::new(),
        };
        ChainState { sweeps: 0, populations, own, health: Health::default() }
    }

    fn accepts(&self, own: &ItemState, tuning: &Tuning) -> bool {
        let fits = |position: &[f64], spans: &[Span]| {
            let has_grids =
                spans.len() == self.groups.len() && spans.iter().all(|span| (3..=4096).contains(&span.blocks()));
            has_grids && position.len() == self.space.dimensions()
        };
        fits(&own.position, &own.spans)
            && own.hamiltonian.metric.fits(own.position.len())
            && tuning.meeting.as_ref().is_none_or(|meeting| fits(&meeting.position, &meeting.spans))
    }

    fn adopt(&mut self, tuning: &Tuning) {
        if self.joint.as_ref().map(|joint| &joint.meeting) != tuning.meeting.as_ref() {
            self.joint = tuning.meeting.as_ref().and_then(|meeting| self.expand(meeting));
        }
    }

    fn worker(&self, own: &ItemState) -> Box<dyn Worker<'_, Own = ItemState> + '_> {
        Box::new(worker::ItemWorker::new(self, own))
    }
}
