//! Runs a layout's kernel on one block of rows.

use std::ops::AddAssign;

use super::kernels::keys::{Key, ROWS, fill, key};
use super::kernels::masks::{EMPTY, Mask};
use super::kernels::sliced::{self, GROUP, Leaves, POSITIONS};
use super::kernels::sum;
use super::kernels::walk::walk;
use super::layout::{Layout, Reading, addends};
use super::{Answers, Routes, Sliced};
use crate::data::ColumnId;
use crate::model::{Predictor, Role};
use crate::support::Float;

/// How many keys can be made ahead in the time that one takes on demand.
const KEYS_PER_READ: usize = 5;
const TABLES_FIT: &str = "a layout's tables fit together";

/// A predictor's trees, laid out for cells of `f64`.
pub(super) struct Tables {
    pub routes: Vec<Routes>,
    /// For a lone tree, what it concludes from each answer but the unsettled one.
    pub conclusions: Option<Answers>,
    columns: Vec<ColumnId>,
    layout: Layout,
    /// Whether rows read so few of the columns that keys are best made as they are needed.
    is_sparse: bool,
    sums: Option<Sums>,
}

/// What the trees of a sliced layout add, in the model's precision.
enum Sums {
    F32(Addends<f32>),
    F64(Addends<f64>),
}

/// For each of a leaf's numbers, the values and starts that [`sum::add`] reads.
struct Addends<T>(Vec<ValuesAndStarts<T>>);
type ValuesAndStarts<T> = (Vec<[T; 1]>, Vec<[usize; GROUP]>);

/// Memory that a thread keeps from block to block.
#[derive(Default)]
pub(super) struct Scratch {
    keys: Vec<Key>,
    masks: Vec<Mask>,
}

impl Tables {
    pub fn new(predictor: &Predictor) -> Option<Self> {
        let routes = addends(predictor);
        let columns = Routes::columns(&routes);
        let layout =
            Layout::new(&routes, Reading { float: Float::F64, columns: &columns }, usize::MAX)?;
        let conclusions = predictor.only_tree().map(|_| conclusions(predictor, &routes[0]));
        let sums = match (&layout, predictor.float) {
            (Layout::Walk(_), _) => None,
            (Layout::Sliced(it), Float::F32) => {
                Some(Sums::F32(Addends::new(it, &routes, |x| x as f32)))
            }
            (Layout::Sliced(it), Float::F64) => Some(Sums::F64(Addends::new(it, &routes, |x| x))),
        };
        let is_sparse = KEYS_PER_READ * Routes::reads(&routes) < columns.len();
        Some(Self { is_sparse, conclusions, routes, columns, layout, sums })
    }

    /// Sums a block's scores into `scores`, one score's rows after another's. A row that needs a
    /// blend or a surrogate gets a NaN.
    pub fn sum(
        &self,
        predictor: &Predictor,
        cell: impl Fn(usize, ColumnId) -> f64,
        scratch: &mut Scratch,
        scores: &mut Vec<f64>,
    ) {
        scores.clear();
        let base = predictor.base.iter();
        match &self.sums {
            Some(Sums::F32(addends)) => {
                self.sum_sliced(addends, base.map(|&it| it as f32), cell, scratch, scores);
            }
            Some(Sums::F64(addends)) => {
                self.sum_sliced(addends, base.copied(), cell, scratch, scores)
            }
            None => {
                base.for_each(|&base| scores.extend([base; ROWS]));
                self.route(cell, scratch, |tree, answers| {
                    add_answers(predictor.float, &self.routes[tree], answers, scores);
                });
            }
        }
    }

    fn sum_sliced<T: Copy + AddAssign + Into<f64>>(
        &self,
        addends: &Addends<T>,
        base: impl Iterator<Item = T>,
        cell: impl Fn(usize, ColumnId) -> f64,
        scratch: &mut Scratch,
        scores: &mut Vec<f64>,
    ) {
        let mut sums: Vec<_> = base.map(|base| [[base]; ROWS]).collect();
        self.run_sliced(cell, scratch, |group, trees, leaves| {
            let sums = &mut sums[self.routes[trees[0]].first_score..];
            for (sums, (values, starts)) in sums.iter_mut().zip(&addends.0) {
                sum::add(values, &starts[group], leaves, sums).expect(TABLES_FIT);
            }
        });
        for sums in &sums {
            scores.extend(POSITIONS.map(|position| sums[usize::from(position)][0].into()));
        }
    }

