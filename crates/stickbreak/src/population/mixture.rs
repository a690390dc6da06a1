//! Atoms with their columns kept, so that a change to one or two of them costs little.

use fearless_simd::prelude::*;
use rand::RngExt;

use super::Atom;
use crate::numerics::random::{self, Random};
use crate::numerics::vector::{Block, LANES, add_scaled, flat, ln, splat, vectorised, weighted_ln_sum};

/// All that the population needs from a measurement model.
pub trait Columns {
    /// The number of units in each pattern. Units of one pattern share a likelihood. Padding has no units.
    fn counts(&self) -> &[Block];

    /// Writes each pattern's likelihood, averaged over N(`mean`, `variance`).
    ///
    /// A pattern's entries may carry any factor that is the same for all kernels. An entry too small to work out is
    /// zero, and no move may leave a pattern with nothing else.
    fn column(&self, mean: f64, variance: f64, column: &mut [Block]);

    /// Whether so many units have a likelihood with no peak that a heavy atom may be bounded on one side only.
    fn is_censored(&self) -> bool {
        false
    }

    /// What those factors take from the log likelihood, if that is known.
    fn ln_factor(&self) -> Option<f64> {
        None
    }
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
    /// Columns, end to end.
    store: Vec<Block>,
    /// Where each atom's column starts; then those of any proposed atoms.
    starts: Vec<usize>,
    /// Starts that no atom is using.
    spare: Vec<usize>,
    total: Vec<Block>,
    proposed: Vec<Block>,
    ln_likelihood: f64,
}

impl<'a> Mixture<'a> {
    /// Works out the column of each atom.
    pub fn new(source: &'a dyn Columns, atoms: &[Atom]) -> Self {
        let (total, room) = (source.counts().to_vec(), atoms.len() + 16);
        let mut mixture = Self {
            source,
            atoms: Vec::with_capacity(room),
            store: Vec::with_capacity(room * total.len()),
            starts: Vec::with_capacity(room),
            spare: Vec::with_capacity(room),
            proposed: total.clone(),
            total,
            ln_likelihood: 0.0,
        };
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

    pub(super) fn source(&self) -> &'a dyn Columns {
        self.source
    }

    /// Each pattern's likelihood under the whole mixture.
    pub fn into_totals(self) -> Vec<Block> {
        self.total
    }

    /// Lets `edit` change the weights of the atoms and append new ones.
    pub(super) fn rewrite(&mut self, edit: impl FnOnce(&mut Vec<Atom>)) {
        edit(&mut self.atoms);
        for index in self.starts.len()..self.atoms.len() {
            self.push_column(self.atoms[index]);
        }
        self.ln_likelihood = self.propose_afresh(&Change { remove: &[], rescale: 1.0, add: &[] });
        std::mem::swap(&mut self.total, &mut self.proposed);
    }

    fn push_column(&mut self, atom: Atom) {
        let start = self.spare.pop().unwrap_or(self.store.len());
        let end = start + self.total.len();
        if end > self.store.len() {
            self.store.resize(end, Block::ZERO);
        }
        self.source.column(atom.mean, atom.variance, &mut self.store[start..end]);
        self.starts.push(start);
    }

