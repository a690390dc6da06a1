//! A surrogate for a population's likelihood with only a few rows, each for people of like ability.
//!
//! A bin's likelihood is its people's average posterior under a reference population, divided by that population. So the
//! surrogate has the exact log likelihood and gradient at the reference, and errs only in the second order. Zero and
//! perfect scores have bins to themselves, since they alone allow a population far out.

use super::ItemLikelihood;
use super::rows::BATCH;
use super::table::Table;
use crate::numerics::grid::Grid;
use crate::numerics::vector::{Block, LANES, add_scaled, dot, flat, flat_mut, weighted_ln_sum};
use crate::population::{Atom, law};

/// Posterior mass this far below a row's peak, in logs, is left out. A population may differ much from the reference.
const DEPTH: f64 = 26.0;

#[derive(Debug, Clone)]
pub(crate) struct Bins {
    pub(super) grid: Grid,
    /// Each bin's people, and its likelihood at each node. None is empty.
    pub(super) rows: Vec<(u32, Vec<Block>)>,
}

impl Bins {
    /// As columns for the population.
    pub fn table(&self) -> Table {
        let mut table = Table::new(self.grid.clone(), self.rows.len());
        self.rows.iter().enumerate().for_each(|(bin, (count, row))| table.set_row(bin, *count, flat(row)));
        table
    }
}

impl ItemLikelihood<'_> {
    /// At most so many bins. The same pass gives the exact log likelihood under `atoms`.
    pub fn binned(&mut self, reference: &[Atom], bins: usize, atoms: &[Atom]) -> (Bins, f64) {
        let (population, mut ratios) = (self.on_grid(reference), self.on_grid(atoms).masses);
        flat_mut(&mut ratios).iter_mut().zip(flat(&population.masses)).for_each(|(ratio, mass)| *ratio /= mass);
        let (ends, [low, high]) = (&self.arrangement.ends, law::quantiles(reference, [0.002, 0.998]));
        let mut shares = vec![(vec![(0, vec![Block::ZERO; ratios.len()]); bins], 0.0); self.shares()];
        self.visit_in_shares(&population.logs, DEPTH, &mut shares, |(sums, gain), rows, scores, _| {
            let [mut weights, mut gains] = [[Block::ZERO; BATCH / LANES]; 2];
            for (place, row) in rows.iter().enumerate() {
                flat_mut(&mut weights)[place] = scores.weights[row.index];
                flat_mut(&mut gains)[place] = dot(row.masses(), &ratios[row.window.start..]) / row.total;
                let by_ability = (2 + ((row.mean - low) / (high - low) * (bins - 2) as f64) as usize).min(bins - 1);
                let bin = ends[row.index].iter().position(|&is_at_end| is_at_end).unwrap_or(by_ability);
                let ((people, posterior), count) = (&mut sums[bin], scores.counts[row.index]);
                *people += count;
                add_scaled(&mut posterior[row.window.start..], f64::from(count) / row.total, row.masses());
            }
            *gain += weighted_ln_sum(&weights, &gains);
        });
        let (mut rows, mut gain) = shares.remove(0);
        for (sums, own_gain) in shares {
            gain += own_gain;
            for ((people, posterior), own) in rows.iter_mut().zip(sums) {
                *people += own.0;
                add_scaled(posterior, 1.0, &own.1);
            }
        }
        rows.retain(|&(people, _)| people > 0);
        for (people, row) in &mut rows {
            let people = f64::from(*people);
            flat_mut(row).iter_mut().zip(flat(&population.masses)).for_each(|(value, mass)| *value /= people * mass);
        }
        (Bins { grid: self.grid.clone(), rows }, self.total() + gain)
    }
}