    /// Calls `visit` with each group's number, its trees and their leaves.
    fn run_sliced(
        &self,
        cell: impl Fn(usize, ColumnId) -> f64,
        scratch: &mut Scratch,
        mut visit: impl FnMut(usize, &[usize], &[Leaves; GROUP]),
    ) {
        let Layout::Sliced(tables) = &self.layout else { unreachable!("the layout is sliced") };
        scratch.masks.resize(tables.masks, EMPTY);
        let read = |position: usize, cells: &mut [f64; ROWS]| {
            let column = *self.columns.get(position)?;
            cells.iter_mut().enumerate().for_each(|(row, slot)| *slot = cell(row, column));
            Some(())
        };
        let visit = |group: usize, leaves: &_| {
            visit(group, &tables.groups[group], leaves);
            Some(())
        };
        sliced::run(tables.tables(), read, &mut scratch.masks, visit).expect(TABLES_FIT);
    }

    /// Calls `visit` with each tree's number and its answers for `ROWS` rows. The trees of one score
    /// come in their order.
    pub fn route(
        &self,
        cell: impl Fn(usize, ColumnId) -> f64,
        scratch: &mut Scratch,
        mut visit: impl FnMut(usize, &[u32; ROWS]),
    ) {
        let mut answers = [0; ROWS];
        match &self.layout {
            Layout::Sliced(tables) => self.run_sliced(cell, scratch, |_, trees, leaves| {
                for (&tree, leaves) in trees.iter().zip(leaves) {
                    let answer =
                        |at: u8| tables.answers[tree][usize::from(leaves[usize::from(at)])];
                    visit(tree, &POSITIONS.map(answer));
                }
            }),
            Layout::Walk(tables) if self.is_sparse || self.columns.is_empty() => {
                // A tree that is one leaf reads nothing.
                let make = |row, position: usize| {
                    Some(self.columns.get(position).map_or(0, |&column| key(cell(row, column))))
                };
                for (tree, &start) in tables.starts.iter().enumerate() {
                    walk::<true>(&tables.nodes, start, make, &mut answers).expect(TABLES_FIT);
                    visit(tree, &answers);
                }
            }
            Layout::Walk(tables) => {
                let (width, mut has_missing) = (self.columns.len(), false);
                scratch.keys.resize(ROWS * width, 0);
                for (row, keys) in scratch.keys.chunks_exact_mut(width).enumerate() {
                    has_missing |= fill(keys, self.columns.iter().map(|&column| cell(row, column)));
                }
                let keys = &scratch.keys[..];
                let read = |row, position| keys.get(row * width + position).copied();
                for (tree, &start) in tables.starts.iter().enumerate() {
                    let walk = if has_missing { walk::<true> } else { walk::<false> };
                    walk(&tables.nodes, start, read, &mut answers).expect(TABLES_FIT);
                    visit(tree, &answers);
                }
            }
        }
    }
}

impl<T: Copy> Addends<T> {
    fn new(sliced: &Sliced, routes: &[Routes], narrow: impl Fn(f64) -> T) -> Self {
        let of_part = |part: usize| {
            let value = |tree: usize, answer| [narrow(routes[tree].value(answer)[part])];
            sliced.addends(value, [narrow(-0.0)])
        };
        Self((0..routes[0].width).map(of_part).collect())
    }
}

/// Adds one tree's answers to a block's scores, which lie one score's rows after another's.
fn add_answers(float: Float, routes: &Routes, answers: &[u32; ROWS], scores: &mut [f64]) {
    let scores = scores.chunks_exact_mut(ROWS).skip(routes.first_score).take(routes.width);
    for (offset, scores) in scores.enumerate() {
        let values = &routes.values[offset..];
        let part = |answer: u32| values[answer as usize * routes.width];
        let pairs = scores.iter_mut().zip(answers);
        // A loop for each precision keeps the test out of it.
        match float {
            Float::F32 => {
                pairs.for_each(|(score, &found)| *score = Float::F32.round(*score + part(found)))
            }
            Float::F64 => pairs.for_each(|(score, &found)| *score += part(found)),
        }
    }
}

fn conclusions(predictor: &Predictor, routes: &Routes) -> Answers {
    let (mut outputs, mut scores) =
        (routes.values[routes.width..].to_vec(), predictor.base.clone());
    let conclude = |output: &mut [f64]| {
        scores.copy_from_slice(&predictor.base);
        predictor.add(Role::Answer, output, &mut scores);
        predictor.conclude(&scores, output)
    };
    let classes = outputs.chunks_exact_mut(predictor.base.len()).map(conclude).collect();
    Answers { outputs, classes }
}
