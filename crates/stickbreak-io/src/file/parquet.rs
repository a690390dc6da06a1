//! Parquet, a column at a time.

mod metadata;

use parquet::{
    basic::{LogicalType, TimeUnit, Type},
    column::{
        page::Page,
        reader::{ColumnReader, ColumnReaderImpl},
    },
    data_type::DataType,
    errors::{ParquetError, Result as Parsed},
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
    schema::types::ColumnDescPtr,
};

use super::typed;
use crate::{Cell, Cells, Result, Sheet, cells::CellsBuilder, number};
use metadata::{Index, Note};

const FORMAT: &str = "Parquet";

pub(super) fn parse(bytes: Vec<u8>) -> Result<Sheet> {
    typed::guarded(FORMAT, || read(bytes))
}

fn read(bytes: Vec<u8>) -> Result<Sheet> {
    let unsound = |cause| typed::unsound(FORMAT, cause);
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(unsound)?;
    let about = file.metadata().file_metadata();
    let (schema, rows) = (about.schema_descr(), about.num_rows());
    typed::check_size(schema.num_columns(), rows)?;
    let notes = metadata::notes(about).unwrap_or_default();
    let (mut columns, mut durations) = (Vec::new(), Vec::new());
    for (position, kind) in schema.columns().iter().enumerate() {
        let name = kind.path().string();
        let cells = match kind.max_rep_level() {
            0 => column(&file, position, kind, notes.get(&name)).map_err(unsound)?,
            _ => (0..rows).map(|_| Cell::Text("(a list)")).collect(),
        };
        durations.extend(matches!(notes.get(&name), Some(Note::Duration(_))).then(|| name.clone()));
        columns.push((name, cells));
    }
    let index = match metadata::index(about) {
        Some(Index::Column(name)) => Some(name),
        // The default index only counts the rows.
        None | Some(Index::Range { name: serde_json::Value::Null, start: 0, step: 1 }) => None,
        Some(Index::Range { name, start, step }) => {
            let name = name.as_str().unwrap_or("__index_level_0__").to_owned();
            let mut cells = CellsBuilder::default();
            let rows = columns.first().map_or(0, |(_, cells)| cells.rows() as i64);
            (0..rows).for_each(|row| push(Field::Long(start.wrapping_add(step.wrapping_mul(row))), &mut cells));
            // The frame may have kept the column from which its index was made.
            if columns.iter().all(|(other, _)| *other != name) {
                columns.push((name.clone(), cells.finish()));
            }
            Some(name)
        }
    };
    let mut sheet = Sheet::new(columns)?;
    let index = index.filter(|name| !name.starts_with("__index_level_"));
    sheet.index = sheet.columns().find(|&column| Some(sheet.name(column)) == index.as_deref());
    sheet.facts.extend(typed::fact("Read as seconds", &durations));
    Ok(sheet)
}

fn column(file: &dyn FileReader, position: usize, kind: &ColumnDescPtr, note: Option<&Note>) -> Parsed<Cells> {
    let mut cells = CellsBuilder::default();
    for group in 0..file.num_row_groups() {
        gather(file.get_row_group(group)?.get_column_reader(position)?, kind, note, &mut cells)?;
    }
    let cells = cells.finish();
    Ok(match note {
        Some(Note::Levels(levels)) => cells.with_levels(levels.clone(), true),
        // Arrow keeps the levels of text alone. A factor of numbers is saved as its numbers.
        Some(&Note::Factor { is_ordered }) if kind.physical_type() == Type::BYTE_ARRAY && cells.rows() > 0 => {
            cells.with_levels(dictionary(file, position)?, is_ordered)
        }
        _ => cells,
    })
}

/// The entries of a column's first dictionary, each of which is its length in four bytes and then its text.
fn dictionary(file: &dyn FileReader, position: usize) -> Parsed<Vec<String>> {
    let page = file.get_row_group(0)?.get_column_page_reader(position)?.get_next_page()?;
    let Some(Page::DictionaryPage { buf, .. }) = page else { return Ok(Vec::new()) };
    let (mut rest, mut levels) = (&buf[..], Vec::new());
    while let Some((length, tail)) = rest.split_first_chunk()
        && let Some((level, tail)) = tail.split_at_checked(u32::from_le_bytes(*length) as usize)
    {
        levels.push(String::from_utf8_lossy(level).into_owned());
        rest = tail;
    }
    Ok(levels)
}

