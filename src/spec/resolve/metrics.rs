//! The names of what is measured, in `[require]` and `tune.metric`.

use super::constraints::find_class;
use crate::data::{Placed, Schema};
use crate::expr::{Expression, Name, Type};
use crate::plan::metric::Needs;
use crate::plan::{Ensemble, Measure, Metric, Plan};
use crate::spec::syntax::document::Node;
use crate::spec::syntax::section::Findings;
use crate::spec::syntax::shape::{Choices, Names};
use crate::spec::{Check, Quantity, RowSet};
use crate::support::Float;
use crate::support::error::{Diagnostic, Result, listed, nearest, suggest};

const SIZES: Choices<Quantity> = Choices(&[
    ("leaves", Quantity::Leaves),
    ("nodes", Quantity::Nodes),
    ("depth", Quantity::Depth),
    ("comparisons", Quantity::Comparisons),
    ("flash", Quantity::Flash),
    ("trees", Quantity::Trees),
]);

const ROW_SETS: Choices<RowSet> = Choices(&[
    ("train", RowSet::Train),
    ("validation", RowSet::Validation),
    ("test", RowSet::Test),
    ("oob", RowSet::OutOfBag),
    ("constant", RowSet::Constant),
    ("baseline", RowSet::Baseline),
]);

/// What decides whether a metric exists.
pub(in crate::spec) struct Scope<'a> {
    pub root: &'a Node,
    /// One for each point of `[tune]`, since any may win.
    pub plans: &'a [&'a Plan],
    /// By `model.cost`, or by the columns of a choice.
    pub has_costs: bool,
    pub is_choice: bool,
    pub schema: Option<&'a Schema>,
}

