//! Files that are nothing but little-endian numbers.

use std::io::{self, Write};

use stickbreak::require;

use super::{Recorder, Source};
use crate::Result;

pub(super) fn write<const N: usize>(mut values: impl Iterator<Item = [u8; N]>, out: &mut dyn Write) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    values.try_for_each(|bytes| out.write_all(&bytes))?;
    out.flush()
}

impl Recorder<'_> {
    pub(super) fn array<const N: usize>(
        &mut self,
        name: &str,
        mut values: impl Iterator<Item = [u8; N]>,
    ) -> Result<()> {
        self.put(name, |out| write(&mut values, out))
    }
}

impl Source<'_> {
    pub(super) fn array<const N: usize, T>(&self, name: &str, decode: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
        let bytes = self.get(name)?;
        let (values, rest) = bytes.as_chunks();
        require!(rest.is_empty(), "{name} ends in the middle of a number");
        Ok(values.iter().map(|&bytes| decode(bytes)).collect())
    }

    /// An array of real numbers, as rows of `N`.
    pub(super) fn rows<const N: usize>(&self, name: &str) -> Result<Vec<[f64; N]>> {
        let values = self.array(name, f64::from_le_bytes)?;
        let (rows, rest) = values.as_chunks();
        require!(rest.is_empty(), "{name} ends in the middle of a row");
        Ok(rows.to_vec())
    }
}
