//! A question as a condition, or as the cases of a `switch`.

use super::header::{cast, least};
use super::scope::Scope;
use super::text::{Type, integer_literal};
use crate::codegen::ir::graph::{Check, Comparison, MISSING, Question, SurrogateTest};
use crate::codegen::ir::{Expr, Precedence, Storage, integers, level_bits};
use crate::data::ColumnId;

/// More levels than this are tested as a set of bits.
const MOST_COMPARED_LEVELS: usize = 4;

impl Scope<'_> {
    /// Whether a two-way question takes branch 0. It may span lines.
    pub fn condition(&self, question: &Question) -> Expr {
        match question {
            Question::Compare(comparison) => self.compare(comparison),
            Question::Levels { column, arms } => self.among(*column, &arms[0]),
            Question::Ranked { tests, otherwise } => {
                let clauses = tests.iter().map(|SurrogateTest { applies, says }| {
                    format!("{} ? {}\n    : ", self.check(applies), self.check(says))
                });
                Expr::new(Precedence::Loose, format!("{}{otherwise}", clauses.collect::<String>()))
            }
        }
    }

    fn check(&self, check: &Check) -> String {
        let condition = self.condition(&check.question);
        let condition = if check.negated { condition.prefixed("!") } else { condition };
        condition.tighter_than(Precedence::And)
    }

    /// The value that [`Self::level`] has for a level, or for [`MISSING`].
    pub fn level_constant(&self, column: ColumnId, level: u32) -> String {
        let names = self.header.names.enums[column].as_ref();
        match (self.inputs.storage(column), names, level) {
            (Storage::Truth(integer), _, MISSING) => least(Type::Integer(integer)),
            (_, Some(names), MISSING) => self.header.name(&format!("{}_missing", names.name)),
            (_, Some(names), _) => {
                self.header.name(&format!("{}_{}", names.name, names.variants[level as usize]))
            }
            (_, None, MISSING) => "-1".to_owned(),
            (_, None, _) => level.to_string(),
        }
    }

    fn compare(&self, &Comparison { column, above, threshold }: &Comparison) -> Expr {
        let (header, sign) = (self.header, if above { ">" } else { "<=" });
        let against = |left: Expr, bound: String| {
            left.infix(sign, Precedence::Comparison, &Expr::atom(bound))
        };
        if let Some(count) = header.schema.columns[column].kind.level_count() {
            if threshold < 0.0 || threshold as usize >= count {
                return match (threshold < 0.0) == above {
                    true => self.among(column, &[MISSING]).prefixed("!"),
                    false => Expr::atom("false"),
                };
            }
            let last = self.level_constant(column, threshold as u32);
            return match above {
                true => against(self.level(column), last),
                // Without its sign, a missing level is greater than all others.
                false => {
                    against(cast("unsigned", &self.level(column)), format!("(unsigned){last}"))
                }
            };
        }
        let Storage::Integer(integer) = self.inputs.storage(column) else {
            return against(self.place(column), header.float.literal(threshold));
        };
        match integers::greatest_at_most(integer, header.schema.float, threshold) {
            Some(bound) => against(self.place(column), integer_literal(bound)),
            None => Expr::atom(((threshold > 0.0) != above).to_string()),
        }
    }

    fn among(&self, column: ColumnId, levels: &[u32]) -> Expr {
        let header = self.header;
        let known = levels.strip_suffix(&[MISSING]).unwrap_or(levels);
        match (self.inputs.storage(column), known, header.schema.columns[column].kind.level_count())
        {
            (Storage::Bool, [0], _) => self.place(column).prefixed("!"),
            (Storage::Bool, [1], _) => self.place(column),
            (Storage::Bool, [_, _], _) => Expr::atom("true"),
            (Storage::Bool | Storage::Integer(_), ..) => Expr::atom("false"),
            _ if levels.is_empty() => Expr::atom("false"),
            (.., None) => header.call("absent", header.float, self.place(column)),
            (.., Some(count)) if levels.len() > MOST_COMPARED_LEVELS => {
                let set = header.table("set", "uint8_t", None, level_bits(levels, count));
                header.call("has", header.float, format!("{set}, {count}, {}", self.level(column)))
            }
            _ => {
                let equals = |&level: &u32| {
                    let constant = Expr::atom(self.level_constant(column, level));
                    self.level(column).infix("==", Precedence::Comparison, &constant)
                };
                let either = |a: Expr, b| a.infix("||", Precedence::Or, &b);
                levels.iter().map(equals).reduce(either).expect("there is a level")
            }
        }
    }
}
