//! What is kept of the posterior under one prior.

use stickbreak::options::UnitOptions;
use stickbreak::posterior::interval::Interval;
use stickbreak::posterior::sensitivity::{Alternative, Versus};
use stickbreak::posterior::{groups, regression, shape, tables, units};
use stickbreak::prior::{AlphaPrior, FitPrior};
use stickbreak::table::Table;
use stickbreak::{Message, Record, flag, message};

use crate::Context;

/// The variables whose means stand side by side, with their headings.
const MAIN: [(&str, &str); 7] = [
    ("clusters", "clusters"),
    ("alpha", "alpha"),
    ("largest_weight", "largest_weight"),
    ("population_sd", "sd"),
    ("population_q10", "q10"),
    ("population_q50", "q50"),
    ("population_q90", "q90"),
];

pub(super) struct Entry {
    pub prior: Option<AlphaPrior>,
    /// Its row of the overview, and its rows of the variables, the counts, the units and the headlines.
    pub tables: [Table; 5],
    pub caution: Option<Message>,
}

/// What people report, each with its estimate and the ends of its interval.
fn headlines(fit: &Record, options: &UnitOptions) -> Vec<(String, [f64; 3])> {
    let (found, ends) = (shape::population_findings(fit, options), Interval::points);
    let mut rows = match fit.model().fixed_moments().is_none() && found.spread.lower < found.spread.upper {
        true => vec![("centre".to_owned(), ends(found.centre)), ("spread".to_owned(), ends(found.spread))],
        false => Vec::new(),
    };
    let mut add = |table: Table, name: &dyn Fn(&Table, usize) -> Option<String>| {
        let values = |row: usize| {
            ["mean", "lower", "upper"].map(|column| table.numbers(column).map_or(f64::NAN, |values| values[row]))
        };
        rows.extend((0..table.rows()).filter_map(|row| Some((name(&table, row)?, values(row)))));
    };
    add(regression::coefficients(fit).unwrap_or_default(), &|table, row| {
        Some(format!("coefficient of {}", table.text("term")?[row])).filter(|_| row > 0)
    });
    add(groups::contrasts(fit, &[]).unwrap_or_default(), &|table, row| {
        let [group, versus, statistic] =
            ["group", "versus", "statistic"].map(|name| table.text(name).map_or("", |texts| &texts[row]));
        (statistic == "mean").then(|| format!("mean of {group} less {versus}"))
    });
    rows.push((format!("share above {}", found.cut), ends(found.share_above)));
    rows.push(("value of a new unit".to_owned(), [found.median.median, found.prediction[0], found.prediction[1]]));
    rows
}

impl Entry {
    /// `other` is none for the run itself.
    pub fn new(
        name: &str,
        (own, other): (&Record, Option<(Versus, &Alternative)>),
        options: &UnitOptions,
        context: &Context,
    ) -> stickbreak::Result<Self> {
        let fit = other.map_or(own, |(_, other)| &other.fit);
        let (how, size) = match other {
            None => ("this run", f64::NAN),
            Some((_, other)) if other.is_refit => ("refit", f64::NAN),
            Some((_, other)) => {
                (if other.trust.is_enough() { "reweighted" } else { "unreliable" }, other.trust.effective_size)
            }
        };
        let caution = match (how, other) {
            ("unreliable", Some((Versus::PitmanYor(_), _))) => Some(message!(
                "the weights for {name} cannot be trusted; add draws with resume, or try a smaller discount"
            )),
            ("unreliable", _) => {
                Some(message!("the weights for {name} cannot be trusted; leave out {}", flag::REFIT.text("never")))
            }
            ("refit" | "this run", _) if !fit.converged() => {
                Some(message!("the chains under {name} have not converged"))
            }
            _ => None,
        };
        let labelled = |rows: usize| Table::default().with_text("prior", std::iter::repeat_n(name, rows));
        let picked =
            |table: &Table, names: &[&str]| labelled(table.rows()).with_columns_of(table, names.iter().copied());
        let mut overview = labelled(1).with_text("how", [how]).with_numbers("effective_size", [size]);
        for (variable, heading) in MAIN {
            overview = overview.with_numbers(heading, [fit.summary(variable).map_or(f64::NAN, |summary| summary.mean)]);
        }
        let mut rows = headlines(fit, options);
        for (quantity, [estimate, lower, upper]) in &rows {
            overview = match quantity.as_str() {
                "centre" => overview
                    .with_numbers("centre", [*estimate])
                    .with_numbers("centre_lower", [*lower])
                    .with_numbers("centre_upper", [*upper]),
                "value of a new unit" => {
                    overview.with_numbers("prediction_lower", [*lower]).with_numbers("prediction_upper", [*upper])
                }
                _ => overview,
            };
        }
        rows.retain(|_| how != "unreliable");
        let headlines = (0..)
            .zip(["estimate", "lower", "upper"])
            .fold(labelled(rows.len()).with_text("quantity", rows.iter().map(|row| &row.0)), |table, (place, name)| {
                table.with_numbers(name, rows.iter().map(|row| row.1[place]))
            });
        let kept: Vec<usize> =
            (0..fit.variables().len()).filter(|&row| fit.variables()[row] != "log_likelihood").collect();
        let variables =
            picked(&tables::summary(fit).at_rows(&kept), &["variable", "mean", "sd", "q2.5", "median", "q97.5"]);
        let counts = tables::clusters(fit);
        let counts = picked(&counts, &["group", "k", "posterior"])
            .with_numbers("prior_chance", counts.numbers("prior").into_iter().flatten().copied());
        let units = units::score(fit, fit.data(), &UnitOptions::default(), &context.sampling())?.table;
        let units = picked(&units, &["id", "pm", "sd", "lower", "upper", "cb", "gr", "rank"]);
        let prior = fit.weight_laws()[0].process().map(FitPrior::prior);
        Ok(Self { prior, tables: [overview, variables, counts, units, headlines], caution })
    }

    /// The mean and the largest change in the units' posterior means.
    pub fn shifts(&self, from: &Self) -> [f64; 2] {
        let [own, original] = [self, from].map(|entry| entry.tables[3].numbers("pm").unwrap_or_default());
        let changes = own.iter().zip(original).map(|(a, b)| (a - b).abs());
        [changes.clone().sum::<f64>() / own.len() as f64, changes.fold(0.0, f64::max)]
    }
}
