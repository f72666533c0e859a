//! The one way that a condition is put into words.

use std::borrow::Cow;
use std::fmt;

use super::{Condition, Values};
use crate::data::{Kind, Schema};

/// A set of up to this many levels is listed even if the rest are fewer.
const ALWAYS_LISTED: usize = 3;
/// A set is shortened if it has more labels than this, or if they take more characters than this.
const LONGEST_WHOLE_SET: (usize, usize) = (8, 72);
/// The most labels that a shortened set names, and the most characters that they take.
const SHORTENED_SET: (usize, usize) = (5, 40);

/// How much of a long set of labels is put into words.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Labels {
    /// The first few, and the number of the rest.
    Few,
    All,
}

/// A condition in words. It is displayed as its text, followed by `or missing` where that applies.
pub(crate) struct Wording {
    pub text: String,
    /// Whether a missing value meets the condition too, though the text does not say so.
    pub or_missing: bool,
}

impl Wording {
    /// A text that says all there is to say about missing values.
    pub fn complete(text: impl Into<String>) -> Self {
        Self { text: text.into(), or_missing: false }
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.text, if self.or_missing { " or missing" } else { "" })
    }
}

/// The known values that a condition lets through.
enum Phrase {
    Nothing,
    Anything,
    /// A lower bound, and an upper bound that is included. At least one is there.
    Between(Option<(String, Lower)>, Option<String>),
    Equal(String),
    NotEqual(String),
    /// Several labels, joined by commas.
    OneOf(String),
    NoneOf(String),
}

#[derive(Clone, Copy)]
enum Lower {
    Excluded,
    Included,
}

impl Lower {
    /// The operator that stands after the bound, and the one that stands before it.
    fn operators(self) -> (&'static str, &'static str) {
        match self {
            Self::Excluded => ("<", ">"),
            Self::Included => ("<=", ">="),
        }
    }
}

impl Condition {
    /// Such as `2 < x <= 3.5 or missing` or `island in {Biscoe, Dream}`. Thresholds are exact, and
    /// a long set of labels is shortened.
    pub fn wording(&self, schema: &Schema) -> Wording {
        self.wording_with(schema, Labels::Few)
    }

    pub fn wording_with(&self, schema: &Schema, labels: Labels) -> Wording {
        let name = printable(&schema.columns[self.column].name);
        let or_missing = self.admits_missing(schema);
        let text = match self.phrase(schema, labels) {
            Phrase::Nothing if or_missing => {
                return Wording::complete(format!("{name} is missing"));
            }
            Phrase::Nothing => format!("{name} has no such value"),
            Phrase::Anything if or_missing => {
                return Wording::complete(format!("{name} is anything"));
            }
            Phrase::Anything => format!("{name} is not missing"),
            Phrase::Between(Some((low, lower)), Some(high)) => {
                format!("{low} {} {name} <= {high}", lower.operators().0)
            }
            Phrase::Between(Some((low, lower)), None) => {
                format!("{name} {} {low}", lower.operators().1)
            }
            Phrase::Between(None, high) => format!("{name} <= {}", high.unwrap_or_default()),
            Phrase::Equal(value) => format!("{name} = {value}"),
            Phrase::NotEqual(value) => format!("{name} != {value}"),
            Phrase::OneOf(labels) => format!("{name} in {{{labels}}}"),
            Phrase::NoneOf(labels) => format!("{name} not in {{{labels}}}"),
        };
        Wording { text, or_missing }
    }

    /// The wording for a place that names the column already, such as `<= 3.5` or `Biscoe, Dream`.
    #[cfg(feature = "cli")]
    pub fn brief(&self, schema: &Schema, labels: Labels) -> Wording {
        let or_missing = self.admits_missing(schema);
        let text = match self.phrase(schema, labels) {
            Phrase::Nothing if or_missing => return Wording::complete("missing"),
            Phrase::Nothing => "never".into(),
            Phrase::Anything if or_missing => return Wording::complete("anything"),
            Phrase::Anything => "not missing".into(),
            Phrase::Between(low, high) => {
                let low = low.map(|(low, lower)| format!("{} {low}", lower.operators().1));
                let high = high.map(|high| format!("<= {high}"));
                low.into_iter().chain(high).collect::<Vec<_>>().join(" and ")
            }
            Phrase::Equal(values) | Phrase::OneOf(values) => values,
            Phrase::NotEqual(value) => format!("not {value}"),
            Phrase::NoneOf(labels) => format!("none of {labels}"),
        };
        Wording { text, or_missing }
    }

