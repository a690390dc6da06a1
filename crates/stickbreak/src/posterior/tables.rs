//! The tables that follow from the variables alone.

use crate::Fit;
use crate::measurement::Item;
use crate::options::Family;
use crate::posterior::diagnostics::Summary;
use crate::table::Table;

/// A table of cluster counts ends where the prior and the posterior both have less than this left.
const COUNT_TAIL: f64 = 1e-6;

type Statistic = fn(&Summary) -> f64;

impl Fit {
    /// One row per variable, with its diagnostics.
    pub fn summary_table(&self) -> Table {
        let statistics: [(&str, Statistic); 9] = [
            ("mean", |summary| summary.mean),
            ("sd", |summary| summary.sd),
            ("q2.5", |summary| summary.lower),
            ("median", |summary| summary.median),
            ("q97.5", |summary| summary.upper),
            ("mcse_mean", |summary| summary.mcse_mean),
            ("ess_bulk", |summary| summary.ess_bulk),
            ("ess_tail", |summary| summary.ess_tail),
            ("rhat", |summary| summary.rhat),
        ];
        let table = Table::default().with_text("variable", &self.variables()[..self.summaries().len()]);
        statistics
            .into_iter()
            .fold(table, |table, (name, value)| table.with_numbers(name, self.summaries().iter().map(value)))
    }

    /// One row per draw, as R's posterior package reads it.
    pub fn draws_table(&self) -> Table {
        let lengths = || self.chains.iter().map(|chain| chain.populations.len());
        let table = Table::default()
            .with_counts(".chain", (1..).zip(lengths()).flat_map(|(chain, length)| std::iter::repeat_n(chain, length)))
            .with_counts(".iteration", lengths().flat_map(|length| 1..=length))
            .with_counts(".draw", 1..=lengths().sum());
        let column = |index| self.chains.iter().flat_map(move |chain| chain.variable(index));
        self.variables().iter().enumerate().fold(table, |table, (index, name)| table.with_numbers(name, column(index)))
    }

    /// The items at their posterior means; none unless the fit is of a test, and finished.
    pub fn mean_items(&self) -> Vec<Item> {
        self.items_at(|summary| summary.mean)
    }

    fn items_at(&self, statistic: Statistic) -> Vec<Item> {
        let values: Vec<_> = self.summaries().iter().map(statistic).collect();
        if self.is_finished() { self.layout.items(&values) } else { Vec::new() }
    }

    /// For a test, one row per item: each parameter's mean, standard deviation and 95% interval.
    pub fn items_table(&self) -> Option<Table> {
        let responses = self.data.observations.responses().filter(|_| self.is_finished())?;
        let (labels, counts, model) = (responses.items(), responses.category_counts(), self.options.items.model);
        let answered = |counts: &Vec<usize>| counts.iter().sum::<usize>();
        let mean_code = |(label, counts): (&crate::data::ItemLabel, &Vec<usize>)| {
            label.codes.iter().zip(counts).map(|(&code, &count)| code as f64 * count as f64).sum::<f64>()
                / answered(counts) as f64
        };
        let mut table = Table::default()
            .with_text("item", labels.iter().map(|label| &label.name))
            .with_counts("answered", counts.iter().map(answered))
            .with_numbers("mean_response", labels.iter().zip(&counts).map(mean_code));
        if model.is_ordinal() {
            let codes = labels.iter().map(|label| label.codes.iter().map(i64::to_string).collect::<Vec<_>>().join(" "));
            table = table.with_text("categories", codes);
        }
        let statistics: [(&str, Statistic); 4] = [
            ("", |summary| summary.mean),
            ("_sd", |summary| summary.sd),
            ("_lower", |summary| summary.lower),
            ("_upper", |summary| summary.upper),
        ];
        let statistics = statistics.map(|(suffix, statistic)| (suffix, self.items_at(statistic)));
        let with = |table: Table, name: &str, value: &dyn Fn(&Item) -> f64| {
            statistics.iter().fold(table, |table, (suffix, items)| {
                table.with_numbers(format!("{name}{suffix}"), items.iter().map(value))
            })
        };
        for step in 1..labels.iter().map(|label| label.codes.len()).max().unwrap_or(0) {
            let name = if model.is_ordinal() { format!("threshold_{step}") } else { "difficulty".into() };
            table = with(table, &name, &|item| item.thresholds.get(step - 1).copied().unwrap_or(f64::NAN));
        }
        if model.has_slopes() {
            table = with(table, "discrimination", &|item| item.discrimination);
        }
        if model.has_guessing() {
            table = with(table, "guessing", &|item| item.guessing);
        }
        Some(table)
    }

    /// The prior and the posterior chance of each cluster count from 1, until both tails are negligible.
    fn cluster_laws(&self) -> [Vec<f64>; 2] {
        if self.options.population.population == Family::Normal {
            return [vec![1.0], vec![1.0]];
        }
        let counts = || self.chains.iter().flat_map(|chain| &chain.populations).map(|draw| draw.sizes.len().max(1));
        let mut prior = self.prior.cluster_pmf().to_vec();
        let tails = prior.iter().scan(1.0, |tail, chance| {
            *tail -= chance;
            Some(*tail)
        });
        let length = (tails.take_while(|&tail| tail >= COUNT_TAIL).count() + 1)
            .min(prior.len())
            .max(counts().max().unwrap_or(1));
        prior.resize(length, 0.0);
        let mut tally = vec![0.0; length];
        counts().for_each(|count| tally[count - 1] += 1.0);
        let draws = counts().count() as f64;
        [prior, tally.into_iter().map(|hits| hits / draws).collect()]
    }

    /// The prior of the cluster count, with alpha integrated out, beside its posterior.
    pub fn clusters_table(&self) -> Table {
        let [prior, posterior] = self.cluster_laws();
        Table::default()
            .with_counts("k", 1..=prior.len())
            .with_numbers("prior", prior)
            .with_numbers("posterior", posterior)
    }

    /// The total variation distance between those two: how much the data changed the law of the cluster count.
    pub fn cluster_total_variation(&self) -> f64 {
        let [prior, posterior] = self.cluster_laws();
        prior.iter().zip(posterior).map(|(prior, posterior)| (posterior - prior).max(0.0)).sum()
    }
}
