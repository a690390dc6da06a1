//! Work on a thread of its own, while the interpreter's thread shows progress and listens for Ctrl-C.

use std::{
    any::Any,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use crate::{Error, Monitor, Result};

const TICK: Duration = Duration::from_millis(100);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;
const BAR_WIDTH: usize = 30;

#[derive(Default)]
struct Shared {
    progress: Mutex<(String, usize, usize)>,
    must_stop: AtomicBool,
    is_listening: AtomicBool,
}

impl Monitor for Shared {
    fn progress(&self, stage: &str, done: usize, total: usize) {
        if let Ok(mut progress) = self.progress.try_lock() {
            stage.clone_into(&mut progress.0);
            (progress.1, progress.2) = (done, total);
        }
    }

    fn interrupted(&self) -> bool {
        self.is_listening.store(true, SeqCst);
        self.must_stop.load(SeqCst)
    }
}

impl Shared {
    fn bar(&self) -> String {
        match self.progress.lock().as_deref() {
            Ok((stage, done, total @ 1..)) => {
                let filled = "=".repeat(BAR_WIDTH * done.min(total) / total);
                format!("{stage} [{filled:<BAR_WIDTH$}] {done}/{total}")
            }
            _ => String::new(),
        }
    }
}

/// The result of the work, and the failure of `tick` if that is what ended it.
pub(super) fn watch<T: Send + 'static, Stop>(
    work: impl FnOnce(&dyn Monitor) -> Result<T> + Send + 'static,
    shows_progress: bool,
    tick: &mut impl FnMut(&str) -> Result<(), Stop>,
) -> (Result<T>, Option<Stop>) {
    let shared = Arc::new(Shared::default());
    let (monitor, (alive, ended)) = (shared.clone(), mpsc::channel::<()>());
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _dropped_at_the_end = alive;
        work(&*monitor)
    });
    let worker = match worker {
        Ok(worker) => worker,
        Err(cause) => return (Err(Error::Failed(format!("could not start a thread: {cause}"))), None),
    };
    let (mut shown, mut stop) = (String::new(), None);
    while stop.is_none() && ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        let bar = if shows_progress { format!("{:1$}", shared.bar(), shown.len()) } else { String::new() };
        stop = tick(&if bar == shown { String::new() } else { format!("\r{bar}") }).err();
        shown = bar;
    }
    shared.must_stop.store(stop.is_some(), SeqCst);
    if !shown.is_empty() {
        let cleared = tick(&format!("\r{:1$}\r", "", shown.len()));
        stop = stop.or(cleared.err());
    }
    // Work that has never asked whether to stop has nothing to keep, and may be far from asking. It ends on its own.
    if stop.is_some() && !shared.is_listening.load(SeqCst) {
        return (Err(Error::Interrupted), stop);
    }
    (worker.join().unwrap_or_else(|panic| Err(fault(&*panic))), stop)
}

fn fault(panic: &(dyn Any + Send)) -> Error {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::Failed(format!("this is a fault in Stickbreak; please report it: {}", message.unwrap_or("no message")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error() {
        let (result, stop) = watch::<(), ()>(|_| panic!("row {}", 7), false, &mut |_| Ok(()));
        assert!(matches!(result, Err(Error::Failed(message)) if message.ends_with("row 7")));
        assert_eq!(stop, None);
    }

    #[test]
    fn stopped_work_hands_back_what_it_has_and_the_bar_is_cleared() {
        let work = |monitor: &dyn Monitor| {
            while !monitor.interrupted() {
                monitor.progress("sampling", 1, 3);
                thread::sleep(Duration::from_millis(1));
            }
            Ok("kept")
        };
        let mut written = String::new();
        let mut tick = |text: &str| {
            written += text;
            if written.is_empty() { Ok(()) } else { Err("stop") }
        };
        assert_eq!(watch(work, true, &mut tick), (Ok("kept"), Some("stop")));
        let bar = "sampling [==========                    ] 1/3";
        assert_eq!(written, format!("\r{bar}\r{}\r", " ".repeat(bar.len())));
    }
}
