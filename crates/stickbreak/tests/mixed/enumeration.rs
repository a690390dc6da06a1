//! A Gaussian model of five units, whose posterior is a sum over all their partitions.

use nalgebra::{DMatrix, DVector};
use stickbreak::data::Kind;
use stickbreak::numerics::random::stream;
use stickbreak::{Fit, Silent};

use super::{Case, LIMIT, Row, Varying, options};

const SIZES: [usize; 5] = [4, 2, 3, 4, 5];
/// So wide a prior on a unit's own intercept is flat where it matters.
const FLAT: f64 = 1e7;

fn partitions(units: usize) -> Vec<Vec<usize>> {
    let extend = |labels: Vec<usize>| {
        (0..=labels.iter().max().map_or(0, |last| last + 1)).map(move |label| [&labels[..], &[label]].concat())
    };
    (0..units).fold(vec![Vec::new()], |all, _| all.into_iter().flat_map(extend).collect())
}

#[test]
fn a_gaussian_model_matches_its_enumeration() {
    for varying in [Varying::Intercept, Varying::SlopeAndOwnIntercepts] {
        let (case, random) = (Case { kind: Kind::Values, varying, trials: 1, has_arms: false }, &mut stream(5, &[]));
        let mut rows = case.design(&SIZES, random);
        let predictor =
            |row: &Row| row.offset + 0.5 * row.covariates[0] + row.loading * [1.0, 1.0, -1.0, 0.0, 1.0][row.unit];
        case.observe(&mut rows, predictor, [0.6; 2], random);
        let json =
            r#"{"population":"dp","alpha":1,"base":[0,1,1,1],"coefficient_prior":[0,0.5],"draws":5000,"seed":1}"#;
        let fit = Fit::run(case.dataset(&rows), &options(json), &Silent).unwrap();
        let (model, size) = (fit.model(), rows.len());
        let design =
            DMatrix::from_fn(size, 2, |row, term| rows[row].covariates[term] - model.coefficients[term].centre);
        let outcomes = DVector::from_fn(size, |row, _| rows[row].numbers[0] - rows[row].offset);
        // The total, and the sums of the clusters, the first coefficient and the residual spread.
        let mut sums = [0.0; 4];
        for labels in partitions(SIZES.len()) {
            let clusters = labels.iter().max().unwrap() + 1;
            let members = |label| labels.iter().filter(|&&own| own == label).count() as f64;
            let prior: f64 = (0..clusters).map(|label| libm::tgamma(members(label))).product();
            let shared = DMatrix::from_fn(size, size, |i, j| {
                let (a, b) = (&rows[i], &rows[j]);
                let own = f64::from(varying != Varying::Intercept && a.unit == b.unit) * FLAT;
                own + f64::from(labels[a.unit] == labels[b.unit]) * a.loading * b.loading
            }) + 0.5 * &design * design.transpose();
            for spread in (1..120).map(|step| 0.03 * f64::from(step)) {
                let factor = (&shared + DMatrix::identity(size, size) * spread * spread).cholesky().unwrap();
                let solved = factor.solve(&outcomes);
                let squares = outcomes.dot(&solved) + (spread / model.residual_scale.unwrap()).powi(2);
                let weight = prior * (-0.5 * (factor.ln_determinant() + squares)).exp();
                let values = [1.0, clusters as f64, 0.5 * design.column(0).dot(&solved), spread];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        for (name, sum) in ["clusters", "coefficient[x]", "residual_sd"].into_iter().zip(&sums[1..]) {
            let (found, exact) = (fit.summary(name).unwrap(), sum / sums[0]);
            assert!(
                (found.mean - exact).abs() < LIMIT * found.mcse_mean,
                "{varying:?}, {name}: {found:?} against {exact}"
            );
        }
    }
}
