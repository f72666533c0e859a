//! Prediction on many rows, with the same bits as [`Predictor::predict`]. The generated
//! `predict_batch` runs the same kernels on the same tables.

mod block;
pub(crate) mod kernels;
mod layout;
mod routes;
mod sliced;
#[cfg(test)]
mod tests;
mod walk;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use block::{Scratch, Tables};
use kernels::keys::ROWS;
pub(crate) use layout::{Layout, Reading, addends};
use rayon::prelude::*;
pub(crate) use routes::{Routes, UNSETTLED, leaf_answer};
pub(crate) use sliced::Sliced;
pub(crate) use walk::Walk;

use crate::data::{ColumnId, Dataset, Schema};
use crate::model::{Member, Model, Predictor, Role};
use crate::support::Float;

/// What a model answers for many rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answers {
    /// Each row's probabilities or number, one row after another.
    pub outputs: Vec<f64>,
    /// Each row's class; 0 for regression.
    pub classes: Vec<usize>,
}

/// A predictor laid out for speed. Each call runs on the current thread pool.
pub(crate) struct Batch<'a> {
    schema: &'a Schema,
    pub predictor: &'a Predictor,
    prepared: Arc<Prepared>,
}

/// What one predictor's batches share: its tables, once enough rows have come to repay them.
#[derive(Default)]
pub(crate) struct Prepared {
    tables: OnceLock<Option<Tables>>,
    rows_seen: AtomicUsize,
}

impl Prepared {
    fn tables(&self, predictor: &Predictor, rows: usize) -> Option<&Tables> {
        /// How many nodes can be laid out in the time that a row takes through a tree without them.
        const NODES_PER_ROW: usize = 4;
        // A short block costs as much as a whole one.
        if rows < ROWS / 8 {
            return None;
        }
        if self.tables.get().is_none() {
            let seen = self.rows_seen.fetch_add(rows, Ordering::Relaxed) + rows;
            if NODES_PER_ROW * seen * predictor.members.len() >= predictor.node_count() {
                // Not `get_or_init`: building runs other jobs of the pool, which may come here too.
                let _ = self.tables.set(Tables::new(predictor));
            }
        }
        self.tables.get()?.as_ref()
    }
}

/// It follows from the predictor, so it tells no two models apart.
impl PartialEq for Prepared {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Prepared").finish_non_exhaustive()
    }
}

/// The rows of one block, and the place for their answers.
struct Block<'a> {
    first: usize,
    outputs: &'a mut [f64],
    classes: &'a mut [usize],
}

/// Memory that a thread keeps from block to block.
#[derive(Default)]
struct Work {
    scores: Vec<f64>,
    scratch: Scratch,
}

impl<'a> Batch<'a> {
    pub fn new(schema: &'a Schema, predictor: &'a Predictor) -> Self {
        Self { schema, predictor, prepared: Arc::default() }
    }

    pub fn of(model: &'a Model) -> Self {
        Self::new(&model.schema, &model.predictor)
    }

    /// Keeps its tables in `prepared`, for later batches of the same predictor.
    pub fn sharing(self, prepared: &Arc<Prepared>) -> Self {
        Self { prepared: Arc::clone(prepared), ..self }
    }

    pub fn dataset(&self, data: &Dataset) -> Answers {
        self.cells(data.len(), |row, column| data.columns[column][row])
    }

    /// `cell(row, column)` is as in a [`Dataset`]: rounded, and derived columns included.
    pub fn cells(&self, rows: usize, cell: impl Fn(usize, ColumnId) -> f64 + Sync) -> Answers {
        self.in_blocks(rows, |tables, block, work| {
            let first = block.first;
            self.predict(tables, block, |row, column| cell(first + row, column), work);
        })
    }

    /// `input(row, column)` is as a caller supplies it to [`Schema::complete_row`].
    pub fn inputs(&self, rows: usize, input: impl Fn(usize, ColumnId) -> f64 + Sync) -> Answers {
        let Schema { float, columns, .. } = self.schema;
        let count = self.schema.inputs().len();
        if count == columns.len() {
            let has_markers = (0..count).any(|id| !self.schema.markers(id).is_empty());
            if !has_markers && columns.iter().all(|column| column.kind.level_count().is_none()) {
                // A call for each precision keeps the test out of the kernels.
                return match float {
                    Float::F32 => self.cells(rows, |row, id| Float::F32.round(input(row, id))),
                    Float::F64 => self.cells(rows, input),
                };
            }
            let admit: Vec<_> = (0..columns.len()).map(|id| self.schema.admit(id)).collect();
            return self.cells(rows, |row, id| admit[id](input(row, id)));
        }
        self.in_blocks(rows, |tables, block, work| {
            let (mut given, mut complete, mut cells) = (Vec::new(), Vec::new(), Vec::new());
            for row in block.first..block.first + block.classes.len() {
                given.clear();
                given.extend((0..count).map(|column| input(row, column)));
                self.schema.complete_row(&given, &mut complete);
                cells.extend_from_slice(&complete);
            }
            self.predict(tables, block, |row, column| cells[row * columns.len() + column], work);
        })
    }

