//! Stops on columns that cannot be items and cells that fit no category, and says how to go on.

use hashbrown::HashMap;
use stickbreak::words::counted;
use stickbreak::{
    Message,
    flag::{self, CATEGORIES, ID, ITEMS, KEY},
    message,
    message::Flag,
    options::ItemModel,
};

use super::{Candidate, Survey, Tally, scale, scoring::Meaning};
use crate::{Cell, Error, Result, number, phrase};

impl<'a> Candidate<'a> {
    fn strays(&self) -> impl Iterator<Item = &Tally<'a>> {
        self.tallies.iter().filter(|tally| tally.meaning != Meaning::Missing && self.category(tally.meaning).is_none())
    }

    fn stray_cells(&self) -> usize {
        self.strays().map(|tally| tally.count).sum()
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

/// Checks new people's answers against the codes of a fit.
pub(super) fn check_scored(survey: &Survey) -> Result<()> {
    fail(strays(survey, &survey.candidates.iter().collect::<Vec<_>>(), &"are not among the fit's categories".into()))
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
    let names = unfit.iter().map(|(candidate, _)| &candidate.name);
    lines.push(message!("To go on without, add {}", flag::EXCLUDE.texts(survey.options.exclude.iter().chain(names))));
    lines.push(message!("Or name the items with {ITEMS}, and an identifier with {ID}."));
    lines
}

fn strays(survey: &Survey, items: &[&Candidate], fault: &Message) -> Vec<Message> {
    struct Stray<'a> {
        label: String,
        cells: usize,
        first: (usize, &'a Candidate<'a>),
    }
    let mut found: Vec<Stray> = Vec::new();
    let mut positions = HashMap::new();
    for (item, tally) in items.iter().flat_map(|&item| item.strays().map(move |tally| (item, tally))) {
        let label = number::lenient(tally.cell).map_or(tally.cell, Cell::Number).label().into_owned();
        let position = *positions.entry(label.clone()).or_insert(found.len());
        found.extend((position == found.len()).then_some(Stray { label, cells: 0, first: (tally.first_row, item) }));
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
    for Stray { label, cells, first: (row, item) } in found.iter().take(SHOWN) {
        let (label, cells) = (phrase::quoted(label), counted(*cells, "cell"));
        lines.push(message!("  {label} in {cells}; {}", cite(survey, item, *row)));
    }
    lines.extend((found.len() > SHOWN).then(|| message!("  and {} more", found.len() - SHOWN)));
    let with = |flag: Flag, given: &[String]| {
        flag.texts(given.iter().chain(found.iter().take(SHOWN).map(|stray| &stray.label)))
    };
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
    let Some(first) = worded.first() else { return Vec::new() };
    let mut labels: Vec<_> =
        worded.iter().flat_map(|item| &item.tallies).filter(is_word).map(|at| at.cell.label()).collect();
    labels.sort_unstable();
    labels.dedup();
    vec![
        message!("the answers are text ({}): {}.", phrase::list(labels, 12), first_stray(survey, first)),
        message!("If they are raw answers, give the right ones with {KEY}, as a list or a file."),
        message!(
            "If they are categories, list them from lowest to highest with {CATEGORIES}, as in {}.",
            CATEGORIES.texts(["no", "yes"])
        ),
    ]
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
        match (codes().min().unwrap_or(0), codes().max().unwrap_or(0)) {
            (1, 2) => vec![
                message!("the items are coded 1 and 2, not 0 and 1: {example}."),
                message!(
                    "Add {} if 2 is the right or higher answer, or {} if 1 is.",
                    CATEGORIES.texts([1, 2]),
                    CATEGORIES.texts([2, 1])
                ),
            ],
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
