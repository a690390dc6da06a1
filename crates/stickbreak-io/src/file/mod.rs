//! Sheets from files: delimited text, workbooks, Parquet, SPSS and Stata. The first bytes tell which, not the name.

mod delimited;
#[cfg(feature = "excel")]
mod excel;
mod foreign;
mod grid;
mod header;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "spss")]
mod spss;
#[cfg(feature = "stata")]
mod stata;
#[cfg(any(feature = "parquet", feature = "spss", feature = "stata"))]
mod typed;

use std::{io::Read, path::Path};

use serde::{Deserialize, Serialize};
use stickbreak::require;

use crate::{Error, Result, Sheet, refuse};

/// The most that a compressed file may unpack to.
const UNPACKED_GIB: u64 = 4;

/// How to open a file, where it does not say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct FileOptions {
    /// The sheet of a workbook that has several
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,
    /// The character between cells, "tab", or "space" for any run of spaces (default: detected)
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHARACTER"))]
    pub delimiter: Option<String>,
    /// The text's encoding, such as windows-1252 (default: detected)
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub encoding: Option<String>,
}

/// Reads a file, or standard input if the path is `-`.
pub fn read(path: &Path, options: &FileOptions) -> Result<Sheet> {
    let bytes = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    parse(bytes.map_err(|cause| Error::reading(path, cause))?, options).map_err(|cause| Error::reading(path, cause))
}

/// Reads the contents of a file.
pub fn parse(bytes: Vec<u8>, options: &FileOptions) -> Result<Sheet> {
    let bytes = if bytes.starts_with(b"\x1f\x8b\x08") { unpacked(bytes)? } else { bytes };
    match format(&bytes) {
        Format::Text => {
            if let Some(name) = foreign::binary(&bytes) {
                return Err(foreign::refusal(name));
            }
            delimited::parse(&bytes, options)
        }
        #[cfg(feature = "excel")]
        Format::Excel => excel::parse(&bytes, options.sheet.as_deref()),
        #[cfg(feature = "parquet")]
        Format::Parquet => parquet::parse(bytes),
        #[cfg(feature = "spss")]
        Format::Spss => spss::parse(&bytes),
        #[cfg(feature = "stata")]
        Format::Stata => stata::parse(&bytes),
        #[cfg(not(all(feature = "excel", feature = "parquet", feature = "spss", feature = "stata")))]
        other => refuse!(
            "this build does not read {}; pass a data frame or CSV",
            format!("{other:?}").replace("Spss", "SPSS")
        ),
    }
}

#[derive(Debug)]
enum Format {
    Text,
    Excel,
    Parquet,
    Spss,
    Stata,
}

fn format(bytes: &[u8]) -> Format {
    let starts = |mark: &[u8]| bytes.starts_with(mark);
    match bytes {
        _ if starts(b"PK\x03\x04") || starts(b"\xd0\xcf\x11\xe0") => Format::Excel,
        _ if starts(b"PAR1\x15") || starts(b"PAR1") && bytes.ends_with(b"PAR1") => Format::Parquet,
        _ if starts(b"$FL2") || starts(b"$FL3") => Format::Spss,
        _ if starts(b"<stata_dta>") => Format::Stata,
        // Before Stata 13: the format's number, the order of bytes, and a 1.
        [102..=115, 1 | 2, 1, ..] => Format::Stata,
        _ => Format::Text,
    }
}

fn unpacked(packed: Vec<u8>) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), UNPACKED_GIB << 30);
    if let Err(cause) = flate2::read::MultiGzDecoder::new(&packed[..]).take(limit + 1).read_to_end(&mut bytes) {
        refuse!("it is not sound gzip: {cause}");
    }
    require!(bytes.len() as u64 <= limit, "it unpacks to more than the limit of {UNPACKED_GIB} GiB");
    Ok(bytes)
}
