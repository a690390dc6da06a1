//! One row per answer: a person, an item and a response.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use hashbrown::HashMap;
use stickbreak::words::counted;
use stickbreak::{
    Message,
    flag::{self, EXCLUDE, FREQUENCY, ID, ITEM_COLUMN, RESPONSE_COLUMN},
    limits, message, require,
};

use super::{Candidate, People, ResponseColumns, Tally, people, scoring::Meaning};
use crate::{Account, Cells, CommonColumns, Error, Result, Sheet, identity, refuse, select};

const ITEMS: [&str; 7] = ["item", "itemid", "itemname", "question", "questionid", "problemid", "variable"];
const RESPONSES: [&str; 7] = ["resp", "response", "score", "answer", "correct", "value", "rating"];

/// The columns of a long sheet.
#[derive(Clone, Copy)]
pub(super) struct Roles {
    pub person: usize,
    pub item: usize,
    pub response: usize,
}

impl Roles {
    /// Gives `None` for a sheet that is wide.
    pub(super) fn find(sheet: &Sheet, common: &CommonColumns, options: &ResponseColumns) -> Result<Option<Self>> {
        let is_declared = options.item_column.is_some() || options.response_column.is_some();
        let Some(item) = sheet.find(options.item_column.as_deref(), ITEM_COLUMN, &ITEMS)? else {
            require!(!is_declared, "name the column of items among {} with {ITEM_COLUMN}", sheet.listing());
            return Ok(None);
        };
        let response = sheet.find(options.response_column.as_deref(), RESPONSE_COLUMN, &RESPONSES)?;
        let person = common.id.as_ref().map(|id| sheet.named(id, ID)).transpose()?.or_else(|| person(sheet, item));
        let is_code = |cell: crate::Cell| cell.is_missing() || super::scoring::whole(cell).is_some();
        let (person, response) = match (person, response) {
            (Some(person), Some(response)) => (person, response),
            (_, None) if !is_declared && sheet.cells(item).levels().all(is_code) => return Ok(None),
            _ => refuse!(
                "each row seems to be one answer, to the item in column {}. Name the person with {ID} and the answer \
                 with {RESPONSE_COLUMN}; the columns are {}",
                sheet.name(item),
                sheet.listing()
            ),
        };
        require!(
            person != item && item != response && response != person,
            "person, item and answer need a column each"
        );
        Ok(Some(Self { person, item, response }))
    }
}

/// The identifier. One that differs in every row numbers the answers, so it is the last choice.
fn person(sheet: &Sheet, item: usize) -> Option<usize> {
    let found = people::identifiers(sheet).into_iter().filter(|&column| column != item);
    let (known, guessed): (Vec<usize>, Vec<usize>) = found.partition(|&column| identity::is_person(sheet.name(column)));
    let recurs = |column: &&usize| sheet.cells(**column).levels().len() < sheet.rows();
    let guessed: Vec<&usize> = guessed.iter().filter(recurs).collect();
    known.iter().find(recurs).or(guessed.first().copied().filter(|_| guessed.len() == 1)).or(known.first()).copied()
}

pub(super) struct Long {
    person: usize,
    item: usize,
    response: usize,
    ids: Vec<String>,
    item_names: Vec<String>,
    item_of_level: Vec<u32>,
    /// The rows, person by person, and where each person's rows end.
    rows: Vec<u32>,
    ends: Vec<usize>,
}