fn gather(reader: ColumnReader, kind: &ColumnDescPtr, note: Option<&Note>, cells: &mut CellsBuilder) -> Parsed<()> {
    use ColumnReader::*;
    let per_second = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => 1_000_000_000,
    };
    let long = |value: i64| match (note, kind.logical_type_ref()) {
        (Some(Note::Duration(per_second)), _) => Field::Double(value as f64 / per_second),
        (_, Some(LogicalType::Timestamp(time))) => Field::Str(typed::moment(value, per_second(&time.unit))),
        (_, Some(LogicalType::Time(time))) => Field::TimeMicros(value * 1_000 / (per_second(&time.unit) / 1_000)),
        _ => Field::convert_int64(kind, value),
    };
    let is_uuid = kind.logical_type_ref() == Some(&LogicalType::Uuid);
    match reader {
        BoolColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::Bool(value))),
        Int32ColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::convert_int32(kind, value))),
        Int64ColumnReader(reader) => drain(reader, kind, cells, |value| Ok(long(value))),
        Int96ColumnReader(reader) => {
            drain(reader, kind, cells, |value| Ok(Field::Str(typed::moment(value.to_millis(), 1_000))))
        }
        FloatColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::Float(value))),
        DoubleColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::Double(value))),
        ByteArrayColumnReader(reader) => drain(reader, kind, cells, |value| Field::convert_byte_array(kind, value)),
        FixedLenByteArrayColumnReader(reader) => {
            drain(reader, kind, cells, |value| match uuid::Uuid::from_slice(value.data()) {
                Ok(uuid) if is_uuid => Ok(Field::Str(uuid.to_string())),
                _ => Field::convert_byte_array(kind, value.into()),
            })
        }
    }
}

fn drain<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    kind: &ColumnDescPtr,
    cells: &mut CellsBuilder,
    field: impl Fn(T::T) -> Parsed<Field>,
) -> Parsed<()> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    loop {
        levels.clear();
        let (rows, ..) = reader.read_records(1 << 14, Some(&mut levels), None, &mut values)?;
        if rows == 0 {
            return Ok(());
        }
        let mut values = values.drain(..);
        for row in 0..rows {
            if levels.get(row).is_some_and(|&level| level < kind.max_def_level()) {
                cells.push(Cell::Empty);
            } else {
                push(field(values.next().ok_or(ParquetError::EOF("a column ends early".into()))?)?, cells);
            }
        }
    }
}

fn push(field: Field, cells: &mut CellsBuilder) {
    match field {
        Field::Null => cells.push(Cell::Empty),
        Field::Bool(value) => cells.push(Cell::Logical(value)),
        Field::Byte(value) => cells.push(Cell::Number(value.into())),
        Field::Int(value) => cells.push(Cell::Number(value.into())),
        // A longer identifier would lose digits as a real number.
        Field::Long(value) if value.unsigned_abs() < 1 << 53 => cells.push(Cell::Number(value as f64)),
        Field::Float(value) => cells.push(Cell::Number(number::widened(value))),
        Field::Double(value) => cells.push(Cell::Number(value)),
        Field::Str(text) => cells.push(Cell::Text(&text)),
        // The library writes a point even where no fraction follows.
        Field::Decimal(_) => cells.push(Cell::Text(field.to_string().trim_end_matches('0').trim_end_matches('.'))),
        Field::Bytes(bytes) => match bytes.as_utf8() {
            Ok(text) if !text.contains(char::is_control) => cells.push(Cell::Text(text)),
            _ => cells
                .push(Cell::Text(&bytes.data().iter().fold("0x".to_owned(), |text, byte| format!("{text}{byte:02x}")))),
        },
        other => cells.push(Cell::Text(&other.to_string())),
    }
}
