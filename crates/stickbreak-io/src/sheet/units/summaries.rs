//! Closing rows of means or totals. Their label can be any word in any language, so the arithmetic gives them away.

use std::ops::Range;

use stickbreak::message;

use super::{is_coded, value};
use crate::{Cell, Error, Result, Sheet, number, refuse, sheet::plain};

const MOST_ROWS: usize = 5;
/// In a longer table only a row with an odd label is worth a pass over every number.
const ALWAYS_CHECKED: usize = 10_000;
const LABELS: [&str; 13] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "sum",
    "mean",
    "means",
    "average",
    "averages",
    "avg",
    "overall",
    "pooled",
    "median",
];
/// Labels that are taken for a summary only below another.
const FURTHER_LABELS: [&str; 9] = ["sd", "stdev", "std", "standarddeviation", "variance", "min", "max", "n", "count"];

/// Parts of words for a mean or a total in other languages. They could name a unit, so they only lower the bar.
const HINTS: [&str; 18] = [
    "schnitt",
    "mittel",
    "gesamt",
    "summ",
    "moyenne",
    "medi",
    "médi",
    "gemiddel",
    "snit",
    "medel",
    "keskiarvo",
    "średni",
    "средн",
    "итог",
    "平均",
    "合計",
    "合计",
    "평균",
];

/// Where the notes below the table begin: rows with nothing but a sentence in their first cell, unlike any label.
pub(super) fn notes(sheet: &Sheet, first: usize) -> usize {
    let words = |cell: Cell| cell.label().split_whitespace().count();
    let is_alone = |row: usize| sheet.columns().skip(1).all(|column| sheet.cells(column).get(row) == Cell::Empty);
    let lowest = (first + 1).max(sheet.rows().saturating_sub(MOST_ROWS));
    let alone = (lowest..sheet.rows()).rev().take_while(|&row| sheet.columns().len() > 1 && is_alone(row)).last();
    let Some(alone) = alone else { return sheet.rows() };
    let longest = sheet.sample(0, first..alone).map(words).max().unwrap_or(0);
    let is_note = |row: &usize| words(sheet.cells(0).get(*row)) > longest + 1;
    let notes = (alone..sheet.rows()).rev().take_while(|row| is_note(row) || sheet.is_blank(*row));
    notes.last().filter(|&start| (start..sheet.rows()).any(|row| is_note(&row))).unwrap_or(sheet.rows())
}

/// The first of the closing `rows` that sum up the others, or else their end.
pub(super) fn start(sheet: &Sheet, rows: Range<usize>, codes: &[String]) -> Result<usize> {
    let (first, last) = (rows.start, rows.end - 1);
    for row in (first + 1).max(rows.end.saturating_sub(MOST_ROWS))..=last {
        let end = (first..row).rfind(|&above| !sheet.is_blank(above)).map_or(first, |above| above + 1);
        let above = first..end;
        let follows = |row| {
            sheet.is_blank(row)
                || label(sheet, row, &FURTHER_LABELS).or(label(sheet, row, &LABELS)).is_some()
                || is_odd(sheet, row, &above)
        };
        if sheet.is_blank(row) || !(row + 1..=last).all(follows) {
            continue;
        }
        let (named, is_odd) = (label(sheet, row, &LABELS), is_odd(sheet, row, &above));
        let is_checked = above.len() > 1 && (named.is_some() || is_odd || (3..=ALWAYS_CHECKED).contains(&above.len()));
        let found = is_checked.then(|| coincidence(sheet, row, &above, codes, named.is_some())).flatten();
        // The chances below which a match is plain, and below which it is suspect.
        let (plain, suspect) = match found {
            Some(Match { is_whole: true, .. }) if named.is_some() => (1.0, 1.0),
            _ if named.is_some() || is_odd => (0.02, 0.2),
            _ => (1e-5, 2e-3),
        };
        match (found.map_or(f64::INFINITY, |found| found.chance), named) {
            (chance, _) if chance < plain => return Ok(end),
            (_, Some(column)) => return Err(doubt(sheet, column, row)),
            (chance, _) if chance < suspect || is_word_below_numbers(sheet, row, &above) => refuse!(
                "{}, {}, looks like a summary of the rows above; remove it, or move it to the top if it is a unit",
                sheet.place(row),
                sheet.opening(row)
            ),
            _ => {}
        }
    }
    Ok(rows.end)
}

fn doubt(sheet: &Sheet, column: usize, row: usize) -> Error {
    let cell = sheet.cite(column, row);
    Error::Invalid(message!(
        "{cell}, so the row looks like a summary of the others; remove it, or rename it if it is a unit"
    ))
}

/// Stops on a row among the units that is labelled as a subtotal or a pooled estimate is.
pub(super) fn check_among(sheet: &Sheet) -> Result<()> {
    let is_summary = |cell: Cell| {
        let Cell::Text(text) = cell else { return false };
        let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        word.len() > 3
            && rest.trim_start().chars().next().is_none_or(|next| "(:".contains(next))
            && LABELS.iter().any(|label| label.eq_ignore_ascii_case(word))
    };
    // Only a column with a label for each row names the rows. In another, "overall" may be an item or an answer.
    for column in
        sheet.columns().take(3).filter(|&column| 3 * sheet.cells(column).levels().len() > 2 * sheet.rows().max(6))
    {
        if let Some(level) = sheet.cells(column).levels().position(is_summary) {
            return Err(doubt(sheet, column, sheet.cells(column).first_row(level)));
        }
    }
    Ok(())
}

