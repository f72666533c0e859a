//! The choice among columns by gain or gain ratio (Quinlan 1986, 1993).

use super::Search;
use super::groups::Groups;
use crate::data::ColumnId;
use crate::model::Test;
use crate::plan::{Algorithm, Criterion};
use crate::train::grow::search::{Candidate, NodeRows, TwoWay};

/// A gain may fall this far short of the average, in bits per unit of weight.
const AVERAGE_SLACK: f64 = 1e-3;

/// A column's best split.
pub(super) struct Offer {
    pub gain: f64,
    pub division: Division,
    pub counts_in_average: bool,
}

pub(super) enum Division {
    InTwo(TwoWay),
    Groups(Groups),
}

pub(super) fn search(mut search: Search, columns: &[ColumnId]) -> Option<Candidate> {
    let node = search.node;
    let algorithm = node.context.plan.growing.algorithm;
    let offers = columns.iter().filter_map(|&column| match algorithm {
        Algorithm::Id3 => search.id3(column),
        Algorithm::C45 | Algorithm::C50 { .. } if node.context.is_ordered(column) => {
            search.c45_threshold(column)
        }
        Algorithm::C45 => search.c45_category(column),
        Algorithm::C50 { .. } => search.c50_category(column),
        _ => search
            .in_two(column, &node.rules())
            .map(|split| Offer::new(split.cut.gain, Division::InTwo(split))),
    });
    let best = choose(node, offers.collect())?;
    // Only CART splits for no gain, in the hope of gains further down.
    (algorithm == Algorithm::Cart || best.gain > node.summary.slack()).then(|| best.candidate(node))
}

/// A split into lopsided branches has a high ratio for little gain, so only the columns of at least
/// average gain compete on it. Ties go to the earlier.
fn choose(node: &NodeRows, offers: Vec<Offer>) -> Option<Offer> {
    let (slack, by_ratio) = (node.summary.slack(), node.criterion() == Criterion::GainRatio);
    let mut least_gain = f64::MIN;
    if by_ratio {
        let averaged = offers.iter().filter(|offer| offer.counts_in_average);
        let (sum, count) =
            averaged.fold((0.0, 0_u32), |(sum, count), offer| (sum + offer.gain, count + 1));
        least_gain = (count > 0)
            .then(|| sum / f64::from(count) - AVERAGE_SLACK * node.summary.stats.weight)?;
    }
    let mut best: Option<(f64, Offer)> = None;
    for offer in offers.into_iter().filter(|offer| offer.gain >= least_gain) {
        let divisor = if by_ratio { offer.split_information(node) } else { 1.0 };
        if best.as_ref().is_none_or(|(score, _)| (offer.gain - slack) / divisor > *score) {
            best = Some((offer.gain / divisor, offer));
        }
    }
    best.map(|(_, offer)| offer)
}

impl Offer {
    pub fn new(gain: f64, division: Division) -> Self {
        Self { gain, division, counts_in_average: true }
    }

    pub fn of_groups(node: &NodeRows, groups: Groups) -> Self {
        Self::new(node.gain(groups.ids().map(|id| groups.sums(id))), Division::Groups(groups))
    }

    /// Charges an entropy gain the bits that it takes to name this split among its alternatives.
    /// None if nothing is left.
    pub fn charged(mut self, node: &NodeRows, bits: f64) -> Option<Self> {
        if matches!(node.criterion(), Criterion::Entropy | Criterion::GainRatio) {
            // Class and boosting weights must not dilute the charge.
            let stats = &node.summary.stats;
            self.gain -= bits * if node.counts_sizes { stats.weight / stats.rows } else { 1.0 };
        }
        (self.gain > node.summary.slack()).then_some(self)
    }

    fn split_information(&self, node: &NodeRows) -> f64 {
        match &self.division {
            Division::InTwo(split) => node.split_information(split.cut.weights.into_iter()),
            Division::Groups(groups) => {
                node.split_information(groups.ids().map(|id| groups.weight(id)))
            }
        }
    }

    fn candidate(self, node: &NodeRows) -> Candidate {
        let algorithm = node.context.plan.growing.algorithm;
        match self.division {
            Division::Groups(groups) => groups.candidate(
                node,
                self.gain,
                matches!(algorithm, Algorithm::Id3 | Algorithm::C45),
            ),
            Division::InTwo(split) => {
                let mut candidate = split.candidate(node.context);
                // C4.5's thresholds are values that occur in training.
                if let Test::AtMost(threshold) = &mut candidate.test
                    && algorithm != Algorithm::Cart
                {
                    *threshold = node.context.real_threshold(candidate.column, *threshold);
                }
                candidate
            }
        }
    }
}
