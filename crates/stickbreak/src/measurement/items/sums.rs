//! Many sums over subsets of the same terms, with the partial sums that they share taken once.
//!
//! Items are cut into runs. Each distinct set of terms within a run is a *part*, and each sum is a list of parts.

use foldhash::HashMap;

use crate::data::Answer;
use crate::numerics::threads::{in_shares, share_length};

/// Fewer sums than this are not worth another thread.
const LEAST_SHARE: usize = 32_768;

/// Lists of numbers, end to end.
#[derive(Debug, Clone)]
pub(super) struct Lists {
    starts: Vec<usize>,
    entries: Vec<u32>,
}

impl Lists {
    fn new() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }

    fn close(&mut self) {
        self.starts.push(self.entries.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn get(&self, list: usize) -> &[u32] {
        &self.entries[self.starts[list]..self.starts[list + 1]]
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// Writes each list's sum of `values`.
    pub fn gather(&self, values: &[f64], sums: &mut Vec<f64>) {
        sums.resize(self.len(), 0.0);
        let length = share_length(self.len(), LEAST_SHARE);
        in_shares(sums.chunks_mut(length), |share, sums| {
            for (sum, ends) in sums.iter_mut().zip(self.starts[share * length..].windows(2)) {
                *sum = self.entries[ends[0]..ends[1]].iter().map(|&entry| values[entry as usize]).sum();
            }
        });
    }

    /// The transpose of [`Self::gather`]: adds each list's amount to all of its entries.
    pub fn scatter(&self, amounts: &[f64], totals: &mut [f64]) {
        for (list, amount) in self.iter().zip(amounts) {
            list.iter().for_each(|&entry| totals[entry as usize] += amount);
        }
    }
}

/// The plan: the terms of each part, and the parts of each sum.
#[derive(Debug, Clone)]
pub(super) struct Sums {
    pub parts: Lists,
    pub sums: Lists,
}

impl Sums {
    /// Plans one sum per row of answers. `term` names the term of an answer, of which an item has about `choices`.
    /// A run may have at most `most_parts` parts, so that they stay in the cache.
    pub fn plan(
        rows: &[&[Answer]],
        items: usize,
        choices: f64,
        most_parts: f64,
        term: impl Fn(&Answer) -> Option<u32>,
    ) -> Self {
        let rows_per_item = rows.iter().map(|row| row.len()).sum::<usize>() as f64 / items as f64;
        let cost = |run: i32| (choices.powi(run).min(rows_per_item) * f64::from(run) + rows_per_item) / f64::from(run);
        let runs = (1..=16).filter(|&run| run == 1 || choices.powi(run).min(rows_per_item) <= most_parts);
        let run = runs.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1) as u16;

        let (mut parts, mut sums) = (Lists::new(), Lists::new());
        let mut known: HashMap<Vec<u32>, u32> = HashMap::default();
        let mut terms = Vec::new();
        for row in rows {
            for answers in row.chunk_by(|a, b| a.item / run == b.item / run) {
                terms.clear();
                terms.extend(answers.iter().filter_map(&term));
                sums.entries.push(known.get(&terms).copied().unwrap_or_else(|| {
                    let part = parts.len() as u32;
                    known.insert(terms.clone(), part);
                    parts.entries.extend(&terms);
                    parts.close();
                    part
                }));
            }
            sums.close();
        }
        Self { parts, sums }
    }
}
