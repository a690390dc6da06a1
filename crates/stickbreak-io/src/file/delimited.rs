//! CSV, TSV and columns with spaces between them.

use csv::StringRecord;
use encoding_rs::Encoding;
use stickbreak::{
    flag::{DELIMITER, ENCODING},
    require,
};

use super::{FileOptions, foreign, grid::Grid, header::Head};
use crate::{Cell, Result, Sheet, number, refuse};

pub(super) fn parse(bytes: &[u8], options: &FileOptions) -> Result<Sheet> {
    let label = options.encoding.as_deref().unwrap_or_else(|| csv_nose::detect_encoding(bytes).name);
    let Some(encoding) = Encoding::for_label(label.as_bytes()) else { refuse!("there is no encoding named {label}") };
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    if text.contains('\0') {
        // Latin text in UTF-16 has a zero in every other byte.
        let has_zeros = |offset| bytes.iter().skip(offset).step_by(2).take(8).all(|&byte| byte == 0);
        match (has_zeros(0), has_zeros(1)) {
            (false, true) => refuse!("it looks like UTF-16 with no byte-order mark; add {}", ENCODING.text("utf-16le")),
            (true, false) => refuse!("it looks like UTF-16 with no byte-order mark; add {}", ENCODING.text("utf-16be")),
            _ => refuse!("it is not CSV, TSV, Excel, Parquet, SPSS or Stata"),
        }
    }
    if let Some(name) = foreign::text(&text) {
        return Err(foreign::refusal(name));
    }
    require!(!is_malformed, "it is not valid {}; name its encoding with {ENCODING}", encoding.name());
    let (delimiter, is_aligned) = match options.delimiter.as_deref().map(str::as_bytes) {
        None => {
            let lines = first_lines(&text);
            if is_spaced(&lines)? { (b' ', true) } else { (sniff(&lines), false) }
        }
        Some(b"space") => (b' ', true),
        Some(b"tab" | b"\\t") => (b'\t', false),
        Some(&[byte]) if !b"\"\r\n".contains(&byte) => (byte, false),
        Some(_) => refuse!("{DELIMITER} takes one character, or the word tab or space"),
    };
    let text = if is_aligned { single_spaced(&text).into() } else { text };

    let mut head = Head::default();
    each_record(&text, delimiter, |line, record| head.take(line, record.iter().map(cell)))?;
    let mut grid = Grid::new(&head, text.bytes().filter(|&byte| byte == delimiter || byte == b'\n').count())?;
    each_record(&text, delimiter, |line, record| {
        grid.push(line, record.len(), record.iter().map(cell)).map(|()| true)
    })?;
    let mut sheet = grid.finish()?;
    sheet.has_semicolons = delimiter == b';';
    if encoding.output_encoding() != encoding_rs::UTF_8 {
        sheet.facts.push(format!("The text was read as {}; the encoding option changes that.", encoding.name()));
    }
    Ok(sheet)
}

/// A typed file has a space after each comma, which hides a quotation mark from the parser.
#[inline]
fn cell(field: &str) -> Cell<'_> {
    Cell::Text(field.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(field))
}

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

fn first_lines(text: &str) -> Vec<&str> {
    text[..text.floor_char_boundary(1 << 20)]
        .split(['\r', '\n'])
        .filter(|line| !line.trim_matches(|letter| letter == ' ' || DELIMITERS.contains(&letter)).is_empty())
        .take(40)
        .collect()
}

fn is_number(text: &str) -> bool {
    number::lenient(Cell::Text(text.trim_matches([' ', '"']))).is_some()
}

/// The parts of a line between its runs of spaces and tabs. Those within quotation marks part nothing.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let is_gap = move |letter| {
        is_quoted ^= letter == '"';
        matches!(letter, ' ' | '\t') && !is_quoted
    };
    line.split(is_gap).filter(|word| !word.is_empty())
}

fn single_spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for line in text.split_inclusive(['\r', '\n']) {
        let content = line.trim_end_matches(['\r', '\n']);
        spaced.extend(words(content).flat_map(|word| [" ", word]).skip(1));
        spaced += &line[content.len()..];
    }
    spaced
}

