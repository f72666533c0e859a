//! A layout's tables as constants, and the statements that send a block of rows through them.

use std::fmt::Debug;

use crate::codegen::rust::ensemble::ADD;
use crate::codegen::rust::scope::Module;
use crate::codegen::rust::text::{float_array, indented, table};
use crate::predict::{Layout, Routes, Sliced, UNSETTLED, Walk};

/// The most numbers in one table, since rustc reads them all in every build.
const MOST_NUMBERS: usize = 600_000;

/// A module's name and source.
type Kernel = (&'static str, &'static str);
const WALK_KERNEL: Kernel = ("walk", include_str!("../../../predict/kernels/walk.rs"));
const MASKS_KERNEL: Kernel = ("masks", include_str!("../../../predict/kernels/masks.rs"));
const SLICED_KERNEL: Kernel = ("sliced", include_str!("../../../predict/kernels/sliced.rs"));
const SUM_KERNEL: Kernel = ("sum", include_str!("../../../predict/kernels/sum.rs"));

const WALK: &str = "\
if has_missing {
    walk::walk::<true>(NODES, start, read, &mut answers)?;
} else {
    walk::walk::<false>(NODES, start, read, &mut answers)?;
}
";

const ADD_WALKED: &str = "\
let values = VALUES.get(first..)?;
for (scores, &answer) in scores.iter_mut().zip(&answers) {
    super::add(scores.get_mut(slot..)?.first_chunk_mut()?, values.get(answer as usize)?);
}
";

const SLICED_TABLES: &str = "\
let tables = sliced::Tables {
    stages: STAGES,
    columns: COLUMNS,
    bounds: BOUNDS,
    sets: SETS,
    groups: GROUP_SIZES,
    trees: FORK_COUNTS,
    forks: FORKS,
};
";

const SLICE_ONE_TREE: &str = "\
let mut answers = [0; ROWS];
sliced::run(tables, read, &mut masks, |_, leaves| {
    answers = leaves[0];
    Some(())
})?;
";

const SLICE_AND_ADD: &str = "\
sliced::run(tables, read, &mut masks, |group, leaves| {
    let (starts, slot) = GROUPS.get(group)?;
    sum::add(VALUES, starts, leaves, scores.get_mut(*slot)?)
})?;
";

pub(super) struct Code {
    pub kernels: Vec<Kernel>,
    /// The statements before the first block, and those that answer one.
    pub before: String,
    pub each_block: String,
    pub constants: String,
}

pub(super) struct Tables<'a> {
    pub module: &'a Module<'a>,
    pub routes: &'a [Routes],
    pub is_one_tree: bool,
}

fn literals(items: &[impl Debug]) -> Vec<String> {
    items.iter().map(|item| format!("{item:?}")).collect()
}

