//! A table as the user gave it, from a file or from memory, before any column has a meaning.

use stickbreak::{
    limits,
    message::Flag,
    require,
    table::{Column, Table},
};
use wildmatch::WildMatch;

use crate::{Cell, Cells, Result, phrase, refuse};

/// The most columns in a sheet.
pub(crate) const COLUMNS: usize = 2 * limits::ITEMS;
/// The most rows in a sheet, and the most answers in a test.
pub(crate) const ROWS: usize = 1_000_000_000;

/// Named columns of one length.
#[derive(Debug, Clone, Default)]
pub struct Sheet {
    columns: Vec<(String, Cells)>,
    /// The pairs of a row and its line in the file at which the two stop advancing together.
    pub(crate) lines: Vec<(usize, usize)>,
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
        for (name, cells) in columns {
            require!(cells.rows() == rows, "column {name} has {} rows, but the first has {rows}", cells.rows());
            match name.trim() {
                "" if cells.levels().all(|cell| cell == Cell::Empty) => {}
                "" => sheet.columns.push((format!("...{}", sheet.columns.len() + 1), cells)),
                name => sheet.columns.push((name.to_owned(), cells)),
            }
        }
        Ok(sheet)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, cells)| cells.rows())
    }

    pub(crate) fn columns(&self) -> std::ops::Range<usize> {
        0..self.columns.len()
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        &self.columns[column].0
    }

    pub(crate) fn cells(&self, column: usize) -> &Cells {
        &self.columns[column].1
    }

    /// The columns' names, for a message.
    pub(crate) fn listing(&self) -> String {
        phrase::list(self.columns().map(|column| self.name(column)), 30)
    }

    /// Where a row is: its number among the data, and its line if it came from a file.
    pub(crate) fn place(&self, row: usize) -> String {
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
        self.columns.iter().all(|(_, cells)| cells.get(row) == Cell::Empty)
    }

    fn only(&self, matches: impl Fn(&str) -> bool) -> Result<Option<usize>> {
        match self.columns().filter(|&column| matches(self.name(column))).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [first, second, ..] => refuse!(
                "columns {} and {} are named {} and {}; rename or remove one",
                first + 1,
                second + 1,
                self.name(first),
                self.name(second)
            ),
        }
    }

    /// The column with the earliest of these [`plain`] names.
    pub(crate) fn recognise(&self, names: &[&str]) -> Result<Option<usize>> {
        names.iter().find_map(|wanted| self.only(|name| plain(name) == *wanted).transpose()).transpose()
    }

    /// The column that the user named with a flag.
    pub(crate) fn named(&self, wanted: &str, flag: Flag) -> Result<usize> {
        let wanted = wanted.trim();
        let found = match self.only(|name| name == wanted)? {
            None => self.only(|name| name.to_lowercase() == wanted.to_lowercase())?,
            exact => exact,
        };
        match found {
            Some(column) => Ok(column),
            None => refuse!("{flag} names {wanted}, but the columns are {}", self.listing()),
        }
    }

    /// The column that the user named, or else the one that is recognised.
    pub(crate) fn find(&self, given: Option<&str>, flag: Flag, names: &[&str]) -> Result<Option<usize>> {
        given.map_or_else(|| self.recognise(names), |name| self.named(name, flag).map(Some))
    }

    /// The column of row names, under any of the names that R and pandas give it.
    pub(crate) fn row_names(&self) -> Option<usize> {
        self.columns().find(|&column| matches!(self.name(column), "...1" | "Unnamed: 0" | "__index_level_0__"))
    }

    /// Refuses a sheet with no units, or with a spreadsheet's line of totals at its foot.
    pub(crate) fn check_rows(&self) -> Result<()> {
        const TOTALS: [&str; 8] = ["total", "totals", "grandtotal", "sum", "mean", "average", "overall", "pooled"];
        let Some(last) = self.rows().checked_sub(1) else { refuse!("the table has no rows of data") };
        for column in self.columns() {
            let cells = self.cells(column);
            let is_total = matches!(cells.get(last), Cell::Text(text) if TOTALS.contains(&plain(text).as_str()));
            require!(
                !is_total || cells.first_row(cells.level(last)) < last,
                "{}, so the row looks like a summary of the others; remove it, or rename it if it is a unit",
                self.cite(column, last)
            );
        }
        Ok(())
    }
}

/// Which names match any of the patterns. A pattern that is itself one of the names matches that alone.
pub fn select(names: &[&str], patterns: &[String], flag: Flag) -> Result<Vec<bool>> {
    let mut chosen = vec![false; names.len()];
    for pattern in patterns.iter().map(|pattern| pattern.trim()) {
        let matching = |test: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| test(names[at])).collect::<Vec<_>>();
        let mut found = matching(&|name| name == pattern);
        for glob in [WildMatch::new(pattern), WildMatch::new_case_insensitive(pattern)] {
            if found.is_empty() {
                found = matching(&|name| glob.matches(name));
            }
        }
        require!(!found.is_empty(), "{flag} names {pattern}, which matches none of {}", phrase::list(names, 30));
        found.into_iter().for_each(|at| chosen[at] = true);
    }
    Ok(chosen)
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
