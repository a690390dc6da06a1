//! The R package's one entry point: R's values to a call of the commands crate, and its reply back.

mod from_r;
mod to_r;

use savvy::{FunctionArgs, FunctionSexp, ListSexp, RawSexp, RealSexp, Sexp, savvy};
use serde_json::json;
use stickbreak_commands::{
    Error,
    embed::{Call, Language},
};

/// Runs one command. `tick` is an R function that writes its text and lets R notice an interrupt.
#[savvy]
fn call(
    request: ListSexp,
    frames: ListSexp,
    runs: ListSexp,
    points: RealSexp,
    wants_page: bool,
    shows_progress: bool,
    tick: FunctionSexp,
) -> savvy::Result<Sexp> {
    // Savvy's hook prints through R, which no other thread may touch. It puts the earlier hook back after this call,
    // and a panic's message arrives in the error.
    std::panic::set_hook(Box::new(|_| {}));
    let frame = |(name, columns): (&str, Sexp)| Ok((name.to_owned(), from_r::frame(&columns.try_into()?)?));
    let run = |(name, bytes): (&str, Sexp)| Ok((name.to_owned(), RawSexp::try_from(bytes)?.to_vec()));
    let call = Call {
        request: from_r::object(&request)?,
        frames: frames.iter().map(frame).collect::<savvy::Result<_>>()?,
        runs: runs.iter().map(run).collect::<savvy::Result<_>>()?,
        points: points.to_vec(),
        wants_page,
        shows_progress,
    };
    let tick = |text: &str| {
        let mut arguments = FunctionArgs::new();
        arguments.add("text", text)?;
        tick.call(arguments).map(drop)
    };
    match call.attend(Language::R, tick)? {
        Ok(reply) => to_r::reply(reply),
        Err(error) => {
            to_r::value(&json!({"error": error.to_string(), "is_invalid": matches!(error, Error::Invalid(_))}))
        }
    }
}
