//! The best place to cut an ordered run of rows or bins in two.

use std::ops::Range;

use super::encode::Entry;
use super::frontier::SIZE_SLACK;
use super::node::{NodeRows, WithSide};
use super::side::{BinSide, Side};
use super::table::Bins;
use crate::model::Branch;
use crate::plan::Direction;

/// What a two-way split must meet.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// The gain to beat.
    pub bar: f64,
    /// How much better a later cut must be than an earlier one.
    pub slack: f64,
    /// Of each side. 0 where any row is enough.
    pub min_size: f64,
    pub min_weight: f64,
    /// Whether gaps try each side. If not, they are left out of the gain and the sizes.
    pub learns_gaps: bool,
    pub direction: Option<Direction>,
    pub counts_cuts: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub gain: f64,
    /// How many known rows or bins go left. If all do, the cut tells them from the gaps.
    pub left: usize,
    /// The side that gaps learnt, if there were any.
    pub gap: Option<Branch>,
    pub weights: [f64; 2],
    /// How many cuts between known values met `min_size`, if counted.
    pub cuts: usize,
}

/// Rows or bins in the order that they move left, gaps last.
pub(super) trait Steps {
    fn len(&self) -> usize;
    fn known(&self) -> usize;
    fn size(&self, step: usize) -> f64;
    /// Whether a cut may come before this step.
    fn starts_value(&self, step: usize) -> bool;
}

pub(super) trait Moves<S>: Steps {
    fn move_left(&self, step: usize, side: &mut S);

    /// Moves steps left until a cut that leaves one of `lefts` there beats `bar`, and returns which.
    fn advance(&self, lefts: Range<usize>, side: &mut S, bar: f64) -> Option<usize>;
}

#[derive(Clone, Copy)]
pub(super) struct SortedRows<'a> {
    pub node: &'a NodeRows<'a>,
    pub sorted: &'a [Entry],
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

impl<S: Side> Moves<S> for SortedRows<'_> {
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
        self.occupied.len() - usize::from(self.has_gaps)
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

impl<S: BinSide> Moves<S> for Bins<'_> {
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

/// A sweep that waits for its criterion.
pub(super) struct Sweep<'a, T>(pub &'a T, pub &'a Rules);

impl WithSide for Sweep<'_, Bins<'_>> {
    type Output = Option<Cut>;

    #[inline]
    fn run(self, side: impl BinSide) -> Option<Cut> {
        best_cut(self.0, side, self.1)
    }
}

impl WithSide for Sweep<'_, SortedRows<'_>> {
    type Output = Option<Cut>;

    #[inline]
    fn run(self, side: impl BinSide) -> Option<Cut> {
        best_cut(self.0, side, self.1)
    }
}

/// Ties go to the lowest cut, and then to gaps on the right.
#[inline]
pub(super) fn best_cut<S: Side>(steps: &impl Moves<S>, mut side: S, rules: &Rules) -> Option<Cut> {
    let known = steps.known();
    let (mut best, mut bar) = (None, rules.bar);
    for &gap in gap_passes(steps, rules) {
        begin_pass(steps, &mut side, gap);
        let allowed = allowed_cuts(steps, rules.min_size, gap);
        if allowed.is_empty() {
            continue;
        }
        (1..allowed.start).for_each(|left| steps.move_left(left - 1, &mut side));
        let mut next = allowed.start;
        while let Some(left) = steps.advance(next..allowed.end, &mut side, bar) {
            next = left + 1;
            if rules.admit(&side, left < known) {
                let gain = side.gain();
                best = Some(Cut { gain, left, gap, weights: side.weights(), cuts: 0 });
                bar = gain + rules.slack;
            }
        }
    }
    if let Some(cut) = best.as_mut().filter(|_| rules.counts_cuts) {
        let allowed = allowed_cuts(steps, rules.min_size, cut.gap);
        cut.cuts = allowed.filter(|&left| left < known && steps.starts_value(left)).count();
    }
    best
}

/// The side that gaps take in each pass over the steps. None: there are none, or they are left out.
#[inline]
pub(super) fn gap_passes(steps: &impl Steps, rules: &Rules) -> &'static [Option<Branch>] {
    if steps.known() < steps.len() && rules.learns_gaps { &[Some(1), Some(0)] } else { &[None] }
}

#[inline]
pub(super) fn begin_pass<S: Side>(steps: &impl Moves<S>, side: &mut S, gap: Option<Branch>) {
    if gap != Some(1) && steps.known() < steps.len() {
        side.restart();
        (steps.known()..steps.len()).for_each(|step| steps.move_left(step, side));
        if gap.is_none() {
            side.drop_left();
        }
    }
}

impl Rules {
    #[inline]
    pub fn admit(&self, side: &impl Side, is_ordered: bool) -> bool {
        let [left, right] = side.weights();
        left >= self.min_weight
            && right >= self.min_weight
            && match self.direction.filter(|_| is_ordered) {
                None => true,
                Some(Direction::Increasing) => side.rise() >= 0.0,
                Some(Direction::Decreasing) => side.rise() <= 0.0,
            }
    }
}

/// The numbers of known steps that may go left, with gaps on the given side or left out.
#[inline]
fn allowed_cuts(steps: &impl Steps, min_size: f64, gap: Option<Branch>) -> Range<usize> {
    let known = steps.known();
    let (mut first, mut end) = (1, known + usize::from(gap == Some(1)));
    if min_size > 0.0 && known > 0 {
        let gaps: f64 = (known..steps.len()).map(|step| steps.size(step)).sum();
        let lacking = |side| min_size - SIZE_SLACK - if gap == Some(side) { gaps } else { 0.0 };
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