/// Whether spaces part the columns: the header has no other delimiter, and most lines have one number of words.
fn is_spaced(lines: &[&str]) -> Result<bool> {
    let is_delimited = |line: &&str| line.split('"').step_by(2).any(|part| part.contains(DELIMITERS));
    let has_no_delimiter =
        |line: &&str| !line.contains('\t') && words(line).all(|word| !is_delimited(&word) || is_number(word));
    let table = &lines[lines.iter().rposition(|line| !has_no_delimiter(line)).map_or(0, |title| title + 1)..];
    let mut widths: Vec<usize> = table.iter().map(|line| words(line).count()).collect();
    widths.sort_unstable();
    let Some(&width) = widths.get(widths.len() / 2).filter(|&&width| width > 1 && 2 * table.len() > lines.len()) else {
        return Ok(false);
    };
    let rows: Vec<&str> = table.iter().copied().skip_while(|line| words(line).count() + 1 < width).collect();
    // Two words on each line and no number are as likely a column of names.
    let is_words = width == 2 && !rows.iter().flat_map(|line| words(line)).any(is_number);
    if is_words || rows.iter().all(is_delimited) {
        return Ok(false);
    }
    // Spaces may also mark thousands.
    let body: Vec<&str> = rows
        .iter()
        .copied()
        .skip_while(|line| !line.contains(char::is_numeric) || !is_number(line) && line.contains(char::is_alphabetic))
        .collect();
    if body.is_empty() || 2 * body.iter().filter(|line| is_number(line)).count() <= body.len() {
        return Ok(true);
    }
    require!(
        widths[0] != widths[widths.len() - 1],
        "the spaces in {} could part columns or thousands; add {} for columns, or {} for one number on each line",
        crate::phrase::quoted(body[0]),
        DELIMITER.text("space"),
        DELIMITER.text("tab")
    );
    Ok(false)
}

fn sniff(lines: &[&str]) -> u8 {
    // Titles mislead the sniffer, so its sample starts at the first line of words that has numbers below it.
    let has_number = |line: &str| line.split(DELIMITERS).any(is_number);
    let width = |line: &str| line.matches(DELIMITERS).count();
    let header = (lines.windows(2).enumerate())
        .filter(|(_, pair)| !has_number(pair[0]) && has_number(pair[1]))
        .min_by_key(|(_, pair)| width(pair[0]) == 0 && !is_number(pair[1]))
        .map(|(at, _)| at);
    let sample = &lines[header.unwrap_or(lines.len() / 4)..];
    // One column of numbers with decimal commas looks like two columns to any sniffer.
    if header.is_some() && sample.iter().all(|line| is_number(line) || width(line) == 0) {
        return if sample.iter().any(|line| line.contains(',')) { b';' } else { b'\t' };
    }
    let sample = sample[..sample.len().min(12)].join("\n");
    // The sniffer takes milliseconds to start, which a file with nothing but commas need not pay.
    let sniffed = sample.contains(&DELIMITERS[1..]).then(|| csv_nose::Sniffer::new().sniff_bytes(sample.as_bytes()));
    let delimiter = sniffed.and_then(Result::ok).map(|found| found.dialect.delimiter);
    delimiter.filter(|&delimiter| DELIMITERS.contains(&char::from(delimiter))).unwrap_or(b',')
}

/// Visits each record that is not a blank line, with its line number, for as long as `visit` returns true.
fn each_record(text: &str, delimiter: u8, mut visit: impl FnMut(usize, &StringRecord) -> Result<bool>) -> Result<()> {
    let bytes = text.as_bytes();
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
    let mut record = StringRecord::new();
    // The parser's own line count misses blank lines and lone carriage returns.
    let (mut line, mut start) = (1, 0);
    loop {
        let from = reader.position().byte() as usize;
        match reader.read_record(&mut record) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(cause) => refuse!("after line {line}: {cause}"),
        }
        let next = from + bytes[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += line_ends(&bytes[start..next]);
        start = next;
        let is_last = reader.position().byte() as usize == bytes.len();
        let runs_on = || record.iter().next_back().is_some_and(|field| field.trim_end().contains(['\r', '\n']));
        let is_open = || bytes[start..].iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        require!(!(is_last && runs_on() && is_open()), "a quotation mark on line {line} is never closed");
        let is_blank = record.len() == 1 && record[0].trim().is_empty() && bytes.get(start) != Some(&b'"');
        if !is_blank && !visit(line, &record)? {
            return Ok(());
        }
    }
}

fn line_ends(bytes: &[u8]) -> usize {
    let count = |wanted: u8| bytes.iter().filter(|&&byte| byte == wanted).count();
    count(b'\n').max(count(b'\r'))
}
