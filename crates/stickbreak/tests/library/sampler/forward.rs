//! The models run forwards from their priors, as the manual states them, with none of the sampler's coordinates.

use std::collections::HashMap;

use rand_distr::{Distribution, Poisson};
use stickbreak::data::{Covariates, Dataset, Factor, ItemLabel, Nesting, Observations, Responses};
use stickbreak::measurement::Item;
use stickbreak::numerics::random::{Random, binomial, gamma, normal, uniform};
use stickbreak::options::{Family, FitOptions, Identify, ItemModel, ItemOptions, Scale};
use stickbreak::population::{Affine, Atom, law};

pub const RESIDUAL_SCALE: f64 = 0.5;

/// One draw from the prior, on the reported scale.
pub struct World {
    pub items: Vec<Item>,
    pub thetas: Vec<f64>,
    pub variables: HashMap<String, f64>,
}

pub fn pick(chances: impl IntoIterator<Item = f64>, random: &mut Random) -> usize {
    let mut mark = uniform(random);
    let passed = chances.into_iter().position(|chance| {
        mark -= chance;
        mark < 0.0
    });
    passed.unwrap_or(0)
}

/// A draw with density proportional to exp(-(x / reach)^4).
fn flat_top(reach: f64, random: &mut Random) -> f64 {
    (reach * gamma(random, 0.25).powf(0.25)).copysign(normal(random))
}

fn draw_item(options: &ItemOptions, categories: usize, random: &mut Random) -> Item {
    let model = options.model;
    let discrimination = match options.slope_prior {
        _ if !model.has_slopes() => 1.0,
        Some([mean, variance]) => (mean + variance.sqrt() * normal(random)).exp(),
        None => gamma(random, 2.0) / 1.1,
    };
    let reach = if model.has_slopes() && !model.has_guessing() { 10.0 } else { 6.0 };
    let threshold = |_| match options.difficulty_prior {
        Some([mean, variance]) => mean + variance.sqrt() * normal(random),
        None => flat_top(reach, random) / discrimination,
    };
    let mut thresholds: Vec<_> = (1..categories).map(threshold).collect();
    if model == ItemModel::Grm {
        thresholds.sort_by(f64::total_cmp);
    }
    let (lucky, unlucky) = (gamma(random, 4.0), gamma(random, 12.0));
    Item { discrimination, guessing: if model.has_guessing() { lucky / (lucky + unlucky) } else { 0.0 }, thresholds }
}

/// Under `items` with the flat prior, the last threshold is what makes the sum zero, and is kept with its density.
fn draw_items(options: &ItemOptions, categories: &[usize], random: &mut Random) -> Vec<Item> {
    loop {
        let mut items: Vec<_> = categories.iter().map(|&count| draw_item(options, count, random)).collect();
        let total: f64 = items.iter().flat_map(|item| &item.thresholds).sum();
        let is_constrained = options.identify == Some(Identify::Items) && options.difficulty_prior.is_none();
        let Some(item) = items.first_mut().filter(|_| is_constrained) else { return items };
        item.thresholds[0] -= total;
        if uniform(random) < (-(item.thresholds[0] / 6.0).powi(4)).exp() {
            return items;
        }
    }
}

impl World {
    /// `categories` has one entry per item, and `base` is ignored under `ability`.
    pub fn draw(options: &FitOptions, base: [f64; 4], categories: &[usize], units: usize, random: &mut Random) -> Self {
        let atom = |random: &mut Random| [base[0] + base[1].sqrt() * normal(random), base[3] / gamma(random, base[2])];
        Self::draw_from(options, &atom, categories, units, random)
    }

