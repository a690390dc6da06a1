//! The likelihood of a test under given items and a given population, with its gradient.

use super::Item;
use super::arrangement::Arrangement;
use super::curves::Evidence;
use super::dealer::{Dealer, Hand};
use super::lists::{gather_curves, scatter_curves};
use super::offsets::Offsets;
use super::rows::{Batch, Expected, Pass, Row};
use super::scores::Scores;
use super::table::Table;
use crate::measurement::Parameters;
use crate::numerics::grid::{Edge, Grid, Span};
use crate::numerics::random::Random;
use crate::numerics::threads::{in_shares, share_length};
use crate::numerics::vector::{Block, LANES, add_scaled, clear, dot, exponentiate, flat, flat_mut, take_logs};
use crate::population::{Affine, Atom};

/// Posterior mass this far below a row's peak, in logs, is left out: about 1e-9 of the row.
const DEPTH: f64 = 20.0;
/// Up to this many blocks, a row's window is most of the grid, and is not worth the exponentials that finding it takes.
const NARROW_PRODUCTS: usize = 12;
/// Fewer rows than this are not worth another thread.
pub(super) const LEAST_SHARE: usize = 8_192;

/// A population on a grid.
#[derive(Debug, Clone)]
pub(crate) struct NodeMasses {
    pub(super) masses: Vec<Block>,
    pub(super) logs: Vec<Block>,
    /// With covariates, the fall in the log density from one node to the next, as a derivative.
    falls: Vec<Block>,
}

impl NodeMasses {
    /// The falls are worked out if the grid has an even `spacing`.
    pub(super) fn new(grid: &Grid, atoms: &[Atom], spacing: Option<f64>) -> Self {
        let mut masses = vec![Block::ZERO; grid.nodes().len()];
        let mut logs = masses.clone();
        let mut falls = if spacing.is_some() { masses.clone() } else { Vec::new() };
        for atom in atoms {
            grid.masses(atom.mean, atom.variance, &mut logs);
            add_scaled(&mut masses, atom.weight, &logs);
            let pull = atom.weight * spacing.unwrap_or(0.0) / atom.variance;
            for ((fall, mass), node) in flat_mut(&mut falls).iter_mut().zip(flat(&logs)).zip(flat(grid.nodes())) {
                *fall += pull * mass * (node - atom.mean);
            }
        }
        flat_mut(&mut falls).iter_mut().zip(flat(&masses)).for_each(|(fall, mass)| *fall /= mass.max(1e-300));
        logs.copy_from_slice(&masses);
        take_logs(&mut logs);
        Self { masses, logs, falls }
    }
}

/// A group's log likelihood, or a surrogate for it.
pub(crate) trait Evaluate {
    /// Its value at these items and coefficients. It may fill in the gradient in them, as [`Item::gradient`] has it.
    fn evaluate(
        &mut self,
        items: &[Item],
        terms: &[f64],
        population: &NodeMasses,
        gradient: Option<&mut Parameters>,
    ) -> f64;
}

/// What one share of a pass adds up.
struct Tally {
    expected: Expected,
    pulls: Vec<f64>,
    people: Vec<Block>,
    hand: Option<Hand>,
}

/// One chain's working copy of the likelihood.
#[derive(Debug, Clone)]
pub(crate) struct ItemLikelihood<'a> {
    pub(super) arrangement: &'a Arrangement,
    pub(super) grid: Grid,
    pub(super) items: Vec<Item>,
    pub(super) coefficients: Vec<f64>,
    pub(super) offsets: Offsets,
    terms: Vec<Block>,
    steps: Vec<Block>,
    parts: Vec<Block>,
    /// The exponentials of the parts, where no row has a score or an offset; otherwise none.
    factors: Vec<Block>,
    scores: Scores,
    /// For each share of a pass.
    batches: Vec<Batch>,
    expected: Vec<Expected>,
    term_masses: Vec<Block>,
    scored_abilities: Vec<f64>,
    ln_rows: Vec<Block>,
    means: Vec<f64>,
}

fn lay_grid(arrangement: &Arrangement, span: Span, items: &[Item]) -> Grid {
    if !arrangement.design.is_empty() {
        return Grid::even(span);
    }
    Grid::new(
        span,
        items.iter().flat_map(|item| item.thresholds.iter().map(|&place| Edge { place, slope: item.discrimination })),
    )
}

