//! What a fit tells the user: a short text, and the same as JSON.

use std::{fmt::Write, path::Path};

use serde_json::{Value, json};
use stickbreak::posterior;
use stickbreak::{
    Fit,
    data::Kind,
    options::Scale,
    posterior::{interval::Interval, shape::LOW_INFORMATIVENESS},
    presentation::Transform,
    table::Table,
    words::{count, counted, number, percent, rounded},
};
use stickbreak_io::{phrase, run::Run};

use crate::{
    results::{REPORT, Results},
    structured, text,
};

/// The longest table of items or sites that is worth printing.
const ROWS_SHOWN: usize = 12;

fn title(fit: &Fit) -> String {
    let (data, words) = (fit.data(), fit.data().words());
    let rows = counted(data.observations.rows(), words.row);
    let (rows, of_rows) = match fit.options().presentation.measure {
        Some(measure) => (counted(data.observations.rows(), measure.names()[0][0]), String::new()),
        None => (rows, format!(" {}", words.of_rows)),
    };
    let subject = match (data.observations.responses(), &fit.model().test) {
        (Some(responses), Some(test)) => {
            format!(
                "{} model of {rows} and {}",
                test.model.name(|traits| traits.short_name),
                counted(responses.items().len(), "item")
            )
        }
        _ if data.is_observed() => format!("Density of {rows}"),
        _ if data.structure.mixed.is_some() => {
            format!("{} of {rows} in {}", words.title, counted(data.units(), "unit"))
        }
        _ if data.structure.nesting.is_some() => {
            format!("{rows}{of_rows}, in {}", counted(data.units(), "unit"))
        }
        _ => format!("{rows}{of_rows}"),
    };
    format!("{subject}, with a {} population.", fit.model().family.name())
}

fn scale(fit: &Fit) -> String {
    let Some(test) = &fit.model().test else { return fit.words().scale.into() };
    let locations = if test.model.is_ordinal() { "thresholds" } else { "difficulties" };
    match test.scale {
        None if test.anchors.is_empty() => "standard normal by assumption".into(),
        None => "on the anchored items' scale".into(),
        Some(Scale::Items) if test.model.has_slopes() => format!("logits; {locations} and log slopes average 0"),
        Some(Scale::Items) => format!("logits; {locations} average 0"),
        Some(Scale::Population([mean, sd])) => format!("scaled to mean {mean} and SD {sd}"),
    }
}

/// The smallest bulk effective size and the largest R-hat.
fn worst(fit: &Fit) -> (f64, f64) {
    let worse = |(ess, rhat): (f64, f64), summary: &stickbreak::diagnostics::Summary| {
        (ess.min(summary.ess_bulk), rhat.max(summary.rhat))
    };
    fit.summaries().iter().fold((f64::NAN, f64::NAN), worse)
}

/// What the prior says of the clusters. Groups differ in size, and so in that.
fn implied(fit: &Fit) -> Option<String> {
    if let [law] = fit.weight_laws() { law.implied() } else { None }
}

