//! Moves on two atoms that keep their joint weight, mean and variance, which is most of what the data can see.
//!
//! A pair is a *guest*, picked evenly, and a *host*, picked by weight and, in a crowd, by nearness. Given the merged atom, three numbers describe
//! it. Point masses have no variance to keep, and need only the first two.

use rand::RngExt;

use super::mixture::Change;
use super::{Atom, Explorer};
use crate::numerics::random::{Random, exponential, normal, pick, uniform};

/// The part of all splits that draw the guest's share evenly. The rest draw its log evenly.
const EVEN_SHARES: f64 = 0.65;

#[derive(Debug, Clone, Copy)]
struct Division {
    /// The guest's part of the joint weight.
    share: f64,
    /// The guest's mean less the host's, in the unit of [`Explorer::unit`].
    gap: f64,
    /// The log of the guest's variance over the host's.
    contrast: f64,
}

impl Division {
    /// The part of the merged variance that lies within the two atoms.
    fn within(&self) -> f64 {
        1.0 - self.share * (1.0 - self.share) * self.gap * self.gap
    }
}

impl Explorer<'_> {
    /// The length in which gaps are measured.
    fn unit(&self, merged: &Atom) -> f64 {
        let is_point = self.base.has_point_masses();
        (if is_point { 1.0 / (0.5 / self.base.variance + 0.25 / self.rules.noise) } else { merged.variance }).sqrt()
    }

    fn join(&self, [guest, host]: [Atom; 2]) -> (Atom, Division) {
        let weight = guest.weight + host.weight;
        let (share, distance) = (guest.weight / weight, guest.mean - host.mean);
        let mut merged = Atom { weight, mean: host.mean + share * distance, variance: 0.0 };
        let mut contrast = 0.0;
        if !self.base.has_point_masses() {
            merged.variance = share * guest.variance + (1.0 - share) * (host.variance + share * distance * distance);
            contrast = (guest.variance / host.variance).ln();
        }
        (merged, Division { share, gap: distance / self.unit(&merged), contrast })
    }

    fn divide(&self, merged: &Atom, division: Division) -> Option<[Atom; 2]> {
        let Division { share, gap, contrast } = division;
        let (distance, ratio) = (gap * self.unit(merged), contrast.exp());
        let variance = (merged.variance * division.within() / (share * ratio + 1.0 - share)).max(0.0);
        let guest = Atom {
            weight: share * merged.weight,
            mean: merged.mean + (1.0 - share) * distance,
            variance: ratio * variance,
        };
        let host = Atom { weight: (1.0 - share) * merged.weight, mean: merged.mean - share * distance, variance };
        (guest.weight > self.lightest() && (variance > 0.0 || self.base.has_point_masses())).then_some([guest, host])
    }

    /// How readily an atom is picked as a guest's host, per unit of its weight.
    fn nearness(&self, guest: &Atom, host: &Atom) -> f64 {
        let variance = guest.variance + host.variance + 2.0 * self.rules.noise;
        (variance / (variance + 0.25 * (guest.mean - host.mean).powi(2))).powi(2)
    }

    /// The weight of all the hosts that a guest could have, in units of its own host's nearness. The pair takes the
    /// place of the atoms at `replaced`.
    fn rivals(&self, [guest, host]: &[Atom; 2], replaced: &[usize]) -> f64 {
        if !self.rules.is_crowded {
            return 1.0 - guest.weight;
        }
        let others = self.mixture.atoms().iter().enumerate().filter(|(index, _)| !replaced.contains(index));
        let others: f64 = others.map(|(_, other)| other.weight * self.nearness(guest, other)).sum();
        host.weight + others / self.nearness(guest, host)
    }

    /// The log prior of a pair over the gap and the contrast, relative to the measure of the merged atom, times the
    /// chance that it is picked, over the host's weight. `choices` is the possible guests times [`Self::rivals`].
    fn ln_pair(&self, [guest, host]: &[Atom; 2], merged: &Atom, division: Division, choices: f64) -> f64 {
        let jacobian = self.unit(merged) / if self.base.has_point_masses() { 1.0 } else { division.within() };
        let weights = self.rules.weights.favour(division.share * host.weight);
        self.base.ln_kernel(guest) + self.base.ln_kernel(host) + (jacobian * weights / choices).ln()
    }

    /// The scales of the proposed gap and contrast. The more units a split affects, the less skewness (which goes as
    /// the cube of the gap) and kurtosis (the square of the contrast) they let pass.
    fn split_scales(&self, merged: &Atom, share: f64) -> [f64; 2] {
        let affected = self.rules.units * merged.weight * (share * (1.0 - share)).powi(2);
        if self.base.has_point_masses() {
            return [(1.0 + affected).powf(-0.25), 1.0];
        }
        let reliability = merged.variance / (merged.variance + self.rules.noise);
        let narrowing = (1.0 + 0.1 * affected * reliability.powi(3)).sqrt().sqrt();
        [1.0 / narrowing, 0.8 / narrowing]
    }

    /// The range over which the log of the share is drawn.
    fn share_range(&self, merged: &Atom) -> f64 {
        (merged.weight / self.lightest()).ln()
    }

    fn ln_split_ratio(
        &self,
        pair: &[Atom; 2],
        merged: &Atom,
        division: Division,
        scales: [f64; 2],
        active: usize,
        replaced: &[usize],
    ) -> f64 {
        let mut proposal =
            (EVEN_SHARES * division.share + (1.0 - EVEN_SHARES) / self.share_range(merged)) / (2.0 * scales[0]);
        if !self.base.has_point_masses() {
            proposal /= 2.0 * scales[1];
        }
        let ln_proposal = -division.gap.abs() / scales[0] - division.contrast.abs() / scales[1];
        let choices = active as f64 * self.rivals(pair, replaced);
        let ln_prior =
            self.ln_pair(pair, merged, division, choices) + self.ln_base_constant - self.base.ln_kernel(merged);
        let one_more = self.rules.weights.one_more(self.alpha, self.count() + 1 - replaced.len());
        (one_more / proposal).ln() + ln_prior - ln_proposal
    }

    pub(super) fn split(&mut self, random: &mut Random) -> bool {
        let Some(index) = self.pick_by_weight(random) else { return false };
        let merged = self.mixture.atoms()[index];
        if merged.weight <= self.lightest() {
            return false;
        }
        let share = if uniform(random) < EVEN_SHARES {
            uniform(random)
        } else {
            (-self.share_range(&merged) * uniform(random)).exp()
        };
        let scales = self.split_scales(&merged, share);
        let [gap, contrast] = scales.map(|scale| exponential(random) * if random.random() { scale } else { -scale });
        let division = Division { share, gap, contrast: if self.base.has_point_masses() { 0.0 } else { contrast } };
        let Some(pair) = self.divide(&merged, division) else { return false };
        let active = self.active(1.0) + usize::from(pair[1].weight > self.lightest());
        let ln_ratio = self.ln_split_ratio(&pair, &merged, division, scales, active, &[index]);
        self.mixture.try_change(&Change { remove: &[index], rescale: 1.0, add: &pair }, ln_ratio, random)
    }

    /// The places of a guest and a host in increasing order, the two atoms, and the number of possible guests.
    fn pick_pair(&self, random: &mut Random) -> Option<([usize; 2], [Atom; 2], usize)> {
        let (guest, active) = self.pick_evenly(random)?;
        let atoms = self.mixture.atoms();
        let shares = atoms.iter().enumerate().map(|(index, atom)| match index == guest {
            true => 0.0,
            false if self.rules.is_crowded => atom.weight * self.nearness(&atoms[guest], atom),
            false => atom.weight,
        });
        let total = if self.rules.is_crowded { shares.clone().sum() } else { 1.0 - atoms[guest].weight };
        let host = pick(shares, total, random)?;
        Some(([guest.min(host), guest.max(host)], [atoms[guest], atoms[host]], active))
    }

    pub(super) fn merge(&mut self, random: &mut Random) -> bool {
        let Some((places, pair, active)) = self.pick_pair(random) else { return false };
        let (merged, division) = self.join(pair);
        let scales = self.split_scales(&merged, division.share);
        let ln_ratio = -self.ln_split_ratio(&pair, &merged, division, scales, active, &places);
        self.mixture.try_change(&Change { remove: &places, rescale: 1.0, add: &[merged] }, ln_ratio, random)
    }

    pub(super) fn slide(&mut self, random: &mut Random) -> bool {
        let Some((places, old, active)) = self.pick_pair(random) else { return false };
        let (merged, from) = self.join(old);
        let step = 1.5 * (1.0 + self.rules.units * merged.weight).powf(-0.4 * uniform(random));
        let odds = from.share / (1.0 - from.share) * (1.5 * step * normal(random)).exp();
        let to = Division {
            share: odds / (1.0 + odds),
            gap: from.gap + 0.6 * step * normal(random),
            contrast: from.contrast + 0.6 * step * normal(random),
        };
        let Some(new) = self.divide(&merged, to) else { return false };
        let is_active = |atom: &Atom| usize::from(atom.weight > self.lightest());
        let active_after = active + is_active(&new[1]) - is_active(&old[1]);
        let ln_ratio = self.ln_pair(&new, &merged, to, active_after as f64 * self.rivals(&new, &places))
            - self.ln_pair(&old, &merged, from, active as f64 * self.rivals(&old, &places))
            + (new[1].weight / old[1].weight).ln();
        self.mixture.try_change(&Change { remove: &places, rescale: 1.0, add: &new }, ln_ratio, random)
    }
}
