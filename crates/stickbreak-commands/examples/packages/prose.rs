//! The words of the help: an option's own, put into the caller's language, but for the few that mean something else
//! in a package.

use stickbreak::message::{Usage, Value};
use stickbreak_commands::embed::{
    Language::{self, Python, R},
    declared::{Declared, Kind},
};

use crate::function::Origin;

/// What a function's help says after its title.
pub fn details(command: &str, language: Language) -> &'static str {
    match (command, language) {
        ("irt", _) => {
            "The data have one row per person, or one row per answer. A column of categories is read by its labels, \
             never by its internal codes."
        }
        ("effects", R) => {
            "The data are estimates with their standard errors or variances, or counts of events. They may be a \
             table, vectors as in `sb_effects(yi, vi = vi)`, a formula as in `sb_effects(yi ~ 1, vi = vi, data = d)`, \
             or the result of metafor's `escalc()` or `rma()`."
        }
        ("effects", _) => {
            "The data are estimates with their standard errors or variances, or counts of events. They may be a \
             table, or vectors as in `effects(yi, vi=vi)`."
        }
        ("mixed", _) => "The formula may come first and the data second, as in lme4.",
        ("elicit", _) => {
            "Give one belief: `clusters`, `between`, `pmf`, `chi_square`, `uniform`, `rule` or `p_weight`."
        }
        ("score", _) => "The new units do not change the posterior. Items are matched by name.",
        ("resume", _) => "The draws equal those of one longer run. `draws` and `max_draws` count those already made.",
        ("report", _) => "The page works offline, and holds the findings, the figures and a methods paragraph.",
        ("sensitivity", _) => "The overview is the table `sensitivity`.",
        ("simulate", _) => "The tables are `data`, `truth` and, for a test, `true_items`.",
        ("study", _) => "The tables are `results`, `summary` and `ratios`, the same whatever runs the fits.",
        _ => "",
    }
}

/// The description of one argument.
pub fn help(command: &str, argument: &str, origin: &Origin, language: Language) -> String {
    let text = match (origin, command, argument, language) {
        (Origin::Prior, ..) => "A prior that was elicited or described earlier, in place of `alpha_prior`.",
        (Origin::Progress, ..) => "Whether to show progress (default: in an interactive session).",
        (Origin::Executor, ..) => {
            "A Dask client or any `concurrent.futures` executor, to run the fits (default: this process's threads)."
        }
        (_, _, "data", R) => "A data frame, a matrix, a vector, a named list of columns, or the path of a file.",
        (_, _, "data", _) => "A data frame, an array, a dictionary of columns, or the path of a file.",
        (_, _, "fit", _) => "A fit, or the path of a run folder.",
        (_, _, "x", _) => "A fit, the path of a run folder, a prior or a study.",
        (_, _, "plan", _) => "A TOML file, or the same tables by name.",
        (_, _, "key", _) => "The right answers to raw responses: in the items' order, by item, as a table or a file.",
        (_, _, "seed", R) => "The seed (default: from R's generator, so `set.seed()` repeats the result).",
        (_, _, "alpha_prior", R) => {
            "`c(shape, rate)` of a Gamma, `\"stirling-gamma:A,B\"` or `\"jeffreys\"` (default: `c(1, 3)`)."
        }
        (_, _, "alpha_prior", _) => {
            "`(shape, rate)` of a Gamma, `\"stirling-gamma:A,B\"` or `\"jeffreys\"` (default: `(1, 3)`)."
        }
        (_, "resume", "out", _) => {
            "A folder for the longer run (default: a run folder is updated in place, and a fit in memory is left as it \
             is)."
        }
        (_, "report", "out", R) => {
            "The HTML file to write. Without it, the page goes to a temporary file and, in an interactive session, is \
             opened."
        }
        (Origin::Declared(option), ..) => return declared_help(option, language),
    };
    text.to_owned()
}

fn declared_help(option: &Declared, language: Language) -> String {
    let own = option.flag.get_help().map(ToString::to_string).unwrap_or_default();
    let own = match own.split_once(" (default: ") {
        // A package writes nothing unasked.
        Some((start, _)) if option.name == "out" => start,
        _ => &own,
    };
    let own = own.replace("May be repeated", "One or a list");
    let mut text = own.split(' ').map(|word| translated(word, option, language)).collect::<Vec<_>>().join(" ");
    if let ([default], false) = (option.flag.get_default_values(), option.kind == Kind::Switch) {
        let default = default.to_string_lossy();
        let quote = if matches!(option.kind, Kind::Count | Kind::Number) { "" } else { "\"" };
        text += &format!(" (default: `{quote}{default}{quote}`)");
    }
    text = sentence(&text);
    match &option.kind {
        Kind::Numbers(_) => text += &format!(" Give `{}`.", vector(&option.value_name().to_lowercase(), language)),
        Kind::Choice(choices) => {
            choices.iter().for_each(|(word, meaning)| text += &sentence(&format!("\n`\"{word}\"`: {meaning}")))
        }
        Kind::Column if language == R => text += " Give its name, bare or quoted, its position, or its values.",
        Kind::Column => text += " Give its name, its position or its values.",
        Kind::Formula if language == R => text += " Give a formula, or its text.",
        _ => {}
    }
    text
}

fn sentence(text: &str) -> String {
    let text = text.trim_end_matches([':', ' ']);
    if text.ends_with('.') { text.to_owned() } else { format!("{text}.") }
}

/// A flag becomes an argument, and numbers with commas between them a vector.
fn translated(word: &str, option: &Declared, language: Language) -> String {
    let (bare, end) = word.split_at(word.trim_end_matches(['.', ',', ';', ':', ')']).len());
    let takes_several = option.is_list || matches!(option.kind, Kind::Numbers(_) | Kind::Prior | Kind::Notation);
    if let Some(flag) = bare.strip_prefix("--") {
        format!("`{}`{end}", identifier(&flag.replace('-', "_"), language))
    } else if takes_several && bare.contains(',') && bare.split(',').all(|part| part.parse::<f64>().is_ok()) {
        format!("`{}`{end}", vector(bare, language))
    } else {
        word.to_owned()
    }
}

fn vector(parts: &str, language: Language) -> String {
    format!("{}({})", if language == Python { "" } else { "c" }, parts.replace(',', ", "))
}

/// An option's name as messages give it, which keeps clear of the language's keywords.
pub fn identifier(name: &str, language: Language) -> String {
    Usage::option(name.to_owned(), Value::Unstated).spelt(language).trim_end_matches([' ', '=']).to_owned()
}

/// Lines that stay within a width. The first starts with `first`, and the others with `indent`.
pub fn wrapped<'a>(words: impl IntoIterator<Item = &'a str>, first: &str, indent: &str) -> String {
    const WIDTH: usize = 116;
    let (mut done, mut line, mut is_bare) = (String::new(), first.to_owned(), true);
    for word in words {
        if !is_bare && line.len() + 1 + word.len() > WIDTH {
            done += &std::mem::replace(&mut line, indent.to_owned());
            done += "\n";
        } else if !is_bare {
            line += " ";
        }
        line += word;
        is_bare = false;
    }
    done + &line
}

/// The same, for the items of a list with commas.
pub fn listed(items: &[String], first: &str, indent: &str) -> String {
    let marked: Vec<_> = (items.iter().enumerate())
        .map(|(place, item)| if place + 1 < items.len() { format!("{item},") } else { item.clone() })
        .collect();
    wrapped(marked.iter().map(String::as_str), first, indent)
}
