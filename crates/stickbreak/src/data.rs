//! What was observed of each unit, after reading and before modelling.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::table::Table;
use crate::{Result, limits, message, require};

/// Units, in the order of the input.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// Each unit's identifier. Without them, units are known by their row numbers, from 1.
    pub ids: Option<Vec<String>>,
    /// What was observed.
    pub observations: Observations,
}

/// One observation per unit, of any kind that has a likelihood here.
#[derive(Debug, Clone, PartialEq)]
pub enum Observations {
    /// Answers to the items of a test.
    Responses(Responses),
    /// Pairs of an estimate and its known sampling variance.
    Estimates(Vec<[f64; 2]>),
    /// Pairs of events and trials. The latent value is the log odds.
    Binomial(Vec<[f64; 2]>),
    /// Pairs of events and exposure. The latent value is the log rate.
    Poisson(Vec<[f64; 2]>),
    /// Values that are observed directly.
    Values(Vec<f64>),
}

/// An item's name, and the user's own code for each of its categories from lowest to highest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ItemLabel {
    /// The name, as given.
    pub name: String,
    /// `[0, 1]` for a binary item. The codes of a reversed item descend.
    pub codes: Vec<i64>,
}

/// One answered cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Answer {
    /// The position of the item.
    pub item: u16,
    /// The position of the category, from 0.
    pub category: u8,
}

/// The answered cells of a test, person by person. An unanswered cell takes no room.
#[derive(Debug, Clone, PartialEq)]
pub struct Responses {
    items: Vec<ItemLabel>,
    ends: Vec<usize>,
    answers: Vec<Answer>,
}

impl Responses {
    /// Person `p` gave `answers[ends[p - 1]..ends[p]]`, in increasing order of item.
    pub fn new(items: Vec<ItemLabel>, ends: Vec<usize>, answers: Vec<Answer>) -> Result<Self> {
        require!(!items.is_empty(), "there are no items");
        require!(items.len() <= limits::ITEMS, "there are {} items; the limit is {}", items.len(), limits::ITEMS);
        for item in &items {
            require!(
                (2..=limits::CATEGORIES).contains(&item.codes.len()),
                "item {} has {} categories; an item needs 2 to {}",
                item.name,
                item.codes.len(),
                limits::CATEGORIES
            );
        }
        require!(
            ends.is_sorted() && ends.last().copied().unwrap_or(0) == answers.len(),
            "the people's answers overlap"
        );
        let responses = Self { items, ends, answers };
        let exists = |answer: &Answer| {
            responses
                .items
                .get(usize::from(answer.item))
                .is_some_and(|item| usize::from(answer.category) < item.codes.len())
        };
        for (row, answers) in responses.people().enumerate() {
            let in_order = answers.is_sorted_by(|a, b| a.item < b.item);
            require!(in_order && answers.iter().all(exists), "person {} has an answer that fits no item", row + 1);
        }
        Ok(responses)
    }

    /// Builds the responses from one row per person, with each item's category or `None`.
    pub fn from_rows(
        items: Vec<ItemLabel>,
        rows: impl IntoIterator<Item: IntoIterator<Item = Option<u8>>>,
    ) -> Result<Self> {
        let (mut ends, mut answers) = (Vec::new(), Vec::new());
        for row in rows {
            answers.extend((0..=u16::MAX).zip(row).filter_map(|(item, cell)| Some(Answer { item, category: cell? })));
            ends.push(answers.len());
        }
        Self::new(items, ends, answers)
    }

    /// The items, in order.
    pub fn items(&self) -> &[ItemLabel] {
        &self.items
    }

    /// One person's answers.
    pub fn person(&self, row: usize) -> &[Answer] {
        &self.answers[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// Every person's answers.
    pub fn people(&self) -> impl ExactSizeIterator<Item = &[Answer]> {
        (0..self.ends.len()).map(|row| self.person(row))
    }

    /// The same responses with the items in order of name, and for each of those its place here. Work done on them
    /// does not depend on the order of a file's columns, or of a long file's rows.
    pub(crate) fn in_name_order(&self) -> (Cow<'_, Self>, Vec<usize>) {
        let mut order: Vec<_> = (0..self.items.len()).collect();
        // Shorter names come first, so that q2 is before q10 and the usual file needs no copy.
        order.sort_by_key(|&item| (self.items[item].name.len(), &self.items[item].name));
        if order.is_sorted() {
            return (Cow::Borrowed(self), order);
        }
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&item, place)| places[item] = place);
        let mut answers = Vec::with_capacity(self.answers.len());
        for person in self.people() {
            let start = answers.len();
            answers.extend(person.iter().map(|answer| Answer { item: places[usize::from(answer.item)], ..*answer }));
            answers[start..].sort_unstable_by_key(|answer| answer.item);
        }
        let items = order.iter().map(|&item| self.items[item].clone()).collect();
        (Cow::Owned(Self { items, ends: self.ends.clone(), answers }), order)
    }