impl Long {
    /// Gives `None` for a sheet that is wide.
    pub(super) fn find(sheet: &Sheet, common: &CommonColumns, options: &ResponseColumns) -> Result<Option<Self>> {
        let Some(Roles { person, item, response }) = Roles::find(sheet, common, options)? else { return Ok(None) };
        require!(options.frequency.is_none(), "{FREQUENCY} needs one column per item, but each row here is one answer");
        for (column, limit, what) in [(person, limits::UNITS, "people"), (item, limits::ITEMS, "items")] {
            let count = sheet.cells(column).levels().filter(|cell| !cell.is_missing()).count();
            require!(count <= limit, "there are {count} {what}; the limit is {limit}");
        }

        let (labels, person_of_level) = sheet.cells(person).labels();
        let (item_names, item_of_level) = sheet.cells(item).labels();
        let lacks = |column: usize, row| sheet.cells(column).get(row).is_missing();
        let person_of = |row| person_of_level[sheet.cells(person).level(row)] as usize;
        let is_answer = |&row: &usize| !lacks(person, row) && !lacks(item, row);
        let mut sizes = vec![0; labels.len()];
        for row in 0..sheet.rows() {
            if is_answer(&row) {
                sizes[person_of(row)] += 1;
            } else if !sheet.is_blank(row) {
                refuse!("{} names no {}", sheet.place(row), sheet.name(if lacks(person, row) { person } else { item }));
            }
        }
        let mut next: Vec<usize> =
            sizes.iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect();
        let mut rows = vec![0; sizes.iter().sum()];
        for row in (0..sheet.rows()).filter(is_answer) {
            rows[next[person_of(row)]] = row as u32;
            next[person_of(row)] += 1;
        }
        let people = labels.into_iter().zip(next).zip(sizes).filter(|&(_, size)| size > 0);
        let (ids, ends) = people.map(|(person, _)| person).unzip();
        Ok(Some(Self { person, item, response, ids, item_names, item_of_level, rows, ends }))
    }

    fn item_of(&self, sheet: &Sheet, row: u32) -> usize {
        self.item_of_level[sheet.cells(self.item).level(row as usize)] as usize
    }

