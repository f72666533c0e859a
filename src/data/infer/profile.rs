//! Decides a column's type from its cells, and doubts the columns that should not be learnt from.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::cells::text::{self, quoted, toml_key, toml_string};
use crate::data::cells::{date, number};
use crate::data::infer::convert::{Fate, Field};
use crate::data::limits::{MAX_LABEL_BYTES, MAX_LEVELS};
use crate::data::source::column::{Cell, RawColumn};
use crate::data::source::origin::Origin;
use crate::data::{DeclaredKind, Kind, infer::totals};
use crate::support::error::{Diagnostic, listed};

type Result<T> = std::result::Result<T, Diagnostic>;

/// How a column's cells are used in the rows that are kept.
pub(in crate::data) struct Census<'a> {
    field: Field<'a>,
    rows: usize,
    /// Whether a cell was read as a number, in any row that passed the filter.
    has_numbers: bool,
    has_empty_cells: bool,
    /// Each text but the empty one.
    texts: Vec<Use<'a>>,
}

#[derive(Clone, Copy)]
struct Use<'a> {
    text: &'a str,
    count: usize,
    first_row: usize,
}

/// Why a column is not taken as a feature unless the spec says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Doubt {
    Counter,
    UniqueText,
    Dates,
    Unnamed,
}

impl<'a> Census<'a> {
    pub fn new(field: Field<'a>, raw: &'a RawColumn) -> Self {
        let mut uses: Vec<_> =
            raw.spellings.iter().map(|text| Use { text, count: 0, first_row: 0 }).collect();
        let (mut rows, mut has_numbers) = (0, uses.len() == 1);
        if uses.len() > 1 {
            for (row, (&cell, &fate)) in raw.cells.iter().zip(field.fates).enumerate().rev() {
                rows += usize::from(fate == Fate::Kept);
                match Cell::of(cell) {
                    Cell::Number(_) => has_numbers |= fate != Fate::Filtered,
                    Cell::Text(at) if fate == Fate::Kept => {
                        uses[at] = Use { count: uses[at].count + 1, first_row: row, ..uses[at] }
                    }
                    Cell::Text(_) => {}
                }
            }
        }
        let has_empty_cells = uses[0].count > 0;
        uses.retain(|used| used.count > 0 && !used.text.is_empty());
        Self { field, rows, has_numbers, has_empty_cells, texts: uses }
    }

    /// The column's type. Warnings are added to `warnings`.
    pub fn kind(
        &self,
        declared: Option<&DeclaredKind>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Kind> {
        Ok(match declared {
            Some(DeclaredKind::Number) => Kind::Number,
            Some(DeclaredKind::Integer(integer)) => Kind::Integer(*integer),
            Some(DeclaredKind::Bool) => Kind::Bool,
            Some(DeclaredKind::Labels { labels, ordered }) => {
                Kind::Category { levels: labels.clone(), ordered: *ordered }
            }
            None if self.holds_numbers() => Kind::Number,
            Some(DeclaredKind::Category) | None => Kind::Category {
                levels: self.labels(declared.is_some(), warnings)?,
                ordered: false,
            },
        })
    }

    /// Whether the column is meant as numbers, however many of its cells are not.
    pub fn holds_numbers(&self) -> bool {
        // Fewer values with a unit, such as "36 months" and "60 months", lose nothing as labels.
        const FEWEST_MEASURES: usize = 4;
        const NUMBERS_PER_PLACEHOLDER: usize = 10;
        if self.has_numbers {
            return true;
        }
        let values: Vec<_> =
            self.texts.iter().filter(|used| !self.field.gaps.among_numbers(used.text)).collect();
        let mut per_unit = FxHashMap::default();
        values
            .iter()
            .filter_map(|used| number::unit(used.text))
            .for_each(|unit| *per_unit.entry(unit).or_insert(0) += 1);
        let is_measure =
            |text| number::unit(text).is_some_and(|unit| per_unit[unit] >= FEWEST_MEASURES);
        let (numbers, others): (Vec<&Use>, Vec<&Use>) =
            values.iter().partition(|used| number::resembles(used.text) || is_measure(used.text));
        let rows = |uses: &[&Use]| uses.iter().map(|used| used.count).sum::<usize>();
        rows(&numbers) > rows(&others) || numbers.len() >= NUMBERS_PER_PLACEHOLDER * others.len()
    }

    /// The labels in use, sorted.
    pub fn levels(&self) -> Vec<String> {
        let mut levels: Vec<_> = self.levels_used().map(|used| used.text.to_owned()).collect();
        text::sort(&mut levels);
        levels
    }

    /// Where empty cells mark the gaps, `NA` may well be a label.
    fn levels_used(&self) -> impl Iterator<Item = &Use<'a>> {
        let gaps = self.field.gaps;
        let keeps_all = self.has_empty_cells && gaps.0.is_none();
        self.texts.iter().filter(move |used| keeps_all || !gaps.among_labels(used.text))
    }

