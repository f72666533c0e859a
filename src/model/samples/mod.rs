//! Seeded random models with every kind of column, test, rule for missing values, role and link, for tests.

mod firmware;
mod leafy;
mod probes;

use std::sync::Arc;

pub(crate) use firmware::random_firmware;
pub(crate) use leafy::leafy;
pub(crate) use probes::probes;
use proptest::test_runner::{Config, RngSeed};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{
    Calibration, Decision, Link, Member, Missing, Model, Node, Predictor, Role, Split, Stats,
    Surrogate, Test, Tree,
};
use crate::data::{Column, Integer, Kind, Schema, Target, Task};
use crate::expr::{Binary, Term, Unary};
use crate::plan::{EmitOptions, Form, Loss};
use crate::support::Float;

/// Settings for a property test that is the same on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn column(name: &str, kind: Kind) -> Column {
    Column { name: name.to_owned(), kind, formula: None, splittable: true }
}

pub(crate) fn labels(count: usize) -> Vec<String> {
    (0..count).map(|level| format!("l{level}")).collect()
}

pub(crate) fn schema(float: Float, columns: Vec<Column>, classes: Option<Vec<String>>) -> Schema {
    let target = Target { name: "y".to_owned(), classes };
    Schema { float, columns, target, reading: Default::default() }
}

pub(crate) fn model(schema: Schema, predictor: Predictor) -> Model {
    let emit = EmitOptions::named("sample");
    // Not `Model::new`: a sample's blended shares need not add up to 1.
    Model { schema: Arc::new(schema), predictor, emit, record: Default::default() }
}

pub(crate) fn node(split: Option<Split>) -> Node {
    Node { stats: Stats { rows: 1.0, weight: 1.0, ..Stats::default() }, split }
}

/// Low seeds between them give each combination of float, form and way of combining trees.
pub(crate) fn random(seed: u64) -> Model {
    random_of_shape(seed, 7, 4)
}

/// A random model with what may come before and after its trees: numeric markers, a level for unseen labels, a scale, a link
/// that only imports have, a calibration and a threshold.
pub(crate) fn random_extended(seed: u64) -> Model {
    let mut model = random([7, 7, 3, 3, 3, 6, 7, 8, 4, 7][seed as usize % 10] + 9 * seed);
    let reading = &mut Arc::make_mut(&mut model.schema).reading;
    reading.catch_all.insert("c3".to_owned());
    reading.missing = Some(["-1", "0", "200"].map(String::from).into());
    let predictor = &mut model.predictor;
    let links = [
        Link::Probability,
        Link::Step,
        Link::Exp,
        Link::Softplus,
        Link::SignedSquare,
        Link::Sigmoid,
    ];
    match links.get(seed as usize % 10) {
        Some(&link) => (predictor.link, predictor.scale) = (link, predictor.float.round(0.003)),
        None => {
            let knots = vec![[0.0, 0.01], [0.3, 0.2], [0.6, 0.7], [1.0, 0.95]];
            predictor.decision = Some(Decision {
                positive: seed as usize % 2,
                threshold: (seed % 10 != 6).then_some(0.25),
                calibration: (seed % 10 != 9).then_some(Calibration { knots }),
            });
        }
    }
    model
}

/// An ensemble of many shallow trees.
pub(crate) fn random_shallow(seed: u64) -> Model {
    let is_ensemble = |seed: &u64| (2..8).contains(&(seed % 9));
    random_of_shape((seed / 2..).find(is_ensemble).unwrap(), 40, 2)
}

fn random_of_shape(seed: u64, trees: usize, depth: usize) -> Model {
    let float = [Float::F64, Float::F32][(seed % 2) as usize];
    let mut random = Random {
        rng: ChaCha8Rng::seed_from_u64(seed),
        float,
        is_plain: seed % 5 == 4,
        trees,
        depth,
        spread: None,
    };
    let (link, classes, votes) = [
        (Link::Identity, Some(3), false),
        (Link::Identity, None, false),
        (Link::Mean, Some(3), false),
        (Link::Mean, None, false),
        (Link::Mean, Some(2), true),
        (Link::Softmax, Some(3), true),
        (Link::Softmax, Some(3), false),
        (Link::Logistic, Some(2), false),
        (Link::Identity, Some(2), false),
    ][(seed % 9) as usize];
    let schema = schema(float, random.columns(), classes.map(labels));
    let predictor = random.predictor(&schema, link, votes);
    let mut model = model(schema, predictor);
    model.emit.form = Some([Form::Branches, Form::Selects][(seed / 2 % 2) as usize]);
    model
}

