//! Reads options as people type them in R and Python.
//!
//! Each value is checked against its declared type, and then goes through the command line's own parser.

use std::error::Error as _;

use clap::{
    FromArgMatches,
    error::{ContextKind, ContextValue, ErrorKind},
};
use serde_json::{Map, Value};
use stickbreak::{
    Message,
    flag::SAMPLING_WEIGHTS,
    message,
    message::{Usage, Value::Unstated},
    require,
};

use super::declared::{self, Declared, Kind};
use crate::{Command, Error, Result, study::PlanSource};

/// A command, with the values of its options as text.
pub(super) struct Request {
    name: String,
    program: clap::Command,
    /// Every option that the command has. One that was not given has no values.
    options: Vec<(Declared, Vec<String>)>,
    given: Map<String, Value>,
}

impl Request {
    pub(super) fn new(mut given: Map<String, Value>) -> Result<Self> {
        given.retain(|_, value| !value.is_null());
        let program = declared::program();
        let name = match given.get("command").and_then(Value::as_str).unwrap_or_default() {
            "study-tasks" => "study",
            name => name,
        };
        let declared = program.find_subcommand(name).map(declared::options).unwrap_or_default();
        let is_known =
            |key: &str| ["command", "finished"].contains(&key) || declared.iter().any(|option| option.name == key);
        if let Some(key) = given.keys().find(|key| !declared.is_empty() && !is_known(key)) {
            return Err(Error::Invalid(message!("there is no option named {key}")));
        }
        let with_values = |option: Declared| {
            let values = given.get(&option.name).map_or(Ok(Vec::new()), |value| texts(&option, value));
            require!(
                values.is_ok() || option.name != "weight" || name != "irt",
                "{} says which cluster's weight a belief is about; give a column of weights as {SAMPLING_WEIGHTS}",
                named(&option)
            );
            let values = values?;
            require!(!option.is_required || !values.is_empty(), "{} is needed", named(&option));
            Ok((option, values))
        };
        let options = declared.into_iter().map(with_values).collect::<Result<_>>()?;
        Ok(Self { name: name.to_owned(), program, options, given })
    }

    /// The values of an option.
    pub(super) fn values(&self, name: &str) -> &[String] {
        self.options.iter().find(|(option, _)| option.name == name).map_or(&[], |(_, values)| values)
    }

    pub(super) fn command(&self) -> Result<Command> {
        // The packages themselves write the requests that the command line lacks.
        if self.options.is_empty() {
            return Command::from_json(&Value::from(self.given.clone()).to_string());
        }
        let matches = self.program.clone().try_get_matches_from(self.words());
        let command = matches.and_then(|matches| Command::from_arg_matches(&matches));
        match command.map_err(|error| Error::Invalid(self.explain(&error)))? {
            Command::Study(mut study) => {
                if let Some(tables) = self.given.get("plan").filter(|plan| plan.is_object()) {
                    study.plan = PlanSource::Tables(tables.clone());
                }
                if let Some(finished) = self.given.get("finished") {
                    study.finished = serde::Deserialize::deserialize(finished)
                        .map_err(|_| Error::Failed("a worker gave back something other than a fit".into()))?;
                }
                Ok(if self.given["command"] == "study" { Command::Study(study) } else { Command::StudyTasks(study) })
            }
            command => Ok(command),
        }
    }

    fn words(&self) -> Vec<String> {
        let (mut flags, mut positional) = (vec![self.name.clone()], vec!["--".to_owned()]);
        for (option, values) in &self.options {
            match option.flag.get_long() {
                Some(long) if option.kind == Kind::Switch => flags.extend(values.iter().map(|_| format!("--{long}"))),
                Some(long) => flags.extend(values.iter().map(|value| format!("--{long}={value}"))),
                None => positional.extend_from_slice(values),
            }
        }
        [flags, positional].concat()
    }

