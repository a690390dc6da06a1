//! The Python module.

use stickbreak_commands::embed::{
    Language::Python,
    declared::{Declared, Kind},
};

use crate::{
    NOTICE,
    function::{Argument, Function, Origin, Returns},
    prose::{identifier, listed, wrapped},
};

const IMPORTS: &str = "from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from ._fit import Fit
from ._priors import Prior, Versus
from ._result import Result
from ._runners import run_fit, run_prior, run_report, run_result, run_scores
from ._studies import run_study
from ._types import AlphaPrior, Codes, Column, Data, Names, Notation, Numbers, Path, Paths, Terms

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd
    from distributed import Client";

pub fn module(functions: &[Function]) -> String {
    let names: Vec<_> = functions.iter().map(|function| format!("{:?}", function.name)).collect();
    let definitions: String = functions.iter().map(definition).collect();
    format!(
        "\"\"\"{NOTICE}\"\"\"\n\n# fmt: off\n# ruff: noqa: E501, F401, RUF022, RUF100\n{IMPORTS}\n\n{}]\n{definitions}",
        listed(&names, "__all__ = [", "    ")
    )
}

fn definition(function: &Function) -> String {
    let Function { name, title, details, returns, arguments, positional } = function;
    let mut parameters: Vec<_> = arguments.iter().map(|argument| format!("    {},\n", parameter(argument))).collect();
    if *positional < parameters.len() {
        parameters.insert(*positional, "    *,\n".into());
    }
    let described = |argument: &Argument| {
        let first = format!("        {}: ", identifier(&argument.name, Python));
        let indent = " ".repeat(12);
        let starts = std::iter::once(&*first).chain(std::iter::repeat(&*indent));
        let lines =
            argument.help.lines().zip(starts).map(|(line, start)| wrapped(line.split(' '), start, &indent) + "\n");
        lines.collect::<String>()
    };
    let details = if details.is_empty() { String::new() } else { wrapped(details.split(' '), "    ", "    ") + "\n\n" };
    let help = format!("{title}.\n\n{details}    Args:\n{}", arguments.iter().map(described).collect::<String>());
    let role = |(role, names): (&str, Vec<&str>)| {
        let names: Vec<_> = names.iter().map(|name| format!("{name:?}")).collect();
        format!("{}],\n", listed(&names, &format!("        {role:?}: ["), "            "))
    };
    let roles: String = function.roles().into_iter().filter(|(role, _)| *role != "path").map(role).collect();
    let result = match returns {
        Returns::Fit => "Fit",
        Returns::Prior => "Prior",
        Returns::Scores => "\"pd.DataFrame\"",
        Returns::Report => "None",
        Returns::Study | Returns::Result => "Result",
    };
    format!(
        "\n\ndef {name}(\n{}) -> {result}:\n    \"\"\"{}    \"\"\"\n    return {}({name:?}, locals(), {{{}}})\n",
        parameters.concat(),
        help.replace('\\', "\\\\"),
        returns.runner(),
        if roles.is_empty() { roles } else { format!("\n{roles}    ") }
    )
}

fn parameter(argument: &Argument) -> String {
    let hint = match &argument.origin {
        Origin::Prior => "Prior | None = None".into(),
        Origin::Progress => "bool | None = None".into(),
        Origin::Executor => "\"Executor | Client | None\" = None".into(),
        Origin::Declared(option) if option.kind == Kind::Switch => "bool = False".into(),
        Origin::Declared(option) if option.is_required => hint(option),
        Origin::Declared(option) => format!("{} | None = None", hint(option)),
    };
    format!("{}: {hint}", identifier(&argument.name, Python))
}

fn hint(option: &Declared) -> String {
    let hint = match (&option.kind, option.is_list) {
        _ if option.name == "run" => "Fit | Path",
        _ if option.name == "key" => "Data",
        (Kind::Notation, _) if option.name == "model" => "Data",
        (Kind::Switch, _) => "bool",
        (Kind::Count, false) => "int",
        (Kind::Number, false) => "float",
        (Kind::Count | Kind::Number, true) => "float | Numbers",
        (Kind::Numbers(_), _) => "Numbers",
        (Kind::Choice(choices), false) => {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("{word:?}")).collect();
            return format!("Literal[{}]", words.join(", "));
        }
        (Kind::Column, false) => "Column",
        (Kind::Column | Kind::Name, _) => "Names",
        (Kind::Formula, _) => "Terms",
        (Kind::Text, false) => "str",
        (Kind::Text | Kind::Choice(_), true) => "Codes",
        (Kind::Table, _) => "Data",
        (Kind::Path, false) => "Path",
        (Kind::Path, true) => "Paths",
        (Kind::Prior, false) => "Prior | AlphaPrior",
        (Kind::Prior, true) => "Versus",
        (Kind::Plan, _) => "Path | Mapping[str, Any]",
        (Kind::Notation, _) => "Notation",
    };
    hint.to_owned()
}
