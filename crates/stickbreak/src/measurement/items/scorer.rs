//! People's abilities and likelihoods under saved draws.

use std::borrow::Cow;

use super::rows::Row;
use super::{Arrangement, Item, ItemLikelihood, People, fit_span};
use crate::data::{Answer, Dataset, Patterns, Responses};
use crate::measurement::{Conditional, Draw, Scorer};
use crate::model::Model;
use crate::numerics::grid::{self, Span};
use crate::numerics::vector::{Block, flat, squares_about};
use crate::options::ItemModels;

/// Quantiles need a finer grid than integrals do.
const REFINEMENT: f64 = 1.3;

/// The people of one group.
struct Part {
    group: usize,
    members: Vec<usize>,
    arrangement: Arrangement,
    span: Span,
    /// The patterns of the groups before it.
    first: usize,
}

pub(crate) struct ItemScorer<'a> {
    responses: Cow<'a, Responses>,
    /// Each item's place in a draw.
    order: Vec<usize>,
    parts: Vec<Part>,
    patterns: Patterns,
}

fn arranged(draw: &Draw, group: usize, order: &[usize]) -> Vec<Item> {
    let items = draw.parameters.items_of(group);
    order.iter().map(|&place| items[place].clone()).collect()
}

impl<'a> ItemScorer<'a> {
    /// Chooses for each group one grid that serves all of `typical`, which must not be empty.
    pub fn new(responses: &'a Responses, data: &Dataset, model: &Model, models: &ItemModels, typical: &[Draw]) -> Self {
        let (responses, order) = responses.in_name_order();
        let mut patterns = Patterns { of_unit: vec![0; data.units()], counts: Vec::new(), examples: Vec::new() };
        let groups =
            People::by_group(Cow::Borrowed(&responses), data, model).into_iter().zip(data.group_members()).enumerate();
        let mut parts = Vec::new();
        for (group, (people, members)) in groups.filter(|(_, (_, members))| !members.is_empty()) {
            let (arrangement, first) = (Arrangement::new(&people, &models.subset(&order), false), patterns.len());
            let own = &arrangement.patterns;
            members
                .iter()
                .zip(&own.of_unit)
                .for_each(|(&person, pattern)| patterns.of_unit[person] = first as u32 + pattern);
            patterns.counts.extend(&own.counts);
            patterns.examples.extend(own.examples.iter().map(|&member| members[member]));
            let spans = typical.iter().scan(None, |previous, draw| {
                let parameters = (&arranged(draw, group, &order)[..], &draw.parameters.coefficients[..]);
                *previous = Some(fit_span(&arrangement, parameters, draw.populations[group], None, *previous).0);
                *previous
            });
            let cover = |a: Span, b: Span| Span {
                centre: b.centre,
                reach: a.reach.max(b.reach),
                spacing: a.spacing.min(b.spacing),
            };
            let span = spans.reduce(cover).expect("a fit has draws");
            parts.push(Part {
                group,
                members,
                arrangement,
                span: Span { spacing: span.spacing / REFINEMENT, ..span },
                first,
            });
        }
        Self { responses, order, parts, patterns }
    }

    fn likelihood<'p>(&self, part: &'p Part, draw: &Draw) -> ItemLikelihood<'p> {
        ItemLikelihood::new(
            &part.arrangement,
            part.span,
            &arranged(draw, part.group, &self.order),
            &draw.parameters.coefficients,
        )
    }
}

/// The nodes of a row's window, the row, and its offset.
struct OnGrid<'a>(&'a [Block], &'a Row, f64);

impl Conditional for OnGrid<'_> {
    fn moments(&self) -> (f64, f64) {
        let Self(nodes, row, offset) = self;
        (row.mean + offset, squares_about(row.mean, nodes, row.masses()) / row.total)
    }

    fn sample(&self, levels: &mut [f64]) {
        grid::quantiles(flat(self.0), flat(self.1.masses()), self.1.total, levels);
        levels.iter_mut().for_each(|value| *value += self.2);
    }
}

impl Scorer for ItemScorer<'_> {
    fn patterns(&self) -> &Patterns {
        &self.patterns
    }

    fn conditionals(&self, draw: &Draw, visit: &mut dyn FnMut(usize, &dyn Conditional)) {
        for part in &self.parts {
            let mut likelihood = self.likelihood(part, draw);
            let (nodes, population) = (likelihood.nodes().to_vec(), likelihood.on_grid(draw.populations[part.group]));
            likelihood.visit_posteriors(&population, |rows, _, offsets| {
                for row in rows {
                    let offset = offsets.of_row.get(row.index).copied().unwrap_or(0.0);
                    visit(part.first + row.index, &OnGrid(&nodes[row.window.clone()], row, offset));
                }
            });
        }
    }

    fn ln_likelihoods(&self, draw: &Draw) -> Vec<f64> {
        let mut found = vec![0.0; self.patterns.of_unit.len()];
        for part in &self.parts {
            let mut likelihood = self.likelihood(part, draw);
            likelihood.value(&likelihood.on_grid(draw.populations[part.group]), None, None);
            let of_item = |(item, &model): (&Item, _)| {
                (0..=item.thresholds.len()).map(|category| item.ln_constant(model, category)).collect()
            };
            let constants: Vec<Vec<f64>> =
                likelihood.items().iter().zip(&part.arrangement.model.0).map(of_item).collect();
            let constant = |answer: &Answer| constants[usize::from(answer.item)][usize::from(answer.category)];
            for (&person, ln_row) in part.members.iter().zip(part.arrangement.patterns.spread(likelihood.ln_rows())) {
                found[person] = ln_row + self.responses.person(person).iter().map(constant).sum::<f64>();
            }
        }
        found
    }
}