fn population_lines(run: &Run, results: &Results) -> Vec<(String, String)> {
    let (fit, found) = (&run.fit, &results.population);
    let kind = fit.data().kind();
    let median = |Interval { median, lower, upper, .. }| {
        let [median, lower, upper] = [median, lower, upper].map(|value| rounded(value, (upper - lower) / 4.0));
        format!("{median} ({lower} to {upper})")
    };
    let is_free = fit.model().fixed_moments().is_none();
    let (transform, is_modelled) = (fit.transform(), fit.transform() == Transform::None);
    let natural =
        |interval: Interval| if is_modelled { median(interval) } else { transform.bracketed(interval.points()) };
    let spread = |interval| {
        median(interval) + &if is_modelled { String::new() } else { format!(" in the {}", fit.words().theta) }
    };
    let mut lines = Vec::from_iter(is_free.then(|| ("centre".to_owned(), natural(found.centre))));
    lines.extend((!is_free || found.has_far_centre()).then(|| ("median".to_owned(), natural(found.median))));
    lines.extend(is_free.then(|| ("spread (SD)".to_owned(), spread(found.spread))));
    lines.extend(found.within.map(|within| ("within units".to_owned(), spread(within))));
    for arm in fit.data().arms().iter().flat_map(|arms| &arms.levels) {
        let draws = fit.draws_of(&stickbreak::record::in_group("residual_sd", Some(arm))).unwrap_or_default();
        lines.push((format!("within arm {arm}"), median(Interval::at(fit.level(), draws))));
    }
    if kind != Kind::Responses {
        let [low, high] = found.prediction.map(|end| rounded(end, (found.prediction[1] - found.prediction[0]) / 4.0));
        let [low, high] = if is_modelled { [low, high] } else { transform.rounded(found.prediction) };
        lines.push(("a new unit".to_owned(), format!("{low} to {high}")));
    }
    if fit.has_null() || !run.unit_options.cut.is_empty() {
        let Interval { mean, lower, upper, .. } = found.share_above;
        let share = format!("{} ({} to {})", percent(mean), percent(lower), percent(upper));
        lines.push((format!("share above {}", transform.cut(found.cut)), share));
    }
    lines.extend(structured::lines(fit, found));
    lines.extend(found.informativeness.map(|index| ("informativeness".to_owned(), median(index))));
    if let Some(clusters) = fit.summary("clusters") {
        let moved = number(posterior::tables::cluster_total_variation(fit, 0));
        let range = format!("{:.0} ({:.0} to {:.0})", clusters.median, clusters.lower, clusters.upper);
        lines.push(("clusters".to_owned(), format!("{range}; total variation from the prior {moved}")));
    }
    if !fit.data().is_observed() && results.units.reliability.is_finite() {
        lines.push(("reliability".to_owned(), format!("{:.2}", results.units.reliability)));
    }
    lines
}

/// The main columns of the items, or of the sites, if there are few.
fn short_table(run: &Run, results: &Results) -> Option<Table> {
    let table = results.table("items").or(results.table("units")).filter(|table| table.rows() <= ROWS_SHOWN)?;
    let is_main = |name: &str| {
        let is_threshold = name.strip_prefix("threshold_").is_some_and(|step| step.parse::<u8>().is_ok());
        let parameters =
            ["item", "model", "mean_response", "difficulty", "difficulty_sd", "discrimination", "guessing"];
        is_threshold || parameters.contains(&name) || ["id", "pm", "lower", "upper", "shrinkage"].contains(&name)
    };
    let is_wanted = !run.fit.data().is_observed();
    let natural = table.keeping(is_main).columns().iter().fold(Table::default(), |natural, (name, column)| {
        let own = format!("natural_{name}");
        let (name, column) = table.column(&own).map_or((name, column), |transformed| (&own, transformed));
        natural.with(name, column.clone())
    });
    is_wanted.then_some(natural)
}

