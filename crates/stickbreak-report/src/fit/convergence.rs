//! Whether the chains agree, in words, traces and a table.

use stickbreak::Record;
use stickbreak::diagnostics::{ESS_LIMIT, RHAT_LIMIT, Summary};
use stickbreak::posterior;
use stickbreak::table::Table;
use stickbreak::words::count;

use super::thinned;
use crate::figure::colour;
use crate::{Axis, Block, Figure, Layer};

const TRACE_POINTS: usize = 150;
const MOST_TRACED_CHAINS: usize = 8;
const TRACES: usize = 6;
const MOST_NAMED: usize = 4;

/// What to say first of a fit that has not converged.
pub(super) fn warning(fit: &Record) -> Option<String> {
    let failures = fit.failures();
    let named: Vec<_> = failures.iter().take(MOST_NAMED).map(|(name, fault)| format!("{name} ({fault})")).collect();
    (!failures.is_empty()).then(|| {
        format!(
            "This run has not converged, so do not report its numbers yet; add draws with resume. Of its {} variables, \
             {} fall short{}: {}.",
            count(fit.variables().len()),
            count(failures.len()),
            if failures.len() > MOST_NAMED { ", among them" } else { "" },
            named.join("; ")
        )
    })
}

/// The variable with the smallest of some diagnostic, and that diagnostic.
fn least(fit: &Record, of: fn(&Summary) -> f64) -> Option<(&str, f64)> {
    let values = fit.variables().iter().map(String::as_str).zip(fit.summaries().iter().map(of));
    values.filter(|(_, value)| !value.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1))
}

pub(super) fn blocks(fit: &Record) -> Vec<Block> {
    let mut text = format!(
        "{} A variable counts as converged when its R-hat is at most {RHAT_LIMIT} and its bulk and tail effective sample \
         sizes (ESS) are at least {ESS_LIMIT}. One that is constant in every chain has no diagnostic.",
        if fit.converged() { "Every variable has converged." } else { "Some variables have not converged." }
    );
    if let Some((name, rhat)) = least(fit, |summary| -summary.rhat) {
        text += &format!(" The largest R-hat is {:.3}, for {name}.", -rhat);
    }
    for (kind, worst) in
        [("bulk", least(fit, |summary| summary.ess_bulk)), ("tail", least(fit, |summary| summary.ess_tail))]
    {
        if let Some((name, ess)) = worst {
            text += &format!(" The smallest {kind} ESS is {}, for {name}.", count(ess as usize));
        }
    }
    vec![
        Block::Text(text),
        traces(fit).into(),
        Block::Table("Every variable, with its diagnostics".into(), posterior::tables::summary(fit)),
    ]
}

fn traces(fit: &Record) -> Figure {
    let slowest = least(fit, |summary| -summary.shortfall()).map(|(name, _)| name);
    let usual =
        ["log_likelihood", "clusters", "alpha", "largest_share", "population_sd", "population_mean", "population_q10"];
    let mut names: Vec<&str> = slowest.into_iter().collect();
    let varies = |name: &&str| Some(*name) != slowest && fit.summary(name).is_some_and(|summary| summary.sd != 0.0);
    names.extend(usual.into_iter().filter(varies));
    names.truncate(if names.len() >= TRACES { TRACES } else { 4 });

    let length = fit.draws_per_chain();
    let kept = thinned(length, TRACE_POINTS);
    let draws: Vec<Vec<f64>> = names.iter().filter_map(|name| fit.draws_of(name)).collect();
    let mut data = Table::default()
        .with_text("variable", names.iter().flat_map(|name| kept.clone().map(move |_| *name)))
        .with_counts("draw", names.iter().flat_map(|_| kept.clone().map(|draw| draw + 1)));
    let mut layers = Vec::new();
    for chain in 0..fit.chains().len().min(MOST_TRACED_CHAINS) {
        let name = format!("chain_{}", chain + 1);
        data =
            data.with_numbers(&name, draws.iter().flat_map(|all| kept.clone().map(|draw| all[chain * length + draw])));
        layers.push(
            Layer::line("draw", &name)
                .colour(colour::series(chain))
                .size(0.9)
                .opacity(0.7)
                .label(format!("Chain {}", chain + 1)),
        );
    }
    let thinning =
        if length > TRACE_POINTS { format!(" Each chain is thinned to {TRACE_POINTS} points.") } else { String::new() };
    Figure::new("traces", "Traces", data)
        .caption(format!(
            "Chains that have converged cover the same band and show no drift. The first panel is the variable that is \
             slowest to converge.{thinning}"
        ))
        .axes(Axis::new("Draw").whole(), Axis::default().free())
        .layers(layers)
        .panels("variable")
}
