//! A layout's tables as constants, and the statements that send a block of rows through them.

use std::fmt::Debug;

use crate::codegen::rust::ensemble::ADD;
use crate::codegen::rust::scope::Module;
use crate::codegen::rust::text::{float_array, indented, table};
use crate::predict::{Layout, Routes, Sliced, Walk, scores_of};

/// The most numbers in one table, since rustc reads them all in every build.
const MOST_NUMBERS: usize = 600_000;

const WALK_KERNEL: &str = include_str!("../../../predict/kernels/walk.rs");
const SLICED_KERNEL: &str = include_str!("../../../predict/kernels/sliced.rs");

const WALK: &str = "\
if has_gaps {
    kernel::walk::<true>(NODES, start, read, &mut answers)?;
} else {
    kernel::walk::<false>(NODES, start, read, &mut answers)?;
}
";

const ADD_WALKED: &str = "\
let values = VALUES.get(first..)?;
for (scores, &answer) in scores.iter_mut().zip(&answers) {
    super::add(scores.get_mut(slot..)?.first_chunk_mut()?, values.get(answer as usize)?);
}
";

const SLICE: &str = "\
let _ = has_gaps;
kernel::slice(COLUMNS, BOUNDS, SUMS, read, &mut masks)?;
let mut forks = &FORKS[..];
for &(ref widths, first, slot) in TREES {
    kernel::route(widths, &mut forks, &masks, &mut reach, &mut paths)?;
    let values = VALUES.get(first..)?.first_chunk::<256>()?;
    for (scores, &path) in scores.iter_mut().zip(&paths) {
        super::add(scores.get_mut(slot..)?.first_chunk_mut()?, &values[usize::from(path)]);
    }
}
";

pub(super) struct Code {
    pub kernel: &'static str,
    /// The statements before the first block, and those that answer one.
    pub before: String,
    pub each_block: String,
    pub constants: String,
}

pub(super) struct Tables<'a> {
    module: &'a Module<'a>,
    routes: &'a [Routes],
    is_one_tree: bool,
    /// How many numbers an answer has.
    width: usize,
}

fn literals(items: &[impl Debug]) -> Vec<String> {
    items.iter().map(|item| format!("{item:?}")).collect()
}

impl<'a> Tables<'a> {
    /// None if the members' answers differ in width.
    pub fn new(module: &'a Module, routes: &'a [Routes], is_one_tree: bool) -> Option<Self> {
        let predictor = &module.model.predictor;
        let mut widths = predictor.members.iter().map(|member| scores_of(predictor, member.role).1);
        let width = widths.next().filter(|&first| widths.all(|width| width == first))?;
        Some(Self { module, routes, is_one_tree, width: if is_one_tree { 1 } else { width } })
    }

    /// None if the tables are too large.
    pub fn code(&self, layout: &Layout) -> Option<Code> {
        match layout {
            Layout::Walk(walk) if 4 * walk.nodes.len() <= MOST_NUMBERS => self.walk(walk),
            Layout::Sliced(sliced)
                if 3 * (sliced.sums.len() + sliced.forks.len()) <= MOST_NUMBERS =>
            {
                self.sliced(sliced)
            }
            _ => None,
        }
    }

    fn walk(&self, walk: &Walk) -> Option<Code> {
        let (each_block, values) = if self.is_one_tree {
            let finish = self.finish("answers", "*VALUES.get(*found as usize)?", "*found == 0");
            (format!("let start = {:?};\n{WALK}{finish}", walk.starts[0]), self.answers())
        } else {
            let all = |routes: &Routes| (0..=(routes.values.len() / self.width) as u32).collect();
            let answers: Vec<_> = self.routes.iter().map(all).collect();
            let each_tree = indented(&[WALK, ADD_WALKED].concat());
            (
                self.sum(&format!("for &(start, first, slot) in TREES {{\n{each_tree}}}\n")),
                self.addends(&walk.starts, "(u32, u32)", &answers, 0)?,
            )
        };
        let constants = [values, table("NODES", "kernel::Node", &literals(&walk.nodes))].join("\n");
        let before = "let mut answers = [0; ROWS];\n".to_owned();
        Some(Code { kernel: WALK_KERNEL, before, each_block, constants })
    }

