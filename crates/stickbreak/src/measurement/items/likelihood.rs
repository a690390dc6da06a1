//! The likelihood of a test under given items and a given population, with its gradient.

use super::Item;
use super::arrangement::Arrangement;
use super::curves::Evidence;
use super::offsets::Offsets;
use super::rows::{Batch, Expected, Pass, Row, gather_curves, scatter_curves};
use super::scores::Scores;
use super::table::Table;
use crate::measurement::Parameters;
use crate::numerics::grid::{Edge, Grid, Span};
use crate::numerics::random::{Random, multinomial};
use crate::numerics::vector::{Block, LANES, add_scaled, clear, dot, flat, flat_mut, take_logs};
use crate::population::{Affine, Atom, law};

/// Posterior mass this far below a row's peak, in logs, is left out: about 1e-9 of the row.
const DEPTH: f64 = 20.0;
/// The same under a reference, from which the population may differ.
const REFERENCE_DEPTH: f64 = 26.0;

/// A population on a grid.
#[derive(Debug, Clone)]
pub(crate) struct NodeMasses {
    masses: Vec<Block>,
    logs: Vec<Block>,
    /// With covariates, the fall in the log density from one node to the next, as a derivative.
    falls: Vec<Block>,
}

/// One chain's working copy of the likelihood.
#[derive(Debug, Clone)]
pub(crate) struct ItemLikelihood<'a> {
    arrangement: &'a Arrangement,
    grid: Grid,
    items: Vec<Item>,
    coefficients: Vec<f64>,
    offsets: Offsets,
    terms: Vec<Block>,
    steps: Vec<Block>,
    parts: Vec<Block>,
    scores: Scores,
    batch: Batch,
    expected: Expected,
    term_masses: Vec<Block>,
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
            scores: Scores::default(),
            batch: Batch::default(),
            expected: Expected::default(),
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
        gather_curves(&arrangement.forms.parts, &self.terms, width, &mut self.parts);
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
        let mut masses = vec![Block::ZERO; self.nodes().len()];
        let mut logs = masses.clone();
        let mut falls = if self.coefficients.is_empty() { Vec::new() } else { masses.clone() };
        for atom in atoms {
            self.grid.masses(atom.mean, atom.variance, &mut logs);
            add_scaled(&mut masses, atom.weight, &logs);
            for ((fall, mass), node) in flat_mut(&mut falls).iter_mut().zip(flat(&logs)).zip(flat(self.nodes())) {
                *fall += atom.weight * mass * (node - atom.mean) / atom.variance;
            }
        }
        flat_mut(&mut falls)
            .iter_mut()
            .zip(flat(&masses))
            .for_each(|(fall, mass)| *fall *= self.offsets.spacing / mass.max(1e-300));
        logs.copy_from_slice(&masses);
        take_logs(&mut logs);
        NodeMasses { masses, logs, falls }
    }

    /// Shows `visit` each row's posterior. Afterwards [`Self::ln_rows`] holds the rows' log likelihoods.
    pub(super) fn visit(&mut self, ln_prior: &[Block], depth: f64, mut visit: impl FnMut(&[Row], &Scores, &Offsets)) {
        let Self { arrangement, grid, parts, scores, batch, ln_rows, means, offsets, .. } = self;
        let pass = Pass { arrangement, nodes: grid.nodes(), parts, scores: &scores.of_row, offsets, ln_prior, depth };
        batch.run(pass, |rows| {
            let blocks = &mut ln_rows[rows[0].index / LANES..][..rows.len().div_ceil(LANES)];
            flat_mut(blocks).iter_mut().zip(rows).for_each(|(total, row)| *total = row.total);
            take_logs(blocks);
            for (ln_total, row) in flat_mut(blocks).iter_mut().zip(rows) {
                *ln_total += row.ln_peak;
                means[row.index] = row.mean + offsets.of_row.get(row.index).unwrap_or(&0.0);
            }
            visit(rows, scores, offsets);
        });
    }

    /// The same under a population, without the negligible tails.
    pub(super) fn visit_posteriors(&mut self, population: &NodeMasses, visit: impl FnMut(&[Row], &Scores, &Offsets)) {
        self.visit(&population.logs, DEPTH, visit);
    }

    /// Each row's log likelihood in the last pass, but for [`Item::ln_constant`].
    pub fn ln_rows(&self) -> &[f64] {
        &flat(&self.ln_rows)[..self.means.len()]
    }

    fn total(&self) -> f64 {
        let of_item = |((item, counts), &model): ((&Item, &Vec<f64>), _)| {
            (1..counts.len()).map(|category| counts[category] * item.ln_constant(model, category)).sum::<f64>()
        };
        let rows: f64 = self.ln_rows().iter().zip(&self.scores.weights).map(|(ln_row, weight)| ln_row * weight).sum();
        rows + self.items.iter().zip(&self.arrangement.counts).zip(&self.arrangement.model.0).map(of_item).sum::<f64>()
    }

    /// The log likelihood. In the same pass it can fill in the gradient, in the items (see [`Item::gradient`]) and the
    /// coefficients, and a `dealer` can allocate the people.
    pub fn value(
        &mut self,
        population: &NodeMasses,
        gradient: Option<&mut Parameters>,
        mut dealer: Option<&mut Dealer>,
    ) -> f64 {
        let (arrangement, terms) = (self.arrangement, self.coefficients.len());
        let (mut expected, mut pulls, wants_gradient) =
            (std::mem::take(&mut self.expected), vec![0.0; terms], gradient.is_some());
        expected.clear(self.parts.len() * usize::from(wants_gradient), self.offsets.abilities.len());
        self.visit_posteriors(population, |rows, scores, offsets| {
            if wants_gradient {
                expected.add(arrangement, offsets, rows, &scores.weights);
                // By parts, the gradient in an offset is the posterior mean of the fall in the population's log density.
                for row in rows.iter().filter(|_| terms > 0) {
                    let fall = dot(row.masses(), &population.falls[row.window.start..]) / row.total;
                    let pull = scores.weights[row.index] * fall / offsets.spacing;
                    pulls
                        .iter_mut()
                        .zip(&arrangement.design[row.index * terms..])
                        .for_each(|(sum, value)| *sum += pull * value);
                }
            }
            if let Some(dealer) = &mut dealer {
                rows.iter().for_each(|row| dealer.deal(row, scores.counts[row.index]));
            }
        });
        self.expected = expected;
        if let Some(gradient) = gradient {
            gradient.coefficients = pulls;
            self.item_gradients(&mut gradient.items);
        }
        self.total()
    }

    fn item_gradients(&mut self, gradient: &mut [Item]) {
        let (arrangement, width) = (self.arrangement, self.offsets.abilities.len());
        clear(&mut self.term_masses, self.terms.len());
        scatter_curves(&arrangement.forms.parts, &self.expected.parts, width, &mut self.term_masses);
        let scored_abilities = self.scores.scored_abilities(arrangement, &self.means);
        for (index, (item, gradient)) in self.items.iter().zip(gradient).enumerate() {
            let evidence = Evidence {
                nodes: &self.offsets.abilities,
                steps: &self.steps[(arrangement.first_category[index] - index) * width..],
                masses: &self.term_masses[arrangement.first_term[index] * width..],
                counts: &arrangement.counts[index],
                scored_ability: scored_abilities[index] * f64::from(arrangement.model[index].has_sufficient_score()),
            };
            item.gradient(arrangement.model[index], &evidence, gradient);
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

    /// A surrogate for [`Self::exact_table`] with only `bins` rows, each for people of like ability.
    ///
    /// A bin's likelihood is its people's average posterior under `reference`, divided by `reference`. So the surrogate
    /// has the exact log likelihood and gradient at `reference`, and errs only in the second order. Zero
    /// and perfect scores have the first two bins to themselves, since they alone allow a population far out.
    ///
    /// The same pass gives the exact log likelihood under `atoms`, against which a proposal is tested.
    pub fn binned_table(&mut self, reference: &[Atom], bins: usize, atoms: &[Atom]) -> (Table, f64) {
        let (population, mut ratios) = (self.on_grid(reference), self.on_grid(atoms).masses);
        flat_mut(&mut ratios).iter_mut().zip(flat(&population.masses)).for_each(|(ratio, mass)| *ratio /= mass);
        let mut gains = vec![Block([1.0; LANES]); self.ln_rows.len()];
        let (width, ends) = (self.nodes().len(), &self.arrangement.ends);
        let [low, high] = law::quantiles(reference, [0.002, 0.998]);
        let (mut posteriors, mut counts) = (vec![Block::ZERO; bins * width], vec![0; bins]);
        self.visit(&population.logs, REFERENCE_DEPTH, |rows, scores, _| {
            for row in rows {
                flat_mut(&mut gains)[row.index] = dot(row.masses(), &ratios[row.window.start..]) / row.total;
                let by_ability = (2 + ((row.mean - low) / (high - low) * (bins - 2) as f64) as usize).min(bins - 1);
                let bin = ends[row.index].iter().position(|&is_at_end| is_at_end).unwrap_or(by_ability);
                let count = scores.counts[row.index];
                counts[bin] += count;
                add_scaled(
                    &mut posteriors[bin * width + row.window.start..],
                    f64::from(count) / row.total,
                    row.masses(),
                );
            }
        });
        let mut table = Table::new(self.grid.clone(), bins);
        for (bin, posterior) in posteriors.chunks_exact_mut(width).enumerate().filter(|&(bin, _)| counts[bin] > 0) {
            flat_mut(posterior).iter_mut().zip(flat(&population.masses)).for_each(|(value, mass)| *value /= mass);
            table.set_row(bin, counts[bin], flat(posterior));
        }
        take_logs(&mut gains);
        (table, self.total() + crate::numerics::slices::dot(flat(&gains), &self.scores.weights))
    }

    /// Prepares to allocate the people among these atoms.
    pub fn dealer<'r>(&self, atoms: &[Atom], population: &NodeMasses, random: &'r mut Random) -> Dealer<'r> {
        let mut order: Vec<_> = (0..atoms.len()).collect();
        order.sort_unstable_by(|&a, &b| atoms[b].weight.total_cmp(&atoms[a].weight));
        let share_of = |index: usize| {
            let (atom, mut shares) = (atoms[index], population.masses.clone());
            self.grid.masses(atom.mean, atom.variance, &mut shares);
            flat_mut(&mut shares)
                .iter_mut()
                .zip(flat(&population.masses))
                .for_each(|(share, mass)| *share *= atom.weight / mass);
            (index, shares)
        };
        Dealer { shares: order.into_iter().map(share_of).collect(), sizes: vec![0; atoms.len()], random }
    }
}

/// Allocates people among atoms as their rows pass.
pub(crate) struct Dealer<'a> {
    /// Each atom, from the heaviest, with its share of the population at each node.
    shares: Vec<(usize, Vec<Block>)>,
    pub sizes: Vec<u32>,
    random: &'a mut Random,
}

impl Dealer<'_> {
    fn deal(&mut self, row: &Row, count: u32) {
        let shares = self.shares.iter().map(|(atom, shares)| (*atom, dot(row.masses(), &shares[row.window.start..])));
        multinomial(self.random, count, row.total, shares, &mut self.sizes);
    }
}
