//! From the rows of a file to a sheet.

use stickbreak::words::counted;
use stickbreak::{flag::DELIMITER, require};

use super::header::{self, Head, Start};
use crate::{Cell, Result, Sheet, cells::CellsBuilder, phrase, refuse, sheet::ROWS};

/// Gathers the rows below the header into columns.
#[derive(Default)]
pub(super) struct Grid {
    header_line: usize,
    /// Whether the file is a list of numbers with no header.
    is_bare: bool,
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
        let (titles, rest) = head.split()?;
        let (header, body) = (&rest[0], &rest[1..]);
        let titles = titles.iter().map(|row| phrase::quoted(row.filled().next().unwrap_or(""))).collect();
        if header::start(header, body)? == Start::List {
            let (names, columns) = (vec!["value".to_owned()], vec![CellsBuilder::with_room(cells)]);
            return Ok(Self {
                header_line: header.line - 1,
                names,
                columns,
                length: 1,
                is_bare: true,
                titles,
                ..Self::default()
            });
        }
        let mut lengths: Vec<usize> = body.iter().map(|row| row.cells.len()).collect();
        lengths.sort_unstable();
        let mut names = header.cells.clone();
        let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(names.len());
        // R's write.table, and a printed data frame, leave the row names out of the header altogether.
        let counts_from =
            |start: usize| body.iter().zip(start..).all(|(row, number)| row.cells[0].parse() == Ok(number));
        if usual == names.len() + 1
            && body.iter().any(|row| row.extent() == usual)
            && (counts_from(1) || body.len() > 2 && counts_from(0))
        {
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
            titles,
            ..Self::default()
        })
    }

    #[cfg(feature = "excel")]
    pub(super) fn header_line(&self) -> usize {
        self.header_line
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
        if self.is_bare && self.rows == 0 {
            // The whole list may be on this one line.
            return cells
                .filter(|cell| !cell.is_empty())
                .try_for_each(|cell| self.append(line, 1, std::iter::once(cell)));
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
        (sheet.lines, sheet.is_bare) = (self.lines, self.is_bare);
        sheet.facts.extend(self.is_bare.then(|| "There is no header, so the first number is a value too.".to_owned()));
        if !self.titles.is_empty() {
            let titles = phrase::list(&self.titles, 3);
            sheet.facts.push(format!("The header is on line {}. Skipped above it: {titles}.", self.header_line));
        }
        Ok(sheet)
    }
}