/// One random tree over the given columns.
pub(crate) fn random_tree(seed: u64, schema: Schema) -> Model {
    let (rng, float) = (ChaCha8Rng::seed_from_u64(seed), schema.float);
    let predictor = Random { rng, float, is_plain: false, trees: 1, depth: 7, spread: None }
        .predictor(&schema, Link::Identity, false);
    model(schema, predictor)
}

struct Random {
    rng: ChaCha8Rng,
    float: Float,
    /// Whether to keep to numbers and two-way splits, as most large models do.
    is_plain: bool,
    /// Of an ensemble.
    trees: usize,
    depth: usize,
    /// If given, numbers are whole and at most this large. Otherwise they are drawn from a few.
    spread: Option<f64>,
}

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.rng.random_range(0..limit)
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn number(&mut self) -> f64 {
        if let Some(spread) = self.spread {
            let least = if spread > 255.0 { -spread } else { 0.0 };
            return self.rng.random_range(least..spread).floor();
        }
        // These are few, so that thresholds repeat.
        let number =
            self.one_of(&[-7.3, -1.0, -0.0, 0.0, 0.1, 0.5, 1.0, 2.5, 3.0, 200.0, 2e7 + 0.7]);
        self.float.round(number)
    }

    fn columns(&mut self) -> Vec<Column> {
        let category = |count, ordered| Kind::Category { levels: labels(count), ordered };
        let mut kinds = vec![Kind::Number; 3];
        if !self.is_plain {
            kinds.extend([
                category(4, false),
                category(3, true),
                category(12, true),
                category(400, false),
            ]);
            if self.rng.random_bool(0.5) {
                let wide = self.one_of(&[Integer::I32, Integer::U64, Integer::Usize, Integer::I64]);
                kinds.extend([Kind::Bool, Kind::Integer(Integer::U8), Kind::Integer(wide)]);
            }
        }
        let named = kinds.into_iter().enumerate().map(|(id, kind)| column(&format!("c{id}"), kind));
        let mut columns: Vec<_> = named.collect();
        if self.rng.random_bool(0.4) {
            for kind in [Kind::Number, Kind::Bool, Kind::Number] {
                let formula = Some(self.term(columns.len(), kind == Kind::Bool, 3));
                columns.push(Column { formula, ..column(&format!("c{}", columns.len()), kind) });
            }
        }
        columns
    }

    fn term(&mut self, columns: usize, is_bool: bool, depth: usize) -> Term {
        use Binary::*;
        let operand = |random: &mut Self, is_bool| {
            Box::new(random.term(columns, is_bool, depth.saturating_sub(1)))
        };
        let binary = |random: &mut Self, operators: &[_], is_bool| {
            Term::Binary(
                random.one_of(operators),
                operand(random, is_bool),
                operand(random, is_bool),
            )
        };
        match (is_bool, if depth == 0 { self.below(2) } else { 2 + self.below(5) }) {
            (false, 0) if self.rng.random_bool(0.5) => Term::Constant(self.number()),
            (false, 0..=2) => Term::Variable(self.below(columns)),
            (false, 3) => Term::Unary(
                self.one_of(&[Unary::Negate, Unary::Abs, Unary::Abs, Unary::Log2]),
                operand(self, false),
            ),
            (false, _) => {
                binary(self, &[Add, Subtract, Multiply, Divide, Remainder, Min, Max], false)
            }
            (true, 0) => Term::Unary(Unary::IsMissing, operand(self, false)),
            (true, 2) => Term::OneOf(operand(self, false), vec![self.number(), 1.0]),
            (true, 3) => Term::Unary(Unary::Not, operand(self, true)),
            (true, 4 | 5) => binary(self, &[And, Or], true),
            (true, _) => binary(self, &[Less, AtMost, Greater, AtLeast, Equal, NotEqual], false),
        }
    }

    fn predictor(&mut self, schema: &Schema, link: Link, votes: bool) -> Predictor {
        let (float, width) = (self.float, schema.width());
        let loss = match schema.task() {
            Task::Regression => Loss::SquaredError,
            _ if self.rng.random_bool(0.6) => Loss::Misclassification,
            _ => {
                let mut cost =
                    |is_right| if is_right { 0.0 } else { self.one_of(&[0.3, 1.0, 5.0]) };
                Loss::Cost((0..width).map(|a| (0..width).map(|b| cost(a == b)).collect()).collect())
            }
        };
        // A table cannot blend.
        let rules = if self.is_plain {
            1
        } else {
            1 + self.below(if self.spread.is_some() { 2 } else { 3 })
        };
        if link == Link::Identity {
            return Predictor::single(
                float,
                self.tree(
                    schema,
                    schema.task(),
                    rules,
                    if self.spread.is_some() { 2 * self.depth - 1 } else { 7 },
                ),
                loss,
            );
        }
        let scores = if link == Link::Logistic { 1 } else { width };
        let is_boosted = link != Link::Mean && !votes;
        let trees = self.trees;
        let member = |number| {
            let (role, task) = match (votes, is_boosted) {
                (true, _) => {
                    (Role::Vote(float.round(self.one_of(&[0.3, 1.0, 1.7]))), schema.task())
                }
                (_, true) => (Role::Score(number % scores), Task::Regression),
                _ => (Role::Answer, schema.task()),
            };
            Member { tree: self.tree(schema, task, rules, self.depth), role }
        };
        let members = (0..trees).map(member).collect();
        let base = vec![if is_boosted { float.round(-0.3) } else { 0.0 }; scores];
        Predictor { float, base, members, scale: 1.0, link, loss, decision: None }
    }

    /// Draws from the first `rules` of the three rules for a missing value.
    fn tree(&mut self, schema: &Schema, task: Task, rules: usize, depth: usize) -> Tree {
        let (mut nodes, mut totals) = (Vec::new(), Vec::new());
        let mut waiting = vec![0];
        while let Some(level) = waiting.pop() {
            let splits =
                level < depth && nodes.len() < 150 && (level < 2 || self.rng.random_bool(0.7));
            let split = splits.then(|| self.split(schema, rules));
            waiting
                .extend((0..split.as_ref().map_or(0, |split| split.branches)).map(|_| level + 1));
            nodes.push(node(split));
            match task {
                _ if self.spread.is_some() && task == Task::Regression => {
                    totals.push(self.number() / 7.0)
                }
                _ if self.spread.is_some() => totals.extend(
                    (0..schema.width()).map(|_| self.rng.random_range(0.1..1.0_f64).powi(8)),
                ),
                Task::Regression => totals.push(self.one_of(&[-0.0, -0.7, 0.1, 0.3, 1.1, 900.0])),
                _ => totals.extend((0..schema.width()).map(|_| self.one_of(&[1.0, 1.0, 5.0]))),
            }
        }
        Tree::new(task, nodes, totals)
    }

    fn split(&mut self, schema: &Schema, rules: usize) -> Split {
        let column = self.below(schema.columns.len());
        let ways = if self.is_plain { 2 } else { self.one_of(&[1, 2, 2, 2, 3, 5]) };
        let (test, ways) = self.test(&schema.columns[column].kind, ways);
        let branches = ways + u32::from(ways == 1 || !self.is_plain && self.rng.random_bool(0.1));
        let any_branch = self.below(branches as usize) as u32;
        let missing = match self.below(rules) {
            _ if branches > ways => Missing::Branch(ways),
            1 if branches == 2 => {
                let ranked = (0..self.below(3)).map(|_| {
                    let column = self.below(schema.columns.len());
                    let test = self.test(&schema.columns[column].kind, 2).0;
                    Surrogate { column, test, reversed: self.rng.random() }
                });
                Missing::Surrogates { ranked: ranked.collect(), otherwise: any_branch }
            }
            2 => {
                let share = |branch| match branch == any_branch {
                    true => 0.5,
                    false => self.float.round(self.one_of(&[0.0, 0.1, 0.3])),
                };
                Missing::Blend((0..branches).map(share).collect())
            }
            _ => Missing::Branch(any_branch),
        };
        Split { column, test, missing, branches }
    }

    /// A test with at most `ways` branches, and how many it has.
    fn test(&mut self, kind: &Kind, ways: u32) -> (Test, u32) {
        let count = kind.level_count();
        if !kind.is_ordered() {
            let (ways, reached) = (ways.max(2), self.one_of(&[0.6, 1.0]));
            let other = self.rng.random_bool(0.5).then(|| self.below(ways as usize) as u32);
            let place = |level| {
                self.rng.random_bool(reached).then(|| (level, self.below(ways as usize) as u32))
            };
            let levels = (0..count.unwrap_or(0) as u32).filter_map(place).collect();
            return (Test::Groups { levels, other }, ways);
        }
        let bound = |_| match count {
            Some(count) => self.below(count - 1) as f64 + 0.5,
            None => self.number(),
        };
        let mut bounds: Vec<_> = (1..ways).map(bound).collect();
        bounds.sort_by(f64::total_cmp);
        bounds.dedup();
        let ways = bounds.len() as u32 + 1;
        (if ways == 2 { Test::AtMost(bounds[0]) } else { Test::Cuts(bounds.into()) }, ways)
    }
}
