//! Stops on columns that cannot be items and cells that fit no category, and says how to go on.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stickbreak::words::counted;
use stickbreak::{
    Message,
    flag::{self, CATEGORIES, ID, ITEMS, KEY},
    message,
    message::Flag,
    options::ItemModel,
};

use super::{Candidate, Layout, Survey, Tally, people, scale, scoring::Meaning};
use crate::{Cell, Error, Result, number, phrase, spelling};

/// Words for the two answers to an item, with the lower first.
const PAIRS: [[&str; 2]; 7] = [
    ["no", "yes"],
    ["n", "y"],
    ["incorrect", "correct"],
    ["wrong", "right"],
    ["wrong", "correct"],
    ["fail", "pass"],
    ["disagree", "agree"],
];

impl<'a> Candidate<'a> {
    fn strays(&self) -> impl Iterator<Item = &Tally<'a>> {
        self.tallies.iter().filter(|tally| tally.meaning != Meaning::Missing && self.category(tally.meaning).is_none())
    }

    fn stray_cells(&self) -> usize {
        self.strays().map(|tally| tally.count).sum()
    }

    /// Whether a stray cell looks like an answer that is spelt oddly or is worth part of a point. No flag mends that.
    fn is_near_answer(&self, cell: Cell) -> bool {
        let (low, high) =
            (self.codes.iter().copied().min().unwrap_or(0), self.codes.iter().copied().max().unwrap_or(0));
        let text = spelling::folded(&cell.label());
        let mut numbers =
            text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse::<i64>().ok());
        match number::lenient(cell) {
            None if number::is_error(cell) => false,
            Some(value) => value.fract() != 0.0 && (low as f64..=high as f64).contains(&value),
            None => {
                numbers.next().is_some_and(|code| self.codes.contains(&code))
                    || ["yes", "correct", "right"].contains(&&*text)
            }
        }
    }

    /// Why this is no item at all, as against an item with some stray cells.
    fn disqualification(&self) -> Option<String> {
        let (answered, stray) = (self.answered(), self.stray_cells());
        let is_foreign = stray == answered || 2 * stray > answered && self.strays().count() > 4;
        match self.objection {
            _ if answered == 0 => Some("has no answers".to_owned()),
            _ if is_foreign => {
                let values = self.strays().map(|tally| phrase::quoted(&tally.cell.label()));
                Some(format!("holds {}", phrase::list(values, 3)))
            }
            objection => objection.map(str::to_owned),
        }
    }
}

/// Checks what can be checked before any cell has a meaning.
pub(super) fn check_columns(survey: &Survey) -> Result<()> {
    let unfit = survey.candidates.iter().filter_map(|candidate| Some((candidate, candidate.objection?.to_owned())));
    fail(columns(survey, &unfit.collect::<Vec<_>>()))
}

/// Checks new people's answers against the codes of a fit or a bank.
pub(super) fn check_scored(survey: &Survey, source: &str) -> Result<()> {
    fail(foreign_row(survey, &survey.candidates.iter().collect::<Vec<_>>()))?;
    fail(strays(
        survey,
        &survey.candidates.iter().collect::<Vec<_>>(),
        &message!("are not among the {source}'s categories"),
    ))
}

pub(super) fn check_new(survey: &mut Survey, model: ItemModel) -> Result<()> {
    let scoring = &survey.account.scoring;
    let (has_key, is_declared) = (!scoring.key.is_empty(), !scoring.categories.is_empty());
    if !has_key && !is_declared {
        fail(words(survey))?;
        if !model.is_ordinal() {
            fail(not_binary(survey))?;
        }
    }
    let (mut unfit, mut items) = (Vec::new(), Vec::new());
    for candidate in &survey.candidates {
        match candidate.disqualification() {
            Some(reason) => unfit.push((candidate, reason)),
            None => items.push(candidate),
        }
    }
    fail(foreign_row(survey, &items))?;
    let fault = match () {
        () if has_key => "are not among the options that the key implies".into(),
        () if is_declared => message!("are not among the {CATEGORIES}"),
        () if model.is_ordinal() => "lie off the scale of the other answers".into(),
        () => "are not 0, 1 or missing".into(),
    };
    let mut lines = columns(survey, &unfit);
    lines.extend(strays(survey, &items, &fault));
    let has = |wanted: fn(Meaning) -> bool| items.iter().flat_map(|item| item.strays()).any(|at| wanted(at.meaning));
    if !has_key && !is_declared && !model.is_ordinal() && has(|meaning| meaning == Meaning::Code(2)) {
        lines.push(message!("If they are ordered categories, add {}, gpcm or grm.", flag::MODEL.text("pcm")));
    }
    if !has_key && !is_declared && model.is_ordinal() && has(|meaning| matches!(meaning, Meaning::Code(_))) {
        lines.push(message!("If they are categories, list every code from lowest to highest with {CATEGORIES}."));
    }
    fail(lines)
}

