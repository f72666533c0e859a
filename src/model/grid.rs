//! Recognises a model whose leaves are all whole numbers of one step, and whose sums are therefore
//! exact. Such a model can be summed in integers, in any order, with the same answers.

use std::ops::RangeInclusive;

use super::{Member, Predictor, Role};

/// A step between `2^-100` and `2^60` keeps every sum a normal `f32`.
const EXPONENTS: RangeInclusive<i32> = -100..=60;

/// The step `multiplier * 2^exponent`, in which the multiplier is odd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub multiplier: u64,
    pub exponent: i32,
}

impl Grid {
    pub fn step(self) -> f64 {
        libm::ldexp(self.multiplier as f64, self.exponent)
    }

    /// The step divided by `count`, if that is exact.
    pub fn divided(self, count: u64) -> Option<Self> {
        let (twos, odd) = (count.trailing_zeros(), count >> count.trailing_zeros());
        let exponent = self.exponent - twos as i32;
        self.multiplier
            .is_multiple_of(odd)
            .then(|| Self { multiplier: self.multiplier / odd, exponent })
    }
}

impl Predictor {
    /// The largest step of which the base and all that the leaves add are multiples. There is none
    /// unless every sum is exact in the model's float, and all lie within `u32::MAX` steps.
    pub fn grid(&self) -> Option<Grid> {
        let (magnitude, spread) = self.extent();
        // The finest power of two whose multiples up to `magnitude` are all exact.
        let finest = libm::frexp(magnitude).1 - self.float.significant_bits() as i32;
        let mut divisor = 0;
        for value in
            self.base.iter().copied().chain(self.members.iter().flat_map(|m| self.added_by(m)))
        {
            let units = libm::ldexp(value.abs(), -finest);
            if units.fract() != 0.0 {
                return None;
            }
            divisor = greatest_common_divisor(units as u64, divisor);
        }
        let grid = match divisor.trailing_zeros() {
            u64::BITS => Grid { multiplier: 1, exponent: 0 },
            twos => Grid { multiplier: divisor >> twos, exponent: finest + twos as i32 },
        };
        (EXPONENTS.contains(&grid.exponent) && spread / grid.step() <= u32::MAX.into())
            .then_some(grid)
    }

    /// Every number that a member can add to a score.
    pub(super) fn added_by(&self, member: &Member) -> impl Iterator<Item = f64> {
        let (vote, tree) = match member.role {
            Role::Vote(weight) => (Some([0.0, weight]), None),
            _ => (None, Some(&member.tree)),
        };
        let outputs = tree
            .into_iter()
            .flat_map(|tree| tree.leaves().flat_map(|leaf| tree.output(leaf).into_owned()));
        vote.into_iter().flatten().chain(outputs.map(|output| self.float.round(output)))
    }

    /// Upper bounds on the magnitude of any partial sum, and on the distance between two final sums.
    fn extent(&self) -> (f64, f64) {
        // Generated code keeps the rows of all trees in one table, so each can count as any of them.
        let has_rows = |member: &&Member| member.role == Role::Answer && member.tree.width() > 1;
        let of_rows = extremes(self.members.iter().filter(has_rows).flat_map(|m| self.added_by(m)));
        let mut sums: Vec<_> = self.base.iter().map(|&base| [base, base, base.abs()]).collect();
        for member in &self.members {
            let (least, greatest) =
                if has_rows(&member) { of_rows } else { extremes(self.added_by(member)) };
            let slots = match member.role {
                Role::Score(slot) => slot..slot + 1,
                _ => 0..sums.len(),
            };
            for [low, high, magnitude] in &mut sums[slots] {
                *low += least;
                *high += greatest;
                *magnitude += greatest.max(-least);
            }
        }
        let (least, greatest) = extremes(sums.iter().flat_map(|&[low, high, _]| [low, high]));
        (extremes(sums.iter().map(|sum| sum[2])).1, greatest - least)
    }
}

pub(super) fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, greatest): (f64, f64), value| (least.min(value), greatest.max(value));
    values.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