    /// `atom` draws a mean and a variance. Alpha is Gamma(1, 3), and a finite mixture is geometric with mean 3.
    pub fn draw_from(
        options: &FitOptions,
        atom: &dyn Fn(&mut Random) -> [f64; 2],
        categories: &[usize],
        units: usize,
        random: &mut Random,
    ) -> Self {
        let (family, identify) = (options.population.population, options.items.identify);
        let (alpha, mut components) = (gamma(random, 1.0) / 3.0, (uniform(random).ln() / (2f64 / 3.0).ln()).floor());
        let (mut atoms, mut rest) = (Vec::new(), 1.0);
        while rest > 1e-8 {
            let left = match family {
                Family::Normal => 0.0,
                Family::Mfm => uniform(random).powf(1.0 / components),
                Family::Dp | Family::Dpm => uniform(random).powf(1.0 / alpha),
            };
            let [mean, variance] = atom(random);
            atoms.push(Atom {
                weight: rest * (1.0 - left),
                mean,
                variance: if family == Family::Dp { 0.0 } else { variance },
            });
            (rest, components) = (rest * left, components - 1.0);
        }
        let mut items = draw_items(&options.items, categories, random);
        let thresholds: Vec<_> = items.iter().flat_map(|item| item.thresholds.clone()).collect();
        let scale = (items.iter().map(|item| item.discrimination.ln()).sum::<f64>() / items.len() as f64).exp();
        let centre = thresholds.iter().sum::<f64>() / thresholds.len() as f64;
        match identify {
            Some(Identify::Ability) => atoms = vec![Atom { weight: 1.0, mean: 0.0, variance: 1.0 }],
            Some(Identify::Items) => items.iter_mut().for_each(|item| {
                item.discrimination /= scale;
                item.thresholds.iter_mut().for_each(|threshold| *threshold -= centre);
            }),
            Some(Identify::Draws) => {
                let map = Affine { shift: -centre * scale, scale };
                (atoms, items) = (map.atoms(&atoms), items.iter().map(|item| item.mapped(map)).collect());
            }
            None => {}
        }
        let (mean, variance) = law::winsorised_moments(&atoms);
        let map = match (options.items.scale, &options.items.anchored[..]) {
            (Some(Scale::STANDARD), _) => Affine { shift: mean, scale: variance.sqrt() }.inverse(),
            (_, [anchor]) => Affine { shift: anchor.thresholds[0], scale: 1.5 / anchor.discrimination.unwrap() },
            _ => Affine::IDENTITY,
        };
        (atoms, items) = (map.atoms(&atoms), items.iter().map(|item| item.mapped(map)).collect());
        for anchor in &options.items.anchored {
            let (discrimination, thresholds) = (anchor.discrimination.unwrap_or(1.0), anchor.thresholds.clone());
            items[anchor.item.parse::<usize>().unwrap()] = Item { discrimination, guessing: 0.0, thresholds };
        }

        let mut sizes = vec![0.0; atoms.len()];
        let theta = |_| {
            let label = pick(atoms.iter().map(|atom| atom.weight), random);
            sizes[label] += 1.0;
            atoms[label].mean + atoms[label].variance.sqrt() * normal(random)
        };
        let thetas = (0..units).map(theta).collect();
        let mut variables = vec![
            ("clusters".into(), sizes.iter().filter(|&&size| size > 0.0).count() as f64),
            ("alpha".into(), alpha),
            ("largest_share".into(), sizes.iter().copied().fold(0.0, f64::max) / units as f64),
            ("population_q25".into(), law::quantile(&atoms, 0.25)),
        ];
        variables.extend(
            (options.items.scale != Some(Scale::STANDARD))
                .then(|| ("population_sd".into(), law::moments(&atoms).1.sqrt())),
        );
        // The last item stands for all, with each kind of parameter.
        if let Some((index, item)) = items.iter().enumerate().next_back() {
            let last = item.thresholds.len();
            variables.extend([1, last].map(|step| (format!("threshold[{index},{step}]"), item.thresholds[step - 1])));
            let values = [
                ("difficulty", item.thresholds[0]),
                ("discrimination", item.discrimination),
                ("guessing", item.guessing),
            ];
            variables.extend(values.map(|(name, value)| (format!("{name}[{index}]"), value)));
        }
        Self { items, thetas, variables: variables.into_iter().collect() }
    }