    /// For each item, how many people chose each category.
    pub fn category_counts(&self) -> Vec<Vec<usize>> {
        let mut counts: Vec<_> = self.items.iter().map(|item| vec![0; item.codes.len()]).collect();
        for answer in &self.answers {
            counts[usize::from(answer.item)][usize::from(answer.category)] += 1;
        }
        counts
    }
}

impl Observations {
    /// The number of units.
    pub fn units(&self) -> usize {
        match self {
            Self::Responses(responses) => responses.ends.len(),
            Self::Estimates(pairs) | Self::Binomial(pairs) | Self::Poisson(pairs) => pairs.len(),
            Self::Values(values) => values.len(),
        }
    }

    /// The observations of these units, in this order.
    pub fn subset(&self, rows: &[usize]) -> Self {
        let pick = |pairs: &[[f64; 2]]| rows.iter().map(|&row| pairs[row]).collect();
        match self {
            Self::Responses(responses) => {
                let (mut ends, mut answers) = (Vec::new(), Vec::new());
                for &row in rows {
                    answers.extend(responses.person(row));
                    ends.push(answers.len());
                }
                Self::Responses(Responses { items: responses.items.clone(), ends, answers })
            }
            Self::Estimates(pairs) => Self::Estimates(pick(pairs)),
            Self::Binomial(pairs) => Self::Binomial(pick(pairs)),
            Self::Poisson(pairs) => Self::Poisson(pick(pairs)),
            Self::Values(values) => Self::Values(rows.iter().map(|&row| values[row]).collect()),
        }
    }

    /// The responses, if this is a test.
    pub fn responses(&self) -> Option<&Responses> {
        match self {
            Self::Responses(responses) => Some(responses),
            _ => None,
        }
    }

    /// What is wrong with one unit's observation: which of its numbers (0 or 1), and why.
    pub fn fault(&self, row: usize) -> Option<(usize, &'static str)> {
        let is_count = |value: f64| value >= 0.0 && value.fract() == 0.0 && value <= 1e15;
        let is_moderate = |value: f64| value.abs() <= 1e100;
        let is_positive = |value: f64| (1e-200..=1e200).contains(&value);
        const NOT_FINITE: &str = "must be a finite number, at most 1e100 in size";
        const NOT_POSITIVE: &str = "must be finite and above zero";
        const NOT_A_COUNT: &str = "must be a whole number, zero or more";
        match self {
            Self::Values(values) if !is_moderate(values[row]) => Some((0, NOT_FINITE)),
            Self::Estimates(pairs) if !is_moderate(pairs[row][0]) => Some((0, NOT_FINITE)),
            Self::Binomial(pairs) | Self::Poisson(pairs) if !is_count(pairs[row][0]) => Some((0, NOT_A_COUNT)),
            Self::Binomial(pairs) if !is_count(pairs[row][1]) => Some((1, NOT_A_COUNT)),
            Self::Binomial(pairs) if pairs[row][0] > pairs[row][1] => Some((0, "cannot be more than the trials")),
            Self::Estimates(pairs) | Self::Binomial(pairs) | Self::Poisson(pairs) if !is_positive(pairs[row][1]) => {
                Some((1, NOT_POSITIVE))
            }
            _ => None,
        }
    }
}

impl Dataset {
    /// The number of units.
    pub fn units(&self) -> usize {
        self.observations.units()
    }

    /// A table with one row per unit, and as yet only the column `id`.
    pub(crate) fn id_table(&self) -> Table {
        match &self.ids {
            Some(ids) => Table::default().with_text("id", ids),
            None => Table::default().with_counts("id", 1..=self.units()),
        }
    }

    /// Refuses data that no model can take.
    pub fn check(&self) -> Result<()> {
        let units = self.units();
        require!(units > 0, "there are no units");
        require!(units <= limits::UNITS, "there are {units} units; the limit is {}", limits::UNITS);
        require!(self.ids.as_ref().is_none_or(|ids| ids.len() == units), "there must be one identifier per unit");
        match (0..units).find_map(|row| Some((row, self.observations.fault(row)?))) {
            Some((row, (position, reason))) => Err(crate::Error::Invalid(message!(
                "unit {}: its {} number {reason}",
                row + 1,
                ["first", "second"][position]
            ))),
            None => Ok(()),
        }
    }
}

impl From<Observations> for Dataset {
    fn from(observations: Observations) -> Self {
        Self { ids: None, observations }
    }
}
