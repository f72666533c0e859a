//! The forms that values take, and the check of a document against them.

use super::document::{Entry, Node, Value};
use super::keys::SPEC;
use crate::support::error::{Diagnostic, listed, nearest, suggest};

/// One key, for the checker, the JSON Schema and the manual alike.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(in crate::spec) struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub about: &'static str,
    pub is_required: bool,
    /// The methods that use the key, if others refuse it.
    pub only_for: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(in crate::spec) enum Shape {
    Text,
    /// A column's name or a label: text, or a number or the like as it is spelt.
    Label,
    Flag,
    Number(Low, High),
    Whole(u64, u64),
    Choice(&'static dyn Names),
    List(&'static Shape),
    /// A list of tables, or one table alone.
    Steps(&'static Shape),
    /// A table whose keys are the user's.
    Map(&'static Shape),
    Table(&'static [Key]),
    /// The first of these that has the value's type.
    Either(&'static [Shape]),
    /// `tune.grid`, whose values are checked as the keys that they set.
    Grid,
}

#[derive(Clone, Copy)]
pub(in crate::spec) enum Low {
    AtLeast(f64),
    Above(f64),
}

#[derive(Clone, Copy)]
pub(in crate::spec) enum High {
    AtMost(f64),
    Below(f64),
    Finite,
}

/// The words that a key accepts, each with its meaning.
pub(in crate::spec) struct Choices<T: 'static>(pub &'static [(&'static str, T)]);

pub(in crate::spec) trait Names {
    fn names(&self) -> Vec<&'static str>;
}

impl<T> Names for Choices<T> {
    fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }
}

impl<const N: usize> Names for [&'static str; N] {
    fn names(&self) -> Vec<&'static str> {
        self.to_vec()
    }
}

impl<T: Clone + PartialEq> Choices<T> {
    pub fn named(&self, name: &str) -> Option<T> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, meaning)| meaning.clone())
    }

    pub fn of(&self, node: &Node) -> Option<T> {
        self.named(node.text()?)
    }

    pub fn name(&self, meaning: &T) -> &'static str {
        self.0.iter().find(|(_, known)| known == meaning).map_or("", |(name, _)| name)
    }
}

impl Shape {
    pub fn keys(self) -> &'static [Key] {
        match self {
            Self::Table(keys) => keys,
            Self::Steps(step) => step.keys(),
            _ => &[],
        }
    }

    pub fn key(self, name: &str) -> Option<&'static Key> {
        self.keys().iter().find(|key| key.name == name)
    }

    /// What a value must be, as a noun phrase.
    pub fn describe(self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::Label => "a name".into(),
            Self::Flag => "`true` or `false`".into(),
            Self::Number(low, high) => {
                let spell = |bound| crate::support::Float::F64.spell(bound);
                let low = match low {
                    Low::AtLeast(bound) => format!("of at least {}", spell(bound)),
                    Low::Above(bound) => format!("above {}", spell(bound)),
                };
                match high {
                    High::AtMost(bound) => format!("a number {low} and at most {}", spell(bound)),
                    High::Below(bound) => format!("a number {low} and below {}", spell(bound)),
                    High::Finite => format!("a number {low}"),
                }
            }
            Self::Whole(least, most) if most >= u32::MAX.into() => {
                format!("a whole number of at least {least}")
            }
            Self::Whole(least, most) => format!("a whole number from {least} to {most}"),
            Self::Choice(choices) => match choices.names().as_slice() {
                [only] => format!("`{only}`"),
                names => {
                    let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
                    format!("one of {}", names.join(", "))
                }
            },
            Self::List(_) => "a list".into(),
            Self::Steps(_) => "a list of tables".into(),
            Self::Map(_) | Self::Table(_) | Self::Grid => "a table".into(),
            Self::Either(shapes) => {
                shapes.iter().map(|shape| shape.describe()).collect::<Vec<_>>().join(", or ")
            }
        }
    }

    fn has_type_of(self, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Invalid) => true,
            (Self::Label, value) => !matches!(value, Value::List(_) | Value::Table(_)),
            (Self::Text | Self::Choice(_), Value::Text(_))
            | (Self::Flag, Value::Flag(_))
            | (Self::Number(..), Value::Integer(_) | Value::Float(_))
            | (Self::Whole(..), Value::Integer(_))
            | (Self::List(_) | Self::Steps(_), Value::List(_))
            | (Self::Steps(_) | Self::Map(_) | Self::Table(_) | Self::Grid, Value::Table(_)) => {
                true
            }
            _ => false,
        }
    }

    /// Checks `node`, the value of the key `name`. What is wrong becomes [`Value::Invalid`], and
    /// what has another spelling takes the usual one.
    pub fn admit(self, name: &str, node: &mut Node, mistakes: &mut Vec<Diagnostic>) {
        if let (Self::Whole(..), &Value::Float(number)) = (self, &node.value)
            && number.fract() == 0.0
        {
            node.value = Value::Integer(number as i128);
        }
        let shape = match self {
            Self::Either(shapes) => shapes.iter().copied().find(|one| one.has_type_of(&node.value)),
            _ => Some(self).filter(|shape| shape.has_type_of(&node.value)),
        };
        let mistake = match shape {
            Some(shape) => shape.admit_contents(name, node, mistakes),
            None => Some(self.wrong_type(name, node)),
        };
        if let Some(mistake) = mistake {
            mistakes.push(mistake);
            node.value = Value::Invalid;
        }
    }

    fn admit_contents(
        self,
        name: &str,
        node: &mut Node,
        mistakes: &mut Vec<Diagnostic>,
    ) -> Option<Diagnostic> {
        let inner = |key: &str| if name.is_empty() { key.into() } else { format!("{name}.{key}") };
        let must_be = |node: &Node| node.error(format!("`{name}` must be {}", self.describe()));
        match (self, &mut node.value) {
            (_, Value::Invalid) | (Self::Label, Value::Text(_)) => {}
            (Self::Label, _) => node.value = Value::Text(node.spelling().to_owned()),
            (Self::Number(low, high), _) => {
                let number = node.number()?;
                if !number.is_finite() {
                    return Some(node.error(format!("`{name}` must be a finite number")));
                }
                let is_high_enough = match low {
                    Low::AtLeast(bound) => number >= bound,
                    Low::Above(bound) => number > bound,
                };
                let is_low_enough = match high {
                    High::AtMost(bound) => number <= bound,
                    High::Below(bound) => number < bound,
                    High::Finite => true,
                };
                return (!is_high_enough || !is_low_enough).then(|| must_be(node));
            }
            (Self::Whole(least, _), &mut Value::Integer(whole)) if whole < least.into() => {
                return Some(must_be(node));
            }
            (Self::Whole(_, most), &mut Value::Integer(whole)) if whole > most.into() => {
                return Some(node.error(format!("`{name}` is above the limit of {most}")));
            }
            (Self::Choice(choices), Value::Text(text)) if !choices.names().contains(&&**text) => {
                let remedy = suggest(text, choices.names());
                let message = format!("`{name}` cannot be `{text}`");
                return Some(node.error(message).help(remedy));
            }
            (Self::Steps(_), Value::Table(_)) => {
                node.value = Value::List(vec![node.clone()]);
                self.admit(name, node, mistakes);
            }
            (Self::List(item) | Self::Steps(item), Value::List(items)) => {
                for (index, node) in items.iter_mut().enumerate() {
                    item.admit(&inner(&index.to_string()), node, mistakes);
                }
            }
            (Self::Map(value), Value::Table(entries)) => {
                for entry in entries {
                    value.admit(&inner(&entry.key.value), &mut entry.node, mistakes);
                }
            }
            (Self::Table(_), Value::Table(entries)) => {
                for entry in entries {
                    match self.key(&entry.key.value) {
                        Some(key) => key.shape.admit(&inner(key.name), &mut entry.node, mistakes),
                        None if matches!(entry.node.value, Value::Invalid) => {}
                        None => mistakes.push(self.unknown_key(name, entry)),
                    }
                }
            }
            _ => {}
        }
        None
    }

    fn wrong_type(self, name: &str, node: &Node) -> Diagnostic {
        let mistake = node.error(format!("`{name}` must be {}", self.describe()));
        let is_unquoted = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        match (self, &node.value) {
            (Self::List(item), value) if item.has_type_of(value) => {
                mistake.help(format!("write `[{}]`", node.to_toml()))
            }
            (Self::Table(_), Value::List(_)) if !name.contains('.') => {
                mistake.help(format!("write `[{name}]`, with single brackets"))
            }
            (Self::Table(keys) | Self::Steps(&Self::Table(keys)), _) => {
                mistake.help(format!("its keys are {}", listed(keys.iter().map(|key| key.name))))
            }
            (
                Self::Text | Self::Choice(_),
                Value::Integer(_) | Value::Float(_) | Value::Flag(_),
            ) => mistake.help("text needs quotes"),
            (_, Value::Text(text)) if is_unquoted(text) => mistake.help("remove the quotes"),
            (Self::Whole(..) | Self::Number(..), Value::List(_)) => {
                mistake.help("to try several values, list them under `[tune.grid]`")
            }
            _ => mistake,
        }
    }

    /// Reports an entry that this table lacks. It then stands in for the key that was likely meant,
    /// so that this key is not reported as missing too.
    fn unknown_key(self, table: &str, entry: &mut Entry) -> Diagnostic {
        let typed = entry.key.value.clone();
        let mistake = entry.error(match (table, &entry.node.value) {
            ("", Value::Table(_) | Value::List(_)) => format!("unknown table `{typed}`"),
            ("", _) => format!("unknown key `{typed}`"),
            _ => format!("unknown key `{typed}` in `{table}`"),
        });
        entry.node.value = Value::Invalid;
        if let Some(column) = table.strip_prefix("data.columns.")
            && nearest(&typed, self.keys().iter().map(|key| key.name)).is_none()
        {
            let name = format!("{column}.{typed}");
            return mistake
                .help(format!(
                    "if the column is `{name}`, put its name in quotes: `\"{name}\" = …`"
                ))
                .help(suggest(&typed, self.keys().iter().map(|key| key.name)));
        }
        let meant = super::keys::OTHER_NAMES.named(&typed).unwrap_or(&typed);
        let names = || self.keys().iter().map(|key| key.name);
        let homes = SPEC.keys().iter().filter(|home| home.shape.key(meant).is_some());
        let homes: Vec<_> = homes.map(|home| format!("`{}`", home.header())).collect();
        if self.key(meant).is_none() && !homes.is_empty() {
            return mistake.help(format!("`{meant}` belongs under {}", homes.join(" or ")));
        }
        let remedy = suggest(meant, names());
        entry.key.value = nearest(meant, names()).unwrap_or(meant).to_owned();
        mistake.help(remedy)
    }
}

impl Key {
    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub const fn only_for(self, methods: &'static str) -> Self {
        Self { only_for: Some(methods), ..self }
    }

    /// What the manual and editors say of the key.
    #[cfg(any(test, feature = "cli"))]
    pub fn description(&self) -> String {
        let methods = self.only_for.map(|methods| format!("For {methods}: ")).unwrap_or_default();
        format!("{methods}{}{}", self.about, if self.is_required { " Required." } else { "" })
    }

    /// The line that opens a top-level table.
    pub fn header(&self) -> String {
        match self.shape {
            Shape::Steps(_) => format!("[[{}]]", self.name),
            _ => format!("[{}]", self.name),
        }
    }
}
