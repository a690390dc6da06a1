//! Parquet, a column at a time.

use parquet::{
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::{ParquetError, Result as Parsed},
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
    schema::types::ColumnDescPtr,
};
use stickbreak::{message, require};

use crate::{
    Cell, Error, Result, Sheet,
    cells::CellsBuilder,
    sheet::{COLUMNS, ROWS},
};

pub(super) fn parse(bytes: Vec<u8>) -> Result<Sheet> {
    // The library panics on some damaged files and rare types.
    std::panic::catch_unwind(|| read(bytes)).unwrap_or_else(|_| Err(unsound("it cannot be decoded")))
}

fn unsound(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(message!("it is not Parquet that can be read here: {cause}"))
}

fn read(bytes: Vec<u8>) -> Result<Sheet> {
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(unsound)?;
    let (schema, rows) = (file.metadata().file_metadata().schema_descr(), file.metadata().file_metadata().num_rows());
    require!(schema.num_columns() <= COLUMNS, "it has {} columns; the limit is {COLUMNS}", schema.num_columns());
    require!((0..=ROWS as i64).contains(&rows), "it has {rows} rows; the limit is {ROWS}");
    let mut columns = Vec::new();
    for (position, kind) in schema.columns().iter().enumerate() {
        let mut cells = CellsBuilder::default();
        if kind.max_rep_level() > 0 {
            (0..rows).for_each(|_| cells.push(Cell::Text("(a list)")));
        } else {
            for group in 0..file.num_row_groups() {
                let reader = file.get_row_group(group).and_then(|group| group.get_column_reader(position));
                reader.and_then(|reader| gather(reader, kind, &mut cells)).map_err(unsound)?;
            }
        }
        columns.push((kind.path().string(), cells.finish()));
    }
    Sheet::new(columns)
}

fn gather(reader: ColumnReader, kind: &ColumnDescPtr, cells: &mut CellsBuilder) -> Parsed<()> {
    use ColumnReader::*;
    match reader {
        BoolColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::Bool(value))),
        Int32ColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::convert_int32(kind, value))),
        Int64ColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::convert_int64(kind, value))),
        Int96ColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::convert_int96(kind, value))),
        FloatColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::Float(value))),
        DoubleColumnReader(reader) => drain(reader, kind, cells, |value| Ok(Field::Double(value))),
        ByteArrayColumnReader(reader) => drain(reader, kind, cells, |value| Field::convert_byte_array(kind, value)),
        FixedLenByteArrayColumnReader(reader) => {
            drain(reader, kind, cells, |value| Field::convert_byte_array(kind, value.into()))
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
        Field::Int(value) => cells.push(Cell::Number(value.into())),
        // A longer identifier would lose digits as a real number.
        Field::Long(value) if value.unsigned_abs() < 1 << 53 => cells.push(Cell::Number(value as f64)),
        Field::Float(value) => cells.push(Cell::Number(crate::number::widened(value))),
        Field::Double(value) => cells.push(Cell::Number(value)),
        Field::Str(text) => cells.push(Cell::Text(&text)),
        other => cells.push(Cell::Text(&other.to_string())),
    }
}