    /// The labels in use, checked. If they are not `declared`, signs of dirt among them are errors.
    pub fn labels(&self, is_declared: bool, warnings: &mut Vec<Diagnostic>) -> Result<Vec<String>> {
        let (origin, name, key) =
            (self.field.origin, quoted(self.field.name), toml_key(self.field.name));
        if self.levels_used().count() > MAX_LEVELS {
            return Err(too_many_levels(self.field.name, origin));
        }
        if let Some(long) = self.levels_used().find(|used| used.text.len() > MAX_LABEL_BYTES) {
            let message = |row: &str| {
                format!(
                    "the label in column {name} on {row} is longer than the limit of {MAX_LABEL_BYTES} bytes"
                )
            };
            return Err(origin.error_in(long.first_row, message).help(ignore_it(self.field.name)));
        }
        if !is_declared {
            self.refuse_dirt()?;
        }
        for kept in self.levels_used().filter(|used| self.field.gaps.among_labels(used.text)) {
            let message = format!(
                "column {name} has both empty cells and {}, which is taken as a label",
                quoted(kept.text)
            );
            let remedy = format!(
                "say which cells are gaps under `[data.columns]`: `{key} = {{ missing = [\"\"] }}` or `{key} = {{ missing = [\"\", {}] }}`",
                toml_string(kept.text)
            );
            warnings.push(
                Diagnostic::warning(message).at(origin.place_of(kept.first_row)).help(remedy),
            );
        }
        Ok(self.levels())
    }

    fn refuse_dirt(&self) -> Result<()> {
        let (origin, name) = (self.field.origin, quoted(self.field.name));
        let declare =
            format!("add `{} = \"category\"` to `[data.columns]`", toml_key(self.field.name));
        if let Some(total) =
            self.levels_used().find(|used| used.count == 1 && totals::is_word(used.text))
        {
            let message = |row: &str| {
                format!(
                    "{row} looks like a row of totals: column {name} has {} only there",
                    quoted(total.text)
                )
            };
            return Err(origin
                .error_in(total.first_row, message)
                .help(totals::REMEDY)
                .help(format!("if it is a label like the others, {declare}")));
        }
        let mut alike: FxHashMap<_, Vec<&Use>> = FxHashMap::default();
        self.levels_used()
            .for_each(|used| alike.entry(text::fold(used.text)).or_default().push(used));
        let rarest =
            |uses: &[&Use]| uses.iter().map(|used| (used.count, usize::MAX - used.first_row)).min();
        let Some(uses) =
            alike.values().filter(|uses| uses.len() > 1).min_by_key(|uses| rarest(uses))
        else {
            return Ok(());
        };
        let labels = listed(uses.iter().map(|used| used.text));
        let row = rarest(uses).map_or(0, |(_, row)| usize::MAX - row);
        let message = |row: &str| {
            format!(
                "column {name} has labels that differ only in case, width or a final full stop: {labels} (see {row})"
            )
        };
        Err(origin
            .error_in(row, message)
            .help(format!("spell them alike or, if they really differ, {declare}")))
    }

