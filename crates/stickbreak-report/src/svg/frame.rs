//! One panel: its ranges, its axes, and its layers placed within them.

use std::sync::Arc;

use kuva::render::axis::add_axes_and_grid;
use kuva::render::layout::{ComputedLayout, Layout, TickFormat};
use kuva::render::render::{Scene, TextAnchor};
use kuva::render::render_utils::compute_tick_step;

use super::{Row, Runs, TEXT_SIZE, columns, literal, marks, shorten, text};
use crate::figure::{Axis, Figure, Layer, Mark};

pub(super) struct Frame<'a> {
    figure: &'a Figure,
    size: [f64; 2],
    is_small: bool,
    /// The ranges of x and y over all panels.
    shared: [(f64, f64); 2],
}

impl<'a> Frame<'a> {
    pub(super) fn new(figure: &'a Figure, panels: &[Vec<Runs>], size: [f64; 2], is_small: bool) -> Self {
        let shared = [0, 1].map(|side| range(figure, panels.iter().map(Vec::as_slice), side));
        Self { figure, size, is_small, shared }
    }

    /// Draws a panel, and returns the middle of its horizontal axis.
    pub(super) fn draw(&self, panel: &[Runs], title: Option<&str>, scene: &mut Scene) -> f64 {
        let Figure { x, y, layers, .. } = self.figure;
        let [x_range, y_range] = [(0, x), (1, y)].map(|(side, axis)| {
            if axis.free { range(self.figure, [panel].into_iter(), side) } else { self.shared[side] }
        });
        let layout = self.layout(x_range, y_range, title.is_some());
        let placed = ComputedLayout::from_layout(&layout);
        add_axes_and_grid(scene, &placed, &layout);
        columns::draw(y, |position| placed.map_y(position), scene);
        let middle = placed.margin_left + placed.plot_width() / 2.0;
        if let Some(title) = title {
            let title = shorten(title, (placed.plot_width() / 6.0) as usize);
            scene.add(text(&title, [middle, 17.0], TEXT_SIZE - 1, TextAnchor::Middle, None));
        }

        let in_pixels = |[x, y, x2, y2]: Row| [placed.map_x(x), placed.map_y(y), placed.map_x(x2), placed.map_y(y2)];
        let upright = x.rules.iter().map(|&x| [x, y_range.0, x, y_range.1]);
        let rules = upright.chain(y.rules.iter().map(|&y| [x_range.0, y, x_range.1, y])).map(in_pixels).collect();
        marks::draw(&Layer::intervals([""; 2], [""; 2]).colour("#8a9199").size(0.8), &[rules], scene);
        for (layer, runs) in layers.iter().zip(panel) {
            let place = |run: &Vec<Row>| run.iter().map(|&row| in_pixels(corners(layer, row))).collect();
            marks::draw(layer, &runs.iter().map(place).collect::<Runs>(), scene);
        }
        middle
    }

    fn layout(&self, x_range: (f64, f64), y_range: (f64, f64), has_title: bool) -> Layout {
        let Figure { x, y, .. } = self.figure;
        let mut layout = Layout::new(x_range, y_range).with_width(self.size[0]).with_height(self.size[1]);
        (layout.x_axis_min, layout.x_axis_max) = (Some(x_range.0), Some(x_range.1));
        (layout.y_axis_min, layout.y_axis_max) = (Some(y_range.0), Some(y_range.1));
        (layout.log_x, layout.log_y) = (x.log, y.log);
        (layout.x_tick_step, layout.x_tick_format) = ticks(x, x_range, if self.is_small { 3 } else { 6 });
        (layout.y_tick_step, layout.y_tick_format) = ticks(y, y_range, if self.is_small { 3 } else { 5 });
        let names = |axis: &Axis| {
            (!axis.names.is_empty()).then(|| axis.names.iter().map(|name| literal(&shorten(name, 24))).collect())
        };
        (layout.x_categories, layout.y_categories) = (names(x), names(y));
        layout.tick_size = if self.is_small || y.names.len() > 20 { TEXT_SIZE - 3 } else { TEXT_SIZE - 1 };
        // The figure has one label for each axis, so the panels leave no room for their own.
        layout.label_size = 0;
        layout.tick_length = Some(if y.names.is_empty() { 4.0 } else { 0.0 });
        layout.force_margin_top = Some(if has_title { 24.0 } else { 10.0 });
        layout.force_margin_bottom = Some(24.0);
        layout.force_margin_right = Some(if self.is_small { 10.0 } else { 16.0 });
        layout.force_margin_left = (self.is_small && y.names.is_empty()).then_some(if y.free { 50.0 } else { 36.0 });
        if let Some([left, right]) = columns::margins(y) {
            (layout.force_margin_left, layout.force_margin_right) = (Some(left), Some(right));
            (layout.force_margin_top, layout.tick_size) = (Some(24.0), TEXT_SIZE - 2);
            (layout.suppress_y_ticks, layout.show_grid, layout.tick_length) = (true, false, Some(4.0));
            (layout.x_tick_step, layout.x_tick_format) = ticks(x, x_range, 4);
        }
        layout.theme.grid_color = "#eef0f2".into();
        layout.theme.axis_color = "#5b636b".into();
        layout.theme.tick_color = "#5b636b".into();
        layout
    }
}

