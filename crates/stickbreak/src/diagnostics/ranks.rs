//! One sort of the draws, from which the quantiles and both sets of normal scores follow.

use crate::numerics::normal;
use crate::numerics::slices::sort_key;

/// The place of the middle draw of an odd chain, which belongs to neither half.
const MIDDLE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Ranks {
    draws: Vec<(f64, u32)>,
    keys: Vec<u64>,
    /// The draws in the halves, in increasing order, each with its place there.
    ordered: Vec<(f64, u32)>,
    folded: Vec<(f64, u32)>,
    sorted: Vec<f64>,
    /// The normal score of each whole and half rank, or NaN until it is needed.
    scores: Vec<f64>,
}

impl Ranks {
    pub(super) fn sort(&mut self, chains: &[&[f64]], length: usize) {
        let half = length / 2;
        self.draws.clear();
        for (index, chain) in chains.iter().enumerate() {
            let start = (2 * half * index) as u32;
            self.draws.extend(chain[..half].iter().copied().zip(start..));
            self.draws.extend(chain[half..length - half].iter().map(|&value| (value, MIDDLE)));
            self.draws.extend(chain[length - half..length].iter().copied().zip(start + half as u32..));
        }

        // Plain integers sort about twice as fast as pairs, so each draw's index replaces the last bits of its value.
        let index_bits = self.draws.len().next_power_of_two() as u64 - 1;
        self.keys.clear();
        self.keys.extend(self.draws.iter().zip(0..).map(|(draw, index)| sort_key(draw.0) & !index_bits | index));
        self.keys.sort_unstable();
        self.ordered.clear();
        self.ordered.extend(self.keys.iter().map(|key| self.draws[(key & index_bits) as usize]));
        // This mends values that differ only in those bits, and is a single pass when there are none.
        self.ordered.sort_by_key(|draw| sort_key(draw.0));

        self.sorted.clear();
        self.sorted.extend(self.ordered.iter().map(|draw| draw.0));
        if length % 2 == 1 {
            self.ordered.retain(|draw| draw.1 != MIDDLE);
        }
        if self.scores.len() != 2 * self.ordered.len() {
            self.scores = vec![f64::NAN; 2 * self.ordered.len()];
        }
    }

    /// Every draw, in increasing order.
    pub(super) fn sorted(&self) -> &[f64] {
        &self.sorted
    }

    pub(super) fn normal_scores(&mut self, out: &mut [f64]) {
        assign_scores(&self.ordered, &mut self.scores, out);
    }

    /// The normal scores of the distances from the median.
    pub(super) fn folded_normal_scores(&mut self, median: f64, out: &mut [f64]) {
        // The farthest remaining draw is always at one end of the ordered ones.
        let (mut low, mut high) = (0, self.ordered.len());
        self.folded.resize(high, (0.0, 0));
        for slot in self.folded.iter_mut().rev() {
            let low_is_farther = median - self.ordered[low].0 > self.ordered[high - 1].0 - median;
            let (value, place) = self.ordered[if low_is_farther { low } else { high - 1 }];
            *slot = ((value - median).abs(), place);
            low += usize::from(low_is_farther);
            high -= usize::from(!low_is_farther);
        }
        assign_scores(&self.folded, &mut self.scores, out);
    }
}

/// Gives each draw the normal score of its rank, and tied draws that of their average rank.
fn assign_scores(ordered: &[(f64, u32)], scores: &mut [f64], out: &mut [f64]) {
    let mut before = 0;
    for tied in ordered.chunk_by(|a, b| a.0 == b.0) {
        let twice_rank = 2 * before + tied.len() + 1;
        let score = &mut scores[twice_rank - 2];
        if score.is_nan() {
            *score = normal::quantile((0.5 * twice_rank as f64 - 0.375) / (ordered.len() as f64 + 0.25));
        }
        for &(_, place) in tied {
            out[place as usize] = *score;
        }
        before += tied.len();
    }
}
