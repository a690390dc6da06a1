//! Tables in, and run folders out and back.
//!
//! A file, or columns from R or Python, becomes a [`Sheet`], and a sheet becomes a [`Reading`] of checked data.

mod access;
pub mod anchors;
pub mod background;
mod cells;
pub mod effects;
mod error;
pub mod file;
mod identity;
mod measurements;
pub mod mixed;
mod number;
pub mod phrase;
pub mod responses;
pub mod run;
mod sheet;
mod spelling;
pub mod structure;
pub mod values;
pub mod write;

use serde::{Deserialize, Serialize};
use stickbreak::{
    Message,
    data::{Dataset, measure::Measure},
    posterior::checks::Grouping,
};

pub use cells::{Cell, Cells};
pub use error::{Error, Result};
pub use measurements::Places;
pub use number::Mark;
pub use sheet::{Sheet, select};

/// Checked data, and how they were got from a sheet.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    /// The data.
    pub data: Dataset,
    /// What the user should know about them.
    pub account: Account,
}

/// How a sheet was read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// Which rows and columns were used for what, a sentence each.
    pub facts: Vec<String>,
    /// Whatever looks wrong but did not stop the reading.
    #[serde(with = "stickbreak::message::stored")]
    pub cautions: Vec<Message>,
    /// How the answers to a test were scored.
    pub scoring: responses::Scoring,
    /// The identifier's column, if the user named it.
    pub id: Option<String>,
    /// The columns that were left out. New data may have them too.
    pub unused: Vec<String>,
    /// What the effects measure, if that is known.
    pub measure: Option<Measure>,
    /// The columns whose values the rows of a unit of effects share.
    pub unit: Vec<String>,
    /// The column of offsets.
    pub offset: Option<String>,
    /// The unused columns that could group the units. A run keeps them in a file of their own.
    #[serde(skip)]
    pub groupings: Vec<Grouping>,
}

/// Options that every kind of data takes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct CommonColumns {
    /// The column that identifies each unit, or several with commas between them (default: recognised by its name)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub id: Option<String>,
    /// Codes that mean no value, beside an empty cell, NA, NaN and a full stop
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true))]
    pub missing: Vec<String>,
    /// The decimal mark, where numbers such as 1,234 leave it in doubt
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK"))]
    pub decimal: Option<Mark>,
}

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::Invalid(stickbreak::message!($($message)+)))
    };
}
pub(crate) use refuse;

impl Account {
    fn leave_out<'a>(&mut self, columns: impl Iterator<Item = &'a str>) {
        self.unused = columns.map(str::to_owned).collect();
        if !self.unused.is_empty() {
            self.facts.push(format!("Columns not used: {}.", phrase::list(&self.unused, 30)));
        }
    }
}
