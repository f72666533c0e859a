//! A graph of questions as a `CASE` expression.
//!
//! Engines limit how deeply expressions nest. So the larger branch of a question goes on as the
//! next `WHEN`, and only the smaller one nests. The depth is then at most log2 of the leaves.

use super::inputs::Columns;
use super::query::Value;
use crate::codegen::ir::NO_LEVEL;
use crate::codegen::ir::graph::{Check, Comparison, Graph, MISSING, Question, Step, StepId};
use crate::codegen::text::{indented, put};
use crate::data::ColumnId;
use crate::support::Float;

/// More levels than this are looked up in a string of flags. DuckDB would make a join of a longer
/// list, and run it for every row.
const MOST_LISTED_LEVELS: usize = 4;

/// The expression that gives `spell` of the answer which a row reaches. The values that it reads are
/// added to `reads`.
pub(super) fn case(
    columns: &Columns,
    graph: &Graph,
    spell: &dyn Fn(u32) -> String,
    reads: &mut Vec<Value>,
) -> String {
    let mut sizes = Vec::<usize>::with_capacity(graph.steps.len());
    for step in &graph.steps {
        sizes.push(step.next().iter().fold(1, |sum, &next| sizes[next].saturating_add(sum)));
    }
    Chain { columns, graph, spell, sizes, reads }.expression(graph.root)
}

struct Chain<'a> {
    columns: &'a Columns<'a>,
    graph: &'a Graph,
    spell: &'a dyn Fn(u32) -> String,
    /// For each step, how many steps are written for it.
    sizes: Vec<usize>,
    reads: &'a mut Vec<Value>,
}

impl Chain<'_> {
    fn expression(&mut self, mut id: StepId) -> String {
        let mut arms = String::new();
        loop {
            let (question, next) = match &self.graph.steps[id] {
                Step::Answer(answer) if arms.is_empty() => return (self.spell)(*answer),
                Step::Answer(answer) => {
                    put!(arms, "ELSE {}", (self.spell)(*answer));
                    return format!("CASE\n{}END", indented(&arms));
                }
                Step::Ask(question, next) => (question, next),
            };
            let largest = (0..next.len()).max_by_key(|&branch| self.sizes[next[branch]]);
            let largest = largest.expect("a question has branches");
            for branch in (0..next.len()).filter(|&branch| branch != largest) {
                put!(
                    arms,
                    "WHEN {} THEN {}",
                    self.takes(question, branch),
                    self.expression(next[branch])
                );
            }
            id = next[largest];
        }
    }

    /// Whether a row takes a branch. It is true or false, and never NULL.
    fn takes(&mut self, question: &Question, branch: usize) -> String {
        match question {
            Question::Compare(comparison) => self.compare(comparison, branch == 0),
            Question::Levels { column, arms } => match arms.get(branch) {
                Some(arm) => self.among(*column, arm, true),
                None => self.among(*column, &arms.concat(), false),
            },
            Question::Ranked { tests, otherwise } => {
                let mut holds = |check: &Check, flipped: bool| {
                    self.takes(&check.question, usize::from(check.negated != flipped))
                };
                let mut sql = "CASE".to_owned();
                for test in tests {
                    sql += &format!(
                        " WHEN {} THEN {}",
                        holds(&test.applies, false),
                        holds(&test.says, branch != 0)
                    );
                }
                format!("{sql} ELSE {} END", constant(*otherwise == (branch == 0)))
            }
        }
    }

    fn compare(
        &mut self,
        &Comparison { column, above, threshold }: &Comparison,
        holds: bool,
    ) -> String {
        let schema = self.columns.inputs.schema;
        if let Some(count) = schema.columns[column].kind.level_count() {
            let (level, last) = (self.read(column), threshold.floor().clamp(-1.0, count as f64));
            return match (above, holds) {
                (true, true) => format!("{level} > {last}"),
                (true, false) => format!("{level} <= {last}"),
                (false, true) => format!("{level} BETWEEN 0 AND {last}"),
                (false, false) => format!("{level} NOT BETWEEN 0 AND {last}"),
            };
        }
        let (number, read) = self.columns.filled(column, !above);
        self.reads.push(read);
        let threshold = self.columns.query.number(greatest_rounding_to(schema.float, threshold));
        format!("{number} {} {threshold}", if above == holds { ">" } else { "<=" })
    }

    fn among(&mut self, column: ColumnId, levels: &[u32], holds: bool) -> String {
        let not = if holds { "" } else { "NOT " };
        let signed = |&level: &u32| if level == MISSING { NO_LEVEL } else { level as i32 };
        match self.columns.inputs.schema.columns[column].kind.level_count() {
            _ if levels.is_empty() => constant(!holds).to_owned(),
            None => format!("{} IS {not}NULL", self.read(column)),
            Some(_) if levels.len() <= MOST_LISTED_LEVELS => {
                let listed: Vec<_> = levels.iter().map(|level| signed(level).to_string()).collect();
                format!("{} {not}IN ({})", self.read(column), listed.join(", "))
            }
            Some(count) => {
                let mut flags = vec!['0'; count + 1];
                levels.iter().for_each(|level| flags[(signed(level) - NO_LEVEL) as usize] = '1');
                let (flags, level) = (String::from_iter(flags), self.read(column));
                format!("SUBSTR('{flags}', {level} + {}, 1) = '{}'", 1 - NO_LEVEL, u8::from(holds))
            }
        }
    }

    fn read(&mut self, column: ColumnId) -> Value {
        self.reads.push(self.columns.value(column).clone());
        self.columns.value(column).clone()
    }
}

/// SQLite takes `TRUE` for a column if the table has one of that name.
fn constant(truth: bool) -> &'static str {
    if truth { "1 = 1" } else { "1 = 0" }
}

/// The greatest double that is at most `threshold` once it is rounded to `float`.
fn greatest_rounding_to(float: Float, threshold: f64) -> f64 {
    if float == Float::F64 {
        return threshold;
    }
    let next = f64::from((threshold as f32).next_up()).min(libm::ldexp(1.0, 128));
    let tie = threshold.midpoint(next);
    if float.round(tie) <= threshold { tie } else { tie.next_down() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_threshold_divides_doubles_as_their_singles_divide() {
        for threshold in [0.0, 1.0, 1.0f32.next_up(), -0.1, 43.15, f32::MAX, f32::MIN] {
            let moved = greatest_rounding_to(Float::F32, threshold.into());
            assert!(moved as f32 <= threshold && moved.next_up() as f32 > threshold, "{threshold}");
        }
    }
}
