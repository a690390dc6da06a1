//! Allocates people among atoms as their rows pass.
//!
//! A person's atom depends on their answers only through their node. So most are given a node, which takes no search
//! through the atoms, and each node's people are dealt together afterwards.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use rand::RngExt;

use super::likelihood::NodeMasses;
use super::rows::Row;
use crate::numerics::grid::Grid;
use crate::numerics::random::{Random, multinomial, stream};
use crate::numerics::vector::{Block, LANES, dot, flat, flat_mut, splat, vectorised};
use crate::population::Atom;

/// Up to this many people in a row are given nodes one by one.
const ONE_BY_ONE: u32 = 12;

pub(crate) struct Dealer {
    /// The atoms' places, from the heaviest.
    order: Vec<usize>,
    /// In that order, each one's share of the population at each node.
    shares: Vec<Block>,
    key: u64,
    /// The people in each atom, after a pass.
    pub sizes: Vec<u32>,
}

/// What one share of a pass has dealt.
pub(super) struct Hand {
    at_nodes: Vec<u32>,
    in_atoms: Vec<u32>,
    random: Random,
}

/// For each lane, ones in the lanes after it.
static AFTER: LazyLock<[Block; LANES]> =
    LazyLock::new(|| std::array::from_fn(|own| Block(std::array::from_fn(|lane| f64::from(lane > own)))));

/// Gives nodes to the people of small rows. The masses are summed down each lane in turn, and a person's node is the one
/// at which that sum passes their mark. Counting the sums below the mark finds it with no branch.
#[inline(always)]
fn place<S: Simd>(simd: S, rows: &[Row], counts: &[u32], Hand { at_nodes, random, .. }: &mut Hand) {
    let after = &*AFTER;
    for row in rows.iter().filter(|row| counts[row.index] <= ONE_BY_ONE) {
        let mut before = [splat(simd, 0.0); 2];
        for (lane, (total, after)) in row.lanes.0.iter().zip(after).enumerate() {
            before[lane % 2] = after.load(simd).mul_add(*total, before[lane % 2]);
        }
        let length = row.window.len() as u32;
        for _ in 0..counts[row.index] {
            let (mut left, mut below) = (-before[0] - before[1] + row.total * random.random::<f64>(), 0);
            for mass in row.masses() {
                left -= mass.load(simd);
                below += left.simd_ge(0.0).to_bitmask().count_ones();
            }
            // Rounding can leave the masses a hair short of their total.
            let below = below.min(length * LANES as u32 - 1);
            at_nodes[(row.window.start + (below % length) as usize) * LANES + (below / length) as usize] += 1;
        }
    }
}

impl Dealer {
    pub(super) fn new(grid: &Grid, atoms: &[Atom], population: &NodeMasses, random: &mut Random) -> Self {
        let mut order: Vec<_> = (0..atoms.len()).collect();
        order.sort_unstable_by(|&a, &b| atoms[b].weight.total_cmp(&atoms[a].weight));
        let mut shares = population.masses.repeat(atoms.len());
        for (shares, atom) in shares.chunks_exact_mut(population.masses.len()).zip(order.iter().map(|&at| atoms[at])) {
            grid.masses(atom.mean, atom.variance, shares);
            let masses = flat(&population.masses);
            flat_mut(shares).iter_mut().zip(masses).for_each(|(share, mass)| *share *= atom.weight / mass);
        }
        Self { order, shares, key: random.random(), sizes: Vec::new() }
    }

    pub(super) fn hand(&self, share: usize) -> Hand {
        let (at_nodes, in_atoms) = (vec![0; LANES * self.width()], vec![0; self.order.len()]);
        Hand { at_nodes, in_atoms, random: stream(self.key, &[share as u64]) }
    }

    fn width(&self) -> usize {
        self.shares.len() / self.order.len()
    }

    fn atoms(&self) -> impl Iterator<Item = (usize, &[Block])> {
        self.order.iter().copied().zip(self.shares.chunks_exact(self.width()))
    }

    pub(super) fn deal(&self, rows: &[Row], counts: &[u32], hand: &mut Hand) {
        vectorised!(simd => place(simd, rows, counts, hand));
        for row in rows.iter().filter(|row| counts[row.index] > ONE_BY_ONE) {
            let chances = self.atoms().map(|(atom, shares)| (atom, dot(row.masses(), &shares[row.window.start..])));
            multinomial(&mut hand.random, counts[row.index], row.total, chances, &mut hand.in_atoms);
        }
    }

    /// Ends a pass.
    pub(super) fn collect<'a>(&mut self, hands: impl Iterator<Item = &'a Hand> + Clone) {
        let mut sizes: Vec<u32> =
            (0..self.order.len()).map(|atom| hands.clone().map(|hand| hand.in_atoms[atom]).sum()).collect();
        let random = &mut stream(self.key, &[]);
        for node in 0..LANES * self.width() {
            let shares = self.atoms().map(|(atom, shares)| (atom, flat(shares)[node]));
            multinomial(random, hands.clone().map(|hand| hand.at_nodes[node]).sum(), 1.0, shares, &mut sizes);
        }
        self.sizes = sizes;
    }
}
