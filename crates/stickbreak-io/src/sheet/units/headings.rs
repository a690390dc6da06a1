//! Rows under the names that hold question text, units of measurement or import codes.

use hashbrown::HashSet;

use super::{is_coded, value};
use crate::{
    Cell, Sheet, identity,
    sheet::{Field, plain},
};

const MOST_ROWS: usize = 3;
/// Labels of a row of numbers that describes the items.
const LABELS: [&str; 8] =
    ["pointspossible", "maxpoints", "maxscore", "maximumpoints", "maximumscore", "answerkey", "key", "correctanswer"];

/// How many of the first rows are plainly headings.
pub(super) fn count(sheet: &Sheet, codes: &[String]) -> usize {
    let mut count = 0;
    for row in 0..MOST_ROWS.min(sheet.rows() - 1) {
        // Only a header stands above a row of import codes.
        let is_wordy = |row| sheet.columns().all(|column| value(sheet.cells(column).get(row)).is_none());
        if is_import_codes(sheet, row) && (count..row).all(is_wordy) || count == row && is_heading(sheet, row, codes) {
            count = row + 1;
        }
    }
    count
}

/// The rows that repeat the names, as where several exports were pasted together.
pub(super) fn echoes(sheet: &Sheet, rows: std::ops::Range<usize>) -> Vec<usize> {
    let is_named = |&column: &usize| Some(column) != sheet.row_names();
    let is_echo = |column: usize, cell: Cell| cell == Cell::Text(sheet.name(column));
    // Items can be named A and B, or 1 and 2, as their answers are.
    let is_telling = |&column: &usize| sheet.name(column).len() > 1 && value(Cell::Text(sheet.name(column))).is_none();
    let telling = sheet.columns().filter(is_named).filter(is_telling).min_by_key(|&at| sheet.cells(at).levels().len());
    if !telling.is_some_and(|column| sheet.cells(column).levels().any(|cell| is_echo(column, cell))) {
        return Vec::new();
    }
    rows.filter(|&row| sheet.columns().filter(is_named).all(|at| is_echo(at, sheet.cells(at).get(row)))).collect()
}

fn is_import_codes(sheet: &Sheet, row: usize) -> bool {
    sheet.columns().all(|at| matches!(sheet.cells(at).get(row), Cell::Text(text) if text.starts_with("{\"")))
}

fn is_heading(sheet: &Sheet, row: usize, codes: &[String]) -> bool {
    let cell = |column| sheet.cells(column).get(row);
    if sheet.columns().take(3).any(|column| LABELS.contains(&plain(&cell(column).label()).as_str())) {
        return true;
    }
    // Under columns with several levels, pandas gives the name of the index a row of its own.
    if sheet.columns().len() > 2
        && identity::is_person(&cell(0).label())
        && sheet.columns().skip(1).all(|at| cell(at) == Cell::Empty)
    {
        return true;
    }
    if sheet.columns().any(|column| value(cell(column)).is_some() || is_coded(cell(column), codes)) {
        return false;
    }
    let below = row + 1..sheet.rows();
    // The words that stand where answers should, and whether the row also lacks the label that every unit has.
    let (mut misfits, mut lacks_label) = (HashSet::new(), false);
    for column in sheet.columns() {
        let (cells, text) = (sheet.cells(column), cell(column).label());
        let is_numeric = sheet.is_numeric(column, below.clone());
        if cell(column).is_missing() {
            lacks_label |= column == 0 && sheet.is_labels(column, below.clone());
        } else if is_numeric || cells.levels().len() <= 12.min(below.len() / 2) {
            if below.clone().any(|other| cells.level(other) == cells.level(row)) && text != sheet.name(column) {
                return false;
            }
            let body = sheet.sample(column, (row + MOST_ROWS).min(below.end)..below.end);
            if is_numeric && text.contains(char::is_alphabetic)
                || body.map(|cell| cell.label().len()).max().is_some_and(|longest| longest < text.len())
            {
                misfits.insert(text);
            }
        } else {
            lacks_label |= identity::is_person(&text) || text == sheet.name(column);
        }
    }
    // A unit can have a word or two, such as "absent", in the place of its values.
    let is_sentence = |text: &str| text.split(' ').count() > 2;
    misfits.len() > 2
        || !misfits.is_empty() && lacks_label
        || misfits.len() == 2 && (sheet.columns().len() == 2 || misfits.iter().any(|text| is_sentence(text)))
}

/// Takes the names from the first heading if the row above it only groups or describes them, and says so. Otherwise
/// the heading names the columns that have no name.
pub(super) fn rename(sheet: &Sheet, headings: usize, fields: &mut [Field]) -> Option<String> {
    let lower: Vec<_> = sheet.columns().filter(|_| headings > 0).map(|at| sheet.cells(at).get(0).label()).collect();
    let is_unnamed = |name: &str| name.starts_with("...") || name.starts_with("Unnamed: ");
    let likeness = |name: &str| match name {
        _ if is_unnamed(name) || name.contains(' ') => 0,
        _ => 1 + usize::from(!name.contains(char::is_uppercase)),
    };
    let upper: HashSet<&str> = sheet.columns().map(|column| sheet.name(column)).collect();
    let are_names = lower.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len() == fields.len();
    let is_likelier =
        lower.iter().map(|name| likeness(name)).sum::<usize>() > upper.iter().map(|name| likeness(name)).sum();
    let has_gaps = upper.len() < fields.len() || upper.iter().any(|name| is_unnamed(name));
    let takes_all = are_names && is_likelier && (has_gaps || lower.iter().any(|name| identity::is_person(name)));
    // A name with gaps after it heads a group of columns, of which its own is the first.
    let heads_group = |column: usize| column + 1 < sheet.columns().len() && is_unnamed(sheet.name(column + 1));
    for (column, name) in lower.into_iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if takes_all || is_unnamed(sheet.name(column)) || heads_group(column) {
            fields[column].name = name.into_owned();
        }
    }
    takes_all.then(|| format!("The names of the columns are those in {}.", sheet.place(0)))
}
