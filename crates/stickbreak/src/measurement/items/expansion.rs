//! A surrogate for one group's log likelihood in the items and the population together, at a cost that is free of its size.
//!
//! It has the exact gradient and curvature in the items at a reference. With d the parameters' distances from there, it
//! is the sum of
//!
//! 1. the Q function of EM at the reference, kept in full;
//! 2. a quadratic in d, which is mostly the missing information (Louis 1982);
//! 3. the log likelihood of the reference's [`Bins`], under the population times exp(tilt . d) at each node. The tilts
//!    are those that move the people's posteriors as a change in the items would.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::bins::Bins;
use super::expected_item::{Curves, ExpectedItem, NUDGE, parameter};
use super::table::Table;
use super::{Evaluate, Item, ItemLikelihood, NodeMasses};
use crate::measurement::Parameters;
use crate::numerics::matrix::Matrix;
use crate::numerics::vector::{Block, LANES, clear, dot, exponentiate, flat, flat_mut, pack, weighted_ln_sum};
use crate::population::Atom;

/// A tilt may differ between neighbouring nodes only as far as this many people ask for it. So it is level in the tails.
const STIFFNESS: f64 = 0.3;

/// The first of the three parts.
struct Complete {
    /// Each item that can move, with the places of its parameters. The coefficients come after them all.
    items: Vec<(ExpectedItem, Range<usize>)>,
    nodes: Vec<Block>,
    coefficients: Vec<f64>,
    size: usize,
}

pub(crate) struct Expansion {
    complete: Complete,
    /// The quadratic's gradient at the reference, and its second derivatives.
    pulls: Vec<Block>,
    curvature: Matrix,
    bins: Bins,
    counts: Vec<Block>,
    /// Bins by nodes, and nodes by parameters; each with its transpose.
    likelihoods: [Matrix; 2],
    tilts: [Matrix; 2],
}

impl Complete {
    fn value(&self, items: &[Item], coefficients: &[f64], curves: &mut Vec<Curves>, distances: &mut [f64]) -> f64 {
        curves.resize_with(self.items.len(), Curves::default);
        let moved = coefficients.iter().zip(&self.coefficients).map(|(own, old)| own - old);
        distances[self.size - coefficients.len()..].iter_mut().zip(moved).for_each(|(distance, own)| *distance = own);
        let of_item = |((own, places), curves): (&(ExpectedItem, Range<usize>), &mut Curves)| {
            own.value(&items[own.index], &self.nodes, curves, &mut distances[places.clone()])
        };
        self.items.iter().zip(curves).map(of_item).sum()
    }

    fn gradient(&self, items: &[Item], curves: &[Curves], pulls: &[f64], gradient: &mut Parameters) {
        for ((own, places), curves) in self.items.iter().zip(curves) {
            own.gradient(
                &items[own.index],
                &self.nodes,
                curves,
                &pulls[places.clone()],
                &mut gradient.items[own.index],
            );
        }
        pulls[self.size - self.coefficients.len()..self.size].clone_into(&mut gradient.coefficients);
    }

    /// One exact pass: the gradient less this part's, and the people at each node.
    fn survey(&self, exact: &mut ItemLikelihood, population: &NodeMasses, at: &Parameters) -> [DVector<f64>; 2] {
        let (mut gradients, mut curves, mut blank) = ([at.clone(), at.clone()], Vec::new(), vec![0.0; self.size]);
        exact.set(None, &at.items, &at.coefficients);
        let people = exact.census(population, &mut gradients[0]);
        self.value(&at.items, &at.coefficients, &mut curves, &mut blank);
        blank.fill(0.0);
        self.gradient(&at.items, &curves, &blank, &mut gradients[1]);
        let [whole, own] = gradients.map(|mut gradient| {
            let places = self.items.iter().flat_map(|(own, _)| (0..own.size()).map(|place| (own.index, place)));
            let of_items = places.map(|(index, place)| *parameter(&mut gradient.items[index], place));
            DVector::from_iterator(self.size, of_items.chain(gradient.coefficients.iter().copied()))
        });
        [whole - own, DVector::from_column_slice(flat(&people))]
    }

