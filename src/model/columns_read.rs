//! Which columns a model's answers depend on.

use super::{Missing, Model, Predictor};
use crate::data::Schema;
use crate::expr::Term;

impl Predictor {
    /// For each column, whether a split, a surrogate or the formula of such a column reads it.
    pub(crate) fn columns_read(&self, schema: &Schema) -> Vec<bool> {
        let mut is_read = vec![false; schema.columns.len()];
        for split in self.trees().flat_map(|tree| tree.nodes()).flat_map(|node| &node.split) {
            is_read[split.column] = true;
            if let Missing::Surrogates { ranked, .. } = &split.missing {
                ranked.iter().for_each(|surrogate| is_read[surrogate.column] = true);
            }
        }
        for (id, column) in schema.columns.iter().enumerate().rev() {
            let mut waiting: Vec<_> = column.formula.iter().filter(|_| is_read[id]).collect();
            while let Some(term) = waiting.pop() {
                match term {
                    Term::Variable(operand) => is_read[*operand] = true,
                    Term::Constant(_) => {}
                    Term::Unary(_, operand) | Term::OneOf(operand, _) => waiting.push(operand),
                    Term::Binary(_, left, right) => waiting.extend([&**left, &**right]),
                }
            }
        }
        is_read
    }
}

impl Model {
    pub(crate) fn columns_read(&self) -> Vec<bool> {
        self.predictor.columns_read(&self.schema)
    }
}
