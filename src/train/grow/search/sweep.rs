//! The best place to cut an ordered run of rows or bins in two.

use std::ops::Range;

use super::histogram::Bins;
use super::node::{NodeRows, WithScorer};
use crate::model::Branch;
use crate::plan::Direction;
use crate::train::grow::columns::{SIZE_SLACK, SortedEntry};
use crate::train::grow::criterion::{BinScorer, SplitScorer};

/// What a two-way split must meet.
#[derive(Clone, Copy)]
pub(crate) struct SplitRules {
    /// The gain to beat.
    pub bar: f64,
    /// How much better a later cut must be than an earlier one.
    pub slack: f64,
    /// The least size of each side; 0 where any row is enough.
    pub min_size: f64,
    pub min_weight: f64,
    /// Whether missing values try each side. If not, they are left out of the gain and the sizes.
    pub learns_missing: bool,
    pub direction: Option<Direction>,
    /// With three classes or more, the slot of the class whose share must follow `direction`.
    pub rising_slot: usize,
    pub counts_cuts: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    pub gain: f64,
    /// How many known rows or bins go left. If all do, the cut tells them from the missing values.
    pub left: usize,
    /// The side that missing values learnt, if there were any.
    pub missing: Option<Branch>,
    pub weights: [f64; 2],
    /// How many cuts between known values met `min_size`, if counted.
    pub cuts: usize,
}

/// Rows or bins in the order that they move left, missing values last.
pub(crate) trait Steps {
    fn len(&self) -> usize;
    fn known(&self) -> usize;
    fn size(&self, step: usize) -> f64;
    /// Whether a cut may come before this step.
    fn starts_value(&self, step: usize) -> bool;
}

pub(crate) trait Moves<S>: Steps {
    fn move_left(&self, step: usize, side: &mut S);

    /// Moves steps left until a cut that leaves one of `lefts` there beats `bar`, and returns
    /// which.
    fn advance(&self, lefts: Range<usize>, side: &mut S, bar: f64) -> Option<usize>;
}

#[derive(Clone, Copy)]
pub(crate) struct SortedRows<'a> {
    pub node: &'a NodeRows<'a>,
    pub sorted: &'a [SortedEntry],
    pub known: usize,
}

impl Steps for SortedRows<'_> {
    #[inline]
    fn len(&self) -> usize {
        self.sorted.len()
    }

    #[inline]
    fn known(&self) -> usize {
        self.known
    }

    #[inline]
    fn size(&self, step: usize) -> f64 {
        self.node.size_at(self.sorted[step].position())
    }

    #[inline]
    fn starts_value(&self, step: usize) -> bool {
        self.sorted[step].starts_value()
    }
}

impl<S: SplitScorer> Moves<S> for SortedRows<'_> {
    #[inline]
    fn move_left(&self, step: usize, side: &mut S) {
        side.add_row(self.sorted[step].position());
    }

    #[inline]
    fn advance(&self, lefts: Range<usize>, side: &mut S, bar: f64) -> Option<usize> {
        let found = self.sorted[lefts.start - 1..lefts.end].windows(2).position(|two| {
            side.add_row(two[0].position());
            two[1].starts_value() && side.beats(bar)
        });
        Some(lefts.start + found?)
    }
}

impl Steps for Bins<'_> {
    #[inline]
    fn len(&self) -> usize {
        self.occupied.len()
    }

    #[inline]
    fn known(&self) -> usize {
        self.occupied.len() - usize::from(self.has_missing)
    }

    #[inline]
    fn size(&self, step: usize) -> f64 {
        Bins::size(self, self.occupied[step])
    }

    #[inline]
    fn starts_value(&self, _: usize) -> bool {
        true
    }
}

impl<S: BinScorer> Moves<S> for Bins<'_> {
    #[inline]
    fn move_left(&self, step: usize, side: &mut S) {
        side.add_bin(self.sums(self.occupied[step]));
    }

    #[inline]
    fn advance(&self, lefts: Range<usize>, side: &mut S, bar: f64) -> Option<usize> {
        let stride = S::STRIDE.unwrap_or(self.layout.stride());
        let found = self.occupied[lefts.start - 1..lefts.end - 1].iter().position(|&bin| {
            side.add_bin(&self.sums[bin as usize * stride..(bin as usize + 1) * stride]);
            side.beats(bar)
        });
        Some(lefts.start + found?)
    }
}