    /// Each answer is missing with this chance.
    pub fn responses(&self, model: ItemModel, missing: f64, random: &mut Random) -> Observations {
        let chances: Vec<_> = self.items.iter().map(|item| item.probabilities(model, &self.thetas)).collect();
        let mut answer = |item: &Vec<Vec<f64>>, person: usize| {
            Some(pick(item.iter().map(|category| category[person]), random) as u8).filter(|_| uniform(random) > missing)
        };
        let rows: Vec<Vec<_>> =
            (0..self.thetas.len()).map(|person| chances.iter().map(|item| answer(item, person)).collect()).collect();
        responses(&chances.iter().map(Vec::len).collect::<Vec<_>>(), rows)
    }

    /// Observations of the kind named, with precisions that differ from unit to unit.
    pub fn measurements(&self, kind: &str, random: &mut Random) -> Observations {
        let units = self.thetas.iter().enumerate().map(|(unit, &theta)| (theta, (3 + 7 * (unit % 5)) as f64));
        match kind {
            "estimates" => Observations::Estimates(
                units.map(|(theta, size)| [theta + (2.0 / size).sqrt() * normal(random), 2.0 / size]).collect(),
            ),
            "binomial" => Observations::Binomial(
                units
                    .map(|(theta, size)| [binomial(random, size as u64, 1.0 / (1.0 + (-theta).exp())) as f64, size])
                    .collect(),
            ),
            "poisson" => Observations::Poisson(
                units.map(|(theta, size)| [Poisson::new(size * theta.exp()).unwrap().sample(random), size]).collect(),
            ),
            "tables" => {
                // Given its margins a table is Fisher's noncentral hypergeometric: two binomials that add up rightly.
                let table = |(theta, size): (f64, f64)| {
                    let events = (size / 2.0).ceil();
                    let ways = |count: f64| -libm::lgamma(count + 1.0) - libm::lgamma(size - count + 1.0);
                    let odds =
                        (0..=events as u32).map(f64::from).map(|a| (ways(a) + ways(events - a) + a * theta).exp());
                    let total: f64 = odds.clone().sum();
                    let treated = pick(odds.map(|odds| odds / total), random) as f64;
                    [treated, size - treated, events - treated, size - events + treated]
                };
                Observations::Tables(units.map(table).collect())
            }
            _ => Observations::Values(self.thetas.clone()),
        }
    }

    /// Rows with two covariates whose coefficients are N(0, 0.25). If a unit has several, they vary about it with a
    /// spread that is half-normal with scale [`RESIDUAL_SCALE`].
    pub fn regression(&mut self, kind: &str, rows_each: usize, random: &mut Random) -> Dataset {
        let (rows, residual_sd) = (rows_each * self.thetas.len(), (RESIDUAL_SCALE * normal(random)).abs());
        let columns = [0, 1].map(|term| {
            let raw: Vec<_> =
                (0..rows).map(|row| if term == 0 { normal(random) } else { (row / rows_each % 2) as f64 }).collect();
            let mean = raw.iter().sum::<f64>() / rows as f64;
            (raw, mean, 0.5 * normal(random))
        });
        let predictor = |row: usize| {
            let offset: f64 = columns.iter().map(|(raw, mean, coefficient)| coefficient * (raw[row] - mean)).sum();
            self.thetas[row / rows_each] + offset + if rows_each > 1 { residual_sd * normal(random) } else { 0.0 }
        };
        self.thetas = (0..rows).map(predictor).collect();
        let names = ["coefficient[x]", "coefficient[z]", "residual_sd"].map(String::from);
        self.variables.extend(names.into_iter().zip([columns[0].2, columns[1].2, residual_sd]));
        let mut data = Dataset::from(self.measurements(kind, random));
        data.structure.covariates = Some(Covariates::from_numbers(&[("x", &columns[0].0), ("z", &columns[1].0)]));
        data.structure.nesting =
            Nesting::new((0..rows).map(|row| (row / rows_each) as u32).collect()).ok().filter(|_| rows_each > 1);
        data
    }