fn fail(lines: Vec<Message>) -> Result<()> {
    if lines.is_empty() { Ok(()) } else { Err(Error::Invalid(Message::join(lines, "\n"))) }
}

/// Where the first 0 is.
pub(super) fn first_zero(survey: &Survey) -> Option<String> {
    let tallies = survey.candidates.iter().flat_map(|item| item.tallies.iter().map(move |tally| (item, tally)));
    let zeros = tallies.filter(|(_, tally)| tally.meaning == Meaning::Code(0));
    zeros.min_by_key(|(_, tally)| tally.first_row).map(|(item, tally)| cite(survey, item, tally.first_row))
}

/// Names a row that is mostly cells which no other row has, such as a heading or a subtotal. Taking those cells as
/// missing or wrong would make a person of it.
fn foreign_row(survey: &Survey, items: &[&Candidate]) -> Vec<Message> {
    let sheet = survey.sheet;
    let is_code = |tally: &Tally| matches!(tally.meaning, Meaning::Code(code) if code < 0 || code.to_string().bytes().all(|digit| digit >= b'6'));
    let mut rows: BTreeMap<usize, Vec<Cell>> = BTreeMap::new();
    for tally in items.iter().flat_map(|item| item.strays()).filter(|tally| tally.count <= 3 && !is_code(tally)) {
        rows.entry(tally.first_row).or_default().push(tally.cell);
    }
    let is_foreign = |(row, cells): &(&usize, &Vec<Cell>)| {
        // One word throughout, such as "absent", is a person's, unless it stands right under the names.
        let is_varied = cells.iter().any(|cell| *cell != cells[0]) || **row == 0 && number::lenient(cells[0]).is_none();
        matches!(survey.layout, Layout::Wide(_)) && cells.len() > 1 && 2 * cells.len() > items.len() && is_varied
    };
    let describe = |(&row, cells): (&usize, &Vec<Cell>)| {
        let cells = phrase::list(cells.iter().map(|cell| phrase::quoted(&cell.label())), 3);
        message!(
            "{} holds {cells} where answers should be. Remove the row if it is not a person, or else correct it.",
            sheet.place(row)
        )
    };
    rows.iter().filter(is_foreign).take(5).map(describe).collect()
}

fn first_stray(survey: &Survey, candidate: &Candidate) -> String {
    let row = candidate.strays().map(|tally| tally.first_row).min().unwrap_or(0);
    cite(survey, candidate, row)
}

fn cite(survey: &Survey, candidate: &Candidate, row: usize) -> String {
    let is_own_column = survey.sheet.name(candidate.column).to_lowercase() == candidate.name.to_lowercase();
    let item = if is_own_column { String::new() } else { format!(" for item {}", candidate.name) };
    survey.sheet.cite(candidate.column, row) + &item
}

