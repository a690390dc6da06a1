//! Draws any figure as SVG. kuva lays out the axes and writes the file; the marks are one compact path per layer.

mod columns;
mod frame;
mod marks;

use kuva::backend::svg::SvgBackend;
use kuva::render::render::{Primitive, Scene, TextAnchor};
use stickbreak::table::Column;

use crate::figure::{Figure, Layer, Mark};
use frame::Frame;

/// Narrow enough that the text can still be read when a phone shrinks the figure.
const WIDTH: f64 = 560.0;
const TEXT_SIZE: u32 = 14;
const LINE_HEIGHT: f64 = 22.0;
const INK: &str = "#222222";

/// One row of a layer: x, y, x2 and y2.
type Row = [f64; 4];

/// A layer's drawable rows in one panel, as one run for each of its groups.
type Runs = Vec<Vec<Row>>;

pub(crate) fn draw(figure: &Figure) -> String {
    let (titles, panels) = split_into_panels(figure);
    let whole = columns::margins(&figure.y).map_or(WIDTH, |[left, right]| left + columns::PLOT + right);
    let mut scene = Scene::new(whole, 0.0);
    scene.font_family = Some("Helvetica, Arial, sans-serif".into());
    scene.text_color = Some(INK.into());
    let top = legend(&figure.layers, &mut scene);
    let left = if figure.y.label.is_empty() { 0.0 } else { LINE_HEIGHT };

    let across = match panels.len() {
        0 | 1 => 1,
        2 | 4..=8 => 2,
        _ => 3,
    };
    let width = (whole - left) / across as f64;
    let height = match figure.y.names.len() {
        0 if panels.len() == 3 => 200.0,
        0 => [290.0, 170.0, 135.0][across - 1],
        names if !figure.y.columns.is_empty() => 50.0 + names as f64 * 19.0,
        names => 50.0 + names as f64 * if names > 20 { 15.0 } else { 22.0 },
    };
    let frame = Frame::new(figure, &panels, [width, height], across > 1);
    let mut middle = f64::midpoint(left, whole);
    for (index, (title, panel)) in titles.iter().zip(&panels).enumerate() {
        let (x, y) = (left + (index % across) as f64 * width, top + (index / across) as f64 * height);
        let transform = Some(format!("translate({x:.1} {y:.1})"));
        scene.add(Primitive::GroupStart { transform, title: None, extra_attrs: None });
        let centre = frame.draw(panel, *title, &mut scene);
        scene.add(Primitive::GroupEnd);
        if across == 1 {
            middle = left + centre;
        }
    }
    let bottom = top + panels.len().div_ceil(across) as f64 * height;
    scene.add(text(&figure.x.label, [middle, bottom + 14.0], TEXT_SIZE, TextAnchor::Middle, None));
    scene.add(text(&figure.y.label, [15.0, (top + bottom) / 2.0 - 8.0], TEXT_SIZE, TextAnchor::Middle, Some(-90.0)));
    scene.height = bottom + if figure.x.label.is_empty() { 0.0 } else { LINE_HEIGHT };

    // Without a view box the image would be cropped, not scaled, in a narrow window.
    let opening = format!(r#"<svg viewBox="0 0 {whole} {}" "#, scene.height);
    SvgBackend::new().render_scene(&scene).replacen("<svg ", &opening, 1)
}

/// Each panel's title, and the runs of each layer in it.
fn split_into_panels(figure: &Figure) -> (Vec<Option<&str>>, Vec<Vec<Runs>>) {
    let names = figure.panel.as_deref().and_then(|column| figure.data.text(column));
    let mut titles = Vec::new();
    let panel_of: Vec<usize> = (0..figure.data.rows())
        .map(|row| {
            let title = names.map(|names| names[row].as_str());
            titles.iter().rposition(|known| *known == title).unwrap_or_else(|| {
                titles.push(title);
                titles.len() - 1
            })
        })
        .collect();
    titles.resize(titles.len().max(1), None);

    let mut panels = vec![vec![Runs::new(); figure.layers.len()]; titles.len()];
    for (index, layer) in figure.layers.iter().enumerate() {
        let columns =
            [&layer.x, &layer.y, &layer.x2, &layer.y2].map(|name| figure.data.column(name).map(Column::reals));
        let [Some(x), Some(y), Some(x2), Some(y2)] = columns else { continue };
        let group = layer.group.as_deref().and_then(|name| figure.data.column(name));
        let mut last_rows = vec![None; titles.len()];
        for (row, &panel) in panel_of.iter().enumerate() {
            let values = [x[row], y[row], x2[row], y2[row]];
            let is_log = [figure.x.log, figure.y.log].into_iter().cycle();
            if values.iter().zip(is_log).all(|(&value, is_log)| value.is_finite() && (!is_log || value > 0.0)) {
                let runs = &mut panels[panel][index];
                let continues = last_rows[panel].replace(row).is_some_and(|last| same_group(group, last, row));
                match runs.last_mut() {
                    Some(run) if continues => run.push(values),
                    _ => runs.push(vec![values]),
                }
            }
        }
    }
    (titles, panels)
}

fn same_group(group: Option<&Column>, first: usize, second: usize) -> bool {
    match group {
        None => true,
        Some(Column::Number(values)) => values[first] == values[second],
        Some(Column::Integer(values)) => values[first] == values[second],
        Some(Column::Text(values)) => values[first] == values[second],
    }
}

/// Sets the labelled layers in lines above the figure, and returns the height that they take.
fn legend(layers: &[Layer], scene: &mut Scene) -> f64 {
    const INDENT: f64 = 26.0;
    let (mut x, mut bottom) = (WIDTH, 0.0);
    for (layer, label) in layers.iter().filter_map(|layer| Some((layer, shorten(layer.label.as_deref()?, 70)))) {
        let width = 44.0 + 6.4 * label.chars().count() as f64;
        if x + width > WIDTH + 12.0 {
            (x, bottom) = (INDENT, bottom + LINE_HEIGHT - 2.0);
        }
        let y = bottom - 9.0;
        let key = match layer.mark {
            Mark::Line => vec![[x, y, x, y], [x + 20.0, y, x, y]],
            Mark::Band => vec![[x, y - 5.0, x, y + 5.0], [x + 20.0, y - 5.0, x + 20.0, y + 5.0]],
            Mark::Points => vec![[x + 14.0, y, x, y]],
            Mark::Intervals => vec![[x, y, x + 20.0, y]],
            Mark::Bars => vec![[x + 8.0, y - 5.0, x + 20.0, y + 5.0]],
        };
        marks::draw(layer, &[key], scene);
        scene.add(text(&label, [x + 25.0, y + 4.5], TEXT_SIZE - 1, TextAnchor::Start, None));
        x += width;
    }
    bottom
}

fn text(content: &str, [x, y]: [f64; 2], size: u32, anchor: TextAnchor, rotate: Option<f64>) -> Primitive {
    Primitive::Text { x, y, content: literal(content), size, anchor, rotate, bold: false, color: None }
}

/// kuva reads `$...$` as mathematics, and XML has no way to write a control character.
fn literal(text: &str) -> String {
    text.replace('$', "\\$").replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " ")
}

/// Cuts the middle out of long text, since names often differ only at one end.
fn shorten(text: &str, most: usize) -> String {
    match text.chars().collect::<Vec<_>>() {
        letters if letters.len() > most => {
            letters[..most / 2].iter().chain(&['…']).chain(&letters[letters.len() + 1 - most / 2..]).collect()
        }
        _ => text.into(),
    }
}
