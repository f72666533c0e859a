//! The functions of an ensemble: one for each tree, and one that adds them up in the trainer's order.

use super::lookup::Search;
use super::scope::{Function, Scope};
use super::table::TableWalk;
use super::text::{array, indented, put, table};
use super::{blend, link, whole};
use crate::codegen::ir::{Addend, Adds, Packed, Sums, Whole};
use crate::model::{Role, printable};
use crate::plan::Form;

/// The most trees that one function adds up.
pub(super) const MOST_TREES: usize = 128;

/// What `predict_batch` adds with.
pub(super) const ADD: &str = "\
#[inline]
const fn add<const N: usize>(scores: &mut [$F; N], answer: &[$F; N]) {
    let mut k = 0;
    while k < N {
        scores[k] += answer[k];
        k += 1;
    }
}
";

const ADD_WHOLE: &str = "\
#[inline]
const fn add_whole<const N: usize>(sums: &mut [$T; N], row: &[$R; N]) {
    let mut k = 0;
    while k < N {
        sums[k] += row[k] as $T;
        k += 1;
    }
}
";

const VOTE: &str = "\
/// Adds to a class's sum, and returns that.
#[inline]
const fn vote_$T<const N: usize>(sums: &mut [$T; N], class: u32, weight: $T) -> $T {
    let sum = &mut sums[if (class as usize) < N { class as usize } else { 0 }];
    *sum += weight;
    *sum
}
";

/// Writes the public functions to `out`, and what they call to `items`.
pub(super) fn write(out: &mut String, items: &mut String, scope: &Scope) {
    let (module, predictor) = (scope.module, &scope.module.model.predictor);
    let mut sums = Sums::new(&scope.inputs, predictor);
    let whole = Whole::convert(&mut sums, module.schema, predictor);
    let is_packed = module.form == Form::Table && !sums.can_blend();
    let packed = is_packed.then(|| Packed::of_sums(&scope.inputs, &sums, whole.is_some()));
    let walk = packed.as_ref().map(|packed| TableWalk { scope, packed, name: "trees" });
    let row_item_type = match sums.rows.iter().flatten().copied().fold(0.0, f64::max) as u32 {
        _ if whole.is_none() => module.float_type(),
        0..=0xff => "u8",
        0x100..=0xffff => "u16",
        _ => "u32",
    };
    let ensemble = Ensemble { scope, sums: &sums, whole: whole.as_ref(), walk, row_item_type };
    let scores = match &whole {
        Some(whole) => whole::write(out, ensemble, whole),
        None => {
            let scores = format!("&{}", scope.call("sums"));
            let body = indented(&link::answer(module, &scores));
            scope.public(out, Function::PREDICT, module.answer_type(), &body);
            scores
        }
    };
    if module.names.class.is_some() {
        let body = indented(&link::probabilities(module, &scores));
        scope.public(out, Function::PROBA, &module.probabilities_type(), &body);
    }
    if let Some(walk) = walk {
        let body = ensemble.start() + &walk.sum(ensemble, |vote| vote + ";") + "    sums\n";
        scope.private(items, "sums", &ensemble.sums_type(), &body);
        return walk.write(items);
    }
    ensemble.write_sums(items);
    sums.addends
        .iter()
        .enumerate()
        .for_each(|(number, addend)| ensemble.write_tree(items, number, addend));
}

/// Sums in the model's float, or in integers if they are `whole`.
#[derive(Clone, Copy)]
pub(super) struct Ensemble<'a> {
    pub scope: &'a Scope<'a>,
    pub sums: &'a Sums<'a>,
    pub whole: Option<&'a Whole>,
    /// In the table form.
    pub walk: Option<TableWalk<'a>>,
    row_item_type: &'static str,
}

