//! Many systems write 0 for a skipped rating. Taken as a category, it would stretch a scale that starts at 1.

use stickbreak::{
    Message,
    data::{Answer, Responses},
    flag::{CATEGORIES, MISSING},
    message,
    words::counted,
};

use super::Scoring;
use crate::{Error, Result};

/// Below this share of the answers, zeros are in doubt unless the people who gave them are plainly the lowest.
const RARE: f64 = 0.05;
/// Below this share, they are in doubt if those people plainly are not.
const UNCOMMON: f64 = 0.2;
/// The standard errors that make a difference plain.
const PLAIN: f64 = 3.0;

/// The people who gave this many zeros settle the matter, so a larger sample is thinned.
const ENOUGH: usize = 2000;

/// Stops on zeros that may be skips. Gives a caution instead if the items have no common scale to offer.
pub(super) fn check(
    responses: &Responses,
    counts: &[Vec<usize>],
    scoring: &Scoring,
    first_zero: &str,
) -> Result<Option<Message>> {
    let tops: Vec<i64> = responses.items().iter().filter_map(|item| item.codes.iter().copied().max()).collect();
    // Beside an item that is scored 0 and 1, a 0 is a score.
    if tops.iter().any(|&top| top < 2) {
        return Ok(None);
    }
    let coded = responses.items().iter().zip(counts).flat_map(|(item, counts)| item.codes.iter().zip(counts));
    let zeros: usize = coded.filter(|(code, _)| **code == 0).map(|(_, count)| count).sum();
    let answers: usize = counts.iter().flatten().sum();
    let share = zeros as f64 / answers as f64;
    if zeros == 0 || share >= UNCOMMON {
        return Ok(None);
    }
    let [all, zero, one] = standings(responses, counts, zeros.div_ceil(ENOUGH));
    let spread = (all.squares / all.people).sqrt();
    let is_nearer_ones = zero.mean() < one.mean() / 2.0;
    let is_lowest = is_nearer_ones && zero.mean() < -PLAIN * spread / zero.people.sqrt();
    let is_above_ones =
        !is_nearer_ones && zero.mean() - one.mean() > PLAIN * spread * (1.0 / zero.people + 1.0 / one.people).sqrt();
    if is_lowest || share >= RARE && !is_above_ones {
        return Ok(None);
    }
    let top = tops.iter().copied().max().unwrap_or(0);
    let missing = MISSING.texts(scoring.missing.iter().map(String::as_str).chain(["0"]));
    let found = format!("0 is in only {} of {answers}", counted(zeros, "cell"));
    if 2 * tops.iter().filter(|&&own| own == top).count() <= tops.len() {
        return Ok(Some(message!("{found}, and was taken as a category. If it means no answer, add {missing}.")));
    }
    Err(Error::Invalid(message!(
        "{found}, so it may mark a skip below a scale from 1 to {top}: {first_zero}.\nIf it means no answer, add \
         {missing}\nIf it is the lowest category, add {}",
        CATEGORIES.texts(0..=top)
    )))
}

/// How some people did on their other items, measured from those items' means.
#[derive(Clone, Copy, Default)]
struct Standing {
    people: f64,
    sum: f64,
    squares: f64,
}

impl Standing {
    fn add(&mut self, value: f64) {
        *self = Self { people: self.people + 1.0, sum: self.sum + value, squares: self.squares + value * value };
    }

    fn mean(self) -> f64 {
        self.sum / self.people
    }
}

/// The standing of everyone, of those who gave a 0, and of those who gave a 1.
fn standings(responses: &Responses, counts: &[Vec<usize>], step: usize) -> [Standing; 3] {
    let codes = |answer: &Answer| &responses.items()[usize::from(answer.item)].codes;
    let code = |answer: &Answer| codes(answer)[usize::from(answer.category)];
    let mean = |(item, counts): (&stickbreak::data::ItemLabel, &Vec<usize>)| {
        let chosen = counts.iter().enumerate().filter(|&(category, _)| item.codes[category] != 0);
        let (sum, count) =
            chosen.fold((0, 0), |(sum, total), (category, count)| (sum + category * count, total + count));
        sum as f64 / count.max(1) as f64
    };
    let means: Vec<f64> = responses.items().iter().zip(counts).map(mean).collect();
    let deviation = |answer: &Answer| f64::from(answer.category) - means[usize::from(answer.item)];
    let mut standings = [Standing::default(); 3];
    for answers in responses.people().step_by(step) {
        let rated = answers.iter().filter(|answer| code(answer) != 0);
        let (total, count) = rated.fold((0.0, 0.0), |(total, count), answer| (total + deviation(answer), count + 1.0));
        if count < 2.0 {
            continue;
        }
        standings[0].add(total / count);
        for wanted in [0, 1] {
            let Some(answer) = answers.iter().find(|answer| code(answer) == wanted) else { continue };
            let rest = if wanted == 0 { total / count } else { (total - deviation(answer)) / (count - 1.0) };
            // On a reversed item the lowest code goes with the highest people.
            standings[1 + wanted as usize].add(if codes(answer).is_sorted() { rest } else { -rest });
        }
    }
    standings
}
