//! The table's columns as the trees see them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::formulas;
use super::query::{Query, SOURCE, Value, search};
use crate::codegen::ir::{Inputs, NO_LEVEL, Names, Reserved, Spellings};
use crate::data::{ColumnId, Kind};
use crate::support::error::Result;

/// With more columns than this, two more for each would crowd the layers.
const MOST_FILLED_COLUMNS: usize = 200;

/// What is trimmed from a label, apart from a zero byte, which PostgreSQL's text cannot hold.
const SPACES: &str = " \t\n\u{b}\u{c}\r\u{85}\u{a0}\u{1680}\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\
    \u{2005}\u{2006}\u{2007}\u{2008}\u{2009}\u{200a}\u{200b}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}";

pub(super) struct Columns<'a> {
    pub query: &'a Query,
    pub inputs: Inputs<'a>,
    /// What the names of each column's values start with.
    stems: Vec<String>,
    /// For each column that is read: a double or NULL or, if it has levels, its level. A missing
    /// level is [`NO_LEVEL`] and not NULL, so that a test of it is true or false.
    values: Vec<Option<Value>>,
    /// The numbers with an infinity in place of NULL, by their column and whether it is positive.
    filled: RefCell<BTreeMap<(ColumnId, bool), Value>>,
    binds_filled: bool,
}

impl<'a> Columns<'a> {
    pub fn new(query: &'a Query, inputs: Inputs<'a>) -> Result<Self> {
        let schema = inputs.schema;
        let reserved = Reserved { is_keyword: |_| false, types: "", variants: "" };
        let stems = Names::new(schema, &BTreeMap::new(), reserved)?.fields;
        let read: Vec<_> = (0..schema.columns.len()).filter(|&id| inputs.is_read[id]).collect();
        let (values, binds_filled) =
            (vec![None; schema.columns.len()], read.len() <= MOST_FILLED_COLUMNS);
        let mut columns =
            Self { query, inputs, stems, values, filled: RefCell::default(), binds_filled };
        for id in read {
            let (column, stem) = (&schema.columns[id], &columns.stems[id]);
            let place =
                || query.dialect.identifier(&column.name).map(|name| format!("{SOURCE}.{name}"));
            let value = match (&column.formula, &column.kind) {
                (Some(formula), Kind::Bool) => {
                    let truth = formulas::value(&columns, formula);
                    query.bind(
                        stem,
                        format!("COALESCE(CAST({truth} AS INTEGER), {NO_LEVEL})"),
                        [&truth],
                    )
                }
                (Some(formula), _) => formulas::value(&columns, formula),
                (None, Kind::Number | Kind::Integer(_)) => columns.read_number(id, &place()?),
                (None, _) => columns.read_level(id, &place()?),
            };
            columns.values[id] = Some(value);
        }
        Ok(columns)
    }

    pub fn value(&self, column: ColumnId) -> &Value {
        self.values[column].as_ref().expect("the column is read")
    }

    /// A number in which a missing value is above every threshold, or else below them all, and the
    /// value that this reads. It spares each comparison a test for NULL.
    pub fn filled(&self, column: ColumnId, is_high: bool) -> (String, Value) {
        let (value, infinity) =
            (self.value(column), if is_high { f64::INFINITY } else { f64::NEG_INFINITY });
        let sql = || format!("COALESCE({value}, {})", self.query.number(infinity));
        if !self.binds_filled {
            return (sql(), value.clone());
        }
        let mut filled = self.filled.borrow_mut();
        let bind = || self.query.bind(&self.stems[column], sql(), [value]);
        let filled = filled.entry((column, is_high)).or_insert_with(bind);
        (filled.to_string(), filled.clone())
    }

    fn read_number(&self, column: ColumnId, place: &str) -> Value {
        let (query, stem) = (self.query, &self.stems[column]);
        let number = query.bind(stem, query.dialect.read_number(place), []);
        let markers = self.inputs.schema.markers(column);
        // A comparison alone needs no rounding, since its threshold is moved instead.
        if markers.is_empty() && !self.inputs.derived().any(|(_, formula)| formula.reads(column)) {
            return number;
        }
        let number = query.rounded(number);
        if markers.is_empty() {
            return number;
        }
        let is_known: Vec<_> =
            markers.iter().map(|&it| format!("{number} <> {}", query.number(it))).collect();
        query.bind(
            stem,
            format!("CASE WHEN {} THEN {number} END", is_known.join(" AND ")),
            [&number],
        )
    }

    /// Matches a label by the rule of [`crate::data::LabelIndex`].
    fn read_level(&self, column: ColumnId, place: &str) -> Value {
        let (query, dialect, stem) = (self.query, self.query.dialect, &self.stems[column]);
        let text = query.bind(stem, dialect.read_text(place, SPACES), []);
        let shortened = |by| format!("SUBSTR({text}, 1, LENGTH({text}) - {by})");
        let bare = format!(
            "CASE WHEN {text} LIKE '%.0' THEN {} WHEN {text} LIKE '%.' THEN {} ELSE {text} END",
            shortened(2),
            shortened(1),
        );
        let key = query.bind(stem, dialect.ascii_lower_case(&bare), [&text]);

        let Spellings { exact, loose, unseen } = Spellings::of(self.inputs.schema, column);
        let searches =
            [(&text, exact), (&key, loose)].into_iter().filter(|(_, all)| !all.is_empty());
        let searches = searches.map(|(value, spellings)| {
            let entries =
                spellings.iter().map(|(text, level)| (dialect.string(text), level.to_string()));
            search(value, &entries.collect::<Vec<_>>()) + ", "
        });
        let level = match String::from_iter(searches) {
            none if none.is_empty() => NO_LEVEL.to_string(),
            searches if unseen == NO_LEVEL => format!("COALESCE({searches}{NO_LEVEL})"),
            searches => format!(
                "COALESCE({searches}CASE WHEN {text} IS NULL THEN {NO_LEVEL} ELSE {unseen} END)"
            ),
        };
        query.bind(stem, level, [&text, &key])
    }
}
