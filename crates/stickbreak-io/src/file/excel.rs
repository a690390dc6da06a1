//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use stickbreak::{flag, message};

use calamine::{Data, Range, Reader, SheetVisible};

use super::grid::{Grid, Head};
use crate::{Cell, Error, Result, Sheet, number::lenient, phrase, refuse};

pub(super) fn parse(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet> {
    let damaged = |cause: calamine::Error| Error::Invalid(message!("it is not a sound workbook: {cause}"));
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let mut found = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_named = |wanted: &str| wanted.trim().to_lowercase() == sheet.name.trim().to_lowercase();
        if wanted.map_or(sheet.visible == SheetVisible::Visible, is_named) {
            let range = workbook.worksheet_range(&sheet.name).map_err(damaged)?;
            found.extend((!range.is_empty()).then_some((sheet.name, range)));
        }
    }
    // A page of notes is one column with no number in it.
    let is_notes =
        |range: &Range<Data>| range.width() == 1 && range.cells().all(|(.., data)| lenient(cell(data)).is_none());
    if !found.iter().all(|(_, range)| is_notes(range)) {
        found.retain(|(_, range)| !is_notes(range));
    }
    let (name, range) = match (found.len(), wanted) {
        (1, _) => found.swap_remove(0),
        (0, None) => refuse!("it is empty"),
        (_, Some(wanted)) => {
            refuse!("no sheet named {wanted} has data; the sheets are {}", phrase::list(workbook.sheet_names(), 30))
        }
        (_, None) => refuse!(
            "it has the sheets {}; choose one, as in {}",
            phrase::list(found.iter().map(|(name, _)| name), 30),
            flag::SHEET.text(&found[0].0)
        ),
    };
    let first_line = range.start().map_or(0, |(row, _)| row as usize) + 1;
    let mut head = Head::default();
    for (line, row) in (first_line..).zip(range.rows()) {
        if !head.take(line, row.iter().map(cell))? {
            break;
        }
    }
    let mut grid = Grid::new(&head, range.width() * range.height())?;
    for (line, row) in (first_line..).zip(range.rows()) {
        grid.push(line, row.len(), row.iter().map(cell))?;
    }
    let mut sheet = grid.finish()?;
    if workbook.sheets_metadata().len() > 1 {
        sheet.facts.push(format!("Sheet: {name}."));
    }
    Ok(sheet)
}

fn cell(data: &Data) -> Cell<'_> {
    match data {
        Data::Empty => Cell::Empty,
        Data::Int(value) => Cell::Number(*value as f64),
        Data::Float(value) => Cell::Number(*value),
        Data::Bool(value) => Cell::Logical(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::Text(text),
        // A date's serial number must not pass for a measurement: Excel makes dates of numbers such as 1.5.
        Data::DateTime(_) => Cell::Text("(a date)"),
        Data::Error(calamine::CellErrorType::NA) => Cell::Text("#N/A"),
        Data::Error(_) => Cell::Text("#ERROR"),
    }
}
