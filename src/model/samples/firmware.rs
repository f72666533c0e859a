//! Random models as firmware has them: mostly integer columns, rounded leaves, branches or a table.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Random, column, labels, model, schema};
use crate::data::{Column, Integer, Kind};
use crate::model::{Link, Model, Role};
use crate::plan::{Form, Loss};
use crate::support::Float;

pub(crate) fn random_firmware(seed: u64) -> Model {
    let rng = ChaCha8Rng::seed_from_u64(seed);
    let mut random =
        Random { rng, float: Float::F64, is_plain: true, trees: 1, depth: 1, spread: None };
    random.float = random.one_of(&[Float::F64, Float::F64, Float::F32]);
    random.spread = Some(random.one_of(&[15.0, 100.0, 3_000.0, 30_000.0]));
    (random.trees, random.depth) = (random.one_of(&[2, 3, 8, 20]), 1 + random.below(5));
    random.is_plain = random.rng.random_bool(0.75);
    let columns = random.firmware_columns();
    let many = Some(random.one_of(&[3, 4, 7, 10, 26, 70]));
    let (link, classes, votes) = random.one_of(&[
        (Link::Identity, many, false),
        (Link::Identity, Some(2), false),
        (Link::Identity, None, false),
        (Link::Mean, many, true),
        (Link::Mean, Some(2), true),
        (Link::Mean, many, false),
        (Link::Mean, Some(2), false),
        (Link::Mean, None, false),
        (Link::Softmax, many, true),
        (Link::Softmax, many, false),
        (Link::Logistic, Some(2), false),
    ]);
    let mut schema = schema(random.float, columns, classes.map(labels));
    schema.reading.missing = random.rng.random_bool(0.15).then(|| vec!["-999".to_owned()]);
    let mut predictor = random.predictor(&schema, link, votes);
    if classes > Some(2) {
        predictor.loss = Loss::Misclassification;
    }
    if link == Link::Mean && votes {
        predictor.members.iter_mut().for_each(|member| member.role = Role::Vote(1.0));
    } else if link == Link::Mean && classes > Some(2) && random.rng.random_bool(0.5) {
        // Each leaf has a score for every class, as in backfitting.
        predictor.link = Link::Softmax;
        let outputs = predictor.members.iter_mut().flat_map(|member| member.tree.outputs_mut());
        outputs.for_each(|output| *output = output.ln());
    }
    if link != Link::Identity || random.rng.random() {
        predictor.round_leaves(random.one_of(&[1, 2, 4, 5, 8, 8, 12, 16]));
    }
    let mut model = model(schema, predictor);
    model.emit.form = Some(random.one_of(&[Form::Table, Form::Table, Form::Branches]));
    model
}

impl Random {
    fn firmware_columns(&mut self) -> Vec<Column> {
        use Integer::{I8, I16, I32, I64, U8, U16, U32, Usize};
        let usual = self.one_of(&[I16, I16, I16, I16, U8, U16, I32]);
        let (count, variety) =
            (self.one_of(&[1, 3, 6, 12, 24, 50]), self.one_of(&[1, 1, 1, 4, 6, 7]));
        let kind = |_| match self.below(variety) {
            0 | 1 => Kind::Integer(usual),
            2 => Kind::Integer(self.one_of(&[I8, U8, I16, U16, I32, U32, I64, Usize])),
            3 => Kind::Bool,
            4 | 5 => Kind::Category {
                levels: labels(self.one_of(&[2, 5, 12, 40, 300])),
                ordered: self.below(4) == 0,
            },
            _ => Kind::Number,
        };
        let mut kinds: Vec<_> = (0..count).map(kind).collect();
        if self.below(7) == 0 {
            kinds.fill(Kind::Number);
        }
        let mut columns: Vec<_> =
            kinds.into_iter().zip(0..).map(|(kind, id)| column(&format!("c{id}"), kind)).collect();
        for _ in 0..self.one_of(&[0, 0, 0, 0, 1, 2]) {
            let kind = if self.rng.random() { Kind::Bool } else { Kind::Number };
            let depth = 1 + self.below(2);
            let formula = Some(self.term(columns.len(), kind == Kind::Bool, depth));
            columns.push(Column { formula, ..column(&format!("c{}", columns.len()), kind) });
        }
        columns
    }
}
