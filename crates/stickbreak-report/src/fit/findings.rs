//! The results of a fit in plain words.

use stickbreak::options::ItemModel;
use stickbreak::posterior;
use stickbreak::posterior::{density, shape::LOW_INFORMATIVENESS};
use stickbreak::presentation::Transform;
use stickbreak::prior::ClusterPmf;
use stickbreak::words::{count, counted, percent, rounded};

use super::population::best_normal;
use super::{FitReport, column, groups, regression};

/// A peak counts as a mode if the density dips below it by this share of the highest peak, on both sides.
const LEAST_PROMINENCE: f64 = 0.05;
/// The dip must also be this share of the width of the band there, or noise in a vague estimate would make peaks.
const SHARE_OF_BAND: f64 = 0.25;
/// The share of the population over which the best normal must leave the band before that is called a departure.
const LEAST_DEPARTURE: f64 = 0.2;
/// Under this total variation, a departure is too small to matter, however certain it is.
const LEAST_DISTANCE: f64 = 0.02;
/// Under this total variation, the posterior of the cluster count is mostly its prior.
const LITTLE_LEARNED: f64 = 0.2;

/// The positions of the peaks that stand out, given the width of the band at each position.
fn modes(heights: &[f64], widths: &[f64]) -> Vec<usize> {
    let least = LEAST_PROMINENCE * heights.iter().copied().fold(0.0, f64::max);
    // `level` is what the curve must climb past, out of a valley, for a new peak to begin.
    let (mut modes, mut peak, mut level) = (Vec::new(), None::<usize>, 0.0f64);
    for (place, (&height, width)) in heights.iter().zip(widths).enumerate() {
        let raised = height + least.max(SHARE_OF_BAND * width);
        match peak {
            Some(top) if raised < heights[top] => {
                modes.push(top);
                (peak, level) = (None, raised);
            }
            Some(top) if height > heights[top] => peak = Some(place),
            None if height > level => peak = Some(place),
            _ => level = level.min(raised),
        }
    }
    modes.into_iter().chain(peak).collect()
}

