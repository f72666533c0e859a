//! The order in which nodes split, and the rules that stop them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::mpsc::{self, Receiver};

use crate::model::{Node, Split, Stats, Totals};
use crate::plan::Stop;
use crate::train::grow::columns::SIZE_SLACK;

/// Holds a tree's rows, and finds and makes its splits.
pub(crate) trait Splitter {
    /// The rows of one node.
    type OpenNode;
    /// A split that has been found and not yet made.
    type Found;

    /// How many totals a node has.
    fn width(&self) -> usize;

    /// Sums up a node, appends its totals, and says whether its rows' targets differ.
    fn examine(&mut self, part: &Self::OpenNode, totals: &mut Totals) -> (Stats, bool);

    /// The best split of the node last examined, and the summed impurity that it removes.
    fn search(&mut self, part: &mut Self::OpenNode) -> Option<(Self::Found, f64)>;

    /// Makes a split, and appends an open node for each branch. `is_last` says that none will be
    /// searched.
    fn divide(
        &mut self,
        part: Self::OpenNode,
        found: Self::Found,
        is_last: bool,
        parts: &mut Vec<Self::OpenNode>,
    ) -> Split;

    /// How many children a split would have.
    fn branches(found: &Self::Found) -> usize;

    /// Says that every node made after this one is finished, so their rows may be freed.
    fn resume(&mut self, _part: &Self::OpenNode) {}

    /// Takes back the buffers of a node that stays a leaf.
    fn finish(&mut self, _part: Self::OpenNode) {}
}

/// A tree's nodes in preorder, and their totals.
pub(crate) type Grown = (Vec<Node>, Totals);

/// Where a subtree that grows on its own stands in the whole. The default is the root.
#[derive(Clone, Copy, Default)]
pub(crate) struct SubtreeRoot {
    depth: usize,
    root_weight: Option<f64>,
}

/// Grows a subtree on another thread.
pub(crate) type SubtreeJob<'a> = Box<dyn FnOnce(SubtreeRoot) -> Grown + Send + 'a>;

/// `detach` is offered each new node, with its siblings, and may make a job of it.
pub(crate) fn grow_nodes<'a, S: Splitter>(
    splitter: &mut S,
    root: S::OpenNode,
    stop: &Stop,
    place: SubtreeRoot,
    detach: impl Fn(&S::OpenNode, &[S::OpenNode]) -> Option<SubtreeJob<'a>>,
) -> Grown {
    let SubtreeRoot { depth, root_weight } = place;
    let totals = Totals::new(splitter.width());
    let mut growth = Growth { splitter, stop, root_weight, nodes: Vec::new(), totals };
    match stop.max_leaves {
        None => growth.depth_first(root, depth, detach),
        Some(max_leaves) => growth.best_first(root, max_leaves),
    }
    (growth.nodes, growth.totals)
}

struct Growth<'a, S> {
    splitter: &'a mut S,
    stop: &'a Stop,
    root_weight: Option<f64>,
    nodes: Vec<Node>,
    totals: Totals,
}

enum Waiting<P> {
    OpenNode(P, usize),
    SubtreeJob(Receiver<Grown>),
}