fn columns(survey: &Survey, unfit: &[(&Candidate, String)]) -> Vec<Message> {
    if unfit.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["these cannot be items:".into()];
    for (candidate, reason) in unfit {
        let first = candidate.strays().map(|tally| tally.first_row).min().filter(|_| reason.starts_with("holds"));
        let place = first.map_or(String::new(), |row| format!(", from {}", survey.sheet.place(row)));
        lines.push(message!("  {} {reason}{place}", candidate.name));
    }
    if unfit.len() == survey.candidates.len() {
        lines.push("That leaves no item. The table needs a column for each item, or a row for each answer.".into());
        return lines;
    }
    let without = |kept: Option<usize>, more: &[&String]| {
        let names = unfit.iter().filter(|(item, _)| Some(item.column) != kept).map(|(item, _)| &item.name);
        let names: Vec<_> = survey.options.exclude.iter().chain(names).chain(more.iter().copied()).collect();
        (!names.is_empty()).then(|| flag::EXCLUDE.texts(names))
    };
    // Leaving an identifier out would hide its repeats.
    let may_identify = |column: &usize| {
        let cells = survey.sheet.cells(*column);
        let is_label =
            |cell: Cell| !cell.is_missing() && number::lenient(cell).is_none_or(|value| value.fract() == 0.0);
        *column == 0 && people::is_personal(cells) && cells.levels().all(is_label)
    };
    let lacks_id = matches!(&survey.layout, Layout::Wide(wide) if !wide.has_identifier());
    let id = unfit
        .iter()
        .filter(|(item, _)| lacks_id && item.objection.is_none())
        .map(|(item, _)| item.column)
        .find(may_identify);
    let offer = |more| id.map(|id| ID.text(survey.sheet.name(id))).unwrap_or_default().and(without(id, more));
    let aim = id.map_or("To go on without".to_owned(), |id| format!("If {} identifies people", survey.sheet.name(id)));
    // An export with some spare columns often has more, whose codes can pass for answers.
    let rest = survey.candidates.iter().filter(|item| unfit.iter().all(|(other, _)| other.origin != item.origin));
    let (numbered, strangers): (Vec<&String>, Vec<&String>) =
        rest.map(|item| &item.name).partition(|name| name.contains(char::is_numeric));
    if strangers.is_empty() || numbered.len() <= strangers.len().max(2) {
        lines.push(message!("{aim}, add {}", offer(&[])));
    } else {
        let names = phrase::list(&strangers, 10);
        lines.push(message!(
            "These are not numbered as the other items are: {names}. {aim}, and without these, add {}",
            offer(&strangers)
        ));
    }
    lines.push(message!("Or name the items with {ITEMS}, and an identifier with {ID}."));
    lines
}

fn strays(survey: &Survey, items: &[&Candidate], fault: &Message) -> Vec<Message> {
    struct Stray<'a> {
        label: String,
        cells: usize,
        is_near_answer: bool,
        first: (usize, &'a Candidate<'a>),
    }
    let mut found: Vec<Stray> = Vec::new();
    let mut positions = HashMap::new();
    for (item, tally) in items.iter().flat_map(|&item| item.strays().map(move |tally| (item, tally))) {
        let label = number::lenient(tally.cell).map_or(tally.cell, Cell::Number).label().into_owned();
        let position = *positions.entry(label.clone()).or_insert(found.len());
        found.extend((position == found.len()).then_some(Stray {
            label,
            cells: 0,
            is_near_answer: item.is_near_answer(tally.cell),
            first: (tally.first_row, item),
        }));
        let stray = &mut found[position];
        stray.cells += tally.count;
        if tally.first_row < stray.first.0 {
            stray.first = (tally.first_row, item);
        }
    }
    if found.is_empty() {
        return Vec::new();
    }
    const SHOWN: usize = 20;
    found.sort_by_key(|stray| std::cmp::Reverse(stray.cells));
    let mut lines = vec![message!("some answers {fault}:")];
    for Stray { label, cells, first: (row, item), .. } in found.iter().take(SHOWN) {
        let (label, cells) = (phrase::quoted(label), counted(*cells, "cell"));
        lines.push(message!("  {label} in {cells}; {}", cite(survey, item, *row)));
    }
    lines.extend((found.len() > SHOWN).then(|| message!("  and {} more", found.len() - SHOWN)));
    let (answers, codes): (Vec<&Stray>, Vec<&Stray>) = found.iter().partition(|stray| stray.is_near_answer);
    if !answers.is_empty() {
        let labels = phrase::list(answers.iter().map(|stray| phrase::quoted(&stray.label)), 5);
        lines.push(message!("Correct {labels} in the table: an answer is one whole code."));
    }
    // Dozens of different values are not codes for no answer.
    if codes.is_empty() || found.len() > SHOWN {
        return lines;
    }
    let with = |flag: Flag, given: &[String]| flag.texts(given.iter().chain(codes.iter().map(|stray| &stray.label)));
    let scoring = &survey.account.scoring;
    lines.push(message!("If they mean no answer, add {}", with(flag::MISSING, &scoring.missing)));
    lines.push(message!("To score them as wrong, add {}", with(flag::WRONG, &scoring.wrong)));
    lines
}

/// The candidates that pass the test, if they are most of those with any answers.
fn most<'a, 'b>(candidates: &'a [Candidate<'b>], test: impl Fn(&Candidate) -> bool) -> Vec<&'a Candidate<'b>> {
    let answered = candidates.iter().filter(|candidate| candidate.objection.is_none() && candidate.answered() > 0);
    let passing: Vec<_> = answered.clone().filter(|candidate| test(candidate)).collect();
    if 2 * passing.len() > answered.count() { passing } else { Vec::new() }
}

