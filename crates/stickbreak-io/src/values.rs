//! One column of values that are observed directly.

use stickbreak::{data::Kind, flag};

use crate::{
    CommonColumns, Reading, Result, Sheet,
    measurements::{self, Design, Measured, Plan},
    number::{self, Numbers},
    phrase, refuse,
};

/// Reads the named column, or else the only one that holds numbers and is no identifier.
pub fn read(sheet: &Sheet, options: &CommonColumns, column: Option<&str>) -> Result<Reading> {
    read_with(sheet, options, column, Plan::New(&Design::default()))
}

/// The same with groups, whose column is not taken for the values.
pub fn read_with(sheet: &Sheet, options: &CommonColumns, column: Option<&str>, plan: Plan) -> Result<Reading> {
    let sheet = &*sheet.of_units(options, &[])?;
    let group = match plan {
        Plan::New(design) => design.group.as_ref(),
        Plan::Fitted(fitted, _) => fitted.structure.groups.as_ref().map(|groups| &groups.column),
    };
    let group = group.and_then(|name| sheet.named(name, flag::GROUP).ok());
    let column = match column {
        Some(name) => sheet.named(name, flag::COLUMN)?,
        None => only_column(sheet, options, group)?,
    };
    let values = Numbers::new(sheet, &[column], options).column(column)?;
    let fact = format!("Values: {}.", sheet.name(column));
    Measured::new(Kind::Values, vec![column], values, fact).into_reading(sheet, options, plan)
}

fn only_column(sheet: &Sheet, options: &CommonColumns, group: Option<usize>) -> Result<usize> {
    if sheet.columns().len() == 1 {
        return Ok(0);
    }
    let labels = [measurements::identifier(sheet, options, &[])?, sheet.row_names(), group];
    let others: Vec<usize> = sheet
        .columns()
        .filter(|&column| !labels.contains(&Some(column)) && !sheet.id_parts.contains(&column))
        .collect();
    // An empty column could be the one that was meant, so it keeps another from being taken in its place.
    let may_be_numeric = |&column: &usize| {
        let mut cells = sheet.cells(column).levels();
        cells.clone().all(|cell| cell.is_missing())
            || cells.any(|cell| !cell.is_missing() && !number::is_date(cell) && cell.label().contains(char::is_numeric))
    };
    let is_numeric = |column: &usize| sheet.cells(*column).levels().any(|cell| number::lenient(cell).is_some());

    match (&others[..], &others.iter().copied().filter(may_be_numeric).collect::<Vec<_>>()[..]) {
        (&[column], _) | (_, &[column]) => Ok(column),
        (_, several) if !several.iter().any(is_numeric) => {
            refuse!("no column holds numbers; the columns are {}", sheet.listing())
        }
        (_, several) => refuse!(
            "the values could be in any of the columns {}; choose one with {}",
            phrase::list(several.iter().map(|&column| sheet.name(column)), 30),
            phrase::choice(
                several.iter().filter(|column| is_numeric(column)).map(|&column| flag::COLUMN.text(sheet.name(column)))
            )
        ),
    }
}
