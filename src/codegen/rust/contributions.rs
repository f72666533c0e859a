//! `[emit] contributions`: finds the row's leaf in each tree, then follows [`PathCredits`] from
//! there up to the root.

use super::blend::{self, SPREAD, Sink};
use super::ensemble::MOST_TREES;
use super::link;
use super::lookup::{AT, Search};
use super::scope::Scope;
use super::text::{array, float_array, indented, put, table};
use crate::codegen::ir::{Lookup, PathCredits, credited_for};
use crate::model::{Member, Role};
use crate::predict::leaf_answer;

pub(super) fn write(out: &mut String, items: &mut String, scope: &Scope) {
    let module = scope.module;
    let predictor = &module.model.predictor;
    let writer = CreditWriter { scope, credits: PathCredits::new(predictor) };
    let mut body = writer.start();
    let score_of = |member: &Member| if let Role::Score(slot) = member.role { slot } else { 0 };
    let has_tree_per_score = predictor.members.iter().any(|member| score_of(member) > 0);
    for score in 0..predictor.base.len() {
        let numbers =
            predictor.members.iter().enumerate().filter(|(_, member)| score_of(member) == score);
        for group in numbers.map(|(number, _)| number).collect::<Vec<_>>().chunks(MOST_TREES) {
            let call = writer.write_group(items, group);
            match has_tree_per_score {
                true => put!(body, "if credits.score == {score} {{\n    {call}\n}}"),
                false => put!(body, "{call}"),
            }
        }
    }
    writer.write_public(out, &(body + &writer.finish()));
    writer.write_steps(items);
}

struct CreditWriter<'a> {
    scope: &'a Scope<'a>,
    credits: PathCredits,
}

