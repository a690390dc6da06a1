//! What the R and Python packages share. They convert their values to a [`Call`], and its [`Reply`] back.

pub mod declared;
mod identifiers;
mod predictive;
mod request;
mod watch;

use std::{path::Path, sync::Arc};

use serde_json::{Map, Value};
use stickbreak::posterior;
pub use stickbreak::table::{Column, Table};
use stickbreak_report::Block;
pub use stickbreak_report::Figure;

use crate::{
    Cells, Command, Context, Error, Monitor, Outcome, Page, Result, Run, Sheet, Status, prior::ElicitRequest, text,
};
pub use identifiers::Source;
use request::Request;
pub use stickbreak::message::Language;

/// One column of a data frame, under its name, which is empty for row names.
pub type Series = (String, Cells);

/// A command, with the values from memory that it names.
#[derive(Default)]
pub struct Call {
    /// `command` and its options. One value may stand for a list, and a number for its text.
    pub request: Map<String, Value>,
    /// Data frames, under the names by which the request refers to them.
    pub frames: Vec<(String, Vec<Series>)>,
    /// Packed runs, likewise.
    pub runs: Vec<(String, Vec<u8>)>,
    /// Where to evaluate a law or a density. JSON cannot hold infinity or NaN, and points may be either.
    pub points: Vec<f64>,
    /// Whether the reply is to hold the report and its figures.
    pub wants_page: bool,
    /// Whether to draw a progress bar.
    pub shows_progress: bool,
}

/// An outcome as plain data, which an interpreter can keep and serialise. Its words are in the caller's language.
pub struct Reply {
    /// The result for people.
    pub text: String,
    /// The result for programs. No field has the name of a table.
    pub fields: Value,
    /// The tables, with a run's `draws` among them.
    pub tables: Vec<(String, Table)>,
    /// What to raise as warnings.
    pub notes: Vec<String>,
    /// The packed run, if one was made or opened.
    pub run: Option<Vec<u8>>,
    /// The report.
    pub html: Option<String>,
    /// The report's figures.
    pub figures: Vec<Figure>,
    /// Where the units' identifiers came from, if that is the data frame.
    pub id_source: Option<Source>,
    is_interrupted: bool,
}

impl Call {
    /// Runs the command on a thread of its own. A panic there becomes an error.
    ///
    /// Meanwhile `tick` is called on this thread ten times a second, with any text for standard error. It fails when
    /// the user has pressed Ctrl-C: the command then saves what it can, and that failure is the outer error.
    pub fn attend<Stop>(
        self,
        language: Language,
        mut tick: impl FnMut(&str) -> Result<(), Stop>,
    ) -> Result<Result<Reply>, Stop> {
        let (shows_progress, has_folder) = (self.shows_progress, self.request.get("out").is_some_and(Value::is_string));
        let (reply, stop) = watch::watch(move |monitor| self.run(language, monitor), shows_progress, &mut tick);
        if let Some(stop) = stop {
            if let Ok(Reply { text, is_interrupted: true, .. }) = reply
                && has_folder
            {
                // A second Ctrl-C asks for nothing new.
                let _ = tick(&format!("{}\n", text.trim_end()));
            }
            return Err(stop);
        }
        Ok(reply.map_err(|error| match error {
            Error::Invalid(message) => Error::Invalid(message.spelt(language).into()),
            other => other,
        }))
    }

    fn run(self, language: Language, monitor: &dyn Monitor) -> Result<Reply> {
        let mut context = Context::new(monitor);
        context.keeps_page = self.wants_page;
        for (name, bytes) in self.runs {
            context = context.with_run(name, Arc::new(Run::from_bytes(&bytes)?));
        }
        if let Some(outcome) = predict(&self.request, &self.points, &context)? {
            return Reply::new(outcome, language);
        }
        let request = Request::new(self.request)?;
        let data = self.frames.iter().find(|(name, _)| request.values("file").contains(name));
        let data = data.map(|(_, frame)| frame.clone()).unwrap_or_default();
        for (name, frame) in self.frames {
            context = context.with_sheet(name, Sheet::new(frame)?);
        }
        let mut command = request.command()?;
        match &mut command {
            Command::Law(request) => request.at = self.points,
            Command::Prior(request) | Command::Elicit(ElicitRequest { request, .. }) => {
                request.extras.figures = self.wants_page
            }
            _ => {}
        }
        let outcome = command.run(&context)?;
        let may_be_id = |column: &str| match request.values("id") {
            [id] => id.trim().to_lowercase() == column.trim().to_lowercase(),
            _ => outcome.run.iter().all(|run| run.account.unused.iter().all(|unused| unused != column.trim())),
        };
        let ids = outcome.table("units").and_then(|units| units.text("id"));
        let id_source = ids.and_then(|ids| Source::find(ids, &data, may_be_id));
        Ok(Reply { id_source, ..Reply::new(outcome, language)? })
    }
}

/// Answers the requests behind a fit's methods, which are no commands. The fit is lent as `fit`.
fn predict(request: &Map<String, Value>, points: &[f64], context: &Context) -> Result<Option<Outcome>> {
    let run = || context.run(Path::new("fit"));
    let count = |name: &str| {
        let whole = request.get(name).and_then(Value::as_u64);
        whole.ok_or_else(|| Error::Invalid(format!("{name} must be a whole number, 0 or more").into()))
    };
    Ok(Some(match request.get("command").and_then(Value::as_str) {
        Some("fitted") => predictive::fitted(&run()?.fit, context)?,
        Some("replicates") => predictive::replicates(&run()?.fit, count("nsim")? as usize, count("seed")?, context)?,
        Some("terms") => predictive::terms(&run()?.fit),
        Some("density-at") => predictive::density(&run()?.fit, points, context)?,
        _ => return Ok(None),
    }))
}

/// The report's account of the methods, with an empty line between paragraphs.
fn methods(page: &Page) -> Option<String> {
    let section = page.sections.iter().find(|section| section.title == "Methods")?;
    let paragraphs =
        section.blocks.iter().filter_map(|block| if let Block::Text(text) = block { Some(&**text) } else { None });
    Some(paragraphs.collect::<Vec<_>>().join("\n\n"))
}

impl Reply {
    fn new(outcome: Outcome, language: Language) -> Result<Self> {
        let Outcome { json: mut fields, mut tables, run, page, .. } = outcome;
        tables.extend(
            run.iter().filter(|run| run.is_finished).map(|run| ("draws".into(), posterior::tables::draws(&run.fit))),
        );
        identifiers::restore_integers(&mut tables);
        if let Some(methods) = page.as_ref().filter(|_| run.is_some()).and_then(methods) {
            fields["methods"] = methods.into();
        }
        // Each caution is also a note, which still knows the options that it names.
        for caution in fields.get_mut("cautions").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(note) = outcome.notes.iter().find(|note| caution.as_str() == Some(note)) {
                *caution = note.spelt(language).into();
            }
        }
        // Where a name is both, a list of rows only repeats the table, but an object holds the table and more.
        tables.retain(|(name, _)| !fields[name].is_object());
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|field, _| tables.iter().all(|(name, _)| name != field));
        }
        Ok(Self {
            text: text::printable(outcome.text.spelt(language).trim_end()),
            fields,
            tables,
            notes: outcome.notes.iter().map(|note| note.spelt(language)).collect(),
            run: run.map(|run| run.to_bytes()).transpose()?,
            html: page.as_ref().map(|page| page.html()),
            figures: page.iter().flat_map(|page| page.figures().cloned()).collect(),
            id_source: None,
            is_interrupted: outcome.status == Status::Interrupted,
        })
    }
}
