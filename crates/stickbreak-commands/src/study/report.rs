//! A finished study in words and figures.

use std::collections::BTreeMap;

use serde_json::json;
use stickbreak::simulate::study::{Results, Status};
use stickbreak::table::Table;
use stickbreak::words::count;
use stickbreak_report::figure::colour;
use stickbreak_report::{Axis, Block, Figure, Layer, Page};

use crate::{Outcome, table_json, text};

/// The rows at which each of these text columns has its value.
fn matching(table: &Table, wanted: &[(&str, &str)]) -> Table {
    let matches =
        |&row: &usize| wanted.iter().all(|(name, value)| table.text(name).is_some_and(|column| column[row] == *value));
    table.at_rows(&(0..table.rows()).filter(matches).collect::<Vec<_>>())
}

pub(super) fn account(results: &Results) -> (Outcome, Page) {
    let plan = results.plan();
    let (summary, ratios, baseline) = (results.summary(), results.ratios(), &plan.priors[plan.baseline].0);
    let [converged, not_converged, failed] =
        [Status::Converged, Status::NotConverged, Status::Failed].map(|status| results.with_status(status).count());
    let share = (1000 * converged / plan.fits()) as f64 / 10.0;
    let mut findings = vec![format!(
        "Of {} fits, {} converged ({share}%), {} did not, and {} failed.",
        count(plan.fits()),
        count(converged),
        count(not_converged),
        count(failed)
    )];
    let overall = matching(&ratios, &[("factor", "all")]);
    let headline = matching(&overall, &[("loss", "ks"), ("estimator", "gr")]);
    let [populations, priors] = ["populations", "prior"].map(|name| headline.text(name).unwrap_or_default());
    let [values, errors] = ["ratio", "mcse"].map(|name| headline.numbers(name).unwrap_or_default());
    findings.extend((0..headline.rows()).filter(|&row| values[row].is_finite()).map(|row| {
        let error =
            if errors[row].is_nan() { String::new() } else { format!(" (Monte Carlo error {:.3})", errors[row]) };
        format!(
            "On {} populations, {} with gr had {:.3} of the KS loss of {baseline} with gr{error}.",
            populations[row], priors[row], values[row]
        )
    }));
    let mut reasons = BTreeMap::new();
    results.with_status(Status::Failed).for_each(|row| *reasons.entry(&row.message).or_insert(0) += 1);
    let mut notes: Vec<_> =
        reasons.iter().take(5).map(|(reason, times)| format!("{times} of the fits failed: {reason}")).collect();
    notes.extend(
        (not_converged > 0)
            .then(|| format!("{not_converged} of the fits did not converge; they are marked, and count in the means")),
    );

    let main =
        ["prior", "converged", "clusters", "coverage", "squared_error_pm", "ks_pm", "ks_cb", "ks_gr", "ks_gr_mcse"];
    let brief = summary.keeping(|name| main.contains(&name) || plan.factors.iter().any(|factor| factor == name));
    let overall = overall.keeping(|name| !["factor", "level"].contains(&name));
    let mut text = findings.join("\n") + "\n";
    if brief.rows() <= 24 {
        text += &format!("\nMeans over the replications:\n{}", text::table(&brief));
    }
    let methods = format!(
        "We crossed {} designs with {} replications, and fitted each data set in {} ways, with Stickbreak {} and seed {}. \
         Estimates were put on the scale of the true values before any loss was taken. A ratio is the geometric mean, over \
         designs, of one prior's mean loss over that of {baseline} on the same data sets; its Monte Carlo error is by the \
         delta method. Fits that did not converge are included, and those that failed are not.",
        plan.designs.len(),
        plan.replications,
        plan.priors.len(),
        env!("CARGO_PKG_VERSION"),
        plan.seed
    );
    let others: Vec<&str> = plan.priors.iter().map(|(name, _)| name.as_str()).filter(|name| name != baseline).collect();
    let goals = [("ks", "gr", "KS distance"), ("squared_error", "pm", "Squared error")];
    let figures = goals.iter().flat_map(|&goal| plan.factors.iter().map(move |factor| (goal, factor)));
    let ratio_table =
        (overall.rows() > 0).then(|| Block::Table(format!("Each loss over that of {baseline}."), overall.clone()));
    let page = Page {
        title: "A simulation study".into(),
        subtitle: format!("{} fits", count(plan.fits())),
        warnings: notes.clone(),
        findings,
        ..Page::default()
    }
    .section(
        "Losses by factor",
        figures.filter_map(|(goal, factor)| by_factor(&ratios, factor, goal, &others, baseline)),
    )
    .section("All losses", ratio_table)
    .section(
        "Each design",
        [Block::Table("Means over the replications. summary.csv has every loss, with its error.".into(), brief)],
    )
    .section("Methods", [Block::Text(methods)]);
    let json = json!({
        "complete": true, "fits": plan.fits(), "converged": converged, "not_converged": not_converged, "failed": failed,
        "baseline": baseline, "ratios": table_json(&overall), "summary": table_json(&summary),
    });
    let outcome = Outcome::new(text, json).with_notes(notes).with_table("results", results.table());
    (outcome.with_table("summary", summary).with_table("ratios", ratios), page)
}

/// One loss's ratio at each level of a factor, if the factor varies.
fn by_factor(
    ratios: &Table,
    factor: &str,
    (loss, estimator, title): (&str, &str, &str),
    priors: &[&str],
    baseline: &str,
) -> Option<Figure> {
    let mut data = matching(ratios, &[("factor", factor), ("loss", loss), ("estimator", estimator)]);
    let (levels, names) = (data.text("level")?.to_vec(), data.text("prior")?.to_vec());
    let (values, errors) = (data.numbers("ratio")?.to_vec(), data.numbers("mcse")?.to_vec());
    values.iter().any(|value| value.is_finite()).then_some(())?;
    let first_seen = levels.iter().enumerate().filter(|&(row, level)| !levels[..row].contains(level));
    let distinct: Vec<&String> = first_seen.map(|(_, level)| level).collect();
    let panels: Vec<_> = data.text("populations")?.iter().map(|name| format!("{name} populations")).collect();
    data = data.with_text("panel", panels);
    for (name, side) in [("lower", -2.0), ("upper", 2.0)] {
        data = data.with_numbers(name, values.iter().zip(&errors).map(|(value, error)| value + side * error));
    }
    let mut layers = Vec::new();
    for (series, &prior) in priors.iter().enumerate() {
        let (column, nudge) =
            (format!("place_{}", series + 1), 0.4 * ((series as f64 + 0.5) / priors.len() as f64 - 0.5));
        let place =
            |(level, name): (&String, &String)| distinct.iter().position(|seen| *seen == level && name == prior);
        data = data.with_numbers(
            &column,
            levels.iter().zip(&names).map(|row| place(row).map_or(f64::NAN, |at| at as f64 + 1.0 + nudge)),
        );
        layers.push(Layer::intervals([&column, "lower"], [&column, "upper"]).colour(colour::series(series)));
        layers.push(Layer::points(&column, "ratio").colour(colour::series(series)).label(prior));
    }
    let figure = Figure::new(format!("{loss}_by_{factor}"), format!("{title} of {estimator}, by {factor}"), data)
        .caption(format!(
            "Under 1, a prior does better than {baseline}. The bars reach two Monte Carlo errors either side."
        ))
        .axes(
            Axis { label: factor.into(), ..Axis::named(distinct) },
            Axis::new(format!("Ratio to {baseline}")).rule(1.0),
        );
    Some(figure.layers(layers).panels("panel"))
}
