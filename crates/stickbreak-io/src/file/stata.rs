//! Stata data files.

use std::io::Cursor;

use dta::stata::{
    dta::{
        dta_error::{DtaError, Result as Parsed},
        dta_reader::DtaReader,
        long_string_table::LongStringTable,
        record_reader::RecordReader,
        value::Value,
        value_label_table::ValueLabelTable,
    },
    stata_byte::StataByte,
    stata_double::StataDouble,
    stata_float::StataFloat,
    stata_int::StataInt,
    stata_long::StataLong,
    temporal::TemporalKind,
};

use super::typed;
use crate::{Cell, Error, Result, Sheet, cells::CellsBuilder, number};

const FORMAT: &str = "a Stata file";
/// From the start of 1960, where Stata counts from, to that of 1970.
const DAYS_TO_1970: f64 = 3653.0;

pub(super) fn parse(bytes: &[u8]) -> Result<Sheet> {
    typed::guarded(FORMAT, || read(bytes))
}

fn unsound(cause: DtaError) -> Error {
    typed::unsound(FORMAT, cause)
}

fn records(bytes: &[u8]) -> Parsed<RecordReader<Cursor<&[u8]>>> {
    let mut notes = DtaReader::new().from_reader(Cursor::new(bytes)).read_header()?.read_schema()?;
    notes.skip_to_end()?;
    notes.into_record_reader()
}

/// The long texts and the labels, which come after the rows that refer to them.
fn tables(bytes: &[u8]) -> Parsed<(LongStringTable, ValueLabelTable)> {
    let (mut texts, mut labels) = (LongStringTable::for_reading(), ValueLabelTable::new());
    let mut rows = records(bytes)?;
    rows.skip_to_end()?;
    let mut reader = rows.into_long_string_reader()?;
    reader.read_remaining_into(&mut texts)?;
    reader.into_value_label_reader()?.read_remaining_into(&mut labels)?;
    Ok((texts, labels))
}

fn read(bytes: &[u8]) -> Result<Sheet> {
    let mut reader = records(bytes).map_err(unsound)?;
    let (variables, encoding) = (reader.schema().variables().to_vec(), reader.encoding());
    typed::check_size(variables.len(), reader.header().observation_count().try_into().unwrap_or(i64::MAX))?;
    let (texts, labels) = tables(bytes).map_err(unsound)?;
    let mut columns: Vec<_> = variables
        .iter()
        .map(|variable| (CellsBuilder::default(), TemporalKind::from_format(variable.format())))
        .collect();
    while let Some(record) = reader.read_record().map_err(unsound)? {
        for (value, (cells, time)) in record.values().iter().zip(&mut columns) {
            match *value {
                Value::Byte(StataByte::Present(value)) => push(value.into(), *time, cells),
                Value::Int(StataInt::Present(value)) => push(value.into(), *time, cells),
                Value::Long(StataLong::Present(value)) => push(value.into(), *time, cells),
                Value::Float(StataFloat::Present(value)) => push(number::widened(value), *time, cells),
                Value::Double(StataDouble::Present(value)) => push(value, *time, cells),
                Value::Byte(StataByte::Missing(code))
                | Value::Int(StataInt::Missing(code))
                | Value::Long(StataLong::Missing(code))
                | Value::Float(StataFloat::Missing(code))
                | Value::Double(StataDouble::Missing(code)) => match &*code.to_string() {
                    "." => cells.push(Cell::Empty),
                    code => cells.push_missing(code),
                },
                Value::String(ref text) => cells.push(Cell::Text(text)),
                Value::LongStringRef(ref place) => {
                    let text = texts.get(place);
                    cells.push(Cell::Text(&text.as_ref().and_then(|text| text.data_str(encoding)).unwrap_or_default()));
                }
            }
        }
    }
    let columns = variables.iter().zip(columns).map(|(variable, (cells, _))| {
        let entries = labels.get(variable.value_label_name()).map_or(&[][..], |set| set.entries());
        let labels = entries.iter().map(|entry| (entry.value().into(), entry.label().to_owned()));
        (variable.name().to_owned(), cells.finish().with_value_labels(labels.collect()))
    });
    Sheet::new(columns.collect())
}

fn push(value: f64, time: Option<TemporalKind>, cells: &mut CellsBuilder) {
    let milliseconds = match time {
        Some(TemporalKind::Date) => value * 864e5,
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) => value,
        _ => return cells.push(Cell::Number(value)),
    };
    cells.push(Cell::Text(&typed::moment((milliseconds - DAYS_TO_1970 * 864e5) as i64, 1000)));
}
