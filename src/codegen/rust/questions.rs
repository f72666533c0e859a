//! A question as a `bool` expression, or as the parts of a `match`.

use super::scope::Scope;
use crate::codegen::ir::graph::{Check, Comparison, MISSING, Question, SurrogateTest};
use crate::codegen::ir::{EnumNames, Expr, Precedence, Storage, integers, level_bits};
use crate::data::{ColumnId, Integer};

/// More levels than this are tested as a set of bits, which is shorter and compiles faster.
const MOST_PATTERNS: usize = 8;

pub(super) const HAS: &str = "\
/// Whether a set has a level. It has a bit for each level, and one more for a missing value.
#[inline]
const fn has(set: &[u8], level: usize) -> bool {
    level / 8 < set.len() && (set[level / 8] >> (level % 8)) & 1 == 1
}
";

const LEVEL_OR: &str = "\
#[inline]
const fn level_or(level: Option<usize>, missing: usize) -> usize {
    match level { Some(index) => index, None => missing }
}
";

impl Scope<'_> {
    /// Whether a two-way question takes branch 0. It may span lines, which start at the margin.
    pub fn condition(&self, question: &Question) -> Expr {
        match question {
            Question::Compare(comparison) => self.compare(comparison),
            Question::Levels { column, arms } => self.among(*column, &arms[0]),
            Question::Ranked { tests, otherwise } => {
                let clauses = tests.iter().map(|SurrogateTest { applies, says }| {
                    format!("if {} {{\n    {}\n}} else ", self.check(applies), self.check(says))
                });
                let text = format!("{}{{\n    {otherwise}\n}}", clauses.collect::<String>());
                Expr::new(Precedence::Loose, text)
            }
        }
    }

    fn check(&self, check: &Check) -> Expr {
        let condition = self.condition(&check.question);
        if check.negated { condition.prefixed("!") } else { condition }
    }

    /// An `Option` of the column's enum or of its level's index.
    pub fn subject(&self, column: ColumnId) -> String {
        let place = self.place(column);
        match self.inputs.storage(column) {
            Storage::Label => place.to_string(),
            Storage::Truth(_) => {
                format!("match {place} {{ 0 => Some(0), 1 => Some(1), _ => None }}")
            }
            _ => self.level(&place, column),
        }
    }

    /// What [`Self::subject`] matches if it is one of `levels`.
    pub fn pattern(&self, column: ColumnId, levels: &[u32]) -> String {
        let (known, missing) = without_missing(levels);
        let spell = |&level: &u32| match self.enum_of(column) {
            Some(names) => names.path(level as usize),
            None => level.to_string(),
        };
        let some = || known.iter().map(spell).collect::<Vec<_>>().join(" | ");
        match (known, missing) {
            ([], _) => "None".to_owned(),
            (_, false) => format!("Some({})", some()),
            (_, true) => format!("Some({}) | None", some()),
        }
    }

    /// A `usize`: the index of the column's level, or the number of levels if it is missing.
    pub fn level_number(&self, column: ColumnId) -> Expr {
        let count = self.module.schema.columns[column].kind.level_count().unwrap_or(0);
        match (self.inputs.storage(column), self.enum_of(column)) {
            (Storage::Bool, _) => {
                Expr::new(Precedence::Loose, format!("{} as usize", self.place(column)))
            }
            (_, Some(names)) => {
                let name = &names.name;
                self.module.need(&format!(
                    "impl {name} {{\n    #[inline]\n    const fn number(level: Option<Self>) -> usize {{\n        \
                     match level {{ Some(level) => level.index(), None => {count} }}\n    }}\n}}\n"
                ));
                Expr::atom(format!("{name}::number({})", self.place(column)))
            }
            _ => {
                self.module.need(LEVEL_OR);
                Expr::atom(format!("level_or({}, {count})", self.subject(column)))
            }
        }
    }

    fn enum_of(&self, column: ColumnId) -> Option<&EnumNames> {
        self.module.names.enums[column].as_ref().filter(|_| !self.is_row())
    }

    /// Whether the column has a level whose index, which `test` is given, passes it.
    fn guarded(&self, column: ColumnId, test: impl Fn(&str) -> String) -> Expr {
        let index = if self.enum_of(column).is_some() { "level.index()" } else { "level" };
        Expr::atom(format!("matches!({}, Some(level) if {})", self.subject(column), test(index)))
    }

    fn compare(&self, &Comparison { column, above, threshold }: &Comparison) -> Expr {
        let (module, operator) = (self.module, if above { ">" } else { "<=" });
        if let Some(count) = module.schema.columns[column].kind.level_count() {
            let last = threshold as usize;
            let bound = match self.enum_of(column) {
                _ if threshold < 0.0 || last >= count => {
                    return match (threshold < 0.0) == above {
                        true => Expr::atom(format!("{}.is_some()", self.subject(column))),
                        false => Expr::atom("false"),
                    };
                }
                Some(names) => format!("{}.index()", names.path(last)),
                None => last.to_string(),
            };
            return self.guarded(column, |index| format!("{index} {operator} {bound}"));
        }
        if module.orders_numbers && module.is_ordered_number(column) {
            let (field, method) =
                (&module.names.fields[column], if above { "above" } else { "at_most" });
            // Adding 0 turns -0, whose key is below that of 0, into 0.
            return Expr::atom(format!(
                "numbers.{field}.{method}({})",
                module.literal(threshold + 0.0)
            ));
        }
        let place = self.place(column);
        let comparison = |left: String, right: String| {
            Expr::new(Precedence::Comparison, format!("{left} {operator} {right}"))
        };
        let Storage::Integer(integer) = self.inputs.storage(column) else {
            return comparison(place.to_string(), module.literal(threshold));
        };
        match integers::greatest_at_most(integer, module.float(), threshold) {
            // The bound may not fit the target's `usize`.
            Some(bound) if integer == Integer::Usize && bound >= u16::MAX.into() => {
                comparison(format!("({place} as u64)"), bound.to_string())
            }
            Some(bound) => comparison(place.to_string(), bound.to_string()),
            None => Expr::atom(((threshold > 0.0) != above).to_string()),
        }
    }

    fn among(&self, column: ColumnId, levels: &[u32]) -> Expr {
        let (known, missing) = without_missing(levels);
        let count = self.module.schema.columns[column].kind.level_count();
        Expr::atom(match (self.inputs.storage(column), known, count) {
            (Storage::Bool, [0], _) => return self.place(column).prefixed("!"),
            (Storage::Bool, [1], _) => return self.place(column),
            (Storage::Bool, [_, _], _) => "true".to_owned(),
            (Storage::Bool | Storage::Integer(_), ..) => "false".to_owned(),
            (_, [], _) if !missing => "false".to_owned(),
            (_, _, None) => format!("{}.is_nan()", self.place(column)),
            (Storage::Label | Storage::Float, [], _) => {
                format!("{}.is_none()", self.subject(column))
            }
            (_, _, Some(count)) if known.len() > MOST_PATTERNS => {
                self.module.need(HAS);
                let set = self.module.level_set(level_bits(levels, count));
                format!("has({set}, {})", self.level_number(column))
            }
            _ => format!("matches!({}, {})", self.subject(column), self.pattern(column, levels)),
        })
    }
}

fn without_missing(levels: &[u32]) -> (&[u32], bool) {
    levels.strip_suffix(&[MISSING]).map_or((levels, false), |known| (known, true))
}
