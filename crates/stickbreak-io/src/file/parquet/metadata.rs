//! What Arrow, pandas and Polars note in a Parquet file's metadata, because Parquet has no type for it.

use base64::{Engine, prelude::BASE64_STANDARD};
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef, planus::ReadAsRoot};
use serde::Deserialize;

/// What a column is, beyond its type in Parquet.
pub(super) enum Note {
    /// A span of time, with this many ticks in a second.
    Duration(f64),
    /// A factor whose levels are the column's dictionary.
    Factor { is_ordered: bool },
    /// An ordered factor with these levels.
    Levels(Vec<String>),
}

/// The index of a pandas data frame, or one level of it.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Index {
    Column(String),
    Range { name: serde_json::Value, start: i64, step: i64 },
}

fn entry<'a>(file: &'a FileMetaData, key: &str) -> Option<&'a str> {
    file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
}

/// The index, if it has one level.
pub(super) fn index(file: &FileMetaData) -> Option<Index> {
    #[derive(Deserialize)]
    struct Pandas {
        index_columns: [Index; 1],
    }
    let Pandas { index_columns: [index] } = serde_json::from_str(entry(file, "pandas")?).ok()?;
    Some(index)
}

/// The notes, by the names of their columns.
pub(super) fn notes(file: &FileMetaData) -> Option<hashbrown::HashMap<String, Note>> {
    let bytes = BASE64_STANDARD.decode(entry(file, "ARROW:schema")?).ok()?;
    // The message follows its length, which newer writers precede with four bytes of ones.
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
    let MessageHeaderRef::Schema(schema) = MessageRef::read_as_root(message).ok()?.header().ok()?? else { return None };
    // Other writers fill a dictionary in the order in which its values first appear.
    let keeps_levels = file.created_by().is_some_and(|writer| writer.starts_with("parquet-cpp"));
    let named = |field: FieldRef| Some((field.name().ok()??.to_owned(), note(field, keeps_levels)?));
    Some(schema.fields().ok()??.iter().flatten().filter_map(named).collect())
}

fn note(field: FieldRef, keeps_levels: bool) -> Option<Note> {
    if let Ok(Some(TypeRef::Duration(duration))) = field.type_() {
        return Some(Note::Duration(match duration.unit().ok()? {
            TimeUnit::Second => 1.0,
            TimeUnit::Millisecond => 1e3,
            TimeUnit::Microsecond => 1e6,
            TimeUnit::Nanosecond => 1e9,
        }));
    }
    let mut entries = field.custom_metadata().ok()?.into_iter().flatten().flatten();
    if let Some(entry) =
        entries.find(|entry| entry.key().is_ok_and(|key| key.is_some_and(|key| key.starts_with("_PL_ENUM_VALUES"))))
    {
        return polars_levels(entry.value().ok()??).map(Note::Levels);
    }
    let is_ordered = field.dictionary().ok()??.is_ordered().ok()?;
    keeps_levels.then_some(Note::Factor { is_ordered })
}

/// Each level is its length in bytes, a semicolon and its text.
fn polars_levels(mut text: &str) -> Option<Vec<String>> {
    let mut levels = Vec::new();
    while let Some((length, rest)) = text.split_once(';') {
        let level;
        (level, text) = rest.split_at_checked(length.parse().ok()?)?;
        levels.push(level.to_owned());
    }
    Some(levels)
}
