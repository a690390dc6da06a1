//! The bands between a run's cuts, and a run on another scale.

use std::sync::Arc;

use stickbreak::{
    Fit,
    options::Scale,
    posterior::{
        bands::{self, Classification},
        marginal, rescale,
    },
    table::Table,
    words::{count, percent, rounded},
};

use crate::{Result, Run};

/// The tables `bands` and `group_bands`, if the run has cuts.
pub(crate) fn tables(run: &Run, units: &Table) -> Result<Vec<(&'static str, Table)>> {
    let (fit, cuts) = (&run.fit, &run.unit_options.cut);
    let Some(classification) = Classification::of(units, cuts) else { return Ok(Vec::new()) };
    // People are placed by their whole abilities, so the shares are of those too.
    let is_adjusted = fit.model().test.is_some() && fit.data().structure.covariates.is_some();
    let of_group = |group| -> Result<Table> {
        let whole = is_adjusted.then(|| marginal::without_structure(fit, group)).transpose()?;
        let shares = whole.map_or_else(|| bands::shares(fit, group, cuts), |whole| bands::shares(&whole, None, cuts));
        Ok(shares.with_natural(fit.transform(), &["from", "to"]))
    };
    let groups = (0..fit.data().group_names().len()).map(|group| of_group(Some(group))).collect::<Result<Vec<_>>>()?;
    let by_group =
        (!groups.is_empty()).then(|| stickbreak::posterior::groups::stacked(fit, |group| groups[group].clone()));
    Ok([("bands", classification.beside(of_group(None)?))]
        .into_iter()
        .chain(by_group.map(|table| ("group_bands", table)))
        .collect())
}

/// The bands of several cuts, and for any cut the accuracy of placing units, for the terminal.
pub(crate) fn text(run: &Run, units: &Table, table: Option<&Table>) -> Option<String> {
    let accuracy = Classification::of(units, &run.unit_options.cut).filter(|_| !run.fit.data().is_observed());
    let accuracy = accuracy.map(|found| format!("Classification accuracy by pm: {}.\n", percent(found.accuracy)));
    let Some(table) = table.filter(|table| table.rows() > 2) else { return accuracy };
    let placed = table.column("units")?.reals();
    let shown = bands::in_words(table)?.with_text("placed", placed.iter().map(|&units| count(units as usize)));
    Some(format!(
        "Bands, with {} intervals\n{}{}",
        run.fit.level(),
        crate::text::table(&shown),
        accuracy.unwrap_or_default()
    ))
}

/// Puts a run on another scale. Its cuts go along, rounded to a thousandth of the population's spread or finer.
pub(crate) fn rescale(run: &mut Arc<Run>, scale: Option<Scale>) -> Result<()> {
    let own = run.fit.model().test.as_ref().and_then(|test| test.scale);
    let Some(scale) = scale.filter(|&scale| Some(scale) != own) else { return Ok(()) };
    let ((record, map), run) = (rescale::rescaled(&run.fit, scale)?, Arc::make_mut(run));
    let spread = record.summary("population_sd").map_or(1.0, |spread| spread.median);
    for cut in &mut run.unit_options.cut {
        *cut = rounded(map.apply(*cut), spread / 100.0).parse().unwrap_or(map.apply(*cut));
    }
    run.fit = Fit::from_parts(record, run.fit.checkpoint().cloned());
    Ok(())
}
