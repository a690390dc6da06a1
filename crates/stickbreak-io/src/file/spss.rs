//! SPSS data files.

use std::{collections::BTreeSet, io::Cursor};

use ambers::{MissingSpec, Value};
use arrow::{
    array::{Array, AsArray},
    datatypes::{DataType, Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType},
};

use super::typed;
use crate::{Cell, Result, Sheet, cells::CellsBuilder};

const FORMAT: &str = "an SPSS file";

pub(super) fn parse(bytes: &[u8]) -> Result<Sheet> {
    typed::guarded(FORMAT, || read(bytes))
}

fn read(bytes: &[u8]) -> Result<Sheet> {
    let unsound = |cause| typed::unsound(FORMAT, cause);
    let mut scanner = ambers::scan_sav_from_reader(Cursor::new(bytes), 4096).map_err(unsound)?;
    let (metadata, schema) = (scanner.metadata().clone(), scanner.schema());
    let names = &metadata.variable_names;
    typed::check_size(names.len(), metadata.number_rows.unwrap_or(0))?;
    let declared = |name: &str| metadata.variable_missing_values.get(name).map_or(&[][..], Vec::as_slice);
    let mut builders: Vec<_> = names.iter().map(|_| CellsBuilder::default()).collect();
    while let Some(batch) = scanner.next_batch().map_err(unsound)? {
        for ((array, cells), name) in batch.columns().iter().zip(&mut builders).zip(names) {
            gather(array, declared(name), cells);
        }
    }
    if metadata.number_rows.is_some_and(|rows| rows != scanner.rows_read() as i64) {
        return Err(typed::unsound(FORMAT, "it is cut short"));
    }
    let column = |(name, cells): (&String, CellsBuilder)| {
        let labels = metadata.variable_value_labels.get(name).into_iter().flatten();
        let labels = labels.filter_map(|(value, label)| match *value {
            Value::Numeric(code) if !is_declared(Cell::Number(code), declared(name)) => Some((code, label.clone())),
            _ => None,
        });
        (name.clone(), cells.finish().with_value_labels(labels.collect()))
    };
    let mut sheet = Sheet::new(names.iter().zip(builders).map(column).collect())?;
    let levels = sheet.columns().flat_map(|column| sheet.cells(column).levels());
    let codes: BTreeSet<String> = levels.filter_map(|cell| Some(cell.declared_code()?.to_owned())).collect();
    sheet.facts.extend(typed::fact("Codes that the file declares to be missing", &Vec::from_iter(codes)));
    let durations = schema.fields().iter().filter(|field| matches!(field.data_type(), DataType::Duration(_)));
    sheet.facts.extend(typed::fact("Read as seconds", &durations.map(|field| field.name()).collect::<Vec<_>>()));
    Ok(sheet)
}

fn is_declared(cell: Cell, declared: &[MissingSpec]) -> bool {
    declared.iter().any(|missing| match (missing, cell) {
        (MissingSpec::Value(code), Cell::Number(value)) => value == *code,
        (MissingSpec::Range { lo, hi }, Cell::Number(value)) => (*lo..=*hi).contains(&value),
        (MissingSpec::StringValue(code), Cell::Text(text)) => text.trim() == code.trim(),
        _ => false,
    })
}

fn gather(array: &dyn Array, declared: &[MissingSpec], cells: &mut CellsBuilder) {
    let mut push =
        |cell| if is_declared(cell, declared) { cells.push_missing(&cell.label()) } else { cells.push(cell) };
    if let Some(numbers) = array.as_primitive_opt::<Float64Type>() {
        numbers.iter().for_each(|value| push(value.map_or(Cell::Empty, Cell::Number)));
    } else if let Some(texts) = array.as_string_view_opt() {
        texts.iter().for_each(|text| push(text.map_or(Cell::Empty, Cell::Text)));
    } else if let Some(spans) = array.as_primitive_opt::<DurationMicrosecondType>() {
        spans.iter().for_each(|span| push(span.map_or(Cell::Empty, |span| Cell::Number(span as f64 / 1e6))));
    } else if let Some(days) = array.as_primitive_opt::<Date32Type>() {
        let date = |day| typed::moment(i64::from(day) * 86_400, 1);
        days.iter().for_each(|day| cells.push(Cell::Text(&day.map(date).unwrap_or_default())));
    } else {
        let times = array.as_primitive::<TimestampMicrosecondType>();
        let moment = |time| typed::moment(time, 1_000_000);
        times.iter().for_each(|time| cells.push(Cell::Text(&time.map(moment).unwrap_or_default())));
    }
}
