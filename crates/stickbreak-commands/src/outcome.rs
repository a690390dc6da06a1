//! What a command gives back.

use serde_json::Value;
use stickbreak::table::{Column, Table};

/// How a command that gave a result ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    /// All is well.
    #[default]
    Done,
    /// There are results, but the chains have not converged.
    NotConverged,
    /// The user stopped it, and what had been done was kept.
    Interrupted,
}

impl Status {
    /// The exit status.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Interrupted => 1,
            Self::NotConverged => 3,
        }
    }
}

/// One result in each of its forms.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// The result for people.
    pub text: String,
    /// The result for programs.
    pub json: Value,
    /// Tables by name, which R and Python turn into data frames.
    pub tables: Vec<(String, Table)>,
    /// Cautions: standard error on the command line, and warnings in R and Python.
    pub notes: Vec<String>,
    /// How it ended.
    pub status: Status,
}

impl Outcome {
    /// A result with no tables or notes.
    pub fn new(text: impl Into<String>, json: Value) -> Self {
        Self { text: text.into(), json, ..Self::default() }
    }

    /// Adds a table.
    pub fn with_table(mut self, name: impl Into<String>, table: Table) -> Self {
        self.tables.push((name.into(), table));
        self
    }

    /// Adds cautions.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

/// A table as an array with one object per row. A number that does not exist is null.
pub fn table_json(table: &Table) -> Value {
    let cell = |column: &Column, row: usize| match column {
        Column::Number(values) => Value::from(values[row]),
        Column::Integer(values) => Value::from(values[row]),
        Column::Text(values) => Value::from(values[row].as_str()),
    };
    (0..table.rows())
        .map(|row| table.columns().iter().map(|(name, column)| (name.clone(), cell(column, row))).collect::<Value>())
        .collect()
}
