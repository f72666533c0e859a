//! A question as a `bool` expression, or as the parts of a `match`.

use super::integers;
use super::names::Enum;
use super::scope::Scope;
use super::text::array;
use crate::codegen::ir::graph::{Check, Comparison, GAP, Opinion, Question};
use crate::data::{ColumnId, Integer, Kind};

/// More levels than this are tested as a bit set, which rustc compiles in linear time.
const MOST_PATTERNS: usize = 128;

pub(super) const LEVEL: &str = "\
/// The level that a cell is the index of, in a column that has `count` levels.
#[inline]
const fn level(cell: $F, count: usize) -> Option<usize> {
    let index = cell as usize;
    if index < count && index as $F == cell { Some(index) } else { None }
}
";

const HAS: &str = "\
/// Whether a set, with one bit for each level, has a level.
#[inline]
const fn has(set: &[u64], level: usize) -> bool {
    level / 64 < set.len() && (set[level / 64] >> (level % 64)) & 1 == 1
}
";

impl Scope<'_> {
    /// Whether a two-way question takes branch 0. It may span lines, which start at the margin.
    pub fn condition(&self, question: &Question) -> String {
        match question {
            Question::Compare(comparison) => self.compare(comparison),
            Question::Levels { column, arms } => self.among(*column, &arms[0]),
            Question::Ranked { opinions, otherwise } => {
                let clauses = opinions.iter().map(|Opinion { applies, says }| {
                    format!("if {} {{\n    {}\n}} else ", self.check(applies), self.check(says))
                });
                format!("{}{{\n    {otherwise}\n}}", clauses.collect::<String>())
            }
        }
    }

    fn check(&self, check: &Check) -> String {
        match (self.condition(&check.question), check.negated) {
            (plain, false) => plain,
            (either, true) if either.contains("||") => format!("!({either})"),
            (plain, true) => {
                plain.strip_prefix('!').map_or_else(|| format!("!{plain}"), str::to_owned)
            }
        }
    }

    /// An `Option` of the column's enum or of its level's index.
    pub fn subject(&self, column: ColumnId) -> String {
        let place = self.place(column);
        if self.enum_of(column).is_some() {
            return place;
        }
        self.module.need(LEVEL);
        let count = self.module.schema.columns[column].kind.level_count();
        format!("level({place}, {})", count.unwrap_or(0))
    }

    /// What [`Self::subject`] matches if it is one of `levels`.
    pub fn pattern(&self, column: ColumnId, levels: &[u32]) -> String {
        let (known, gap) = without_gap(levels);
        let spell = |&level: &u32| match self.enum_of(column) {
            Some(names) => names.path(level as usize),
            None => level.to_string(),
        };
        match (known.iter().map(spell).collect::<Vec<_>>().join(" | "), gap) {
            (none, _) if none.is_empty() => "None".to_owned(),
            (some, false) => format!("Some({some})"),
            (some, true) => format!("Some({some}) | None"),
        }
    }

    fn enum_of(&self, column: ColumnId) -> Option<&Enum> {
        self.field_kind(column).and(self.module.names.enums[column].as_ref())
    }

    /// Whether the column has a level whose index, which `test` is given, passes it.
    fn guarded(&self, column: ColumnId, test: impl Fn(&str) -> String) -> String {
        let index = if self.enum_of(column).is_some() { "level.index()" } else { "level" };
        format!("matches!({}, Some(level) if {})", self.subject(column), test(index))
    }

    fn compare(&self, &Comparison { column, above, threshold }: &Comparison) -> String {
        let operator = if above { ">" } else { "<=" };
        let place = self.place(column);
        if let Some(count) = self.module.schema.columns[column].kind.level_count() {
            let last = threshold as usize;
            let bound = match self.enum_of(column) {
                _ if threshold < 0.0 || last >= count => {
                    let all = (threshold < 0.0) == above;
                    return self.guarded(column, |_| all.to_string());
                }
                Some(names) => format!("{}.index()", names.path(last)),
                None => last.to_string(),
            };
            return self.guarded(column, |index| format!("{index} {operator} {bound}"));
        }
        if self.module.orders_numbers && self.module.is_ordered_number(column) {
            let (field, method) =
                (&self.module.names.fields[column], if above { "above" } else { "at_most" });
            // The key of -0 is below that of 0.
            return format!("numbers.{field}.{method}({})", self.module.literal(threshold + 0.0));
        }
        let Some(&Kind::Integer(integer)) = self.field_kind(column) else {
            return format!("{place} {operator} {}", self.module.literal(threshold));
        };
        match integers::greatest_at_most(integer, self.module.float(), threshold) {
            Some(bound) if integer == Integer::Usize && bound >= u16::MAX.into() => {
                format!("({place} as u64) {operator} {bound}")
            }
            Some(bound) => format!("{place} {operator} {bound}"),
            None => ((threshold > 0.0) != above).to_string(),
        }
    }

    fn among(&self, column: ColumnId, levels: &[u32]) -> String {
        let place = self.place(column);
        let (known, gap) = without_gap(levels);
        let has_levels = self.module.schema.columns[column].kind.level_count().is_some();
        match (self.field_kind(column), known) {
            (Some(Kind::Bool), [0]) => format!("!{place}"),
            (Some(Kind::Bool), [1]) => place,
            (Some(Kind::Bool), [_, _]) => "true".to_owned(),
            (Some(Kind::Bool | Kind::Integer(_)), _) => "false".to_owned(),
            (_, []) if !gap => "false".to_owned(),
            _ if !has_levels => format!("{place}.is_nan()"),
            (_, []) => format!("{}.is_none()", self.subject(column)),
            _ if known.len() <= MOST_PATTERNS => {
                format!("matches!({}, {})", self.subject(column), self.pattern(column, levels))
            }
            (_, &[.., last]) => {
                self.module.need(HAS);
                let mut words = vec![0_u64; last as usize / 64 + 1];
                known.iter().for_each(|&level| words[level as usize / 64] |= 1 << (level % 64));
                let set = array(words.iter().map(|word| format!("{word:#x}")), 0);
                let listed = self.guarded(column, |index| format!("has(&{set}, {index})"));
                if gap { format!("{}.is_none() || {listed}", self.subject(column)) } else { listed }
            }
        }
    }
}

fn without_gap(levels: &[u32]) -> (&[u32], bool) {
    levels.strip_suffix(&[GAP]).map_or((levels, false), |known| (known, true))
}
