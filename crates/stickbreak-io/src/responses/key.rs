//! Raw answers, and the key that scores them.

use hashbrown::HashMap;
use stickbreak::words::counted;
use stickbreak::{flag, require};

use super::{
    Candidate,
    scoring::{Meaning, whole},
};
use crate::{Cell, Result, Sheet, number, phrase, refuse, write};

/// The right answers. An item with several has `|` between them.
#[derive(Debug, Clone, PartialEq)]
pub enum Key {
    /// One for each item, in the items' order.
    InOrder(Vec<String>),
    /// Pairs of an item's name and its answer.
    ByName(Vec<(String, String)>),
}

impl Key {
    /// Reads the columns `item` and `key`, or one row of answers under the items' names.
    pub fn from_sheet(sheet: &Sheet) -> Result<Self> {
        let text = |column, row| sheet.cells(column).get(row).label().into_owned();
        let pairs = match (sheet.recognise(&["item"])?, sheet.recognise(&["key", "answer", "correct"])?) {
            (Some(item), Some(key)) => (0..sheet.rows())
                .filter(|&row| !sheet.is_blank(row))
                .map(|row| (write::restored(&text(item, row)).to_owned(), text(key, row)))
                .collect(),
            _ if sheet.rows() == 1 => sheet.columns().map(|at| (sheet.name(at).to_owned(), text(at, 0))).collect(),
            _ => refuse!("a key needs the columns item and key, or one row of answers under the items' names"),
        };
        Ok(Self::ByName(pairs))
    }

    /// Every right answer, once.
    pub(super) fn answers(&self) -> Vec<String> {
        let all: Vec<&String> = match self {
            Self::InOrder(answers) => answers.iter().collect(),
            Self::ByName(pairs) => pairs.iter().map(|(_, answer)| answer).collect(),
        };
        let distinct: std::collections::BTreeSet<&str> =
            all.into_iter().flat_map(|answers| answers.split('|')).collect();
        distinct.into_iter().map(str::to_owned).collect()
    }

    /// Each item's name with its answer.
    pub(super) fn for_items(&self, items: &[&str], unused: &[String]) -> Result<Vec<(String, String)>> {
        let answers: Vec<&str> = match self {
            Self::InOrder(answers) => {
                require!(
                    answers.len() == items.len(),
                    "the key has {}, but there are {}: {}{}",
                    counted(answers.len(), "answer"),
                    counted(items.len(), "item"),
                    phrase::list(items, 30),
                    if unused.is_empty() { "" } else { ". Leave out the answers of excluded items too" }
                );
                answers.iter().map(|answer| answer.trim()).collect()
            }
            Self::ByName(pairs) => {
                let mut by_name = HashMap::new();
                for (name, answer) in pairs {
                    require!(by_name.insert(name.as_str(), answer.as_str()).is_none(), "the key has {name} twice");
                }
                let in_any_case =
                    |item: &str| pairs.iter().find(|(name, _)| name.to_lowercase() == item.to_lowercase());
                let answer = |item: &&str| by_name.get(item).copied().or_else(|| Some(&in_any_case(item)?.1));
                items.iter().map(|item| answer(item).unwrap_or("")).collect()
            }
        };
        let is_lacking = |answer: &str| answer.is_empty() || Cell::Text(answer).is_missing();
        let lacking: Vec<&str> =
            items.iter().zip(&answers).filter(|(_, key)| is_lacking(key)).map(|(item, _)| *item).collect();
        require!(
            lacking.is_empty(),
            "the key has no answer for {}; add them, or leave them out with {}",
            phrase::list(&lacking, 30),
            flag::EXCLUDE.texts(unused.iter().map(String::as_str).chain(lacking.iter().copied()))
        );
        Ok(items.iter().zip(answers).map(|(item, answer)| (item.to_string(), answer.to_owned())).collect())
    }
}

/// A digit or a letter, as the byte that spells it.
fn option(cell: Cell) -> Option<u8> {
    match (whole(cell), crate::spelling::canonical(&cell.label()).as_bytes()) {
        (Some(digit @ 0..=9), _) => Some(b'0' + digit as u8),
        (_, &[letter]) if letter.is_ascii_alphabetic() => Some(letter.to_ascii_uppercase()),
        _ => None,
    }
}

/// Turns raw answers into 0 and 1. A cell that cannot be one of the test's options is not taken for a wrong one,
/// since it is more likely a code for no answer.
pub(super) fn mark(key: &[(String, String)], candidates: &mut [Candidate]) {
    let is_raw = |meaning| !matches!(meaning, Meaning::Missing | Meaning::Wrong);
    let keyed: Option<Vec<u8>> = key
        .iter()
        .flat_map(|(_, answers)| answers.split('|'))
        .map(|answer| option(Cell::Text(answer.trim())))
        .collect();
    let by_name: HashMap<&str, &str> = key.iter().map(|(name, answer)| (name.as_str(), answer.as_str())).collect();
    // The ordered items of a mixed test have no key.
    let candidates: Vec<_> = candidates.iter_mut().filter(|item| by_name.contains_key(item.name.as_str())).collect();
    let mut is_chosen = [false; 256];
    for tally in candidates.iter().flat_map(|candidate| &candidate.tallies).filter(|tally| is_raw(tally.meaning)) {
        is_chosen[usize::from(option(tally.cell).unwrap_or(0))] = true;
    }
    // The options run from the first to the last in the key, and on for as long as somebody chose the next.
    let is_option = |keyed: &[u8], option: u8| {
        let (first, last) = if option.is_ascii_digit() { (b'1', b'7') } else { (b'A', b'Z') };
        let top = keyed.iter().copied().filter(|key| key.is_ascii_digit() == option.is_ascii_digit()).max();
        let follows =
            |top: u8| option <= top || option <= last && (top + 1..option).all(|at| is_chosen[usize::from(at)]);
        keyed.contains(&option) || option >= first && top.is_some_and(follows)
    };
    let is_possible = |cell: Cell| match &keyed {
        Some(keyed) => option(cell).is_some_and(|option| is_option(keyed, option)),
        None => !matches!(whole(cell), Some(8 | 9 | 96..=99 | 999 | 9999 | -9 | -99 | -999)),
    };

    for candidate in candidates {
        let answers = by_name[candidate.name.as_str()];
        for tally in candidate.tallies.iter_mut().filter(|tally| is_raw(tally.meaning)) {
            tally.meaning = match answers.split('|').any(|answer| number::is_code(tally.cell, answer)) {
                true => Meaning::Code(1),
                false if is_possible(tally.cell) => Meaning::Code(0),
                false => Meaning::Other,
            };
        }
    }
}