    /// The reference with each parameter in turn a little larger, and by how much.
    fn nudged<'a>(&'a self, at: &'a Parameters, spreads: &'a [f64]) -> impl Iterator<Item = (Parameters, f64)> {
        let of_item = move |own: &'a ExpectedItem, place: usize| {
            let (mut moved, (item, step)) = (at.clone(), own.nudged(place));
            moved.items[own.index] = item;
            (moved, step)
        };
        let of_term = |(term, spread): (usize, &f64)| {
            let mut moved = at.clone();
            moved.coefficients[term] += NUDGE / spread;
            (moved, NUDGE / spread)
        };
        let of_items =
            self.items.iter().flat_map(move |(own, _)| (0..own.size()).map(move |place| of_item(own, place)));
        of_items.chain(spreads.iter().enumerate().map(of_term))
    }
}

/// The tilts under which the bins' people move between the nodes as in `flows`, and the curvature that those add.
fn tilts(bins: &Bins, population: &NodeMasses, flows: &DMatrix<f64>) -> Option<[DMatrix<f64>; 2]> {
    let (masses, nodes) = (DVector::from_column_slice(flat(&population.masses)), flows.nrows());
    let (mut covariance, mut people) = (DMatrix::zeros(nodes, nodes), DVector::zeros(nodes));
    for (count, row) in &bins.rows {
        let posterior = masses.component_mul(&DVector::from_column_slice(flat(row))) / dot(row, &population.masses);
        covariance.ger(-f64::from(*count), &posterior, &posterior, 1.0);
        people += posterior * f64::from(*count);
    }
    covariance += DMatrix::from_diagonal(&people);
    let differences =
        DMatrix::from_fn(nodes - 1, nodes, |row, node| f64::from(node == row + 1) - f64::from(node == row));
    // A constant tilt moves nobody. The last term picks the one whose mean over the people is zero.
    let system =
        &covariance + differences.tr_mul(&differences) * STIFFNESS + &people * people.transpose() / people.sum();
    let tilts = system.cholesky()?.solve(flows);
    let added = tilts.transpose() * (covariance * &tilts);
    Some([tilts, added])
}

impl Expansion {
    /// Expands a likelihood about its own parameters and these atoms, with one pass for each parameter that `moves`.
    pub fn new(mut exact: ItemLikelihood, atoms: &[Atom], bins: usize, moves: impl Fn(usize) -> bool) -> Option<Self> {
        let (population, (bins, _)) = (exact.on_grid(atoms), exact.binned(atoms, bins, atoms));
        let at =
            Parameters { items: exact.items.clone(), coefficients: exact.coefficients.clone(), ..Default::default() };
        exact.value(&population, Some(&mut at.clone()), None);
        let (mut items, mut size, arrangement) = (Vec::new(), 0, exact.arrangement);
        for (index, item) in at.items.iter().enumerate() {
            if moves(index) && arrangement.counts[index].iter().any(|&people| people > 0.0) {
                let own = ExpectedItem::new(index, arrangement.model[index], item, &exact.evidence(index));
                let places = size..size + own.size();
                size = places.end;
                items.push((own, places));
            }
        }
        let (nodes, coefficients) = (exact.offsets.abilities.clone(), at.coefficients.clone());
        let complete = Complete { items, nodes, size: size + coefficients.len(), coefficients };

        let [pulls, people] = complete.survey(&mut exact, &population, &at);
        let (mut missing, mut flows) =
            (DMatrix::zeros(pulls.len(), pulls.len()), DMatrix::zeros(people.len(), pulls.len()));
        for (place, (moved, step)) in complete.nudged(&at, &arrangement.covariate_sizes()).enumerate() {
            let [own_pulls, own_people] = complete.survey(&mut exact, &population, &moved);
            missing.set_column(place, &((own_pulls - &pulls) / step));
            flows.set_column(place, &((own_people - &people) / step));
        }
        let [tilts, added] = tilts(&bins, &population, &flows)?;
        let curvature = (missing.transpose() + missing) * 0.5 - added;
        let likelihoods = DMatrix::from_fn(bins.rows.len(), people.len(), |bin, node| flat(&bins.rows[bin].1)[node]);
        let both_ways = |matrix: DMatrix<f64>| [Matrix::from(&matrix), Matrix::from(&matrix.transpose())];
        curvature.iter().all(|entry| entry.is_finite()).then(|| Self {
            complete,
            pulls: pack(&[pulls.as_slice(), &[0.0]].concat(), 0.0),
            curvature: Matrix::from(&curvature),
            counts: pack(&Vec::from_iter(bins.rows.iter().map(|row| f64::from(row.0))), 0.0),
            bins,
            likelihoods: both_ways(likelihoods),
            tilts: both_ways(tilts),
        })
    }

