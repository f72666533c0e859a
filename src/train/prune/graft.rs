//! Error-based pruning with grafting, or subtree raising: besides becoming a leaf, a node may be
//! replaced by its heaviest child's subtree, which then takes all of the node's rows.
//!
//! The training rows go down the tree and come back up, so each is held once however deep it is. A
//! graft is priced by sending down only the rows that the heaviest child lacks, unless gaps were
//! blended at or below it: their shares would change, so then every row goes.

use std::borrow::Cow;
use std::mem;

use super::Context;
use super::error_based::Charges;
use super::routing::{self, Division, Portion};
use crate::data::Rows;
use crate::model::{Branch, Missing, Node, Route, Split, Stats, Test, Tree};

pub(super) fn prune(tree: &Tree, charges: &Charges, context: Context) -> Tree {
    let shoots = (0..tree.len()).map(|node| Shoot {
        split: tree.split(node).cloned(),
        children: tree.children(node).collect(),
        totals: tree.totals(node).to_vec(),
        ..Shoot::default()
    });
    let mut stock = Stock { shoots: shoots.collect(), train: context.train, charges };
    let mut tasks = vec![Task::Descend(0)];
    stock.shoots[0].rows = routing::portions(context.train);
    while let Some(task) = tasks.pop() {
        match task {
            Task::Descend(node) => {
                stock.descend(node);
                tasks.push(Task::Decide(node));
                tasks.extend(stock.shoots[node].children.iter().map(|&child| Task::Descend(child)));
            }
            Task::Decide(node) => tasks.extend(stock.decide(node)),
        }
    }
    stock.into_tree(context)
}

enum Task {
    Descend(usize),
    Decide(usize),
}

/// A node that can be moved.
#[derive(Default)]
struct Shoot {
    split: Option<Split>,
    children: Vec<usize>,
    totals: Vec<f64>,
    /// As `Stats::rows`.
    size: f64,
    /// Of its subtree.
    charge: f64,
    /// Whether some row's gap is blended in its subtree.
    blends: bool,
    /// Its rows, while they are not with its children or its parent. Blended rows stay.
    rows: Vec<Portion>,
}

struct Stock<'a> {
    shoots: Vec<Shoot>,
    train: Rows<'a>,
    charges: &'a Charges<'a>,
}

/// A split as it would be with more rows, and those rows by branch.
struct Regrown<'a> {
    split: Cow<'a, Split>,
    /// None for a new leaf.
    children: Vec<Option<usize>>,
    division: Division,
}

