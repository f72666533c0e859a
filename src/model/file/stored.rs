//! What the file holds, and the way between that and a [`Model`].

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FORMAT, number};
use crate::data::{Schema, Task};
use crate::model::validate::{Verdict, ensure};
use crate::model::{
    Decision, Invalid, Link, Member, Model, Node, Predictor, Record, Role, Split, Stats, Tree,
};
use crate::plan::{EmitOptions, Loss};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored<'a> {
    pub format: Cow<'a, str>,
    pub version: u64,
    schema: Arc<Schema>,
    emit: Cow<'a, EmitOptions>,
    record: Cow<'a, Record>,
    loss: Cow<'a, Loss>,
    link: Link,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    decision: Option<Decision>,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    scale: f64,
    base: Cow<'a, [f64]>,
    members: Vec<StoredMember<'a>>,
    #[serde(default, skip_serializing)]
    pub checksum: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMember<'a> {
    role: Role,
    /// In preorder. No node names another, so a change to one renumbers none.
    nodes: Vec<StoredNode<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredNode<'a> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    split: Option<Cow<'a, Split>>,
    /// Absent in a tree that has no counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rows: Option<f64>,
    /// Absent: `rows`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    #[serde(default, with = "number", skip_serializing_if = "is_zero")]
    impurity: f64,
    #[serde(default, with = "number", skip_serializing_if = "is_zero")]
    error: f64,
    /// Absent in a tree that has no weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    totals: Option<Cow<'a, [f64]>>,
    /// Absent: what the totals estimate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    output: Option<Cow<'a, [f64]>>,
}

fn one() -> f64 {
    1.0
}

fn is_one(value: &f64) -> bool {
    *value == 1.0
}

fn is_zero(value: &f64) -> bool {
    value.to_bits() == 0
}

fn are_identical(these: &[f64], those: &[f64]) -> bool {
    these.iter().zip(those).all(|(a, b)| a.to_bits() == b.to_bits())
}

impl<'a> Stored<'a> {
    /// What later versions added is left out when it has its default, so a model that was read
    /// from an earlier `version` is written as it was then.
    pub fn of(model: &'a Model, version: u64) -> Self {
        let predictor = &model.predictor;
        Self {
            format: FORMAT.into(),
            version,
            schema: Arc::clone(&model.schema),
            emit: Cow::Borrowed(&model.emit),
            record: Cow::Borrowed(&model.record),
            loss: Cow::Borrowed(&predictor.loss),
            link: predictor.link,
            decision: predictor.decision.clone(),
            scale: predictor.scale,
            base: Cow::Borrowed(&predictor.base),
            members: predictor.members.iter().map(StoredMember::of).collect(),
            checksum: None,
        }
    }

    pub fn into_model(self) -> Verdict<Model> {
        let members = self.members.into_iter().enumerate().map(|(index, member)| {
            member.into_member(&self.schema).map_err(|cause| format!("in member {index}, {cause}"))
        });
        let predictor = Predictor {
            float: self.schema.float,
            base: self.base.into_owned(),
            members: members.collect::<Verdict<_>>()?,
            scale: self.scale,
            link: self.link,
            decision: self.decision,
            loss: self.loss.into_owned(),
        };
        let (emit, record) = (self.emit.into_owned(), self.record.into_owned());
        Model::new(self.schema, predictor, emit, record).map_err(|Invalid(cause)| cause)
    }
}

impl<'a> StoredMember<'a> {
    fn of(Member { tree, role }: &'a Member) -> Self {
        let estimates = tree.estimates();
        let node = |(id, estimate)| {
            let Stats { rows, weight, impurity, error } = *tree.stats(id);
            StoredNode {
                split: tree.split(id).map(Cow::Borrowed),
                rows: (tree.has_rows() || rows != 0.0).then_some(rows),
                weight: Some(weight).filter(|weight| weight.to_bits() != rows.to_bits()),
                impurity,
                error,
                totals: tree.has_weights().then(|| tree.totals(id)),
                output: (!are_identical(&tree.output(id), estimate)
                    || tree.is_leaf(id) && !tree.has_weights())
                .then(|| tree.output(id)),
            }
        };
        Self { role: *role, nodes: estimates.chunks(tree.width()).enumerate().map(node).collect() }
    }

    fn into_member(self, schema: &Schema) -> Verdict<Member> {
        let (task, width) = match self.role {
            Role::Score(_) => (Task::Regression, 1),
            _ => (schema.task(), schema.width()),
        };
        ensure!(width > 0, "the target has no classes");
        let (mut nodes, mut totals, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut nodes_due = 1_u64;
        let has_totals = self.nodes.iter().any(|node| node.totals.is_some());
        for (id, node) in self.nodes.into_iter().enumerate() {
            let StoredNode { split, rows, weight, impurity, error, totals: own, output } = node;
            let has_width = [&own, &output].into_iter().flatten().all(|it| it.len() == width);
            ensure!(has_width, "node {id} does not have {width} totals and outputs");
            ensure!(
                split.is_some() || own.is_some() || output.is_some(),
                "node {id} has no output"
            );
            ensure!(nodes_due > 0, "node {id} comes after the end of the tree");
            nodes_due += split.as_ref().map_or(0, |split| u64::from(split.branches));
            nodes_due -= 1;
            let rows = rows.unwrap_or(0.0);
            let stats = Stats { rows, weight: weight.unwrap_or(rows), impurity, error };
            nodes.push(Node { stats, split: split.map(Cow::into_owned) });
            totals.extend_from_slice(own.as_deref().unwrap_or_default());
            totals.resize(nodes.len() * width, 0.0);
            outputs.extend(output.map(|output| (id, output)));
        }
        ensure!(nodes_due == 0, "the tree lacks {nodes_due} of its nodes");
        let mut tree = Tree::new(task, nodes, totals);
        ensure!(tree.has_weights() || !has_totals, "node 0 has no weight");
        for (id, output) in outputs {
            tree.outputs_mut()[id * width..][..width].copy_from_slice(&output);
        }
        Ok(Member { tree, role: self.role })
    }
}
