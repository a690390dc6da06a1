//! The ways in which programs write an item's parameters.

use stickbreak::limits;

use crate::{Result, Sheet};

/// How a table gives the items' locations.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Locations {
    /// On the scale of ability.
    Thresholds,
    /// As the intercepts `d` of the logit `a1 theta + d`. Those of partial credit items add up the steps before them.
    Intercepts,
    /// As one location, and each step's distance from it.
    Distances,
    /// As the sums of the steps so far, times the slope.
    Sums,
    /// In a row for each step.
    Rows,
}

/// The plain names of one form's columns. Those of the steps are the stem and 1, 2 and so on.
struct Form {
    name: &'static str,
    locations: Locations,
    slope: &'static [&'static str],
    single: &'static [&'static str],
    stem: &'static str,
}

const FORMS: [Form; 6] = [
    Form {
        name: "thresholds and discriminations",
        locations: Locations::Thresholds,
        slope: &["discrimination"],
        single: &["difficulty"],
        stem: "threshold",
    },
    Form {
        name: "slopes a and thresholds b, as in mirt",
        locations: Locations::Thresholds,
        slope: &["a"],
        single: &["b"],
        stem: "b",
    },
    Form {
        name: "slopes a1 and intercepts d, as in mirt",
        locations: Locations::Intercepts,
        slope: &["a1"],
        single: &["d"],
        stem: "d",
    },
    Form {
        name: "TAM's alpha, beta and tau",
        locations: Locations::Distances,
        slope: &["alpha"],
        single: &["beta"],
        stem: "taucat",
    },
    Form { name: "TAM's AXsi and B", locations: Locations::Sums, slope: &["bcat1dim1"], single: &[], stem: "axsicat" },
    Form { name: "TAM's xsi, with slopes of 1", locations: Locations::Rows, slope: &[], single: &["xsi"], stem: "xsi" },
];

/// Where one table has its parameters.
pub(super) struct Columns {
    pub form: &'static str,
    pub locations: Locations,
    pub single: Option<usize>,
    pub slope: Option<usize>,
    pub guessing: Option<usize>,
    pub steps: Vec<usize>,
}

/// The columns of the first form that the table has.
pub(super) fn find(sheet: &Sheet) -> Result<Option<Columns>> {
    for Form { name, locations, slope, single, stem } in FORMS {
        let numbered =
            (1..=limits::CATEGORIES).map_while(|step| sheet.recognise(&[&format!("{stem}{step}")]).transpose());
        let steps = numbered.collect::<Result<Vec<_>>>()?;
        let (slope, single) = (sheet.recognise(slope)?, sheet.recognise(single)?);
        // A lone letter could be anything.
        if (single.is_some() || !steps.is_empty()) && (slope.is_some() || stem.len() > 1) {
            let guessing = sheet.recognise(if stem.len() > 1 { &["guessing", "guess"] } else { &["g", "c"] })?;
            return Ok(Some(Columns { form: name, locations, single, slope, guessing, steps }));
        }
    }
    Ok(None)
}

impl Locations {
    /// One row's thresholds. `single` is NaN where the row has none, and so is `base`, which is mirt's `d0`.
    pub fn thresholds(self, steps: Vec<f64>, single: f64, slope: f64, base: f64) -> Vec<f64> {
        if self == Self::Distances && !steps.is_empty() {
            return steps.iter().map(|distance| single + distance).collect();
        }
        let own = if steps.is_empty() { vec![single] } else { steps };
        let gains = |first: f64| {
            own.iter().zip(std::iter::once(&first).chain(&own)).map(|(sum, before)| sum - before).collect::<Vec<_>>()
        };
        match self {
            Self::Intercepts if base.is_nan() => own.iter().map(|intercept| (0.0 - intercept) / slope).collect(),
            Self::Intercepts => gains(base).iter().map(|gain| (0.0 - gain) / slope).collect(),
            Self::Sums => gains(0.0).iter().map(|gain| gain / slope).collect(),
            Self::Thresholds | Self::Distances | Self::Rows => own,
        }
    }
}
