//! The command line: flags in; text, a progress bar and an exit status out.

mod help;
mod terminal;

use std::{
    ffi::OsString,
    io::{self, Write},
};

use clap::{CommandFactory, FromArgMatches, Parser};
use stickbreak_commands::{Command, Context, Error, Outcome, Result, text};

use terminal::Terminal;

/// Dirichlet-process mixtures for tests, trials and samples
#[derive(Parser)]
#[command(name = "stickbreak", bin_name = "stickbreak", version, max_term_width = 120)]
#[command(after_help = "Exit status: 0 done; 2 the input or the request is wrong; 3 not converged; 1 anything else.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 1000)]
    json: bool,
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let matches = help::with_common_flags_first(Arguments::command()).try_get_matches_from(arguments);
    let arguments = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => arguments,
        Err(usage) => return if unless_closed(usage.print()).is_ok() { usage.exit_code() as u8 } else { 1 },
    };
    execute(arguments).unwrap_or_else(|error| {
        tell(&format!("error: {error}"));
        error.exit_code()
    })
}

fn execute(arguments: Arguments) -> Result<u8> {
    let outcome = {
        let terminal = Terminal::new();
        let mut context = Context::new(&terminal);
        context.saves_by_default = true;
        arguments.command.run(&context)?
    };
    let printed = unless_closed(print(&outcome, arguments.json));
    outcome.notes.iter().for_each(|note| tell(&format!("warning: {note}")));
    printed.map_err(|cause| Error::Failed(format!("cannot write to standard output: {cause}")))?;
    Ok(outcome.status.exit_code())
}

/// A reader that closes the pipe, as `head` does, has had all that it wants.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|cause| if cause.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })
}

fn print(outcome: &Outcome, as_json: bool) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if as_json {
        outcome.write_json(&mut out)?;
    } else if let Some(message) = outcome.write_text(&mut out)? {
        tell(message);
    }
    out.flush()
}

/// Writes to standard error. If that fails too, nobody is left to tell.
fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{}", text::printable(message));
}
