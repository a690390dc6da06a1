//! Plausible values: every unit's latent value, drawn once under one draw of the items and the population.

use rand::seq::SliceRandom;

use crate::measurement::{Draw, Scorer};
use crate::numerics::random::{Random, uniform};

pub(in crate::posterior) fn values(scorer: &dyn Scorer, draw: &Draw, random: &mut Random) -> Vec<f64> {
    let patterns = scorer.patterns();
    let (mut values, mut ends) = (Vec::with_capacity(patterns.of_unit.len()), Vec::with_capacity(patterns.len()));
    scorer.conditionals(draw, &mut |pattern, conditional| {
        let start = values.len();
        values.extend((0..patterns.counts[pattern]).map(|_| uniform(random)));
        values[start..].sort_unstable_by(f64::total_cmp);
        conditional.sample(&mut values[start..]);
        values[start..].shuffle(random);
        ends.push(values.len());
    });
    let take = |&pattern: &u32| {
        ends[pattern as usize] -= 1;
        values[ends[pattern as usize]]
    };
    patterns.of_unit.iter().map(take).collect()
}