impl CreditWriter<'_> {
    /// Whether two classes have one score, of which the first class's is the negative.
    fn has_one_score_for_two(&self) -> bool {
        self.scope.module.model.predictor.link.boundary().is_some()
    }

    fn start(&self) -> String {
        let schema = self.scope.module.schema;
        let score = if schema.classes().is_none() || self.has_one_score_for_two() {
            "0"
        } else {
            "class.index()"
        };
        let columns = schema.columns.len().max(1);
        format!("let credits = &mut Credits {{ by_column: [0.0; {columns}], score: {score} }};\n")
    }

    /// Hands the derived columns' credits down, and gives those of the inputs.
    fn finish(&self) -> String {
        let (module, mut lines) = (self.scope.module, String::new());
        for (id, _) in self.scope.inputs.derived().collect::<Vec<_>>().into_iter().rev() {
            let heirs = credited_for(module.schema, id);
            for heir in &heirs {
                let count = module.literal(heirs.len() as f64);
                put!(lines, "credits.by_column[{heir}] += credits.by_column[{id}] / {count};");
            }
        }
        let sign = match self.has_one_score_for_two() {
            true => {
                put!(lines, "let sign = if class.index() == 0 {{ -1.0 }} else {{ 1.0 }};");
                "sign * "
            }
            false => "",
        };
        let count = module.schema.inputs().len();
        lines
            + &format!(
                "let (mut parts, mut k) = ([0.0; {count}], 0);\nwhile k < parts.len() {{\n    \
             parts[k] = {sign}credits.by_column[k];\n    k += 1;\n}}\nparts"
            )
    }

    fn write_public(&self, out: &mut String, body: &str) {
        let (module, base) = (self.scope.module, &self.credits.base);
        let (float, row) = (module.float_type(), module.row_type());
        let (class, of_class) = if module.names.class.is_some() {
            let base = if self.has_one_score_for_two() { &vec![-base[0], base[0]] } else { base };
            put!(
                out,
                "/// Each class's score before any input is known, in the order of [`Class::ALL`]."
            );
            put!(
                out,
                "pub const BASE: [{float}; {}] = {};\n",
                base.len(),
                float_array(module.float(), base)
            );
            (", class: Class", "a class's score")
        } else {
            put!(out, "/// The score before any input is known.");
            put!(out, "pub const BASE: {float} = {};\n", module.literal(base[0]));
            ("", "the score")
        };
        module.keep("(BASE, contributions)");
        put!(
            out,
            "/// What each input added to {of_class} along the row's paths, in the order of
/// [`Features::NAMES`]. With [`BASE`], they add up to the score.
#[inline]
#[must_use]
pub const fn contributions(x: &Features{class}) -> {row} {{
{}}}
",
            self.scope.with_prepared(&indented(body))
        );
    }

    /// Writes the function that credits the paths through some trees, and returns its call.
    fn write_group(&self, items: &mut String, group: &[usize]) -> String {
        let scope = self.scope;
        let name = format!("credit_trees_{}", group[0]);
        let mut trees = String::new();
        let ends = array(group.iter().map(|&number| self.write_path(&mut trees, number)), 1);
        let body = format!(
            "    let ends: [u32; {}] = {ends};\n    let mut k = 0;\n    while k < ends.len() {{\n        \
             credits.follow(ends[k], 1.0);\n        k += 1;\n    }}\n",
            group.len()
        );
        scope.private_with(items, &name, ", credits: &mut Credits", "", &body);
        items.push_str(&trees);
        format!("{name}({}, credits);", scope.arguments())
    }

    /// Writes the search for a tree's leaf, and returns the expression for the last step to it. A row
    /// that is spread over several leaves is credited on the spot, and ends at the root.
    fn write_path(&self, items: &mut String, number: usize) -> String {
        let (scope, member) = (self.scope, &self.scope.module.model.predictor.members[number]);
        let (lookup, name) =
            (Lookup::new(&scope.inputs, &member.tree, |leaf| leaf), format!("path_{number}"));
        let step = |answer: usize| self.credits.step_to(number, lookup.leaves[answer]);
        let body = Search { scope, graph: &lookup.graph, name: &name }.numbers(
            &step,
            &|_| String::new(),
            None,
        );
        scope.private(items, &name, "u32", &body.lines);
        items.push_str(&body.items);
        if !lookup.graph.can_be_unsettled() {
            return scope.call(&name);
        }
        self.write_spread(items, number, member);
        format!(
            "match {} {{ {SPREAD} => spread_{number}({}, credits), end => end }}",
            scope.call(&name),
            scope.arguments()
        )
    }

    /// Credits each leaf's path with its share of the row.
    fn write_spread(&self, items: &mut String, number: usize, member: &Member) {
        let (scope, module, tree) = (self.scope, self.scope.module, &member.tree);
        let name = format!("spread_{number}");
        let follow = |leaf, share: &str| {
            format!("sink.follow({}, {share});", self.credits.step_to(number, leaf))
        };
        let sink = Sink { type_name: "Credits", leaf: &follow, spread: None };
        let mut body = format!(
            "let sink = credits;\n{}\n",
            blend::write_splits(items, scope, &name, tree, &sink)
        );
        if let Role::Vote(weight) = member.role {
            // A voter blends its leaves first and then casts one whole vote. The difference from the
            // blend of the leaves' own votes goes to the column of a missing value.
            let votes = |leaf, share: &str| {
                format!(
                    "sink.0[{}] += {share};",
                    Role::ballot(&leaf_answer(module.float(), tree, leaf))
                )
            };
            let type_name = format!("({}, usize)", module.probabilities_type());
            let sink = Sink {
                type_name: &type_name,
                leaf: &votes,
                spread: Some(&|column| format!("sink.1 = {column};")),
            };
            let count = blend::write_splits(items, scope, &format!("{name}_votes"), tree, &sink);
            let cast = link::greatest(
                module,
                module.float_type(),
                &format!("&{}.sum", scope.call(&format!("blend_{number}"))),
            );
            put!(
                body,
                "let credits = sink;\nlet sink = &mut ([0.0; {}], 0);\n{count}",
                tree.width()
            );
            put!(body, "let cast = if {cast} as usize == credits.score {{ 1.0 }} else {{ 0.0 }};");
            put!(body, "let rest = cast - at(&sink.0, credits.score as u32);");
            put!(
                body,
                "credits.add(sink.1, rest * {});",
                module.literal(weight * self.credits.scale)
            );
        }
        put!(items, "#[cold]");
        scope.private_with(
            items,
            &name,
            ", credits: &mut Credits",
            " -> u32",
            &indented(&(body + "0")),
        );
    }

    fn write_steps(&self, items: &mut String) {
        let (module, steps) = (self.scope.module, &self.credits.steps);
        let (float, columns) = (module.float_type(), module.schema.columns.len().max(1));
        let spelt = steps.iter().map(|step| {
            let credits = step.credits.iter().map(|(column, credit)| {
                format!("({column}, {})", float_array(module.float(), credit))
            });
            format!("({}, [{}])", step.parent, credits.collect::<Vec<_>>().join(", "))
        });
        let (count, width) = (steps[0].credits.len(), steps[0].credits[0].1.len());
        module.need(AT);
        put!(
            items,
            "/// What each column has added to one of the scores.
struct Credits {{
    by_column: [{float}; {columns}],
    score: usize,
}}

impl Credits {{
    #[inline]
    const fn add(&mut self, column: usize, credit: {float}) {{
        self.by_column[if column < {columns} {{ column }} else {{ 0 }}] += credit;
    }}

    /// Credits a `share` of each step from the one at `end` back to the root.
    #[inline(always)]
    const fn follow(&mut self, mut end: u32, share: {float}) {{
        while end != 0 && (end as usize) < STEPS.len() {{
            let (parent, credits) = &STEPS[end as usize];
            let mut k = 0;
            while k < credits.len() {{
                self.add(credits[k].0 as usize, share * at(&credits[k].1, self.score as u32));
                k += 1;
            }}
            end = *parent;
        }}
    }}
}}

/// Each step of a path: the entry of the step before it, and what some columns add to each score.
/// Entry 0 stands for every root.
{}",
            table(
                "STEPS",
                &format!("(u32, [(u32, [{float}; {width}]); {count}])"),
                &spelt.collect::<Vec<_>>()
            )
        );
    }
}
