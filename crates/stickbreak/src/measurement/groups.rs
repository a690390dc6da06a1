//! Sets of units that share a likelihood, in an order that does not depend on the order of the rows.

use std::hash::Hash;

use foldhash::HashMap;

use crate::data::Observations;
use crate::numerics::slices::sort_key;

/// A partition of the units.
#[derive(Debug, Clone, PartialEq)]
pub struct Groups {
    /// The group of each unit.
    pub of_unit: Vec<u32>,
    /// The number of units in each group.
    pub counts: Vec<u32>,
    /// One unit of each group.
    pub examples: Vec<usize>,
}

impl Groups {
    /// Groups units with equal keys, in increasing order of key.
    pub fn by<Key: Hash + Ord + Copy>(units: usize, key: impl Fn(usize) -> Key) -> Self {
        let mut places = HashMap::default();
        let mut found = Vec::new();
        let mut of_unit = Vec::with_capacity(units);
        for unit in 0..units {
            let key = key(unit);
            of_unit.push(*places.entry(key).or_insert_with(|| {
                found.push((key, unit, found.len()));
                found.len() as u32 - 1
            }));
        }
        drop(places);
        found.sort_unstable_by_key(|entry| entry.0);
        let mut sorted_place = vec![0; found.len()];
        for (place, &(_, _, first_place)) in (0..).zip(&found) {
            sorted_place[first_place] = place;
        }
        let mut counts = vec![0; found.len()];
        for group in &mut of_unit {
            *group = sorted_place[*group as usize];
            counts[*group as usize] += 1;
        }
        Self { of_unit, counts, examples: found.into_iter().map(|(_, unit, _)| unit).collect() }
    }

    /// Groups units whose observations are exactly equal.
    pub fn identical(observations: &Observations) -> Self {
        let units = observations.units();
        match observations {
            Observations::Responses(responses) => Self::by(units, |unit| responses.person(unit)),
            Observations::Values(values) => Self::by(units, |unit| sort_key(values[unit])),
            Observations::Estimates(pairs) | Observations::Binomial(pairs) | Observations::Poisson(pairs) => {
                Self::by(units, |unit| pairs[unit].map(sort_key))
            }
        }
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether there are no units.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Gives each unit the value of its group.
    pub fn spread<'a, T: Copy>(&'a self, values: &'a [T]) -> impl Iterator<Item = T> + 'a {
        self.of_unit.iter().map(|&group| values[group as usize])
    }
}
