//! What the covariates do, in any fit that has them.

use stickbreak::data::{Covariates, Kind};
use stickbreak::posterior::regression;
use stickbreak::presentation::Transform;
use stickbreak::table::Table;
use stickbreak::words::percent;

use super::{FitReport, column, thinned};
use crate::figure::{Side, colour, evenly};
use crate::{Axis, Block, Figure, Layer};

/// Covariates that get a figure, and terms that the findings name.
const MOST_SHOWN: usize = 6;
const MOST_LEVELS: usize = 12;
const MOST_POINTS: usize = 500;
const CURVE_POINTS: usize = 11;
/// The draws behind the band for a new unit.
const DRAWS: usize = 100;

pub(super) fn findings(report: &FitReport) -> Option<String> {
    let table = report.table("coefficients")?;
    let (terms, [mean, lower, upper]) =
        (table.text("term")?, ["mean", "lower", "upper"].map(|name| column(table, name)));
    let stated = |row: usize| {
        format!("{} for {}", report.stated_as(Transform::None, [mean[row], lower[row], upper[row]]), terms[row])
    };
    let first = usize::from(!report.fit.data().has_unit_intercepts());
    let clear: Vec<usize> = (first..table.rows()).filter(|&row| lower[row] > 0.0 || upper[row] < 0.0).collect();
    let (count, level) = (table.rows() - first, report.fit.level());
    let listed = |rows: &[usize]| rows.iter().take(MOST_SHOWN).map(|&row| stated(row)).collect::<Vec<_>>().join("; ");
    let mut text = match count {
        0 => return None,
        1 => format!("The coefficient is {}.", stated(first)),
        2..=3 => format!("The coefficients are {}.", listed(&Vec::from_iter(first..table.rows()))),
        _ if clear.is_empty() => format!("All {count} coefficients have {level} intervals that hold zero."),
        _ => {
            let more = if clear.len() > MOST_SHOWN { "; and others" } else { "" };
            format!(
                "Of {count} coefficients, {} clear of zero: {}{more}.",
                match clear.len() {
                    1 => "one is".into(),
                    some => format!("{some} are"),
                },
                listed(&clear)
            )
        }
    };
    if let Some(share) = report.population.share_explained {
        let [median, lower, upper] = share.points().map(percent);
        text += &format!(
            " The covariates explain {median} ({lower} to {upper}) of the variance between {}. The population is what \
             they leave, placed at their averages.",
            report.terms().units
        );
    }
    Some(text)
}

pub(super) fn blocks(report: &FitReport) -> Vec<Block> {
    let (Some(table), data) = (report.table("coefficients"), report.fit.data()) else { return Vec::new() };
    if data.slope().is_some() {
        let caption = format!(
            "Coefficients, with {} intervals. That of the slope is its mean over the units",
            report.fit.level()
        );
        return vec![Block::Table(caption, table.clone())];
    }
    let Some(covariates) = &data.structure.covariates else { return Vec::new() };
    let caption = format!(
        "Coefficients, on the scale of the {}, with {} intervals. The intercept is at zero covariates and first levels",
        report.terms().theta,
        report.fit.level()
    );
    let figures = (0..covariates.coding.sources.len()).filter_map(|source| against(report, covariates, source));
    [Block::Table(caption, table.clone())].into_iter().chain(figures.take(MOST_SHOWN).map(Block::from)).collect()
}

/// One covariate, which is set to a value while the others stay at their averages.
struct Varied<'a> {
    report: &'a FitReport<'a>,
    covariates: &'a Covariates,
    source: usize,
}