impl Tables<'_> {
    /// None if the tables are too large.
    pub fn code(&self, layout: &Layout) -> Option<Code> {
        let values: usize = self.routes.iter().map(|tree| tree.values.len()).sum();
        let numbers = match layout {
            Layout::Walk(walk) => values.max(4 * walk.nodes.len()),
            Layout::Sliced(sliced) => {
                (sliced.forks.len() * self.routes[0].width.max(3)).max(sliced.sets.len())
            }
        };
        (numbers <= MOST_NUMBERS).then(|| match layout {
            Layout::Walk(walk) => self.walk(walk),
            Layout::Sliced(sliced) => self.sliced(sliced),
        })
    }

    fn walk(&self, walk: &Walk) -> Code {
        let all_answers = |tree: &Routes| 0..(tree.values.len() / tree.width) as u32;
        let (each_block, values) = if self.is_one_tree {
            let finish =
                self.finish("&answers", "", "*VALUES.get(*found as usize)?", "*found == 0");
            let values = self.answers(all_answers(&self.routes[0]));
            (format!("let start = {:?};\n{WALK}{finish}", walk.starts[0]), values)
        } else {
            self.module.need(ADD);
            let (mut trees, mut values) = (Vec::new(), Vec::new());
            for (tree, start) in self.routes.iter().zip(&walk.starts) {
                trees.push((start, values.len(), tree.first_score));
                values.extend(all_answers(tree).map(|answer| self.addend(tree, answer)));
            }
            let trees = table("TREES", "((u32, u32), usize, usize)", &literals(&trees));
            let base = &self.module.model.predictor.base;
            let each_block = format!(
                "let mut scores: [[keys::Cell; {}]; ROWS] = [{}; ROWS];
for &(start, first, slot) in TREES {{\n{}}}\n{}",
                base.len(),
                float_array(self.module.float(), base),
                indented(&[WALK, ADD_WALKED].concat()),
                self.conclude("&scores", ""),
            );
            let about =
                "/// Each tree's root and steps, its first entry in `VALUES`, and its first score.";
            (each_block, format!("{about}\n{trees}\n{}", self.addends(&values)))
        };
        let constants = [values, table("NODES", "walk::Node", &literals(&walk.nodes))].join("\n");
        let before = "let mut answers = [0; ROWS];\n".to_owned();
        Code { kernels: vec![WALK_KERNEL], before, each_block, constants }
    }

    fn sliced(&self, sliced: &Sliced) -> Code {
        let mut kernels = vec![MASKS_KERNEL, SLICED_KERNEL];
        let (each_block, values) = if self.is_one_tree {
            let leaf = "let found = VALUES.get(usize::from(answers[usize::from(*found)]))?;";
            let is_unsettled =
                "UNSETTLED.get(usize::from(answers[usize::from(*position)])) == Some(&true)";
            let finish = match self.can_be_unsettled() {
                true => self.finish(
                    "&sliced::POSITIONS",
                    &format!("let position = found;\n    {leaf}"),
                    "*found",
                    is_unsettled,
                ),
                false => self.finish("&sliced::POSITIONS", leaf, "*found", ""),
            };
            let answers = &sliced.answers[0];
            let mut values = self.answers(answers.iter().copied());
            if self.can_be_unsettled() {
                let flags: Vec<_> = answers.iter().map(|&answer| answer == UNSETTLED).collect();
                values += &format!("\n{}", table("UNSETTLED", "bool", &flags));
            }
            (format!("{SLICE_ONE_TREE}{finish}"), values)
        } else {
            kernels.push(SUM_KERNEL);
            self.sliced_sum(sliced)
        };
        let bounds: Vec<_> = sliced.bounds.iter().map(|&it| self.module.literal(it)).collect();
        let constants = [
            values,
            table("STAGES", "(usize, usize)", &literals(&sliced.stages)),
            table("COLUMNS", "masks::Column", &literals(&sliced.columns)),
            table("BOUNDS", "keys::Cell", &bounds),
            table("SETS", "keys::Key", &sliced.sets),
            table("GROUP_SIZES", "u8", &sliced.group_sizes),
            table("FORK_COUNTS", "u8", &sliced.fork_counts),
            table("FORKS", "sliced::Fork", &literals(&sliced.forks)),
        ];
        let before = format!("{SLICED_TABLES}let mut masks = [masks::EMPTY; {}];\n", sliced.masks);
        Code { kernels, before, each_block, constants: constants.join("\n") }
    }

    /// The statements for a block of an ensemble, and the tables of what its trees add.
    fn sliced_sum(&self, sliced: &Sliced) -> (String, String) {
        let (float, width) = (self.module.float(), self.routes[0].width);
        let addend = |tree: usize, answer| self.addend(&self.routes[tree], answer);
        // Adding -0.0 changes no number, not even -0.0.
        let (values, starts) = sliced.addends(addend, format!("[-0.0; {width}]"));
        let slots = sliced.groups.iter().map(|trees| self.routes[trees[0]].first_score);
        let groups: Vec<_> = starts.into_iter().zip(slots).collect();
        let groups = table("GROUPS", "([usize; sliced::GROUP], usize)", &literals(&groups));
        let about =
            "/// Where each tree of a group starts in `VALUES`, and the scores that it adds to.";

        // Trees add either to one score each or to all of them.
        let base = &self.module.model.predictor.base;
        let parts: Vec<_> = base.chunks(width).map(|part| float_array(float, part)).collect();
        let found = match parts.len() {
            1 => "let found = &scores[0][usize::from(*found)];",
            _ => "let found = &scores.each_ref().map(|scores| scores[usize::from(*found)][0]);",
        };
        let each_block = format!(
            "let base: [[keys::Cell; {width}]; {}] = [{}];
let mut scores = base.map(|base| [base; ROWS]);\n{SLICE_AND_ADD}{}",
            parts.len(),
            parts.join(", "),
            self.conclude("&sliced::POSITIONS", found),
        );
        (each_block, format!("{about}\n{groups}\n{}", self.addends(&values)))
    }

    fn can_be_unsettled(&self) -> bool {
        self.routes.iter().any(Routes::can_be_unsettled)
    }

    /// The loop that turns each row's scores into its answer.
    fn conclude(&self, results: &str, prepare: &str) -> String {
        let is_unsettled = "found.iter().any(|score| score.is_nan())";
        self.finish(results, prepare, "super::conclude(found)", is_unsettled)
    }

    /// The loop that gives each row its `answer`, from what is `found` for it among `results`.
    fn finish(&self, results: &str, prepare: &str, answer: &str, is_unsettled: &str) -> String {
        let prepare = if prepare.is_empty() { String::new() } else { format!("    {prepare}\n") };
        let (head, answer) = match self.can_be_unsettled() {
            true => (
                "((row, answer), found) in rows.iter().zip(out)",
                format!("if {is_unsettled} {{ super::predict_row(row) }} else {{ {answer} }}"),
            ),
            false => ("(answer, found) in out.iter_mut()", answer.to_owned()),
        };
        format!("for {head}.zip({results}) {{\n{prepare}    *answer = {answer};\n}}\n")
    }

    /// `VALUES` for one tree. An unsettled row's entry is never used.
    fn answers(&self, answers: impl Iterator<Item = u32>) -> String {
        let spell = |answer: u32| {
            let value = self.routes[0].value(answer.max(1))[0];
            match &self.module.names.class {
                Some(names) => format!("Answer::{}", names.variants[value as usize]),
                None => self.module.literal(value),
            }
        };
        table("VALUES", "Answer", &answers.map(spell).collect::<Vec<_>>())
    }

    /// What an answer adds to the scores. NaN marks a row that needs a blend or a surrogate.
    fn addend(&self, tree: &Routes, answer: u32) -> String {
        match answer {
            UNSETTLED => format!("[keys::Cell::NAN; {}]", tree.width),
            _ => float_array(self.module.float(), tree.value(answer)),
        }
    }

    fn addends(&self, values: &[String]) -> String {
        table("VALUES", &format!("[keys::Cell; {}]", self.routes[0].width), values)
    }
}
