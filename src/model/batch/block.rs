//! Runs a layout's kernel on one block of rows.

use super::Routes;
use super::kernels::keys::{GAP, Key, ROWS, key};
use super::kernels::sliced::{self, EMPTY, Mask, Reach};
use super::kernels::walk::walk;
use super::layout::{Layout, Reading, addends};
use crate::data::ColumnId;
use crate::expr::Float;
use crate::model::Predictor;

/// A predictor's trees, laid out for cells of `f64`.
pub(super) struct Tables {
    pub routes: Vec<Routes>,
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
        Some(Self { is_sparse: Routes::reads(&routes) < columns.len(), routes, columns, layout })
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
                let keys = &mut scratch.keys;
                keys.clear();
                for &column in &self.columns {
                    keys.extend((0..ROWS).map(|row| key(cell(row, column))));
                }
                let (keys, has_gaps) = (&keys[..], keys.contains(&GAP));
                let read = |row, position| keys.get(position * ROWS + row).copied();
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
