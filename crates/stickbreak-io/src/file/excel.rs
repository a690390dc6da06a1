//! Excel and OpenDocument workbooks.

use std::io::{Cursor, Read};

use calamine::{Data, DataRef, Dimensions, Range, Reader, SheetVisible, Sheets, XlsxError};
use stickbreak::{flag, message, words::counted};

use super::{grid::Grid, header::Head};
use crate::{Cell, Error, Result, Sheet, number::lenient, phrase, refuse};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

fn damaged(cause: impl Into<calamine::Error>) -> Error {
    Error::Invalid(message!("it is not a sound workbook: {}", cause.into()))
}

pub(super) fn parse(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet> {
    let mut workbook = match calamine::open_workbook_auto_from_rs(Cursor::new(bytes)) {
        Err(_) if zip::ZipArchive::new(Cursor::new(bytes)).is_ok() => {
            refuse!("it is a zip archive, but not a sound workbook; unpack the table from it")
        }
        opened => opened.map_err(damaged)?,
    };
    let Page { name, mut range, uncomputed } = choose(&mut workbook, wanted, awaits_calculation(bytes))?;
    if let Some((row, column)) = uncomputed.first() {
        refuse!(
            "{} never worked out, the first in column {} of line {}. Open the workbook in a spreadsheet program, \
             have it calculate, and save it",
            counted(uncomputed.len(), "formula") + if uncomputed.len() == 1 { " was" } else { " were" },
            column + 1,
            row + 1
        );
    }
    let (top, left) = range.start().unwrap_or_default();
    let first_line = top as usize + 1;
    let mut head = Head::default();
    for (line, row) in (first_line..).zip(range.rows()) {
        if !head.take(line, row.iter().map(cell))? {
            break;
        }
    }
    let mut grid = Grid::new(&head, range.width() * range.height())?;
    // The library parses the whole sheet again to find merged cells, which most workbooks need not pay for.
    let has_gaps = range.rows().skip(grid.header_line() - top as usize).flatten().any(|data| *data == Data::Empty);
    let may_merge = has_gaps && (matches!(workbook, Sheets::Xls(_)) || mentions(bytes, "xl/worksheets/", "mergeCell"));
    for Dimensions { start, end } in if may_merge { merged(&mut workbook, &name)? } else { Vec::new() } {
        // What is merged across from the first column is a title or a note.
        let is_data = start.0 as usize >= grid.header_line() && (start.1 == end.1 || start.1 > left);
        let (Some(value), Some(last)) = (range.get_value(start).filter(|_| is_data).cloned(), range.end()) else {
            continue;
        };
        for row in start.0..=end.0.min(last.0) {
            (start.1..=end.1.min(last.1)).for_each(|column| range.set_value((row, column), value.clone()));
        }
    }
    for (line, row) in (first_line..).zip(range.rows()) {
        grid.push(line, row.len(), row.iter().map(cell))?;
    }
    let mut sheet = grid.finish()?;
    if workbook.sheets_metadata().len() > 1 {
        sheet.facts.push(format!("Sheet: {name}."));
    }
    Ok(sheet)
}

/// One sheet of a workbook.
struct Page {
    name: String,
    range: Range<Data>,
    /// Where the formulas are that have no value.
    uncomputed: Vec<(u32, u32)>,
}

fn choose(workbook: &mut Workbook, wanted: Option<&str>, awaits_calculation: bool) -> Result<Page> {
    let mut found = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_named = |wanted: &str| wanted.trim().to_lowercase() == sheet.name.trim().to_lowercase();
        if wanted.map_or(sheet.visible == SheetVisible::Visible, is_named) {
            let page = Page::read(workbook, sheet.name, awaits_calculation)?;
            found.extend((!page.range.is_empty() || !page.uncomputed.is_empty()).then_some(page));
        }
    }
    // A page of notes is one column with no number in it.
    let is_notes = |Page { range, uncomputed, .. }: &Page| {
        uncomputed.is_empty() && range.width() == 1 && range.cells().all(|(.., data)| lenient(cell(data)).is_none())
    };
    if !found.iter().all(is_notes) {
        found.retain(|page| !is_notes(page));
    }
    match (found.len(), wanted) {
        (1, _) => Ok(found.swap_remove(0)),
        (0, None) => refuse!("it is empty"),
        (_, Some(wanted)) => {
            refuse!("no sheet named {wanted} has data; the sheets are {}", phrase::list(workbook.sheet_names(), 30))
        }
        (_, None) => refuse!(
            "it has the sheets {}; choose one with {}",
            phrase::list(found.iter().map(|page| &page.name), 30),
            phrase::choice(found.iter().map(|page| flag::SHEET.text(&page.name)))
        ),
    }
}

