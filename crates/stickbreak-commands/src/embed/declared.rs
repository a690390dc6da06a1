//! The commands and their options, as the command line declares them.
//!
//! R's and Python's functions are generated from these, and their arguments are checked against them. An option's
//! parser gives its type. Among options of text, the name of the value tells a column from a formula or a code.

use std::{any::TypeId, path::PathBuf};

use clap::{Arg, ArgAction, Subcommand};
use stickbreak::prior::AlphaPrior;

use crate::{Command, study::PlanSource};

/// What one value of an option is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// On or off.
    Switch,
    /// A whole number that is not negative.
    Count,
    /// Any number.
    Number,
    /// Exactly this many numbers.
    Numbers(usize),
    /// One of these words, each with its meaning.
    Choice(Vec<(String, String)>),
    /// The name of a column of the data: `COLUMN`.
    Column,
    /// The name of a column or an item, or a pattern: `NAMES`.
    Name,
    /// A model formula, or its right side: `FORMULA` or `TERMS`.
    Formula,
    /// Any other text, or a number that stands for its text.
    Text,
    /// A file that is read as a table, and so may be a data frame: a path that is the input, or a `FILE`.
    Table,
    /// Any other file or folder.
    Path,
    /// A prior on alpha.
    Prior,
    /// A study's file, or the tables that it would hold.
    Plan,
    /// A type with a notation of its own. Numbers stand for their text, with commas between them.
    Notation,
}

/// One option of a command.
#[derive(Debug, Clone)]
pub struct Declared {
    /// Its name, as in `max_draws`.
    pub name: String,
    /// What its values are.
    pub kind: Kind,
    /// Whether it takes any number of them.
    pub is_list: bool,
    /// Whether a caller must give it.
    pub is_required: bool,
    /// The declaration itself.
    pub flag: Arg,
}

/// Every command of the command line, ready to parse values that R or Python has already taken apart.
pub fn program() -> clap::Command {
    let adapt = |flag: Arg| {
        let Declared { kind, is_required, .. } = Declared::new(&flag);
        // A name or a code may hold a comma.
        let is_whole = matches!(kind, Kind::Column | Kind::Name | Kind::Text | Kind::Table | Kind::Path);
        let delimiter = flag.get_value_delimiter().filter(|_| !is_whole);
        flag.required(is_required).value_delimiter(delimiter)
    };
    Command::augment_subcommands(clap::Command::new("stickbreak").no_binary_name(true))
        .mut_subcommands(|command| command.mut_args(adapt))
}

/// The options of one command of the [`program`], in order.
pub fn options(command: &clap::Command) -> Vec<Declared> {
    command.get_arguments().map(Declared::new).collect()
}

impl Declared {
    fn new(flag: &Arg) -> Self {
        let name = flag.get_long().unwrap_or(flag.get_id().as_str()).replace('-', "_");
        Self {
            kind: kind(&name, flag),
            is_list: matches!(flag.get_action(), ArgAction::Append),
            // A result can stay in memory.
            is_required: flag.is_required_set() && name != "out",
            flag: flag.clone(),
            name,
        }
    }

    /// What stands for its value in the command line's help, as in `MEAN,VARIANCE`.
    pub fn value_name(&self) -> &str {
        value_name(&self.flag)
    }
}

fn value_name(flag: &Arg) -> &str {
    flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name)
}

fn kind(name: &str, flag: &Arg) -> Kind {
    if !flag.get_action().takes_values() {
        return Kind::Switch;
    }
    let choices = flag.get_possible_values();
    if !choices.is_empty() {
        let shown = choices.iter().filter(|choice| !choice.is_hide_set());
        let meaning = |choice: &clap::builder::PossibleValue| choice.get_help().map(ToString::to_string);
        return Kind::Choice(
            shown.map(|choice| (choice.get_name().into(), meaning(choice).unwrap_or_default())).collect(),
        );
    }
    let text = match value_name(flag) {
        "COLUMN" | "COLUMNS" => Kind::Column,
        "NAMES" => Kind::Name,
        "FORMULA" | "TERMS" => Kind::Formula,
        _ if name == "column" => Kind::Column,
        _ => Kind::Text,
    };
    let is_table = name == "file" || value_name(flag) == "FILE" && name != "out";
    let otherwise = if text == Kind::Formula { Kind::Formula } else { Kind::Notation };
    let kinds = [
        (TypeId::of::<usize>(), Kind::Count),
        (TypeId::of::<u64>(), Kind::Count),
        (TypeId::of::<u32>(), Kind::Count),
        (TypeId::of::<f64>(), Kind::Number),
        (TypeId::of::<[f64; 2]>(), Kind::Numbers(2)),
        (TypeId::of::<[f64; 3]>(), Kind::Numbers(3)),
        (TypeId::of::<[f64; 4]>(), Kind::Numbers(4)),
        (TypeId::of::<String>(), text),
        (TypeId::of::<PathBuf>(), if is_table { Kind::Table } else { Kind::Path }),
        (TypeId::of::<AlphaPrior>(), Kind::Prior),
        (TypeId::of::<stickbreak::posterior::sensitivity::Versus>(), Kind::Prior),
        (TypeId::of::<PlanSource>(), Kind::Plan),
    ];
    let parsed = flag.get_value_parser().type_id();
    kinds.into_iter().find(|(id, _)| parsed == *id).map_or(otherwise, |(_, kind)| kind)
}
