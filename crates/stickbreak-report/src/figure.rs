//! A figure as data: one table, and layers that name its columns.

use serde::Serialize;
use stickbreak::table::{Column, Table};

/// Colours that people with colour blindness can tell apart (Okabe and Ito 2008).
pub mod colour {
    /// The posterior, or whatever a figure is about.
    pub const MAIN: &str = "#0072b2";
    /// What it is compared with, and what is flagged.
    pub const CONTRAST: &str = "#d55e00";
    /// A third series.
    pub const THIRD: &str = "#009e73";
    /// What was observed.
    pub const DATA: &str = "#222222";
    /// Marks that give way to the main ones.
    pub const GREY: &str = "#6f7780";
    /// Background material, such as a histogram or a prior.
    pub const MUTED: &str = "#a9b0b8";

    /// The colour of the series at this position. There are eight, which then repeat.
    pub fn series(position: usize) -> &'static str {
        [MAIN, CONTRAST, THIRD, "#cc79a7", "#e69f00", "#56b4e9", DATA, MUTED][position % 8]
    }
}

/// One figure. It serialises without its table.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Figure {
    /// A short name that is fit for a file.
    pub name: String,
    /// The heading.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// Everything that is drawn. A layer skips the rows in which one of its columns is NaN.
    #[serde(skip)]
    pub data: Table,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What to draw, from back to front.
    pub layers: Vec<Layer>,
    /// A text column. Each of its values gets a panel, in order of first appearance.
    pub panel: Option<String>,
}

/// One axis.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Axis {
    /// The label.
    pub label: String,
    /// Whether the scale is logarithmic.
    pub log: bool,
    /// Whether only whole numbers get ticks.
    pub whole: bool,
    /// Whether each panel has its own range.
    pub free: bool,
    /// If there are any, the tick labels at positions 1, 2 and so on.
    pub names: Vec<String>,
    /// Values at which a thin reference line crosses the figure. The axis always reaches them.
    pub rules: Vec<f64>,
    /// On a vertical axis with names: columns of text to the right of the figure.
    pub columns: Vec<TextColumn>,
    /// The positions whose names and cells are bold.
    pub strong: Vec<usize>,
}

/// Text beside a figure.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct TextColumn {
    /// What stands above it.
    pub heading: String,
    /// One for each name of the axis.
    pub cells: Vec<String>,
}

/// One of a figure's two axes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The horizontal one.
    X,
    /// The vertical one.
    Y,
}

/// What a layer draws for its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// A line through (x, y), in the order of the rows.
    Line,
    /// The area from y to y2, along x.
    Band,
    /// A dot at each (x, y).
    Points,
    /// A straight stroke from each (x, y) to its (x2, y2).
    Intervals,
    /// A rectangle from 0 to each y, centred on its x, and `size` wide in the units of x.
    Bars,
}

/// One kind of mark in one colour. Every layer names four columns; those that it does not need repeat `x` and `y`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Layer {
    /// What to draw.
    pub mark: Mark,
    /// The column of horizontal positions.
    pub x: String,
    /// The column of vertical positions.
    pub y: String,
    /// The column where intervals end horizontally.
    pub x2: String,
    /// The column where intervals and bands end vertically.
    pub y2: String,
    /// A column whose equal values are adjacent. Each value gets a line or band of its own.
    pub group: Option<String>,
    /// The entry in the legend, if there is one.
    pub label: Option<String>,
    /// The colour, as `#rrggbb`.
    pub colour: String,
    /// From 0 for invisible to 1 for solid.
    pub opacity: f64,
    /// The width of lines and the diameter of points in pixels; the width of bars in the units of x.
    pub size: f64,
    /// Whether lines are dashed.
    pub dashed: bool,
}

impl Figure {
    /// A figure with no layers yet.
    pub fn new(name: impl Into<String>, title: impl Into<String>, data: Table) -> Self {
        Self { name: name.into(), title: title.into(), data, ..Self::default() }
    }

    /// Sets the caption.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// Sets the axes. Plain text serves as an axis with that label.
    pub fn axes(self, x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self { x: x.into(), y: y.into(), ..self }
    }

    /// Adds a layer in front of the others.
    pub fn layer(self, layer: Layer) -> Self {
        self.layers([layer])
    }

