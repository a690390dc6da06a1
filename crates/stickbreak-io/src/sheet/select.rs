//! Finds the columns that the user means: by name, by pattern or by position.

use std::ops::RangeInclusive;

use stickbreak::{message::Flag, require};
use wildmatch::WildMatch;

use super::{Field, Sheet, plain};
use crate::{Cell, Cells, Result, phrase, refuse, spelling};

impl Sheet {
    fn only(&self, matches: impl Fn(usize) -> bool) -> Result<Option<usize>> {
        match self.columns().filter(|&column| matches(column)).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [first, second, ..] => refuse!(
                "columns {} and {} are named {} and {}; rename one, or choose it by its position, as @{0}",
                self.position(first),
                self.position(second),
                self.name(first),
                self.name(second)
            ),
        }
    }

    /// The column with the earliest of these [`plain`] names.
    pub(crate) fn recognise(&self, names: &[&str]) -> Result<Option<usize>> {
        let own: Vec<String> = self.columns().map(|column| plain(self.name(column))).collect();
        names.iter().find_map(|wanted| self.only(|column| own[column] == *wanted).transpose()).transpose()
    }

    /// The positions that `@5` or `@5-9` stands for. The `@` may be left out unless some name is a number.
    fn span(&self, text: &str) -> Option<RangeInclusive<usize>> {
        let has_numbered_column = || self.columns().any(|column| self.name(column).parse::<usize>().is_ok());
        let numbers = text.strip_prefix('@').or_else(|| (!has_numbered_column()).then_some(text))?;
        let (first, last) = numbers.split_once(['-', ':']).unwrap_or((numbers, numbers));
        let (first, last) = (first.parse().ok()?, last.trim_start_matches('@').parse().ok()?);
        let is_sound = 1 <= first && first <= last && last <= self.columns.iter().map(|field| field.position).max()?;
        (is_sound && self.columns().all(|column| self.name(column) != text)).then_some(first..=last)
    }

    /// The column that the user named with a flag.
    pub(crate) fn named(&self, wanted: &str, flag: Flag) -> Result<usize> {
        let wanted = wanted.trim();
        let (folded, span) = (spelling::folded(wanted), self.span(wanted));
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|column| self.name(column) == wanted,
            &|column| spelling::folded(self.name(column)) == folded,
            &|column| span == Some(self.position(column)..=self.position(column)),
        ];
        match tests.into_iter().find_map(|test| self.only(test).transpose()) {
            Some(found) => found,
            None => refuse!("{flag} names {wanted}, but the columns are {}", self.listing()),
        }
    }

    /// The column that the user named, or else the one that is recognised.
    pub(crate) fn find(&self, given: Option<&str>, flag: Flag, names: &[&str]) -> Result<Option<usize>> {
        given.map_or_else(|| self.recognise(names), |name| self.named(name, flag).map(Some))
    }

    /// Which columns any of the names, patterns and positions picks.
    pub(crate) fn select(&self, patterns: &[String], flag: Flag) -> Result<Vec<bool>> {
        let names: Vec<&str> = self.columns().map(|column| self.name(column)).collect();
        let others: Vec<String> = patterns.iter().filter(|pattern| !self.is_position(pattern)).cloned().collect();
        let mut chosen = select(&names, &others, flag)?;
        for span in
            patterns.iter().filter(|pattern| self.is_position(pattern)).filter_map(|text| self.span(text.trim()))
        {
            self.columns().for_each(|column| chosen[column] |= span.contains(&self.position(column)));
        }
        Ok(chosen)
    }

    pub(crate) fn is_position(&self, pattern: &str) -> bool {
        let pattern = pattern.trim();
        pattern.starts_with(|first: char| first == '@' || first.is_ascii_digit()) && self.span(pattern).is_some()
    }

    /// The columns of an identifier: one, or several with commas between them.
    pub(crate) fn id_columns(&self, id: &str) -> Result<Vec<usize>> {
        match self.named(id, stickbreak::flag::ID) {
            Err(_) if id.contains(',') => id.split(',').map(|part| self.named(part, stickbreak::flag::ID)).collect(),
            whole => Ok(vec![whole?]),
        }
    }

    /// Adds a column that joins the parts of an identifier. It is empty where any part is missing.
    pub(super) fn join(&mut self, name: &str, parts: Vec<usize>) {
        let label = |row| {
            let cells = parts.iter().map(|&column| self.cells(column).get(row));
            // Escaping keeps a/b with c apart from a with b/c.
            let escaped =
                |cell: Cell| (!cell.is_missing()).then(|| cell.label().replace('\\', r"\\").replace('/', r"\/"));
            cells.map(escaped).collect::<Option<Vec<_>>>().unwrap_or_default().join("/")
        };
        let labels: Vec<String> = (0..self.rows()).map(label).collect();
        let cells: Cells = labels.iter().map(|label| Cell::Text(label)).collect();
        self.columns.push(Field { name: name.trim().to_owned(), cells, position: 0 });
        self.id_parts = parts;
    }
}

/// Which names match any of the patterns. A pattern that is itself one of the names matches that alone.
pub fn select(names: &[&str], patterns: &[String], flag: Flag) -> Result<Vec<bool>> {
    let mut chosen = vec![false; names.len()];
    for pattern in patterns.iter().map(|pattern| pattern.trim()) {
        let matching = |test: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| test(names[at])).collect::<Vec<_>>();
        let (glob, folded) = (WildMatch::new(pattern), WildMatch::new(&spelling::folded(pattern)));
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|name| name == pattern, &|name| glob.matches(name), &|name| folded.matches(&spelling::folded(name))];
        let found = tests.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default();
        require!(!found.is_empty(), "{flag} names {pattern}, which matches none of {}", phrase::list(names, 30));
        found.into_iter().for_each(|at| chosen[at] = true);
    }
    Ok(chosen)
}
