//! The commands, as R and Python call them.

mod memory;
mod mixed;
mod prior;
mod sensitivity;
mod study;

use serde_json::Value;
use stickbreak_commands::{Command, Context, Outcome, Result};

fn run(request: Value) -> Result<Outcome> {
    Command::from_json(&request.to_string())?.run(&Context::new(&()))
}
