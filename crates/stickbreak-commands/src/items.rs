//! What the commands know of a test's items: their models, the known ones, and the tables that follow from them.

use std::path::Path;

use serde::{Deserialize, Serialize};
use stickbreak::{
    Record,
    data::Structure,
    options::{ItemModel, ItemOptions},
    posterior::{
        bank::{self, analysis, booklets::Booklets},
        checks::Checks,
        marginal, tables,
    },
    table::Table,
};
use stickbreak_io::{
    Mark, Reading,
    anchors::{self, Bank},
    file::FileOptions,
    responses::{Key, ModelPlan},
};

use crate::{Context, Result};

/// The value of `--model`: a model, models with patterns, or the name of a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Models(pub String);

impl From<String> for Models {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl Models {
    pub(crate) fn plan(&self, context: &Context) -> Result<ModelPlan> {
        match self.0.parse() {
            Err(_) if context.has_table(self.0.as_ref()) => {
                ModelPlan::from_sheet(&*context.sheet(self.0.as_ref(), &FileOptions::default())?)
            }
            parsed => parsed,
        }
    }
}

/// The items of a table, or of a run.
pub(crate) fn known(path: &Path, decimal: Option<Mark>, context: &Context) -> Result<Bank> {
    match context.lends_run(path) || path.is_dir() && !context.has_table(path) {
        true => Bank::of_fit(&context.run(path)?.fit),
        false => anchors::read(&*context.sheet(path, &FileOptions::default())?, decimal),
    }
}

/// The value of `--key`: answers, or the name of a table of them.
pub(crate) fn key(given: &[String], context: &Context) -> Result<Option<Key>> {
    Ok(match given {
        [] => None,
        [path] => Some(Key::from_sheet(&*context.sheet(path.as_ref(), &FileOptions::default())?)?),
        answers => Some(Key::InOrder(answers.to_vec())),
    })
}

/// Gives the options the model of each item that was read, and the known items.
pub(crate) fn settle(options: &mut ItemOptions, plan: &ModelPlan, known: Bank, reading: &mut Reading) -> Result<()> {
    let labels = reading.data.observations.responses().map_or(&[][..], |responses| responses.items());
    let names: Vec<&str> = labels.iter().map(|label| label.name.as_str()).collect();
    let models = plan.assign(&names)?;
    known.check_models(&names, &models)?;
    options.model = models.first().copied().unwrap_or(ItemModel::Rasch);
    let others = names.iter().zip(models).filter(|&(_, model)| model != options.model);
    options.item_models = others.map(|(name, model)| (name.to_string(), model)).collect();
    if !known.anchors.is_empty() {
        reading.account.facts.push(format!("The anchors were read as {}.", known.form));
        options.anchored = known.anchors;
    }
    Ok(())
}

/// The tables of a test's items and booklets, by name.
pub(crate) fn tables(fit: &Record) -> Result<Vec<(&'static str, Table)>> {
    let Some(items) = tables::items(fit) else { return Ok(Vec::new()) };
    let is_plain = fit.data().structure == Structure::default();
    let whole = (!is_plain).then(|| marginal::without_structure(fit, None)).transpose()?;
    let plain = whole.as_ref().unwrap_or(fit);
    let of_booklets = || {
        let booklets = Booklets::of(plain)?;
        Some([
            ("score_table", booklets.score_table(plain)),
            ("booklets", booklets.contents()),
            ("information", booklets.information()),
            ("item_information", Some(booklets.item_information())),
            ("items_mirt", bank::Bank::of(fit).map(|bank| bank.in_mirt_form())),
        ])
    };
    let (items, others) = rayon::join(|| analysis::with_analysis(items, plain), of_booklets);
    let others = others.into_iter().flatten().filter_map(|(name, table)| Some((name, table?)));
    Ok([("items", items)].into_iter().chain(others).collect())
}

/// The items that need attention, for the terminal.
pub(crate) fn attention(items: Option<&Table>, checks: &Checks) -> Option<String> {
    const SHOWN: usize = 10;
    let table = analysis::needing_attention(items?, checks)?;
    let shown = table.at_rows(&Vec::from_iter(0..table.rows().min(SHOWN)));
    let more = match table.rows() {
        ..=SHOWN => String::new(),
        count => format!("  and {} more, which the report lists\n", count - SHOWN),
    };
    Some(format!("Items that need attention\n{}{more}", crate::text::table(&shown)))
}
