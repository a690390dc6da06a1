//! One row per person, or per pattern of answers with its frequency, and one column per item.

use hashbrown::{HashMap, HashSet};
use stickbreak::words::counted;
use stickbreak::{
    flag::{self, ID, ITEM_COLUMN, RESPONSE_COLUMN},
    limits, require,
};

use super::{Candidate, IDENTIFIERS, People, ResponseColumns, Tally, chosen, scoring::Meaning};
use crate::{
    Account, Cell, Cells, CommonColumns, Result, Sheet,
    number::Numbers,
    refuse,
    sheet::{ROWS, plain},
};

/// Names of columns that describe people. Their codes can pass for answers, so they are items only under `--items`.
const BACKGROUND: [&str; 24] = [
    "female",
    "male",
    "sex",
    "gender",
    "age",
    "grade",
    "group",
    "treat",
    "treatment",
    "condition",
    "wave",
    "booklet",
    "idbook",
    "form",
    "weight",
    "total",
    "totalscore",
    "score",
    "rawscore",
    "sumscore",
    "sum",
    "schoolid",
    "classid",
    "cluster",
];

pub(super) struct Wide {
    id: Option<usize>,
    /// How many people each row stands for.
    frequencies: Option<Vec<usize>>,
}

impl Wide {
    pub(super) fn find<'a>(
        sheet: &'a Sheet,
        common: &CommonColumns,
        options: &ResponseColumns,
        account: &mut Account,
    ) -> Result<(Self, Vec<Candidate<'a>>)> {
        let names: Vec<&str> = sheet.columns().map(|column| sheet.name(column)).collect();
        let is_chosen = chosen(&names, options)?;
        let excluded = crate::sheet::select(&names, &options.exclude, flag::EXCLUDE)?;
        // A column that is excluded, or named as an item, is not recognised as anything else.
        let is_free = |&column: &usize| !excluded[column] && !options.items.iter().any(|item| item == names[column]);
        let recognise = |wanted: &[&str]| {
            let named = |wanted: &&str| sheet.columns().filter(is_free).find(|&at| plain(names[at]) == *wanted);
            wanted.iter().find_map(named)
        };
        let has_lettered_items = names.iter().filter(|name| name.len() == 1).count() > 5 && recognise(&["m"]).is_some();
        let counts = ["freq", "frequency", "count", "counts", "n"];
        let frequency = match &options.frequency {
            Some(name) => Some(sheet.named(name, flag::FREQUENCY)?),
            None => recognise(&counts[..counts.len() - usize::from(has_lettered_items)]),
        };
        let row_names = sheet.row_names().filter(is_free);
        let id = match &common.id {
            Some(name) => Some(sheet.named(name, ID)?),
            None => recognise(&IDENTIFIERS).or(row_names.filter(|_| frequency.is_none())),
        };
        if let Some(id) = id {
            check_identifiers(sheet, id)?;
            account.facts.push(format!("Identifier: {}.", if Some(id) == row_names { "row names" } else { names[id] }));
        }

        let mut candidates = Vec::new();
        let mut seen = HashMap::new();
        for column in sheet.columns().filter(|&column| ![id, frequency].contains(&Some(column))) {
            let name = names[column];
            if !is_chosen[column] || Some(column) == row_names {
                account.unused.push(name.to_owned());
                continue;
            }
            if let Some(first) = seen.insert(name, column) {
                refuse!(
                    "columns {} and {} are both named {name}; every item needs its own name",
                    first + 1,
                    column + 1
                );
            }
            let objection = options.items.is_empty().then(|| objection(name)).flatten();
            let (name, tallies) = (name.to_owned(), tallies(sheet.cells(column)));
            candidates.push(Candidate { name, column, origin: column, tallies, codes: Vec::new(), objection });
        }

        let frequencies = frequency.map(|column| read_frequencies(sheet, column, common)).transpose()?;
        if let Some(column) = frequency {
            if options.frequency.is_none() {
                check_patterns(sheet, column)?;
            }
            account.facts.push(format!("Each row is a pattern of answers, with its frequency in {}.", names[column]));
        }
        Ok((Self { id, frequencies }, candidates))
    }

    pub(super) fn people(&self, sheet: &Sheet, items: &[(usize, &Candidate)]) -> Result<People> {
        let columns: Vec<_> = items.iter().map(|(at, item)| (sheet.cells(item.column), item.answers(*at))).collect();
        let times = |row: usize| self.frequencies.as_ref().map_or(1, |frequencies| frequencies[row]);
        let row_answers = |row| columns.iter().filter_map(move |(cells, answers)| answers[cells.level(row)]);
        let people: usize = (0..sheet.rows()).map(times).sum();
        require!(people <= limits::UNITS, "there are {people} people; the limit is {}", limits::UNITS);
        require!(people > 0, "every frequency is zero");
        let answered: usize = match self.frequencies {
            Some(_) => (0..sheet.rows()).map(|row| times(row) * row_answers(row).count()).sum(),
            None => items.iter().map(|(_, item)| item.answered()).sum(),
        };
        require!(answered <= ROWS, "there are {answered} answers; the limit is {ROWS}");

        let (mut ends, mut answers) = (Vec::with_capacity(people), Vec::with_capacity(answered));
        let mut ids = self.id.map(|_| Vec::with_capacity(people));
        for row in (0..sheet.rows()).flat_map(|row| std::iter::repeat_n(row, times(row))) {
            row_answers(row).for_each(|answer| answers.push(answer));
            ends.push(answers.len());
            if let (Some(ids), Some(id)) = (&mut ids, self.id) {
                ids.push(sheet.cells(id).get(row).label().into_owned());
            }
        }
        Ok(People { ids, ends, answers })
    }
}

