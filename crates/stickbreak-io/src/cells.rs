//! The cells of one column, each distinct value held once.

use std::{borrow::Cow, hash::BuildHasher};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable, hash_table::Entry};

use crate::spelling;

/// One cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    /// Nothing.
    Empty,
    /// A number. NaN is missing.
    Number(f64),
    /// True or false.
    Logical(bool),
    /// Text, which may spell any of the others.
    Text(&'a str),
}

impl<'a> Cell<'a> {
    /// The cell as the user would write it.
    pub fn label(self) -> Cow<'a, str> {
        match self {
            Self::Empty => "".into(),
            Self::Number(value) => value.to_string().into(),
            Self::Logical(true) => "TRUE".into(),
            Self::Logical(false) => "FALSE".into(),
            Self::Text(text) => text.into(),
        }
    }

    /// Whether the cell is empty, `NA`, `NaN`, `.` or a code that its file declares to be missing.
    pub fn is_missing(self) -> bool {
        match self {
            Self::Empty => true,
            Self::Text(text) => {
                matches!(text, "." | "NA") || text.eq_ignore_ascii_case("nan") || self.declared_code().is_some()
            }
            Self::Number(_) | Self::Logical(_) => false,
        }
    }

    /// The 9 of `NA(9)`, which is how a declared code is kept. The user may yet want it scored as wrong.
    pub(crate) fn declared_code(self) -> Option<&'a str> {
        let Self::Text(text) = self else { return None };
        text.strip_prefix("NA(")?.strip_suffix(')')
    }

    pub(crate) fn is_empty(self) -> bool {
        self.tidied() == Self::Empty
    }

    fn tidied(self) -> Self {
        match self {
            Self::Number(value) if value.is_nan() => Self::Empty,
            // Adding zero turns -0 into 0, so that equal numbers have equal bits.
            Self::Number(value) => Self::Number(value + 0.0),
            Self::Text(text) => match spelling::trimmed(text) {
                "" => Self::Empty,
                text => Self::Text(text),
            },
            other => other,
        }
    }

    /// The position of the commonest cells in a small table, which spares them a hash.
    #[inline]
    fn shortcut(self) -> Option<usize> {
        match self {
            Self::Text(text) => match *text.as_bytes() {
                [] => Some(128),
                [byte] => Some(usize::from(byte)),
                [b'N', b'A'] => Some(129),
                _ => None,
            },
            Self::Empty => Some(128),
            Self::Logical(value) => Some(130 + usize::from(value)),
            Self::Number(value) => (f64::from(value as u8 & 63) == value).then_some(132 + usize::from(value as u8)),
        }
    }

    fn hash(self, hasher: &DefaultHashBuilder) -> u64 {
        match self {
            Self::Number(value) => hasher.hash_one(value.to_bits()),
            Self::Text(text) => hasher.hash_one(text),
            Self::Empty | Self::Logical(_) => 0,
        }
    }
}

#[derive(Debug, Clone, Copy)]
enum Level {
    Empty,
    Number(f64),
    Logical(bool),
    Text { start: usize, length: u32 },
}

impl Level {
    fn cell(self, text: &str) -> Cell<'_> {
        match self {
            Self::Empty => Cell::Empty,
            Self::Number(value) => Cell::Number(value),
            Self::Logical(value) => Cell::Logical(value),
            Self::Text { start, length } => Cell::Text(&text[start..start + length as usize]),
        }
    }
}

#[derive(Debug, Clone)]
enum Codes {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

/// The cells of one column. Collect it from an iterator of [`Cell`].
///
/// Each distinct cell, a level, is held once. An item's column therefore takes a byte a row, and each of its few
/// levels is interpreted once.
#[derive(Debug, Clone)]
pub struct Cells {
    text: String,
    levels: Vec<Level>,
    codes: Codes,
    declared: Vec<String>,
    is_ordered: bool,
    /// What a statistics package calls each of the column's codes, from the lowest code.
    value_labels: Vec<(f64, String)>,
}

impl Cells {
    /// Adds the levels that a factor declares. Ordered ones run from lowest to highest.
    pub fn with_levels(self, levels: Vec<String>, is_ordered: bool) -> Self {
        Self { declared: levels, is_ordered, ..self }
    }