    /// Callers cannot leave out an integer or a bool, so their missing values go unmentioned.
    fn admits_missing(&self, schema: &Schema) -> bool {
        let column = &schema.columns[self.column];
        let required = matches!(column.kind, Kind::Integer(_) | Kind::Bool);
        self.missing && (!required || column.formula.is_some())
    }

    fn phrase(&self, schema: &Schema, labels: Labels) -> Phrase {
        let kind = &schema.columns[self.column].kind;
        match (&self.values, kind) {
            (Values::Range { above: None, at_most: None }, _) => Phrase::Anything,
            (&Values::Range { above, at_most }, Kind::Integer(_)) => {
                let whole = |bound: f64| bound.floor() as i128;
                match (above.map(|bound| whole(bound).saturating_add(1)), at_most.map(whole)) {
                    (Some(low), Some(high)) if low > high => Phrase::Nothing,
                    (Some(low), Some(high)) if low == high => Phrase::Equal(low.to_string()),
                    (low, high) => Phrase::Between(
                        low.map(|low| (low.to_string(), Lower::Included)),
                        high.map(|high| high.to_string()),
                    ),
                }
            }
            (&Values::Range { above, at_most }, _) => Phrase::Between(
                above.map(|low| (schema.float.spell(low), Lower::Excluded)),
                at_most.map(|high| schema.float.spell(high)),
            ),
            (Values::Levels(levels), _) => level_phrase(levels, kind, labels),
        }
    }
}

fn level_phrase(levels: &[u32], kind: &Kind, labels: Labels) -> Phrase {
    let count = kind.level_count().unwrap_or(0);
    let spell = |level: u32| quoted_if_unclear(kind.label(level));
    match *levels {
        [] => Phrase::Nothing,
        [_, _, ..] if levels.len() == count => Phrase::Anything,
        [first, .., last] if kind.is_ordered() && (last - first) as usize + 1 == levels.len() => {
            Phrase::Between(
                (first > 0).then(|| (spell(first), Lower::Included)),
                (last as usize + 1 < count).then(|| spell(last)),
            )
        }
        _ if levels.len() > ALWAYS_LISTED.max(count / 2) => {
            let mut listed = levels.iter().copied().peekable();
            let rest = (0..count as u32).filter(|level| listed.next_if_eq(level).is_none());
            match rest.collect::<Vec<_>>()[..] {
                [only] => Phrase::NotEqual(spell(only)),
                ref rest => Phrase::NoneOf(label_list(rest, kind, labels)),
            }
        }
        [only] => Phrase::Equal(spell(only)),
        _ => Phrase::OneOf(label_list(levels, kind, labels)),
    }
}

/// Such as `a, b, c`, or `a, b, c, … 40 more`.
fn label_list(levels: &[u32], kind: &Kind, labels: Labels) -> String {
    let fitting = |(most, characters): (usize, usize)| {
        let mut used = 0;
        let fits = |level: &&u32| {
            used += kind.label(**level).chars().count() + ", ".len();
            used <= characters
        };
        levels.iter().take(most).take_while(fits).count()
    };
    let is_whole =
        labels == Labels::All || levels.len() <= ALWAYS_LISTED.max(fitting(LONGEST_WHOLE_SET));
    let named = if is_whole { levels.len() } else { fitting(SHORTENED_SET).max(1) };
    let names = levels[..named].iter().map(|&level| quoted_if_unclear(kind.label(level)));
    let rest = (!is_whole).then(|| format!("… {} more", levels.len() - named));
    names.chain(rest).collect::<Vec<_>>().join(", ")
}

/// Quotes a label that could be taken for several, or for the words around it.
fn quoted_if_unclear(label: &str) -> String {
    const RESERVED: [&str; 6] = ["and", "or", "not", "missing", "anything", "never"];
    let unclear = label.is_empty()
        || label == "-"
        || label.trim() != label
        || label.starts_with(['<', '>', '=', '…'])
        || label.starts_with("none of ")
        || label.contains([',', '{', '}', '"'])
        || label.split(' ').any(|word| RESERVED.contains(&word));
    let label = printable(label);
    if unclear { format!("\"{}\"", label.replace('"', "\\\"")) } else { label.into_owned() }
}

