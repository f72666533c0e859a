//! Path-dependent TreeSHAP (Lundberg et al. 2020) for a whole model.
//!
//! A set of columns is worth the score of a row that is routed at the splits on those columns, by
//! their surrogates or blends if need be, and elsewhere spread as the training weight was. The score
//! is what the link takes in: a probability, vote share or number, or log-odds for boosting.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::quadrature::gauss_legendre;
use super::sweep::{BLOCK, Edge, RowBlock, Sweeper, edges};
use crate::model::{Link, Member, Missing, Model, NodeId, Predictor, Role, Route};

/// A longer quadrature rule takes several passes.
const WIDEST_PASS: usize = 8;

/// A model, prepared for explaining any number of rows.
pub(crate) struct Explainer<'a> {
    predictor: &'a Predictor,
    columns: usize,
    members: Vec<ExplainedTree<'a>>,
    /// Quadrature rules by their number of points.
    rules: BTreeMap<usize, Vec<(f64, f64)>>,
}

struct ExplainedTree<'a> {
    member: &'a Member,
    edges: Vec<Edge>,
    points: usize,
    /// For a voter, each node's class.
    votes: Vec<usize>,
    /// Whether the tree votes on a blend of leaves, which is no sum of the leaves' votes.
    votes_on_blends: bool,
}

/// One thread's working memory, for each width of pass.
type Sweepers = (Sweeper<2>, Sweeper<4>, Sweeper<6>, Sweeper<WIDEST_PASS>);

impl<'a> Explainer<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self::of(&model.predictor, model.schema.columns.len())
    }

    pub(super) fn of(predictor: &'a Predictor, columns: usize) -> Self {
        let prepare = |member| ExplainedTree::new(member, predictor, columns);
        let members: Vec<_> = predictor.members.iter().map(prepare).collect();
        let mut rules = BTreeMap::new();
        for member in &members {
            rules.entry(member.points).or_insert_with(|| gauss_legendre(member.points));
        }
        Self { predictor, columns, members, rules }
    }

    /// The class's score, or the number for class 0 of a regression, before any column is known.
    pub fn base(&self, class: usize) -> f64 {
        let (slot, scale) = self.score_of(class);
        let means = self.members.iter().map(|member| member.mean(slot, self.predictor));
        scale * (self.predictor.base[slot] + means.sum::<f64>())
    }

    /// Each column's part in the score of each row's class. `rows` are complete rows, one after
    /// another, and so is the result. A row's values do not depend on the rows beside it.
    pub fn explain(&self, rows: &[f64], classes: &[usize]) -> Vec<f64> {
        let mut order: Vec<usize> = (0..classes.len()).collect();
        order.sort_by_key(|&row| classes[row]);
        let of_one_class = order.chunk_by(|&a, &b| classes[a] == classes[b]);
        let size = classes.len().div_ceil(rayon::current_num_threads()).clamp(1, BLOCK);
        let blocks: Vec<_> = of_one_class.flat_map(|rows| rows.chunks(size)).collect();
        let explain = |sweepers: &mut Sweepers, chosen: &&[usize]| {
            self.explain_block(sweepers, rows, chosen, classes[chosen[0]])
        };
        let explained: Vec<_> = blocks.par_iter().map_init(Sweepers::default, explain).collect();
        let mut values = vec![0.0; rows.len()];
        for (chosen, block) in blocks.iter().zip(explained) {
            for (position, &row) in chosen.iter().enumerate() {
                let span = |row: usize| row * self.columns..(row + 1) * self.columns;
                values[span(row)].copy_from_slice(&block[span(position)]);
            }
        }
        values
    }

    /// Which of the predictor's scores is the class's, and what to multiply it by.
    fn score_of(&self, class: usize) -> (usize, f64) {
        let Predictor { link, scale, .. } = *self.predictor;
        match link {
            _ if link.boundary().is_some() => (0, if class == 0 { -scale } else { scale }),
            Link::Mean => (class, scale / self.members.len() as f64),
            _ => (class, scale),
        }
    }

    fn explain_block(
        &self,
        sweepers: &mut Sweepers,
        rows: &[f64],
        chosen: &[usize],
        class: usize,
    ) -> Vec<f64> {
        let (slot, scale) = self.score_of(class);
        let zeros = vec![0.0; self.columns * BLOCK];
        let mut block = RowBlock { rows: chosen.len(), cells: zeros.clone(), credits: zeros };
        for (position, &row) in chosen.iter().enumerate() {
            for column in 0..self.columns {
                block.cells[column * BLOCK + position] = rows[row * self.columns + column];
            }
        }
        let adds_to_slot =
            |tree: &&ExplainedTree| !matches!(tree.member.role, Role::Score(own) if own != slot);
        for prepared in self.members.iter().filter(adds_to_slot) {
            let tree = (&prepared.member.tree, prepared.edges.as_slice());
            let rule = &self.rules[&prepared.points];
            let value = |leaf| prepared.value(leaf, slot, self.predictor);
            match prepared.points {
                2 => sweepers.0.sweep(tree, rule, value, &mut block),
                4 => sweepers.1.sweep(tree, rule, value, &mut block),
                6 | 12 | 18 => sweepers.2.sweep(tree, rule, value, &mut block),
                _ => sweepers.3.sweep(tree, rule, value, &mut block),
            }
            if prepared.votes_on_blends {
                (0..block.rows)
                    .for_each(|row| prepared.credit_blend(slot, self.predictor, &mut block, row));
            }
        }
        let places = (0..block.rows)
            .flat_map(|row| (0..self.columns).map(move |column| column * BLOCK + row));
        // Adding 0 turns −0 into 0.
        places.map(|place| block.credits[place] * scale + 0.0).collect()
    }
}