    /// Adds several layers.
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        for layer in layers {
            for name in [&layer.x, &layer.y, &layer.x2, &layer.y2].into_iter().chain(&layer.group) {
                assert!(self.data.column(name).is_some(), "figure {} has no column {name}", self.name);
            }
            self.layers.push(layer);
        }
        self
    }

    /// Draws one panel for each value of this text column.
    pub fn panels(self, column: &str) -> Self {
        assert!(self.data.text(column).is_some(), "figure {} has no text column {column}", self.name);
        Self { panel: Some(column.into()), ..self }
    }

    /// Passes all that is drawn along one axis through an increasing function, and perhaps makes that axis logarithmic.
    pub fn mapped(mut self, side: Side, map: impl Fn(f64) -> f64, is_log: bool) -> Self {
        let along = |layer: &Layer| {
            if side == Side::X { [&layer.x, &layer.x2] } else { [&layer.y, &layer.y2] }.map(String::clone)
        };
        for name in self.layers.iter().flat_map(along).collect::<std::collections::BTreeSet<_>>() {
            let values = self.data.column(&name).map(Column::reals).unwrap_or_default();
            self.data = replaced(self.data, &name, values.into_iter().map(&map));
        }
        let axis = if side == Side::X { &mut self.x } else { &mut self.y };
        axis.rules.iter_mut().for_each(|rule| *rule = map(*rule));
        axis.log |= is_log;
        self
    }

    /// The figure as a standalone SVG image, without its title and caption.
    pub fn svg(&self) -> String {
        crate::svg::draw(self)
    }
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self::new(label)
    }
}

impl Axis {
    /// A linear axis.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// An axis with a name at each of the positions 1, 2 and so on.
    pub fn named(names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Makes the scale logarithmic.
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Puts ticks at whole numbers only.
    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    /// Gives each panel its own range.
    pub fn free(self) -> Self {
        Self { free: true, ..self }
    }

    /// Adds a reference line.
    pub fn rule(mut self, value: f64) -> Self {
        self.rules.push(value);
        self
    }
}

impl Layer {
    fn new(mark: Mark, columns: [&str; 4], size: f64, opacity: f64) -> Self {
        let [x, y, x2, y2] = columns.map(String::from);
        Self { mark, x, y, x2, y2, group: None, label: None, colour: colour::MAIN.into(), opacity, size, dashed: false }
    }

    /// A line.
    pub fn line(x: &str, y: &str) -> Self {
        Self::new(Mark::Line, [x, y, x, y], 2.0, 1.0)
    }

    /// A shaded band.
    pub fn band(x: &str, lower: &str, upper: &str) -> Self {
        Self::new(Mark::Band, [x, lower, x, upper], 0.0, 0.2)
    }

    /// Dots.
    pub fn points(x: &str, y: &str) -> Self {
        Self::new(Mark::Points, [x, y, x, y], 6.0, 1.0)
    }

    /// Straight strokes from one pair of columns, x and y, to another.
    pub fn intervals(from: [&str; 2], to: [&str; 2]) -> Self {
        Self::new(Mark::Intervals, [from[0], from[1], to[0], to[1]], 1.5, 1.0)
    }

    /// Bars of this width, in the units of x.
    pub fn bars(x: &str, y: &str, width: f64) -> Self {
        Self::new(Mark::Bars, [x, y, x, y], width, 1.0)
    }

    /// Puts the layer in the legend.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Sets the colour.
    pub fn colour(self, colour: &str) -> Self {
        Self { colour: colour.into(), ..self }
    }

    /// Sets the opacity.
    pub fn opacity(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    /// Sets the width of lines or the diameter of points.
    pub fn size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    /// Makes lines dashed.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Draws a separate line or band for each value of this column.
    pub fn group(self, column: &str) -> Self {
        Self { group: Some(column.into()), ..self }
    }
}

/// The table with other values in one column.
pub(crate) fn replaced(table: Table, name: &str, values: impl Iterator<Item = f64>) -> Table {
    let mut new = Some(Column::Number(values.collect()));
    table.columns().iter().fold(Table::default(), |replaced, (own, column)| {
        replaced.with(own, new.take_if(|_| own == name).unwrap_or_else(|| column.clone()))
    })
}

/// `count` evenly spaced values, of which the first is `low` and the last is `high`.
pub fn evenly(low: f64, high: f64, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |step| low + (high - low) * step as f64 / (count - 1).max(1) as f64)
}
