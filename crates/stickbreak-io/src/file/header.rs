//! Which of a file's first rows is the header, and whether it has one at all.

use stickbreak::require;

use crate::{Cell, Result, number, phrase, refuse, sheet::COLUMNS};

pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|text| !text.is_empty())
    }

    /// The cells in use. An empty first cell counts, because it heads R's row names.
    fn width(&self) -> usize {
        self.filled().count() + usize::from(matches!(&self.cells[..], [a, b, ..] if a.is_empty() && !b.is_empty()))
    }

    /// The cells up to the last that is filled.
    pub(super) fn extent(&self) -> usize {
        self.cells.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1)
    }

    fn is_words(&self) -> bool {
        self.filled().map(Cell::Text).all(|cell| !cell.is_missing() && number::lenient(cell).is_none())
    }
}

/// The first rows that hold anything.
#[derive(Default)]
pub(super) struct Head(Vec<Row>);

impl Head {
    /// Takes a row, and says whether more are wanted.
    pub(super) fn take<'a>(&mut self, line: usize, cells: impl Iterator<Item = Cell<'a>>) -> Result<bool> {
        let row = Row { line, cells: cells.take(COLUMNS + 1).map(|cell| cell.label().trim().to_owned()).collect() };
        require!(row.cells.len() <= COLUMNS, "line {line} has more than the limit of {COLUMNS} columns");
        if row.extent() > 0 {
            self.0.push(row);
        }
        Ok(self.0.len() < 40)
    }

    /// The titles, and the rows from the header on.
    pub(super) fn split(&self) -> Result<(&[Row], &[Row])> {
        require!(!self.0.is_empty(), "it is empty");
        Ok(self.0.split_at(self.header()))
    }

    /// The header is the first row that is about as wide as the table. What stands above it is titles.
    fn header(&self) -> usize {
        let rows = &self.0;
        let mut widths: Vec<usize> = rows.iter().map(Row::width).collect();
        widths.sort_unstable();
        // Not the very widest, which may be a ragged row.
        let usual = widths[widths.len() * 3 / 4];
        let is_comment =
            |row: &Row| row.width() == 1 && ["# ", "sep="].iter().any(|start| row.cells[0].starts_with(start));
        let comments = rows.windows(2).take_while(|pair| is_comment(&pair[0]) && pair[1].is_words()).count();
        let first = (comments..rows.len()).find(|&at| 2 * rows[at].width() > usual).unwrap_or(0);
        let wider = (first + 1..rows.len()).find(|&at| rows[at].width() > rows[first].width());
        // Only a gap sets a title that is as wide as the table apart from a header with a mistyped row below it.
        let has_gap_above = |at: usize| rows[at].line > rows[at - 1].line + 1;
        let words = (first + 1..rows.len() - 1).take_while(|&at| rows[at].is_words());
        let after_gap = words.filter(|&at| has_gap_above(at) && !has_gap_above(at + 1)).last();
        let is_header = |&at: &usize| at + 1 < rows.len() && rows[at].is_words();
        let heads_numbers = |&at: &usize| !rows[at + 1].is_words() && rows[at].width() == rows[first].width();
        wider.filter(is_header).or(after_gap.filter(heads_numbers)).unwrap_or(first)
    }
}

/// What a table starts with.
#[derive(PartialEq)]
pub(super) enum Start {
    Names,
    /// The first of a bare list of numbers.
    List,
}

/// Any other table that starts with data is refused.
pub(super) fn start(first: &Row, body: &[Row]) -> Result<Start> {
    if !is_data(first, body) {
        return Ok(Start::Names);
    }
    let rows = || std::iter::once(first).chain(body);
    let last_cells: Vec<&str> = rows().filter_map(|row| row.filled().last()).collect();
    let is_run = |text: &&str| {
        text.len() > 3 && text.len() == last_cells[0].len() && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    require!(
        !(first.width() < 4 && last_cells.iter().all(is_run) && last_cells.iter().any(|text| text.starts_with('0'))),
        "it is in fixed-width layout, with answers run together as in {}; save it with a header, and a column for \
         each item",
        phrase::quoted(last_cells[0])
    );
    let is_line = body.is_empty() && first.width() > 2 && first.filled().all(is_value);
    if !is_line && !rows().all(|row| row.cells.len() == 1) {
        refuse!(
            "line {} holds data, but it must hold the columns' names; add a header, or see that it names every column",
            first.line
        );
    }
    // pandas heads a nameless column with 0, and a spreadsheet's column may be headed by its year.
    if let Ok(name @ (0 | 1900..=2100)) = first.cells[0].parse::<i32>()
        && !is_line
    {
        let others: Vec<f64> = body.iter().filter_map(|row| number::lenient(Cell::Text(&row.cells[0]))).collect();
        let is_like = |value: &f64| {
            value.fract() == 0.0 && (value - f64::from(name)).abs() <= if name == 0 { 1.0 } else { 200.0 }
        };
        require!(
            others.iter().any(is_like),
            "{name} on line {} could be the column's name or its first value; put a name in its place, or above it",
            first.line
        );
    }
    Ok(Start::List)
}

fn is_value(text: &str) -> bool {
    let cell = Cell::Text(text);
    cell.is_missing() || number::lenient(cell).is_some() || number::logical(cell).is_some()
}

/// Numbers can name items, but a first row that is like those below it is data.
fn is_data(first: &Row, body: &[Row]) -> bool {
    let is_new = |name: &str| body.iter().all(|row| row.filled().all(|text| text != name));
    let numbers_items = |names: &[&str]| {
        names.iter().all(|text| text.parse::<u32>().is_ok())
            && names.iter().map(|text| (text.len(), text)).is_sorted_by(|a, b| a < b)
    };
    let names: Vec<&str> = first.filled().collect();
    // pandas numbers nameless columns from 0, beside an index that it leaves unnamed.
    let counts_columns = names.iter().zip(0..).all(|(name, number)| name.parse() == Ok(number));
    if first.cells[0].is_empty() && counts_columns && body.iter().all(|row| !row.cells[0].is_empty()) {
        return false;
    }
    if names.iter().all(|text| is_value(text)) {
        return !(first.width() >= 3 && numbers_items(&names) && names.last().is_some_and(|name| is_new(name)));
    }
    let below = |at: usize| body.iter().filter_map(move |row| row.cells.get(at)).filter(|text| !text.is_empty());
    let recurs = |at: usize| below(at).any(|text| *text == first.cells[at]);
    let rest = || (1..first.cells.len()).filter(|&at| !first.cells[at].is_empty());
    if body.is_empty() || rest().next().is_none() {
        return false;
    }
    // The first cell may be a label, as m1 is above m2.
    let stem = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
    let label = &first.cells[0];
    let is_numbered =
        stem(label) != *label && below(0).next().is_some() && below(0).all(|text| stem(text) == stem(label));
    let has_fraction = |text: &String| number::lenient(Cell::Text(text)).is_some_and(|value| value.fract() != 0.0);
    let is_measured = |at: usize| has_fraction(&first.cells[at]) && below(at).any(has_fraction);
    let are_values = rest().all(|at| is_value(&first.cells[at])) && !below(0).all(|text| is_value(text));
    is_numbered && rest().all(|at| is_value(&first.cells[at]) || recurs(at))
        || are_values && (rest().any(is_measured) || rest().all(recurs) && !numbers_items(&names[1..]))
}
