//! Tells the rows that are units from those that an export puts above and below them.

mod headings;
mod summaries;

use std::{borrow::Cow, ops::Range};

use stickbreak::require;

use super::Sheet;
use crate::{Cell, CommonColumns, Result, number, phrase};

/// How many rows show what a column usually holds.
const SAMPLE: usize = 200;

impl Sheet {
    /// The sheet without further header rows or closing summaries, and with a column for a compound identifier.
    ///
    /// Cells that hold a missing code or one of `other_codes` are those of a unit.
    pub(crate) fn of_units(&self, options: &CommonColumns, other_codes: &[String]) -> Result<Cow<'_, Self>> {
        require!(self.rows() > 0, "the table has no rows of data");
        let codes = [&options.missing[..], other_codes].concat();
        let start = headings::count(self, &codes);
        let notes = summaries::notes(self, start);
        let end = summaries::start(self, start..notes, &codes)?;
        let mut sheet = Cow::Borrowed(self);
        let echoes = headings::echoes(self, start..end);
        if end - start < self.rows() || !echoes.is_empty() {
            let mut units =
                self.subset(&(start..end).filter(|row| echoes.binary_search(row).is_err()).collect::<Vec<_>>());
            units.facts.extend(headings::rename(self, start, &mut units.columns));
            for (rows, what) in [
                (0..start, "part of the header"),
                (end..notes, "a summary of the others"),
                (notes..self.rows(), "a note"),
            ] {
                let rows = rows.filter(|&row| !self.is_blank(row));
                units
                    .facts
                    .extend(rows.map(|row| format!("Skipped {}, {}, as {what}.", self.place(row), self.opening(row))));
            }
            if !echoes.is_empty() {
                let places = phrase::list(echoes.iter().map(|&row| self.place(row)), 5);
                units.facts.push(format!("Skipped the header where it is repeated, in {places}."));
            }
            require!(units.rows() > 0, "the table has no rows of data");
            sheet = Cow::Owned(units);
        }
        summaries::check_among(&sheet)?;
        if let Some(id) = &options.id
            && let parts @ [_, _, ..] = &sheet.id_columns(id)?[..]
        {
            sheet.to_mut().join(id, parts.to_vec());
        }
        Ok(sheet)
    }

    /// The first cell that a row fills, in quotation marks.
    pub(crate) fn opening(&self, row: usize) -> String {
        let first = self.columns().map(|column| self.cells(column).get(row)).find(|cell| !cell.is_missing());
        phrase::quoted(&first.unwrap_or(Cell::Empty).label())
    }

    /// Some cells of these rows, evenly spread.
    fn sample(&self, column: usize, rows: Range<usize>) -> impl Iterator<Item = Cell<'_>> + Clone {
        let step = rows.len().div_ceil(SAMPLE).max(1);
        rows.step_by(step).map(move |row| self.cells(column).get(row))
    }

    /// Whether most of what a column holds in these rows is numbers.
    fn is_numeric(&self, column: usize, rows: Range<usize>) -> bool {
        let filled = self.sample(column, rows).filter(|cell| !cell.is_missing());
        2 * filled.clone().filter(|&cell| value(cell).is_some()).count() > filled.count()
    }

    /// Whether each of these rows has a label of its own in the column.
    fn is_labels(&self, column: usize, rows: Range<usize>) -> bool {
        rows.len() >= 3
            && self.cells(column).levels().len() >= rows.len()
            && self.sample(column, rows).all(|cell| !cell.is_missing())
    }
}

fn value(cell: Cell) -> Option<f64> {
    number::lenient(cell).or_else(|| number::logical(cell).map(f64::from))
}

fn is_coded(cell: Cell, codes: &[String]) -> bool {
    codes.iter().any(|code| number::is_code(cell, code))
}
