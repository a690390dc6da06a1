//! Atoms with their columns kept, so that a change to one or two of them costs little.

use fearless_simd::prelude::*;

use super::Atom;
use crate::numerics::random::{self, Random};
use crate::numerics::vector::{Block, add_scaled, clear, flat, ln, splat, vectorised, weighted_ln_sum};

/// All that the population needs from a measurement model.
pub trait Columns {
    /// The number of units in each group. Units of one group share a likelihood. Padding has no units.
    fn counts(&self) -> &[Block];

    /// Writes each group's likelihood, averaged over N(`mean`, `variance`). Every entry must be above zero.
    ///
    /// A group's entries may carry any factor that is the same for all kernels.
    fn column(&self, mean: f64, variance: f64, column: &mut [Block]);
}

/// A proposal to remove some atoms, multiply the weights of the rest, and add others.
pub(super) struct Change<'a> {
    pub remove: &'a [usize],
    pub rescale: f64,
    pub add: &'a [Atom],
}

/// A list of atoms and the likelihood of the data under it.
pub struct Mixture<'a> {
    source: &'a dyn Columns,
    atoms: Vec<Atom>,
    columns: Vec<Vec<Block>>,
    spare: Vec<Vec<Block>>,
    total: Vec<Block>,
    proposed: Vec<Block>,
    ln_likelihood: f64,
}

impl<'a> Mixture<'a> {
    /// Works out the column of each atom.
    pub fn new(source: &'a dyn Columns, atoms: &[Atom]) -> Self {
        let total = source.counts().to_vec();
        let (columns, spare, proposed) = (Vec::new(), Vec::new(), total.clone());
        let mut mixture = Self { source, atoms: Vec::new(), columns, spare, total, proposed, ln_likelihood: 0.0 };
        mixture.rewrite(|list| list.extend_from_slice(atoms));
        mixture
    }

    /// The atoms.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The log likelihood, up to the factors that the columns carry.
    pub fn ln_likelihood(&self) -> f64 {
        self.ln_likelihood
    }

    /// Each group's likelihood under the whole mixture.
    pub fn totals(&self) -> &[f64] {
        flat(&self.total)
    }

    /// The column of one atom.
    pub fn column(&self, atom: usize) -> &[f64] {
        flat(&self.columns[atom])
    }

    /// Lets `edit` change the weights of the atoms and append new ones.
    pub(super) fn rewrite(&mut self, edit: impl FnOnce(&mut Vec<Atom>)) {
        edit(&mut self.atoms);
        for index in self.columns.len()..self.atoms.len() {
            self.push_column(self.atoms[index]);
        }
        clear(&mut self.total, self.source.counts().len());
        for (atom, column) in self.atoms.iter().zip(&self.columns) {
            add_scaled(&mut self.total, atom.weight, column);
        }
        self.ln_likelihood = weighted_ln_sum(self.source.counts(), &self.total);
    }

    fn push_column(&mut self, atom: Atom) {
        let mut column = self.spare.pop().unwrap_or_else(|| self.total.clone());
        self.source.column(atom.mean, atom.variance, &mut column);
        self.columns.push(column);
    }

    /// Removes an atom, and puts the last one in its place. The likelihood is stale until the next rewrite.
    pub(super) fn remove(&mut self, index: usize) {
        self.atoms.swap_remove(index);
        self.spare.push(self.columns.swap_remove(index));
    }

    /// Makes the change with its Metropolis probability, given the part of the ratio that is not likelihood.
    pub(super) fn try_change(&mut self, change: &Change, ln_ratio: f64, random: &mut Random) -> bool {
        if !ln_ratio.is_finite() {
            return false;
        }
        let kept = self.atoms.len();
        for &atom in change.add {
            self.push_column(atom);
        }
        let ln_likelihood = vectorised!(simd => self.propose_by_difference(simd, change));
        let ln_likelihood = ln_likelihood.unwrap_or_else(|| self.propose_afresh(change));
        if !random::accept(random, ln_likelihood - self.ln_likelihood + ln_ratio) {
            self.spare.extend(self.columns.drain(kept..));
            return false;
        }
        self.ln_likelihood = ln_likelihood;
        std::mem::swap(&mut self.total, &mut self.proposed);
        self.atoms.iter_mut().for_each(|atom| atom.weight *= change.rescale);
        self.atoms.extend_from_slice(change.add);
        debug_assert!(change.remove.is_sorted());
        change.remove.iter().rev().for_each(|&index| self.remove(index));
        true
    }

    /// Updates the totals by subtraction, unless that would cancel most of their digits.
    #[inline(always)]
    fn propose_by_difference<S: Simd>(&mut self, simd: S, change: &Change) -> Option<f64> {
        let length = self.total.len();
        let mut terms = [(0.0, &self.total[..length]); 4];
        for (term, &index) in terms.iter_mut().zip(change.remove) {
            *term = (-change.rescale * self.atoms[index].weight, &self.columns[index][..length]);
        }
        for ((term, atom), column) in terms[2..].iter_mut().zip(change.add).zip(&self.columns[self.atoms.len()..]) {
            *term = (atom.weight, &column[..length]);
        }
        let (counts, proposed) = (&self.source.counts()[..length], &mut self.proposed[..length]);
        let (mut sum, mut margin) = (splat(simd, 0.0), splat(simd, 1.0));
        for block in 0..length {
            let before = self.total[block].load(simd) * change.rescale;
            let mut after = before;
            for (factor, column) in terms {
                after = column[block].load(simd).mul_add(factor, after);
            }
            margin = margin.min(before.mul_add(-1e-4, after));
            proposed[block].store(after);
            sum = ln(after).mul_add(counts[block].load(simd), sum);
        }
        (margin.reduce_min() > 0.0).then_some(sum.reduce_sum())
    }

    fn propose_afresh(&mut self, change: &Change) -> f64 {
        clear(&mut self.proposed, self.total.len());
        let weights = self.atoms.iter().map(|atom| change.rescale * atom.weight);
        let weights = weights.chain(change.add.iter().map(|atom| atom.weight));
        for (index, (weight, column)) in weights.zip(&self.columns).enumerate() {
            if !change.remove.contains(&index) {
                add_scaled(&mut self.proposed, weight, column);
            }
        }
        weighted_ln_sum(self.source.counts(), &self.proposed)
    }

    /// Replaces every atom with its Metropolis probability.
    pub(super) fn try_replace(&mut self, atoms: &[Atom], ln_ratio: f64, random: &mut Random) -> bool {
        let proposal = Self::new(self.source, atoms);
        let accepted = random::accept(random, proposal.ln_likelihood - self.ln_likelihood + ln_ratio);
        if accepted {
            *self = proposal;
        }
        accepted
    }

    /// Deals each group's units among the atoms, and adds them to `sizes`.
    pub fn allocate(&self, sizes: &mut [u32], random: &mut Random) {
        let mut order: Vec<_> =
            (0..self.atoms.len()).map(|atom| (atom, self.atoms[atom].weight, self.column(atom))).collect();
        order.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        for (group, (&count, &total)) in flat(self.source.counts()).iter().zip(self.totals()).enumerate() {
            let shares = order.iter().map(|&(atom, weight, column)| (atom, weight * column[group]));
            random::multinomial(random, count as u32, total, shares, sizes);
        }
    }
}