    /// Each row's scores from only the members that `includes(member, row)`, and how many those are.
    /// Last come the sums of all the members, from the same pass.
    pub fn partial_scores(
        &self,
        data: &Dataset,
        includes: impl Fn(usize, usize) -> bool + Sync,
    ) -> (Vec<f64>, Vec<u32>, Vec<f64>) {
        let (predictor, width) = (self.predictor, self.predictor.base.len());
        let tables = self.prepared.tables(predictor, data.len());
        let (mut scores, mut counts) = (vec![0.0; data.len() * width], vec![0; data.len()]);
        let mut whole = scores.clone();
        let blocks = scores
            .par_chunks_mut(ROWS * width)
            .zip(counts.par_chunks_mut(ROWS))
            .zip(whole.par_chunks_mut(ROWS * width));
        blocks.enumerate().for_each_init(
            Scratch::default,
            |scratch, (number, ((scores, counts), whole))| {
                let (first, last, mut alone) = (number * ROWS, counts.len() - 1, vec![0.0; width]);
                let mut add = |member: usize, answers: &[u32; ROWS]| {
                    for (row, whole) in whole.chunks_exact_mut(width).enumerate() {
                        let known = tables
                            .filter(|_| answers[row] != UNSETTLED)
                            .map(|tables| tables.routes[member].value(answers[row]));
                        let (role, addend) =
                            known.map(|addend| (Role::Answer, addend)).unwrap_or_else(|| {
                                let Member { tree, role } = &predictor.members[member];
                                tree.answer(predictor.float, data.cells(first + row), &mut alone);
                                (*role, &alone)
                            });
                        predictor.add(role, addend, whole);
                        if includes(member, first + row) {
                            counts[row] += 1;
                            predictor.add(role, addend, &mut scores[row * width..][..width]);
                        }
                    }
                };
                let cell =
                    |row: usize, column: ColumnId| data.columns[column][first + row.min(last)];
                match tables {
                    Some(tables) => tables.route(cell, scratch, add),
                    None => (0..predictor.members.len())
                        .for_each(|member| add(member, &[UNSETTLED; ROWS])),
                }
            },
        );
        (scores, counts, whole)
    }

    fn in_blocks(
        &self,
        rows: usize,
        fill: impl Fn(Option<&Tables>, Block, &mut Work) + Sync,
    ) -> Answers {
        let tables = self.prepared.tables(self.predictor, rows);
        let width = self.schema.width();
        let (mut outputs, mut classes) = (vec![0.0; rows * width], vec![0; rows]);
        let blocks = outputs.par_chunks_mut(ROWS * width).zip(classes.par_chunks_mut(ROWS));
        blocks.enumerate().for_each_init(Work::default, |work, (number, (outputs, classes))| {
            fill(tables, Block { first: number * ROWS, outputs, classes }, work);
        });
        Answers { outputs, classes }
    }

    /// `cell` numbers the rows from the start of the block.
    fn predict(
        &self,
        tables: Option<&Tables>,
        block: Block,
        cell: impl Fn(usize, ColumnId) -> f64,
        work: &mut Work,
    ) {
        let (predictor, width, last) =
            (self.predictor, self.schema.width(), block.classes.len() - 1);
        let rows = block.outputs.chunks_exact_mut(width).zip(block.classes).enumerate();
        let alone = |row, output: &mut [f64]| predictor.predict(|column| cell(row, column), output);
        let Some(tables) = tables else {
            return rows.for_each(|(row, (output, class))| *class = alone(row, output));
        };
        // A short block is filled up with its last row.
        let padded = |row: usize, column| cell(row.min(last), column);

        if let Some(known) = &tables.conclusions {
            let mut answers = [UNSETTLED; ROWS];
            tables.route(padded, &mut work.scratch, |_, found| answers = *found);
            for (row, (output, class)) in rows {
                let Some(answer) = (answers[row] as usize).checked_sub(1) else {
                    *class = alone(row, output);
                    continue;
                };
                if let [number] = output {
                    *number = known.outputs[answer];
                } else {
                    *class = known.classes[answer];
                    output.copy_from_slice(&known.outputs[answer * width..][..width]);
                }
            }
            return;
        }

        let Work { scores, scratch } = work;
        tables.sum(predictor, padded, scratch, scores);
        let mut of_row = predictor.base.clone();
        for (row, (output, class)) in rows {
            of_row
                .iter_mut()
                .enumerate()
                .for_each(|(slot, score)| *score = scores[slot * ROWS + row]);
            *class = if of_row.iter().any(|score| score.is_nan()) {
                alone(row, output)
            } else {
                predictor.conclude(&of_row, output)
            };
        }
    }
}
