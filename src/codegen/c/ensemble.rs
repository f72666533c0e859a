//! The functions of an ensemble: one for each tree, and one that adds them up in the trainer's order.

use super::interface::Function;
use super::scope::Scope;
use super::search::{self, Answers, SPREAD};
use super::table::TableWalk;
use super::text::{Type, for_each};
use super::{blend, link, whole};
use crate::codegen::ir::{Addend, Adds, Packed, Sums, Whole, WholeVerdict, integers};
use crate::codegen::text::indented;
use crate::plan::Form;

/// Adds the public functions. Returns whether `predict` sums and decides in integers.
pub(super) fn write(scope: &Scope) -> bool {
    let (header, predictor) = (scope.header, &scope.header.model.predictor);
    let mut sums = Sums::new(&scope.inputs, predictor);
    let whole = Whole::convert(&mut sums, header.schema, predictor);
    let sum_type = match &whole {
        // One sum stays in a register, where a narrow type would only add instructions.
        Some(_) if sums.base.len() == 1 => Type::INDEX,
        Some(whole) => Type::Integer(whole.sum_type()),
        None => header.float,
    };
    let table = (header.form == Form::Table && !sums.can_blend()).then(|| {
        TableWalk::write(scope, Packed::of_sums(&scope.inputs, &sums, whole.is_some()), "trees")
    });
    let ensemble = Ensemble { scope, sums: &sums, sum_type, table: table.as_ref() };
    for (number, addend) in sums.addends.iter().enumerate().filter(|_| table.is_none()) {
        ensemble.write_tree(number, addend);
    }
    ensemble.write_sums();

    let scores = || match &whole {
        Some(whole) => (whole::scores(ensemble, whole), "scores"),
        None => (ensemble.summed(), "sums"),
    };
    let in_integers = whole.as_ref().filter(|whole| whole.verdict != WholeVerdict::Floats);
    scope.public(Function::Predict, || match in_integers {
        Some(whole) => whole::predict(ensemble, whole),
        None => {
            let (statements, scores) = scores();
            statements + &scope.return_answer(&link::answer(header, scores))
        }
    });
    if header.schema.classes().is_some() {
        scope.public(Function::Probabilities, || {
            let (statements, scores) = scores();
            statements + &link::probabilities(header, scores)
        });
    }
    if let Some(whole) = whole.as_ref().filter(|_| !scope.is_row()) {
        whole::write_extras(ensemble, whole);
    }
    in_integers.is_some()
}

#[derive(Clone, Copy)]
pub(super) struct Ensemble<'a> {
    pub scope: &'a Scope<'a>,
    pub sums: &'a Sums<'a>,
    /// The model's float, or an unsigned integer if the sums are [`Whole`].
    pub sum_type: Type,
    /// With a table, the trees have no functions of their own.
    pub table: Option<&'a TableWalk<'a>>,
}

