//! The mix of classes in a node, or its number, as colours.

use super::colour::{Colour, DISTINCT_CLASSES};
use crate::model::{NodeId, printable};
use crate::view::Subject;
use crate::view::number::count;

/// A tooltip or a DOT label names no more classes than this.
const NAMED_CLASSES: usize = 5;

pub(in crate::view) struct Mixes<'a> {
    subject: Subject<'a>,
    /// The least and greatest number that any node answers.
    pub range: (f64, f64),
}

impl<'a> Mixes<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self { subject, range: subject.range() }
    }

    /// The colour of the node's answer.
    pub fn colour(&self, node: NodeId) -> Colour {
        match self.subject.answer(node).map(|answer| answer.class) {
            Some(Some(class)) => Colour::of_class(class),
            Some(None) => Colour::on_scale(self.place(node)),
            None => Colour::on_scale(0.5),
        }
    }

    /// The parts of a bar of length 1: the heaviest classes' shares, or a number's place in its range.
    pub fn bar(&self, node: NodeId) -> Vec<(Colour, f64)> {
        if self.subject.classes().is_none() {
            let bar = |_| (self.colour(node), self.place(node).max(0.04));
            return self.subject.answer(node).map(bar).into_iter().collect();
        }
        let total: f64 = self.subject.tree.totals(node).iter().sum();
        let mut shown = self.heaviest_first(node);
        shown.truncate(DISTINCT_CLASSES);
        shown.sort_by_key(|&(class, _)| class);
        shown.into_iter().map(|(class, weight)| (Colour::of_class(class), weight / total)).collect()
    }

    /// The classes that the node has, and their weights.
    fn heaviest_first(&self, node: NodeId) -> Vec<(usize, f64)> {
        let weights = self.subject.tree.totals(node).into_owned().into_iter().enumerate();
        let mut present: Vec<_> = weights.filter(|&(_, weight)| weight > 0.0).collect();
        present.sort_by(|a, b| b.1.total_cmp(&a.1));
        present
    }

    /// The heaviest classes, such as `Adelie: 118`. Nothing for numbers.
    pub fn words(&self, node: NodeId) -> Vec<String> {
        let Some(labels) = self.subject.classes() else { return Vec::new() };
        let present = self.heaviest_first(node);
        let name = |&(class, weight): &(usize, f64)| {
            format!("{}: {}", printable(&labels[class]), count(weight))
        };
        let named = present.iter().take(NAMED_CLASSES).map(name);
        named.chain((present.len() > NAMED_CLASSES).then(|| "…".into())).collect()
    }

    fn place(&self, node: NodeId) -> f64 {
        let (least, greatest) = self.range;
        let place = (self.subject.tree.output(node)[0] - least) / (greatest - least);
        if place.is_finite() { place } else { 0.5 }
    }

    /// How wide to draw the branch to a node, if the root's rows would be `widest`. A tree without
    /// row counts has its weights drawn instead, and one without either has thin branches.
    pub fn edge_width(&self, node: NodeId, widest: f64) -> f64 {
        let rows =
            |node| self.subject.row_count(node).unwrap_or(self.subject.tree.stats(node).weight);
        if rows(0) > 0.0 { (widest * rows(node) / rows(0)).clamp(1.0, widest) } else { 1.0 }
    }
}
