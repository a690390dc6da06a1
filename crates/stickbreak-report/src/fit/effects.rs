//! What meta-analysts and those who profile providers expect: heterogeneity, a funnel plot and each unit's influence.

use stickbreak::data::{Kind, measure::Measure};
use stickbreak::numerics::normal;
use stickbreak::posterior::own;
use stickbreak::presentation::Transform;
use stickbreak::table::Table;
use stickbreak::words::{counted, number, p_value, percent};

use super::{FitReport, column, forest, thinned};
use crate::figure::{Side, colour, evenly};
use crate::{Axis, Block, Figure, Layer};

/// A funnel of fewer units shows nothing.
const FEWEST_IN_FUNNEL: usize = 5;
const MOST_POINTS: usize = 1_200;
const MOST_NAMED: usize = 60;

impl FitReport<'_> {
    /// Whether each row is the events of one arm out of those of both.
    pub(super) fn is_rate_ratio_of_arms(&self) -> bool {
        (self.fit.options().presentation.measure, self.fit.data().kind()) == (Some(Measure::Irr), Kind::Binomial)
    }

    /// Whether the share above the cut means anything: the user set the cut, or it marks no effect.
    pub(super) fn shows_share(&self) -> bool {
        !self.options.cut.is_empty() || self.fit.has_null()
    }

    pub(super) fn heterogeneity(&self) -> Option<String> {
        let found = self.population.heterogeneity?;
        let [median, lower, upper] = found.i_squared.points().map(percent);
        let residual =
            if self.fit.model().coefficients.is_empty() { "" } else { "Once the covariates are allowed for, " };
        Some(format!(
            "{residual}I-squared is {median} ({} interval {lower} to {upper}), and Cochran's Q is {} on {} of freedom ({}).",
            self.fit.level(),
            number(found.q),
            counted(found.df, "degree"),
            p_value(found.p)
        ))
    }

    pub(super) fn influence(&self) -> Option<String> {
        let table = self.table("influence")?;
        let (names, [shifts, centres]) = (forest::names(table), ["shift", "centre"].map(|name| column(table, name)));
        let (doubtful, known): (Vec<usize>, Vec<usize>) = (0..table.rows()).partition(|&unit| shifts[unit].is_nan());
        let unit = known.into_iter().max_by(|&a, &b| shifts[a].abs().total_cmp(&shifts[b].abs()));
        let moved = unit.map(|unit| {
            let [median, lower, upper] = self.population.centre.points();
            let [from, to, ..] = self.fit.transform().rounded([median, centres[unit], lower, upper]);
            let among = if doubtful.is_empty() { "The" } else { "Of the others, the" };
            format!("{among} unit that moves the centre most is {}: without it, {from} would be {to}.", names[unit])
        });
        let unknown = (!doubtful.is_empty()).then(|| {
            let shown: Vec<_> = doubtful.iter().take(5).map(|&unit| names[unit].as_str()).collect();
            let more = if doubtful.len() > shown.len() { " and others" } else { "" };
            format!(
                "The fit leans so much on {}{more} that only a fit without each can show its influence.",
                shown.join(", ")
            )
        });
        Some(unknown.into_iter().chain(moved).collect::<Vec<_>>().join(" "))
    }

    /// How the effects were worked out, and how heterogeneity was summarised.
    pub(super) fn effect_methods(&self) -> String {
        let (fit, mut text) = (self.fit, String::new());
        if let Some(measure) = fit.options().presentation.measure {
            let [[natural, _], [modelled, _]] = measure.names();
            text += &format!("The effect was the {natural}");
            text += &match measure {
                Measure::Smd => " (Hedges 1981).".into(),
                Measure::Zcor => ", modelled as Fisher's z (Fisher 1921).".into(),
                _ if natural != modelled => format!(", modelled as the {modelled}."),
                _ => ".".to_owned(),
            };
        }
        if fit.transform() != Transform::None {
            text += &format!(" Estimates and the ends of intervals were turned back into the {}.", fit.natural_name());
        }
        if self.population.heterogeneity.is_some() {
            text += " I-squared set the posterior variance of the true effects against the typical sampling variance of \
                     Higgins and Thompson (2002).";
        }
        if self.table("influence").is_some() {
            text += " Each unit's influence on the centre came from importance weights, where their Pareto k allowed.";
        }
        text.trim_start().into()
    }
}

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let is_effects = report.fit.data().is_effects() && report.fit.data().structure.mixed.is_none();
    let funnel = (is_effects && report.fit.data().units() >= FEWEST_IN_FUNNEL).then(|| funnel(report));
    funnel.into_iter().chain(influence(report)).map(Block::from).collect()
}