impl Varied<'_> {
    /// The column of the design that holds one part alone.
    fn alone(&self, part: (usize, Option<u32>)) -> Option<usize> {
        self.covariates.coding.predictors.iter().position(|predictor| predictor.parts == [part])
    }

    /// The design at a number, or at the position of a level.
    fn design(&self, value: f64) -> Option<Vec<f64>> {
        let centres = &self.report.fit.model().coefficients;
        let of_part = |&part: &(usize, Option<u32>)| match part {
            (source, None) if source == self.source => Some(value),
            (source, Some(level)) if source == self.source => Some(f64::from(f64::from(level) == value)),
            other => Some(centres[self.alone(other)?].centre),
        };
        let of_column = |(place, predictor): (usize, &stickbreak::data::Predictor)| {
            let is_involved = predictor.parts.iter().any(|part| part.0 == self.source);
            if is_involved { predictor.parts.iter().map(of_part).product() } else { Some(centres[place].centre) }
        };
        self.covariates.coding.predictors.iter().enumerate().map(of_column).collect()
    }

    /// Each row's number, or the position of its level. They can be read only from a main effect.
    fn values(&self) -> Option<Vec<f64>> {
        let parts: Vec<_> = match &self.covariates.coding.sources[self.source].levels {
            Some(levels) => (1..levels.len() as u32).map(|level| (Some(level), f64::from(level))).collect(),
            None => vec![(None, 1.0)],
        };
        let columns = parts.into_iter().map(|(level, factor)| Some((self.alone((self.source, level))?, factor)));
        let columns: Vec<_> = columns.collect::<Option<_>>()?;
        let value = |row: usize| columns.iter().map(|&(place, factor)| factor * self.covariates.row(row)[place]).sum();
        Some((0..self.report.fit.data().observations.rows()).map(value).collect())
    }

    /// The rows' own estimates, moved to the averages of the other covariates, in three classes of precision.
    fn points(&self, values: &[f64], place: impl Fn(usize, f64) -> f64) -> Option<Table> {
        let (fit, data) = (self.report.fit, self.report.fit.data());
        // A count among a patient's many is too coarse to be worth a point.
        let is_coarse = data.structure.nesting.is_some() && fit.model().residual_scale.is_none();
        let law = data.kind().law().filter(|_| !is_coarse || data.kind() == Kind::Values)?;
        let coefficients = fit.parameters_at(|summary| summary.mean).coefficients;
        let point = |row: usize| {
            let [estimate, noise] = law.rough(data.observations.row(row));
            let [own, shown] =
                [data.covariates_of(row), &self.design(values[row])?].map(|at| fit.model().offset(at, &coefficients));
            Some([place(row, values[row]), estimate - data.offset_of(row) - own + shown, noise])
        };
        let points: Vec<_> = thinned(values.len(), MOST_POINTS).map(point).collect::<Option<_>>()?;
        let class = |point: &[f64; 3]| 3 * points.iter().filter(|other| other[2] > point[2]).count() / points.len();
        let classes: Vec<usize> = points.iter().map(class).collect();
        let table = Table::default().with_numbers("x", points.iter().map(|point| point[0]));
        Some(SIZES.iter().enumerate().fold(table, |table, (size, (name, _))| {
            let of_size =
                points.iter().zip(&classes).map(|(point, &class)| if class == size { point[1] } else { f64::NAN });
            table.with_numbers(*name, of_size)
        }))
    }
}

const SIZES: [(&str, f64); 3] = [("estimate_vague", 4.5), ("estimate_middling", 7.0), ("estimate_precise", 10.0)];

fn against(report: &FitReport, covariates: &Covariates, source: usize) -> Option<Figure> {
    let (varied, named) = (Varied { report, covariates, source }, &covariates.coding.sources[source]);
    let values = varied.values().filter(|_| named.levels.as_ref().is_none_or(|levels| levels.len() <= MOST_LEVELS))?;
    let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or_default());
    let steps: Vec<f64> = evenly(low, high, named.levels.as_ref().map_or(CURVE_POINTS, Vec::len)).collect();
    let steps = if named.levels.is_some() { steps.iter().map(|step| step.round()).collect() } else { steps };
    let designs: Vec<_> = steps.iter().map(|&step| varied.design(step)).collect::<Option<_>>()?;
    let places: Vec<_> = designs.iter().map(|design| (&design[..], None)).collect();
    let shown = |value: f64| match named.levels {
        Some(_) => value + 1.0,
        None if named.is_logged => value.exp(),
        None => value,
    };
    let curve =
        regression::predictions(report.fit, &places, DRAWS).with_numbers("x", steps.iter().map(|&step| shown(step)));
    // The rows of a level are spread out beside it.
    let aside = |row: usize| if named.levels.is_some() { -0.1 - 0.25 * (0.618_034 * row as f64).fract() } else { 0.0 };
    let points = varied.points(&values, |row, value| shown(value) + aside(row));
    let (level, unit, has_points) = (report.fit.level(), report.terms().unit, points.is_some());
    let (new_unit, centre) =
        (format!("{level} of new {}", report.terms().units), format!("Centre, with its {level} interval"));
    let (axis, layers) = match &named.levels {
        Some(levels) => (
            Axis::named(levels),
            vec![
                Layer::intervals(["x", "prediction_lower"], ["x", "prediction_upper"])
                    .size(8.0)
                    .opacity(0.2)
                    .label(new_unit),
                Layer::intervals(["x", "centre_lower"], ["x", "centre_upper"]).size(2.5),
                Layer::points("x", "centre").size(8.0).label(centre),
            ],
        ),
        None => (
            Axis { log: named.is_logged, ..Axis::new(&named.column) },
            vec![
                Layer::band("x", "prediction_lower", "prediction_upper").opacity(0.1).label(new_unit),
                Layer::band("x", "centre_lower", "centre_upper").opacity(0.25),
                Layer::line("x", "centre").label(centre),
            ],
        ),
    };
    let mut caption = format!("The centre of the population, and where a new {unit} would fall.");
    if has_points {
        caption += " Each point is a row's own estimate, and the more precise are larger.";
    }
    if covariates.coding.sources.len() > 1 {
        caption += " Everything is moved to the averages of the other covariates.";
    }
    let dots = SIZES.map(|(name, size)| Layer::points("x", name).colour(colour::DATA).size(size).opacity(0.45));
    let title = format!("The {} against {}", report.fit.natural_name(), named.column);
    let name = if source == 0 { "regression".into() } else { format!("regression_{}", source + 1) };
    let figure = Figure::new(name, title, Table::stack(&[curve, points.unwrap_or_default()]))
        .caption(caption)
        .axes(Axis { label: named.column.clone(), ..axis }, report.natural_axis())
        .layers(layers)
        .layers(dots.into_iter().filter(|_| has_points));
    Some(report.natural(figure, Side::Y))
}
