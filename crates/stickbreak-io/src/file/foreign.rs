//! Formats that are not read, so that a message can call each by its name.

use crate::Error;

pub(super) fn refusal(name: &str) -> Error {
    Error::Invalid(stickbreak::message!("it is {name}, which is not read; save the table as CSV, with a header"))
}

/// What the file is, if it is no table that can be read.
pub(super) fn binary(bytes: &[u8]) -> Option<&'static str> {
    const MARKS: [(&[u8], &str); 13] = [
        (b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60", "a SAS data set"),
        (b"HEADER RECORD*******", "a SAS transport file"),
        (b"X\n\0\0\0", "an R object (rds)"),
        (b"RDX2\n", "an R workspace"),
        (b"RDX3\n", "an R workspace"),
        (b"ARROW1\0", "an Arrow or Feather file"),
        (b"\x89HDF", "an HDF5 file"),
        (b"\x93NUMPY", "a NumPy array"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"%PDF-", "a PDF document"),
        (b"\xfd7zXZ\0", "compressed with xz"),
        (b"\x28\xb5\x2f\xfd", "compressed with Zstandard"),
        (b"7z\xbc\xaf", "a 7-Zip archive"),
    ];
    match bytes {
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Some("compressed with bzip2"),
        [0x80, 4 | 5, 0x95, ..] => Some("a Python pickle"),
        _ => MARKS.iter().find(|(mark, _)| bytes.starts_with(mark)).map(|(_, name)| *name),
    }
}

/// What the text is, if it is not rows and columns.
pub(super) fn text(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let opening = text[..text.floor_char_boundary(16)].to_lowercase();
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    // A column can be named [1], so a value must also end its line.
    let is_json = text.starts_with(['{', '['])
        && values.next().is_some_and(|value| value.is_ok())
        && text[values.byte_offset()..].lines().next().is_none_or(|rest| rest.trim().is_empty());
    if is_json {
        Some(if values.next().is_some() { "JSON Lines" } else { "JSON" })
    } else if ["<?xml", "<!doctype", "<html", "<table"].iter().any(|tag| opening.starts_with(tag)) {
        Some("XML or HTML")
    } else {
        opening.starts_with("@relation").then_some("ARFF")
    }
}
