//! `predict_batch`: the kernels of [`crate::model::batch`], with their tables as constants.

use super::ensemble::ADD;
use super::scope::Scope;
use super::text::{array, float_array, indented, put, table};
use crate::data::ColumnId;
use crate::expr::Float;
use crate::model::Tree;
use crate::model::batch::kernels::keys::ROWS;
use crate::model::batch::kernels::sliced::{Mask, Reach};
use crate::model::batch::{Layout, Reading, Routes, Sliced, Walk, addends, leaf_answer, scores_of};

/// The most stack that a batch may take, in bytes, and the most of that for a block's keys.
const MOST_STACK: usize = 384 << 10;
const MOST_KEY_BYTES: usize = 96 << 10;
/// The most numbers that the tables may hold, since rustc reads them all in every build.
const MOST_NUMBERS: usize = 600_000;
/// Smaller targets loop over the rows, which takes neither stack nor tables.
const LARGE_TARGET: &str = r#"#[cfg(all(target_pointer_width = "64", any(unix, windows)))]"#;

const KEYS: &str = include_str!("../model/batch/kernels/keys.rs");
const WALK: &str = include_str!("../model/batch/kernels/walk.rs");
const SLICED: &str = include_str!("../model/batch/kernels/sliced.rs");

/// Writes `predict_batch` to `out`, and what it calls to `items`.
pub(super) fn write(out: &mut String, items: &mut String, scope: &Scope, tree: Option<&Tree>) {
    let (row, answer) = (scope.module.row_type(), scope.module.answer_type());
    let mut fast_path = String::new();
    if let Some(code) = Blocks::new(scope, tree).code() {
        put!(
            fast_path,
            "    {LARGE_TARGET}\n    let (rows, out) = batch::whole_blocks(rows, out);"
        );
        put!(items, "{LARGE_TARGET}\n#[allow(unused)]\nmod batch {{\n{}}}\n", indented(&code));
    }
    put!(
        out,
        "/// Gives each row the answer that [`predict_row`] would, in less time.
///
/// # Panics
///
/// If the slices differ in length.
#[inline]
#[track_caller]
pub fn predict_batch(rows: &[{row}], out: &mut [{answer}]) {{
    assert!(rows.len() == out.len(), \"`rows` and `out` differ in length\");
{fast_path}    for (row, answer) in rows.iter().zip(out) {{
        *answer = predict_row(row);
    }}
}}
"
    );
}

/// How a block's cells become keys.
#[derive(PartialEq)]
enum Keys {
    /// All of them in one pass, which vectorises.
    Whole,
    /// Those that the trees read, with levels checked and formulas applied.
    Gathered,
    /// Each when it is asked for: the rows are wide.
    OnDemand,
}

struct Blocks<'a> {
    scope: &'a Scope<'a>,
    is_one_tree: bool,
    routes: Vec<Routes>,
    keys: Keys,
    /// The columns, as the tables number them.
    columns: Vec<ColumnId>,
    cell_bytes: usize,
}

impl<'a> Blocks<'a> {
    fn new(scope: &'a Scope, tree: Option<&Tree>) -> Self {
        let (schema, predictor) = (scope.module.schema, &scope.module.model.predictor);
        let routes = match tree {
            None => addends(predictor),
            Some(tree) => vec![Routes::new(tree, |leaf| {
                let answer = leaf_answer(schema.float, tree, leaf);
                schema
                    .classes()
                    .map(|_| vec![predictor.loss.decide(&answer) as f64])
                    .unwrap_or(answer)
            })],
        };
        let (read, inputs) = (Routes::columns(&routes), schema.inputs().len());
        let is_plain =
            read.iter().all(|&id| id < inputs && schema.columns[id].kind.level_count().is_none());
        let cell_bytes = if schema.float == Float::F32 { 4 } else { 8 };
        let keys = match is_plain {
            true if inputs * cell_bytes * ROWS <= MOST_KEY_BYTES
                && inputs <= 16 * Routes::reads(&routes) =>
            {
                Keys::Whole
            }
            true => Keys::OnDemand,
            false => Keys::Gathered,
        };
        let columns = if keys == Keys::Gathered { read } else { (0..inputs).collect() };
        Self { scope, is_one_tree: tree.is_some(), routes, keys, columns, cell_bytes }
    }

