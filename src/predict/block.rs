//! Runs a layout's kernel on one block of rows.

use super::kernels::keys::{Key, ROWS, fill, key};
use super::kernels::sliced::{self, EMPTY, Mask, Reach};
use super::kernels::walk::walk;
use super::layout::{Layout, Reading, addends};
use super::{Answers, Routes};
use crate::data::ColumnId;
use crate::model::{Predictor, Role};
use crate::support::Float;

/// How many keys can be made ahead in the time that one takes on demand.
const KEYS_PER_READ: usize = 5;

/// A predictor's trees, laid out for cells of `f64`.
pub(super) struct Tables {
    pub routes: Vec<Routes>,
    /// For a lone tree, what it concludes from each answer but the unsettled one.
    pub conclusions: Option<Answers>,
    columns: Vec<ColumnId>,
    layout: Layout,
    /// Whether rows read so few of the columns that keys are best made as they are needed.
    is_sparse: bool,
}

/// Memory that a thread keeps from block to block.
#[derive(Default)]
pub(super) struct Scratch {
    keys: Vec<Key>,
    masks: Vec<Mask>,
    reach: Option<Box<Reach>>,
}

impl Tables {
    pub fn new(predictor: &Predictor) -> Option<Self> {
        let routes = addends(predictor);
        let columns = Routes::columns(&routes);
        let layout =
            Layout::new(&routes, Reading { float: Float::F64, columns: &columns }, usize::MAX)?;
        let conclusions = predictor.only_tree().map(|_| conclusions(predictor, &routes[0]));
        Some(Self {
            is_sparse: KEYS_PER_READ * Routes::reads(&routes) < columns.len(),
            conclusions,
            routes,
            columns,
            layout,
        })
    }

    /// Calls `visit` with each tree's number and its answers for `ROWS` rows.
    pub fn route(
        &self,
        cell: impl Fn(usize, ColumnId) -> f64,
        scratch: &mut Scratch,
        mut visit: impl FnMut(usize, &[u32; ROWS]),
    ) -> Option<()> {
        // A tree that is one leaf reads nothing.
        let make = |row, position: usize| {
            Some(self.columns.get(position).map_or(0, |&column| key(cell(row, column))))
        };
        let mut answers = [0; ROWS];
        match &self.layout {
            Layout::Sliced(tables) => {
                let Scratch { masks, reach, .. } = scratch;
                masks.resize(tables.masks, EMPTY);
                let reach = reach.get_or_insert_with(|| Box::new([EMPTY; _]));
                sliced::slice(&tables.columns, &tables.bounds, &tables.sums, make, masks)?;
                let (mut forks, mut paths) = (&tables.forks[..], [0; ROWS]);
                for (tree, (widths, ends)) in tables.widths.iter().zip(&tables.answers).enumerate()
                {
                    sliced::route(widths, &mut forks, masks, reach, &mut paths)?;
                    answers
                        .iter_mut()
                        .zip(paths)
                        .for_each(|(answer, path)| *answer = ends[usize::from(path)]);
                    visit(tree, &answers);
                }
            }
            Layout::Walk(tables) if self.is_sparse || self.columns.is_empty() => {
                for (tree, &start) in tables.starts.iter().enumerate() {
                    walk::<true>(&tables.nodes, start, make, &mut answers)?;
                    visit(tree, &answers);
                }
            }
            Layout::Walk(tables) => {
                let (width, mut has_gaps) = (self.columns.len(), false);
                scratch.keys.resize(ROWS * width, 0);
                for (row, keys) in scratch.keys.chunks_exact_mut(width).enumerate() {
                    has_gaps |= fill(keys, self.columns.iter().map(|&column| cell(row, column)));
                }
                let keys = &scratch.keys[..];
                let read = |row, position| keys.get(row * width + position).copied();
                for (tree, &start) in tables.starts.iter().enumerate() {
                    let walk = if has_gaps { walk::<true> } else { walk::<false> };
                    walk(&tables.nodes, start, read, &mut answers)?;
                    visit(tree, &answers);
                }
            }
        }
        Some(())
    }
}

fn conclusions(predictor: &Predictor, routes: &Routes) -> Answers {
    let (mut outputs, mut scores) = (routes.values.clone(), predictor.base.clone());
    let conclude = |output: &mut [f64]| {
        scores.copy_from_slice(&predictor.base);
        predictor.add(Role::Answer, output, &mut scores);
        predictor.conclude(&scores, output)
    };
    let classes = outputs.chunks_exact_mut(predictor.base.len()).map(conclude).collect();
    Answers { outputs, classes }
}
