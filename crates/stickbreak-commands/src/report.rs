//! `report`: the page of a run, and each of its figures.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stickbreak::{
    flag::{ITEM, OUT},
    require,
};
use stickbreak_io::write;

use crate::{
    Context, Outcome, Result, Run, files,
    results::{REPORT, Results},
};

/// The report of a run. The outcome has the page, each figure's layout as JSON, and its data as a table of its name.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct ReportRequest {
    /// The run folder
    pub run: PathBuf,
    /// The HTML file to write (default: report.html in the run folder)
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub out: Option<PathBuf>,
    /// Also save each figure as SVG, and its data as CSV, in this folder
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    pub figures: Option<PathBuf>,
    /// Show only these items of a test, each with its curves, information and fit: names, or patterns with * and ?
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true))]
    #[serde(default)]
    pub item: Vec<String>,
    /// Replace those files if they exist
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
}

/// The positions of the items that the request names, if it names any.
fn chosen_items(request: &ReportRequest, run: &Run, context: &Context) -> Result<Option<Vec<usize>>> {
    const MOST: usize = 6;
    if request.item.is_empty() {
        return Ok(None);
    }
    let labels = run.fit.data().observations.responses().map_or(&[][..], |responses| responses.items());
    require!(!labels.is_empty(), "only a test has an {ITEM}");
    require!(
        !context.saves_by_default || request.out.is_some() || request.figures.is_some(),
        "the run keeps its whole report, so {ITEM} needs {OUT} or a folder for the figures"
    );
    let names: Vec<&str> = labels.iter().map(|label| label.name.as_str()).collect();
    let picked = stickbreak_io::select(&names, &request.item, ITEM)?;
    let chosen: Vec<usize> = (0..names.len()).filter(|&item| picked[item]).collect();
    require!(chosen.len() <= MOST, "{ITEM} matches {} items; the limit is {MOST}", chosen.len());
    Ok(Some(chosen))
}

pub(crate) fn run(request: ReportRequest, context: &Context) -> Result<Outcome> {
    request.out.iter().try_for_each(|path| write::check_free(path, request.force))?;
    let run = context.run(&request.run)?;
    let chosen = chosen_items(&request, &run, context)?;
    let results = Results::of(&run, context)?;
    let page = chosen.map_or_else(|| results.page(&run), |items| results.report(&run).item_page(&items));
    let json = serde_json::json!({"findings": page.findings, "warnings": page.warnings});
    let mut outcome = Outcome::new("", json).with_figures(page.clone());
    let mut lines = page.findings.clone();

    if let Some(folder) = &request.figures {
        let names: Vec<_> = page.figures().map(|figure| format!("{}.svg", figure.name)).collect();
        let drawings: Vec<_> = names.iter().zip(page.figures()).map(|(name, figure)| (&**name, figure.svg())).collect();
        files::save(folder, &drawings, &outcome.tables, request.force)?;
        lines.push(format!("The figures are in {}.", folder.display()));
    }
    let own_page = (context.saves_by_default && request.item.is_empty() && !context.lends_run(&request.run))
        .then(|| request.run.join(REPORT));
    let force = request.force || request.out.is_none();
    let out = request.out.or(own_page);
    if let Some(path) = &out {
        write::file(path, force, |out| out.write_all(page.html().as_bytes()))?;
        lines.push(format!("The report is {}.", path.display()));
    }
    outcome.json["out"] = out.map(|path| path.display().to_string()).into();
    Ok(Outcome { text: lines.join("\n").into(), ..outcome }.resting_on(&run))
}
