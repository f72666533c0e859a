//! The functions of an ensemble: one for each tree, summed in the trainer's order.

use super::blend;
use super::link::GREATEST;
use super::lookup::Lookup;
use super::scope::{Entry, Scope};
use super::text::{float_array, put};
use crate::model::{Member, Role, printable};
use crate::plan::Form;
use crate::predict::leaf_answer;

/// The most trees that one function adds up.
const MOST_TREES: usize = 128;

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

const VOTE: &str = "\
#[inline]
const fn vote<const N: usize>(scores: &mut [$F; N], class: u32, weight: $F) {
    if (class as usize) < N {
        scores[class as usize] += weight;
    }
}
";

/// Writes the public functions to `out`, and what they call to `items`.
pub(super) fn write(out: &mut String, items: &mut String, scope: &Scope) {
    let module = scope.module;
    let predictor = &module.model.predictor;
    let scores = scope.call("scores");
    scope.public(out, Entry::PREDICT, module.answer_type(), &format!("    conclude(&{scores})\n"));
    if module.names.class.is_some() {
        let returns = module.probabilities_type();
        scope.public(out, Entry::PROBA, &returns, &format!("    link(&{scores})\n"));
    }

    let mut trees = String::new();
    let members = predictor.members.iter().enumerate();
    let additions: Vec<_> =
        members.map(|(number, member)| write_member(&mut trees, scope, number, member)).collect();
    let scores_type = format!("[{}; {}]", module.float_type(), predictor.base.len());
    let mut body =
        format!("    let mut scores = {};\n", float_array(module.float(), &predictor.base));
    let mut sums = String::new();
    if additions.len() <= MOST_TREES {
        body.extend(additions);
    } else {
        for (number, group) in additions.chunks(MOST_TREES).enumerate() {
            let (name, row) = (scope.name(&format!("add_trees_{number}")), scope.parameters());
            put!(body, "    scores = {name}({}, scores);", scope.arguments());
            put!(
                sums,
                "#[inline]\nconst fn {name}({row}, mut scores: {scores_type}) -> {scores_type} {{"
            );
            put!(sums, "{}    scores\n}}\n", group.concat());
        }
    }
    scope.private(items, "scores", &scores_type, &(body + "    scores\n"));
    items.extend([sums, trees]);
}

/// Writes a tree's function, and returns the statement that adds its answer to `scores`.
fn write_member(out: &mut String, scope: &Scope, number: usize, member: &Member) -> String {
    let (module, Member { tree, role }) = (scope.module, member);
    let (name, blend) = (format!("tree_{number}"), format!("blend_{number}"));
    let (call, blended) = (scope.call(&name), format!("{}.sum", scope.call(&blend)));
    let answer = |leaf| leaf_answer(module.float(), tree, leaf);
    let class = |leaf| Role::ballot(&answer(leaf));
    let slot = match *role {
        Role::Score(slot) => Some(slot),
        _ => (*role == Role::Answer && tree.width() == 1).then_some(0),
    };
    let value = |leaf| match (role, slot) {
        (Role::Vote(_), _) => class(leaf).to_string(),
        (_, Some(_)) => module.literal(answer(leaf)[0]),
        _ => float_array(module.float(), &answer(leaf)),
    };
    let comment = |leaf| match (module.schema.classes(), slot) {
        (Some(labels), None) => printable(&labels[class(leaf)]).into_owned(),
        _ => value(leaf),
    };
    let (returns, spread, addition) = match (role, slot) {
        (&Role::Vote(weight), _) => {
            module.need(VOTE);
            module.need(GREATEST);
            let addition = format!("vote(&mut scores, {call}, {})", module.literal(weight));
            ("u32".to_owned(), format!("greatest(&{blended})"), addition)
        }
        (_, Some(slot)) => {
            (module.float_type().to_owned(), blended + "[0]", format!("scores[{slot}] += {call}"))
        }
        _ => {
            module.need(ADD);
            (module.probabilities_type(), blended, format!("add(&mut scores, &{call})"))
        }
    };

    let lookup = Lookup::new(scope, tree, module.form, &value);
    if module.form == Form::Branches && slot.is_some() {
        let code = lookup.values(scope, &name, &returns, &value, &spread);
        scope.private(out, &name, &returns, &code.body);
        out.push_str(&code.items);
    } else {
        let table = scope.name(&name).to_uppercase();
        let code = lookup.numbers(scope, &name, &comment, true);
        scope.private(out, &name, &returns, &(code.body + &lookup.read(scope, &table, &spread)));
        out.extend([code.items, lookup.table(&table, &returns, &value)]);
    }
    if lookup.can_spread() {
        blend::write(out, scope, &blend, tree);
    }
    format!("    {addition};\n")
}
