//! `score` from a bank of known items. A person's score then depends on nobody else.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stickbreak::{
    flag::{CATEGORIES, CONDITIONED, KEY, MODEL, REFERENCE, REVERSE, SCALE, SCORE_TABLE},
    numerics::threads::in_pool,
    options::{ItemModels, Scale},
    population::Affine,
    posterior::bank::{Bank, booklets::Booklets},
    require,
    words::{counted, figure},
};
use stickbreak_io::{
    Reading,
    effects::EffectColumns,
    responses::{self, ModelPlan, NewTest},
    write,
};

use crate::{
    Context, Error, Outcome, Result, assessment,
    items::{self, Models},
    score::{self, ScoreRequest},
};

/// How to score from known items.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct BankOptions {
    /// The model of the bank's items, or one for each set of them (default: as the bank shows)
    #[cfg_attr(feature = "clap", arg(long, value_name = "MODELS"))]
    pub model: Option<Models>,
    /// The normal population behind the scores, on the bank's scale (default: 0,1). With a run, use its items as a bank
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEAN,SD", value_parser = stickbreak::options::numbers::<2>, allow_hyphen_values = true))]
    pub reference: Option<[f64; 2]>,
    /// Score raw answers: the right ones in the items' order, or a file of them
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "ANSWERS|FILE", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub key: Vec<String>,
    /// The items' codes or labels, from lowest to highest (default: the bank's, or from 0 or 1 as the answers show)
    #[cfg_attr(feature = "clap", arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true))]
    pub categories: Vec<String>,
    /// Items whose codes run the other way: names, or patterns with * and ?
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true))]
    pub reverse: Vec<String>,
    /// Also write the table from total score to scale score, as CSV
    #[cfg_attr(feature = "clap", arg(long, value_name = "PATH"))]
    pub score_table: Option<PathBuf>,
}

impl BankOptions {
    /// Refuses what a run has settled already.
    pub(crate) fn check_for_run(&self) -> Result<()> {
        require!(
            self.model.is_none() && self.key.is_empty() && self.categories.is_empty() && self.reverse.is_empty(),
            "a run has its own models and scoring, so {MODEL}, {KEY}, {CATEGORIES} and {REVERSE} are for a table of items"
        );
        require!(
            self.score_table.is_none() || self.reference.is_some(),
            "a run has its own score_table.csv; {SCORE_TABLE} is for a table of items, or goes with {REFERENCE}"
        );
        Ok(())
    }
}

/// The bank, and the answers to it.
fn read(request: &ScoreRequest, context: &Context) -> Result<(Bank, Reading)> {
    let (options, common) = (&request.bank, &request.input.columns);
    let sheet = || context.sheet(&request.input.file, &request.input.format);
    if !context.has_table(&request.run) {
        options.check_for_run()?;
        let run = context.run(&request.run)?;
        let bank =
            Bank::of(&run.fit).ok_or_else(|| Error::Invalid(stickbreak::message!("{REFERENCE} is for a test")))?;
        return Ok((bank, assessment::read_new(&run, &*sheet()?, (common, &request.responses), false)?));
    }
    let (known, key) = (items::known(&request.run, common.decimal, context)?, items::key(&options.key, context)?);
    let names: Vec<&str> = known.anchors.iter().map(|anchor| anchor.item.as_str()).collect();
    require!(
        options.model.is_some() || known.models.iter().all(Option::is_some),
        "the bank does not show whether its items are graded or partial credit; add {}, gpcm or pcm",
        MODEL.text("grm")
    );
    let plan =
        options.model.as_ref().map_or_else(|| Ok(ModelPlan::listed(known.listed_models())), |own| own.plan(context))?;
    let has_slopes = known.anchors.iter().any(|anchor| anchor.discrimination.is_some_and(|slope| slope != 1.0));
    if let Some(flat) = known.anchors.iter().find(|anchor| anchor.discrimination.is_none()) {
        require!(
            !has_slopes || known.names_models || options.model.is_some(),
            "the bank's item {} has no discrimination, where other items have one",
            flat.item
        );
    }
    let models = ItemModels(plan.assign(&names)?);
    known.check_models(&names, &models.0)?;
    let (categories, reverse) = (&options.categories[..], &options.reverse[..]);
    let test = NewTest {
        key: key.as_ref(),
        categories,
        reverse,
        anchors: &known.anchors,
        labels: &known.labels,
        ..NewTest::default()
    };
    let mut reading = responses::read_for_bank(&*sheet()?, common, &request.responses, test)?;
    let names: Vec<_> = models.distinct().iter().map(|model| model.traits().name).collect();
    let fact = format!("The bank was read as {}. Its items are {}.", known.form, names.join(", "));
    reading.account.facts.insert(0, fact);
    let labels = reading.data.observations.responses().map_or_else(Vec::new, |own| own.items().to_vec());
    Ok((Bank::new(labels, models, &known.anchors)?, reading))
}

pub(crate) fn score(request: &ScoreRequest, context: &Context) -> Result<Outcome> {
    let options = &request.bank;
    require!(!request.conditioned, "known items score people from their answers alone, so there is no {CONDITIONED}");
    require!(
        request.effects == EffectColumns::default() && request.column.is_none(),
        "known items score answers, so the columns of effects and values have no use"
    );
    require!(
        request.scale != Some(Scale::Items),
        "here {SCALE} is the reference's new mean and standard deviation, such as 50,10"
    );
    require!(request.out.is_none() || request.out != options.score_table, "{SCORE_TABLE} needs a file of its own");
    request.units.check()?;
    options.score_table.iter().try_for_each(|path| write::check_free(path, request.force))?;
    let (bank, Reading { data, mut account }) = read(request, context)?;
    let ([location, slope], [mean, sd]) = (bank.typical(), options.reference.unwrap_or([0.0, 1.0]));
    require!(
        mean.is_finite() && sd > 0.0 && sd.is_finite(),
        "{REFERENCE} needs a mean, and a standard deviation above zero"
    );
    require!(
        options.reference.is_some() || location.abs() < 5.0 && (0.25..10.0).contains(&slope),
        "the bank's thresholds lie near {} and its slopes near {}, which is no standard scale; give its mean and standard \
         deviation with {REFERENCE}",
        figure(location),
        figure(slope)
    );
    let reference = if let Some(Scale::Population(moments)) = request.scale { moments } else { [mean, sd] };
    let to_scale =
        Affine { shift: mean, scale: sd }.inverse().then(Affine { shift: reference[0], scale: reference[1] });
    let bank = if request.scale.is_some() { bank.mapped(to_scale) } else { bank };
    let scores = in_pool(None, || bank.score(&data, reference, &request.units))?;
    context.check()?;
    account.facts.push(format!(
        "The reference is normal with mean {} and SD {}. Nobody's score depends on anyone else's answers.",
        reference[0], reference[1]
    ));
    if let (Some(path), Some(responses)) = (&options.score_table, data.observations.responses()) {
        let table = Booklets::of_bank(bank, responses, reference).reference_score_table().unwrap_or_default();
        write::file(path, request.force, |out| write::csv(&table, out))?;
        account.facts.push(format!("The score table is in {}.", path.display()));
    }
    let text = format!("Scored {}.\n{}", counted(data.units(), "person"), account.facts.join("\n"));
    score::conclude(request, scores, text, account, f64::NAN, None)
}