impl Ensemble<'_> {
    /// The statement that declares the array `sums`.
    pub fn declaration(self) -> String {
        format!("{} sums[{}];\n", self.sum_type.name(), self.sums.base.len())
    }

    /// The statements that declare `sums`, and leave in it what all the trees add up to.
    pub fn summed(self) -> String {
        format!("{}{};\n", self.declaration(), self.scope.call("sum", &["sums"]))
    }

    /// The statements that set `sums` to the base. An initialiser would call `memset` or `memcpy`.
    pub fn start(self) -> String {
        match &self.sums.base[..] {
            [only] => format!("sums[0] = {};\n", self.sum_type.literal(*only)),
            base if base.iter().all(|value| value.to_bits() == base[0].to_bits()) => {
                for_each(base.len(), &format!("sums[k] = {};", self.sum_type.literal(base[0])))
            }
            base => {
                let literals = base.iter().map(|&value| self.sum_type.literal(value));
                let table = self.scope.header.table("base", self.sum_type.name(), None, literals);
                for_each(base.len(), &format!("sums[k] = {table}[k];"))
            }
        }
    }

    pub fn tree_call(self, number: usize) -> String {
        self.scope.call(&format!("tree_{number}"), &[]).to_string()
    }

    /// The statement that adds a tree's answer to `sums`.
    pub fn addition(self, number: usize) -> String {
        let (addend, call) = (&self.sums.addends[number], self.tree_call(number));
        match addend.adds {
            Adds::Number(sum) if matches!(self.sum_type, Type::Float(_) | Type::INDEX) => {
                format!("sums[{sum}] += {call};\n")
            }
            Adds::Number(sum) => format!("sums[{sum}] += ({}){call};\n", self.sum_type.name()),
            Adds::Vote(weight) => format!("sums[{call}] += {};\n", self.sum_type.literal(weight)),
            Adds::Row if addend.lookup.graph.can_be_unsettled() => {
                format!("{};\n", self.scope.call(&format!("add_tree_{number}"), &["sums"]))
            }
            Adds::Row => self.add_row(&call),
        }
    }

    /// The statement that adds the leaves' row at `position` to `sums`.
    pub fn add_row(self, position: &str) -> String {
        let (header, rows) = (self.scope.header, &self.sums.rows);
        let parameters = format!("{} *sums, uint32_t row", self.sum_type.name());
        let name = if self.scope.is_row() { "row_add_row" } else { "add_row" };
        let function = header.once("void", name, &parameters, || {
            let greatest = rows.iter().flatten().copied().fold(0.0, f64::max);
            let item_type = match (self.sum_type, integers::narrowest(0..=greatest as i128)) {
                (Type::Integer(_), Some(narrowest)) => Type::Integer(narrowest),
                _ => self.sum_type,
            };
            let table = header.rows("rows", item_type, rows);
            for_each(self.sums.base.len(), &format!("sums[k] += {table}[row][k];"))
        });
        format!("{function}(sums, {position});\n")
    }

    fn write_sums(self) {
        self.scope.private("void", "sum", &[&format!("{} *sums", self.sum_type.name())], || {
            if let Some(table) = self.table {
                return self.start() + &table.sum(self, "");
            }
            let additions = (0..self.sums.addends.len()).map(|number| self.addition(number));
            [self.start()].into_iter().chain(additions).collect()
        });
    }

    fn write_tree(self, number: usize, addend: &Addend) {
        let (scope, float) = (self.scope, self.scope.header.float);
        let (name, spread) = (format!("tree_{number}"), format!("blend_{number}"));
        let (graph, width) = (&addend.lookup.graph, addend.tree.width());
        let blended = graph.can_be_unsettled().then(|| blend::write(scope, &spread, addend.tree));
        let write_spread = |returns: Type, value: &dyn Fn() -> String| {
            if let Some(blended) = &blended {
                scope.private(returns.name(), &spread, &[], || {
                    format!("{blended}return {};", value())
                });
            }
        };
        let answers = match (addend.adds, self.sum_type) {
            (Adds::Number(_), Type::Float(_)) => {
                write_spread(float, &|| "answer[0]".to_owned());
                Answers::Floats(&addend.values)
            }
            (Adds::Vote(_), _) => {
                let ballot =
                    || scope.header.call("greatest", float, format!("answer, {width}")).to_string();
                write_spread(Type::INDEX, &ballot);
                Answers::Classes(&addend.values)
            }
            _ => Answers::Indexes(&addend.values),
        };
        search::write(scope, &name, graph, answers, (addend.adds != Adds::Row).then_some(&spread));

        if let (Adds::Row, Some(blended)) = (addend.adds, &blended) {
            let sums = format!("{} *sums", float.name());
            scope.private("void", &format!("add_{name}"), &[&sums], || {
                let (call, settled) = (self.tree_call(number), indented(&self.add_row("found")));
                let add = for_each(width, "sums[k] += answer[k];");
                format!("uint32_t found = {call};\nif (found != {SPREAD}) {{\n{settled}    return;\n}}\n{blended}{add}")
            });
        }
    }
}
