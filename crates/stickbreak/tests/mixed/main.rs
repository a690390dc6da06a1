//! Mixed models against exact answers. Each statistical comparison allows five standard errors.

mod calibration;
mod enumeration;
mod likelihood;

use stickbreak::data::{Arms, Covariates, Dataset, Kind, Mixed, Nesting, Slope, Structure};
use stickbreak::numerics::random::{Random, normal};
use stickbreak::options::FitOptions;

const LIMIT: f64 = 5.0;

/// Which term varies by unit.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Varying {
    Intercept,
    /// A slope, under an intercept that all units share.
    Slope,
    /// A slope, beside a fixed intercept for each unit.
    SlopeAndOwnIntercepts,
}

#[derive(Debug, Clone, Copy)]
struct Case {
    kind: Kind,
    varying: Varying,
    /// The most trials in a binomial row.
    trials: usize,
    has_arms: bool,
}

/// One row, with the two covariates whose coefficients are fixed.
#[derive(Debug, Clone, Copy)]
struct Row {
    unit: usize,
    covariates: [f64; 2],
    loading: f64,
    offset: f64,
    arm: usize,
    numbers: [f64; 2],
}

/// Every way in which rows are reduced.
fn cases() -> Vec<Case> {
    let forms = [(Kind::Values, 1, false), (Kind::Values, 1, true), (Kind::Poisson, 1, false)];
    let forms = forms.into_iter().chain([1, 3, 30].map(|trials| (Kind::Binomial, trials, false)));
    let all = [Varying::Intercept, Varying::Slope, Varying::SlopeAndOwnIntercepts];
    forms.flat_map(|(kind, trials, has_arms)| all.map(|varying| Case { kind, varying, trials, has_arms })).collect()
}

fn options(json: &str) -> FitOptions {
    serde_json::from_str(json).unwrap()
}

impl Case {
    /// Units with these numbers of rows, and no outcomes yet. The second unit has one arm only.
    fn design(self, sizes: &[usize], random: &mut Random) -> Vec<Row> {
        let is_two_valued = self.kind == Kind::Binomial && self.varying == Varying::SlopeAndOwnIntercepts;
        let mut rows = Vec::new();
        for (unit, &size) in sizes.iter().enumerate() {
            for place in 0..size {
                let arm = if unit == 1 { 0 } else { (place + unit) % 2 };
                let loading = match self.varying {
                    Varying::Intercept => 1.0,
                    _ if is_two_valued || unit < 3 => (arm * (1 + unit % 2)) as f64,
                    _ => 1.0 + normal(random),
                };
                let covariates = [normal(random), 0.5 * normal(random) + (unit % 2) as f64];
                let numbers = [0.0, (self.trials - place % 2).max(1) as f64];
                rows.push(Row { unit, covariates, loading, offset: 0.3 * normal(random), arm, numbers });
            }
        }
        rows
    }

    fn dataset(self, rows: &[Row]) -> Dataset {
        let column = |of: fn(&Row) -> f64| rows.iter().map(of).collect::<Vec<_>>();
        let (z, x, w) = (column(|row| row.loading), column(|row| row.covariates[0]), column(|row| row.covariates[1]));
        let (slope, covariates) = match self.varying {
            Varying::Intercept => (None, Some(Covariates::from_numbers(&[("x", &x), ("w", &w)]))),
            varying => {
                let design = Covariates::from_numbers(&[("x", &x), ("z", &z), ("w", &w)]);
                let (slope, others) = Slope::take(design, 1, varying == Varying::SlopeAndOwnIntercepts);
                (Some(slope), others)
            }
        };
        let codes = rows.iter().map(|row| row.arm as u32).collect();
        let arms = self.has_arms.then(|| Arms { column: "arm".into(), levels: vec!["0".into(), "1".into()], codes });
        let width = self.kind.law().unwrap().width();
        let numbers: Vec<f64> = rows.iter().flat_map(|row| &row.numbers[..width]).copied().collect();
        let structure = Structure {
            nesting: Some(Nesting::new(rows.iter().map(|row| row.unit as u32).collect()).unwrap()),
            covariates,
            offsets: Some(column(|row| row.offset)),
            mixed: Some(Mixed { slope, arms, ..Mixed::default() }),
            ..Structure::default()
        };
        Dataset { ids: None, observations: self.kind.observe(&numbers).unwrap(), structure }
    }

    /// Draws each row's outcome. `spreads` are the residual spreads of the two arms.
    fn observe(self, rows: &mut [Row], predictor: impl Fn(&Row) -> f64, spreads: [f64; 2], random: &mut Random) {
        for row in rows {
            let noise = if self.kind == Kind::Values { spreads[row.arm] * normal(random) } else { 0.0 };
            let predictor = predictor(row) + noise;
            self.kind.law().unwrap().replicate(&mut row.numbers, predictor, random);
        }
    }
}
