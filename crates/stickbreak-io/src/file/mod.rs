//! Sheets from files: delimited text, Excel workbooks and Parquet. The first bytes tell which, not the name.

mod delimited;
#[cfg(feature = "excel")]
mod excel;
mod grid;
#[cfg(feature = "parquet")]
mod parquet;

use std::{io::Read, path::Path};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Sheet, refuse};

/// How to open a file, where it does not say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct FileOptions {
    /// The sheet of a workbook that has several
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,
    /// The character between cells, or "tab" (default: detected)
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
    let is_workbook = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0");
    let is_parquet = bytes.starts_with(b"PAR1\x15") || bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1");
    #[cfg(feature = "excel")]
    if is_workbook {
        return excel::parse(&bytes, options.sheet.as_deref());
    }
    #[cfg(feature = "parquet")]
    if is_parquet {
        return parquet::parse(bytes);
    }
    if is_workbook || is_parquet {
        refuse!("this build does not read {}; pass a data frame or CSV", if is_parquet { "Parquet" } else { "Excel" });
    }
    delimited::parse(&bytes, options)
}
