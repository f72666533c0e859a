//! What a node holds, as colours.

use super::Subject;
use super::colour::Colour;
use super::number::count;
use super::subject::extent;
use crate::model::{NodeId, printable};

/// A tooltip or a DOT label names no more classes than this.
const NAMED_CLASSES: usize = 5;

pub(super) struct Mixes<'a> {
    subject: Subject<'a>,
    /// The least and greatest number that any node answers.
    pub range: (f64, f64),
}

impl<'a> Mixes<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self { subject, range: extent(subject.tree.outputs().iter().copied()) }
    }

    /// The colour of the node's answer.
    pub fn colour(&self, node: NodeId) -> Colour {
        match self.subject.answer(node).class {
            Some(class) => Colour::of_class(class),
            None => Colour::on_scale(self.place(node)),
        }
    }

    /// The parts of a bar of length 1: each class's share, or how far along its range a number is.
    pub fn bar(&self, node: NodeId) -> Vec<(Colour, f64)> {
        if self.subject.classes().is_none() {
            return vec![(self.colour(node), self.place(node).max(0.04))];
        }
        let weights = self.subject.tree.totals(node);
        let total: f64 = weights.iter().sum();
        let present = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        present.map(|(class, weight)| (Colour::of_class(class), weight / total)).collect()
    }

    /// The heaviest classes, such as `Adelie: 118`. Nothing for numbers.
    pub fn words(&self, node: NodeId) -> Vec<String> {
        let labels = self.subject.classes().unwrap_or_default();
        let mut present: Vec<_> = labels.iter().zip(self.subject.tree.totals(node)).collect();
        present.retain(|(_, weight)| **weight > 0.0);
        present.sort_by(|a, b| b.1.total_cmp(a.1));
        let named = present.iter().take(NAMED_CLASSES);
        let named =
            named.map(|(label, weight)| format!("{}: {}", printable(label), count(**weight)));
        named.chain((present.len() > NAMED_CLASSES).then(|| "…".into())).collect()
    }

    fn place(&self, node: NodeId) -> f64 {
        let (least, greatest) = self.range;
        let place = (self.subject.tree.output(node)[0] - least) / (greatest - least);
        if place.is_finite() { place } else { 0.5 }
    }

    /// How wide to draw the branch to a node, if the root's rows would be `widest`.
    pub fn edge_width(&self, node: NodeId, widest: f64) -> f64 {
        let rows = |node| self.subject.tree.stats(node).rows;
        (widest * rows(node) / rows(0)).max(1.0).min(widest)
    }
}
