//! CSV and TSV.

use csv::StringRecord;
use encoding_rs::Encoding;
use stickbreak::require;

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
        "it is not CSV, TSV, Excel or Parquet; if it is UTF-16 with no byte-order mark, add --encoding utf-16"
    );
    require!(!is_malformed, "it is not valid {}; name its encoding with --encoding", encoding.name());
    let delimiter = match options.delimiter.as_deref().map(str::as_bytes) {
        None => sniff(&text),
        Some(b"tab" | b"\\t") => b'\t',
        Some(&[byte]) if !b"\"\r\n".contains(&byte) => byte,
        Some(_) => refuse!("--delimiter takes one character, or the word tab"),
    };

    let mut head = grid::Head::default();
    each_record(&text, delimiter, |line, record| head.take(line, record.iter().map(cell)))?;
    let mut grid = Grid::new(&head)?;
    each_record(&text, delimiter, |line, record| {
        grid.push(line, record.len(), record.iter().map(cell)).map(|()| true)
    })?;
    let mut sheet = grid.finish()?;
    sheet.has_semicolons = delimiter == b';';
    if encoding.output_encoding() != encoding_rs::UTF_8 {
        sheet.facts.push(format!("The text was read as {}; --encoding changes that.", encoding.name()));
    }
    Ok(sheet)
}

/// A typed file has a space after each comma, which hides a quotation mark from the parser.
#[inline]
fn cell(field: &str) -> Cell<'_> {
    Cell::Text(field.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(field))
}

fn sniff(text: &str) -> u8 {
    const LINES: usize = 24;
    let lines: Vec<&str> = text[..text.floor_char_boundary(1 << 20)]
        .split(['\r', '\n'])
        .filter(|line| !line.trim().is_empty())
        .take(LINES)
        .collect();
    // One column of numbers with decimal commas looks like two columns to any sniffer.
    let is_number = |line: &&str| number::lenient(Cell::Text(line.trim())).is_some();
    let values = lines.iter().position(is_number).unwrap_or(0);
    let is_value = |line: &&str| is_number(line) || !line.contains([',', '\t']);
    if values > 0 && !lines[values - 1].contains([',', '\t']) && lines[values..].iter().all(is_value) {
        return b';';
    }
    // The later lines are free of titles, which would mislead the sniffer.
    let sample = lines[lines.len().saturating_sub(8).min(lines.len() / 2)..].join("\n");
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(sample.as_bytes()).map(|found| found.dialect.delimiter);
    sniffed.ok().filter(|delimiter| b";\t|".contains(delimiter)).unwrap_or(b',')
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