pub(crate) fn text(run: &Run, results: &Results, folder: Option<&Path>) -> String {
    let fit = &run.fit;
    let mut out = String::new();
    let mut line = |line: &str| writeln!(out, "{line}").expect("a string takes any text");
    line(&title(fit));
    run.account.facts.iter().for_each(|fact| line(fact));
    if !fit.options().items.anchored.is_empty() {
        line(&format!(
            "Anchored: {}.",
            phrase::list(fit.options().items.anchored.iter().map(|anchor| &anchor.item), ROWS_SHOWN)
        ));
    }
    let has_clusters = fit.model().has_clusters();
    implied(fit).iter().for_each(|implied| line(implied));
    let (ess, rhat) = worst(fit);
    let diagnostics = if (ess + rhat).is_finite() {
        format!(" Smallest bulk ESS {ess:.0}, largest R-hat {rhat:.3}.")
    } else {
        String::new()
    };
    line(&format!(
        "{}: {} of {} draws, seed {}.{diagnostics}",
        if fit.converged() { "Converged" } else { "NOT CONVERGED" },
        counted(fit.chains().len(), "chain"),
        count(fit.draws_per_chain()),
        fit.seed()
    ));

    let shown = if fit.transform() == Transform::None { scale(fit) } else { fit.natural_name().into() };
    let shown =
        fit.data().slope().map_or(shown.clone(), |slope| format!("slopes of {}, {shown}", slope.predictor().name));
    let given = if fit.model().coefficients.iter().all(|prior| prior.centre == 0.0) {
        ""
    } else {
        " at the average covariates"
    };
    let named = run.unit_options.trait_name.as_ref().map_or(String::new(), |name| format!("{name}, "));
    line(&format!("\nPopulation ({named}{shown}){given}, with {} intervals", fit.level()));
    population_lines(run, results).iter().for_each(|(label, value)| line(&format!("  {label:<16} {value}")));
    structured::tables(fit, results).lines().for_each(&mut line);
    if let Some(table) = short_table(run, results) {
        line(&format!("\n{}", text::table(&table).trim_end()));
    }
    let bands = crate::bands::text(run, &results.units.table, results.table("bands"));
    let attention = crate::items::attention(results.table("items"), &results.checks);
    bands.iter().chain(&attention).for_each(|text| line(&format!("\n{}", text.trim_end())));
    line("");
    let flagged: Vec<_> = results.checks.0.iter().filter(|check| check.flagged > 0).collect();
    flagged.iter().for_each(|check| line(&format!("Model check: {}", check.finding)));
    if flagged.is_empty() && !results.checks.0.is_empty() {
        line("The predictive checks flag nothing.");
    }
    if let Some((items, totals)) = results.table("dif").zip(results.table("dif_totals")) {
        line(&stickbreak_report::assessment::dif_finding(items, totals));
    }
    results.reliances.iter().for_each(|reliance| line(&reliance.to_string()));
    if results.population.prior_does_the_work() {
        line(&format!(
            "Informativeness is under {LOW_INFORMATIVENESS}: the prior is doing the work in the population's shape."
        ));
    }
    if let Some(functionals) = results.table("functionals").filter(|_| has_clusters) {
        line(&format!(
            "The test fixes at most {} integrals of the population; the rest of its shape comes from the prior.",
            functionals.rows()
        ));
    }
    if !fit.data().is_observed() {
        line("Of the units' estimates, use pm for one unit, gr for their distribution, and rank to order them.");
    }
    if let Some(folder) = folder {
        line(&format!("The run is in {}. Start with {}.", folder.display(), folder.join(REPORT).display()));
    }
    out
}

pub(crate) fn json(run: &Run, results: &Results, folder: Option<&Path>) -> Value {
    let fit = &run.fit;
    let (ess, rhat) = worst(fit);
    let failures: Vec<_> = fit.failures().iter().map(|(name, why)| json!({"variable": name, "reason": why})).collect();
    let has_clusters = fit.model().has_clusters();
    json!({
        "out": folder.map(|folder| folder.display().to_string()),
        "finished": true,
        "converged": fit.converged(),
        "failures": failures,
        "min_ess_bulk": ess,
        "max_rhat": rhat,
        "seed": fit.seed(),
        "chains": fit.chains().len(),
        "draws_per_chain": fit.draws_per_chain(),
        "kind": fit.data().kind(),
        "unit_count": fit.data().units(),
        "scale": scale(fit),
        "settings": fit.options(),
        "model": fit.model(),
        "prior": fit.weight_laws()[0].process().map(|prior| prior.prior()),
        "prior_implies": implied(fit),
        "reading": run.account.facts,
        "cautions": results.cautions(run),
        "population": results.population,
        "natural": (fit.transform() != Transform::None).then(|| json!({
            "scale": fit.natural_name(),
            "transform": fit.transform(),
            "centre": results.population.centre.points().map(|value| fit.transform().apply(value)),
            "prediction": results.population.prediction.map(|value| fit.transform().apply(value)),
        })),
        "prior_does_the_work": results.population.prior_does_the_work(),
        "rests_on_priors": results.reliances.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "cluster_total_variation": has_clusters.then(|| posterior::tables::cluster_total_variation(fit, 0)),
        "reliability": results.units.reliability,
        "classification_accuracy": posterior::bands::Classification::of(&results.units.table, &run.unit_options.cut).map(|found| found.accuracy),
    })
}
