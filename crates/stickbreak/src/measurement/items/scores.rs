//! Each row's score and weight under the current slopes.
//!
//! Within a booklet, the log likelihood depends on a person only through the score, and smoothly. Where a booklet has
//! very many patterns it is worked out on a lattice of scores and interpolated by cubics, so that a person costs a
//! few additions and no pass over the grid.

use super::Item;
use super::arrangement::{Arrangement, Segment};

/// The coefficients of 1, t, t^2 and t^3 in the cubics that are 1 at one of t = -1, 0, 1, 2 and 0 at the others.
const LAGRANGE: [[f64; 4]; 4] = [
    [0.0, -1.0 / 3.0, 0.5, -1.0 / 6.0],
    [1.0, -0.5, -1.0, 0.5],
    [0.0, 1.0, 0.5, -0.5],
    [0.0, -1.0 / 6.0, 0.0, 1.0 / 6.0],
];

#[derive(Debug, Clone, Default)]
pub(super) struct Scores {
    pub of_row: Vec<f64>,
    /// The multiple of each row's log likelihood in the total. On a lattice it may be fractional or negative.
    pub weights: Vec<f64>,
    /// The people at each row. On a lattice they are dealt to the nodes on either side of them.
    pub counts: Vec<u32>,
    of_pattern: Vec<f64>,
    of_part: Vec<f64>,
    per_pattern: Vec<f64>,
}

/// A lattice's first score, its nodes per unit of score, and the last node at which a cubic can start.
struct Lattice(f64, f64, i32);

impl Lattice {
    fn of(nodes: &[f64]) -> Self {
        Self(nodes[0], (nodes.len() - 1) as f64 / (nodes[nodes.len() - 1] - nodes[0]), nodes.len() as i32 - 4)
    }

    /// The first of the four nodes around a score, and the score's distance from the second, in nodes.
    #[inline(always)]
    fn locate(&self, score: f64) -> (usize, f64) {
        let position = (score - self.0) * self.1 - 1.0;
        let first = (position as i32).min(self.2).max(0);
        (first as usize, position - f64::from(first))
    }
}

impl Scores {
    pub fn update(&mut self, arrangement: &Arrangement, items: &[Item]) {
        match &arrangement.categories {
            Some(categories) => {
                let points = items.iter().zip(&arrangement.model.0).flat_map(|(item, model)| {
                    let slope = if model.has_sufficient_score() { item.discrimination } else { 0.0 };
                    (0..=item.thresholds.len()).map(move |category| category as f64 * slope)
                });
                categories.parts.gather(&points.collect::<Vec<_>>(), &mut self.of_part);
                // Without a lattice the rows are the patterns, and their weights never change.
                if arrangement.rows() == arrangement.patterns.len() && !self.weights.is_empty() {
                    return categories.sums.gather(&self.of_part, &mut self.of_row);
                }
                categories.sums.gather(&self.of_part, &mut self.of_pattern);
            }
            None if self.of_pattern.is_empty() => {
                self.of_pattern.extend(arrangement.fixed_scores.iter().map(|score| score * items[0].discrimination));
            }
            None => return,
        }
        self.of_row.clear();
        self.weights.clear();
        self.counts.clear();
        for segment in &arrangement.segments {
            let counts = &arrangement.patterns.counts[segment.patterns.clone()];
            if segment.is_lattice() {
                self.lay_lattice(segment, counts);
            } else {
                self.of_row.extend(&self.of_pattern[segment.patterns.clone()]);
                self.weights.extend(counts.iter().map(|&count| f64::from(count)));
                self.counts.extend(counts);
            }
        }
    }

    fn lay_lattice(&mut self, segment: &Segment, counts: &[u32]) {
        let (scores, nodes) = (&self.of_pattern[segment.patterns.clone()], segment.rows.len());
        let widen = |(low, high): (f64, f64), &score: &f64| {
            (if score < low { score } else { low }, if score > high { score } else { high })
        };
        let (low, high) = scores.iter().fold((f64::MAX, 0.0), widen);
        let step = (high - low).max(1e-3) / (nodes - 1) as f64;
        self.of_row.extend((0..nodes).map(|node| low + step * node as f64));
        let lattice = Lattice::of(&self.of_row[segment.rows.clone()]);
        let mut moments = vec![[0.0; 4]; nodes - 3];
        for (&score, &count) in scores.iter().zip(counts) {
            let ((first, t), count) = (lattice.locate(score), f64::from(count));
            let powers = [count, count * t, count * t * t, count * t * t * t];
            moments[first].iter_mut().zip(powers).for_each(|(moment, power)| *moment += power);
        }
        self.weights.resize(segment.rows.end, 0.0);
        self.counts.resize(segment.rows.end, 0);
        for (row, moments) in segment.rows.clone().zip(&moments) {
            for (weight, cubic) in self.weights[row..].iter_mut().zip(LAGRANGE) {
                *weight += cubic.iter().zip(moments).map(|(coefficient, moment)| coefficient * moment).sum::<f64>();
            }
            let upper = (moments[1].round() as u32).min(moments[0] as u32);
            self.counts[row + 1] += moments[0] as u32 - upper;
            self.counts[row + 2] += upper;
        }
    }

    /// For each item, the sum over people of their category times their mean ability.
    pub fn scored_abilities(&mut self, arrangement: &Arrangement, means: &[f64]) -> Vec<f64> {
        let Some(categories) = &arrangement.categories else { return vec![0.0; arrangement.counts.len()] };
        self.per_pattern.clear();
        for segment in &arrangement.segments {
            let counts = arrangement.patterns.counts[segment.patterns.clone()].iter().map(|&count| f64::from(count));
            if !segment.is_lattice() {
                self.per_pattern.extend(counts.zip(&means[segment.rows.clone()]).map(|(count, mean)| count * mean));
                continue;
            }
            let lattice = Lattice::of(&self.of_row[segment.rows.clone()]);
            let through = |values: &[f64]| {
                [0, 1, 2, 3]
                    .map(|power| values.iter().zip(LAGRANGE).map(|(value, cubic)| value * cubic[power]).sum::<f64>())
            };
            let cubics: Vec<_> = means[segment.rows.clone()].windows(4).map(through).collect();
            self.per_pattern.extend(counts.zip(&self.of_pattern[segment.patterns.clone()]).map(|(count, &score)| {
                let (first, t) = lattice.locate(score);
                let [constant, linear, square, cube] = cubics[first];
                count * (constant + t * (linear + t * (square + t * cube)))
            }));
        }
        let mut per_part = vec![0.0; categories.parts.len()];
        let mut per_category = vec![0.0; arrangement.first_category[arrangement.counts.len()]];
        categories.sums.scatter(&self.per_pattern, &mut per_part);
        categories.parts.scatter(&per_part, &mut per_category);
        let of_item = |ends: &[usize]| {
            per_category[ends[0]..ends[1]].iter().enumerate().map(|(category, sum)| category as f64 * sum).sum()
        };
        arrangement.first_category.windows(2).map(of_item).collect()
    }
}
