//! A run's files in one string of bytes. Each is its name, a line end, its length as eight bytes, and its contents.

use std::io::{self, Write};

use super::Sink;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Bundle(Vec<u8>);

impl Bundle {
    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

impl Sink for Bundle {
    fn put(&mut self, name: &str, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.0.extend(name.bytes().chain([b'\n']).chain([0; 8]));
        let start = self.0.len();
        fill(&mut self.0).map_err(|cause| Error::Failed(format!("cannot pack {name}: {cause}")))?;
        let length = (self.0.len() - start) as u64;
        self.0[start - 8..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }
}

pub(super) fn find(mut bytes: &[u8], wanted: &str) -> io::Result<Vec<u8>> {
    let mut next = || {
        let (name, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')?);
        let (length, rest) = rest[1..].split_first_chunk()?;
        let contents;
        (contents, bytes) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        Some((name, contents))
    };
    let found = std::iter::from_fn(&mut next).find(|(name, _)| *name == wanted.as_bytes());
    found.map(|(_, contents)| contents.to_vec()).ok_or(io::ErrorKind::NotFound.into())
}
