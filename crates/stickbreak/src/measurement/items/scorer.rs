//! People's abilities and likelihoods under saved draws.

use std::borrow::Cow;

use super::rows::Row;
use super::{Arrangement, Item, ItemLikelihood, fit_span};
use crate::data::Patterns;
use crate::data::{Answer, Responses};
use crate::measurement::{Conditional, Draw, Scorer};
use crate::numerics::grid::{self, Span};
use crate::numerics::vector::{Block, flat, squares_about};
use crate::options::ItemModel;

/// Quantiles need a finer grid than integrals do.
const REFINEMENT: f64 = 1.3;

pub(crate) struct ItemScorer<'a> {
    responses: Cow<'a, Responses>,
    /// Each item's place in a draw.
    order: Vec<usize>,
    arrangement: Arrangement,
    span: Span,
}

impl<'a> ItemScorer<'a> {
    /// Chooses one grid that serves all of `typical`, which must not be empty.
    pub fn new(responses: &'a Responses, model: ItemModel, typical: &[Draw]) -> Self {
        let (responses, order) = responses.in_name_order();
        let arrangement = Arrangement::new(&responses, model, false);
        let spans = typical.iter().scan(None, |previous, draw| {
            *previous = Some(fit_span(&arrangement, &arranged(draw, &order), draw.populations[0], None, *previous).0);
            *previous
        });
        let cover = |a: Span, b: Span| Span {
            centre: b.centre,
            reach: a.reach.max(b.reach),
            spacing: a.spacing.min(b.spacing),
        };
        let span = spans.reduce(cover).expect("a fit has draws");
        Self { responses, order, arrangement, span: Span { spacing: span.spacing / REFINEMENT, ..span } }
    }
}

fn arranged(draw: &Draw, order: &[usize]) -> Vec<Item> {
    order.iter().map(|&place| draw.parameters.items[place].clone()).collect()
}

struct OnGrid<'a>(&'a [Block], &'a Row);

impl Conditional for OnGrid<'_> {
    fn moments(&self) -> (f64, f64) {
        let Self(nodes, row) = self;
        (row.mean, squares_about(row.mean, nodes, row.masses()) / row.total)
    }

    fn sample(&self, levels: &mut [f64]) {
        grid::quantiles(flat(self.0), flat(self.1.masses()), self.1.total, levels);
    }
}

impl Scorer for ItemScorer<'_> {
    fn patterns(&self) -> &Patterns {
        &self.arrangement.patterns
    }

    fn conditionals(&self, draw: &Draw, visit: &mut dyn FnMut(usize, &dyn Conditional)) {
        let mut likelihood = ItemLikelihood::new(&self.arrangement, self.span, &arranged(draw, &self.order));
        let (nodes, population) = (likelihood.nodes().to_vec(), likelihood.on_grid(draw.populations[0]));
        likelihood.visit_posteriors(&population, |rows, _| {
            rows.iter().for_each(|row| visit(row.index, &OnGrid(&nodes[row.window.clone()], row)));
        });
    }

    fn ln_likelihoods(&self, draw: &Draw) -> Vec<f64> {
        let mut likelihood = ItemLikelihood::new(&self.arrangement, self.span, &arranged(draw, &self.order));
        likelihood.value(&likelihood.on_grid(draw.populations[0]));
        let of_item = |item: &Item| {
            (0..=item.thresholds.len()).map(|category| item.ln_constant(self.arrangement.model, category)).collect()
        };
        let constants: Vec<Vec<f64>> = likelihood.items().iter().map(of_item).collect();
        let constant = |answer: &Answer| constants[usize::from(answer.item)][usize::from(answer.category)];
        let people = self.responses.people().zip(self.arrangement.patterns.spread(likelihood.ln_rows()));
        people.map(|(answers, ln_row)| ln_row + answers.iter().map(constant).sum::<f64>()).collect()
    }
}