    fn by_person(&self) -> impl Iterator<Item = &[u32]> {
        std::iter::once(&0).chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.rows[start..end])
    }

    /// Each person's first row, and the columns with one cell for each person.
    pub(super) fn descriptions(&self, sheet: &Sheet, columns: &[usize]) -> Result<(Vec<usize>, Vec<Cells>)> {
        let cells = |&column: &usize| {
            let rows =
                self.by_person().zip(&self.ids).map(|(rows, id)| people::describing_row(sheet, column, rows, id));
            Ok(sheet.cells(column).subset(&rows.collect::<Result<Vec<_>>>()?))
        };
        Ok((self.by_person().map(|rows| rows[0] as usize).collect(), columns.iter().map(cells).collect::<Result<_>>()?))
    }

    pub(super) fn candidates<'a>(
        &self,
        sheet: &'a Sheet,
        options: &ResponseColumns,
        described: &[usize],
        account: &mut Account,
    ) -> Result<Vec<Candidate<'a>>> {
        let roles = [self.person, self.item, self.response];
        let [person, item, response] = roles.map(|column| sheet.name(column));
        account.facts.push(format!("Each row is one answer. Person: {person}. Item: {item}. Answer: {response}."));
        let has_role = |at: &usize| roles.contains(at) || described.contains(at) || sheet.id_parts.contains(at);
        let extras: Vec<&str> = sheet.columns().filter(|at| !has_role(at)).map(|at| sheet.name(at)).collect();
        account.unused.extend(extras.iter().map(|name| name.to_string()));

        let cells = sheet.cells(self.response);
        let mut tallied: HashMap<(usize, usize), Tally> = HashMap::new();
        for &row in &self.rows {
            let (item, row) = (self.item_of(sheet, row), row as usize);
            let level = cells.level(row);
            let new = || Tally { cell: cells.get(row), level, count: 0, first_row: row, meaning: Meaning::Other };
            let tally = tallied.entry((item, level)).or_insert_with(new);
            tally.count += 1;
            tally.first_row = tally.first_row.min(row);
        }
        let mut tallies: Vec<Vec<Tally>> = self.item_names.iter().map(|_| Vec::new()).collect();
        tallied.into_iter().for_each(|((item, _), tally)| tallies[item].push(tally));

        let order: Vec<usize> = self.item_order(sheet).into_iter().filter(|&at| !tallies[at].is_empty()).collect();
        let names: Vec<&str> = order.iter().map(|&at| self.item_names[at].as_str()).chain(extras).collect();
        let (wanted, excluded) =
            (select(&names, &options.items, flag::ITEMS)?, select(&names, &options.exclude, EXCLUDE)?);
        let mut candidates = Vec::new();
        for (at, &origin) in order.iter().enumerate() {
            let (name, mut tallies) = (self.item_names[origin].clone(), std::mem::take(&mut tallies[origin]));
            tallies.sort_unstable_by_key(|tally| tally.first_row);
            if (wanted[at] || options.items.is_empty()) && !excluded[at] {
                let column = self.response;
                candidates.push(Candidate { name, column, origin, tallies, codes: Vec::new(), objection: None });
            } else {
                account.unused.push(name);
            }
        }
        Ok(candidates)
    }

    /// The order in which every person's rows have the items, which is that of the wide sheet they came from. Names
    /// settle what the rows leave open, and all of it if the rows are shuffled.
    fn item_order(&self, sheet: &Sheet) -> Vec<usize> {
        let mut by_name: Vec<usize> = (0..self.item_names.len()).collect();
        by_name.sort_by_cached_key(|&item| (natural(&self.item_names[item]), &self.item_names[item]));
        let mut rank = vec![0; by_name.len()];
        by_name.iter().enumerate().for_each(|(position, &item)| rank[item] = position);

        let mut followers = vec![BTreeSet::new(); rank.len()];
        let mut waiting = vec![0; rank.len()];
        for pair in self.by_person().flat_map(|rows| rows.windows(2)) {
            let [before, after] = [pair[0], pair[1]].map(|row| rank[self.item_of(sheet, row)]);
            if followers[before].insert(after) {
                waiting[after] += 1;
            }
        }
        let mut ready: BinaryHeap<_> = (0..rank.len()).filter(|&item| waiting[item] == 0).map(Reverse).collect();
        let mut order = Vec::new();
        while let Some(Reverse(item)) = ready.pop() {
            order.push(by_name[item]);
            for &follower in &followers[item] {
                waiting[follower] -= 1;
                ready.extend((waiting[follower] == 0).then_some(Reverse(follower)));
            }
        }
        if order.len() == by_name.len() { order } else { by_name }
    }

    pub(super) fn people(self, sheet: &Sheet, items: &[(usize, &Candidate)]) -> Result<People> {
        let mut meanings = vec![None; self.item_names.len()];
        items.iter().for_each(|(position, item)| meanings[item.origin] = Some(item.answers(*position)));
        let mut answers = Vec::with_capacity(items.iter().map(|(_, item)| item.answered()).sum());
        let mut ends = Vec::with_capacity(self.ends.len());
        let mut last_seen = vec![(usize::MAX, 0); self.item_names.len()];
        let mut repeats = Vec::new();
        for (person, rows) in self.by_person().enumerate() {
            let start = answers.len();
            for &row in rows {
                let (item, row) = (self.item_of(sheet, row), row as usize);
                let Some(meanings) = &meanings[item] else { continue };
                let (seen_in, earlier) = std::mem::replace(&mut last_seen[item], (person, row));
                if seen_in == person {
                    repeats.push([earlier, row]);
                }
                answers.extend(meanings[sheet.cells(self.response).level(row)]);
            }
            answers[start..].sort_unstable();
            ends.push(answers.len());
        }
        if !repeats.is_empty() {
            return Err(Error::Invalid(self.repeated_pairs(sheet, &repeats)));
        }
        Ok(People { ids: Some(self.ids), ends, answers })
    }

    fn repeated_pairs(&self, sheet: &Sheet, pairs: &[[usize; 2]]) -> Message {
        let mut message = message!("a person answers the same item again in {}:", counted(pairs.len(), "row"));
        for &[first, second] in pairs.iter().take(5) {
            let [person, item] = [self.person, self.item].map(|column| sheet.cells(column).get(first).label());
            message += message!("\n  person {person}, item {item}: {} and {}", sheet.place(first), sheet.place(second));
        }
        message += message!("\nTo keep one answer of each person to each item, add {}.", people::either());
        // Only a second sitting of the test makes a new person. A second try at some items does not.
        if 4 * pairs.len() >= self.rows.len() {
            message += people::by_occasion(sheet, self.person, &[self.item, self.response], pairs);
        }
        message
    }
}

/// A key under which q2 sorts before q10.
fn natural(name: &str) -> Vec<(usize, &[u8])> {
    let chunks = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    chunks
        .map(|chunk| {
            let digits = &chunk[chunk.iter().take_while(|&&digit| digit == b'0').count()..];
            if chunk[0].is_ascii_digit() { (digits.len(), digits) } else { (usize::MAX, chunk) }
        })
        .collect()
}
