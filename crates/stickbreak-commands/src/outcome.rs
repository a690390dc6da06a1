//! What a command gives back.

use std::{io, sync::Arc};

use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::Value;
use stickbreak::{
    Message, message,
    table::{Column, Table},
};
use stickbreak_io::phrase;

use crate::{Page, Run};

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
    pub text: Message,
    /// The result for programs.
    pub json: Value,
    /// Tables by name, which R and Python turn into data frames.
    pub tables: Vec<(String, Table)>,
    /// The tables that [`Outcome::write_json`] adds to `json`. They can be too large to hold twice.
    pub tables_in_json: Vec<&'static str>,
    /// The table that is itself the result, as CSV. `text` is then a message about it.
    pub printed_table: Option<&'static str>,
    /// The run that was made or opened.
    pub run: Option<Arc<Run>>,
    /// The report, with its figures, if that is the result.
    pub page: Option<Page>,
    /// Cautions: standard error on the command line, and warnings in R and Python.
    pub notes: Vec<Message>,
    /// How it ended.
    pub status: Status,
}

impl Outcome {
    /// A result with no tables or notes.
    pub fn new(text: impl Into<Message>, json: Value) -> Self {
        Self { text: text.into(), json, ..Self::default() }
    }

    /// Adds a table.
    pub fn with_table(mut self, name: impl Into<String>, table: Table) -> Self {
        self.tables.push((name.into(), table));
        self
    }

    /// Adds a page, with each figure's layout under `figures` in the JSON and its data as the table of its name.
    pub fn with_figures(mut self, page: Page) -> Self {
        self.json["figures"] = serde_json::json!(page.figures().collect::<Vec<_>>());
        self.tables.retain(|(name, _)| page.figures().all(|figure| figure.name != *name));
        self.tables.extend(page.figures().map(|figure| (figure.name.clone(), figure.data.clone())));
        Self { page: Some(page), ..self }
    }

    /// Adds cautions.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item: Into<Message>>) -> Self {
        self.notes.extend(notes.into_iter().map(Into::into));
        self
    }

    /// Marks a result that rests on chains that have not converged, and names what failed.
    pub fn resting_on(mut self, run: &Run) -> Self {
        let failures = run.fit.failures();
        if !failures.is_empty() {
            self.status = Status::NotConverged;
            self.notes.push(message!(
                "The run on {} has not converged, so do not rely on these results; resume adds draws. What failed: {}.",
                run.input,
                phrase::list(failures.iter().map(|(variable, why)| format!("{variable} ({why})")), 8)
            ));
        }
        self
    }

    /// The table with this name.
    pub fn table(&self, wanted: &str) -> Option<&Table> {
        self.tables.iter().find(|(name, _)| name == wanted).map(|(_, table)| table)
    }

    /// Writes the result for programs.
    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        let mut serializer = serde_json::Serializer::pretty(&mut *out);
        match &self.json {
            Value::Object(fields) => {
                let mut map = serializer.serialize_map(None)?;
                fields.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
                for (name, table) in self.tables_in_json.iter().filter_map(|name| Some((name, self.table(name)?))) {
                    map.serialize_entry(name, &Rows(table))?;
                }
                map.end()?;
            }
            other => other.serialize(&mut serializer)?,
        }
        writeln!(out)
    }

    /// Writes the result for people. If that is a table, the text is left for the caller to show, and is returned.
    pub fn write_text(&self, out: &mut impl io::Write) -> io::Result<Option<&str>> {
        let text = self.text.trim_end_matches('\n');
        match self.printed_table.and_then(|name| self.table(name)) {
            Some(table) => stickbreak_io::write::csv(table, out).map(|()| Some(text)),
            None => writeln!(out, "{}", crate::text::printable(text)).map(|()| None),
        }
    }
}

struct Rows<'a>(&'a Table);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0.rows()).map(|row| Row(self.0, row)))
    }
}

struct Row<'a>(&'a Table, usize);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, column) in self.0.columns() {
            match column {
                Column::Number(values) => map.serialize_entry(name, &values[self.1])?,
                Column::Integer(values) => map.serialize_entry(name, &values[self.1])?,
                Column::Text(values) => map.serialize_entry(name, &values[self.1])?,
            }
        }
        map.end()
    }
}

/// A table as an array with one object per row. A number that does not exist is null.
pub fn table_json(table: &Table) -> Value {
    serde_json::json!(Rows(table))
}