/// A bar's two opposite corners. Any other row is its own extent.
fn corners(layer: &Layer, row: Row) -> Row {
    let [x, y, ..] = row;
    if layer.mark == Mark::Bars { [x - layer.size / 2.0, 0.0, x + layer.size / 2.0, y] } else { row }
}

/// The range of x (side 0) or y (side 1) that holds everything in these panels, with a margin.
fn range<'a>(figure: &Figure, panels: impl Iterator<Item = &'a [Runs]>, side: usize) -> (f64, f64) {
    let axis = [&figure.x, &figure.y][side];
    if !axis.names.is_empty() {
        return (0.4, axis.names.len() as f64 + 0.6);
    }
    let layers = panels.flat_map(|panel| figure.layers.iter().zip(panel));
    let rows = layers.flat_map(|(layer, runs)| runs.iter().flatten().map(|&row| corners(layer, row)));
    let values = rows.flat_map(|row| [row[side], row[side + 2]]).chain(axis.rules.iter().copied());
    let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)));
    let (low, high) = if low > high { (1.0, 1.0) } else { (low, high) };
    if axis.log {
        let margin = if low < high { (high / low).powf(0.03) } else { 2.0 };
        return (low / margin, high * margin);
    }
    let is_flat = high - low <= 1e-12 * high.abs();
    let margin = if is_flat { (0.1 * high.abs()).max(0.5) } else { 0.03 * (high - low) };
    let rests_on_zero = side == 1 && figure.layers.iter().all(|layer| layer.mark != Mark::Points);
    (if rests_on_zero && (0.0..margin).contains(&low) { 0.0 } else { low - margin }, high + margin)
}

/// The distance between ticks, and a format with just the decimals that it needs.
fn ticks(axis: &Axis, (low, high): (f64, f64), count: usize) -> (Option<f64>, TickFormat) {
    // A short logarithmic axis may hold only one of the ticks 1, 2 and 5.
    if axis.log && high > 6.0 * low {
        let label = |value: f64| match value {
            1e-4..1e6 => ((value * 1e6).round() / 1e6).to_string(),
            _ => format!("{value:.0e}"),
        };
        return (None, TickFormat::Custom(Arc::new(label)));
    }
    let mut step = compute_tick_step(low, high, count);
    if axis.whole && high - low > 1.0 {
        step = step.floor().max(1.0);
    }
    let largest = low.abs().max(high.abs());
    // A step of 2.5 needs one more digit than the others.
    let power = (step.log10() + 1e-9).floor();
    let last_digit = if (step / 10f64.powf(power) - 2.5).abs() < 0.1 { power - 1.0 } else { power };
    let label = move |value: f64| {
        let digits = match largest {
            _ if value.abs() < step / 4.0 => "0".into(),
            1e-4..1e7 => format!("{value:.*}", -last_digit as usize),
            _ => format!("{value:.*e}", (largest.log10().floor() - last_digit) as usize),
        };
        digits.replace('-', "−")
    };
    (Some(step), TickFormat::Custom(Arc::new(label)))
}
