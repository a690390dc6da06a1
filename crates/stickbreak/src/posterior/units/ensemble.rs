//! One sample of every unit's latent value under one draw, with the ranks that it gives.

use std::ops::Range;

use rand::RngExt;

use crate::data::Patterns;
use crate::measurement::{Draw, Scorer};
use crate::numerics::random::{Random, stream, uniform};
use crate::numerics::slices::sort_key;
use crate::options::UnitOptions;

/// Up to this many units, each has a sample of its own in every round, and ranks are exactly distributed.
/// Beyond it a large pattern is stood for by evenly spaced quantiles, which leaves out the little noise that the
/// other units' luck adds to a rank.
const EXACT_UNITS: usize = 2_000;

/// One sampled latent value.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sample {
    pub value: f64,
    pub rank: f64,
    /// How much of it lies among the top units: 0 or 1, but for ties and the boundary.
    pub top: f32,
    /// The same for as many of the lowest.
    pub bottom: f32,
    /// The units that it stands for.
    weight: f32,
}

pub(super) struct Ensemble {
    /// Each pattern's conditional mean and variance.
    pub moments: Vec<(f64, f64)>,
    pub samples: Vec<Sample>,
    /// Evenly spaced order statistics.
    pub pooled: Vec<f64>,
    /// The conditional mean and variance of the units' mean.
    pub mean: f64,
    pub variance_of_mean: f64,
}

/// How many samples each pattern gets, and in how many rounds.
pub(super) struct Scheme {
    /// A power of two.
    pub rounds: usize,
    pub cuts: Vec<f64>,
    top: f64,
    starts: Vec<usize>,
    pooled: usize,
    key: u64,
}

impl Scheme {
    pub fn new(patterns: &Patterns, is_observed: bool, options: &UnitOptions, mut random: Random) -> Self {
        let units = patterns.of_unit.len();
        let most = if units <= EXACT_UNITS { units } else { EXACT_UNITS.div_ceil(patterns.len()) };
        let mut starts = vec![0];
        patterns.counts.iter().for_each(|&count| starts.push(starts[starts.len() - 1] + most.min(count as usize)));
        let rounds =
            if is_observed { 1 } else { (100_000 / starts[patterns.len()]).next_power_of_two().clamp(256, 2_048) };
        let pooled = if is_observed { units } else { (units / 8).clamp(units.min(100), 2_048) };
        let top = units as f64 * options.top.unwrap_or(10.0) / 100.0;
        Self { rounds, cuts: options.cut.clone(), top, starts, pooled, key: random.random() }
    }

    /// The samples in one round.
    pub fn size(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub fn slots(&self, pattern: usize) -> Range<usize> {
        self.starts[pattern]..self.starts[pattern + 1]
    }

    /// A uniform level. Over the rounds a slot visits every stratum once, in an order of its own: a Latin hypercube.
    fn level(&self, slot: usize, round: usize, random: &mut Random) -> f64 {
        let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let (mask, fold) = (self.rounds as u64 - 1, self.rounds.ilog2() / 2 + 1);
        let (mut key, mut stratum) = (mix(mix(self.key ^ slot as u64)), round as u64);
        for _ in 0..3 {
            // Each step is one-to-one on the strata.
            key = mix(key);
            stratum = (stratum ^ (key >> 48)).wrapping_mul((key >> 32) | 1) & mask;
            stratum ^= stratum >> fold;
        }
        (stratum as f64 + uniform(random)) / self.rounds as f64
    }

    pub fn sample(&self, scorer: &dyn Scorer, draw: &Draw, round: usize) -> Ensemble {
        let (patterns, random) = (scorer.patterns(), &mut stream(self.key, &[round as u64]));
        let units = patterns.of_unit.len() as f64;
        let (mut moments, mut samples) = (Vec::with_capacity(patterns.len()), Vec::with_capacity(self.size()));
        let (mut mean, mut variance_of_mean, mut levels) = (0.0, 0.0, Vec::new());
        scorer.conditionals(draw, &mut |pattern, conditional| {
            let (slots, count) = (self.slots(pattern), f64::from(patterns.counts[pattern]));
            let (own, length) = (conditional.moments(), slots.len() as f64);
            moments.push(own);
            mean += count * own.0 / units;
            variance_of_mean += count * own.1 / (units * units);
            levels.clear();
            if length == count {
                levels.extend(slots.map(|slot| self.level(slot, round, random)));
                levels.sort_unstable_by_key(|level: &f64| level.to_bits());
            } else {
                let offset = self.level(slots.start, round, random);
                levels.extend((0..slots.len()).map(|slot| (slot as f64 + offset) / length));
            }
            conditional.sample(&mut levels);
            samples.extend(levels.iter().map(|&value| Sample {
                value,
                weight: (count / length) as f32,
                ..Sample::default()
            }));
        });
        let pooled = self.rank(&mut samples, units, uniform(random));
        Ensemble { moments, samples, pooled, mean, variance_of_mean }
    }

    /// Ranks the samples, with ties sharing their mean rank, and picks the pooled ones starting from `offset`.
    fn rank(&self, samples: &mut [Sample], units: f64, offset: f64) -> Vec<f64> {
        let mut order: Vec<_> = (0..)
            .zip(&*samples)
            .map(|(slot, sample): (u32, _)| (sort_key(sample.value), slot, sample.weight))
            .collect();
        order.sort_unstable_by_key(|entry| entry.0);
        let (mut passed, mut pooled) = (0.0, Vec::with_capacity(self.pooled));
        let stride = units / self.pooled as f64;
        for tied in order.chunk_by(|a, b| a.0 == b.0) {
            let width: f64 = tied.iter().map(|entry| f64::from(entry.2)).sum();
            let (rank, top) = (
                (passed + 0.5 * (width + 1.0)).min(units),
                ((passed + width - units + self.top) / width).clamp(0.0, 1.0),
            );
            let bottom = ((self.top - passed) / width).clamp(0.0, 1.0);
            for &(_, slot, _) in tied {
                let sample = &mut samples[slot as usize];
                (sample.rank, sample.top, sample.bottom) = (rank, top as f32, bottom as f32);
            }
            passed += width;
            while (pooled.len() as f64 + offset) * stride < passed {
                pooled.push(samples[tied[0].1 as usize].value);
            }
        }
        pooled
    }
}
