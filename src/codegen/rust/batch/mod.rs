//! `predict_batch`: the kernels of [`crate::predict`], with their tables as constants.

mod cells;
mod tables;

use cells::Cells;
use tables::{Code, Tables};

use super::scope::Scope;
use super::text::{indented, put};
use crate::model::Tree;
use crate::predict::kernels::keys::ROWS;
use crate::predict::kernels::masks::Mask;
use crate::predict::{Layout, Reading, Routes, addends, leaf_answer};

/// The most bytes of stack that a block's keys, scores and masks may take.
const MOST_STACK: usize = 384 << 10;
/// Other targets loop over the rows, which takes neither stack nor tables.
const LARGE_TARGET: &str = r#"#[cfg(all(target_pointer_width = "64", any(unix, windows)))]"#;

const WHOLE_BLOCKS: &str = "\
/// Answers the rows that fill a block or a good part of one, and returns the others.
#[inline]
pub(super) fn whole_blocks<'a, 'b>(
    rows: &'a [Row],
    out: &'b mut [Answer],
) -> (&'a [Row], &'b mut [Answer]) {
    let last = rows.len() % ROWS;
    let mut count = if last < ROWS / 4 { rows.len() - last } else { rows.len() };
    if count > 0 && rows.get(..count).and_then(|rows| blocks::<ROWS>(rows, out)).is_none() {
        count = 0;
    }
    (rows.get(count..).unwrap_or_default(), out.get_mut(count..).unwrap_or_default())
}

// Not inlined, since its frame is large. Generic, so that it is compiled only if it is called.
#[inline(never)]
fn blocks<const BLOCK: usize>(rows: &[Row], out: &mut [Answer]) -> Option<()> {";

/// Writes `predict_batch` to `out`, and what it calls to `items`. Returns whether that needs
/// `mod keys`.
pub(super) fn write(
    out: &mut String,
    items: &mut String,
    row: &Scope,
    tree: Option<&Tree>,
) -> bool {
    let blocks = blocks(row, tree);
    let mut fast_path = String::new();
    if let Some(code) = &blocks {
        put!(
            fast_path,
            "    {LARGE_TARGET}\n    let (rows, out) = batch::whole_blocks(rows, out);"
        );
        put!(items, "{LARGE_TARGET}\nmod batch {{\n{}}}\n", indented(code));
    }
    let (row, answer) = (row.module.row_type(), row.module.answer_type());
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
    blocks.is_some()
}

/// The body of `mod batch`. There is none if it would take too much, or gain nothing.
fn blocks(row: &Scope, tree: Option<&Tree>) -> Option<String> {
    let module = row.module;
    let (schema, predictor) = (module.schema, &module.model.predictor);
    let routes = match tree {
        None => addends(predictor),
        Some(tree) => vec![Routes::new(tree, 0, |leaf| {
            let answer = leaf_answer(schema.float, tree, leaf);
            let mut output = answer.clone();
            let class = predictor.conclude(&answer, &mut output);
            if schema.classes().is_some() { vec![class as f64] } else { output }
        })],
    };
    let cells = Cells::new(row, &routes)?;
    let scores = if tree.is_some() { 0 } else { predictor.base.len() };
    let spare = MOST_STACK.checked_sub((cells.kept() + scores) * ROWS * module.float_bytes())?;
    let reading = Reading { float: schema.float, columns: &cells.columns };
    let layout = Layout::new(&routes, reading, spare / size_of::<Mask>())?;
    let tables = Tables { module, routes: &routes, is_one_tree: tree.is_some() };
    let Code { kernels, before, each_block, constants } = tables.code(&layout)?;
    let reader = match layout {
        Layout::Walk(_) => cells.keys(),
        Layout::Sliced(_) => cells.by_column(),
    };

    let class = if module.names.class.is_some() { "super::" } else { "" };
    let mut code = String::new();
    put!(code, "use super::keys::{{self, ROWS}};\n");
    put!(
        code,
        "type Row = {};\ntype Answer = {class}{};\n",
        module.row_type(),
        module.answer_type()
    );
    put!(code, "{WHOLE_BLOCKS}\n{}", indented(&(reader.before + &before)));
    put!(code, "    for (rows, out) in rows.chunks(BLOCK).zip(out.chunks_mut(BLOCK)) {{");
    code.push_str(&indented(&indented(&(reader.each_block + &each_block))));
    put!(code, "    }}\n    Some(())\n}}\n");
    for (name, source) in kernels {
        put!(code, "mod {name} {{\n{}}}\n", indented(source));
    }
    Some(code + &constants)
}