fn funnel(report: &FitReport) -> Figure {
    let (fit, centre, spread) = (report.fit, report.population.centre.median, report.population.spread.median);
    let own = own::estimates(fit, fit.data());
    let precisions: Vec<f64> = own::information_at(fit, &own, centre).into_iter().map(f64::sqrt).collect();
    let shown: Vec<usize> = thinned(own.len(), MOST_POINTS).collect();
    let points = report.units.table.select(["id"]).at_rows(&shown);
    let points = Table::default()
        .with_text("id", forest::names(&points))
        .with_numbers("precision", shown.iter().map(|&unit| precisions[unit]))
        .with_numbers("estimate", shown.iter().map(|&unit| own[unit].residual));
    let [least, most] = [f64::min, f64::max].map(|pick| precisions.iter().copied().reduce(pick).unwrap_or(1.0));
    let steps: Vec<f64> = evenly((0.9 * least).ln(), (1.05 * most).ln(), 40).map(f64::exp).collect();
    let mut limits = Table::default()
        .with_numbers("precision", steps.iter().copied())
        .with_numbers("centre", vec![centre; steps.len()]);
    let usual = fit.level().half_width();
    for (name, width, spread) in
        [("chance", usual, 0.0), ("far", normal::quantile(0.999), 0.0), ("spread", usual, spread)]
    {
        for (end, side) in [("lower", -width), ("upper", width)] {
            limits = limits.with_numbers(
                format!("{name}_{end}"),
                steps.iter().map(|step| centre + side * step.recip().hypot(spread)),
            );
        }
    }
    let (level, line) = (fit.level(), |name: &str| Layer::line("precision", name).colour(colour::GREY).size(1.2));
    let adjusted = if fit.model().coefficients.is_empty() { "" } else { ", moved to the average covariates," };
    let figure = Figure::new("funnel", "Funnel plot", Table::stack(&[points, limits]))
        .caption(format!(
            "Each unit's own estimate{adjusted} against its precision. Were all true values at the centre, {level} would \
             lie within the inner lines and 99.8% within the outer ones. The band allows for the population's spread too. \
             Imprecise units that lie mostly on one side suggest selective reporting."
        ))
        .axes("Precision (1 / standard error)", report.natural_axis())
        .layer(Layer::band("precision", "spread_lower", "spread_upper").opacity(0.12).label(format!("{level} with the spread")))
        .layers([line("chance_lower").label(format!("{level} by chance")), line("chance_upper")])
        .layers([line("far_lower").dashed().label("99.8%"), line("far_upper").dashed()])
        .layer(Layer::line("precision", "centre").size(1.5).label("Centre"))
        .layer(Layer::points("precision", "estimate").colour(colour::DATA).size(if shown.len() > 100 { 4.0 } else { 6.0 }).opacity(0.7));
    report.natural(figure, Side::Y)
}

fn influence(report: &FitReport) -> Option<Figure> {
    let table = report.table("influence").filter(|table| table.rows() <= MOST_NAMED)?;
    column(table, "shift").iter().find(|shift| !shift.is_nan())?;
    let centre = report.population.centre.median;
    let data = table
        .select(["id", "centre"])
        .with_numbers("with_all", vec![centre; table.rows()])
        .with_counts("row", (1..=table.rows()).rev());
    let axis =
        Axis { rules: vec![centre], label: format!("Centre ({})", report.fit.natural_name()), ..Axis::default() };
    let figure = Figure::new("influence", "The centre without each unit", data)
        .caption(
            "The upright line is the centre with all units. A unit has no point if the fit leans on it too much for \
             reweighted draws to be trusted.",
        )
        .axes(axis, Axis::named(forest::names(table).into_iter().rev()))
        .layer(Layer::intervals(["with_all", "row"], ["centre", "row"]).colour(colour::MUTED))
        .layer(Layer::points("centre", "row"));
    Some(report.natural(figure, Side::X))
}
