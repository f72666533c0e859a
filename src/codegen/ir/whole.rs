//! Sums in integers, for a model whose leaves are whole numbers of one step: a majority forest, or
//! any model after `leaf_bits`. Its float sums are exact, so integers give the same answers.

use super::{Addend, Adds, Conclusion, Stage, Sums, Verdict, integers};
use crate::data::{Integer, Schema};
use crate::model::{Grid, Predictor, Role};

/// How unsigned sums stand for a model's scores: a score is `(sum + offset) * grid.step()`.
pub(crate) struct Whole {
    pub grid: Grid,
    pub offset: i64,
    /// If two scores always add up to this many steps, there is one sum, for the second of them.
    pub pair_total: Option<i64>,
    /// No sum is greater.
    pub greatest: u32,
    pub verdict: WholeVerdict,
}

/// How the answer follows from the sums.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WholeVerdict {
    /// The first class with the greatest sum.
    GreatestSum,
    /// There is one sum: class `below` if it is under `cut`, and otherwise class `above`.
    Cut { cut: u32, below: usize, above: usize },
    /// The number `(sum + offset) * unit.step()`, which is exact in the model's float.
    Number { unit: Grid },
    /// Only the [`Conclusion`] of the scores, in floats, gives it.
    Floats,
}

impl Whole {
    /// Turns `sums` into whole numbers from 0 up, if the model allows it.
    pub fn convert(sums: &mut Sums, schema: &Schema, predictor: &Predictor) -> Option<Self> {
        let grid = predictor.grid().filter(|_| !sums.can_blend())?;
        in_steps(sums, grid.step());
        let pair_total = keep_second_of_pair(sums);
        rows_as_votes(sums);
        let offset = lift_to_zero(sums);
        let greatest = (0..sums.base.len()).map(|sum| greatest_sum(sums, sum)).max()?;
        let mut whole = Self { grid, offset, pair_total, greatest, verdict: WholeVerdict::Floats };
        whole.verdict = whole.choose_verdict(sums.base.len(), schema, predictor);
        Some(whole)
    }

    /// The narrowest type of a sum.
    pub fn sum_type(&self) -> Integer {
        integers::narrowest(0..=self.greatest.into()).expect("a u32 holds it")
    }

    /// For a forest: the total of which each `sum + offset` is a class's share.
    pub fn share_total(&self, conclusion: &Conclusion) -> Option<u64> {
        let [Stage::Divide(trees)] = conclusion.stages[..] else { return None };
        let total = trees as f64 / self.grid.step();
        let are_shares = self.offset >= 0 && self.offset as f64 + f64::from(self.greatest) <= total;
        (are_shares && total.fract() == 0.0 && total <= u32::MAX.into()).then_some(total as u64)
    }

    /// The scores that a model's only sum stands for.
    pub fn scores(&self, sum: u32) -> Vec<f64> {
        let second = i64::from(sum) + self.offset;
        let first = self.pair_total.map(|total| total - second);
        first.into_iter().chain([second]).map(|steps| steps as f64 * self.grid.step()).collect()
    }

    fn choose_verdict(&self, sums: usize, schema: &Schema, predictor: &Predictor) -> WholeVerdict {
        let conclusion = Conclusion::of(schema, predictor);
        match (&conclusion.verdict, &conclusion.stages[..]) {
            (Verdict::Number, []) => WholeVerdict::Number { unit: self.grid },
            (Verdict::Number, &[Stage::Divide(trees)]) => (self.grid.divided(trees as u64))
                .map_or(WholeVerdict::Floats, |unit| WholeVerdict::Number { unit }),
            (Verdict::Number, _) => WholeVerdict::Floats,
            _ if sums == 1 => {
                let class =
                    |sum| predictor.conclude(&self.scores(sum), &mut vec![0.0; schema.width()]);
                let (below, above) = (class(0), class(self.greatest));
                WholeVerdict::Cut { cut: self.first_sum(|sum| class(sum) == above), below, above }
            }
            (Verdict::GreatestScore, _) => WholeVerdict::GreatestSum,
            _ => WholeVerdict::Floats,
        }
    }

    /// The least sum that `holds` is true of, given that it stays true from there to the greatest.
    fn first_sum(&self, holds: impl Fn(u32) -> bool) -> u32 {
        let (mut low, mut high) = (0, self.greatest);
        while low < high {
            let middle = low.midpoint(high);
            if holds(middle) { high = middle } else { low = middle + 1 }
        }
        low
    }
}

fn in_steps(sums: &mut Sums, step: f64) {
    sums.base.iter_mut().chain(sums.rows.iter_mut().flatten()).for_each(|value| *value /= step);
    for addend in &mut sums.addends {
        match &mut addend.adds {
            Adds::Number(_) => addend.values.iter_mut().for_each(|value| *value /= step),
            Adds::Vote(weight) => *weight /= step,
            Adds::Row => {}
        }
    }
}

/// The total of a row, if all rows have the same.
fn row_total(rows: &[Vec<f64>]) -> Option<f64> {
    let mut totals = rows.iter().map(|row| row.iter().sum::<f64>());
    totals.next().filter(|&first| totals.all(|total| total == first))
}

