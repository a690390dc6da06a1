//! Identifiers are text inside a run. These give them back the type that they came in.

use std::collections::HashMap;

use stickbreak::table::{Column, Table};

use super::Series;

/// Doubles, in which R holds large integers, are exact up to this.
const LARGEST_EXACT: u64 = 1 << 53;

/// Where the units' identifiers stand in the caller's data frame, from which it can take the values themselves.
pub struct Source {
    /// The position of the column.
    pub column: usize,
    /// For each unit, a row that holds its identifier.
    pub rows: Vec<usize>,
}

impl Source {
    /// Of the columns that may be the identifier and do hold every one of these, the first with the fewest others.
    pub(super) fn find(ids: &[String], frame: &[Series], may_be: impl Fn(&str) -> bool) -> Option<Self> {
        let rows_in = |(_, cells): &Series| {
            cells.levels().find(|cell| ids.first().is_some_and(|first| cell.label() == *first))?;
            let mut row_of_level = vec![0; cells.levels().len()];
            (0..cells.rows()).for_each(|row| row_of_level[cells.level(row)] = row);
            let rows: HashMap<_, _> = cells.levels().map(|cell| cell.label()).zip(row_of_level).collect();
            ids.iter().map(|id| rows.get(id.as_str()).copied()).collect::<Option<_>>()
        };
        let candidates = frame.iter().enumerate().filter(|(_, (name, _))| may_be(name));
        let holding = candidates.filter_map(|(column, series)| Some(Self { column, rows: rows_in(series)? }));
        holding.min_by_key(|source| frame[source.column].1.levels().len())
    }
}

/// Turns each table's `id` into integers if all are written as such, as a reader of CSV would. `007` stays text.
pub(super) fn restore_integers(tables: &mut [(String, Table)]) {
    let integer =
        |id: &String| id.parse::<i64>().ok().filter(|n| n.unsigned_abs() <= LARGEST_EXACT && n.to_string() == *id);
    if !tables.iter().filter_map(|(_, table)| table.text("id")).flatten().all(|id| integer(id).is_some()) {
        return;
    }
    for (_, table) in tables.iter_mut().filter(|(_, table)| table.text("id").is_some()) {
        *table = table.columns().iter().fold(Table::default(), |copy, (name, column)| match column {
            Column::Text(ids) if name == "id" => {
                copy.with(name, Column::Integer(ids.iter().filter_map(integer).collect()))
            }
            _ => copy.with(name, column.clone()),
        });
    }
}
