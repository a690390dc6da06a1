//! CSV and TSV.

use csv::StringRecord;
use encoding_rs::Encoding;
use stickbreak::{
    flag::{DELIMITER, ENCODING},
    require,
};

use super::{
    FileOptions,
    grid::{self, Grid},
};
use crate::{Cell, Result, Sheet, number, refuse};

pub(super) fn parse(bytes: &[u8], options: &FileOptions) -> Result<Sheet> {
    let label = options.encoding.as_deref().unwrap_or_else(|| csv_nose::detect_encoding(bytes).name);
    let Some(encoding) = Encoding::for_label(label.as_bytes()) else { refuse!("there is no encoding named {label}") };
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    require!(
        !text.contains('\0'),
        "it is not CSV, TSV, Excel or Parquet; if it is UTF-16 with no byte-order mark, add {}",
        ENCODING.text("utf-16")
    );
    require!(!is_malformed, "it is not valid {}; name its encoding with {ENCODING}", encoding.name());
    let delimiter = match options.delimiter.as_deref().map(str::as_bytes) {
        None => sniff(&text),
        Some(b"tab" | b"\\t") => b'\t',
        Some(&[byte]) if !b"\"\r\n".contains(&byte) => byte,
        Some(_) => refuse!("{DELIMITER} takes one character, or the word tab"),
    };

    let mut head = grid::Head::default();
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

fn sniff(text: &str) -> u8 {
    const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
    let lines: Vec<&str> = text[..text.floor_char_boundary(1 << 20)]
        .split(['\r', '\n'])
        .filter(|line| !line.trim_matches(|letter| letter == ' ' || DELIMITERS.contains(&letter)).is_empty())
        .take(40)
        .collect();
    // Titles mislead the sniffer, so its sample starts at the first line of words that has numbers below it.
    let is_number = |text: &str| number::lenient(Cell::Text(text.trim_matches([' ', '"']))).is_some();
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
