//! What only the report on a mixed model says.

use stickbreak::data::Kind;

use super::FitReport;

impl FitReport<'_> {
    /// What became of the units' own intercepts, and which rows share a residual spread.
    pub(super) fn mixed_methods(&self) -> String {
        let data = self.fit.data();
        let intercepts = data.has_unit_intercepts().then(|| match data.kind() {
            Kind::Values => "Each unit's own intercept had a flat prior, and was integrated out.".to_owned(),
            _ => "Each unit's own intercept was removed by conditioning on its total of events.".to_owned(),
        });
        let arms = data.arms().map(|arms| format!("Each level of {} had a residual spread of its own.", arms.column));
        intercepts.into_iter().chain(arms).collect::<Vec<_>>().join(" ")
    }
}