    /// The parser's complaint, without its words.
    fn explain(&self, error: &clap::Error) -> Message {
        let mut program = self.program.clone();
        program.build();
        let cited = |context| {
            let shown = match error.get(context) {
                Some(ContextValue::String(flag)) => std::slice::from_ref(flag),
                Some(ContextValue::Strings(flags)) => flags,
                _ => &[],
            };
            let options = program.find_subcommand(&self.name).map(declared::options).unwrap_or_default();
            Message::join(options.iter().filter(|option| shown.contains(&option.flag.to_string())).map(named), " or ")
        };
        let option = cited(ContextKind::InvalidArg);
        match (error.kind(), error.source()) {
            (_, Some(cause)) => message!("{option} is wrong: {cause}"),
            (ErrorKind::ArgumentConflict, _) => message!("give {option} or {}, not both", cited(ContextKind::PriorArg)),
            (ErrorKind::MissingRequiredArgument, _) => message!("these options need {option} as well"),
            (ErrorKind::TooFewValues, _) => {
                let least = error.get(ContextKind::MinValues).map(ToString::to_string).unwrap_or_default();
                message!("{} needs at least {least} fits", self.name)
            }
            _ => message!("{option} is wrong: it cannot take this value"),
        }
    }
}

fn named(option: &Declared) -> Usage {
    let name = match option.name.as_str() {
        "file" => "data",
        "run" => "fit",
        name => name,
    };
    Usage::option(name.to_owned(), Unstated)
}

/// An option's values as the command line would have them. A switch that is on has one.
fn texts(option: &Declared, value: &Value) -> Result<Vec<String>> {
    let Declared { kind, is_list, .. } = option;
    let is_one_of_many_numbers = matches!(kind, Kind::Numbers(_) | Kind::Prior) && numbers(value).is_some();
    let values = match value {
        Value::Bool(false) if *kind == Kind::Switch => &[],
        Value::Array(values) if values.is_empty() && *is_list => &[],
        Value::Array(values) if *is_list && !is_one_of_many_numbers => &values[..],
        value => std::slice::from_ref(value),
    };
    let refusal = |value| {
        Error::Invalid(message!("{} is wrong: it takes {}, not {}", named(option), expected(option), described(value)))
    };
    values.iter().map(|value| text(kind, *is_list, value).ok_or_else(|| refusal(value))).collect()
}

fn text(kind: &Kind, is_listed: bool, value: &Value) -> Option<String> {
    let joined = |parts: &[Value], separator| {
        Some(parts.iter().map(|part| text(&Kind::Text, false, part)).collect::<Option<Vec<_>>>()?.join(separator))
    };
    match (kind, value) {
        (Kind::Switch, Value::Bool(_)) => Some(String::new()),
        (Kind::Count, _) => number(value).filter(|digits| digits.parse::<u64>().is_ok()),
        (Kind::Number, _) => number(value),
        (Kind::Numbers(count), _) => numbers(value).filter(|all| all.len() == *count).map(|all| all.join(",")),
        (Kind::Choice(choices), Value::String(word)) => {
            choices.iter().map(|(choice, _)| choice).find(|choice| choice.eq_ignore_ascii_case(word)).cloned()
        }
        (Kind::Switch | Kind::Choice(_), _) => None,
        (Kind::Table | Kind::Path | Kind::Plan, Value::String(path)) if path.is_empty() => None,
        (Kind::Formula, Value::String(terms)) => Some(terms.trim().trim_start_matches('~').trim().to_owned()),
        (_, Value::String(text)) => Some(text.clone()),
        (Kind::Formula, Value::Array(terms)) => joined(terms, " + "),
        (Kind::Prior | Kind::Plan, Value::Object(_)) => Some(value.to_string()),
        (Kind::Prior, _) => numbers(value).map(|all| all.join(",")),
        (Kind::Notation, Value::Array(parts)) => joined(parts, ","),
        (Kind::Column | Kind::Name | Kind::Text | Kind::Notation, Value::Number(_)) => number(value),
        (Kind::Text, Value::Bool(truth)) if is_listed => Some(truth.to_string()),
        (Kind::Text, Value::Null) if is_listed => Some("NA".into()),
        _ => None,
    }
}

/// `1e4` is written as a count.
fn number(value: &Value) -> Option<String> {
    if value.is_f64() {
        value.as_f64().map(|number| number.to_string())
    } else {
        value.as_number().map(ToString::to_string)
    }
}

