//! The answers to a test.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Result, limits, require};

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

    /// The answers of these people, in this order.
    pub fn subset(&self, people: &[usize]) -> Self {
        let (mut ends, mut answers) = (Vec::new(), Vec::new());
        for &person in people {
            answers.extend(self.person(person));
            ends.push(answers.len());
        }
        Self { items: self.items.clone(), ends, answers }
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
