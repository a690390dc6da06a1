//! What each cell of an item means.

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::ItemLabel,
    flag::{self, CATEGORIES},
    limits,
    options::ItemModel,
    require,
};

use super::{Candidate, key};
use crate::{Cell, Result, number, phrase};

/// The items that are all named.
const MOST_NAMED: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Missing,
    /// The lowest category, whatever its code.
    Wrong,
    Code(i64),
    /// Anything else. It stops the reading.
    Other,
}

/// The rules by which cells became answers. They are saved with a fit, so that new people are scored alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scoring {
    /// The codes that mean no answer.
    pub missing: Vec<String>,
    /// The codes that are scored as the lowest category.
    pub wrong: Vec<String>,
    /// The declared codes or labels, from lowest to highest.
    pub categories: Vec<String>,
    /// Each item's name and its right answer.
    pub key: Vec<(String, String)>,
}

/// The cell as a whole number, with false as 0 and true as 1.
pub(super) fn whole(cell: Cell) -> Option<i64> {
    let number = number::lenient(cell).filter(|value| value.fract() == 0.0 && value.abs() < 1e15);
    number.map(|value| value as i64).or_else(|| number::logical(cell).map(i64::from))
}

impl Scoring {
    /// The codes of the declared categories: their own numbers, or for labels their positions from 0.
    fn codes(&self) -> Vec<i64> {
        let numbers: Option<Vec<i64>> = self.categories.iter().map(|text| whole(Cell::Text(text.trim()))).collect();
        numbers.unwrap_or_else(|| (0..).take(self.categories.len()).collect())
    }

    pub(super) fn declared_codes(&self, model: ItemModel) -> Result<Option<Vec<i64>>> {
        let count = self.categories.len();
        if count == 0 {
            return Ok(None);
        }
        require!((2..=limits::CATEGORIES).contains(&count), "{CATEGORIES} takes 2 to {} codes", limits::CATEGORIES);
        require!(count == 2 || model.is_ordinal(), "{count} categories need {}, gpcm or grm", flag::MODEL.text("pcm"));
        let codes = self.codes();
        for (at, category) in self.categories.iter().enumerate() {
            let cell = Cell::Text(category.trim());
            let mut others = self.categories[..at].iter().chain(&self.missing).chain(&self.wrong);
            let is_taken = codes[..at].contains(&codes[at]) || others.any(|other| number::is_code(cell, other));
            require!(
                !(is_taken || cell.is_empty() || cell.is_missing()),
                "{CATEGORIES} has {}, which is there twice or already has a meaning",
                phrase::quoted(category)
            );
        }
        Ok(Some(codes))
    }

    /// Adds the missing and wrong codes of `newer`, which win over these.
    pub(super) fn with_codes_of(mut self, newer: &Self) -> Self {
        self.wrong.retain(|code| !newer.missing.contains(code));
        self.missing.extend_from_slice(&newer.missing);
        self.wrong.extend_from_slice(&newer.wrong);
        self
    }

    /// Gives every tally its meaning.
    pub(super) fn interpret(&self, candidates: &mut [Candidate]) {
        let codes = self.codes();
        for tally in candidates.iter_mut().flat_map(|candidate| &mut candidate.tallies) {
            let cell = tally.cell;
            let position = |list: &[String]| list.iter().position(|code| number::is_code(cell, code));
            // Every kind of blank is one code, so that `--wrong NA` scores them all.
            let is_blank_wrong = || self.wrong.iter().any(|code| code.is_empty() || Cell::Text(code).is_missing());
            tally.meaning = if position(&self.wrong).is_some() || cell.is_missing() && is_blank_wrong() {
                Meaning::Wrong
            } else if cell.is_missing() || position(&self.missing).is_some() {
                Meaning::Missing
            } else if self.categories.is_empty() {
                whole(cell).map_or(Meaning::Other, Meaning::Code)
            } else {
                position(&self.categories).map_or(Meaning::Other, |category| Meaning::Code(codes[category]))
            };
        }
        if !self.key.is_empty() {
            key::mark(&self.key, candidates);
        }
    }

    /// The user's own name for a code.
    pub(super) fn label(&self, code: i64) -> String {
        let declared = self.codes().iter().position(|&own| own == code);
        declared.map_or_else(|| code.to_string(), |category| self.categories[category].clone())
    }

    /// The items and their scoring, a sentence each.
    pub(super) fn describe(&self, items: &[ItemLabel], reverse: &[String]) -> Vec<String> {
        let names = |items: &[ItemLabel]| phrase::list(items.iter().map(|item| &item.name), MOST_NAMED);
        // A column that was taken for an item by mistake is usually at one end.
        let mut facts = vec![match items.len() {
            ..=MOST_NAMED => format!("Items: {}.", names(items)),
            count => format!("Items: {}, ..., {} ({count} in all).", names(&items[..5]), names(&items[count - 3..])),
        }];
        let mut scales: Vec<(&[i64], Vec<&str>)> = Vec::new();
        for item in items {
            match scales.iter_mut().find(|(codes, _)| *codes == item.codes) {
                Some((_, names)) => names.push(&item.name),
                None => scales.push((&item.codes, vec![&item.name])),
            }
        }
        if !(scales.len() == 1 && scales[0].0 == [0, 1] && self.categories.is_empty() && reverse.is_empty()) {
            for (codes, names) in &scales {
                let labels = phrase::list(codes.iter().map(|&code| self.label(code)), limits::CATEGORIES);
                let whose = if scales.len() == 1 { "every item".to_owned() } else { phrase::list(names, 10) };
                facts.push(format!("Categories of {whose}, lowest first: {labels}."));
            }
        }
        facts.extend((!self.key.is_empty()).then(|| "Answers were scored with the key.".to_owned()));
        for (codes, meaning) in [(&self.missing, "not answered"), (&self.wrong, "wrong")] {
            facts.extend((!codes.is_empty()).then(|| format!("Taken as {meaning}: {}.", codes.join(", "))));
        }
        facts
    }
}