/// Of two sums whose total is the same for every row, drops the first. Returns that total.
fn keep_second_of_pair(sums: &mut Sums) -> Option<i64> {
    let [first, second] = sums.base[..] else { return None };
    let row_total = row_total(&sums.rows);
    let added = sums.addends.iter().map(|addend| match addend.adds {
        Adds::Number(_) => None,
        Adds::Vote(weight) => Some(weight),
        Adds::Row => row_total,
    });
    let total = first + second + added.sum::<Option<f64>>()?;
    for addend in &mut sums.addends {
        for value in &mut addend.values {
            *value = match addend.adds {
                Adds::Vote(weight) => *value * weight,
                _ => sums.rows[*value as usize][1],
            };
        }
        addend.adds = Adds::Number(0);
    }
    (sums.base, sums.rows) = (vec![second], Vec::new());
    Some(total as i64)
}

/// Rows that each give everything to one class are votes, which need no table.
fn rows_as_votes(sums: &mut Sums) {
    let Some(total) = row_total(&sums.rows).filter(|&total| total > 0.0) else { return };
    let class = |row: &Vec<f64>| {
        let is_whole = row.iter().all(|&part| part == 0.0 || part == total);
        row.iter().position(|&part| part == total).filter(|_| is_whole)
    };
    let Some(classes) = sums.rows.iter().map(class).collect::<Option<Vec<_>>>() else { return };
    for addend in sums.addends.iter_mut().filter(|addend| addend.adds == Adds::Row) {
        addend.values.iter_mut().for_each(|value| *value = classes[*value as usize] as f64);
        addend.adds = Adds::Vote(total);
    }
    sums.rows.clear();
}

/// Moves the least that each tree adds into the base, and then the least of the base into the
/// offset that it returns. Nothing is negative afterwards.
fn lift_to_zero(sums: &mut Sums) -> i64 {
    fn lift<'a>(values: impl Iterator<Item = &'a mut f64>) -> f64 {
        let mut values: Vec<_> = values.collect();
        let least = values.iter().map(|value| **value).reduce(f64::min).unwrap_or(0.0);
        values.iter_mut().for_each(|value| **value -= least);
        least
    }
    let least_of_rows = lift(sums.rows.iter_mut().flatten());
    for addend in &mut sums.addends {
        match addend.adds {
            Adds::Number(sum) => sums.base[sum] += lift(addend.values.iter_mut()),
            Adds::Row => sums.base.iter_mut().for_each(|base| *base += least_of_rows),
            Adds::Vote(_) => {}
        }
    }
    lift(sums.base.iter_mut()) as i64
}

fn greatest_sum(sums: &Sums, sum: usize) -> u32 {
    let of_rows = sums.rows.iter().map(|row| row[sum]).fold(0.0, f64::max);
    let added = sums.addends.iter().map(|addend| match addend.adds {
        Adds::Number(own) if own == sum => addend.values.iter().copied().fold(0.0, f64::max),
        Adds::Number(_) => 0.0,
        Adds::Vote(weight) => weight,
        Adds::Row => of_rows,
    });
    (sums.base[sum] + added.sum::<f64>()) as u32
}

/// When the trees that are still to come can no longer change the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    /// The class that has just got a vote has won if its sum is above this.
    SumAbove(u32),
    /// Under [`WholeVerdict::Cut`]: `above` has won once the sum reaches the cut, and `below` has
    /// won if the sum is under `lost_below`, which is 0 where that cannot be known yet.
    Cut { can_have_won: bool, lost_below: u32 },
}

impl Whole {
    /// For each tree, what to test once it has voted. Only votes are decided early often enough to
    /// repay the tests.
    pub fn certainties(&self, sums: &Sums, predictor: &Predictor) -> Vec<Option<Certainty>> {
        let most = |addend: &Addend| match addend.adds {
            Adds::Vote(weight) => weight as u32,
            _ => addend.values.iter().copied().fold(0.0, f64::max) as u32,
        };
        let are_votes = sums.addends.iter().all(|addend| matches!(addend.adds, Adds::Vote(_)));
        let were_votes =
            predictor.members.iter().all(|member| matches!(member.role, Role::Vote(_)));
        let base: f64 = sums.base.iter().sum();
        let total: u64 = sums.addends.iter().map(|addend| u64::from(most(addend))).sum();
        let (mut reached, total) = (base as u64, base as u64 + total);
        let certainty = |addend| {
            reached += u64::from(most(addend));
            match self.verdict {
                WholeVerdict::GreatestSum if are_votes && 2 * reached > total => {
                    u32::try_from(total / 2).ok().map(Certainty::SumAbove)
                }
                WholeVerdict::Cut { cut, .. } if were_votes && reached < total => {
                    let lost_below = u64::from(cut).saturating_sub(total - reached) as u32;
                    let can_have_won = reached >= cut.into() && cut > 0;
                    (can_have_won || lost_below > 0)
                        .then_some(Certainty::Cut { can_have_won, lost_below })
                }
                _ => None,
            }
        };
        sums.addends.iter().map(certainty).collect()
    }
}
