//! From the rows of a file to a sheet: which row is the header, and which rows are data.

use stickbreak::words::counted;
use stickbreak::{flag::DELIMITER, require};

use crate::{
    Cell, Result, Sheet,
    cells::CellsBuilder,
    number, phrase, refuse,
    sheet::{COLUMNS, ROWS},
};

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|text| !text.is_empty())
    }

    /// The cells in use. An empty first cell counts, because it heads R's row names.
    fn width(&self) -> usize {
        self.filled().count() + usize::from(matches!(&self.cells[..], [a, b, ..] if a.is_empty() && !b.is_empty()))
    }

    /// The cells up to the last that is filled.
    fn extent(&self) -> usize {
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

/// Numbers can name items, but a first row of numbers like those below it is data.
fn is_data(header: &Row, body: &[Row]) -> bool {
    let is_value = |text: &str| {
        let cell = Cell::Text(text);
        cell.is_missing() || number::lenient(cell).is_some() || number::logical(cell).is_some()
    };
    let is_new = |name: &str| body.iter().all(|row| row.filled().all(|text| text != name));
    let numbers_items = header.width() >= 3
        && header.filled().all(|text| text.parse::<u32>().is_ok())
        && header.filled().last().is_some_and(is_new)
        && header.filled().map(|text| (text.len(), text)).is_sorted_by(|a, b| a < b);
    header.filled().all(is_value) && !numbers_items
}

/// Gathers the rows below the header into columns.
pub(super) struct Grid {
    header_line: usize,
    names: Vec<String>,
    columns: Vec<CellsBuilder>,
    /// The cells in a row of data, with any empty ones that trail it.
    length: usize,
    rows: usize,
    lines: Vec<(usize, usize)>,
    /// The line and length of each empty row since the last filled one. They count only if another follows.
    empty_rows: Vec<(usize, usize)>,
    ragged: Vec<(usize, usize)>,
    titles: Vec<String>,
}

impl Grid {
    /// `cells` is about how many the file holds.
    pub(super) fn new(head: &Head, cells: usize) -> Result<Self> {
        require!(!head.0.is_empty(), "it is empty");
        let (titles, rest) = head.0.split_at(head.header());
        let (header, body) = (&rest[0], &rest[1..]);
        require!(
            !is_data(header, body),
            "line {} holds data, but it must hold the columns' names; add a header, or see that it names every column",
            header.line
        );
        let mut lengths: Vec<usize> = body.iter().map(|row| row.cells.len()).collect();
        lengths.sort_unstable();
        let mut names = header.cells.clone();
        let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(names.len());
        // R's write.table leaves the row names out of the header altogether.
        let counts_rows = || body.iter().zip(1_usize..).all(|(row, number)| row.cells[0].parse() == Ok(number));
        if usual == names.len() + 1 && body.iter().any(|row| row.extent() == usual) && counts_rows() {
            names.insert(0, String::new());
        }
        let is_padding = usual >= header.extent() && body.iter().all(|row| row.extent() <= names.len());
        let length = if is_padding { usual } else { names.len() };
        names.truncate(length);
        Ok(Self {
            header_line: header.line,
            columns: names.iter().map(|_| CellsBuilder::with_room(cells / length)).collect(),
            names,
            length,
            rows: 0,
            lines: Vec::new(),
            empty_rows: Vec::new(),
            ragged: Vec::new(),
            titles: titles.iter().map(|row| phrase::quoted(row.filled().next().unwrap_or(""))).collect(),
        })
    }

    pub(super) fn push<'a>(
        &mut self,
        line: usize,
        length: usize,
        cells: impl Iterator<Item = Cell<'a>> + Clone,
    ) -> Result<()> {
        if line <= self.header_line {
            return Ok(());
        }
        if cells.clone().all(Cell::is_empty) {
            self.empty_rows.push((line, length));
            return Ok(());
        }
        for (line, length) in std::mem::take(&mut self.empty_rows) {
            self.append(line, length, std::iter::repeat_n(Cell::Empty, length))?;
        }
        self.append(line, length, cells)
    }

    fn append<'a>(&mut self, line: usize, length: usize, mut cells: impl Iterator<Item = Cell<'a>>) -> Result<()> {
        require!(self.rows < ROWS, "it has more than the limit of {ROWS} rows");
        if length == self.length {
            self.columns.iter_mut().zip(&mut cells).for_each(|(column, cell)| column.push(cell));
        }
        if length != self.length || !cells.all(Cell::is_empty) {
            self.ragged.push((line, length));
        }
        if self.lines.last().is_none_or(|&(row, start)| start + (self.rows - row) != line) {
            self.lines.push((self.rows, line));
        }
        self.rows += 1;
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Sheet> {
        if !self.ragged.is_empty() {
            let rows = self.ragged.iter().map(|(line, length)| format!("line {line} has {length}"));
            refuse!(
                "the header on line {} has {}, but {}. Every row needs one cell for each column, and a cell that \
                 holds the delimiter needs quotation marks. If the delimiter was mistaken, name it with {DELIMITER}",
                self.header_line,
                counted(self.names.len(), "cell"),
                phrase::list(rows, 10)
            );
        }
        let columns = self.names.into_iter().zip(self.columns.into_iter().map(CellsBuilder::finish));
        let mut sheet = Sheet::new(columns.collect())?;
        sheet.lines = self.lines;
        if !self.titles.is_empty() {
            let titles = phrase::list(&self.titles, 3);
            sheet.facts.push(format!("The header is on line {}. Skipped above it: {titles}.", self.header_line));
        }
        Ok(sheet)
    }
}