    /// Several populations as the groups `0`, `1` and so on of one sample.
    pub fn joined(worlds: Vec<Self>) -> (Self, Factor) {
        let mut whole = Self { items: worlds[0].items.clone(), thetas: Vec::new(), variables: HashMap::new() };
        let mut groups = Factor { column: "group".into(), levels: Vec::new(), codes: Vec::new() };
        for (group, World { thetas, variables, .. }) in (0..).zip(worlds) {
            whole.thetas.extend(thetas);
            whole.variables.extend(variables.into_iter().map(|(name, value)| (format!("{name}[{group}]"), value)));
            groups.codes.resize(whole.thetas.len(), group);
            groups.levels.push(group.to_string());
        }
        (whole, groups)
    }
}

/// Items are named by their positions.
pub fn responses(categories: &[usize], rows: Vec<Vec<Option<u8>>>) -> Observations {
    let label =
        |(index, &count): (usize, &usize)| ItemLabel { name: index.to_string(), codes: (0..count as i64).collect() };
    Observations::Responses(Responses::from_rows(categories.iter().enumerate().map(label).collect(), rows).unwrap())
}

/// Every item model under DPMirt's priors with every identification, and under the default priors; and two more ways to
/// fix the scale. Each case is the options and the base measure.
pub fn item_cases() -> Vec<(String, [f64; 4])> {
    let (mixture, normal) = ([0.0, 2.0, 2.01, 1.01], [0.0, 3.0, 2.01, 1.01]);
    let mut cases = Vec::new();
    for model in ["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"] {
        let has_slopes = !["rasch", "pcm"].contains(&model);
        let priors =
            format!(r#""difficulty_prior":[0,3]{}"#, if has_slopes { r#","slope_prior":[0.5,0.5]"# } else { "" });
        for scale in [r#""identify":"items""#, r#""identify":"draws""#, r#""identify":"ability","population":"normal""#]
        {
            cases.push((format!(r#"{{"model":"{model}",{scale},{priors}}}"#), mixture));
        }
        let default = if has_slopes { r#""identify":"draws","scale":"standard""# } else { r#""identify":"items""# };
        cases.push((format!(r#"{{"model":"{model}",{default}}}"#), mixture));
    }
    cases.push((r#"{"model":"2pl","identify":"draws","population":"normal"}"#.into(), normal));
    cases
        .push((r#"{"model":"2pl","anchored":[{"item":"0","thresholds":[0.5],"discrimination":1.4}]}"#.into(), mixture));
    cases
}

/// The law of an atom under one draw from a learned base measure's prior, as the manual states it.
pub fn learned_atoms(
    base: stickbreak::population::LearnedBase,
    random: &mut Random,
) -> impl Fn(&mut Random) -> [f64; 2] + use<> {
    let (centre, total) = (base.centre + base.centre_sd * normal(random), (base.spread_scale * normal(random)).powi(2));
    let share = if base.point_masses { 1.0 } else { uniform(random) };
    move |random| {
        let mean = match base.strays.filter(|strays| uniform(random) < strays.share) {
            Some(strays) => {
                strays.centre
                    + strays.spread * ((strays.reach / strays.spread).asinh() * (1.0 - 2.0 * uniform(random))).sinh()
            }
            None => centre + (share * total).sqrt() * normal(random),
        };
        let variance = match base.strays.filter(|strays| uniform(random) < strays.share).map(|strays| strays.variances)
        {
            Some([least, most]) => least * (most / least).powf(uniform(random)),
            None => (1.0 - share) * total / gamma(random, 2.0),
        };
        [mean, variance]
    }
}
