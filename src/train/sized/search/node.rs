//! The tree that the search edits.

use super::sums::Lanes;

/// A set of a feature's codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::train::sized) struct CodeSet([u64; 4]);

impl CodeSet {
    #[inline]
    pub fn contains(&self, code: u8) -> bool {
        self.0[usize::from(code >> 6)] >> (code & 63) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, code: u8) {
        self.0[usize::from(code >> 6)] |= 1 << (code & 63);
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Ascending.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(u8)) {
        for (first, mut word) in [0, 64, 128, 192].into_iter().zip(self.0) {
            while word != 0 {
                visit(first + word.trailing_zeros() as u8);
                word &= word - 1;
            }
        }
    }
}

impl FromIterator<u8> for CodeSet {
    fn from_iter<I: IntoIterator<Item = u8>>(codes: I) -> Self {
        let mut set = Self::default();
        codes.into_iter().for_each(|code| set.insert(code));
        set
    }
}

/// A two-way split. On a sorted feature, the known codes on the left are the lowest ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::train::sized) struct Rule {
    pub feature: usize,
    pub left: CodeSet,
    /// What it takes off a tree's score, for having been chosen among many subsets of labels.
    pub penalty: f64,
}

#[derive(Clone, Debug, Default)]
pub(in crate::train::sized) struct SearchNode {
    pub(super) sums: Box<[Lanes]>,
    pub split: Option<Box<(Rule, [SearchNode; 2])>>,
}

impl SearchNode {
    /// One split, whose sums are not yet counted.
    pub(super) fn stump(rule: Rule) -> Self {
        Self { sums: Box::default(), split: Some(Box::new((rule, Default::default()))) }
    }

    pub fn leaf_count(&self) -> usize {
        self.children().iter().map(Self::leaf_count).sum::<usize>().max(1)
    }

    pub fn has_splits_of(&self, other: &Self) -> bool {
        let question = |node: &Self| node.rule().map(|rule| (rule.feature, rule.left));
        question(self) == question(other)
            && self.children().iter().zip(other.children()).all(|(a, b)| a.has_splits_of(b))
    }

    pub fn rule(&self) -> Option<&Rule> {
        self.split.as_deref().map(|(rule, _)| rule)
    }

    pub fn children(&self) -> &[Self] {
        self.split.as_deref().map_or(&[], |(_, children)| children)
    }
}
