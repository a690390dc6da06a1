//! Which units cluster together, for effects and plain values.

use rayon::prelude::*;

use crate::measurement::Scorer;
use crate::measurement::direct::DirectScorer;
use crate::numerics::threads::in_pool;
use crate::numerics::vector::{Block, dot, pack};
use crate::table::Table;
use crate::{Record, Result, limits, require};

/// The chance that each pair of units shares a cluster, and the one partition that agrees best with those chances.
#[derive(Debug, Clone, PartialEq)]
pub struct CoClustering {
    /// A symmetric matrix, with units in input order.
    pub chances: Vec<Vec<f64>>,
    /// Each unit's cluster, numbered from 1 for the largest.
    pub partition: Vec<usize>,
}

impl CoClustering {
    /// The matrix as a table: `id`, then one column per unit, under its identifier or row number.
    pub fn table(&self, ids: Option<&[String]>) -> Table {
        let ids = ids.map_or_else(|| (1..=self.chances.len()).map(|row| row.to_string()).collect(), <[_]>::to_vec);
        let table = Table::default().with_text("id", &ids);
        ids.iter()
            .zip(&self.chances)
            .fold(table, |table, (id, chances)| table.with_numbers(id, chances.iter().copied()))
    }
}

/// Given a draw, two units share a cluster with the sum over atoms of the product of their chances of each.
pub fn co_clustering(fit: &Record) -> Result<CoClustering> {
    let units = fit.data().units();
    fit.check_finished()?;
    require!(fit.data().observations.responses().is_none(), "co-clustering is for effects and densities");
    require!(
        units <= limits::CO_CLUSTERED,
        "co-clustering is limited to {} units, and there are {units}",
        limits::CO_CLUSTERED
    );
    require!(fit.data().structure.groups.is_none(), "units of different groups share no clusters");
    let scorer = DirectScorer::new(fit.data(), fit.model());
    let patterns = scorer.patterns();
    let draws = fit.thinned((100_000 / patterns.len()).clamp(256, 2_000));
    let mut between = vec![Vec::new(); patterns.len()];
    between.iter_mut().enumerate().for_each(|(pattern, row)| row.resize(pattern + 1, 0.0));
    let mut candidates = Vec::new();
    in_pool(fit.options().effort.threads, || {
        // A few dozen draws at a time keep all patterns' chances in the cache.
        for batch in draws.chunks(32) {
            let mut memberships = vec![Vec::new(); patterns.len()];
            for draw in batch {
                scorer.visit(draw, |pattern, law| memberships[pattern].extend(law.memberships()));
            }
            let first = batch[0].populations[0].len();
            let likeliest =
                |chances: &Vec<f64>| (0..first).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0);
            candidates.push(memberships.iter().map(likeliest).collect::<Vec<_>>());
            // An atom that can hold no two units adds nothing.
            let is_used: Vec<_> =
                (0..memberships[0].len()).map(|atom| memberships.iter().any(|chances| chances[atom] > 1e-3)).collect();
            let used = |chances: &Vec<f64>| {
                chances.iter().zip(&is_used).filter(|pair| *pair.1).map(|pair| *pair.0).collect::<Vec<_>>()
            };
            let memberships: Vec<Vec<Block>> = memberships.iter().map(|chances| pack(&used(chances), 0.0)).collect();
            between.par_iter_mut().zip(&memberships).for_each(|(row, own)| {
                row.iter_mut()
                    .zip(&memberships)
                    .for_each(|(chance, other)| *chance += dot(own, other) / draws.len() as f64);
            });
        }
        Ok(())
    })?;
    let chance = |a: usize, b: usize| f64::min(between[a.max(b)][a.min(b)], 1.0);
    let labels = best_partition(&patterns.counts, chance, candidates);
    let row = |(unit, &own): (usize, &u32)| {
        let others = patterns.of_unit.iter().enumerate();
        others
            .map(|(other, &pattern)| if other == unit { 1.0 } else { chance(own as usize, pattern as usize) })
            .collect()
    };
    Ok(CoClustering {
        chances: patterns.of_unit.iter().enumerate().map(row).collect(),
        partition: patterns.spread(&labels).collect(),
    })
}

/// Minimises Binder's loss, the expected number of pairs that are wrongly together or apart, by moving one pattern at a
/// time from each of several starting partitions.
fn best_partition(counts: &[u32], chance: impl Fn(usize, usize) -> f64, starts: Vec<Vec<usize>>) -> Vec<usize> {
    let patterns = counts.len();
    let improve = |mut labels: Vec<usize>| {
        let mut pulls = vec![0.0; labels.iter().max().map_or(0, |most| most + 2)];
        loop {
            let (mut gain, mut has_moved) = (0.0, false);
            for pattern in 0..patterns {
                pulls.fill(0.0);
                for other in (0..patterns).filter(|&other| other != pattern) {
                    pulls[labels[other]] += f64::from(counts[other]) * (chance(pattern, other) - 0.5);
                }
                let best = (0..pulls.len()).rev().max_by(|&a, &b| pulls[a].total_cmp(&pulls[b])).unwrap_or(0);
                if pulls[best] > pulls[labels[pattern]] + 1e-9 {
                    (labels[pattern], has_moved) = (best, true);
                    // The last label is always free.
                    pulls.resize(pulls.len().max(best + 2), 0.0);
                }
                gain += f64::from(counts[pattern]) * pulls[labels[pattern]];
            }
            if !has_moved {
                return (gain, labels);
            }
        }
    };
    let starts = starts.into_iter().take(6).chain([vec![0; patterns]]);
    let (_, labels) = starts.map(improve).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let mut sizes = vec![0; labels.iter().max().map_or(0, |most| most + 1)];
    labels.iter().zip(counts).for_each(|(&label, count)| sizes[label] += count);
    let number =
        |label: usize| 1 + (0..sizes.len()).filter(|&other| (sizes[other], label) > (sizes[label], other)).count();
    labels.into_iter().map(number).collect()
}