impl Ensemble<'_> {
    pub fn sum_type(self) -> String {
        self.whole.map_or_else(
            || self.scope.module.float_type().to_owned(),
            |whole| whole.sum_type().spelling(),
        )
    }

    pub fn sums_type(self) -> String {
        format!("[{}; {}]", self.sum_type(), self.sums.base.len())
    }

    pub fn literal(self, value: f64) -> String {
        if self.whole.is_some() {
            (value as u32).to_string()
        } else {
            self.scope.module.literal(value)
        }
    }

    /// The statement that declares `sums`, before any tree adds to them.
    pub fn start(self) -> String {
        let base = &self.sums.base;
        let values = match base.iter().all(|value| value.to_bits() == base[0].to_bits()) {
            true => format!("[{}; {}]", self.literal(base[0]), base.len()),
            false => array(base.iter().map(|&value| self.literal(value)), 1),
        };
        format!("    let mut sums: {} = {values};\n", self.sums_type())
    }

    /// The call that adds a vote to `sums`, and gives the class's sum.
    pub fn vote(self, class: &str, weight: &str) -> String {
        let sum_type = self.sum_type();
        self.scope.module.need(&VOTE.replace("$T", &sum_type));
        format!("vote_{sum_type}(&mut sums, {class}, {weight})")
    }

    /// The call that adds a row to `sums`.
    pub fn add_row(self, row: &str) -> String {
        if self.whole.is_none() {
            self.scope.module.need(ADD);
            return format!("add(&mut sums, &{row})");
        }
        self.scope
            .module
            .need(&ADD_WHOLE.replace("$T", &self.sum_type()).replace("$R", self.row_item_type));
        format!("add_whole(&mut sums, &{row})")
    }

    fn row_type(self) -> String {
        format!("[{}; {}]", self.row_item_type, self.sums.base.len())
    }

    fn rows_name(self) -> &'static str {
        if self.whole.is_some() { "WHOLE_ROWS" } else { "LEAF_ROWS" }
    }

    /// Adds the table of the leaves' rows, which all trees share, and returns its name.
    pub fn need_rows(self) -> &'static str {
        let spell = |row: &Vec<f64>| {
            format!(
                "[{}]",
                row.iter().map(|&value| self.literal(value)).collect::<Vec<_>>().join(", ")
            )
        };
        let rows: Vec<_> = self.sums.rows.iter().map(spell).collect();
        self.scope.module.need(&table(self.rows_name(), &self.row_type(), &rows));
        self.rows_name()
    }

    pub fn tree_call(self, number: usize) -> String {
        self.scope.call(&format!("tree_{number}"))
    }

    /// The line that adds a tree's answer to `sums`.
    pub fn addition(self, number: usize) -> String {
        let call = self.tree_call(number);
        let statement = match self.sums.addends[number].adds {
            Adds::Number(sum) if self.whole.is_some() => {
                format!("sums[{sum}] += {call} as {}", self.sum_type())
            }
            Adds::Number(sum) => format!("sums[{sum}] += {call}"),
            Adds::Vote(weight) => self.vote(&call, &self.literal(weight)),
            Adds::Row => self.add_row(&call),
        };
        format!("    {statement};\n")
    }

    /// The line that adds a group of [`MOST_TREES`] trees to `sums`.
    pub fn group_addition(self, group: usize) -> String {
        format!(
            "    sums = {}({}, sums);\n",
            self.scope.name(&format!("add_trees_{group}")),
            self.scope.arguments()
        )
    }

    fn write_sums(self, items: &mut String) {
        let (scope, sums_type) = (self.scope, self.sums_type());
        let additions: Vec<_> =
            (0..self.sums.addends.len()).map(|number| self.addition(number)).collect();
        let (mut body, mut groups) = (self.start(), String::new());
        if additions.len() <= MOST_TREES {
            body.extend(additions);
        } else {
            let (more, arrow) = (format!(", mut sums: {sums_type}"), format!(" -> {sums_type}"));
            for (group, lines) in additions.chunks(MOST_TREES).enumerate() {
                body += &self.group_addition(group);
                let name = format!("add_trees_{group}");
                scope.private_with(
                    &mut groups,
                    &name,
                    &more,
                    &arrow,
                    &(lines.concat() + "    sums\n"),
                );
            }
        }
        scope.private(items, "sums", &sums_type, &(body + "    sums\n"));
        items.push_str(&groups);
        if !self.sums.rows.is_empty() {
            self.need_rows();
        }
    }

    fn write_tree(self, out: &mut String, number: usize, addend: &Addend) {
        let (scope, module) = (self.scope, self.scope.module);
        let (name, blend) = (format!("tree_{number}"), format!("blend_{number}"));
        let search = Search { scope, graph: &addend.lookup.graph, name: &name };
        let (can_blend, blended) =
            (search.graph.can_be_unsettled(), format!("{}.sum", scope.call(&blend)));
        let value = |answer: usize| self.literal(addend.values[answer]);
        let whole_value = |answer: usize| addend.values[answer] as u32;
        let label = |class: usize| {
            module.schema.classes().map(|labels| printable(&labels[class]).into_owned())
        };

        let mut constant = String::new();
        let (returns, body) = match addend.adds {
            Adds::Number(_) if self.whole.is_some() => {
                ("u32".to_owned(), search.numbers(&whole_value, &|_| String::new(), None))
            }
            Adds::Number(_) if module.form != Form::Selects => {
                (self.sum_type(), search.values(module.float_type(), &value, &(blended + "[0]")))
            }
            Adds::Number(_) => {
                let mut body = search.numbers(&|answer| answer as u32, &value, Some("found"));
                let table_name = scope.name(&name).to_uppercase();
                body.lines +=
                    &search.unless_spread(&search.entry(&table_name, "found"), &(blended + "[0]"));
                let values: Vec<_> = (0..addend.values.len()).map(value).collect();
                put!(constant, "{}", table(&table_name, module.float_type(), &values));
                (self.sum_type(), body)
            }
            Adds::Vote(_) => {
                let comment = |answer| label(whole_value(answer) as usize).unwrap_or_default();
                let mut body = search.numbers(&whole_value, &comment, can_blend.then_some("found"));
                if can_blend {
                    let spread =
                        link::greatest(module, module.float_type(), &format!("&{blended}"));
                    body.lines += &search.unless_spread("found", &spread);
                }
                ("u32".to_owned(), body)
            }
            Adds::Row => {
                let likeliest =
                    |answer| Role::ballot(&self.sums.rows[whole_value(answer) as usize]);
                let comment = |answer| label(likeliest(answer)).unwrap_or_default();
                let mut body = search.numbers(&whole_value, &comment, Some("found"));

                body.lines +=
                    &search.unless_spread(&search.entry(self.rows_name(), "found"), &blended);
                (self.row_type(), body)
            }
        };
        scope.private(out, &name, &returns, &body.lines);
        out.extend([body.items, constant]);
        if can_blend {
            blend::write(out, scope, &blend, addend.tree);
        }
    }
}