    /// The body of `mod batch`. There is none if that would take too much, or gain nothing.
    fn code(&self) -> Option<String> {
        let (module, predictor) = (self.scope.module, &self.scope.module.model.predictor);
        let mut widths = predictor.members.iter().map(|member| scores_of(predictor, member.role).1);
        let width = if self.is_one_tree {
            1
        } else {
            widths.next().filter(|&first| widths.all(|w| w == first))?
        };
        let kept_keys = if self.keys == Keys::OnDemand { 0 } else { self.columns.len() };
        let kept_scores = if self.is_one_tree { 0 } else { predictor.base.len() };
        let spare = MOST_STACK
            .checked_sub((kept_keys + kept_scores) * self.cell_bytes * ROWS + size_of::<Reach>())?;
        let most_masks = if self.is_one_tree { 0 } else { spare / size_of::<Mask>() };
        if Routes::reads(&self.routes) == 0 {
            return None;
        }
        let layout = Layout::new(
            &self.routes,
            Reading { float: module.float(), columns: &self.columns },
            most_masks,
        )?;
        let part = match &layout {
            Layout::Walk(walk) => self.walk(walk, width)?,
            Layout::Sliced(sliced) => self.sliced(sliced, width)?,
        };

        let (float, bits) = (module.float_type(), 8 * self.cell_bytes);
        let (row, answer) = (module.row_type(), module.answer_type());
        let answer = if module.names.class.is_some() {
            format!("super::{answer}")
        } else {
            answer.to_owned()
        };
        let (keep_keys, make_keys) = self.key_code();
        let (start, finish) = self.score_code();
        let Part { kernel, scratch, route, tables } = part;
        let (start, make_keys, route) = (
            indented(&indented(&start)),
            indented(&indented(&make_keys)),
            indented(&indented(&route)),
        );
        let (scratch, finish) = (indented(&(keep_keys + &scratch)), indented(&indented(&finish)));
        Some(format!(
            "use keys::{{ROWS, key}};

type Cell = {float};
type Key = u{bits};
type Row = {row};
type Answer = {answer};

/// Answers the rows that fill a block or a good part of one, and returns the others.
#[inline]
pub(super) fn whole_blocks<'a, 'b>(rows: &'a [Row], out: &'b mut [Answer]) -> (&'a [Row], &'b mut [Answer]) {{
    let left = rows.len() % ROWS;
    let mut count = if left < ROWS / 4 {{ rows.len() - left }} else {{ rows.len() }};
    if count == 0 || rows.get(..count).and_then(|rows| blocks(rows.chunks(ROWS), out)).is_none() {{
        count = 0;
    }}
    (rows.get(count..).unwrap_or_default(), out.get_mut(count..).unwrap_or_default())
}}

// Not inlined, since its frame is large. Generic, so that it is compiled only if it is called.
#[inline(never)]
fn blocks<'a>(blocks: impl Iterator<Item = &'a [Row]>, out: &mut [Answer]) -> Option<()> {{
{scratch}    for (rows, out) in blocks.zip(out.chunks_mut(ROWS)) {{
{make_keys}{start}{route}{finish}    }}
    Some(())
}}

mod keys {{
{}}}

mod kernel {{
{}}}

{tables}",
            indented(KEYS),
            indented(kernel),
        ))
    }

    /// What is kept between blocks, and the statements that define `read` and `has_gaps`.
    fn key_code(&self) -> (String, String) {
        let (scope, width) = (self.scope, self.columns.len());
        let cells = match self.keys {
            Keys::OnDemand => {
                let read = "let read = |row: usize, column: usize| Some(key(*rows.get(row).or(rows.last())?.get(column)?));";
                return (String::new(), format!("{read}\nlet has_gaps = true;\n"));
            }
            Keys::Whole => "rows.as_flattened().iter().copied()".to_owned(),
            Keys::Gathered => {
                let inputs = scope.module.schema.inputs().len();
                let cell =
                    |&id: &ColumnId| if id < inputs { scope.cell(id) } else { scope.place(id) };
                let derive = if self.columns.iter().all(|&id| id < inputs) {
                    ""
                } else {
                    "    let derived = super::derive_row(x);\n"
                };
                format!(
                    "rows.iter().flat_map(|x| {{\n    use super::*;\n{derive}    {}\n}})",
                    array(self.columns.iter().map(cell), 1)
                )
            }
        };
        let make = format!(
            "let mut has_gaps = false;
for (slot, cell) in keys.iter_mut().zip({cells}) {{
    *slot = key(cell);
    has_gaps |= cell.is_nan();
}}
let read = |row: usize, column: usize| keys.get(row * {width} + column).copied();
"
        );
        (format!("let mut keys: [Key; ROWS * {width}] = [0; ROWS * {width}];\n"), make)
    }

    /// The statements before and after the trees.
    fn score_code(&self) -> (String, String) {
        let module = self.scope.module;
        let (start, results, value, unsettled) = if self.is_one_tree {
            (String::new(), "answers", "*VALUES.get(*found as usize)?", "*found == 0")
        } else {
            module.need(ADD);
            let base = float_array(module.float(), &module.model.predictor.base);
            let unsettled = "found.iter().any(|score| score.is_nan())";
            (
                format!(
                    "let mut scores: [[Cell; {}]; ROWS] = [{base}; ROWS];\n",
                    module.model.predictor.base.len()
                ),
                "scores",
                "super::conclude(found)",
                unsettled,
            )
        };
        let value = match self.routes.iter().any(Routes::can_be_unsettled) {
            true => format!("if {unsettled} {{ super::predict_row(row) }} else {{ {value} }}"),
            false => value.to_owned(),
        };
        (
            start,
            format!(
                "for ((row, answer), found) in rows.iter().zip(out).zip(&{results}) {{\n    *answer = {value};\n}}\n"
            ),
        )
    }

    /// What a tree adds for an answer. NaN marks an unsettled row.
    fn addend(&self, tree: &Routes, answer: u32, width: usize) -> String {
        match tree.values.chunks(width).nth((answer as usize).wrapping_sub(1)) {
            Some(values) => float_array(self.scope.module.float(), values),
            None => "UNSETTLED".to_owned(),
        }
    }

    /// `VALUES`, and `TREES`, which has each tree's `shape`, its first value and its first score.
    fn ensemble_tables(
        &self,
        trees: Vec<(String, Vec<u32>)>,
        shape: &str,
        width: usize,
        padding: usize,
    ) -> Option<String> {
        let predictor = &self.scope.module.model.predictor;
        if trees.iter().map(|tree| tree.1.len() * width).sum::<usize>() > MOST_NUMBERS {
            return None;
        }
        let (mut values, mut entries) = (Vec::new(), Vec::new());
        for (((shape, answers), routes), member) in
            trees.iter().zip(&self.routes).zip(&predictor.members)
        {
            entries.push(format!(
                "({shape}, {}, {})",
                values.len(),
                scores_of(predictor, member.role).0
            ));
            values.extend(answers.iter().map(|&answer| self.addend(routes, answer, width)));
        }
        values.extend(std::iter::repeat_n("UNSETTLED".to_owned(), padding));
        Some(format!(
            "const UNSETTLED: [Cell; {width}] = [Cell::NAN; {width}];\n\n\
             /// Each tree's shape, its first entry in `VALUES`, and the first score that it adds to.\n{}\n{}",
            table("TREES", &format!("({shape}, usize, usize)"), &entries),
            table("VALUES", &format!("[Cell; {width}]"), &values),
        ))
    }

    fn walk(&self, walk: &Walk, width: usize) -> Option<Part> {
        if 4 * walk.nodes.len() > MOST_NUMBERS {
            return None;
        }
        let module = self.scope.module;
        let nodes: Vec<_> = walk.nodes.iter().map(|node| format!("{node:?}")).collect();
        let call = |start: &str| {
            format!(
                "if has_gaps {{
    kernel::walk::<true>(NODES, {start}, read, &mut answers)?;
}} else {{
    kernel::walk::<false>(NODES, {start}, read, &mut answers)?;
}}
"
            )
        };
        let (route, values) = if self.is_one_tree {
            let spell = |&value: &f64| match &module.names.class {
                Some(names) => format!("Answer::{}", names.variants[value as usize]),
                None => module.literal(value),
            };
            // The first entry is for unsettled rows, and is never read.
            let values = &self.routes[0].values;
            let values: Vec<_> = values[..1].iter().chain(values).map(spell).collect();
            (call(&format!("{:?}", walk.starts[0])), table("VALUES", "Answer", &values))
        } else {
            let answers = |routes: &Routes| (0..=(routes.values.len() / width) as u32).collect();
            let trees = walk
                .starts
                .iter()
                .zip(&self.routes)
                .map(|(start, routes)| (format!("{start:?}"), answers(routes)));
            let route = format!(
                "for &(start, first, slot) in TREES {{
{}    let values = VALUES.get(first..)?;
    for (scores, &answer) in scores.iter_mut().zip(&answers) {{
        super::add(scores.get_mut(slot..)?.first_chunk_mut()?, values.get(answer as usize)?);
    }}
}}
",
                indented(&call("start"))
            );
            (route, self.ensemble_tables(trees.collect(), "(u32, u32)", width, 0)?)
        };
        let tables = format!("{values}\n{}", table("NODES", "kernel::Node", &nodes));
        Some(Part {
            kernel: WALK,
            scratch: "let mut answers = [0; ROWS];\n".to_owned(),
            route,
            tables,
        })
    }

    fn sliced(&self, sliced: &Sliced, width: usize) -> Option<Part> {
        if sliced.bounds.len() + 2 * sliced.sums.len() + 3 * sliced.forks.len() > MOST_NUMBERS {
            return None;
        }
        fn debug(items: &[impl std::fmt::Debug]) -> Vec<String> {
            items.iter().map(|item| format!("{item:?}")).collect()
        }
        let trees = debug(&sliced.widths).into_iter().zip(sliced.answers.iter().cloned()).collect();
        // With the padding, any byte is an index of a tree's values.
        let tables = [
            self.ensemble_tables(trees, "[u8; kernel::DEEPEST]", width, 255)?,
            table("COLUMNS", "(u16, u16)", &debug(&sliced.columns)),
            table("BOUNDS", "Key", &sliced.bounds),
            table("SUMS", "(u16, u16)", &debug(&sliced.sums)),
            table("FORKS", "kernel::Fork", &debug(&sliced.forks)),
        ];
        let scratch = format!(
            "let mut masks = [kernel::EMPTY; {}];
let mut reach: kernel::Reach = [kernel::EMPTY; 2 << kernel::DEEPEST];
let mut paths = [0; ROWS];
",
            sliced.masks
        );
        let route = "kernel::slice(COLUMNS, BOUNDS, SUMS, read, &mut masks)?;
let mut forks = &FORKS[..];
for &(ref widths, first, slot) in TREES {
    kernel::route(widths, &mut forks, &masks, &mut reach, &mut paths)?;
    let values = VALUES.get(first..)?.first_chunk::<256>()?;
    for (scores, &path) in scores.iter_mut().zip(&paths) {
        super::add(scores.get_mut(slot..)?.first_chunk_mut()?, &values[usize::from(path)]);
    }
}
";
        Some(Part { kernel: SLICED, scratch, route: route.to_owned(), tables: tables.join("\n") })
    }
}

/// The code that depends on the layout.
struct Part {
    kernel: &'static str,
    /// Statements that run once, and those that send a block down the trees.
    scratch: String,
    route: String,
    tables: String,
}