    /// The levels that were declared, if any.
    pub fn declared_levels(&self) -> &[String] {
        &self.declared
    }

    /// Adds the words for the column's codes. The cells stay numbers.
    pub fn with_value_labels(self, mut value_labels: Vec<(f64, String)>) -> Self {
        value_labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { value_labels, ..self }
    }

    /// The column as a factor of words in the order of their codes, if every code has its own word. Otherwise as it is.
    pub fn labelled(&self) -> Cow<'_, Self> {
        let word = |cell| match cell {
            Cell::Number(code) => {
                self.value_labels.iter().find(|(own, _)| *own == code).map(|(_, word)| Cell::Text(word))
            }
            other => other.is_missing().then_some(Cell::Empty),
        };
        let words: Option<Vec<Cell>> = self.levels().map(word).collect();
        let levels: Vec<String> =
            self.value_labels.iter().map(|(_, word)| spelling::trimmed(word).to_owned()).collect();
        let is_distinct = !levels.is_empty() && levels.iter().collect::<hashbrown::HashSet<_>>().len() == levels.len();
        words.filter(|_| is_distinct).map_or(Cow::Borrowed(self), |words| {
            Cow::Owned((0..self.rows()).map(|row| words[self.level(row)]).collect::<Self>().with_levels(levels, false))
        })
    }

    /// The declared levels, if they have an order.
    pub(crate) fn order(&self) -> &[String] {
        if self.is_ordered { &self.declared } else { &[] }
    }

    /// These rows alone.
    pub(crate) fn subset(&self, rows: &[usize]) -> Self {
        let cells: Self = rows.iter().map(|&row| self.get(row)).collect();
        cells.with_levels(self.declared.clone(), self.is_ordered).with_value_labels(self.value_labels.clone())
    }

    /// Makes one level of texts that look alike, under the shortest of their spellings.
    fn unified(self) -> Self {
        let texts = || self.levels().filter_map(|cell| if let Cell::Text(text) = cell { Some(text) } else { None });
        if self.text.is_ascii() || texts().all(|text| spelling::canonical(text) == text) {
            return self;
        }
        let mut shortest = HashMap::new();
        for text in texts() {
            let kept = shortest.entry(spelling::canonical(text)).or_insert(text);
            *kept = std::cmp::min_by_key(*kept, text, |text| text.len());
        }
        let respell =
            |cell| if let Cell::Text(text) = cell { Cell::Text(shortest[&spelling::canonical(text)]) } else { cell };
        let levels: Vec<Cell> = self.levels().map(respell).collect();
        let mut builder = CellsBuilder::with_room(self.rows());
        (0..self.rows()).for_each(|row| builder.push(levels[self.level(row)]));
        builder.cells
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.codes {
            Codes::Narrow(codes) => codes.len(),
            Codes::Wide(codes) => codes.len(),
        }
    }