    /// Removes an atom, and puts the last one in its place. The likelihood is stale until the next rewrite.
    pub(super) fn remove(&mut self, index: usize) {
        self.atoms.swap_remove(index);
        self.spare.push(self.starts.swap_remove(index));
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
            self.spare.extend(self.starts.drain(kept..));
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
            *term = (-change.rescale * self.atoms[index].weight, &self.store[self.starts[index]..][..length]);
        }
        for ((term, atom), &start) in terms[2..].iter_mut().zip(change.add).zip(&self.starts[self.atoms.len()..]) {
            *term = (atom.weight, &self.store[start..][..length]);
        }
        let (counts, proposed) = (&self.source.counts()[..length], &mut self.proposed[..length]);
        let (mut sum, mut margin) = (splat(simd, 0.0), splat(simd, 1.0));
        for block in 0..length {
            let before = self.total[block].load(simd) * change.rescale;
            let mut after = before;
            for &(factor, column) in &terms {
                after = column[block].load(simd).mul_add(factor, after);
            }
            margin = margin.min(before.mul_add(-1e-4, after));
            proposed[block].store(after);
            sum = ln(after).mul_add(counts[block].load(simd), sum);
        }
        (margin.reduce_min() > 0.0).then_some(sum.reduce_sum())
    }

    fn propose_afresh(&mut self, change: &Change) -> f64 {
        self.proposed.fill(Block::ZERO);
        let weights = self.atoms.iter().map(|atom| change.rescale * atom.weight);
        let weights = weights.chain(change.add.iter().map(|atom| atom.weight));
        for (index, (weight, &start)) in weights.zip(&self.starts).enumerate() {
            if !change.remove.contains(&index) {
                add_scaled(&mut self.proposed, weight, &self.store[start..]);
            }
        }
        let is_possible = flat(&self.proposed).iter().fold(true, |so_far, &total| so_far & (total > 0.0));
        if is_possible { weighted_ln_sum(self.source.counts(), &self.proposed) } else { f64::NEG_INFINITY }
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

    /// The atom of one unit of each of the first so many patterns.
    pub fn labels(&self, patterns: usize, random: &mut Random) -> impl Iterator<Item = u32> {
        let mut heaviest_first: Vec<_> = (0..self.atoms.len()).collect();
        heaviest_first.sort_unstable_by_key(|&atom| std::cmp::Reverse(self.atoms[atom].weight.to_bits()));
        flat(&self.total)[..patterns].iter().enumerate().map(move |(pattern, total)| {
            let mut mark = total * random.random::<f64>();
            let picked = heaviest_first.iter().find(|&&atom| {
                mark -= self.atoms[atom].weight * flat(&self.store)[self.starts[atom] * LANES + pattern];
                mark < 0.0
            });
            *picked.unwrap_or(&heaviest_first[0]) as u32
        })
    }

    /// Deals each pattern's units among the atoms, and adds them to `sizes`.
    pub fn allocate(&self, sizes: &mut [u32], random: &mut Random) {
        let column = |atom: usize| (atom, self.atoms[atom].weight, &self.store[self.starts[atom]..]);
        let mut heaviest_first: Vec<_> = (0..self.atoms.len()).map(column).collect();
        heaviest_first.sort_unstable_by_key(|&(_, weight, _)| std::cmp::Reverse(weight.to_bits()));
        vectorised!(simd => deal(simd, self.source.counts(), &self.total, &heaviest_first, sizes, random));
    }
}

/// Up to this many units in a pattern, placing them one by one is quicker than a binomial for each atom.
const ONE_BY_ONE: usize = 192;

#[inline(always)]
fn deal<S: Simd>(
    simd: S,
    counts: &[Block],
    totals: &[Block],
    atoms: &[(usize, f64, &[Block])],
    sizes: &mut [u32],
    random: &mut Random,
) {
    let mut marks: Vec<Block> = Vec::new();
    for (block, (counts, totals)) in counts.iter().zip(totals).enumerate() {
        // Each unit gets a mark between zero and its pattern's total, and joins the atom whose share covers the mark.
        let layers = (counts.load(simd).reduce_max() as usize).min(ONE_BY_ONE);
        marks.clear();
        marks.resize(layers, Block([f64::INFINITY; LANES]));
        let (mut units, mut placed) = (0, 0);
        for (lane, (&count, &total)) in counts.0.iter().zip(&totals.0).enumerate() {
            if count > ONE_BY_ONE as f64 {
                let shares = atoms.iter().map(|&(atom, weight, column)| (atom, weight * column[block].0[lane]));
                random::multinomial(random, count as u32, total, shares, sizes);
            } else {
                marks[..count as usize].iter_mut().for_each(|mark| mark.0[lane] = total * random.random::<f64>());
                units += count as u32;
            }
        }
        let mut covered = splat(simd, 0.0);
        for &(atom, weight, column) in atoms {
            if placed == units {
                break;
            }
            covered = column[block].load(simd).mul_add(weight, covered);
            let mut below = 0;
            for mark in &marks {
                below += mark.load(simd).simd_lt(covered).to_bitmask().count_ones();
            }
            sizes[atom] += below - placed;
            placed = below;
        }
        // Rounding can leave the shares a hair short of their total.
        sizes[atoms[0].0] += units - placed;
    }
}
