//! Priors against tables computed in 256-bit arithmetic, and against simulation.

mod beliefs;
mod draws;
mod laws;

use std::collections::HashMap;

use stickbreak::prior::{AlphaPrior, PriorLaw};

/// One row of a reference table.
#[derive(Debug)]
struct Row(HashMap<String, String>);

impl Row {
    fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }

    fn units(&self) -> usize {
        self.0.get("J").map_or(1, |units| units.parse().unwrap())
    }

    fn law(&self) -> PriorLaw {
        if self.0.contains_key("alpha") {
            law(AlphaPrior::Fixed(self.number("alpha")), self.units())
        } else {
            law(gamma(self.number("a"), self.number("b")), self.units())
        }
    }

    #[track_caller]
    fn check(&self, column: &str, found: f64, tolerance: f64) {
        let expected = self.number(column);
        assert!((found - expected).abs() <= tolerance * expected + 1e-300, "{column} is {found:e} in {self:?}");
    }
}

fn rows(tables: &[&str]) -> Vec<Row> {
    let read = |table| {
        let path = format!("{}/tests/fixtures/prior/{table}.csv", env!("CARGO_MANIFEST_DIR"));
        csv::Reader::from_path(path).unwrap().into_deserialize().map(|row| Row(row.unwrap()))
    };
    let rows: Vec<Row> = tables.iter().flat_map(read).collect();
    assert!(rows.len() > 10);
    rows
}

fn gamma(shape: f64, rate: f64) -> AlphaPrior {
    AlphaPrior::Gamma { shape, rate }
}

fn law(prior: AlphaPrior, units: usize) -> PriorLaw {
    PriorLaw::new(prior, units).unwrap()
}

/// One member of each family, and a vague Gamma.
const FAMILIES: [AlphaPrior; 5] = [
    AlphaPrior::Fixed(1.7),
    AlphaPrior::Gamma { shape: 2.0, rate: 1.5 },
    AlphaPrior::Gamma { shape: 0.1, rate: 0.001 },
    AlphaPrior::StirlingGamma { a: 2.0, b: 0.5, m: Some(30) },
    AlphaPrior::Jeffreys,
];

#[track_caller]
fn close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found:e} is not {expected:e}");
}
