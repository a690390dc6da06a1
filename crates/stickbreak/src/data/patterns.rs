//! Sets of units that share a likelihood, in an order that does not depend on the order of the rows.

use std::hash::Hash;

use foldhash::HashMap;

use super::Dataset;
use crate::numerics::slices::sort_key;

/// A partition of the units.
#[derive(Debug, Clone, PartialEq)]
pub struct Patterns {
    /// The pattern of each unit.
    pub of_unit: Vec<u32>,
    /// The number of units in each pattern.
    pub counts: Vec<u32>,
    /// One unit of each pattern.
    pub examples: Vec<usize>,
}

impl Patterns {
    /// Gathers units with equal keys, in increasing order of key.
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
        for pattern in &mut of_unit {
            *pattern = sorted_place[*pattern as usize];
            counts[*pattern as usize] += 1;
        }
        Self { of_unit, counts, examples: found.into_iter().map(|(_, unit, _)| unit).collect() }
    }

    /// Gathers units whose rows, covariates and group are exactly equal. Each group's patterns are consecutive.
    pub fn identical(data: &Dataset) -> Self {
        let rows = Self::of_rows(data);
        match data.observations.responses() {
            Some(responses) => Self::by(data.units(), |unit| (rows.of_unit[unit], responses.person(unit))),
            None => rows,
        }
    }

    /// The same, but for the answers to a test.
    pub(crate) fn of_rows(data: &Dataset) -> Self {
        let (mut keys, mut starts) = (Vec::new(), vec![0]);
        for unit in 0..data.units() {
            keys.push(data.group_of(unit) as u64);
            data.each_row(unit, |row| keys.extend(data.numbers_of(row).map(sort_key)));
            starts.push(keys.len());
        }
        Self::by(data.units(), |unit| &keys[starts[unit]..starts[unit + 1]])
    }

    /// One unit for each of the sample's, in an order that does not depend on the order of the rows.
    pub fn sorted_units(&self) -> impl Iterator<Item = usize> + Clone {
        self.examples.iter().zip(&self.counts).flat_map(|(&unit, &count)| std::iter::repeat_n(unit, count as usize))
    }

    /// If asked, gives every unit a pattern of its own, in the same order. Only the examples and counts are kept.
    pub(crate) fn split_if(self, is_wanted: bool) -> Self {
        if !is_wanted {
            return self;
        }
        Self { of_unit: Vec::new(), counts: vec![1; self.of_unit.len()], examples: self.sorted_units().collect() }
    }

    /// The number of patterns.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether there are no units.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Gives each unit the value of its pattern.
    pub fn spread<'a, T: Copy>(&'a self, values: &'a [T]) -> impl Iterator<Item = T> + 'a {
        self.of_unit.iter().map(|&pattern| values[pattern as usize])
    }
}