impl Stock<'_> {
    /// Hands a node's rows to its children.
    fn descend(&mut self, node: usize) {
        let shoot = &self.shoots[node];
        let Some(split) = &shoot.split else { return };
        let Regrown { split, children, mut division } =
            self.regrow(split, &shoot.children, &shoot.rows);
        let mut split = split.into_owned();
        if let Missing::Blend(shares) = &mut split.missing {
            let exact = known_shares(&division, |_| 0.0);
            division.blend(&exact);
            *shares =
                exact.into_iter().map(|share| self.train.data.schema.float.round(share)).collect();
        }
        let place = |(child, rows): (Option<usize>, _)| {
            let child = child.unwrap_or_else(|| {
                self.shoots.push(Shoot::default());
                self.shoots.len() - 1
            });
            self.shoots[child].rows = rows;
            child
        };
        let children = children.into_iter().zip(division.branches).map(place).collect();
        let shoot = &mut self.shoots[node];
        (shoot.split, shoot.children, shoot.rows) = (Some(split), children, division.gaps);
    }

    /// Counts a node whose children are settled, and keeps, cuts or replaces it. What replaces it is
    /// to be pruned again.
    fn decide(&mut self, node: usize) -> Option<Task> {
        let mut shoot = mem::take(&mut self.shoots[node]);
        self.count(&mut shoot);
        let as_leaf = self.charges.of_leaf(&shoot.totals);
        let heaviest = shoot
            .children
            .iter()
            .copied()
            .max_by(|&a, &b| self.weight(a).total_cmp(&self.weight(b)));
        let (mut is_cut, mut replacement) = (true, None);
        if let Some(heaviest) = heaviest {
            let blends_here = !shoot.rows.is_empty();
            let own = self.gather(&mut shoot, heaviest);
            let margin = self.charges.margin();
            let as_graft = if self.shoots[heaviest].split.is_none() {
                as_leaf
            } else if blends_here || self.shoots[heaviest].blends {
                self.charge_with(heaviest, &shoot.rows, false, shoot.charge + margin)
            } else {
                self.charge_with(heaviest, &shoot.rows[own..], true, shoot.charge + margin)
            };
            is_cut = as_leaf <= shoot.charge.min(as_graft) + margin;
            replacement = (!is_cut && as_graft <= shoot.charge + margin).then_some(heaviest);
        }
        if is_cut {
            shoot = Shoot {
                split: None,
                children: Vec::new(),
                charge: as_leaf,
                blends: false,
                ..shoot
            };
        } else if let Some(heaviest) = replacement {
            shoot = Shoot { rows: shoot.rows, ..mem::take(&mut self.shoots[heaviest]) };
        }
        self.shoots[node] = shoot;
        replacement.map(|_| Task::Descend(node))
    }

    /// Sums a leaf's rows, or a split's children.
    fn count(&self, shoot: &mut Shoot) {
        let Rows { data, draws } = self.train;
        shoot.totals.clear();
        shoot.totals.resize(data.schema.width(), 0.0);
        (shoot.size, shoot.charge, shoot.blends) = (0.0, 0.0, !shoot.rows.is_empty());
        if shoot.split.is_none() {
            self.add_classes(&shoot.rows, &mut shoot.totals);
            for portion in &shoot.rows {
                let draw = draws[portion.draw as usize];
                shoot.size += data.size(draw) * (portion.weight / draw.weight);
            }
        }
        for child in shoot.children.iter().map(|&child| &self.shoots[child]) {
            shoot.totals.iter_mut().zip(&child.totals).for_each(|(sum, part)| *sum += part);
            shoot.size += child.size;
            shoot.charge += child.charge;
            shoot.blends |= child.blends;
        }
    }

    /// Takes a node's rows back from its children, and returns how many at the front are the
    /// `heaviest` child's.
    fn gather(&mut self, shoot: &mut Shoot, heaviest: usize) -> usize {
        let gaps = mem::take(&mut shoot.rows);
        let data = self.train.data;
        let mut take = |child: usize| {
            let mut rows = mem::take(&mut self.shoots[child].rows);
            if let Some(split) = shoot.split.as_ref().filter(|_| !gaps.is_empty()) {
                rows.retain(|p| matches!(split.route(data.cells(p.row as usize)), Route::One(_)));
            }
            rows
        };
        let mut rows = take(heaviest);
        let own = rows.len();
        shoot.children.iter().for_each(|&child| rows.append(&mut take(child)));
        rows.extend(gaps);
        shoot.rows = rows;
        own
    }

    /// The charge of the subtree at `top` if it had `rows`, either `besides` or instead of its own.
    /// More rows never lower a charge, so the count ends once it has passed `limit`.
    fn charge_with(&self, top: usize, rows: &[Portion], besides: bool, limit: f64) -> f64 {
        let kept = |node: Option<usize>| node.filter(|_| besides);
        let mut charge = kept(Some(top)).map_or(0.0, |top| self.shoots[top].charge);
        let mut totals = vec![0.0; self.train.data.schema.width()];
        let mut waiting = vec![(Some(top), Cow::Borrowed(rows))];
        while let Some((node, rows)) = waiting.pop().filter(|_| charge <= limit) {
            let shoot = node.map(|node| &self.shoots[node]);
            if let Some(Shoot { split: Some(split), children, .. }) = shoot {
                let Regrown { children, mut division, .. } = self.regrow(split, children, &rows);
                if !division.gaps.is_empty() {
                    let held =
                        |branch: usize| kept(children[branch]).map_or(0.0, |c| self.weight(c));
                    division.blend(&known_shares(&division, held));
                }
                let reached =
                    children.into_iter().zip(division.branches).filter(|(_, r)| !r.is_empty());
                waiting.extend(reached.map(|(child, rows)| (child, Cow::Owned(rows))));
                continue;
            }
            totals.fill(0.0);
            if let Some(leaf) = kept(node) {
                totals.copy_from_slice(&self.shoots[leaf].totals);
                charge -= self.shoots[leaf].charge;
            }
            self.add_classes(&rows, &mut totals);
            charge += self.charges.of_leaf(&totals);
        }
        charge
    }

    /// Divides `rows`. Each level that leaves the empty leaf for levels without rows gets a leaf.
    fn regrow<'s>(&self, split: &'s Split, children: &[usize], rows: &[Portion]) -> Regrown<'s> {
        let data = self.train.data;
        let division = Division::of(rows, split, data);
        let arrivals = match split.test {
            Test::Groups { other: Some(other), .. }
                if self.weight(children[other as usize]) == 0.0 =>
            {
                &division.branches[other as usize][..]
            }
            _ => &[],
        };
        let cells = arrivals.iter().map(|portion| data.columns[split.column][portion.row as usize]);
        let levels: Vec<_> = cells.filter(|cell| !cell.is_nan()).map(|cell| cell as u32).collect();
        if levels.is_empty() {
            let children = children.iter().copied().map(Some).collect();
            return Regrown { split: Cow::Borrowed(split), children, division };
        }
        let (split, sources) =
            with_levels(split, levels, data.schema.columns[split.column].kind.level_count());
        let children = sources.into_iter().map(|old| children.get(old as usize).copied()).collect();
        Regrown { children, division: Division::of(rows, &split, data), split: Cow::Owned(split) }
    }

    fn weight(&self, node: usize) -> f64 {
        self.shoots[node].totals.iter().sum()
    }

    fn add_classes(&self, rows: &[Portion], totals: &mut [f64]) {
        for (portion, class) in routing::with_cells(rows, &self.train.data.targets) {
            totals[class as usize] += portion.weight;
        }
    }

    fn into_tree(mut self, context: Context) -> Tree {
        let (mut nodes, mut all_totals) = (Vec::new(), Vec::new());
        let mut waiting = vec![0];
        while let Some(node) = waiting.pop() {
            let Shoot { split, children, totals, size, .. } = mem::take(&mut self.shoots[node]);
            let criterion = context.plan.growing.criterion;
            let stats = Stats::of_classes(&totals, size, criterion, context.loss());
            nodes.push(Node { stats, split });
            all_totals.extend(totals);
            waiting.extend(children.into_iter().rev());
        }
        Tree::new(self.train.data.schema.task(), nodes, all_totals)
    }
}

