//! The functions of a model that is one tree. Each leaf's answer is worked out here, so nothing is
//! computed after the tree.

use super::interface::Function;
use super::scope::Scope;
use super::search::{self, Answers};
use super::text::{Type, for_each};
use super::whole;
use crate::codegen::ir::SettledTree;
use crate::data::Integer;

pub(super) fn write(scope: &Scope, tree: &SettledTree) {
    let (header, predictor) = (scope.header, &scope.header.model.predictor);
    let (has_classes, (graph, answers)) = (header.schema.classes().is_some(), &tree.by_answer);
    let answers = if has_classes { Answers::Classes(answers) } else { Answers::Floats(answers) };
    search::write(scope, "tree", graph, answers, None);
    scope.public(Function::Predict, || scope.return_answer(&scope.call("tree", &[])));

    let (graph, positions) = &tree.by_outcome;
    if has_classes {
        search::write(scope, "leaf", graph, Answers::Indexes(positions), None);
        write_rows(scope, Function::Probabilities, header.float, &tree.outputs);
    }
    if scope.is_row() {
        return;
    }
    if has_classes {
        let bytes =
            |row: &Vec<f64>| row.iter().map(|p| f64::from((p * 255.0 + 0.5) as u8)).collect();
        let bytes: Vec<_> = tree.outputs.iter().map(bytes).collect();
        write_rows(scope, Function::Bytes, Type::Integer(Integer::U8), &bytes);
    } else if let Some(grid) = predictor.grid().filter(|_| predictor.scale == 1.0) {
        search::write(scope, "leaf", graph, Answers::Indexes(positions), None);
        let fixed = tree.outputs.iter().map(|row| libm::ldexp(row[0], -grid.exponent) as i64);
        let table = header.table("fixed", "int64_t", None, fixed);
        whole::write_fixed(scope, grid, || format!("return {table}[{}];", scope.call("leaf", &[])));
    }
}

/// Adds a function that copies the leaf's row of a table to `out`.
fn write_rows(scope: &Scope, function: Function, number: Type, rows: &[Vec<f64>]) {
    let table = scope.header.rows("probabilities", number, rows);
    scope.public(function, || {
        let copy = for_each(rows[0].len(), "out[k] = row[k];");
        format!("const {} *row = {table}[{}];\n{copy}", number.name(), scope.call("leaf", &[]))
    });
}
