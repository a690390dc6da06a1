//! The R functions, and their help pages.

use stickbreak_commands::embed::declared::Kind;

use crate::{
    NOTICE,
    function::{Argument, Function, Origin, Returns},
    prose::{listed, wrapped},
};

/// `R CMD check` wants the lines of a usage to be short.
const USAGE_WIDTH: usize = 88;

pub fn source(functions: &[Function]) -> String {
    let definition = |function: &Function| {
        let start = format!("sb_{} <- function(", function.name);
        let signature = listed(&parameters(function), &start, &" ".repeat(start.len()));
        let (runner, name) = (function.returns.runner(), &function.name);
        format!("\n{signature}) {{\n  options <- arguments({name:?})\n  {runner}({name:?}, options)\n}}\n")
    };
    let roles = |function: &Function| {
        let role = |(role, names): (&str, Vec<&str>)| {
            let names: Vec<_> = names.iter().map(|name| format!("{name:?}")).collect();
            listed(&names, &format!("    {role} = c("), "      ") + ")"
        };
        let roles: Vec<_> = function.roles().into_iter().map(role).collect();
        format!("  {} = list(\n{}\n  )", function.name, roles.join(",\n"))
    };
    format!(
        "# {NOTICE}\n{}\nROLES <- list(\n{}\n)\n",
        functions.iter().map(definition).collect::<String>(),
        functions.iter().map(roles).collect::<Vec<_>>().join(",\n")
    )
}

/// After the dots, an argument needs its whole name, so a new option cannot change what a call means.
fn parameters(function: &Function) -> Vec<String> {
    let parameter = |argument: &Argument| match &argument.origin {
        _ if argument.is_required() => argument.name.clone(),
        Origin::Progress => "progress = interactive()".into(),
        Origin::Declared(option) if option.kind == Kind::Switch => format!("{} = FALSE", argument.name),
        _ => format!("{} = NULL", argument.name),
    };
    let mut parameters: Vec<_> = function.arguments.iter().map(parameter).collect();
    if function.positional < parameters.len() {
        parameters.insert(function.positional, "...".into());
    }
    parameters
}

pub fn page(function: &Function, example: Option<&str>) -> String {
    let Function { name, title, details, returns, arguments, positional } = function;
    let item = |name: &str, help: &str| {
        let lines: Vec<_> = help.lines().map(|line| wrapped(marked_up(line).split(' '), "", "")).collect();
        format!("\\item{{{name}}}{{{}}}\n", lines.join("\\cr\n"))
    };
    let mut items: Vec<_> = arguments.iter().map(|argument| item(&argument.name, &argument.help)).collect();
    if *positional < items.len() {
        items.insert(*positional, item("...", "Nothing. The arguments after these need their whole names."));
    }
    let mut usage = vec![format!("sb_{name}(")];
    for parameter in parameters(function) {
        match usage.last_mut() {
            Some(line) if line.ends_with('(') => *line += &parameter,
            Some(line) if line.len() + parameter.len() + 3 <= USAGE_WIDTH => *line += &format!(", {parameter}"),
            _ => usage.push(format!("  {parameter}")),
        }
    }
    let value = match returns {
        Returns::Fit => r"A fit: see \link{sb_fit}.",
        Returns::Prior => {
            "A list of class \\code{sb_prior}, which a fit takes as \\code{prior}. It holds \\code{prior}, the family \
             and parameters;\n\\code{clusters} and \\code{weights}, what they imply; \\code{methods}, a paragraph for \
             a paper; and any tables\nthat were asked for."
        }
        Returns::Scores => r"A data frame like \code{fit$units}.",
        Returns::Report => "The page's path, invisibly.",
        Returns::Study | Returns::Result => "A list of data frames and single values, which prints as a summary.",
    };
    let description = wrapped(marked_up(format!("{title}. {details}").trim_end()).split(' '), "", "");
    let example = example.map_or(String::new(), |code| format!("\\examples{{\n{}}}\n", escaped(code, &['\\', '%'])));
    format!(
        "% {NOTICE}\n\\name{{sb_{name}}}\n\\alias{{sb_{name}}}\n\\title{{{}}}\n\\description{{\n{description}\n}}\n\
         \\usage{{\n{})\n}}\n\\arguments{{\n{}}}\n\\value{{\n{value}\n}}\n{example}",
        marked_up(title),
        usage.join(",\n"),
        items.concat()
    )
}

/// Text with code between backticks, as Rd.
fn marked_up(text: &str) -> String {
    let part = |(place, part)| {
        let part = escaped(part, &['\\', '%', '{', '}']);
        if place % 2 == 1 { format!("\\verb{{{part}}}") } else { part }
    };
    text.split('`').enumerate().map(part).collect()
}

fn escaped(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|letter| special.contains(&letter).then_some('\\').into_iter().chain([letter])).collect()
}
