//! Finds the best candidate by changing one thing at a time, for as long as that helps.

use rayon::prelude::*;

use super::candidate::Candidate;
use super::trial::{Judge, Trial};
use crate::plan::{Ensemble, SizeLimits};

/// The curve shows at least this many halvings of the first size.
const HALVINGS: usize = 3;
/// One setting moves at most this many steps.
const MOST_STEPS: usize = 4;
/// A step changes the penalty by this factor.
const L2_STEP: f64 = 5.0;

pub(super) struct Outcome<'a> {
    pub best: Trial<'a>,
    /// The best one's kind, at other sizes within the budget.
    pub other_sizes: Vec<Trial<'a>>,
    /// The same with twice the budget, if the budget is what holds it back.
    pub doubled: Option<Trial<'a>>,
    /// The best of each other kind.
    pub other_kinds: Vec<Trial<'a>>,
}

pub(super) struct Climber<'j> {
    pub judge: &'j Judge<'j>,
    pub limits: SizeLimits,
    /// The size at which kinds and shapes are compared, if the budget allows it.
    pub first_nodes: usize,
    /// No candidate has more, whatever the budget.
    pub most_nodes: usize,
}

impl Climber<'_> {
    /// `starts` has a candidate of each kind.
    pub fn run<'a>(&self, starts: &[Candidate<'a>]) -> Outcome<'a> {
        let mut kinds: Vec<_> = starts.par_iter().map(|&start| self.try_first(start)).collect();
        let rank =
            |kinds: &mut Vec<Trial>| kinds.sort_by(|a, b| self.loss(a).total_cmp(&self.loss(b)));
        rank(&mut kinds);
        if let Some(ensemble) =
            kinds.iter_mut().find(|trial| trial.candidate.kind.ensemble.is_some())
        {
            self.shape(ensemble);
        }
        rank(&mut kinds);
        let first = kinds.remove(0);

        let mut sizes = self.smaller(&first);
        let (larger, doubled) = self.larger(&first);
        sizes.push(first);
        sizes.extend(larger);
        // The sizes ascend, so the smallest wins a tie.
        let best =
            (0..sizes.len()).min_by(|&a, &b| self.loss(&sizes[a]).total_cmp(&self.loss(&sizes[b])));
        Outcome {
            best: sizes.remove(best.unwrap_or(0)),
            other_sizes: sizes,
            doubled,
            other_kinds: kinds,
        }
    }

    fn try_first<'a>(&self, candidate: Candidate<'a>) -> Trial<'a> {
        self.judge.try_filling(candidate, self.limits.flash, self.first_nodes)
    }

    /// A draft may be a little over its flash, since the final model is resized to fit.
    fn fits(&self, trial: &Trial) -> bool {
        let flash = self.limits.flash.map(|flash| flash + flash / 8);
        trial.size.is_within(SizeLimits { flash, ..SizeLimits::default() })
    }

    fn loss(&self, trial: &Trial) -> f64 {
        if self.fits(trial) { trial.loss } else { f64::INFINITY }
    }

    /// Improves an ensemble's number of trees, its penalty and its rounding, in turn.
    fn shape(&self, best: &mut Trial) {
        self.climb(best, |it, is_up| {
            it.with_trees(if is_up { it.trees * 2 } else { it.trees / 2 })
        });
        if matches!(best.candidate.kind.ensemble, Some(Ensemble::Backfitting(_))) {
            let factor = |is_up| if is_up { L2_STEP } else { 1.0 / L2_STEP };
            self.climb(best, |it, is_up| Candidate {
                l2: it.l2.map(|l2| l2 * factor(is_up)),
                ..it
            });
        }
        self.climb(best, |it, is_up| {
            let bits = |bits: u8| if is_up { bits * 2 } else { bits / 2 }.clamp(2, 8);
            Candidate { leaf_bits: it.leaf_bits.map(bits), ..it }
        });
    }

    /// Steps up while that helps, or else down.
    fn climb<'a>(&self, best: &mut Trial<'a>, step: impl Fn(Candidate<'a>, bool) -> Candidate<'a>) {
        let settings = |it: &Candidate| (it.trees, it.l2, it.leaf_bits);
        for is_up in [true, false] {
            let before = settings(&best.candidate);
            for _ in 0..MOST_STEPS {
                let next = step(best.candidate, is_up);
                let trial =
                    (settings(&next) != settings(&best.candidate)).then(|| self.try_first(next));
                match trial.filter(|trial| self.loss(trial) < self.loss(best)) {
                    Some(better) => *best = better,
                    None => break,
                }
            }
            if settings(&best.candidate) != before {
                return;
            }
        }
    }

    /// Halvings of `first`, smallest first. They go on while they get no worse.
    fn smaller<'a>(&self, first: &Trial<'a>) -> Vec<Trial<'a>> {
        let mut sizes = vec![first.clone()];
        loop {
            let last = &sizes[sizes.len() - 1];
            let is_best = sizes.iter().all(|other| last.loss <= other.loss);
            if last.size.comparisons == 0
                || last.candidate.nodes < 3
                || sizes.len() > HALVINGS && !is_best
            {
                break;
            }
            let nodes = last.size.nodes.min(last.candidate.nodes) / 2;
            // The shape follows the nodes that were used, which may be far fewer than were allowed.
            let used = Candidate { nodes: 2 * nodes, ..last.candidate };
            sizes.push(self.judge.try_filling(used.with_nodes(nodes), None, nodes));
        }
        sizes.drain(1..).rev().collect()
    }

    /// Doublings of `first` within the budget, while they get better; and one past the budget.
    fn larger<'a>(&self, first: &Trial<'a>) -> (Vec<Trial<'a>>, Option<Trial<'a>>) {
        let most = self.limits.nodes.unwrap_or(usize::MAX).min(self.most_nodes);
        let mut sizes = Vec::new();
        loop {
            let last: &Trial = sizes.last().unwrap_or(first);
            let Candidate { nodes, comparisons, .. } = last.candidate;
            let is_nearly = |used: Option<usize>, most: Option<usize>| {
                used.zip(most).is_some_and(|(used, most)| 4 * used >= 3 * most)
            };
            let uses_its_nodes = is_nearly(Some(last.size.nodes), Some(nodes));
            if uses_its_nodes && nodes < most && !is_nearly(last.size.flash, self.limits.flash) {
                let nodes = most.min(2 * nodes);
                let next = self.judge.try_filling(
                    last.candidate.with_nodes(nodes),
                    self.limits.flash,
                    nodes,
                );
                let is_better = self.loss(&next) < self.loss(last)
                    && next.candidate.nodes > last.candidate.nodes;
                sizes.push(next);
                if is_better {
                    continue;
                }
                return (sizes, None);
            }
            let is_held_back = uses_its_nodes && nodes < self.most_nodes
                || is_nearly(Some(last.size.comparisons), comparisons);
            let doubled = Candidate { comparisons: None, ..last.candidate }.with_nodes(2 * nodes);
            let doubled = Candidate { comparisons: comparisons.map(|most| 2 * most), ..doubled };
            let doubled = is_held_back.then(|| self.judge.try_filling(doubled, None, 2 * nodes));
            return (sizes, doubled.filter(|trial| !trial.size.is_within(self.limits)));
        }
    }
}