    /// Puts a population on its grid.
    pub fn on_grid(&self, atoms: &[Atom]) -> NodeMasses {
        NodeMasses::new(&self.bins.grid, atoms, None)
    }
}

/// One chain's working copy of an expansion.
pub(crate) struct Expanded<'a> {
    expansion: &'a Expansion,
    /// Whether only the Q function counts.
    pub is_complete: bool,
    curves: Vec<Curves>,
    distances: Vec<Block>,
    pulls: Vec<Block>,
    /// At each node: the factor by which the population is tilted, and the people who are expected there over its mass.
    factors: Vec<Block>,
    people: Vec<Block>,
    masses: Vec<Block>,
    totals: Vec<Block>,
}

impl<'a> Expanded<'a> {
    pub fn new(expansion: &'a Expansion) -> Self {
        let [pulls, factors, people, masses, totals] = Default::default();
        let distances = vec![Block::ZERO; expansion.complete.size / LANES + 1];
        Self { expansion, is_complete: false, curves: Vec::new(), distances, pulls, factors, people, masses, totals }
    }

    /// The likelihood of a population under the parameters of the last evaluation.
    pub fn table(&self) -> Table {
        let mut bins = self.expansion.bins.clone();
        bins.rows.iter_mut().for_each(|(_, row)| multiply(row, &self.factors));
        bins.table()
    }

    /// The second and third parts, whose gradient in the distances is left in `pulls`.
    fn corrections(&mut self, population: &NodeMasses) -> f64 {
        let Expansion { pulls, curvature, counts, likelihoods, tilts, .. } = self.expansion;
        self.pulls.clone_from(pulls);
        curvature.add_product(flat(&self.distances), &mut self.pulls);
        let quadratic = 0.5 * (dot(pulls, &self.distances) + dot(&self.pulls, &self.distances));
        clear(&mut self.factors, tilts[0].height());
        tilts[0].add_product(flat(&self.distances), &mut self.factors);
        exponentiate(&mut self.factors);
        self.masses.clone_from(&population.masses);
        multiply(&mut self.masses, &self.factors);
        clear(&mut self.totals, counts.len());
        likelihoods[0].add_product(flat(&self.masses), &mut self.totals);
        let of_bins = weighted_ln_sum(counts, &self.totals);
        flat_mut(&mut self.totals).iter_mut().zip(flat(counts)).for_each(|(total, count)| *total = count / *total);
        clear(&mut self.people, self.masses.len());
        likelihoods[1].add_product(flat(&self.totals), &mut self.people);
        multiply(&mut self.people, &self.masses);
        tilts[1].add_product(flat(&self.people), &mut self.pulls);
        quadratic + of_bins
    }
}

fn multiply(values: &mut [Block], factors: &[Block]) {
    flat_mut(values).iter_mut().zip(flat(factors)).for_each(|(value, factor)| *value *= factor);
}

impl Evaluate for Expanded<'_> {
    fn evaluate(
        &mut self,
        items: &[Item],
        terms: &[f64],
        population: &NodeMasses,
        gradient: Option<&mut Parameters>,
    ) -> f64 {
        let complete = &self.expansion.complete;
        let mut value = complete.value(items, terms, &mut self.curves, flat_mut(&mut self.distances));
        if self.is_complete {
            clear(&mut self.pulls, self.distances.len());
        } else {
            value += self.corrections(population);
        }
        if let Some(gradient) = gradient {
            complete.gradient(items, &self.curves, flat(&self.pulls), gradient);
        }
        value
    }
}
