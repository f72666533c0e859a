//! `predict_batch`.

use super::scope::Module;
use super::text::put;

pub(super) fn write(out: &mut String, _items: &mut String, module: &Module) {
    let (row, answer) = (module.row_type(), module.answer_type());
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
    for (row, answer) in rows.iter().zip(out) {{
        *answer = predict_row(row);
    }}
}}
"
    );
}
