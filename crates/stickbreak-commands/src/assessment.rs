//! What a test gains from groups, covariates, departures and sampling weights: more tables, and two kinds of score.

use stickbreak::{
    Message,
    data::Structure,
    flag::{COVARIATES, GROUP},
    message,
    options::UnitOptions,
    posterior::{density, dif, marginal, units, weighted},
    table::Table,
};
use stickbreak_io::{
    Account, CommonColumns, Reading, Sheet, phrase,
    responses::{self, ResponseColumns},
    run::Run,
};

use crate::{Context, Result};

/// Weighted statistics use the run's own plausible values if there are at least this many, and otherwise draw more.
const FEWEST_PLAUSIBLE: usize = 5;
const PLAUSIBLE: usize = 20;

/// Whether the run is of a test whose scores are conditioned on more than the answers.
pub(crate) fn is_conditioned(run: &Run) -> bool {
    run.fit.model().test.is_some() && run.fit.data().structure != Structure::default()
}

/// Adds to the units' table, and gives the further tables by name.
pub(crate) fn complete(
    run: &Run,
    table: &mut Table,
    cuts: &[f64],
    context: &Context,
) -> Result<Vec<(&'static str, Table)>> {
    let (fit, mut tables) = (&run.fit, Vec::new());
    if let Some(sampling) = &run.background.sampling {
        let own = (1..).map_while(|index| table.numbers(&format!("pv{index}"))).map(<[_]>::to_vec).collect::<Vec<_>>();
        let values = if own.len() < FEWEST_PLAUSIBLE {
            units::plausible_values(fit, &*fit.scorer(fit.data())?, PLAUSIBLE)
        } else {
            own
        };
        let values: Vec<_> = values.iter().map(Vec::as_slice).collect();
        tables.push(("weighted", weighted::table(fit.data(), sampling, &values, cuts)));
        tables.push(("weighted_density", weighted::density(sampling, &values)));
    }
    if is_conditioned(run) {
        let whole = marginal::without_structure(fit, None)?;
        let alone = units::score(&whole, whole.data(), &UnitOptions::default(), &context.sampling())?.table;
        for name in ["pm", "sd"] {
            *table = std::mem::take(table)
                .with_numbers(format!("{name}_answers"), alone.numbers(name).into_iter().flatten().copied());
        }
        tables
            .extend(fit.data().structure.covariates.as_ref().map(|_| ("whole_density", density::table(&whole, None))));
    }
    for (name, column) in run.background.columns.columns() {
        let name = if table.column(name).is_some() { format!("background_{name}") } else { name.clone() };
        *table = std::mem::take(table).with(name, column.clone());
    }
    tables.extend(dif::dif(fit)?.into_iter().flat_map(|dif| [("dif", dif.items), ("dif_totals", dif.totals)]));
    Ok(tables)
}

/// What plausible values will understate, if the table has columns that the model left out.
pub(crate) fn caution(run: &Run) -> Option<Message> {
    let is_asked = run.fit.model().test.is_some() && run.unit_options.plausible_values.unwrap_or(0) > 0;
    (is_asked && !run.account.unused.is_empty()).then(|| {
        message!(
            "The plausible values know nothing of {}, so they will understate comparisons by those. Add the ones that you will \
             compare by to {GROUP} or {COVARIATES}.",
            phrase::list(&run.account.unused, 10)
        )
    })
}

/// Reads new people for a run of a test. They get their groups and covariates only if that is asked for.
pub(crate) fn read_new(
    run: &Run,
    sheet: &Sheet,
    (common, columns): (&CommonColumns, &ResponseColumns),
    is_conditioned: bool,
) -> Result<Reading> {
    let (data, background) = (run.fit.data(), &run.background);
    let items = data.observations.responses().map_or(&[][..], |own| own.items());
    let spare = background.columns.columns().iter().map(|(name, _)| name).chain(&background.replicate_names);
    let account = Account { unused: spare.chain(&run.account.unused).cloned().collect(), ..run.account.clone() };
    let needed = if is_conditioned { background.needed(&data.structure) } else { Vec::new() };
    let (mut reading, people) =
        responses::read_described_for_scoring(sheet, common, columns, items, &account, &needed)?;
    if is_conditioned {
        reading.data.structure = background.structure_of(&people, &data.structure)?;
    } else if self::is_conditioned(run) {
        reading.account.facts.push("The scores rest on the answers alone, not on anyone's group or covariates.".into());
    }
    Ok(reading)
}
