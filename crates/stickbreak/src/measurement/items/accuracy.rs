//! Chooses the grid, by comparing it with one that is much finer and wider.

use super::{Arrangement, Item, ItemLikelihood};
use crate::numerics::grid::Span;
use crate::population::{Atom, Base, law};

/// The error allowed in any one person's log likelihood.
pub const TOLERANCE: f64 = 1e-6;
/// A grid is chosen to do this well, since it also has to serve the next few draws.
const AIM: f64 = TOLERANCE / 3.0;
/// No grid has more blocks than this.
const MOST_BLOCKS: usize = 512;

/// The widest spacing at which the trapezoid rule meets the tolerance on nearly every kernel that the base measure
/// gives. Its error on a kernel of width s is 2 exp(-2 pi^2 s^2 / spacing^2).
fn kernel_spacing(base: &Base) -> f64 {
    let [_, _, shape, scale] = base.numbers();
    let rarely_exceeded = shape + 2.5 * shape.sqrt() + 3.0;
    1.15 * (scale / rarely_exceeded).sqrt()
}

/// A grid on which no row's log likelihood is off by more than the tolerance, and the largest error that was seen.
///
/// The search starts from `previous`, so that it is short.
pub(crate) fn fit_span(
    arrangement: &Arrangement,
    (items, coefficients): (&[Item], &[f64]),
    atoms: &[Atom],
    base: Option<&Base>,
    previous: Option<Span>,
) -> (Span, f64) {
    let [low, high] = law::quantiles(atoms, [0.001, 0.999]);
    let widest = base.map_or(f64::INFINITY, kernel_spacing).min((high - low) / 6.0);
    let mut span = previous.unwrap_or(Span { centre: 0.0, reach: 0.6 * (high - low), spacing: widest });
    span.centre += (0.5 * (low + high) - span.centre) * if previous.is_some() { 0.3 } else { 1.0 };
    span.spacing = span.spacing.min(widest).max(span.reach / (3 * MOST_BLOCKS) as f64);

    let mut likelihood = ItemLikelihood::new(arrangement, span, items, coefficients);
    let mut ln_rows = |span: Span| {
        likelihood.set(Some(span), items, coefficients);
        likelihood.value(&likelihood.on_grid(atoms), None, None);
        likelihood.ln_rows().to_vec()
    };
    // `min` turns a NaN into the largest error there is, where `max` alone would pass over it.
    let gap = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs().min(f64::MAX)).fold(0.0, f64::max);
    let finer = |span: Span, factor: f64| Span { spacing: span.spacing / factor, ..span };
    let wider = |span: Span, factor: f64| Span { reach: span.reach * factor, ..span };
    let mut has_grown = false;
    loop {
        let exact = ln_rows(finer(wider(span, 2.0), 1.6));
        let error = gap(&ln_rows(span), &exact);
        if error <= AIM || span.blocks() > MOST_BLOCKS {
            let mut best = (span, error);
            for shrink in [&wider as &dyn Fn(Span, f64) -> Span, &finer].into_iter().filter(|_| !has_grown) {
                let allowed = |trial: Span| Span { spacing: trial.spacing.min(widest.max(span.spacing)), ..trial };
                let trials = [0.92, 0.85, 0.75].map(|factor| allowed(shrink(best.0, factor)));
                let smaller = trials.into_iter().find(|trial| trial.blocks() < best.0.blocks());
                if let Some(smaller) = smaller.filter(|_| best.1 < AIM / 4.0) {
                    best = Some((smaller, gap(&ln_rows(smaller), &exact)))
                        .filter(|trial| trial.1 < AIM / 2.0)
                        .unwrap_or(best);
                }
            }
            return best;
        }
        let step = if error > 1e-3 { 1.4 } else { 1.12 };
        let needs_reach = gap(&ln_rows(wider(span, 2.0)), &exact) < gap(&ln_rows(finer(span, 1.6)), &exact);
        span = if needs_reach { wider(span, step) } else { finer(span, step) };
        has_grown = true;
    }
}