impl<S: Splitter> Growth<'_, S> {
    /// Adds a leaf, and returns the split that the rules allow it.
    fn add_leaf(&mut self, part: &mut S::OpenNode, is_last: bool) -> Option<(S::Found, f64)> {
        let (stats, is_mixed) = self.splitter.examine(part, &mut self.totals);
        self.nodes.push(Node { stats, split: None });
        let Stop { min_samples_split, min_samples_leaf, min_impurity, min_gain, .. } = *self.stop;
        let may_split = is_mixed
            && !is_last
            && stats.rows + SIZE_SLACK
                >= min_samples_split.max(min_samples_leaf.saturating_mul(2)) as f64
            && (min_impurity == 0.0 || stats.impurity > min_impurity);
        let least_gain = min_gain * *self.root_weight.get_or_insert(stats.weight);
        may_split
            .then(|| self.splitter.search(part))?
            .filter(|(_, gain)| min_gain == 0.0 || *gain >= least_gain)
    }

    fn is_deepest(&self, depth: usize) -> bool {
        self.stop.max_depth.is_some_and(|max_depth| depth >= max_depth)
    }

    fn depth_first<'a>(
        &mut self,
        root: S::OpenNode,
        depth: usize,
        detach: impl Fn(&S::OpenNode, &[S::OpenNode]) -> Option<SubtreeJob<'a>>,
    ) {
        let (mut waiting, mut children) = (vec![Waiting::OpenNode(root, depth)], Vec::new());
        let mut jobs = Vec::new();
        rayon::in_place_scope(|scope| {
            while let Some(next) = waiting.pop() {
                let (mut part, depth) = match next {
                    Waiting::OpenNode(part, depth) => (part, depth),
                    Waiting::SubtreeJob(subtree) => {
                        jobs.push((self.nodes.len(), subtree));
                        continue;
                    }
                };
                self.splitter.resume(&part);
                let Some((found, _)) = self.add_leaf(&mut part, self.is_deepest(depth)) else {
                    self.splitter.finish(part);
                    continue;
                };
                let (node, is_last) = (self.nodes.len() - 1, self.is_deepest(depth + 1));
                self.nodes[node].split =
                    Some(self.splitter.divide(part, found, is_last, &mut children));
                let place = SubtreeRoot { depth: depth + 1, root_weight: self.root_weight };
                let mut detached = Vec::new();
                for (branch, child) in children.iter().enumerate().filter(|_| !is_last) {
                    if let Some(job) = detach(child, &children) {
                        let (sender, subtree) = mpsc::sync_channel(1);
                        scope.spawn(move |_| drop(sender.send(job(place))));
                        detached.push((branch, subtree));
                    }
                }
                for (branch, child) in children.drain(..).enumerate().rev() {
                    waiting.push(match detached.pop_if(|(own, _)| *own == branch) {
                        Some((_, subtree)) => Waiting::SubtreeJob(subtree),
                        None => Waiting::OpenNode(child, depth + 1),
                    });
                }
            }
        });
        self.insert(jobs);
    }

    /// Puts each finished subtree before the node at its position.
    fn insert(&mut self, subtrees: Vec<(usize, Receiver<Grown>)>) {
        if subtrees.is_empty() {
            return;
        }
        let (own_nodes, own_totals) = self.take();
        let (count, mut own_nodes, mut done) = (own_nodes.len(), own_nodes.into_iter(), 0);
        for (position, subtree) in subtrees {
            let (nodes, totals) = subtree.recv().expect("the scope has run every job");
            self.totals.extend_from(&own_totals, done..position);
            self.totals.extend_from(&totals, 0..nodes.len());
            self.nodes.extend(own_nodes.by_ref().take(position - done).chain(nodes));
            done = position;
        }
        self.nodes.extend(own_nodes);
        self.totals.extend_from(&own_totals, done..count);
    }

    /// Takes the nodes so far, to put them in another order.
    fn take(&mut self) -> Grown {
        let empty = Totals::new(self.totals.width());
        (std::mem::take(&mut self.nodes), std::mem::replace(&mut self.totals, empty))
    }

    /// Always splits the leaf with the greatest gain, the oldest on a tie.
    fn best_first(&mut self, root: S::OpenNode, max_leaves: usize) {
        let (mut queue, mut pending, mut first_child) = (BinaryHeap::new(), Vec::new(), Vec::new());
        let (mut parts, mut depth, mut leaves) = (vec![root], 0, 1);
        loop {
            for mut part in parts.drain(..) {
                let best = self.add_leaf(&mut part, self.is_deepest(depth) || leaves == max_leaves);
                if let Some((_, gain)) = best {
                    // The bits of a positive float order as it does; the last few are rounding
                    // noise.
                    queue.push((
                        (gain.max(0.0).to_bits() + (1 << 15)) >> 16,
                        Reverse(pending.len()),
                    ));
                }
                pending.push(match best {
                    Some((found, _)) => Some((part, found, depth)),
                    None => {
                        self.splitter.finish(part);
                        None
                    }
                });
                first_child.push(0);
            }
            let mut fitting =
                std::iter::from_fn(|| queue.pop()).filter_map(|(_, Reverse(node))| {
                    let fits = |(_, found, _): &mut (_, _, _)| {
                        leaves + S::branches(found) - 1 <= max_leaves
                    };
                    Some((node, pending[node].take_if(fits)?))
                });
            let Some((node, (part, found, parent_depth))) = fitting.next() else { break };
            leaves += S::branches(&found) - 1;
            depth = parent_depth + 1;
            first_child[node] = self.nodes.len();
            let is_last = self.is_deepest(depth) || leaves == max_leaves;
            self.nodes[node].split = Some(self.splitter.divide(part, found, is_last, &mut parts));
        }
        pending.into_iter().flatten().for_each(|(part, ..)| self.splitter.finish(part));
        self.put_in_preorder(&first_child);
    }

    fn put_in_preorder(&mut self, first_child: &[usize]) {
        let (mut nodes, totals) = self.take();
        let mut waiting = vec![0];
        while let Some(node) = waiting.pop() {
            let split = nodes[node].split.take();
            let branches = split.as_ref().map_or(0, |split| split.branches as usize);
            waiting.extend((first_child[node]..first_child[node] + branches).rev());
            self.nodes.push(Node { stats: nodes[node].stats, split });
            self.totals.extend_from(&totals, node..node + 1);
        }
    }
}
