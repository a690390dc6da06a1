//! The few facts about the data on which the default priors rest. Each changes with the units of measurement.

/// A row whose variance is this many times that of the precise rows counts for half.
const HOPELESS: f64 = 1_000.0;
/// For the robust spread, estimates are held within this many robust standard deviations of their median.
const WINSOR: f64 = 4.0;
/// Two studies cannot show heterogeneity, so the priors must allow this many typical errors of it. More need less.
const UNSEEN_ERRORS: f64 = 5.0;

/// Where some estimates lie.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DataScale {
    /// Their middle, which a few far ones do not move.
    pub centre: f64,
    /// Their spread, which a few far ones do not widen. It includes the heterogeneity that they could fail to show.
    pub spread: f64,
    /// Their mean and that spread, with the far ones counted in full.
    pub whole: [f64; 2],
    /// The distance from `centre` to the farthest that is surely far.
    pub farthest: f64,
    /// A typical sampling variance.
    pub noise: f64,
    /// The square of half the median gap between distinct estimates.
    pub grain: f64,
}

/// The value below which half of the weight lies.
fn median(mut weighted: Vec<[f64; 2]>) -> f64 {
    weighted.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
    let total: f64 = weighted.iter().map(|pair| pair[1]).sum();
    // The mean of the two values around the middle, which keeps a mirrored sample mirrored.
    let reach = |pairs: &mut dyn Iterator<Item = &[f64; 2]>| {
        let mut passed = 0.0;
        let mut reached = pairs.skip_while(|pair| {
            passed += pair[1];
            passed < 0.499 * total
        });
        reached.next().map_or(0.0, |pair| pair[0])
    };
    0.5 * (reach(&mut weighted.iter()) + reach(&mut weighted.iter().rev()))
}

impl DataScale {
    /// From distinct estimates, each with its variance and its number of units.
    pub fn of(mut rough: Vec<[f64; 3]>) -> Self {
        rough.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
        let precise = rough[(rough.len() / 4).max(1).min(rough.len() - 1)][1];
        let say = |noise: f64| if noise > 0.0 { 1.0 / (1.0 + (noise / (HOPELESS * precise)).powi(2)) } else { 1.0 };
        let units: f64 = rough.iter().map(|&[_, noise, count]| count * say(noise)).sum();
        let average = |value: &dyn Fn(f64, f64) -> f64| {
            rough.iter().map(|&[estimate, noise, count]| count * say(noise) * value(estimate, noise)).sum::<f64>()
                / units
        };
        let noise = average(&|_, noise| noise.ln()).exp();
        let mut distinct: Vec<_> = rough.iter().map(|row| row[0]).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let mut gaps: Vec<_> = distinct.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let middle = gaps.len().saturating_sub(1) / 2;
        let gap = if gaps.is_empty() { 0.0 } else { *gaps.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let over_distinct =
            |value: &dyn Fn(f64) -> f64| median(rough.iter().map(|row| [value(row[0]), say(row[1])]).collect());
        let middle = over_distinct(&|estimate| estimate);
        let reach = WINSOR * (1.4826 * over_distinct(&|estimate| (estimate - middle).abs())).hypot(noise.sqrt());
        let unseen = noise * (1.0 + 2.0 * UNSEEN_ERRORS.powi(2) / units);
        let moments = |reach: f64| {
            // Weighting as a random-effects mean does keeps a poor estimate from widening the spread.
            let held = |estimate: f64| estimate.clamp(middle - reach, middle + reach);
            let (mut mean, mut variance) = (middle, f64::INFINITY);
            for _ in 0..6 {
                let weight = move |noise: f64| if noise > 0.0 { 1.0 / (1.0 + noise / variance) } else { 1.0 };
                let total = average(&|_, noise| weight(noise));
                mean = average(&|estimate, noise| weight(noise) * held(estimate)) / total;
                variance = average(&|estimate, noise| weight(noise) * (held(estimate) - mean).powi(2)) / total + unseen;
            }
            [mean, variance.sqrt()]
        };
        let [centre, spread] = moments(reach);
        let distances = rough.iter().map(|[estimate, noise, _]| (estimate - centre).abs() - 3.0 * noise.sqrt());
        let farthest = distances.fold(0.0, f64::max);
        Self { centre, spread, whole: moments(f64::INFINITY), farthest, noise, grain: (0.5 * gap).powi(2) }
    }
}
