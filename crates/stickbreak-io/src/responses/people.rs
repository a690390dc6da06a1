//! Which column tells people apart, what to do when one of them is there twice, and what describes them.

use std::borrow::Cow;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use stickbreak::{
    Message,
    flag::{self, ID, ITEM_COLUMN, REPEATS, RESPONSE_COLUMN},
    message, require,
    words::counted,
};

use super::{ResponseColumns, long::Roles, wide};
use crate::{Cells, CommonColumns, Error, Result, Sheet, identity, number, refuse, sheet::plain};

/// Which of a person's repeated rows, or repeated answers to an item, to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    /// The one nearest the top of the table
    First,
    /// The one nearest the bottom
    Last,
}

/// The columns that are named like identifiers, with the surest first.
pub(super) fn identifiers(sheet: &Sheet) -> Vec<usize> {
    let rank = |column: usize| {
        let name = plain(sheet.name(column));
        let known = identity::PEOPLE.iter().position(|&known| known == name);
        known.or(identity::may_be_person(sheet.name(column)).then_some(usize::MAX))
    };
    let is_empty = |column: usize| sheet.cells(column).levels().all(|cell| cell.is_missing());
    let mut ranked: Vec<_> = sheet.columns().filter_map(|at| Some((rank(at)?, at))).collect();
    ranked.sort_by_key(|&(rank, at)| (is_empty(at), rank));
    ranked.into_iter().map(|(_, column)| column).collect()
}

/// Whether a column has too many values to be a group or an item.
pub(super) fn is_personal(cells: &Cells) -> bool {
    cells.levels().len() > 3 && 6 * cells.levels().len() >= cells.rows()
}

/// Each row whose label an earlier row has, after that earlier row.
pub(super) fn repeated(cells: &Cells) -> Vec<[usize; 2]> {
    if cells.levels().len() == cells.rows() && !cells.is_mixed() {
        return Vec::new();
    }
    let (labels, label_of_level) = cells.labels();
    let mut first_rows = vec![None; labels.len()];
    let pair = |row| [*first_rows[label_of_level[cells.level(row)] as usize].get_or_insert(row), row];
    (0..cells.rows())
        .filter(|&row| !cells.get(row).is_missing())
        .map(pair)
        .filter(|[first, row]| first != row)
        .collect()
}

/// Stops if a wide sheet has a person twice.
pub(super) fn check_once(sheet: &Sheet, id: usize, is_named: bool) -> Result<()> {
    let (cells, name) = (sheet.cells(id), sheet.name(id));
    let pairs = repeated(cells);
    if pairs.is_empty() {
        return Ok(());
    }
    let mut message = message!("identifiers in column {name} repeat in {}:", counted(pairs.len(), "row"));
    for &[first, row] in pairs.iter().take(5) {
        message += message!("\n  {} is in {} and {}", cells.get(row).label(), sheet.place(first), sheet.place(row));
    }
    message += message!("\nTo keep one row of each person, add {}.", either());
    message += by_occasion(sheet, id, &[], &pairs);
    let is_sure = is_named || identity::is_person(name) && plain(name).contains("id");
    let other = identifiers(sheet).into_iter().find(|&other| repeated(sheet.cells(other)).is_empty());
    message += match other {
        _ if is_sure => {
            message!("\nIf the rows are different people, name the columns that tell them apart with {ID}.")
        }
        Some(other) => message!("\nIf the rows are different people, add {}.", ID.text(sheet.name(other))),
        None => message!("\nIf {name} does not identify people, add {}.", flag::EXCLUDE.texts([name])),
    };
    if 2 * pairs.len() >= sheet.rows() {
        message += message!("\nIf each row is one answer, add {ITEM_COLUMN} and {RESPONSE_COLUMN}.");
    }
    Err(Error::Invalid(message))
}

pub(super) fn either() -> Message {
    message!("{} or {}", REPEATS.text("first"), REPEATS.text("last"))
}