/// A user's text, with escapes for whatever would steer a terminal, break a line, reorder the text
/// around it or be refused in XML.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let escape = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Integer, Target};
    use crate::support::Float;

    fn words(float: Float, kind: Kind, values: Values, missing: bool) -> String {
        let columns = vec![Column { name: "x".into(), kind, formula: None, splittable: true }];
        let schema = Schema {
            float,
            columns,
            target: Target { name: "y".into(), classes: None },
            reading: Default::default(),
        };
        Condition { column: 0, values, missing }.wording(&schema).to_string()
    }

    fn range(above: Option<f64>, at_most: Option<f64>) -> Values {
        Values::Range { above, at_most }
    }

    fn category(labels: &[&str], ordered: bool, levels: &[u32]) -> String {
        let kind = Kind::Category { levels: labels.iter().map(|&l| l.into()).collect(), ordered };
        words(Float::F64, kind, Values::Levels(levels.to_vec()), false)
    }

    #[test]
    fn thresholds_are_exact_and_shortest() {
        let number = |float, values, missing| words(float, Kind::Number, values, missing);
        let close = Some(1.0f64.next_up());
        assert_eq!(number(Float::F64, range(None, close), false), "x <= 1.0000000000000002");
        assert_eq!(number(Float::F32, range(Some(0.1f32.into()), None), false), "x > 0.1");
        assert_eq!(
            number(Float::F64, range(Some(2.0), Some(3.5)), true),
            "2 < x <= 3.5 or missing"
        );
        assert_eq!(number(Float::F64, range(None, None), false), "x is not missing");
        assert_eq!(number(Float::F64, Values::Levels(Vec::new()), true), "x is missing");
    }

    #[test]
    fn integers_have_whole_bounds_and_no_missing_values() {
        let integer = |values| words(Float::F64, Kind::Integer(Integer::I8), values, true);
        assert_eq!(integer(range(Some(-2.5), None)), "x >= -2");
        assert_eq!(integer(range(None, Some(-2.5))), "x <= -3");
        assert_eq!(integer(range(Some(2.0), Some(3.5))), "x = 3");
        assert_eq!(integer(range(Some(0.5), Some(3.5))), "1 <= x <= 3");
    }

    #[test]
    fn levels_take_their_shortest_form() {
        let labels = ["a", "b", "c", "d", "e", "f"];
        assert_eq!(category(&labels, false, &[1]), "x = b");
        assert_eq!(category(&labels, false, &[0, 1, 5]), "x in {a, b, f}");
        assert_eq!(category(&labels, false, &[0, 1, 3, 5]), "x not in {c, e}");
        assert_eq!(category(&labels, false, &[0, 1, 2, 3, 5]), "x != e");
        assert_eq!(category(&labels, true, &[0, 1]), "x <= b");
        assert_eq!(category(&labels, true, &[1, 2, 3]), "b <= x <= d");
    }

    #[test]
    fn a_long_set_names_a_few_labels_and_counts_the_rest() {
        let labels: Vec<_> = (0..100).map(|level| format!("l{level}")).collect();
        let labels: Vec<_> = labels.iter().map(String::as_str).collect();
        let first = |count| category(&labels, false, &Vec::from_iter(0..count));
        assert_eq!(first(8), "x in {l0, l1, l2, l3, l4, l5, l6, l7}");
        assert_eq!(first(40), "x in {l0, l1, l2, l3, l4, … 35 more}");
        assert_eq!(first(90), "x not in {l90, l91, l92, l93, l94, … 5 more}");
    }

    #[test]
    fn labels_cannot_pass_for_syntax_or_steer_a_terminal() {
        let labels = ["a, b", "missing", "\x1b[2J\n", "z"];
        assert_eq!(category(&labels, false, &[0, 1]), r#"x in {"a, b", "missing"}"#);
        assert_eq!(category(&labels, false, &[2]), r#"x = "\u{1b}[2J\n""#);
    }
}