fn objection(name: &str) -> Option<&'static str> {
    if name.starts_with("...") {
        Some("has no name")
    } else if BACKGROUND.contains(&plain(name).as_str()) || name.starts_with("cov_") {
        Some("is named like a description of the person")
    } else {
        IDENTIFIERS.contains(&plain(name).as_str()).then_some("is named like an identifier")
    }
}

fn tallies(cells: &Cells) -> Vec<Tally<'_>> {
    let mut first_row = 0;
    let levels = cells.levels().zip(cells.counts()).enumerate();
    levels
        .map(|(level, (cell, count))| {
            // Levels are in order of first appearance, so one pass finds every first row.
            first_row = (first_row..cells.rows()).find(|&row| cells.level(row) == level).unwrap_or(0);
            Tally { cell, level, count, first_row, meaning: Meaning::Other }
        })
        .collect()
}

fn check_identifiers(sheet: &Sheet, id: usize) -> Result<()> {
    let cells = sheet.cells(id);
    if cells.levels().len() == cells.rows() && !cells.is_mixed() {
        return Ok(());
    }
    let (labels, label_of_level) = cells.labels();
    let mut first_rows = vec![None; labels.len()];
    let mut repeats = (0..cells.rows()).filter(|&row| !cells.get(row).is_missing()).filter_map(|row| {
        let label = label_of_level[cells.level(row)] as usize;
        let first = *first_rows[label].get_or_insert(row);
        (first != row).then_some((label, first, row))
    });
    let shown: Vec<String> = (repeats.by_ref().take(5))
        .map(|(at, first, row)| format!("\n  {} is in {} and {}", labels[at], sheet.place(first), sheet.place(row)))
        .collect();
    require!(
        shown.is_empty(),
        "identifiers in column {} repeat in {}:{}\nGive each person one row. Name another identifier with {ID}, or do \
         without by adding {}. If each row is one answer, add {ITEM_COLUMN} and {RESPONSE_COLUMN}.",
        sheet.name(id),
        counted(shown.len() + repeats.count(), "row"),
        shown.concat(),
        flag::EXCLUDE.texts([sheet.name(id)])
    );
    Ok(())
}

fn read_frequencies(sheet: &Sheet, column: usize, common: &CommonColumns) -> Result<Vec<usize>> {
    let values = Numbers::without_codes(sheet, &[column], common.decimal).column(column)?;
    let frequency = |(row, value): (usize, f64)| match value {
        _ if sheet.cells(column).get(row) == Cell::Empty && sheet.is_blank(row) => Ok(0),
        _ if value > limits::UNITS as f64 => {
            refuse!("{}, which is past the limit of {} people", sheet.cite(column, row), limits::UNITS)
        }
        _ if value >= 0.0 && value.fract() == 0.0 => Ok(value as usize),
        _ => refuse!("{}, but a frequency is a whole number, zero or more", sheet.cite(column, row)),
    };
    values.into_iter().enumerate().map(frequency).collect()
}

/// A table of patterns has each of them once. Where they repeat, a column named Frequency may well be an item.
fn check_patterns(sheet: &Sheet, frequency: usize) -> Result<()> {
    let mut seen = HashSet::new();
    let pattern = |row| -> Vec<u32> {
        sheet.columns().filter(|&column| column != frequency).map(|at| sheet.cells(at).level(row) as u32).collect()
    };
    let is_small = |cell| crate::number::lenient(cell).is_none_or(|value| value <= 10.0);
    let could_be_item = sheet.cells(frequency).levels().all(is_small);
    let has_identifier = sheet.recognise(&IDENTIFIERS)?.is_some() || sheet.row_names().is_some();
    let name = sheet.name(frequency);
    require!(
        !could_be_item
            || !has_identifier && (0..sheet.rows()).all(|row| sheet.is_blank(row) || seen.insert(pattern(row))),
        "column {name} could be an item or the frequency of each row. Add {}, or name it among the items, as in {}",
        flag::FREQUENCY.texts([name]),
        flag::ITEMS.texts(["*", name])
    );
    Ok(())
}
