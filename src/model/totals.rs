//! Each node's totals. With many classes most nodes hold only a few, and only those are stored.

use std::borrow::Cow;
use std::ops::Range;

/// With up to this many totals in a node, all are stored.
const WIDEST_DENSE: usize = 16;

/// Equally many numbers for each node: the weight of each class, or one value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Totals {
    width: usize,
    values: Vec<f64>,
    /// If sparse, the class of each value.
    classes: Vec<u32>,
    /// If sparse, where each node's values start, and then where the last node's end.
    starts: Vec<usize>,
}

impl Totals {
    pub fn new(width: usize) -> Self {
        let starts = if width > WIDEST_DENSE { vec![0] } else { Vec::new() };
        Self { width, values: Vec::new(), classes: Vec::new(), starts }
    }

    /// From every node's totals, one node after another.
    pub fn of_dense(width: usize, values: Vec<f64>) -> Self {
        let mut totals = Self::new(width);
        if !totals.is_sparse() {
            return Self { values, ..totals };
        }
        for node in values.chunks_exact(width) {
            totals.push_classes(node.iter().copied().enumerate().filter(|(_, it)| *it != 0.0));
        }
        totals
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn is_sparse(&self) -> bool {
        self.width > WIDEST_DENSE
    }

    /// Adds a node that has one value.
    #[inline]
    pub fn push_value(&mut self, value: f64) {
        self.values.push(value);
    }

    /// Adds a node, given the classes in it, ascending, and their weights.
    #[inline]
    pub fn push_classes(&mut self, weights: impl Iterator<Item = (usize, f64)>) {
        if self.is_sparse() {
            for (class, weight) in weights {
                self.classes.push(class as u32);
                self.values.push(weight);
            }
            self.starts.push(self.values.len());
        } else {
            let start = self.values.len();
            self.values.resize(start + self.width, 0.0);
            weights.for_each(|(class, weight)| self.values[start + class] = weight);
        }
    }

    /// Adds some of another list's nodes.
    pub fn extend_from(&mut self, other: &Self, nodes: Range<usize>) {
        let stored = other.start(nodes.start)..other.start(nodes.end);
        if self.is_sparse() {
            let ends = &other.starts[nodes.start + 1..=nodes.end];
            self.starts.extend(ends.iter().map(|end| end - stored.start + self.values.len()));
            self.classes.extend_from_slice(&other.classes[stored.clone()]);
        }
        self.values.extend_from_slice(&other.values[stored]);
    }

    #[inline]
    pub fn of(&self, node: usize) -> Cow<'_, [f64]> {
        let stored = self.start(node)..self.start(node + 1);
        if !self.is_sparse() {
            return Cow::Borrowed(&self.values[stored]);
        }
        let mut all = vec![0.0; self.width];
        stored.for_each(|at| all[self.classes[at] as usize] = self.values[at]);
        Cow::Owned(all)
    }

    /// Every node's totals, one node after another.
    pub fn to_dense(&self) -> Vec<f64> {
        match self.starts.len().checked_sub(1) {
            Some(nodes) => (0..nodes).flat_map(|node| self.of(node).into_owned()).collect(),
            None => self.values.clone(),
        }
    }

    #[inline]
    fn start(&self, node: usize) -> usize {
        if self.is_sparse() { self.starts[node] } else { node * self.width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_classes_in_a_node_are_stored() {
        let mut dense = vec![0.0; 3 * 200];
        (dense[7], dense[199], dense[200 + 7], dense[400 + 199]) = (2.0, 3.0, 2.0, 3.0);
        let totals = Totals::of_dense(200, dense.clone());
        assert_eq!(totals.values, [2.0, 3.0, 2.0, 3.0]);
        assert_eq!(totals.to_dense(), dense);

        let mut reordered = Totals::new(200);
        reordered.extend_from(&totals, 1..3);
        reordered.extend_from(&totals, 0..1);
        assert_eq!(reordered.to_dense(), [&dense[200..], &dense[..200]].concat());
    }
}