fn exponentials(logs: &[Block]) -> Vec<Block> {
    let mut values = logs.to_vec();
    exponentiate(&mut values);
    values
}

/// Shows `visit` the rows from `first` on, as many as have room for their log likelihoods and means.
fn run(
    batch: &mut Batch,
    pass: Pass,
    first: usize,
    (ln_rows, means): (&mut [Block], &mut [f64]),
    mut visit: impl FnMut(&[Row]),
) {
    batch.run(pass, first..first + means.len(), |rows| {
        let blocks = &mut ln_rows[(rows[0].index - first) / LANES..][..rows.len().div_ceil(LANES)];
        flat_mut(blocks).iter_mut().zip(rows).for_each(|(total, row)| *total = row.total);
        take_logs(blocks);
        for (ln_total, row) in flat_mut(blocks).iter_mut().zip(rows) {
            *ln_total += row.ln_peak;
            means[row.index - first] = row.mean + pass.offsets.of_row.get(row.index).unwrap_or(&0.0);
        }
        visit(rows);
    });
}

impl Evaluate for ItemLikelihood<'_> {
    fn evaluate(
        &mut self,
        items: &[Item],
        terms: &[f64],
        population: &NodeMasses,
        gradient: Option<&mut Parameters>,
    ) -> f64 {
        self.set(None, items, terms);
        self.value(population, gradient, None)
    }
}

