//! The order of the flags in `--help`.

use clap::{Arg, Command};

const FITS: [&str; 4] = ["irt", "effects", "mixed", "density"];

/// What most fits are given, in the order in which a user thinks of it.
const COMMON: [&str; 15] = [
    "formula",
    "family",
    "column",
    "model",
    "items",
    "key",
    "measure",
    "unit",
    "group",
    "covariates",
    "clusters",
    "population",
    "cut",
    "seed",
    "out",
];

/// Clap prints the flags that have no heading first, so the common ones lose theirs and the others gain one.
pub fn with_common_flags_first(program: Command) -> Command {
    let place = |flag: Arg| match COMMON.iter().position(|&name| flag.get_long() == Some(name)) {
        Some(position) => flag.help_heading(None).display_order(position),
        None if flag.get_help_heading().is_none() && !flag.is_positional() => flag.help_heading("Other options"),
        None => flag,
    };
    FITS.iter().fold(program, |program, fit| program.mut_subcommand(fit, |command| command.mut_args(place)))
}
