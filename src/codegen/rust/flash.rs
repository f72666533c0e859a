//! An upper bound on the flash that `predict` takes on a Cortex-M0, made without ARM tools.
//!
//! The bytes of a table are known exactly. Those of code are not, so each [`Piece`] of code has an
//! allowance. docs/internals/code-generation.md says how they were measured.

use std::collections::BTreeMap;

use crate::codegen::ir::graph::{Comparison, Graph, Question, Step};
use crate::codegen::ir::{
    Adds, BITS_PER_READ, Inputs, Lookup, Packed, Storage, Sums, TableCell, View, Whole,
    WholeVerdict,
};
use crate::data::{ColumnId, Integer, Schema};
use crate::expr::{Binary, Term, Unary};
use crate::model::Predictor;
use crate::plan::Form;
use crate::predict::leaf_answer;
use crate::support::Float;

/// The most bytes that `predict` takes when it is built with `opt-level = "s"`, with the library
/// routines that it calls and a caller that fills `Features`.
///
/// None where there is no guarantee: for selects, for a model that can spread a row over several
/// leaves, and for an ensemble that needs floats to add its trees or to choose its answer.
pub(crate) fn flash_bound(schema: &Schema, predictor: &Predictor, form: Form) -> Option<usize> {
    let FlashUse { data, pieces } = FlashUse::of(schema, predictor, form)?;
    Some(data + pieces.iter().map(|(piece, count)| piece.allowance() * count).sum::<usize>())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Piece {
    /// The entry, the exit, and the choice of the answer.
    Frame,
    /// Fetching a word of an input, and keeping it on the stack.
    InputWord,
    /// The extra cost of that, when it is beyond the reach of a short offset.
    FarWord,
    Marker,

    Walk,
    /// A word of a cell that is derived, or is wider than its input.
    WidenedWord,
    /// The function that reads bits, where it is not inlined.
    Reader,
    /// Looking a number up by the answer of a walk.
    Value,
    /// A node's field that the first read does not reach.
    ExtraRead,
    /// Thresholds of 64 bits.
    WideWalk,
    SetLookup,
    KeyFunction,
    KeyWord,
    TreeLoop,
    RowLoop,

    /// A comparison with a byte, and the answers that it leads to.
    ShortTest,
    LongTest,
    WideTest,
    /// One level in a list, or the test of a set of bits.
    LevelTest,
    /// Adding one tree's answer, and the test for a certain class.
    Addition,
    RowAddition,
    /// One class in the search for the greatest sum.
    ClassScan,

    Greatest,
    /// The library routine that clears the sums.
    ClearMemory,
    /// The library routines that copy an array.
    CopyMemory,
    FromFixed,
    /// The library routines for integers of 64 bits, and for division.
    IntegerLibrary,
    WholeOperation,
    FloatOperation,
    /// The library routines that compare floats.
    FloatComparisons,
    /// Those that convert, add, multiply and divide them.
    FloatArithmetic,
    /// Those for `%` and `log2`.
    FloatFunctions,
}

impl Piece {
    fn allowance(self) -> usize {
        match self {
            Self::Frame => 24,
            Self::InputWord => 8,
            Self::FarWord => 4,
            Self::Marker => 80,
            Self::Walk => 104,
            Self::WidenedWord => 20,
            Self::Reader => 52,
            Self::Value => 32,
            Self::ExtraRead => 32,
            Self::WideWalk => 24,
            Self::SetLookup => 56,
            Self::KeyFunction => 48,
            Self::KeyWord => 12,
            Self::TreeLoop => 128,
            Self::RowLoop => 48,
            Self::ShortTest => 14,
            Self::LongTest => 20,
            Self::WideTest => 44,
            Self::LevelTest => 8,
            Self::Addition => 32,
            Self::RowAddition => 14,
            Self::ClassScan => 16,
            Self::Greatest => 36,
            Self::ClearMemory => 176,
            Self::CopyMemory => 400,
            Self::FromFixed => 80,
            Self::IntegerLibrary => 1_200,
            Self::WholeOperation => 16,
            Self::FloatOperation => 96,
            Self::FloatComparisons => 400,
            Self::FloatArithmetic => 4_400,
            Self::FloatFunctions => 4_400,
        }
    }
}

/// What `predict` consists of.
#[derive(Default)]
pub(crate) struct FlashUse {
    /// The bytes of its constants.
    pub data: usize,
    pub pieces: BTreeMap<Piece, usize>,
}

impl FlashUse {
    pub fn of(schema: &Schema, predictor: &Predictor, form: Form) -> Option<Self> {
        let (inputs, mut used) = (Inputs::new(schema, predictor, View::Fields), Self::default());
        let is_packed = match form {
            Form::Selects => return None,
            Form::Branches => false,
            Form::Table => true,
        };
        used.add(Piece::Frame, 1);
        used.inputs(&inputs);
        match predictor.only_tree() {
            Some(_) if !(is_packed && super::single::is_summed(schema, predictor)) => {
                used.one_tree(&inputs, predictor, is_packed)?
            }
            _ => used.ensemble(&inputs, predictor, is_packed)?,
        }
        Some(used)
    }

    fn add(&mut self, piece: Piece, count: usize) {
        if count > 0 {
            *self.pieces.entry(piece).or_default() += count;
        }
    }

    /// Adds a piece that the program holds only once.
    fn link(&mut self, piece: Piece) {
        self.pieces.insert(piece, 1);
    }

    fn inputs(&mut self, inputs: &Inputs) {
        let schema = inputs.schema;
        let mut offset = 0;
        for column in 0..schema.inputs().len() {
            let size = size_of_column(inputs, column);
            offset += size;
            if inputs.is_read[column] {
                self.add(Piece::InputWord, size.div_ceil(4));
                self.add(
                    Piece::FarWord,
                    if offset > 32 * size.min(4) { size.div_ceil(4) } else { 0 },
                );
                self.add(Piece::Marker, schema.markers(column).len());
            }
        }
        let mut waiting: Vec<_> = inputs.derived().map(|(_, formula)| formula).collect();
        while let Some(term) = waiting.pop() {
            let (mut operations, mut is_product, mut is_function) = (1, false, false);
            match term {
                Term::Variable(_) | Term::Constant(_) => {}
                Term::Unary(operator, operand) => {
                    is_function = *operator == Unary::Log2;
                    waiting.push(operand);
                }
                Term::OneOf(operand, choices) => {
                    operations += choices.len();
                    waiting.push(operand);
                }
                Term::Binary(operator, left, right) => {
                    (is_product, is_function) =
                        (*operator == Binary::Multiply, *operator == Binary::Remainder);
                    waiting.extend([&**left, &**right]);
                }
            }
            match inputs.derived_integer {
                Some(integer) => {
                    let is_wide = integer == Integer::I64;
                    self.add(Piece::WholeOperation, operations * if is_wide { 2 } else { 1 });
                    if is_function || is_product && is_wide {
                        self.link(Piece::IntegerLibrary);
                    }
                }
                None => {
                    self.add(Piece::FloatOperation, operations);
                    self.link(Piece::FloatComparisons);
                    self.link(Piece::FloatArithmetic);
                    if is_function {
                        self.link(Piece::FloatFunctions);
                    }
                }
            }
        }
    }

    fn one_tree(&mut self, inputs: &Inputs, predictor: &Predictor, is_packed: bool) -> Option<()> {
        let (tree, has_classes) = (predictor.only_tree()?, inputs.schema.classes().is_some());
        let answer = |leaf| {
            let mut output = vec![0.0; tree.width()];
            let class = predictor.conclude(&leaf_answer(predictor.float, tree, leaf), &mut output);
            if has_classes { class as u64 } else { output[0].to_bits() }
        };
        let lookup = Lookup::new(inputs, tree, answer);
        if lookup.graph.can_be_unsettled() {
            return None;
        }
        if has_classes {
            self.classes(tree.width());
        }
        let answer_bytes = if has_classes { 0 } else { float_bytes(predictor.float) };
        if is_packed {
            let number = |found: usize| {
                if has_classes { answer(lookup.leaves[found]) as u32 } else { found as u32 }
            };
            self.data += answer_bytes * lookup.leaves.len();
            self.add(Piece::Value, usize::from(!has_classes));
            self.table(inputs, &Packed::of_graph(inputs, &lookup.graph, number));
        } else {
            // A large tree may find its leaf first, and then look its answer up.
            let leaves = Lookup::new(inputs, tree, |leaf| leaf);
            let finds_leaf = super::single::finds_leaf_first(&leaves, &lookup);
            self.data += tree.leaf_count() * (answer_bytes * 2 + if finds_leaf { 2 } else { 0 });
            self.branches(inputs, if finds_leaf { &leaves.graph } else { &lookup.graph });
        }
        Some(())
    }

    fn ensemble(&mut self, inputs: &Inputs, predictor: &Predictor, is_packed: bool) -> Option<()> {
        let mut sums = Sums::new(inputs, predictor);
        let whole = Whole::convert(&mut sums, inputs.schema, predictor)?;
        let (count, sum_bytes) = (sums.base.len(), integer_bytes(whole.sum_type()));
        match whole.verdict {
            WholeVerdict::Floats => return None,
            WholeVerdict::Cut { .. } => {}
            WholeVerdict::GreatestSum => {
                self.add(Piece::Greatest, 1);
                self.classes(count);
            }
            WholeVerdict::Number { unit } => {
                let is_wide = super::whole::fixed_type(&whole, unit) == Integer::I64;
                self.add(Piece::FromFixed, if is_wide { 2 } else { 1 });
                if is_wide {
                    self.link(Piece::IntegerLibrary);
                }
            }
        }
        if sums.base.iter().any(|&base| base != 0.0) {
            // Each first value is built and stored by instructions of its own.
            self.add(Piece::InputWord, count);
            self.add(Piece::FarWord, count);
        } else if count * sum_bytes > 8 {
            self.link(Piece::ClearMemory);
        }
        let has_rows = !sums.rows.is_empty();
        if is_packed {
            let packed = Packed::of_sums(inputs, &sums, true);
            self.data += packed.values.as_ref().map_or(0, |values| values.len() * sum_bytes);
            self.add(Piece::TreeLoop, usize::from(sums.addends.len() > 1));
            self.add(Piece::ExtraRead, usize::from(packed.trees.fields[1].width > 0));
            self.add(Piece::Value, usize::from(packed.values.is_some()));
            self.add(Piece::RowLoop, usize::from(has_rows));
            self.table(inputs, &packed);
            return Some(());
        }
        self.data += sums.rows.len() * count * sum_bytes;
        self.add(Piece::ClassScan, count);
        if count > 1 {
            self.link(Piece::ClearMemory);
        }
        if has_rows || sums.addends.len() > super::ensemble::MOST_TREES {
            self.link(Piece::CopyMemory);
        }
        for addend in &sums.addends {
            self.add(Piece::Addition, 1);
            self.add(Piece::RowAddition, if addend.adds == Adds::Row { count.min(32) } else { 0 });
            self.branches(inputs, &addend.lookup.graph);
        }
        Some(())
    }

    /// Many classes are listed in a constant.
    fn classes(&mut self, count: usize) {
        self.data += if count > super::link::MOST_MATCHED_CLASSES { 2 * count + 16 } else { 0 };
    }

    fn table(&mut self, inputs: &Inputs, packed: &Packed) {
        self.data += packed.bytes.len();
        self.add(Piece::Walk, 1);
        self.add(Piece::Reader, usize::from(!packed.is_read_once()));
        let fields =
            packed.nodes.fields.iter().filter(|field| field.offset + field.width > BITS_PER_READ);
        let reads: u32 = fields.map(|field| field.width.div_ceil(BITS_PER_READ)).sum();
        self.add(Piece::ExtraRead, reads as usize);
        self.add(
            Piece::WideWalk,
            usize::from(matches!(packed.cell_type, Integer::U32 | Integer::I64)),
        );
        self.add(Piece::SetLookup, usize::from(packed.first_level_cell() < packed.cells.len()));
        let cell_bytes = integer_bytes(packed.cell_type);
        for (position, &cell) in packed.cells.iter().enumerate() {
            let (TableCell::Integer(column)
            | TableCell::Centred(column)
            | TableCell::Level(column)
            | TableCell::Key { column, .. }) = cell;
            let words = cell_bytes.div_ceil(4);
            if let TableCell::Key { .. } = cell {
                self.link(Piece::KeyFunction);
                self.add(Piece::KeyWord, words);
            } else if column >= inputs.schema.inputs().len()
                || size_of_column(inputs, column) < cell_bytes
            {
                self.add(Piece::WidenedWord, words);
            }
            self.add(Piece::FarWord, if position * words >= 32 { words } else { 0 });
        }
    }

    fn branches(&mut self, inputs: &Inputs, graph: &Graph) {
        // A shared subtree may be written out wherever it is used.
        let mut visits = vec![0_usize; graph.steps.len()];
        visits[graph.root] = 1;
        for (id, step) in graph.steps.iter().enumerate().rev() {
            let (Step::Ask(question, next), times @ 1..) = (step, visits[id]) else { continue };
            next.iter()
                .for_each(|&next| visits[next] = visits[next].saturating_add(times).min(1 << 16));
            self.question(inputs, question, times);
        }
    }

    fn question(&mut self, inputs: &Inputs, question: &Question, times: usize) {
        let (column, threshold) = match *question {
            Question::Ranked { ref tests, .. } => {
                let checks = tests.iter().flat_map(|test| [&test.applies, &test.says]);
                return checks.for_each(|check| self.question(inputs, &check.question, times));
            }
            Question::Compare(Comparison { column, threshold, .. }) => (column, threshold),
            Question::Levels { column, ref arms } => {
                let count = inputs.schema.columns[column].kind.level_count().unwrap_or(0);
                self.add(
                    Piece::LevelTest,
                    times * arms.iter().map(|arm| arm.len().min(32) + 1).sum::<usize>(),
                );
                // A set of bits, or a table of jumps.
                self.data += times * arms.len() * (count / 8 + 1)
                    + if arms.len() > 1 { times * 2 * count.min(320) } else { 0 };
                (column, 0.0)
            }
        };
        let piece = match (inputs.storage(column), size_of_column(inputs, column)) {
            (Storage::Float, _) => {
                self.link(Piece::FloatComparisons);
                self.add(Piece::Marker, times * inputs.schema.markers(column).len());
                if inputs.schema.columns[column].kind.level_count().is_some() {
                    self.add(Piece::WideTest, 2 * times);
                }
                Piece::WideTest
            }
            (_, 8) => Piece::WideTest,
            _ if (0.0..255.0).contains(&threshold) => Piece::ShortTest,
            _ => Piece::LongTest,
        };
        self.add(piece, times);
    }
}

fn float_bytes(float: Float) -> usize {
    if float == Float::F32 { size_of::<f32>() } else { size_of::<f64>() }
}

fn integer_bytes(integer: Integer) -> usize {
    let (least, greatest) = integer.bounds();
    (greatest - least + 1).ilog2() as usize / 8
}

fn size_of_column(inputs: &Inputs, column: ColumnId) -> usize {
    match inputs.storage(column) {
        Storage::Float => float_bytes(inputs.schema.float),
        Storage::Integer(integer) | Storage::Truth(integer) => integer_bytes(integer),
        Storage::Bool => 1,
        Storage::Label if inputs.schema.columns[column].kind.level_count() < Some(256) => 1,
        Storage::Label => 2,
    }
}