impl<'a> ItemLikelihood<'a> {
    pub fn new(arrangement: &'a Arrangement, span: Span, items: &[Item], coefficients: &[f64]) -> Self {
        let mut likelihood = Self {
            arrangement,
            grid: lay_grid(arrangement, span, items),
            coefficients: Vec::new(),
            offsets: Offsets::default(),
            items: items.to_vec(),
            terms: Vec::new(),
            steps: Vec::new(),
            parts: Vec::new(),
            factors: Vec::new(),
            scores: Scores::default(),
            batches: vec![Batch::default(); arrangement.rows().div_ceil(share_length(arrangement.rows(), LEAST_SHARE))],
            expected: Vec::new(),
            scored_abilities: Vec::new(),
            term_masses: Vec::new(),
            ln_rows: vec![Block::ZERO; arrangement.rows().div_ceil(LANES)],
            means: vec![0.0; arrangement.rows()],
        };
        likelihood.set(None, items, coefficients);
        likelihood
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn nodes(&self) -> &[Block] {
        self.grid.nodes()
    }

    /// Changes the parameters, and lays a new grid for them if a span is given.
    pub fn set(&mut self, span: Option<Span>, items: &[Item], coefficients: &[f64]) {
        for (own, item) in self.items.iter_mut().zip(items) {
            (own.discrimination, own.guessing) = (item.discrimination, item.guessing);
            own.thresholds.copy_from_slice(&item.thresholds);
        }
        coefficients.clone_into(&mut self.coefficients);
        if let Some(span) = span {
            self.grid = lay_grid(self.arrangement, span, items);
        }
        self.scores.update(self.arrangement, items);
        self.offsets.update(&self.arrangement.design, coefficients, self.grid.nodes());
        let (arrangement, nodes) = (self.arrangement, &self.offsets.abilities[..]);
        let (width, items) = (nodes.len(), self.items.len());
        self.terms.resize(arrangement.first_term[items] * width, Block::ZERO);
        self.steps.resize((arrangement.first_category[items] - items) * width, Block::ZERO);
        for (index, item) in self.items.iter().enumerate() {
            let terms =
                &mut self.terms[arrangement.first_term[index] * width..arrangement.first_term[index + 1] * width];
            let steps =
                &mut self.steps[(arrangement.first_category[index] - index) * width..][..item.thresholds.len() * width];
            item.curves(arrangement.model[index], nodes, terms, steps);
        }
        gather_curves::<false>(&arrangement.forms.parts, &self.terms, width, &mut self.parts);
        let is_product =
            !arrangement.model.0.iter().any(|model| model.has_sufficient_score()) && coefficients.is_empty();
        if is_product && width <= NARROW_PRODUCTS {
            gather_curves::<true>(&arrangement.forms.parts, &exponentials(&self.terms), width, &mut self.factors);
        } else {
            self.factors.clear();
        }
    }

    /// Moves the grid to another scale. Masses on it keep their meaning, but [`Self::set`] must come before the next pass.
    pub fn change_scale(&mut self, map: Affine) {
        self.grid.change_scale(map.shift, map.scale);
    }

    /// Takes the grid of another likelihood. [`Self::set`] must come before the next pass.
    pub fn share_grid(&mut self, other: &Self) {
        self.grid.clone_from(&other.grid);
    }

    /// Puts a population on the grid.
    pub fn on_grid(&self, atoms: &[Atom]) -> NodeMasses {
        NodeMasses::new(&self.grid, atoms, Some(self.offsets.spacing).filter(|_| !self.coefficients.is_empty()))
    }

    /// Shows `visit` each row's posterior. Afterwards [`Self::ln_rows`] holds the rows' log likelihoods.
    fn visit(&mut self, ln_prior: &[Block], depth: f64, mut visit: impl FnMut(&[Row], &Scores, &Offsets)) {
        let Self { arrangement, grid, parts, factors, scores, batches, ln_rows, means, offsets, .. } = self;
        let prior = (!factors.is_empty()).then(|| exponentials(ln_prior));
        let factors = prior.as_ref().map(|prior| [&factors[..], prior]);
        let pass =
            Pass { arrangement, nodes: grid.nodes(), parts, scores: &scores.of_row, offsets, ln_prior, factors, depth };
        run(&mut batches[0], pass, 0, (ln_rows, means), |rows| visit(rows, scores, offsets));
    }

    /// The shares of a pass.
    pub(super) fn shares(&self) -> usize {
        self.batches.len()
    }

    /// The same on any idle threads, with one tally for each share.
    pub(super) fn visit_in_shares<T: Send>(
        &mut self,
        ln_prior: &[Block],
        depth: f64,
        tallies: &mut [T],
        visit: impl Fn(&mut T, &[Row], &Scores, &Offsets) + Sync,
    ) {
        let Self { arrangement, grid, parts, factors, scores, batches, ln_rows, means, offsets, .. } = self;
        let prior = (!factors.is_empty()).then(|| exponentials(ln_prior));
        let factors = prior.as_ref().map(|prior| [&factors[..], prior]);
        let pass =
            Pass { arrangement, nodes: grid.nodes(), parts, scores: &scores.of_row, offsets, ln_prior, factors, depth };
        let length = share_length(means.len(), LEAST_SHARE);
        let found = ln_rows.chunks_mut(length / LANES).zip(means.chunks_mut(length));
        in_shares(batches.iter_mut().zip(tallies).zip(found), |share, ((batch, tally), found)| {
            run(batch, pass, share * length, found, |rows| visit(tally, rows, scores, offsets));
        });
    }

    /// Shows `visit` each row's posterior under a population, without the negligible tails.
    pub(super) fn visit_posteriors(&mut self, population: &NodeMasses, visit: impl FnMut(&[Row], &Scores, &Offsets)) {
        self.visit(&population.logs, DEPTH, visit);
    }

    /// Each row's log likelihood in the last pass, but for [`Item::ln_constant`].
    pub fn ln_rows(&self) -> &[f64] {
        &flat(&self.ln_rows)[..self.means.len()]
    }

    pub(super) fn total(&self) -> f64 {
        let Arrangement { counts, model, .. } = self.arrangement;
        let constants =
            self.items.iter().enumerate().map(|(index, item)| item.ln_constants(model[index], &counts[index]));
        crate::numerics::slices::dot(self.ln_rows(), &self.scores.weights) + constants.sum::<f64>()
    }

    /// The log likelihood. In the same pass it can fill in the gradient, in the items (see [`Item::gradient`]) and the
    /// coefficients, and a `dealer` can allocate the people.
    pub fn value(
        &mut self,
        population: &NodeMasses,
        gradient: Option<&mut Parameters>,
        dealer: Option<&mut Dealer>,
    ) -> f64 {
        self.tally(population, gradient, dealer, &[]);
        self.total()
    }

    /// Fills in the gradient, and returns the people who are expected at each node.
    pub(super) fn census(&mut self, population: &NodeMasses, gradient: &mut Parameters) -> Vec<Block> {
        self.tally(population, Some(gradient), None, &vec![Block::ZERO; self.nodes().len()])
    }

    /// The people at each node are added to `people`, unless that is empty.
    fn tally(
        &mut self,
        population: &NodeMasses,
        gradient: Option<&mut Parameters>,
        mut dealer: Option<&mut Dealer>,
        people: &[Block],
    ) -> Vec<Block> {
        let (arrangement, terms, wants_gradient) = (self.arrangement, self.coefficients.len(), gradient.is_some());
        let tally = |share: usize| {
            let mut expected = self.expected.pop().unwrap_or_default();
            expected.clear(self.parts.len() * usize::from(wants_gradient), self.offsets.abilities.len());
            let hand = dealer.as_ref().map(|dealer| dealer.hand(share));
            Tally { expected, pulls: vec![0.0; terms], people: people.to_vec(), hand }
        };
        let mut tallies: Vec<_> = (0..self.batches.len()).map(tally).collect();
        self.visit_in_shares(&population.logs, DEPTH, &mut tallies, |tally, rows, scores, offsets| {
            if wants_gradient {
                tally.expected.add(arrangement, offsets, rows, &scores.weights);
                // By parts, the gradient in an offset is the posterior mean of the fall in the population's log density.
                for row in rows.iter().filter(|_| terms > 0) {
                    let fall = dot(row.masses(), &population.falls[row.window.start..]) / row.total;
                    let (pull, covariates) =
                        (scores.weights[row.index] * fall / offsets.spacing, &arrangement.design[row.index * terms..]);
                    tally.pulls.iter_mut().zip(covariates).for_each(|(sum, value)| *sum += pull * value);
                }
            }
            for row in rows.iter().filter(|_| !people.is_empty()) {
                add_scaled(&mut tally.people[row.window.start..], scores.weights[row.index] / row.total, row.masses());
            }
            if let (Some(dealer), Some(hand)) = (&dealer, &mut tally.hand) {
                dealer.deal(rows, &scores.counts, hand);
            }
        });
        if let Some(dealer) = &mut dealer {
            dealer.collect(tallies.iter().flat_map(|tally| &tally.hand));
        }
        let mut all = tallies.remove(0);
        for Tally { expected, pulls, people, .. } in tallies {
            add_scaled(&mut all.expected.parts, 1.0, &expected.parts);
            add_scaled(&mut all.people, 1.0, &people);
            all.pulls.iter_mut().zip(pulls).for_each(|(sum, own)| *sum += own);
            self.expected.push(expected);
        }
        if let Some(gradient) = gradient {
            gradient.coefficients = all.pulls;
            clear(&mut self.term_masses, self.terms.len());
            let width = self.offsets.abilities.len();
            scatter_curves(&arrangement.forms.parts, &all.expected.parts, width, &mut self.term_masses);
            self.scored_abilities = self.scores.scored_abilities(arrangement, &self.means);
            for (index, (item, gradient)) in self.items.iter().zip(&mut gradient.items).enumerate() {
                item.gradient(arrangement.model[index], &self.evidence(index), gradient);
            }
        }
        self.expected.push(all.expected);
        all.people
    }

    /// What the last pass with a gradient says of one item.
    pub(super) fn evidence(&self, index: usize) -> Evidence<'_> {
        let (arrangement, width) = (self.arrangement, self.offsets.abilities.len());
        Evidence {
            nodes: &self.offsets.abilities,
            steps: &self.steps[(arrangement.first_category[index] - index) * width..],
            masses: &self.term_masses[arrangement.first_term[index] * width..],
            counts: &arrangement.counts[index],
            scored_ability: self.scored_abilities[index] * f64::from(arrangement.model[index].has_sufficient_score()),
        }
    }

    /// Every row's likelihood, as columns for the population.
    pub fn exact_table(&mut self) -> Table {
        let mut table = Table::new(self.grid.clone(), self.arrangement.rows());
        self.visit(&vec![Block::ZERO; self.nodes().len()], f64::INFINITY, |rows, scores, _| {
            rows.iter().for_each(|row| table.set_row(row.index, scores.counts[row.index], flat(&row.masses)));
        });
        table
    }

    /// Prepares to allocate the people among these atoms.
    pub fn dealer(&self, atoms: &[Atom], population: &NodeMasses, random: &mut Random) -> Dealer {
        Dealer::new(&self.grid, atoms, population, random)
    }
}