fn numbers(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(number).collect()
}

fn expected(option: &Declared) -> String {
    match &option.kind {
        Kind::Switch => "true or false".into(),
        Kind::Count => "a whole number, 0 or more".into(),
        Kind::Number => if option.is_list { "numbers" } else { "a number" }.into(),
        Kind::Numbers(count) => format!("{count} numbers ({})", option.value_name().to_lowercase().replace(',', ", ")),
        Kind::Choice(choices) => {
            format!("one of {}", choices.iter().map(|(word, _)| format!("{word:?}")).collect::<Vec<_>>().join(", "))
        }
        Kind::Column => "the name of a column".into(),
        Kind::Name => "names or patterns".into(),
        Kind::Formula => "a formula".into(),
        Kind::Text if option.is_list => "text or numbers".into(),
        Kind::Text | Kind::Notation => "text".into(),
        Kind::Table => "a table or the path of a file".into(),
        Kind::Path => "a path".into(),
        Kind::Prior => "a prior, such as the shape and rate of a Gamma".into(),
        Kind::Plan => "the path of a TOML file, or the same tables by name".into(),
    }
}

fn described(value: &Value) -> String {
    match value {
        Value::Null => "a missing value".into(),
        Value::String(text) if text == "NA" => "a missing value".into(),
        Value::Bool(_) => "a logical value".into(),
        Value::Array(values) => format!("a list of {}", values.len()),
        Value::Object(_) => "named values".into(),
        Value::Number(_) | Value::String(_) => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::embed::Language;

    fn read(request: Value) -> Result<Value> {
        Ok(json!(Request::new(request.as_object().unwrap().clone())?.command()?))
    }

    #[test]
    fn values_arrive_whole() {
        let given = json!({
            "command": "irt", "file": "-x.csv", "exclude": ["a,b", "--c"], "missing": -9.0, "draws": 1e4, "id": null,
            "seed": u64::MAX, "difficulty_prior": [-0.1, 1.0 / 3.0], "force": true, "alpha_prior": [2, 0.5],
        });
        let found = read(given.clone()).unwrap();
        for name in ["file", "exclude", "id", "seed", "force"] {
            assert_eq!(found[name], given[name]);
        }
        assert_eq!((&found["missing"], &found["draws"]), (&json!(["-9"]), &json!(10_000)));
        assert_eq!(found["alpha_prior"]["rate"], 0.5);
        let priors = |versus| read(json!({"command": "prior", "units": 9, "versus": versus})).unwrap()["versus"].take();
        assert_eq!(priors(json!([1, 2])), priors(json!([[1, 2]])));
        assert_eq!(priors(json!([[1, 2], "jeffreys"])).as_array().unwrap().len(), 2);
    }

    #[test]
    fn no_value_of_any_option_shows_the_words_of_a_parser() {
        let values = [json!(-1.5), json!(true), json!("?"), json!(""), json!([1, "a"]), json!([[]]), json!({"a": 1})];
        let mut refusals = 0;
        for command in declared::program().get_subcommands() {
            let options = declared::options(command);
            let mut request = json!({"command": command.get_name()});
            for option in options.iter().filter(|option| option.is_required) {
                request[&option.name] = match &option.kind {
                    Kind::Count => json!(9),
                    Kind::Choice(choices) => json!(choices[0].0),
                    Kind::Formula => json!("y ~ x + (1 | g)"),
                    _ => json!("a"),
                };
            }
            for (option, value) in options.iter().flat_map(|option| values.iter().map(move |value| (option, value))) {
                let mut request = request.clone();
                request[&option.name] = value.clone();
                if let Err(Error::Invalid(message)) = read(request) {
                    let text = message.spelt(Language::Python);
                    for word in ["invalid ", "variant", "sequence", "f64", "usize", " at line", "--", "parse"] {
                        assert!(!text.contains(word), "{text}");
                    }
                    assert!(!text.starts_with(' '), "{text}");
                    refusals += 1;
                }
            }
        }
        assert!(refusals > 1_000);
    }
}
