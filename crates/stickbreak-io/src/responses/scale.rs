//! Finds each item's ordered categories from the codes that people chose.
//!
//! Items lend each other evidence. A code that most items use is on the scale even where nobody chose it, so a rare
//! category is not mistaken for a gap, and a gap before 9 or 99 is not mistaken for rare categories.

use stickbreak::{
    Message,
    flag::{self, MISSING},
    limits::CATEGORIES,
    message,
    options::Anchor,
    require,
};

use super::{Candidate, Survey, scoring::Meaning};
use crate::{Cell, Result, number, phrase};

/// The categories that the items' columns declare as ordered factors, if that says more than their codes do.
pub(super) fn declared(survey: &Survey) -> Result<Vec<String>> {
    let scoring = &survey.account.scoring;
    let is_category = |level: &&String| {
        let cell = Cell::Text(level);
        !cell.is_missing() && !scoring.missing.iter().chain(&scoring.wrong).any(|code| number::is_code(cell, code))
    };
    let is_rising = |levels: &[&String]| {
        let numbers: Option<Vec<f64>> = levels.iter().map(|level| number::lenient(Cell::Text(level))).collect();
        numbers.is_some_and(|numbers| numbers.is_sorted())
    };
    let items = survey.candidates.iter().filter(|item| item.objection.is_none());
    let orders: Vec<(&str, Vec<&String>)> = items
        .map(|item| {
            (&*item.name, survey.sheet.cells(item.column).order().iter().filter(is_category).collect::<Vec<_>>())
        })
        .filter(|(_, order)| !order.is_empty())
        .collect();
    let telling = orders.iter().filter(|(_, order)| !is_rising(order));
    let Some((fullest, scale)) = telling.max_by_key(|(_, order)| order.len()) else { return Ok(Vec::new()) };
    for (name, order) in &orders {
        let mut rest = scale.iter();
        require!(
            order.iter().all(|level| rest.any(|known| known == level)),
            "the ordered levels of {name} and {fullest} differ; list all of them in order with {}, turn the items into \
             numbers, or leave a column out with {}",
            flag::CATEGORIES,
            flag::EXCLUDE
        );
    }
    Ok(scale.iter().map(|level| level.to_string()).collect())
}

/// For each code from 0, whether it was chosen.
type Chosen = [bool; CATEGORIES + 1];

fn chosen(candidate: &Candidate) -> Chosen {
    let mut chosen = [false; CATEGORIES + 1];
    for tally in &candidate.tallies {
        if let Meaning::Code(code) = tally.meaning
            && let Some(slot) = usize::try_from(code).ok().and_then(|code| chosen.get_mut(code))
        {
            *slot = true;
        }
    }
    chosen
}

/// The highest code before a gap too wide to be chance: two codes, or one below 7, where missing codes begin.
fn reach(is_known: impl Fn(usize) -> bool) -> usize {
    let mut top = 0;
    for code in (1..=CATEGORIES).filter(|&code| is_known(code)) {
        let widest_step = match (top, code) {
            (_, 7..) => 1,
            // Everybody may have kept to the top of a short scale.
            (0, _) => 5,
            _ => 2,
        };
        if code - top > widest_step {
            break;
        }
        top = code;
    }
    top
}