impl FitReport<'_> {
    /// What the fit found, one or two sentences at a time.
    pub fn findings(&self) -> Vec<String> {
        let own = [
            self.shape(),
            Some(self.centre_and_spread()),
            regression::findings(self),
            groups::findings(self),
            self.new_units(),
            self.heterogeneity(),
            self.influence(),
            self.precision(),
            self.clusters(),
            self.identification(),
        ];
        own.into_iter().flatten().chain(self.checks.0.iter().map(|check| check.finding.clone())).collect()
    }

    fn shape(&self) -> Option<String> {
        let [thetas, heights, lower, upper] =
            ["theta", "mean", "lower", "upper"].map(|name| column(self.density, name));
        let normal = best_normal(self);
        let is_outside = |&row: &usize| !(lower[row]..=upper[row]).contains(&normal[row]);
        let steps = density::widths(&thetas);
        let mass =
            |height: &dyn Fn(usize) -> f64| steps.iter().enumerate().map(|(row, step)| step * height(row)).sum::<f64>();
        let outside = mass(&|row| f64::from(is_outside(&row)) * heights[row]) / mass(&|row| heights[row]);
        let widths: Vec<_> = upper.iter().zip(&lower).map(|(upper, lower)| upper - lower).collect();
        let places: Vec<_> = modes(&heights, &widths)
            .iter()
            .map(|&row| rounded(thetas[row], 0.8 * (self.population.prediction[1] - self.population.prediction[0])))
            .collect();
        let peaks = match &places[..] {
            [] => "no clear peak".into(),
            [only] => format!("one peak, near {only}"),
            [others @ .., last] => format!("{} peaks, near {} and {last}", count(places.len()), others.join(", ")),
        };
        let distance = mass(&|row| (heights[row] - normal[row]).max(0.0)) / mass(&|row| heights[row]);
        let against_normal = if outside < LEAST_DEPARTURE {
            "The data do not rule out a normal curve: the best one stays almost wholly within the 95% band.".into()
        } else if distance < LEAST_DISTANCE {
            format!("It is close to normal: the best normal curve misplaces {} of the population.", percent(distance))
        } else if let Some(doubt) = self.doubt_about_shape() {
            doubt
        } else {
            format!(
                "It is not normal: the best normal curve leaves the 95% band, and misplaces {} of the population.",
                percent(distance)
            )
        };
        if self.checks.get("groupings").is_some_and(|check| check.flagged > 0) {
            let doubt = "The shape of the population is no finding, since a column that is left out groups the units.";
            return self.family().is_mixture().then(|| doubt.into());
        }
        self.family()
            .is_mixture()
            .then(|| format!("The estimated distribution of {} has {peaks}. {against_normal}", self.terms().thetas))
    }

    /// Why a departure from the normal may not be the population's own.
    fn doubt_about_shape(&self) -> Option<String> {
        let misfit =
            ["items", "pairs"].into_iter().any(|name| self.checks.get(name).is_some_and(|check| check.flagged > 0));
        let remedy = match self.item_model().filter(|_| misfit)? {
            model if !model.has_slopes() && model.is_ordinal() => "Try the generalised partial credit model (gpcm)",
            model if !model.has_slopes() => "Try the 2PL, or the 3PL if answers can be guessed",
            model if !model.is_ordinal() && !model.has_guessing() => {
                "Try the 3PL if answers can be guessed, or leave out the flagged items"
            }
            _ => "Try leaving out the flagged items",
        };
        Some(format!(
            "Its shape is no finding, since items misfit and the population bends to make up for them. {remedy}."
        ))
    }

    fn centre_and_spread(&self) -> String {
        let (centre, spread) = (self.population.centre, self.population.spread);
        let mut text = format!("The population's mean {} is {}", self.terms().theta, self.stated(centre));
        let (transform, name) = (self.fit.transform(), self.fit.natural_name());
        if transform != Transform::None {
            text = format!(
                "The {name} at the centre of the population is {}. The mean {} is {}",
                self.stated_as(transform, centre.points()),
                self.terms().theta,
                self.stated(centre)
            );
        }
        if spread.lower == spread.upper && centre.lower == centre.upper {
            return format!(
                "The population's mean is fixed at {} and its standard deviation at {}.",
                centre.median, spread.median
            );
        }
        if self.population.has_far_centre() {
            text += &format!(". Far units pull that mean, and the median is {}", self.stated(self.population.median));
        }
        text += &format!(". Its standard deviation is {}.", self.stated(spread));
        if let Some(within) = self.population.within {
            text += &format!(" The rows of a unit vary about it with a standard deviation of {}.", self.stated(within));
        }
        if self.fit.has_null() {
            let chance = percent(self.population.p_positive);
            text += &format!(" The chance that the centre is above {} is {chance}.", transform.cut(0.0));
        }
        text
    }

    fn new_units(&self) -> Option<String> {
        let (share, level, transform) = (self.population.share_above, self.fit.level(), self.fit.transform());
        let ([lower, upper], name) = (transform.rounded(self.population.prediction), self.fit.natural_name());
        let prediction = (self.population.informativeness.is_some()).then(|| {
            format!("The {name} of a new unit will lie between {lower} and {upper} with probability {level}.")
        });
        let [mean, least, most] = [share.mean, share.lower, share.upper].map(percent);
        let above = self.shows_share().then(|| {
            let cut = transform.cut(self.population.cut);
            format!("The share of the population above {cut} is {mean} ({level} interval {least} to {most}).")
        });
        prediction.into_iter().chain(above).reduce(|first, second| format!("{first} {second}"))
    }

    fn precision(&self) -> Option<String> {
        let reliability = self.units.reliability;
        match self.population.informativeness {
            Some(index) if self.population.prior_does_the_work() => Some(format!(
                "The informativeness index is {}. Under {LOW_INFORMATIVENESS} the units say little about how they \
                 differ, so the prior is doing the work in the shape of the population.",
                self.stated(index)
            )),
            Some(index) => Some(format!(
                "The informativeness index is {}: that share of the variance of a typical estimate is real difference \
                 between units, and the rest is sampling error.",
                self.stated(index)
            )),
            None if self.is_sample() || reliability.is_nan() => None,
            None => Some(format!("The reliability of the scores is {reliability:.2}.")),
        }
    }

    fn clusters(&self) -> Option<String> {
        let table = self.fit.summary("clusters").map(|_| posterior::tables::clusters(self.fit))?;
        let [before, after] = ["prior", "posterior"].map(|name| {
            let law = ClusterPmf(column(&table, name));
            [0.5, 0.025, 0.975].map(|chance| law.quantile(chance))
        });
        let distance = posterior::tables::cluster_total_variation(self.fit, 0);
        Some(format!(
            "The {} occupy about {} (95% interval {} to {}), against {} ({} to {}) under the prior. {}Clusters \
             are the pieces from which the shape is built, not a count of true subpopulations.",
            self.terms().units,
            counted(after[0], "cluster"),
            after[1],
            after[2],
            before[0],
            before[1],
            before[2],
            if distance < LITTLE_LEARNED { "The data hardly move that number, so it reflects the prior. " } else { "" },
        ))
    }

    fn identification(&self) -> Option<String> {
        let is_rasch_mixture = self.item_model().and_then(|models| models.only()) == Some(ItemModel::Rasch)
            && self.fit.model().has_clusters();
        let test = self.fit.data().observations.responses().filter(|_| is_rasch_mixture)?;
        let longest = test.people().map(<[_]>::len).max()?;
        let subject = if longest == test.items().len() { "test" } else { "booklet" };
        Some(format!(
            "A Rasch {subject} of {} items identifies only {} summaries of the population, one for each total score, \
             however many people take it. The rest of the shape comes from the prior.",
            count(longest),
            count(longest + 1)
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::modes;

    #[test]
    fn only_peaks_that_stand_out_are_modes() {
        assert_eq!(modes(&[0.0, 0.5, 1.0, 0.97, 0.99, 0.4, 0.0], &[0.0; 7]), [2]);
        assert_eq!(modes(&[0.9, 0.2, 0.1, 0.3, 0.1, 0.11, 0.1, 1.0], &[0.0; 8]), [0, 3, 7]);
        assert!(modes(&[0.0, 0.0], &[0.0; 2]).is_empty());
        let humps = [0.0, 0.9, 0.6, 1.0, 0.0];
        assert_eq!(modes(&humps, &[0.5; 5]), [1, 3]);
        assert_eq!(modes(&humps, &[0.1, 2.0, 2.0, 2.0, 0.1]), [3]);
    }
}