/// A line that offers a compound identifier, if a column such as `wave` tells every pair of rows apart.
pub(super) fn by_occasion(sheet: &Sheet, id: usize, taken: &[usize], pairs: &[[usize; 2]]) -> Message {
    let tells_apart = |cells: &Cells| {
        pairs.iter().all(|&[a, b]| cells.level(a) != cells.level(b)) && !cells.levels().any(|cell| cell.is_missing())
    };
    let mut free = sheet.columns().filter(|at| *at != id && !taken.contains(at));
    // A clock time would make a person of every row.
    let is_occasion =
        |at: usize| identity::is_occasion(sheet.name(at)) && 2 * sheet.cells(at).levels().len() <= sheet.rows().max(4);
    free.find(|&at| is_occasion(at) && tells_apart(sheet.cells(at))).map_or_else(Message::default, |at| {
        let both = ID.text(format!("{},{}", sheet.name(id), sheet.name(at)));
        message!("\nThe rows differ in {}. To count a person anew each time, add {both}.", sheet.name(at))
    })
}

/// The rows that are people or their answers, with repeats resolved if the user said how.
pub(super) fn rows<'a>(
    sheet: &'a Sheet,
    common: &CommonColumns,
    options: &ResponseColumns,
    codes: &[String],
) -> Result<Cow<'a, Sheet>> {
    require!(!sheet.is_bare, "the file is a bare list of numbers, but a test needs a header that names its items");
    let sheet = sheet.of_units(common, &[&options.wrong[..], codes].concat())?;
    let Some(keep) = options.repeats else { return Ok(sheet) };
    let long = Roles::find(&sheet, common, options)?;
    let Some(id) = long.map_or_else(|| wide::identifier(&sheet, common, options), |roles| Ok(Some(roles.person)))?
    else {
        refuse!("{REPEATS} needs an identifier; name one among {} with {ID}", sheet.listing())
    };
    let keys: Vec<_> =
        [Some(id), long.map(|roles| roles.item)].into_iter().flatten().map(|at| sheet.cells(at)).collect();
    let labels: Vec<_> = keys.iter().map(|cells| cells.labels().1).collect();
    let key =
        |row| keys.iter().zip(&labels).fold(0, |key, (cells, labels)| key << 32 | u64::from(labels[cells.level(row)]));
    let is_answered = |row| {
        let answer = long.map(|roles| sheet.cells(roles.response).get(row));
        answer.is_none_or(|cell| !cell.is_missing() && !common.missing.iter().any(|code| number::is_code(cell, code)))
    };
    let is_keyed = |row| keys.iter().all(|cells| !cells.get(row).is_missing());
    let mut kept = HashMap::new();
    for row in (0..sheet.rows()).filter(|&row| is_keyed(row)) {
        let held = kept.entry(key(row)).or_insert(row);
        let is_better = match (is_answered(*held), is_answered(row)) {
            (false, true) => true,
            (true, false) => false,
            _ => keep == Repeats::Last,
        };
        *held = if is_better { row } else { *held };
    }
    let rows: Vec<usize> = (0..sheet.rows()).filter(|&row| !is_keyed(row) || kept[&key(row)] == row).collect();
    let mut fewer = sheet.subset(&rows);
    fewer.facts.push(format!(
        "Kept the {} of each person's {}, which leaves out {}.",
        if keep == Repeats::First { "first" } else { "last" },
        if long.is_some() { "answers to an item" } else { "rows" },
        counted(sheet.rows() - rows.len(), "row")
    ));
    Ok(Cow::Owned(fewer))
}

/// One row of the column for a person who has several. They must agree, though some may leave it empty.
pub(super) fn describing_row(sheet: &Sheet, column: usize, rows: &[u32], person: &str) -> Result<usize> {
    let cells = sheet.cells(column);
    let mut filled = rows.iter().map(|&row| row as usize).filter(|&row| !cells.get(row).is_missing());
    let first = filled.next().unwrap_or(rows[0] as usize);
    for row in filled {
        require!(
            cells.level(row) == cells.level(first) || cells.get(row).label() == cells.get(first).label(),
            "{}, but {} for the same person, {person}. A person has one value of it",
            sheet.cite(column, first),
            sheet.cite(column, row)
        );
    }
    Ok(first)
}
