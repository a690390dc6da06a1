//! Gauss-Legendre panels fitted to a density with one peak, however narrow it is or however long its tails.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::random::{self, Random};

const ORDER: usize = 16;
/// The panels end where the log density has fallen this far.
const DEPTH: f64 = 36.0;

/// The nodes and weights of the Gauss-Legendre rule on (0, 1).
pub static LEGENDRE: LazyLock<[(f64, f64); ORDER]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let mut x = -(PI * (index as f64 + 0.75) / (ORDER as f64 + 0.5)).cos();
        let mut slope = 1.0;
        for _ in 0..6 {
            let (value, before) = (1..=ORDER)
                .map(|n| n as f64)
                .fold((1.0, 0.0), |(value, before), n| (((2.0 * n - 1.0) * x * value - (n - 1.0) * before) / n, value));
            slope = ORDER as f64 * (x * value - before) / (x * x - 1.0);
            x -= value / slope;
        }
        (0.5 * (1.0 + x), 1.0 / ((1.0 - x * x) * slope * slope))
    })
});

/// What is known of a density, and of the functions to be averaged under it.
#[derive(Debug, Clone, Copy)]
pub struct Outline {
    /// Where the density is highest.
    pub peak: f64,
    /// Where it is cut off on the right.
    pub upper: f64,
    /// Outside this range the density is nearly exponential and the functions nearly constant.
    pub detail: [f64; 2],
    /// The widest panel inside that range.
    pub width: f64,
}

/// A stretch on which the density only rises or only falls.
#[derive(Debug, Clone, Copy)]
struct Panel {
    from: f64,
    span: f64,
    ln_highest: f64,
}

/// A quadrature rule for averages under a density.
#[derive(Debug, Clone)]
pub struct Panels {
    /// Points, and weights that sum to one.
    pub nodes: Vec<(f64, f64)>,
    /// The log of the density's integral.
    pub ln_integral: f64,
    panels: Vec<Panel>,
}

impl Panels {
    /// Fits panels to a log density, which need not be normalised.
    pub fn new(ln_density: impl Fn(f64) -> f64, outline: Outline) -> Self {
        let Outline { peak, upper, detail, width } = outline;
        let top = ln_density(peak);
        let mut panels = Vec::new();
        for side in [-1.0, 1.0] {
            let (mut from, mut height, mut length) = (peak, top, width);
            while height > top - DEPTH && (side < 0.0 || from < upper) && length > 1e-13 && from.abs() < 1e18 {
                length = length.min(width + 1.5 * (detail[0] - from).max(from - detail[1]).max(0.0));
                let to = (from + side * length).min(upper);
                let reached = ln_density(to);
                // A panel far down the slope needs fewer digits, so it may fall further.
                if height - reached < 13.0 + 0.8 * (top - height) {
                    panels.push(Panel { from, span: to - from, ln_highest: height.max(reached) });
                    (from, height, length) = (to, reached, 3.0 * length);
                } else {
                    length *= 0.7;
                }
            }
        }
        let mut nodes = Vec::with_capacity(ORDER * panels.len());
        for panel in &panels {
            nodes.extend(LEGENDRE.iter().map(|&(offset, weight)| {
                let x = panel.from + offset * panel.span;
                (x, weight * panel.span.abs() * (ln_density(x) - top).exp())
            }));
        }
        let total: f64 = nodes.iter().map(|node| node.1).sum();
        nodes.iter_mut().for_each(|node| node.1 /= total);
        Self { nodes, ln_integral: top + total.ln(), panels }
    }

    /// All the mass at one point, where the log density has this value.
    pub fn point(x: f64, ln_density: f64) -> Self {
        Self { nodes: vec![(x, 1.0)], ln_integral: ln_density, panels: Vec::new() }
    }

    /// The average of a function.
    pub fn mean(&self, mut f: impl FnMut(f64) -> f64) -> f64 {
        self.nodes.iter().map(|&(x, weight)| weight * f(x)).sum()
    }

    /// An exact draw from the density that the panels were fitted to: a panel by its mass, then a point by rejection.
    pub fn draw(&self, ln_density: impl Fn(f64) -> f64, random: &mut Random) -> f64 {
        let mut left = random::uniform(random);
        let chosen = self.nodes.iter().position(|node| {
            left -= node.1;
            left < 0.0
        });
        let Some(panel) = self.panels.get(chosen.unwrap_or(0) / ORDER) else { return self.nodes[0].0 };
        loop {
            let x = panel.from + random::uniform(random) * panel.span;
            if random::accept(random, ln_density(x) - panel.ln_highest) {
                return x;
            }
        }
    }
}
