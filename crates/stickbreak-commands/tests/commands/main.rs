//! The commands, as R and Python call them.

mod banks;
mod memory;
mod mixed;
mod prior;
mod programme;
mod sensitivity;
mod study;

use serde_json::Value;
use stickbreak_commands::{Cell, Command, Context, Outcome, Result, Sheet};

fn run(request: Value) -> Result<Outcome> {
    Command::from_json(&request.to_string())?.run(&Context::new(&()))
}

/// A table from text with commas between its cells.
fn sheet(text: &str) -> Sheet {
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |at: usize| (rows[0][at].to_owned(), rows[1..].iter().map(|row| Cell::Text(row[at])).collect());
    Sheet::new((0..rows[0].len()).map(column).collect()).unwrap()
}

/// Runs a request with these tables lent under their names.
fn run_on(request: Value, tables: &[(&str, &str)]) -> Result<Outcome> {
    let context = tables.iter().fold(Context::new(&()), |context, (name, text)| context.with_sheet(name, sheet(text)));
    Command::from_json(&request.to_string())?.run(&context)
}

fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("it is refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
