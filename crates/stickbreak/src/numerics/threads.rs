//! Where parallel work runs.

use rayon::prelude::*;

use crate::{Error, Result};

/// Does parallel work on this many threads, by default one per core, or in the pool that the caller is already in.
///
/// The global pool is never started: it would hang a process that R or Python forks later.
pub fn in_pool<T: Send>(threads: Option<usize>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if rayon::current_thread_index().is_some() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|error| Error::Numerical(format!("could not start threads: {error}")))?.install(work)
}

/// A pass has at most this many shares, and so keeps at most as many threads busy.
const MOST_SHARES: usize = 32;

/// The length of each share of a pass over so many things, as a multiple of `least`.
///
/// It does not depend on the threads, and so neither does any sum or draw that is made share by share.
pub fn share_length(things: usize, least: usize) -> usize {
    least * things.div_ceil(least * MOST_SHARES).max(1)
}

/// Works on each share with its number, on any idle threads of the caller's pool.
pub fn in_shares<S: Send, T: Send>(shares: impl Iterator<Item = S>, work: impl Fn(usize, S) -> T + Sync) -> Vec<T> {
    if shares.size_hint().1 == Some(1) || rayon::current_thread_index().is_none() {
        return shares.enumerate().map(|(number, share)| work(number, share)).collect();
    }
    Vec::from_iter(shares).into_par_iter().enumerate().map(|(number, share)| work(number, share)).collect()
}