impl Scope<'_> {
    pub fn checks(&self, findings: &mut Findings) -> Vec<Check> {
        let lines = self.root.get("require.checks").map_or(&[][..], Node::items);
        let mut checks = Vec::new();
        for (line, text) in lines.iter().filter_map(|line| Some((line, line.text()?))) {
            match self.check(line, text, findings) {
                Ok(check) => checks.push(check),
                Err(error) => findings.mistakes.extend_from_slice(error.diagnostics()),
            }
        }
        checks
    }

    /// Reports a `require.baseline` that has no rows to be scored on.
    pub fn check_baseline(&self, findings: &mut Findings) {
        let is_given = |key| self.root.get(key).is_some();
        let has_test = is_given("data.test") || is_given("import") && is_given("data.target");
        if let Some(node) = self.root.get("require.baseline").filter(|_| !has_test) {
            let mistake = node.error("there is no test set to score the baseline on");
            findings
                .mistakes
                .push(mistake.help("add `test = 0.2`, or a file of new rows, to `[data]`"));
        }
    }

    fn check(&self, line: &Node, text: &str, findings: &mut Findings) -> Result<Check> {
        let mut quantities = Vec::<(String, Quantity)>::new();
        let expression = Expression::over_metrics(text, line.place.clone())?;
        let term = expression.condition(Float::F64, |name| {
            let quantity = self.quantity(name, findings)?;
            let known = quantities.iter().position(|(_, known)| *known == quantity);
            let index = known.unwrap_or_else(|| {
                quantities.push((name.spelling.to_owned(), quantity));
                quantities.len() - 1
            });
            Ok((index, Type::Number))
        })?;
        Ok(Check { text: text.to_owned(), place: line.place.clone(), term, quantities })
    }

    fn quantity(&self, name: &Name, findings: &mut Findings) -> Result<Quantity, Diagnostic> {
        if let Some(size) = SIZES.named(name.text).filter(|_| name.class.is_none()) {
            return Ok(size);
        }
        let Some((rows, metric)) = name.text.split_once('.') else {
            let mistake = error(name, format!("nothing measured is named `{}`", name.spelling));
            return Err(mistake.help(match nearest(name.text, metric_names()) {
                Some(metric) => {
                    format!("say on which rows, as in `test.{metric}` or `train.{metric}`")
                }
                None => suggest(name.text, SIZES.names().into_iter().chain(["test.accuracy"])),
            }));
        };
        let Some(rows) = ROW_SETS.named(rows) else {
            let mistake = error(name, format!("no set of rows is named `{rows}`"));
            return Err(mistake.help(suggest(rows, ROW_SETS.names())));
        };
        let measure = self.measure(metric, name, findings)?;
        let is_given = |key| self.root.get(key).is_some();
        let is_forest = |plan: &&Plan| matches!(plan.ensemble, Some(Ensemble::Forest(_)));
        let is_held_out = || self.plans.iter().any(|plan| plan.needs_validation());
        let (lacking, remedy) = match rows {
            _ if findings.is_unsure => return Ok(Quantity::Metric(rows, measure)),
            RowSet::Test | RowSet::Validation if is_given("import") => {
                return Ok(Quantity::Metric(rows, measure));
            }
            RowSet::Test if !is_given("data.test") => ("test set", "add `test = 0.2` to `[data]`"),
            RowSet::Validation if !is_given("data.validation") && !is_held_out() => {
                ("pruning set", "add `validation = 0.3` to `[data]`")
            }
            RowSet::Baseline if !is_given("require.baseline") => (
                "shipped model",
                "name its file in `[require]`, as in `baseline = \"shipped.tree.json\"`",
            ),
            RowSet::OutOfBag if !self.plans.iter().all(is_forest) => {
                ("out-of-bag estimate", "only `bagging` and `random_forest` have one")
            }
            _ => return Ok(Quantity::Metric(rows, measure)),
        };
        Err(error(name, format!("there is no {lacking} to measure `{}` on", name.spelling))
            .help(remedy))
    }

    /// The value of `tune.metric`.
    pub fn tuning_metric(&self, node: &Node, findings: &mut Findings) -> Option<Measure> {
        let text = node.text()?;
        let expression = Expression::over_metrics(text, node.place.clone()).ok();
        let measure = match expression.as_ref().map(Expression::names).as_deref() {
            Some([name]) if name.spelling == text.trim() => self.measure(name.text, name, findings),
            _ => Err(node
                .error("`tune.metric` must name one metric")
                .help(format!("choose from {}", listed(metric_names())))),
        };
        measure.map_err(|mistake| findings.mistakes.push(mistake)).ok()
    }

    /// `text` is the part of `name` that names the metric.
    fn measure(
        &self,
        text: &str,
        name: &Name,
        findings: &mut Findings,
    ) -> Result<Measure, Diagnostic> {
        let Some(metric) = Metric::named(text) else {
            let mistake = error(name, format!("no metric is named `{text}`"));
            return Err(mistake.help(suggest(text, metric_names())));
        };
        let placed = |value: &str| Placed { value: value.to_owned(), place: name.place() };
        findings.tasks.extend(metric.task().map(|task| (task, placed(name.spelling))));
        let classes = self.schema.and_then(Schema::classes);
        let class = name.class.zip(classes).map(|(label, all)| find_class(&placed(label), all));
        let class = class.transpose()?;
        let (problem, remedy) = match metric.needs() {
            _ if name.class.is_some() && !metric.is_per_class() => {
                ("is not measured for each class", "`precision`, `recall` and `f1` are")
            }
            Needs::Probabilities | Needs::TwoClasses if self.is_choice => {
                ("needs probabilities, which a choice does not give", "use `cost` or `gap_closed`")
            }
            Needs::Choice if !self.is_choice => {
                ("is for `task = \"choice\"` only", "use another metric")
            }
            Needs::TwoClasses if classes.is_some_and(|classes| classes.len() != 2) => {
                ("needs exactly two classes", "use `log_loss` or `accuracy`")
            }
            Needs::Costs if !self.has_costs => {
                ("needs `model.cost`", "add `cost = { actual = { predicted = 5 } }` to `[model]`")
            }
            Needs::OneTree if self.plans.iter().any(|plan| plan.ensemble.is_some()) => {
                ("is for one tree", "use another metric for an ensemble")
            }
            _ => return Ok(Measure { metric, class }),
        };
        Err(error(name, format!("`{text}` {problem}")).help(remedy))
    }
}

fn metric_names() -> impl Iterator<Item = &'static str> + Clone {
    Metric::all().map(Metric::name)
}

fn error(name: &Name, message: String) -> Diagnostic {
    Diagnostic::error(message).at(name.place())
}
