//! The values that a statement computes, and the layers of subqueries that hold them.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::Dialect;
use crate::codegen::text::indented;
use crate::support::Float;
use crate::support::error::{Diagnostic, Result};

/// The alias of the user's table.
pub(super) const SOURCE: &str = "_source";
/// How many ways a search divides at each level of `CASE`.
const FAN_OUT: usize = 16;

/// Spark compiles a whole stage of a query into one Java method. Past 8 KB that method is never
/// optimised, and past 64 KB it fails. A layer of about this many characters reaches the first limit.
const LONGEST_SPARK_METHOD: usize = 8_000;
/// This is always true, but Spark has no generated code for it. So it compiles the layer that holds
/// it apart from the stage, into many small methods.
const SPLITS_SPARK_METHODS: &str = "ARRAY_SORT(ARRAY(1))[0] = 1";

/// A column of some layer. It is displayed as its name.
#[derive(Clone)]
pub(super) struct Value {
    id: usize,
    name: Rc<str>,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

struct Definition {
    name: Rc<str>,
    sql: String,
    /// The layer that computes it. Only layer 0 can read the table.
    layer: usize,
    /// The last layer that must offer it to the one above.
    needed_until: usize,
}

pub(super) struct Query {
    pub dialect: Dialect,
    pub float: Float,
    definitions: RefCell<Vec<Definition>>,
}

/// The values that the statement gives after the table's own columns.
pub(super) struct Answers {
    pub prediction: Value,
    /// Empty for regression.
    pub probabilities: Vec<Value>,
}

impl Query {
    pub fn new(dialect: Dialect, float: Float) -> Self {
        Self { dialect, float, definitions: RefCell::default() }
    }

    /// Gives a name to `sql`, in the layer above all the values that it `reads`.
    pub fn bind<'v>(
        &self,
        stem: &str,
        sql: String,
        reads: impl IntoIterator<Item = &'v Value>,
    ) -> Value {
        let mut definitions = self.definitions.borrow_mut();
        let reads: Vec<_> = reads.into_iter().map(|value| value.id).collect();
        let layer = reads.iter().map(|&id| definitions[id].layer + 1).max().unwrap_or(0);
        for id in reads {
            definitions[id].needed_until = definitions[id].needed_until.max(layer - 1);
        }
        let (id, name) =
            (definitions.len(), Rc::from(format!("_{stem:.40}_{}", definitions.len())));
        definitions.push(Definition { name: Rc::clone(&name), sql, layer, needed_until: layer });
        Value { id, name }
    }

    pub fn number(&self, value: f64) -> String {
        self.dialect.number(value)
    }

    /// The nearest value of the model's float.
    pub fn rounded(&self, x: Value) -> Value {
        if self.float == Float::F64 {
            return x;
        }
        let number = |value| self.number(value);
        let two_to = |power| libm::ldexp(1.0, power);
        // Veltkamp's splitting keeps 24 bits of a double, and rounds ties as a cast does.
        let split = format!("{x} * {}", number(two_to(29) + 1.0));
        let normal = self.dialect.as_single(&x).map(|single| self.dialect.as_double(single));
        let normal = normal.unwrap_or_else(|| format!("{split} - ({split} - {x})"));
        // A cast outside the normal range is an error in some engines.
        let (overflow, shift) = (number(two_to(128) - two_to(103)), number(1.5 * two_to(-97)));
        let sql = format!(
            "CASE WHEN ABS({x}) >= {overflow} THEN {x} * {} WHEN {x} = 0 THEN {x} \
             WHEN ABS({x}) < {} THEN {x} + {shift} - {shift} ELSE {normal} END",
            number(f64::INFINITY),
            number(two_to(-126)),
        );
        self.bind("single", sql, [&x])
    }

    /// The item of a constant list at the `position` that a column holds.
    pub fn item(&self, items: &[String], position: &Value) -> String {
        self.dialect.item(items, position).unwrap_or_else(|| {
            let entries: Vec<_> =
                (0..).map(|at: usize| at.to_string()).zip(items.iter().cloned()).collect();
            search(position, &entries)
        })
    }

