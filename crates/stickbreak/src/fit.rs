//! A fit: a record of draws, and the means to add to it.

use crate::data::Dataset;
use crate::options::{Effort, FitOptions, UnitOptions};
use crate::posterior::units::{self, UnitEstimates};
use crate::presentation::Presentation;
use crate::record::Record;
use crate::sampler::{self, Checkpoint, Monitor, Origin};
use crate::{Error, Result, defaults};

/// A [`Record`], to which it dereferences, with the place where its chains stand.
#[derive(Debug, Clone)]
pub struct Fit {
    record: Record,
    checkpoint: Option<Checkpoint>,
}

impl std::ops::Deref for Fit {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl Fit {
    /// Samples the posterior. If the monitor interrupts, the fit is unfinished, and can only be saved or resumed.
    pub fn run(data: Dataset, options: &FitOptions, monitor: &dyn Monitor) -> Result<Self> {
        let options = defaults::complete(options)?;
        let model = defaults::resolve(&data, &options)?;
        Self::sample(Record::new(data, options, model)?, Origin::Dispersed, monitor)
    }

    /// Samples a model that is already stated in numbers, for as long as the record's options say.
    pub fn sample(mut record: Record, origin: Origin, monitor: &dyn Monitor) -> Result<Self> {
        let effort = record.options().effort.clone();
        let checkpoint = sampler::extend(&mut record, origin, &effort, monitor)?;
        Ok(Self { record, checkpoint })
    }

    /// Puts a saved fit together again.
    pub fn from_parts(record: Record, checkpoint: Option<Checkpoint>) -> Self {
        Self { record, checkpoint }
    }

    /// The record alone.
    pub fn into_record(self) -> Record {
        self.record
    }

    /// Changes how the fit is shown, which leaves its draws as they are.
    pub fn present(&mut self, presentation: Presentation) -> Result<()> {
        presentation.check(self.data())?;
        self.record.present(presentation);
        Ok(())
    }

    /// Where the chains stand, if their warm-up was finished.
    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    /// Draws more, exactly as one longer run would have. `effort.draws` counts the draws that are there already.
    ///
    /// It gives [`Error::Stale`], and changes nothing, if the options would now lead to another model, or if there are
    /// draws that this sampler cannot continue. [`Self::run`] on the same data and options is then the way on.
    pub fn resume(&mut self, effort: &Effort, monitor: &dyn Monitor) -> Result<()> {
        if defaults::resolve(self.data(), self.options())? != *self.model() {
            return Err(Error::Stale);
        }
        let origin = match &self.checkpoint {
            _ if self.draws_per_chain() == 0 => Origin::Dispersed,
            Some(checkpoint) => Origin::Saved(checkpoint),
            None => return Err(Error::Stale),
        };
        self.checkpoint = sampler::extend(&mut self.record, origin, effort, monitor)?;
        Ok(())
    }

    /// The estimates of the units that were fitted. [`crate::posterior`] has all else that can be read from the draws.
    pub fn units(&self, options: &UnitOptions, monitor: &dyn Monitor) -> Result<UnitEstimates> {
        units::score(self, self.data(), options, monitor)
    }
}
