//! An export of RevMan 5, in which each outcome's pooled row stands above its studies and names their measure.

use std::borrow::Cow;

use stickbreak::{data::measure::Measure, require};

use super::ratios;
use crate::{Result, Sheet, phrase, sheet::plain};

/// The sheet without pooled rows, and the measure that it names.
pub(super) fn studies(sheet: &Sheet) -> Result<(Cow<'_, Sheet>, Option<Measure>)> {
    let Some(column) = sheet.recognise(&["effectmeasure"])? else { return Ok((Cow::Borrowed(sheet), None)) };
    let cells = sheet.cells(column);
    let mut measures: Vec<_> = cells.levels().filter(|cell| !cell.is_missing()).map(|cell| cell.label()).collect();
    let numbering = [sheet.recognise(&["comparisonnumber"])?, sheet.recognise(&["outcomenumber"])?];
    for numbers in numbering.into_iter().flatten() {
        require!(
            sheet.cells(numbers).levels().filter(|cell| !cell.is_missing()).count() < 2,
            "column {} shows that the table holds several analyses; keep the rows of one",
            sheet.name(numbers)
        );
    }
    require!(
        measures.len() < 2,
        "column {} holds the measures {}, which cannot be pooled; keep the rows of one",
        sheet.name(column),
        phrase::list(&measures, 5)
    );
    let measure = measures.pop().and_then(|name| match &*plain(&name) {
        "rd" | "riskdifference" => Some(Measure::Rd),
        "smd" | "stdmeandifference" => Some(Measure::Smd),
        "md" | "meandifference" => Some(Measure::Md),
        other => ratios::named(other).map(|(measure, _)| measure),
    });
    let (studies, pooled): (Vec<usize>, Vec<usize>) = (0..sheet.rows()).partition(|&row| cells.get(row).is_missing());
    if studies.is_empty() || pooled.is_empty() || numbering == [None, None] {
        return Ok((Cow::Borrowed(sheet), measure));
    }
    let mut kept = sheet.subset(&studies);
    let places = phrase::list(pooled.iter().map(|&row| sheet.place(row)), 5);
    kept.facts.push(format!("Skipped RevMan's pooled result in {places}."));
    Ok((Cow::Owned(kept), measure))
}