/// Each branch's share of the known weight, counting what it already `held`.
fn known_shares(division: &Division, held: impl Fn(usize) -> f64) -> Vec<f64> {
    let weight = |(branch, rows): (_, &Vec<Portion>)| {
        rows.iter().fold(held(branch), |sum, portion| sum + portion.weight)
    };
    let weights: Vec<_> = division.branches.iter().enumerate().map(weight).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// `split` with a branch for each of the `new` levels, and the old branch that each branch is (past
/// the old ones if it is new). Branches follow their levels, and one that nothing can take goes.
fn with_levels(
    split: &Split,
    mut new: Vec<u32>,
    level_count: Option<usize>,
) -> (Split, Vec<Branch>) {
    let Test::Groups { levels, other } = &split.test else {
        unreachable!("only groups have levels")
    };
    new.sort_unstable();
    new.dedup();
    let count = split.branches as usize + new.len();
    let mut levels: Vec<_> =
        levels.iter().copied().chain(new.into_iter().zip(split.branches..)).collect();
    levels.sort_unstable();
    let other = other.filter(|_| Some(levels.len()) != level_count);
    let for_gaps = if let Missing::Branch(branch) = split.missing { Some(branch) } else { None };
    let (mut sources, mut renamed) = (Vec::new(), vec![None; count]);
    let mut rename = |old: Branch| {
        *renamed[old as usize].get_or_insert_with(|| {
            sources.push(old);
            sources.len() as Branch - 1
        })
    };
    let levels = levels.into_iter().map(|(level, branch)| (level, rename(branch))).collect();
    let test = Test::Groups { levels, other: other.map(&mut rename) };
    let gap =
        for_gaps.map_or_else(|| split.missing.clone(), |branch| Missing::Branch(rename(branch)));
    (Split { column: split.column, test, missing: gap, branches: sources.len() as Branch }, sources)
}