/// A search for the best cut, to be run with the node's scorer.
pub(crate) struct Sweep<'a, T>(pub &'a T, pub &'a SplitRules);

impl WithScorer for Sweep<'_, Bins<'_>> {
    type Output = Option<Cut>;

    #[inline]
    fn run(self, side: impl BinScorer) -> Option<Cut> {
        best_cut(self.0, side, self.1)
    }
}

impl WithScorer for Sweep<'_, SortedRows<'_>> {
    type Output = Option<Cut>;

    #[inline]
    fn run(self, side: impl BinScorer) -> Option<Cut> {
        best_cut(self.0, side, self.1)
    }
}

/// Ties go to the lowest cut, and then to missing values on the right.
#[inline]
pub(crate) fn best_cut<S: SplitScorer>(
    steps: &impl Moves<S>,
    mut side: S,
    rules: &SplitRules,
) -> Option<Cut> {
    let known = steps.known();
    let (mut best, mut bar) = (None, rules.bar);
    for &missing in missing_passes(steps, rules) {
        begin_pass(steps, &mut side, missing);
        let allowed = allowed_cuts(steps, rules.min_size, missing);
        if allowed.is_empty() {
            continue;
        }
        (1..allowed.start).for_each(|left| steps.move_left(left - 1, &mut side));
        let mut next = allowed.start;
        while let Some(left) = steps.advance(next..allowed.end, &mut side, bar) {
            next = left + 1;
            if rules.admit(&side, left < known) {
                let gain = side.gain();
                best = Some(Cut { gain, left, missing, weights: side.weights(), cuts: 0 });
                bar = gain + rules.slack;
            }
        }
    }
    if let Some(cut) = best.as_mut().filter(|_| rules.counts_cuts) {
        let allowed = allowed_cuts(steps, rules.min_size, cut.missing);
        cut.cuts = allowed.filter(|&left| left < known && steps.starts_value(left)).count();
    }
    best
}

/// The side that missing values take in each pass over the steps. None: there are none, or they are
/// left out.
#[inline]
pub(crate) fn missing_passes(steps: &impl Steps, rules: &SplitRules) -> &'static [Option<Branch>] {
    if steps.known() < steps.len() && rules.learns_missing { &[Some(1), Some(0)] } else { &[None] }
}

#[inline]
pub(crate) fn begin_pass<S: SplitScorer>(
    steps: &impl Moves<S>,
    side: &mut S,
    missing: Option<Branch>,
) {
    if missing != Some(1) && steps.known() < steps.len() {
        side.restart();
        (steps.known()..steps.len()).for_each(|step| steps.move_left(step, side));
        if missing.is_none() {
            side.drop_left();
        }
    }
}

impl SplitRules {
    #[inline]
    pub fn admit(&self, side: &impl SplitScorer, is_ordered: bool) -> bool {
        let [left, right] = side.weights();
        left >= self.min_weight
            && right >= self.min_weight
            && match self.direction.filter(|_| is_ordered) {
                None => true,
                Some(Direction::Increasing) => side.rise(self.rising_slot) >= 0.0,
                Some(Direction::Decreasing) => side.rise(self.rising_slot) <= 0.0,
            }
    }
}

/// The numbers of known steps that may go left, with missing values on the given side or left out.
#[inline]
fn allowed_cuts(steps: &impl Steps, min_size: f64, missing: Option<Branch>) -> Range<usize> {
    let known = steps.known();
    let (mut first, mut end) = (1, known + usize::from(missing == Some(1)));
    if min_size > 0.0 && known > 0 {
        let missing_size: f64 = (known..steps.len()).map(|step| steps.size(step)).sum();
        let lacking =
            |side| min_size - SIZE_SLACK - if missing == Some(side) { missing_size } else { 0.0 };
        let (mut left, mut right) = (lacking(0) - steps.size(0), lacking(1));
        while left > 0.0 && first < known {
            left -= steps.size(first);
            first += 1;
        }
        let mut last = known;
        while right > 0.0 && last > 0 {
            last -= 1;
            right -= steps.size(last);
        }
        end = if left > 0.0 { 0 } else { end.min(last + 1) };
    }
    first..end
}
