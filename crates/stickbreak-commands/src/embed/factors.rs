//! The categories of a test, from the levels of its ordered factors.

use stickbreak::{
    flag::{self, CATEGORIES, EXCLUDE},
    require,
};
use stickbreak_io::select;

use super::{Series, declared::Kind, request::Request};
use crate::Result;

/// Takes the categories from the items' ordered factors, unless the request says how to score.
pub(super) fn adopt_order(request: &mut Request, frame: &[Series]) -> Result<()> {
    if request.name() != "irt" || !request.values("key").is_empty() || !request.values("categories").is_empty() {
        return Ok(());
    }
    let is_category = |level: &&String| ["missing", "wrong"].iter().all(|codes| !request.values(codes).contains(level));
    let orders: Vec<(&str, Vec<&String>)> = (frame.iter().filter(|series| series.is_ordered))
        .filter(|series| is_item(&series.name, request))
        .map(|series| (&*series.name, series.levels.iter().filter(is_category).collect::<Vec<_>>()))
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
    request.set("categories", scale.iter().map(|level| level.to_string()).collect());
    Ok(())
}

fn is_item(column: &str, request: &Request) -> bool {
    if let [answers] = request.values("response_column") {
        return answers == column;
    }
    let is_among = |option| request.values(option).chunks(1).any(|one| select(&[column], one, flag::ITEMS).is_ok());
    let has_other_role = request.values_of(Kind::Column).any(|name| name.trim().eq_ignore_ascii_case(column))
        || request.values_of(Kind::Formula).any(|formula| variables(formula).any(|name| name == column));
    let is_chosen = request.values("items").is_empty() || is_among("items");
    !column.is_empty() && is_chosen && !is_among("exclude") && !has_other_role
}

/// Every word of a formula, where backticks make one word of anything.
fn variables(formula: &str) -> impl Iterator<Item = &str> {
    formula.split('`').enumerate().flat_map(|(place, part)| {
        part.split(move |letter: char| place % 2 == 0 && !letter.is_alphanumeric() && !"._".contains(letter))
    })
}

/// Such levels say no more than the codes themselves.
fn is_rising_numbers(levels: &[&String]) -> bool {
    levels.iter().map(|level| level.parse::<f64>().ok()).collect::<Option<Vec<_>>>().is_some_and(|all| all.is_sorted())
}