    /// The whole statement. `names` are those of the prediction and then of the probabilities.
    pub fn statement(&self, table: &str, names: &[String], answers: &Answers) -> Result<String> {
        let outputs: Vec<_> =
            [&answers.prediction].into_iter().chain(&answers.probabilities).collect();
        let mut definitions = self.definitions.borrow_mut();
        let top = definitions.iter().map(|it| it.layer).max().unwrap_or(0);
        outputs.iter().for_each(|output| definitions[output.id].needed_until = top);
        let layers: Vec<_> =
            (0..=top).map(|layer| self.layer(&definitions, layer, table)).collect::<Result<_>>()?;
        let (with, last) = (format!("WITH {}", layers.join(",\n")), format!("_layer_{top}"));
        let named = |value: &dyn Fn(usize, &Value) -> String| -> String {
            let columns = outputs.iter().zip(names).enumerate();
            columns
                .map(|(at, (output, name))| format!(",\n    {} AS {name}", value(at, output)))
                .collect()
        };
        let plain = named(&|_, output| output.to_string());

        // Each engine has its own way to give back the table's columns without knowing them.
        Ok(match self.dialect {
            Dialect::DuckDb => {
                let own =
                    definitions.iter().filter(|it| it.needed_until == top).map(|it| &*it.name);
                format!(
                    "{with}\nSELECT * EXCLUDE ({}){plain}\nFROM {last}\n",
                    Vec::from_iter(own).join(", ")
                )
            }
            Dialect::Spark => format!("{with}\nSELECT _row.*{plain}\nFROM {last}\n"),
            Dialect::Postgres => format!(
                "SELECT {SOURCE}.*{plain}\nFROM {table} AS {SOURCE}\n\
                 CROSS JOIN LATERAL (\n{with}\nSELECT * FROM {last}\n) AS _scored\n"
            ),
            Dialect::Sqlite if answers.probabilities.is_empty() => format!(
                "SELECT {SOURCE}.*, (\n{with}\nSELECT {} FROM {last}\n) AS {}\nFROM {table} AS {SOURCE}\n",
                answers.prediction, names[0],
            ),
            // Without lateral joins, a subquery gives one value, so the answers travel as JSON.
            // QUOTE keeps every digit of a number.
            Dialect::Sqlite => {
                let exact = answers
                    .probabilities
                    .iter()
                    .map(|it| format!(" || ',' || JSON_QUOTE(QUOTE({it}))"));
                let list = format!(
                    "'[[' || JSON_QUOTE({}){} || ']]'",
                    answers.prediction,
                    String::from_iter(exact)
                );
                let unpacked = named(&|at, _| {
                    let item = format!("JSON_EXTRACT(_scored.value, '$[{at}]')");
                    if at == 0 { item } else { format!("CAST({item} AS REAL)") }
                });
                format!(
                    "SELECT {SOURCE}.*{unpacked}\nFROM {table} AS {SOURCE}\n\
                     CROSS JOIN JSON_EACH((\n{with}\nSELECT {list} FROM {last}\n)) AS _scored\n"
                )
            }
        })
    }

    fn layer(&self, definitions: &[Definition], layer: usize, table: &str) -> Result<String> {
        let earlier = definitions.iter().filter(|it| it.layer < layer);
        let names_where = |keep: &dyn Fn(usize) -> bool| -> Vec<_> {
            earlier
                .clone()
                .filter(|it| keep(it.needed_until))
                .map(|it| it.name.to_string())
                .collect()
        };
        let (kept, dropped) =
            (names_where(&|until| until >= layer), names_where(&|until| until + 1 == layer));
        let new = definitions.iter().filter(|it| it.layer == layer);
        self.check_width(kept.len() + new.clone().count())?;
        let passed = match (self.dialect, layer) {
            (Dialect::DuckDb, _) if dropped.is_empty() => vec!["*".to_owned()],
            (Dialect::DuckDb, _) => vec![format!("* EXCLUDE ({})", dropped.join(", "))],
            (Dialect::Spark, 0) => vec!["STRUCT(*) AS _row".to_owned()],
            (Dialect::Spark, _) => ["_row".to_owned()].into_iter().chain(kept).collect(),
            _ => kept,
        };
        let passed = (!passed.is_empty()).then(|| passed.join(", "));
        let mut new: Vec<_> = new.map(|it| (it.sql.clone(), &it.name)).collect();
        if self.dialect == Dialect::Spark
            && new.iter().map(|(sql, _)| sql.len()).sum::<usize>() > LONGEST_SPARK_METHOD
            && let Some((longest, _)) = new.iter_mut().max_by_key(|(sql, _)| sql.len())
        {
            *longest = format!("CASE WHEN {SPLITS_SPARK_METHODS} THEN {longest} END");
        }
        let columns =
            passed.into_iter().chain(new.iter().map(|(sql, name)| format!("{sql} AS {name}")));
        // An offset keeps the planner from copying a column's expression into each of its uses.
        let source = match (self.dialect, layer.checked_sub(1)) {
            (Dialect::DuckDb | Dialect::Spark, None) => format!("FROM {table} AS {SOURCE}"),
            (Dialect::DuckDb | Dialect::Spark, Some(below)) => format!("FROM _layer_{below}"),
            (Dialect::Postgres, None) => "OFFSET 0".to_owned(),
            (Dialect::Postgres, Some(below)) => format!("FROM _layer_{below} OFFSET 0"),
            (Dialect::Sqlite, None) => "LIMIT 1 OFFSET 0".to_owned(),
            (Dialect::Sqlite, Some(below)) => format!("FROM _layer_{below} LIMIT 1 OFFSET 0"),
        };
        // A line break in the first layer may be part of a column's name, which must stay as it is.
        let indent =
            |column: String| if layer == 0 { column } else { column.replace('\n', "\n    ") };
        let columns = Vec::from_iter(columns.map(indent)).join(",\n    ");
        Ok(format!("_layer_{layer} AS (SELECT\n    {columns}\n{source})"))
    }

    fn check_width(&self, columns: usize) -> Result<()> {
        let (dialect, most) = (self.dialect, self.dialect.most_columns());
        if columns <= most {
            return Ok(());
        }
        let message =
            format!("the query needs {columns} columns at once, and {dialect} allows {most}");
        Err(Diagnostic::error(message).help("use a model with fewer inputs or classes").into())
    }
}

/// The value for a `key` among `entries`, which are sorted by their keys, or else NULL.
pub(super) fn search(key: &Value, entries: &[(String, String)]) -> String {
    if entries.len() <= FAN_OUT {
        let arms: String =
            entries.iter().map(|(key, value)| format!(" WHEN {key} THEN {value}")).collect();
        return format!("CASE {key}{arms} END");
    }
    let groups = entries.chunks(entries.len().div_ceil(FAN_OUT).max(FAN_OUT / 2));
    let arms = groups.map(|group| {
        format!("WHEN {key} <= {} THEN {}\n", group[group.len() - 1].0, search(key, group))
    });
    format!("CASE\n{}END", indented(&String::from_iter(arms)))
}