    fn sliced(&self, sliced: &Sliced) -> Option<Code> {
        let constants = [
            // With the padding, any byte is an index of a tree's values.
            self.addends(&sliced.widths, "[u8; kernel::DEEPEST]", &sliced.answers, 255)?,
            table("COLUMNS", "(u16, u16)", &literals(&sliced.columns)),
            table("BOUNDS", "Key", &sliced.bounds),
            table("SUMS", "(u16, u16)", &literals(&sliced.sums)),
            table("FORKS", "kernel::Fork", &literals(&sliced.forks)),
        ];
        let before = format!(
            "let mut masks = [kernel::EMPTY; {}];
let mut reach: kernel::Reach = [kernel::EMPTY; 2 << kernel::DEEPEST];
let mut paths = [0; ROWS];
",
            sliced.masks
        );
        let (each_block, constants) = (self.sum(SLICE), constants.join("\n"));
        Some(Code { kernel: SLICED_KERNEL, before, each_block, constants })
    }

    /// Surrounds the statements in which `trees` add to `scores`.
    fn sum(&self, trees: &str) -> String {
        self.module.need(ADD);
        let base = &self.module.model.predictor.base;
        let (count, base) = (base.len(), float_array(self.module.float(), base));
        let is_unsettled = "found.iter().any(|score| score.is_nan())";
        let finish = self.finish("scores", "super::conclude(found)", is_unsettled);
        format!("let mut scores: [[Cell; {count}]; ROWS] = [{base}; ROWS];\n{trees}{finish}")
    }

    /// The loop that turns what was `found` for each row into its answer.
    fn finish(&self, results: &str, answer: &str, is_unsettled: &str) -> String {
        let answer = match self.routes.iter().any(Routes::can_be_unsettled) {
            true => format!("if {is_unsettled} {{ super::predict_row(row) }} else {{ {answer} }}"),
            false => answer.to_owned(),
        };
        let row = if self.routes.iter().any(Routes::can_be_unsettled) { "row" } else { "_" };
        format!(
            "for (({row}, answer), found) in rows.iter().zip(out).zip(&{results}) {{
    *answer = {answer};
}}
"
        )
    }

    /// `VALUES` for one tree. The first entry stands for unsettled rows, and is never read.
    fn answers(&self) -> String {
        let spell = |&value: &f64| match &self.module.names.class {
            Some(names) => format!("Answer::{}", names.variants[value as usize]),
            None => self.module.literal(value),
        };
        let values = &self.routes[0].values;
        table("VALUES", "Answer", &values[..1].iter().chain(values).map(spell).collect::<Vec<_>>())
    }

    /// `TREES`, and `VALUES` with what each tree adds for each of its `answers`.
    fn addends(
        &self,
        shapes: &[impl Debug],
        shape_type: &str,
        answers: &[Vec<u32>],
        padding: usize,
    ) -> Option<String> {
        let (predictor, width) = (&self.module.model.predictor, self.width);
        if answers.iter().map(|answers| answers.len() * width).sum::<usize>() > MOST_NUMBERS {
            return None;
        }
        let (mut trees, mut values) = (Vec::new(), Vec::new());
        for (tree, member) in predictor.members.iter().enumerate() {
            trees.push((&shapes[tree], values.len(), scores_of(predictor, member.role).0));
            values.extend(answers[tree].iter().map(|&answer| {
                let addend = self.routes[tree].value(answer, width);
                addend.map_or("NONE".to_owned(), |addend| float_array(predictor.float, addend))
            }));
        }
        values.resize(values.len() + padding, "NONE".to_owned());
        Some(format!(
            "/// Marks a row that needs a blend or a surrogate, and fills the entries that none reads.
const NONE: [Cell; {width}] = [Cell::NAN; {width}];

/// Each tree's shape, its first entry in `VALUES`, and the first score that it adds to.
{}
{}",
            table("TREES", &format!("({shape_type}, usize, usize)"), &literals(&trees)),
            table("VALUES", &format!("[Cell; {width}]"), &values),
        ))
    }
}
