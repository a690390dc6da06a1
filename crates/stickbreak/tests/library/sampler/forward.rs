//! The models run forwards from their priors, as the manual states them, with none of the sampler's coordinates.

use std::collections::HashMap;

use rand_distr::{Distribution, Poisson};
use stickbreak::data::{ItemLabel, Observations, Responses};
use stickbreak::measurement::Item;
use stickbreak::numerics::random::{Random, binomial, gamma, normal, uniform};
use stickbreak::options::{Family, FitOptions, Identify, ItemModel};
use stickbreak::population::{Affine, Atom, law};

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

fn draw_item(model: ItemModel, categories: usize, random: &mut Random) -> Item {
    let mut thresholds: Vec<_> = (1..categories).map(|_| 3f64.sqrt() * normal(random)).collect();
    if model == ItemModel::Grm {
        thresholds.sort_by(f64::total_cmp);
    }
    let (slope, lucky, unlucky) =
        ((0.5 + 0.5f64.sqrt() * normal(random)).exp(), gamma(random, 4.0), gamma(random, 12.0));
    let guessing = if model.has_guessing() { lucky / (lucky + unlucky) } else { 0.0 };
    Item { discrimination: if model.has_slopes() { slope } else { 1.0 }, guessing, thresholds }
}

impl World {
    /// `categories` has one entry per item, and `base` is ignored under `ability`. Alpha is Gamma(1, 3).
    pub fn draw(options: &FitOptions, base: [f64; 4], categories: &[usize], units: usize, random: &mut Random) -> Self {
        let (model, family, identify) = (options.items.model, options.population.population, options.items.identify);
        let alpha = gamma(random, 1.0) / 3.0;
        let (mut atoms, mut rest) = (Vec::new(), 1.0);
        while rest > 1e-8 {
            let left = if family == Family::Normal { 0.0 } else { uniform(random).powf(1.0 / alpha) };
            let variance = if family == Family::Dp { 0.0 } else { base[3] / gamma(random, base[2]) };
            atoms.push(Atom { weight: rest * (1.0 - left), mean: base[0] + base[1].sqrt() * normal(random), variance });
            rest *= left;
        }
        let mut items: Vec<_> = categories.iter().map(|&count| draw_item(model, count, random)).collect();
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
            ("population_sd".into(), law::moments(&atoms).1.sqrt()),
        ];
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
            _ => Observations::Values(self.thetas.clone()),
        }
    }
}

/// Items are named by their positions.
pub fn responses(categories: &[usize], rows: Vec<Vec<Option<u8>>>) -> Observations {
    let label =
        |(index, &count): (usize, &usize)| ItemLabel { name: index.to_string(), codes: (0..count as i64).collect() };
    Observations::Responses(Responses::from_rows(categories.iter().enumerate().map(label).collect(), rows).unwrap())
}

/// Every item model under every identification, and two more ways to fix the scale: the options and the base measure.
pub fn item_cases() -> Vec<(String, [f64; 4])> {
    let (mixture, normal) = ([0.0, 2.0, 2.01, 1.01], [0.0, 3.0, 2.01, 1.01]);
    let mut cases = Vec::new();
    for model in ["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"] {
        for scale in [r#""identify":"items""#, r#""identify":"draws""#, r#""identify":"ability","population":"normal""#]
        {
            cases.push((format!(r#"{{"model":"{model}",{scale}}}"#), mixture));
        }
    }
    cases.push((r#"{"model":"2pl","identify":"draws","population":"normal"}"#.into(), normal));
    cases
        .push((r#"{"model":"2pl","anchored":[{"item":"0","thresholds":[0.5],"discrimination":1.4}]}"#.into(), mixture));
    cases
}
