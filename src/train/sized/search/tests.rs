//! Each fast step beside a slow twin that tries every split.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::data::Task;
use crate::plan::{Algorithm, Stop};

const ROWS: usize = 150;
const CODES: u8 = 9;
const CLASSES: usize = 6;
const SCORES: [Score; 4] = [
    Score::Scalar { accuracy_share: 0.5 },
    Score::Vector { accuracy_share: 0.5 },
    Score::ScalarNewton { l2: 2.0 },
    Score::VectorNewton { l2: 2.0 },
];

struct Problem {
    matrix: Matrix,
    targets: Targets,
    stop: Stop,
}

impl Problem {
    /// Three features with a tenth of their cells missing, and weighted noise as the target.
    fn random(seed: u64, score: Score, ordering: Ordering) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let feature = |_| {
            let code = |_| if rng.random_bool(0.1) { MISSING } else { rng.random_range(0..CODES) };
            BinnedFeature {
                ordering,
                codes: (0..ROWS).map(code).collect(),
                coarse_bins: (0..CODES).collect(),
            }
        };
        let matrix = Matrix::new((0..3).map(feature).collect());
        let mut targets = Targets::new(score, 2 * CLASSES, 2.0 * ROWS as f64, ROWS as f64);
        for _ in 0..ROWS {
            let (weight, class) = (rng.random_range(0.5..2.0), rng.random_range(0..CLASSES));
            let value = weight * rng.random_range(-1.0..1.0);
            match score {
                Score::Vector { .. } => {
                    let values: [f64; CLASSES] =
                        std::array::from_fn(|it| weight * f64::from(it == class));
                    targets.push_vector(1.0, weight, &values);
                }
                Score::VectorNewton { .. } => {
                    targets.push_pairs(1.0, weight, [(class, [value, weight])].into_iter())
                }
                _ => targets.push_scalar(1.0, weight, value),
            }
        }
        let stop = Stop {
            min_samples_leaf: 1 + 5 * (seed as usize % 3),
            ..Algorithm::Cart.defaults(Task::Regression).stop
        };
        Self { matrix, targets, stop }
    }

    fn search(&self) -> Search<'_> {
        Search::new(&self.matrix, &self.targets, &self.stop, 1.0)
    }

    fn greedy(&self, leaves: Option<usize>, depth: usize) -> SearchNode {
        self.search().grow(
            &SearchNode::default(),
            &self.search().all_rows(),
            Limit { leaves, depth },
        )
    }

    /// A tree's score from its leaves' rows, unless one has too few.
    fn slow_score(&self, tree: &SearchNode) -> Option<f64> {
        let mut rows = self.search().all_rows();
        let leaves = self.matrix.rows_by_leaf(tree, &mut rows);
        let score = |rows: &&[u32]| {
            let is_allowed = rows.is_empty() || rows.len() >= self.stop.min_samples_leaf;
            is_allowed.then(|| self.targets.leaf_score(&self.targets.sum(rows)))
        };
        leaves.iter().map(score).sum()
    }

    /// The best score among the trees that have one of `rules` over these children.
    fn best(&self, rules: impl Iterator<Item = Rule>, children: &[SearchNode; 2]) -> f64 {
        let tree = |rule| SearchNode {
            split: Some(Box::new((rule, children.clone()))),
            ..SearchNode::default()
        };
        rules.filter_map(|rule| self.slow_score(&tree(rule))).fold(f64::MIN, f64::max)
    }
}

/// Every threshold of every feature, with missing values on either side.
fn thresholds() -> impl Iterator<Item = Rule> {
    let of_feature = |feature| {
        let sets = (0..=CODES)
            .flat_map(|count| [(0..count).collect(), (0..count).chain([MISSING]).collect()]);
        sets.map(move |left| Rule { feature, left, penalty: 0.0 })
    };
    (0..3).flat_map(of_feature)
}

fn problems(ordering: Ordering) -> impl Iterator<Item = Problem> {
    (0..6).flat_map(move |seed| SCORES.map(|score| Problem::random(seed, score, ordering)))
}

#[track_caller]
fn assert_close(fast: f64, slow: f64) {
    assert!((fast - slow).abs() <= 1e-5 * slow.abs(), "{fast} is not {slow}");
}

#[test]
fn a_last_split_is_the_best_threshold() {
    for problem in problems(Ordering::Sorted) {
        let best = problem.best(thresholds(), &Default::default());
        assert_close(problem.search().score(&problem.greedy(None, 1)), best);
    }
}

