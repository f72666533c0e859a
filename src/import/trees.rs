//! Turns a file's numbered nodes into trees in preorder.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::refusal::{Outcome, ensure};
use crate::data::{Column, ColumnId, Task};
use crate::model::{Importance, Member, Missing, Node, Role, Split, Stats, Test, Tree};
use crate::support::Float;

/// A node as its file gives it.
pub(super) struct SourceNode {
    pub content: Content,
    /// Its training rows and their weight. Each is 0 if the file lacks it.
    pub rows: f64,
    pub weight: f64,
}

pub(super) enum Content {
    /// One number, or one for each class.
    Leaf(Vec<f64>),
    Split(SourceSplit),
}

pub(super) struct SourceSplit {
    pub column: ColumnId,
    pub question: Question,
    /// The answer for a missing value.
    pub if_missing: bool,
    /// The numbers of the nodes that each answer leads to.
    pub yes: usize,
    pub no: usize,
    /// How much the split lowered the training loss, or 0.
    pub gain: f64,
}

/// What a split asks of a known value.
pub(super) enum Question {
    /// The threshold may be infinite.
    AtMost(f64),
    AmongLevels(Vec<u32>),
    /// Every known value gets this answer.
    Always(bool),
}

impl Question {
    /// Whether a value of the given precision is at most `threshold`.
    pub fn at_most(threshold: f64, float: Float) -> Self {
        if threshold == f64::INFINITY {
            return Self::Always(true);
        }
        let (nearest, least) = match float {
            Float::F32 => (threshold as f32, f32::MIN.into()),
            Float::F64 => {
                return Self::AtMost(if threshold < f64::MIN { f64::MIN } else { threshold });
            }
        };
        let below = if f64::from(nearest) > threshold { nearest.next_down() } else { nearest };
        Self::AtMost(if below == f32::NEG_INFINITY { least } else { below.into() })
    }

    /// Whether a value of the given precision is less than `threshold`.
    pub fn less_than(threshold: f64, float: Float) -> Self {
        match threshold {
            f64::NEG_INFINITY => Self::Always(false),
            _ => Self::at_most(threshold.next_down(), float),
        }
    }
}

impl SourceSplit {
    /// Our split and its children; or the one child that every row reaches.
    fn lower(self) -> Result<(Split, [usize; 2]), usize> {
        let Self { column, question, if_missing, yes, no, .. } = self;
        let child = |answer| if answer { yes } else { no };
        let (test, first_answer) = match question {
            Question::Always(answer) if answer == if_missing => return Err(child(answer)),
            Question::Always(answer) => (Test::Cuts(Box::new([])), answer),
            Question::AtMost(threshold) => (Test::AtMost(threshold), true),
            Question::AmongLevels(mut levels) => {
                levels.sort_unstable();
                levels.dedup();
                let levels = levels.into_iter().map(|level| (level, 0)).collect();
                (Test::Groups { levels, other: Some(1) }, true)
            }
        };
        let missing = Missing::Branch((if_missing != first_answer).into());
        Ok((Split { column, test, missing, branches: 2 }, [first_answer, !first_answer].map(child)))
    }
}

/// Collects the trees of one file.
pub(super) struct Builder {
    pub members: Vec<Member>,
    gains: BTreeMap<ColumnId, f64>,
    /// How many more numbers the trees may hold. A file can name one long list from many nodes,
    /// which would otherwise let a small file fill the memory.
    numbers_left: usize,
}

impl Builder {
    pub fn for_file_of(bytes: usize) -> Self {
        const NUMBERS_PER_BYTE: usize = 16;
        let numbers_left = bytes.saturating_mul(NUMBERS_PER_BYTE);
        Self { members: Vec::new(), gains: BTreeMap::new(), numbers_left }
    }

    /// Adds the tree whose nodes `read` gives by number. Each leaf has `width` numbers, which are
    /// class probabilities if there are several.
    pub fn add(
        &mut self,
        role: Role,
        width: usize,
        root: usize,
        mut read: impl FnMut(usize) -> Outcome<SourceNode>,
    ) -> Outcome<()> {
        let (mut nodes, mut outputs) = (Vec::new(), Vec::new());
        let (mut waiting, mut seen) = (vec![root], FxHashSet::default());
        while let Some(number) = waiting.pop() {
            ensure!(seen.insert(number), "node {number} is reached twice, so this is not a tree");
            let SourceNode { content, rows, weight } = read(number)?;
            self.spend(width)?;
            let split = match content {
                Content::Leaf(values) => {
                    let are_finite = values.iter().all(|value| value.is_finite());
                    ensure!(are_finite, "a leaf's value is not a finite number");
                    outputs.extend(values);
                    None
                }
                Content::Split(source) => {
                    if let Question::AmongLevels(levels) = &source.question {
                        self.spend(levels.len())?;
                    }
                    *self.gains.entry(source.column).or_default() += source.gain.max(0.0);
                    match source.lower() {
                        Ok((split, [first, second])) => {
                            waiting.extend([second, first]);
                            outputs.resize(outputs.len() + width, 0.0);
                            Some(split)
                        }
                        Err(only_child) => {
                            waiting.push(only_child);
                            continue;
                        }
                    }
                }
            };
            nodes.push(Node { stats: Stats { rows, weight, ..Stats::default() }, split });
        }
        self.members.push(Member { tree: tree(nodes, outputs), role });
        Ok(())
    }

    fn spend(&mut self, numbers: usize) -> Outcome<()> {
        ensure!(numbers <= self.numbers_left, "the trees are far larger than their file");
        self.numbers_left -= numbers;
        Ok(())
    }

    /// Each column's share of the gain. Empty if the file records none.
    pub fn importance(&self, columns: &[Column]) -> Vec<Importance> {
        let total: f64 = self.gains.values().sum();
        if !total.is_normal() {
            return Vec::new();
        }
        let of_column = |(id, column): (ColumnId, &Column)| Importance {
            feature: column.name.clone(),
            impurity: self.gains.get(&id).map_or(0.0, |gain| gain / total),
            permutation: None,
        };
        columns.iter().enumerate().map(of_column).collect()
    }
}

/// The tree whose leaves answer `outputs`. It keeps its statistics only if they are all usable.
fn tree(mut nodes: Vec<Node>, outputs: Vec<f64>) -> Tree {
    let task = if outputs.len() > nodes.len() { Task::Classification } else { Task::Regression };
    let stats: Vec<_> = nodes.iter_mut().map(|node| std::mem::take(&mut node.stats)).collect();
    let mut tree = Tree::new(task, nodes, vec![0.0; outputs.len()]);
    tree.outputs_mut().copy_from_slice(&outputs);
    tree.with_counts(&stats).unwrap_or(tree)
}