/// The message for a test whose answers are letters or labels.
fn words(survey: &Survey) -> Vec<Message> {
    let is_word = |tally: &&Tally| tally.meaning == Meaning::Other && number::lenient(tally.cell).is_none();
    let worded = most(&survey.candidates, |candidate| {
        let cells: usize = candidate.tallies.iter().filter(is_word).map(|tally| tally.count).sum();
        candidate.tallies.len() <= 12 && 2 * cells > candidate.answered()
    });
    let Some(first) = worded.first().filter(|_| survey.candidates.len() > 1) else { return Vec::new() };
    let mut labels: Vec<_> =
        worded.iter().flat_map(|item| &item.tallies).filter(is_word).map(|at| at.cell.label()).collect();
    labels.sort_unstable();
    labels.dedup();
    let own = |word: &str| labels.iter().find(|label| label.eq_ignore_ascii_case(word));
    let fits = |pair: &&[&str; 2]| {
        let is_in_pair = |tally: &Tally| pair.iter().any(|word| tally.cell.label().eq_ignore_ascii_case(word));
        2 * worded.iter().filter(|item| item.tallies.iter().filter(is_word).all(is_in_pair)).count() >= worded.len()
    };
    let pair = PAIRS.iter().filter(fits).find_map(|&[low, high]| Some([own(low)?, own(high)?]));
    let mut lines =
        vec![message!("the answers are text ({}): {}.", phrase::list(&labels, 12), first_stray(survey, first))];
    match pair {
        Some(pair) => {
            lines.push(message!("If {} is the higher answer to every item, add {}", pair[1], CATEGORIES.texts(pair)))
        }
        None => lines.push(message!("If they are categories, list them from lowest to highest with {CATEGORIES}.")),
    }
    lines.push(message!("If they are raw answers, give the right ones with {KEY}, as a list or a file."));
    lines
}

/// The message for a binary model on a test whose items are mostly coded otherwise.
fn not_binary(survey: &mut Survey) -> Vec<Message> {
    scale::infer(&mut survey.candidates, &[]);
    let is_graded = |candidate: &Candidate| candidate.codes != [0, 1] && candidate.disqualification().is_none();
    let first_high_row = |candidate: &Candidate| {
        let high = |tally: &&Tally| matches!(tally.meaning, Meaning::Code(code) if code > 1 && candidate.codes.contains(&code));
        candidate.tallies.iter().find(high).map(|tally| tally.first_row)
    };
    let graded = most(&survey.candidates, |candidate| is_graded(candidate) && first_high_row(candidate).is_some());
    let lines = graded.first().map_or_else(Vec::new, |first| {
        let example = cite(survey, first, first_high_row(first).unwrap_or(0));
        let codes = || graded.iter().flat_map(|item| item.codes.iter().copied());
        let tallies = || graded.iter().flat_map(|item| &item.tallies);
        let count = |code| tallies().filter(|at| at.meaning == Meaning::Code(code)).map(|at| at.count).sum::<usize>();
        match (codes().min().unwrap_or(0), codes().max().unwrap_or(0)) {
            (1, 2) => vec![
                message!("the items are coded 1 and 2, not 0 and 1: {example}."),
                message!(
                    "Add {} if 2 is the right or higher answer, or {} if 1 is.",
                    CATEGORIES.texts([1, 2]),
                    CATEGORIES.texts([2, 1])
                ),
            ],
            (0, 2) if count(0) < count(1).min(count(2)) => {
                let missing =
                    flag::MISSING.texts(survey.account.scoring.missing.iter().map(String::as_str).chain(["0"]));
                vec![
                    message!("the items are coded 1 and 2, with 0 in {}: {example}.", counted(count(0), "cell")),
                    message!(
                        "If 0 means no answer, add {} if 2 is the right or higher answer, or {} if 1 is.",
                        missing.clone().and(CATEGORIES.texts([1, 2])),
                        missing.and(CATEGORIES.texts([2, 1]))
                    ),
                    message!("If they are three ordered categories, add {}, gpcm or grm.", flag::MODEL.text("pcm")),
                    message!("If they are raw answers, give the right ones with {KEY}."),
                ]
            }
            (low, high) => vec![
                message!("the answers run from {low} to {high}, but this model takes only 0 and 1: {example}."),
                message!("If they are ordered categories, add {}, gpcm or grm.", flag::MODEL.text("pcm")),
                message!("If they are raw multiple-choice answers, give the right ones with {KEY}."),
            ],
        }
    });
    survey.candidates.iter_mut().for_each(|candidate| candidate.codes = vec![0, 1]);
    lines
}
