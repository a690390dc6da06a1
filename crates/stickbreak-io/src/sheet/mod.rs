//! A table as the user gave it, from a file or from memory, before any column has a meaning.

mod select;
mod units;

use stickbreak::{
    limits, require,
    table::{Column, Table},
};

use crate::{Cell, Cells, Result, phrase, spelling};
pub use select::select;

/// The most columns in a sheet.
pub(crate) const COLUMNS: usize = 2 * limits::ITEMS;
/// The most rows in a sheet, and the most answers in a test.
pub(crate) const ROWS: usize = 1_000_000_000;

#[derive(Debug, Clone)]
struct Field {
    name: String,
    cells: Cells,
    /// Its place in the table as the user sees it, from 1.
    position: usize,
}

/// Named columns of one length.
#[derive(Debug, Clone, Default)]
pub struct Sheet {
    columns: Vec<Field>,
    /// The number that each row had, once some have been dropped.
    origins: Option<Vec<usize>>,
    /// The columns from which the identifier was put together.
    pub(crate) id_parts: Vec<usize>,
    /// The column that the file declares to be its row names.
    pub(crate) index: Option<usize>,
    /// The pairs of a row and its line in the file at which the two stop advancing together.
    pub(crate) lines: Vec<(usize, usize)>,
    /// Whether the file was a bare list of numbers.
    pub(crate) is_bare: bool,
    /// Whether semicolons parted the cells, which suggests decimal commas.
    pub(crate) has_semicolons: bool,
    /// What was done to get the table out of its file.
    pub(crate) facts: Vec<String>,
}

/// A name without its case, spaces and punctuation.
pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Sheet {
    /// Gathers columns. One with no name is called `...N` by its position; the first such holds row names.
    pub fn new(columns: Vec<(String, Cells)>) -> Result<Self> {
        require!(columns.len() <= COLUMNS, "there are {} columns; the limit is {COLUMNS}", columns.len());
        let rows = columns.first().map_or(0, |(_, cells)| cells.rows());
        require!(rows <= ROWS, "there are {rows} rows; the limit is {ROWS}");
        let mut sheet = Self::default();
        for (position, (name, cells)) in (1..).zip(columns) {
            require!(cells.rows() == rows, "column {name} has {} rows, but the first has {rows}", cells.rows());
            let name = match spelling::trimmed(&name) {
                "" if cells.levels().all(|cell| cell == Cell::Empty) => continue,
                "" => format!("...{}", sheet.columns.len() + 1),
                name => name.to_owned(),
            };
            sheet.columns.push(Field { name, cells, position });
        }
        Ok(sheet)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |field| field.cells.rows())
    }

    pub(crate) fn columns(&self) -> std::ops::Range<usize> {
        0..self.columns.len()
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    pub(crate) fn cells(&self, column: usize) -> &Cells {
        &self.columns[column].cells
    }

    pub(crate) fn position(&self, column: usize) -> usize {
        self.columns[column].position
    }

    /// The sheet with these rows alone. Messages still give each its old number.
    pub(crate) fn subset(&self, rows: &[usize]) -> Self {
        let part = |field: &Field| Field { name: field.name.clone(), cells: field.cells.subset(rows), ..*field };
        Self {
            columns: self.columns.iter().map(part).collect(),
            origins: Some(rows.iter().map(|&row| self.origin(row)).collect()),
            id_parts: self.id_parts.clone(),
            lines: self.lines.clone(),
            facts: self.facts.clone(),
            ..*self
        }
    }

    /// Some columns alone, each with the cells of its own rows. Messages give the numbers of the `rows`.
    pub(crate) fn extract(&self, rows: &[usize], columns: impl Iterator<Item = (usize, Cells)>) -> Self {
        let field =
            |(at, cells): (usize, Cells)| Field { name: self.name(at).to_owned(), cells, position: self.position(at) };
        Self {
            columns: columns.map(field).collect(),
            origins: Some(rows.iter().map(|&row| self.origin(row)).collect()),
            lines: self.lines.clone(),
            has_semicolons: self.has_semicolons,
            ..Self::default()
        }
    }

    fn origin(&self, row: usize) -> usize {
        self.origins.as_ref().map_or(row, |origins| origins[row])
    }

    /// The columns' names, for a message.
    pub(crate) fn listing(&self) -> String {
        phrase::list(self.columns().map(|column| self.name(column)), 30)
    }

    /// Where a row is: its number among the data, and its line if it came from a file.
    pub(crate) fn place(&self, row: usize) -> String {
        let row = self.origin(row);
        match self.lines[..self.lines.partition_point(|&(start, _)| start <= row)].last() {
            Some((start, line)) => format!("row {} (line {})", row + 1, line + row - start),
            None => format!("row {}", row + 1),
        }
    }

    /// Where a cell is and what it holds.
    pub(crate) fn cite(&self, column: usize, row: usize) -> String {
        let value = phrase::quoted(&self.cells(column).get(row).label());
        format!("column {}, {} holds {value}", self.name(column), self.place(row))
    }

    pub(crate) fn is_blank(&self, row: usize) -> bool {
        self.columns.iter().all(|field| field.cells.get(row) == Cell::Empty)
    }

    /// The column of row names, under any of the names that R and pandas give it.
    pub(crate) fn row_names(&self) -> Option<usize> {
        let is_unnamed = |&column: &usize| matches!(self.name(column), "...1" | "Unnamed: 0" | "__index_level_0__");
        self.index.or_else(|| self.columns().find(is_unnamed))
    }
}

impl TryFrom<&Table> for Sheet {
    type Error = crate::Error;

    fn try_from(table: &Table) -> Result<Self> {
        let cells = |column: &Column| match column {
            Column::Number(values) => values.iter().map(|value| Cell::Number(*value)).collect(),
            Column::Integer(values) => values.iter().map(|value| Cell::Number(*value as f64)).collect(),
            Column::Text(values) => values.iter().map(|value| Cell::Text(value)).collect(),
        };
        Self::new(table.columns().iter().map(|(name, column)| (name.clone(), cells(column))).collect())
    }
}