/// Sets each candidate's codes: every whole number from 0 or 1 to its highest that is not stray.
pub(super) fn infer(candidates: &mut [Candidate], anchors: &[Anchor]) {
    let all: Vec<Chosen> = candidates.iter().map(chosen).collect();
    let graded: Vec<&Chosen> = all.iter().filter(|chosen| chosen[2..7].contains(&true)).collect();
    let is_common = |code: usize| 2 * graded.iter().filter(|chosen| chosen[code]).count() >= graded.len().max(1);
    let common_top = reach(is_common);
    let top = |chosen: &Chosen| {
        // A test of right and wrong answers does not borrow a scale that ends in 8 or 9 from the other items.
        let borrowed = if chosen[2..7].contains(&true) { common_top } else { common_top.min(6) };
        let reach = reach(|code| chosen[code] || code <= borrowed);
        (0..=reach).rev().find(|&code| chosen[code]).unwrap_or(0)
    };
    let tops: Vec<usize> = all.iter().map(top).collect();
    let longest_from_zero = all.iter().zip(&tops).filter(|(chosen, _)| chosen[0]).map(|(_, &top)| top.max(1)).max();
    for (candidate, top) in candidates.iter_mut().zip(tops) {
        // An item where nobody chose 0 still starts there if it could be on the same scale as one that does.
        let start = usize::from(longest_from_zero.is_none_or(|longest| top > longest));
        let anchored = anchors.iter().find(|anchor| anchor.item == candidate.name);
        let steps = top.saturating_sub(start).max(anchored.map_or(1, |anchor| anchor.thresholds.len()));
        candidate.codes = (start as i64..).take(steps.clamp(1, CATEGORIES - 1) + 1).collect();
    }
}

/// Gives the items of a rating scale the codes that most of them have, where their own lie within those.
pub(super) fn share<'a, 'b: 'a>(items: impl Iterator<Item = &'a mut Candidate<'b>>) {
    let mut items: Vec<_> = items.collect();
    let Some(longest) = items.iter().map(|item| item.codes.clone()).max_by_key(Vec::len) else { return };
    if 2 * items.iter().filter(|item| item.codes == longest).count() > items.len() {
        let shorter = items.iter_mut().filter(|item| item.codes.iter().all(|code| longest.contains(code)));
        shorter.for_each(|item| item.codes.clone_from(&longest));
    }
}

/// In a test of mixed formats, leaves two codes to each item whose model takes no more.
pub(super) fn keep_binary(survey: &mut Survey, is_binary: &[bool]) -> Result<()> {
    let mut longer = Vec::new();
    for (item, _) in survey.candidates.iter_mut().zip(is_binary).filter(|&(_, &is_binary)| is_binary) {
        let third = item.codes.get(2).map(|&code| Meaning::Code(code));
        longer.extend(item.tallies.iter().any(|tally| Some(tally.meaning) == third).then(|| item.name.clone()));
        item.codes.truncate(2);
    }
    require!(
        longer.is_empty(),
        "these items have more than two categories, but {} gives them a model for two: {}. Give them pcm, gpcm or grm, or \
         name a code that means no answer with {MISSING}",
        flag::MODEL,
        phrase::list(&longer, 30)
    );
    Ok(())
}

/// Points out what the codes alone cannot settle: a top category that is absent, or that may be a missing code.
pub(super) fn doubts(candidates: &[Candidate]) -> Vec<Message> {
    let top = |candidate: &Candidate| candidate.codes.iter().copied().max().unwrap_or(0);
    let mut tops: Vec<i64> = candidates.iter().map(top).collect();
    tops.sort_unstable();
    let usual = tops[tops.len() / 2];
    let is_usual = usual > 1 && 2 * tops.iter().filter(|&&top| top == usual).count() > tops.len();
    let named = |test: &dyn Fn(i64) -> bool| {
        let names = candidates.iter().filter(|candidate| test(top(candidate))).map(|candidate| &candidate.name);
        Some(phrase::list(names, 10)).filter(|names| !names.is_empty())
    };
    let short = named(&|top| is_usual && (2..usual).contains(&top)).map(|names| {
        message!(
            "Nobody chose the top category, {usual}, of {names}, so the scale stops lower there. If every item has the \
             same scale, list it with {}.",
            flag::CATEGORIES
        )
    });
    let long = named(&|top| is_usual && top > usual && usual > 2 || matches!(top, 8 | 9) && !tops.contains(&10));
    let long = long.map(|names| {
        message!("Check that the highest codes of {names} are categories. If they mean no answer, add {MISSING}.")
    });
    short.into_iter().chain(long).collect()
}