    pub fn doubt(&self, raw: &RawColumn) -> Option<Doubt> {
        // Fewer labels can all differ by chance.
        const FEWEST_UNIQUE: usize = 20;
        let is_nearly_all = |count: usize, rows: usize| rows > 2 && count * 10 >= rows * 9;
        let named_as_id = is_named_as_id(self.field.name);
        if named_as_id && self.has_numbers {
            let kept =
                || raw.cells.iter().zip(self.field.fates).filter(|(_, fate)| **fate == Fate::Kept);
            let mut whole: Vec<_> = kept()
                .filter(|(cell, _)| cell.fract() == 0.0)
                .map(|(cell, _)| cell.to_bits())
                .collect();
            whole.sort_unstable();
            whole.dedup();
            if is_nearly_all(whole.len(), kept().count()) {
                return Some(Doubt::Counter);
            }
        }
        if self.field.name.is_empty() {
            return Some(Doubt::Unnamed);
        }
        let rows =
            |uses: &mut dyn Iterator<Item = &Use>| uses.map(|used| used.count).sum::<usize>();
        let dates = rows(&mut self.texts.iter().filter(|used| date::is_date(used.text)));
        if !self.has_numbers
            && dates * 2
                > rows(
                    &mut self.texts.iter().filter(|used| !self.field.gaps.among_labels(used.text)),
                )
        {
            return Some(Doubt::Dates);
        }
        let is_unique = is_nearly_all(self.texts.len(), self.rows)
            && (named_as_id || self.rows >= FEWEST_UNIQUE);
        (is_unique && !self.holds_numbers()).then_some(Doubt::UniqueText)
    }

    pub fn refuse(&self, doubt: Doubt) -> Diagnostic {
        let (origin, name, key) =
            (self.field.origin, quoted(self.field.name), toml_key(self.field.name));
        let (message, otherwise) = match doubt {
            Doubt::Counter if self.field.name.is_empty() => {
                ("a column without a name numbers the rows".into(), "give it a name".into())
            }
            Doubt::Unnamed => ("a column has values but no name".into(), "give it a name".into()),
            Doubt::Counter => (
                format!("column {name} looks like a row number or an id"),
                format!("add `{key} = \"number\"` to `[data.columns]`"),
            ),
            Doubt::UniqueText => (
                format!("column {name} has different text on nearly every row, like an id"),
                format!("add `{key} = \"category\"` to `[data.columns]`"),
            ),
            Doubt::Dates => {
                let first = self
                    .texts
                    .iter()
                    .filter(|used| date::is_date(used.text))
                    .min_by_key(|used| used.first_row);
                let (text, row) = first.map_or(("", 0), |used| (used.text, used.first_row));
                return origin
                    .error_in(row, |row| format!("column {name} holds dates, such as {} on {row}", quoted(text)))
                    .help(format!("{}, or order the rows by it with `time = {}`", ignore_it(self.field.name), toml_string(self.field.name)))
                    .help(format!("to take each date as a label, add `{key} = \"category\"` to `[data.columns]`"));
            }
        };
        origin
            .error(message)
            .help(ignore_it(self.field.name))
            .help(format!("to learn from it anyway, {otherwise}"))
    }
}

fn ignore_it(name: &str) -> String {
    format!("leave it out with `ignore = [{}]`", toml_string(name))
}

pub(in crate::data) fn too_many_levels(name: &str, origin: &Origin) -> Diagnostic {
    origin
        .error(format!(
            "column {} has more distinct labels than the limit of {MAX_LEVELS}",
            quoted(name)
        ))
        .help(ignore_it(name))
}

fn is_named_as_id(name: &str) -> bool {
    use heck::ToSnakeCase;
    let words = name.to_snake_case();
    matches!(
        words.as_str(),
        "" | "id" | "index" | "idx" | "row" | "rowid" | "rownames" | "row_names" | "row_number"
    ) || words.ends_with("_id")
        || words.starts_with("id_")
        || words.starts_with("unnamed_")
}

/// The distinct values of a target that could as well be classes as quantities.
pub(in crate::data) fn few_whole_numbers(values: impl Iterator<Item = f64>) -> Option<Vec<i64>> {
    const FEW: usize = 20;
    let mut seen = FxHashSet::default();
    for value in values.filter(|value| !value.is_nan()) {
        seen.insert(value as i64);
        if value.fract() != 0.0 || value.abs() > 1e15 || seen.len() > FEW {
            return None;
        }
    }
    let mut values: Vec<_> = seen.into_iter().collect();
    values.sort_unstable();
    Some(values).filter(|values| !values.is_empty())
}
