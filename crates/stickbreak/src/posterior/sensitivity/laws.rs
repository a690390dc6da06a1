//! Other laws of the weights. The data see such a law only through the partition, so a draw's importance weight is the
//! ratio of two chances of its partition.

use std::collections::HashMap;

use libm::lgamma;

use crate::Record;
use crate::numerics::random::{Random, gamma, ln_gamma_draw};
use crate::population::PopulationDraw;
use crate::prior::WeightLaw;
use crate::record::in_group;

/// The tail of a Pitman-Yor process is too long to list. This many of its sticks are broken, and as many more atoms
/// share what is left.
const TAIL: usize = 30;

/// Ratios of the chances of partitions, under some laws and under a fit's own.
pub(super) struct Ratios<'a> {
    own: &'a [WeightLaw],
    other: &'a [WeightLaw],
    /// For a group and a count, the part that does not depend on the sizes.
    known: HashMap<(usize, usize), f64>,
}

impl<'a> Ratios<'a> {
    pub fn new(fit: &'a Record, other: &'a [WeightLaw]) -> Self {
        Self { own: fit.weight_laws(), other, known: HashMap::new() }
    }

    fn of_group(&mut self, group: usize, sizes: &[u32]) -> f64 {
        let (own, other) = (&self.own[group], &self.other[group]);
        let of_size = |&size: &u32| lgamma(f64::from(size) + other.power()) - lgamma(f64::from(size) + own.power());
        let blocks: f64 = if own.power() == other.power() { 0.0 } else { sizes.iter().map(of_size).sum() };
        blocks
            + *self
                .known
                .entry((group, sizes.len()))
                .or_insert_with(|| other.ln_partition(sizes) - own.ln_partition(sizes) - blocks)
    }

    /// The log ratio of one draw.
    pub fn of(&mut self, populations: &[PopulationDraw]) -> f64 {
        populations.iter().enumerate().map(|(group, draw)| self.of_group(group, &draw.sizes)).sum()
    }

    /// The log ratios of draws with one cluster more than any that was seen in a group, and with one fewer.
    pub fn beyond(&mut self, fit: &Record) -> Vec<f64> {
        let mut found = Vec::new();
        for group in 0..self.own.len() {
            let by_count = |draw: &(_, &[PopulationDraw])| draw.1[group].sizes.len();
            for (draw, is_most) in
                [(fit.all_draws().min_by_key(by_count), false), (fit.all_draws().max_by_key(by_count), true)]
            {
                let Some((_, populations)) = draw else { continue };
                let mut sizes = populations[group].sizes.clone();
                sizes.sort_unstable_by(|a, b| b.cmp(a));
                match sizes[..] {
                    [first, ..] if is_most && first > 1 => sizes = [&[sizes[0] - 1], &sizes[1..], &[1]].concat(),
                    [_, .., last] if !is_most => sizes = [&[sizes[0] + last], &sizes[1..sizes.len() - 1]].concat(),
                    _ => continue,
                }
                found.push(
                    self.of(populations) - self.of_group(group, &populations[group].sizes)
                        + self.of_group(group, &sizes),
                );
            }
        }
        found
    }
}

/// Each group's draws of alpha.
pub(super) fn alphas(fit: &Record) -> Vec<Vec<f64>> {
    fit.groups().filter_map(|group| fit.draws_of(&in_group("alpha", group))).collect()
}

/// The log ratio of a partition's chances under a Pitman-Yor process and a Dirichlet process with the same alpha.
pub(super) fn ln_pitman_yor_ratio(sizes: &[u32], alpha: f64, discount: f64) -> f64 {
    let of_cluster = |(before, &size): (usize, &u32)| {
        (discount * before as f64 / alpha).ln_1p() + lgamma(f64::from(size) - discount)
            - lgamma(1.0 - discount)
            - lgamma(size.into())
    };
    sizes.iter().enumerate().map(of_cluster).sum()
}

/// Draws a Pitman-Yor population given its occupied atoms (Pitman 1996).
pub(super) fn redraw_pitman_yor(draw: &mut PopulationDraw, alpha: f64, discount: f64, random: &mut Random) {
    let PopulationDraw { atoms, sizes, base } = draw;
    let mut share = |shape: f64| ln_gamma_draw(random, shape).exp().max(1e-300);
    atoms.truncate(sizes.len());
    atoms.iter_mut().zip(&*sizes).for_each(|(atom, &size)| atom.weight = share(f64::from(size) - discount));
    let mut rest = share(alpha + discount * sizes.len() as f64);
    let total = rest + atoms.iter().map(|atom| atom.weight).sum::<f64>();
    for _ in 0..TAIL {
        let (taken, left) =
            (gamma(random, 1.0 - discount).max(1e-300), gamma(random, alpha + discount * (atoms.len() + 1) as f64));
        atoms.push(base.draw(rest * taken / (taken + left), random));
        rest *= left / (taken + left);
    }
    atoms.extend((0..TAIL).map(|_| base.draw(rest / TAIL as f64, random)));
    atoms.iter_mut().for_each(|atom| atom.weight /= total);
}
