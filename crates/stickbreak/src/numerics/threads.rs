//! Where parallel work runs.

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