impl Page {
    fn read(workbook: &mut Workbook, name: String, awaits_calculation: bool) -> Result<Self> {
        let (mut uncomputed, mut zeros, mut has_computed) = (Vec::new(), Vec::new(), false);
        let mut range = if let Sheets::Xlsx(workbook) = workbook {
            let mut cells = Vec::new();
            let mut reader = match workbook.worksheet_cells_reader(&name) {
                Err(XlsxError::NotAWorksheet(_)) => return Ok(Self { name, range: Range::empty(), uncomputed }),
                reader => reader.map_err(damaged)?,
            };
            while let Some(record) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
                match record.value {
                    _ if record.formula.is_none() => {}
                    DataRef::Empty => uncomputed.push(record.pos),
                    DataRef::Float(0.0) | DataRef::Int(0) => zeros.push(record.pos),
                    _ => has_computed = true,
                }
                if record.value != DataRef::Empty {
                    cells.push(calamine::Cell::new(record.pos, Data::from(record.value)));
                }
            }
            Range::from_sparse(cells).map_err(|_| damaged("its cells lie too far apart"))?
        } else {
            workbook.worksheet_range(&name).map_err(damaged)?
        };
        // Some libraries write 0 in the place of every result.
        if awaits_calculation && !has_computed {
            uncomputed.append(&mut zeros);
        }
        let (top, left) = range.start().unwrap_or_default();
        let date = |(row, column, data): (usize, usize, &Data)| {
            let Data::DateTime(time) = data else { return None };
            Some(((top + row as u32, left + column as u32), Data::String(spelt(time))))
        };
        let dates: Vec<_> = range.used_cells().filter_map(date).collect();
        dates.into_iter().for_each(|(place, text)| range.set_value(place, text));
        Ok(Self { name, range, uncomputed })
    }
}

/// Whether the workbook asks to be calculated when it is opened, as those that a library wrote do.
fn awaits_calculation(bytes: &[u8]) -> bool {
    ["1", "true"].iter().any(|on| mentions(bytes, "xl/workbook.xml", &format!("fullCalcOnLoad=\"{on}\"")))
}

/// Whether the text is in any part of an xlsx file whose name starts so.
fn mentions(bytes: &[u8], part: &str, text: &str) -> bool {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return false };
    (0..archive.len()).any(|at| {
        let Some(mut file) = archive.by_index(at).ok().filter(|file| file.name_raw().starts_with(part.as_bytes()))
        else {
            return false;
        };
        let mut window = Vec::new();
        while (&mut file).take(1 << 16).read_to_end(&mut window).is_ok_and(|count| count > 0) {
            if memchr::memmem::find(&window, text.as_bytes()).is_some() {
                return true;
            }
            window.drain(..window.len().saturating_sub(text.len()));
        }
        false
    })
}

fn merged(workbook: &mut Workbook, name: &str) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(damaged),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(damaged),
        // The library does not report those of the other formats.
        Sheets::Xlsb(_) | Sheets::Ods(_) => Ok(Vec::new()),
    }
}

/// A date's serial number must not pass for a measurement: Excel makes dates of numbers such as 1.5.
fn spelt(time: &calamine::ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    match (hour, minute, second) {
        _ if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{}:{minute:02}:{second:02}", (24.0 * time.as_f64() + 1e-7).floor())
        }
        (0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        _ => format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
    }
}

fn cell(data: &Data) -> Cell<'_> {
    match data {
        Data::Empty => Cell::Empty,
        Data::Int(value) => Cell::Number(*value as f64),
        Data::Float(value) => Cell::Number(*value),
        Data::Bool(value) => Cell::Logical(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::Text(text),
        Data::Error(calamine::CellErrorType::NA) => Cell::Text("#N/A"),
        // Dates are text by now.
        Data::Error(_) | Data::DateTime(_) => Cell::Text("#ERROR"),
    }
}