impl<'a> ExplainedTree<'a> {
    fn new(member: &'a Member, predictor: &Predictor, columns: usize) -> Self {
        let tree = &member.tree;
        let (edges, most_columns) = edges(tree, columns);
        let points = match most_columns.div_ceil(2).max(1) {
            needed @ ..=WIDEST_PASS => needed.next_multiple_of(2),
            needed @ (..=12 | 17..=18) => needed.next_multiple_of(6),
            needed => needed.next_multiple_of(WIDEST_PASS),
        };
        let is_voter = matches!(member.role, Role::Vote(_));
        let vote = |node| {
            let output = tree.output(node);
            let output = output.iter().map(|&share| predictor.float.round(share));
            Role::ballot(&output.collect::<Vec<_>>())
        };
        let votes = if is_voter { (0..tree.len()).map(vote).collect() } else { Vec::new() };
        let blends =
            |node| tree.split(node).is_some_and(|split| matches!(split.missing, Missing::Blend(_)));
        Self {
            member,
            edges,
            points,
            votes,
            votes_on_blends: is_voter && (0..tree.len()).any(blends),
        }
    }

    /// What a leaf adds to a score.
    fn value(&self, leaf: NodeId, slot: usize, predictor: &Predictor) -> f64 {
        let output = self.member.tree.output(leaf);
        match self.member.role {
            Role::Answer => predictor.float.round(output[slot]),
            Role::Vote(weight) if self.votes[leaf] == slot => weight,
            Role::Score(own) if own == slot => predictor.float.round(output[0]),
            Role::Vote(_) | Role::Score(_) => 0.0,
        }
    }

    /// The mean of the leaves' values over the training weight.
    fn mean(&self, slot: usize, predictor: &Predictor) -> f64 {
        let tree = &self.member.tree;
        let mut means = vec![0.0; tree.len()];
        for node in (0..tree.len()).rev() {
            means[node] = match tree.split(node) {
                Some(_) => tree.child_shares(node).map(|(child, share)| share * means[child]).sum(),
                None => self.value(node, slot, predictor),
            };
        }
        means[0]
    }

    /// A voter blends its leaves first and then casts one whole vote. That differs from the blend
    /// of the leaves' own votes, and the columns whose values were missing share the difference.
    fn credit_blend(&self, slot: usize, predictor: &Predictor, block: &mut RowBlock, row: usize) {
        let (tree, cell) = (&self.member.tree, |column: usize| block.cells[column * BLOCK + row]);
        let (mut blended, mut credited) = (Vec::new(), 0.0);
        tree.walk(predictor.float, cell, |node, share| match tree.split(node) {
            None => credited += share * self.value(node, slot, predictor),
            Some(split) if matches!(split.route(cell), Route::Shared(_)) => {
                blended.push(split.column)
            }
            Some(_) => {}
        });
        if blended.is_empty() {
            return;
        }
        blended.sort_unstable();
        blended.dedup();
        let (mut answer, mut cast) = (vec![0.0; tree.width()], vec![0.0; tree.width()]);
        tree.answer(predictor.float, cell, &mut answer);
        predictor.add(self.member.role, &answer, &mut cast);
        for column in &blended {
            block.credits[column * BLOCK + row] += (cast[slot] - credited) / blended.len() as f64;
        }
    }
}