    /// The distinct cells, in order of first appearance.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = Cell<'_>> + Clone {
        self.levels.iter().map(|level| level.cell(&self.text))
    }

    /// The position among the levels of one row's cell.
    #[inline]
    pub fn level(&self, row: usize) -> usize {
        match &self.codes {
            Codes::Narrow(codes) => usize::from(codes[row]),
            Codes::Wide(codes) => codes[row] as usize,
        }
    }

    /// One row's cell.
    pub fn get(&self, row: usize) -> Cell<'_> {
        self.levels[self.level(row)].cell(&self.text)
    }

    /// The first row that holds a level.
    pub(crate) fn first_row(&self, level: usize) -> usize {
        (0..self.rows()).find(|&row| self.level(row) == level).unwrap_or(0)
    }

    /// Whether two levels could have one label, as a number and its text do.
    pub(crate) fn is_mixed(&self) -> bool {
        let is_text = |level: &Level| matches!(level, Level::Text { .. });
        self.levels.iter().any(is_text)
            && !self.levels.iter().all(|level| is_text(level) || matches!(level, Level::Empty))
    }

    /// The distinct labels, and the position among them of each level.
    pub(crate) fn labels(&self) -> (Vec<String>, Vec<u32>) {
        let mut labels: Vec<String> = self.levels().map(|cell| cell.label().into_owned()).collect();
        if !self.is_mixed() {
            return (labels, (0..self.levels.len() as u32).collect());
        }
        let merged: Cells = labels.iter().map(|label| Cell::Text(label)).collect();
        labels = merged.levels().map(|cell| cell.label().into_owned()).collect();
        (labels, (0..merged.rows()).map(|level| merged.level(level) as u32).collect())
    }

    /// How many rows hold each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        (0..self.rows()).for_each(|row| counts[self.level(row)] += 1);
        counts
    }
}

impl<'a> FromIterator<Cell<'a>> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell<'a>>>(cells: I) -> Self {
        let mut builder = CellsBuilder::default();
        cells.into_iter().for_each(|cell| builder.push(cell));
        builder.finish()
    }
}

const UNSEEN: u32 = u32::MAX;

/// Gathers a column one cell at a time.
pub(crate) struct CellsBuilder {
    cells: Cells,
    shortcuts: [u32; 196],
    seen: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Default for CellsBuilder {
    fn default() -> Self {
        Self {
            cells: Cells {
                text: String::new(),
                levels: Vec::new(),
                codes: Codes::Narrow(Vec::new()),
                declared: Vec::new(),
                is_ordered: false,
                value_labels: Vec::new(),
            },
            shortcuts: [UNSEEN; 196],
            seen: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl CellsBuilder {
    /// Room that is set aside at once leaves no holes in the heap, as many columns growing in step do.
    pub(crate) fn with_room(rows: usize) -> Self {
        let mut builder = Self::default();
        builder.cells.codes = Codes::Narrow(Vec::with_capacity(rows));
        builder
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: Cell) {
        let code = match cell.shortcut() {
            Some(slot) if self.shortcuts[slot] != UNSEEN => self.shortcuts[slot],
            Some(slot) => {
                self.shortcuts[slot] = self.intern(cell);
                self.shortcuts[slot]
            }
            None => self.intern(cell),
        };
        match &mut self.cells.codes {
            Codes::Narrow(codes) => codes.push(code as u8),
            Codes::Wide(codes) => codes.push(code),
        }
    }

    /// Adds a code that the file declares to be missing.
    #[cfg(any(feature = "spss", feature = "stata"))]
    pub(crate) fn push_missing(&mut self, code: &str) {
        self.push(Cell::Text(&format!("NA({})", code.trim())));
    }

    fn intern(&mut self, cell: Cell) -> u32 {
        let cell = cell.tidied();
        let Cells { text, levels, codes, .. } = &mut self.cells;
        let at = |code: &u32| levels[*code as usize].cell(text);
        match self.seen.entry(cell.hash(&self.hasher), |code| at(code) == cell, |code| at(code).hash(&self.hasher)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let code = *entry.insert(levels.len() as u32).get();
                levels.push(match cell {
                    Cell::Empty => Level::Empty,
                    Cell::Number(value) => Level::Number(value),
                    Cell::Logical(value) => Level::Logical(value),
                    Cell::Text(new) => {
                        let kept = &new[..new.floor_char_boundary(u32::MAX as usize)];
                        text.push_str(kept);
                        Level::Text { start: text.len() - kept.len(), length: kept.len() as u32 }
                    }
                });
                if let (256, Codes::Narrow(narrow)) = (code, &*codes) {
                    *codes = Codes::Wide(narrow.iter().copied().map(u32::from).collect());
                }
                code
            }
        }
    }

    pub(crate) fn finish(self) -> Cells {
        self.cells.unified()
    }
}
