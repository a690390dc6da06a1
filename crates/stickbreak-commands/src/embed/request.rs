//! Reads options as people type them in R and Python.

use serde_json::{Map, Value};
use stickbreak::{
    flag::{self, CATEGORIES, EXCLUDE},
    message,
    message::Usage,
    require,
};
use stickbreak_io::select;

use super::Series;
use crate::{Command, Error, Result, fit::IrtRequest};

/// Options that list names or codes, which the command line takes as text.
const TEXT_LISTS: [&str; 9] = ["items", "exclude", "missing", "wrong", "key", "categories", "reverse", "merge", "runs"];

pub(super) fn read(mut request: Map<String, Value>) -> Result<Command> {
    request.retain(|_, value| !value.is_null());
    // There, `items` and `categories` are counts.
    let is_simulation = request.get("command").is_some_and(|command| command == "simulate");
    for (name, value) in &mut request {
        let is_gamma = value.as_array().is_some_and(|parts| parts.first().is_some_and(Value::is_number));
        *value = match name.as_str() {
            name if TEXT_LISTS.contains(&name) && !is_simulation => {
                listed(value.take()).into_iter().map(text).collect()
            }
            "versus" if is_gamma => vec![value.take()].into(),
            "versus" | "pmf" => listed(value.take()).into(),
            _ => whole(value.take()),
        };
    }
    parse(&request).map_err(|error| match (culprit(request, &error), error.to_string().split_once(": ")) {
        (Some(name), Some((_, cause))) => {
            let cause = cause.replace("usize", "a count").replace("u64", "a count").replace("f64", "a number");
            Error::Invalid(message!("{} is wrong: {cause}", Usage::option(name, message::Value::Unstated)))
        }
        _ => error,
    })
}

fn parse(request: &Map<String, Value>) -> Result<Command> {
    Command::from_json(&Value::from(request.clone()).to_string())
}

/// Serde does not say which option it stumbled on. So drop every option without which the complaint stays the same:
/// the wrong one is left, beside any that are required.
fn culprit(mut request: Map<String, Value>, error: &Error) -> Option<String> {
    let names: Vec<String> = request.keys().filter(|name| *name != "command").cloned().collect();
    let mut required = None;
    for name in names {
        let mut rest = request.clone();
        rest.shift_remove(&name);
        match parse(&rest) {
            Err(other) if other == *error => request = rest,
            Err(other) if other.to_string().contains("missing field") => required = Some(name),
            _ => return Some(name),
        }
    }
    required
}

fn listed(value: Value) -> Vec<Value> {
    if let Value::Array(values) = value { values } else { vec![value] }
}

/// `1e4` is a count too.
fn whole(value: Value) -> Value {
    match value.as_f64() {
        Some(number) if value.is_f64() && number.fract() == 0.0 && number.abs() < 9e15 => (number as i64).into(),
        _ => value,
    }
}

fn text(value: Value) -> String {
    match whole(value) {
        Value::String(text) => text,
        Value::Null => "NA".into(),
        other => other.to_string(),
    }
}

/// Takes the categories from the items' ordered factors, unless the request says how to score.
pub(super) fn adopt_order(request: &mut IrtRequest, frames: &[(String, Vec<Series>)]) -> Result<()> {
    let frame = frames.iter().find(|(name, _)| request.input.file.as_os_str() == name.as_str());
    let Some((_, frame)) = frame.filter(|_| request.key.is_empty() && request.categories.is_empty()) else {
        return Ok(());
    };
    let (columns, common) = (&request.columns, &request.input.columns);
    let matches = |series: &Series, patterns: &[String]| {
        patterns.chunks(1).any(|pattern| select(&[&series.name], pattern, flag::ITEMS).is_ok())
    };
    let is_item = |series: &&Series| match &columns.response_column {
        Some(answers) => *answers == series.name,
        None => (columns.items.is_empty() || matches(series, &columns.items)) && !matches(series, &columns.exclude),
    };
    let is_category = |level: &&String| !common.missing.contains(level) && !columns.wrong.contains(level);
    let orders: Vec<(&str, Vec<&String>)> = (frame.iter().filter(is_item))
        .filter(|series| !series.name.is_empty() && common.id.as_ref() != Some(&series.name))
        .map(|series| (&*series.name, series.order.iter().filter(is_category).collect::<Vec<_>>()))
        .filter(|(_, order)| !is_rising_numbers(order))
        .collect();
    let Some((fullest, scale)) = orders.iter().max_by_key(|(_, order)| order.len()) else { return Ok(()) };
    for (name, order) in &orders {
        let mut rest = scale.iter();
        require!(
            order.iter().all(|level| rest.any(|known| known == level)),
            "the ordered levels of {name} and {fullest} differ; list all of them in order with {CATEGORIES}, turn \
             the items into numbers, or leave a column out with {EXCLUDE}"
        );
    }
    request.categories = scale.iter().map(|level| level.to_string()).collect();
    Ok(())
}

/// Such levels say no more than the codes themselves.
fn is_rising_numbers(levels: &[&String]) -> bool {
    levels.iter().map(|level| level.parse::<f64>().ok()).collect::<Option<Vec<_>>>().is_some_and(|all| all.is_sorted())
}