/// The column in which the row is the first to have one of these labels, as in "Total (95% CI)" or "Class average".
fn label(sheet: &Sheet, row: usize, labels: &[&str]) -> Option<usize> {
    sheet.columns().find(|&column| {
        let cells = sheet.cells(column);
        let Cell::Text(text) = cells.get(row) else { return false };
        let text = text.split(['(', ':']).next().unwrap_or(text).trim_end();
        let is_listed = |text: &str| text.len() > 1 && labels.contains(&plain(text).as_str());
        let ends_so = column == 0 && text.rsplit_once(' ').is_some_and(|(_, word)| is_listed(word));
        (is_listed(text) || ends_so) && cells.first_row(cells.level(row)) == row
    })
}

/// Whether the row is set apart: by a gap, or by a label that is unlike all those above it.
fn is_odd(sheet: &Sheet, row: usize, above: &Range<usize>) -> bool {
    let label = sheet.cells(0).get(row);
    let lacks = |test: fn(char) -> bool| {
        !label.label().contains(test) && sheet.sample(0, above.clone()).all(|cell| cell.label().contains(test))
    };
    let is_hinted = || HINTS.iter().any(|hint| label.label().to_lowercase().contains(hint));
    let is_unlike = || label.is_missing() || is_hinted() || lacks(char::is_numeric) || lacks(char::is_whitespace);
    sheet.is_blank(row - 1) || sheet.is_labels(0, above.clone()) && is_unlike()
}

fn is_word_below_numbers(sheet: &Sheet, row: usize, above: &Range<usize>) -> bool {
    let label = sheet.cells(0).get(row);
    let is_word = !label.is_missing() && label.label().chars().all(|letter| letter.is_alphabetic() || letter == ' ');
    let is_serial = |cell| number::lenient(cell).is_some_and(|value| value.fract() == 0.0);
    let has_values = sheet.columns().skip(1).any(|column| value(sheet.cells(column).get(row)).is_some());
    is_word
        && has_values
        && above.len() >= 10
        && sheet.is_labels(0, above.clone())
        && sheet.sample(0, above.clone()).all(is_serial)
}

/// How well a row's numbers agree with the means or totals of their columns.
#[derive(Clone, Copy)]
struct Match {
    /// About how likely that is for a unit.
    chance: f64,
    /// Whether all of them do.
    is_whole: bool,
}

/// A row that is `named` as a summary may miss in some columns, since programs differ in what they make of a blank.
fn coincidence(sheet: &Sheet, row: usize, above: &Range<usize>, codes: &[String], is_named: bool) -> Option<Match> {
    let mut found = None;
    for column in sheet.columns() {
        let cells = sheet.cells(column);
        let Some((shown, rounding)) = shown(cells.get(row)) else { continue };
        let levels: Vec<_> =
            cells.levels().map(|cell| value(cell).map(|value| (value, is_coded(cell, codes)))).collect();
        // Whoever made the summary may not have known the missing codes.
        let matches = [false, true].into_iter().find_map(|keeps_codes| {
            let values = above.clone().filter_map(|row| levels[cells.level(row)]);
            let values = values.filter(|&(_, is_coded)| keeps_codes || !is_coded).map(|(value, _)| value);
            let (count, total) = values.clone().fold((0.0, 0.0), |(count, total), value| (count + 1.0, total + value));
            let is_shown = |exact: f64| (shown - exact).abs() <= rounding + 1e-12 * exact.abs();
            if !is_shown(total / count) && !is_shown(total) {
                return None;
            }
            let spread = (values.clone().map(|value| (value - total / count).powi(2)).sum::<f64>() / count).sqrt();
            let is_coarser = |value: f64| {
                let steps = value / (20.0 * rounding);
                (steps - steps.round()).abs() < 1e-6
            };
            let is_finer = shown.fract() != 0.0 && values.clone().all(is_coarser);
            let is_outlying = is_shown(total) && values.clone().all(|value| 2.0 * value.abs() < shown.abs());
            // A value that a unit has too is as likely as that, however many decimals it has.
            let ties = values.filter(|&value| value == shown).count() as f64 / count;
            let by_value = (2.0 * rounding / spread).max(ties).min(1.0);
            Some(if is_finer || is_outlying { 3e-3 * by_value } else { by_value })
        });
        let Match { chance, is_whole } = found.unwrap_or(Match { chance: 1.0, is_whole: true });
        let factor = matches.or(is_named.then_some(1.0))?;
        found = Some(Match { chance: chance * factor, is_whole: is_whole && matches.is_some() });
    }
    found
}

/// A number or a percentage, and the most by which it can have been rounded.
fn shown(cell: Cell) -> Option<(f64, f64)> {
    let label = cell.label();
    let (text, scale) = label.strip_suffix('%').map_or((&*label, 1.0), |text| (text.trim_end(), 0.01));
    let value = number::lenient(Cell::Text(text))?;
    let decimals = value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    Some((scale * value, scale * 0.5 * 0.1_f64.powi(decimals as i32)))
}