#[test]
fn a_split_of_labels_is_the_best_subset() {
    for seed in [0, 3] {
        let problem = Problem::random(
            seed,
            Score::Scalar { accuracy_share: 0.0 },
            Ordering::Unsorted { penalty: 0.0 },
        );
        let subset = |feature, bits: u32| Rule {
            feature,
            left: (0..CODES).filter(|code| bits >> code & 1 == 1).collect(),
            penalty: 0.0,
        };
        let subsets =
            (0..3).flat_map(|feature| (0..1 << CODES).map(move |bits| subset(feature, bits)));
        assert_close(
            problem.search().score(&problem.greedy(None, 1)),
            problem.best(subsets, &Default::default()),
        );
    }
}

#[test]
fn refitting_does_as_well_as_any_root_over_the_same_subtrees() {
    for problem in problems(Ordering::Sorted) {
        let (search, tree) = (problem.search(), problem.greedy(None, 3));
        let [left, right] = tree.split.clone().expect("noise has a best split").1;
        let best = [[left.clone(), right.clone()], [right, left]]
            .map(|it| problem.best(thresholds(), &it));
        let refitted = search.refit(&tree, &search.all_rows(), Change::Feature);
        assert!(search.score(&refitted) >= best[0].max(best[1]) - 10.0);
        assert_close(
            search.score(&refitted),
            problem.slow_score(&refitted).expect("its leaves have enough rows"),
        );
    }
}

#[test]
fn a_thorough_search_finds_the_best_tree_of_two_levels() {
    for score in SCORES {
        let problem = Problem::random(0, score, Ordering::Sorted);
        let (search, limit) = (problem.search(), Limit { leaves: None, depth: 2 });
        let (mut tree, mut rows) = (problem.greedy(None, 2), search.all_rows());
        let under = |rule| search.score(&search.grow(&SearchNode::stump(rule), &rows, limit));
        let roots = thresholds().filter(|rule| !rule.left.contains(MISSING));
        let best = roots.map(under).fold(f64::MIN, f64::max);
        search.look_ahead(&mut tree, &mut rows, limit, Rivals::THOROUGH);
        assert!(search.score(&tree) >= best * (1.0 - 1e-6));
    }
}

#[test]
fn pruning_keeps_the_best_subtree_of_a_size() {
    /// The score and the leaves of every pruning.
    fn prunings(search: &Search, node: &SearchNode) -> Vec<(f64, usize)> {
        let mut all = vec![(search.targets.leaf_score(&node.sums), 1)];
        if let [left, right] = node.children() {
            let right = prunings(search, right);
            for (score, leaves) in prunings(search, left) {
                all.extend(right.iter().map(|other| (score + other.0, leaves + other.1)));
            }
        }
        all
    }
    for problem in problems(Ordering::Sorted) {
        let (search, tree) = (problem.search(), problem.greedy(Some(12), 10));
        let within = prunings(&search, &tree).into_iter().filter(|&(_, leaves)| leaves <= 5);
        let pruned = search.prune_to(tree, 5);
        assert!(pruned.leaf_count() <= 5);
        assert_close(
            search.score(&pruned),
            within.map(|(score, _)| score).fold(f64::MIN, f64::max),
        );
    }
}

#[test]
fn searching_keeps_the_limits_and_the_sums_and_gains_on_greedy() {
    fn depth(node: &SearchNode) -> usize {
        node.children().iter().map(|child| 1 + depth(child)).max().unwrap_or(0)
    }
    let mut gains = 0;
    for problem in problems(Ordering::Sorted) {
        let (search, limit) = (problem.search(), Limit { leaves: Some(7), depth: 4 });
        let (mut tree, rows) = (problem.greedy(limit.leaves, limit.depth), search.all_rows());
        let greedy = search.score(&tree);
        search.look_ahead(&mut tree, &mut rows.clone(), limit, Rivals::NESTED);
        search.rebalance(&mut tree, &rows, limit, 2.0);
        search.polish(&mut tree, &rows, limit, 2);
        assert!(tree.leaf_count() <= 7 && depth(&tree) <= 4 && search.score(&tree) >= greedy);
        assert_close(
            search.score(&tree),
            problem.slow_score(&tree).expect("its leaves have enough rows"),
        );
        gains += usize::from(search.score(&tree) > greedy);
    }
    assert!(gains >= 18, "only {gains} of 24 trees improved");
}
