//! The node's criterion on any number of branches.

use crate::plan::Criterion;
use crate::train::grow::criterion::{ClassRule, Gini, Majority, Newton, Poisson, Purity, add_sums};
use crate::train::grow::search::NodeRows;

impl NodeRows<'_> {
    pub(super) fn criterion(&self) -> Criterion {
        self.context.plan.growing.criterion
    }

    /// A split's gain is its branches' purities less that of their union. Sums say nothing of
    /// medians, so for absolute error this is the squared error's.
    pub(super) fn purity(&self, sums: &[f64]) -> f64 {
        fn of_classes(rule: impl ClassRule, class_weights: &[f64]) -> f64 {
            let terms = class_weights.iter().map(|&weight| rule.term(weight)).sum();
            rule.purity(terms, class_weights.iter().sum(), class_weights.iter().copied())
        }
        match self.criterion() {
            Criterion::Gini => of_classes(Gini, sums),
            Criterion::Entropy | Criterion::GainRatio => of_classes(&self.context.x_log_x, sums),
            Criterion::Error => of_classes(Majority, sums),
            Criterion::SquaredError | Criterion::AbsoluteError => {
                Newton(0.0).of([sums[0], sums[1]])
            }
            Criterion::Poisson if sums[0] <= 0.0 => 0.0,
            Criterion::Poisson => {
                let mean = self.summary.layout.mean(&self.summary.totals);
                Poisson { mean, least_sum: 0.0 }.of([sums[0], sums[1]])
            }
        }
    }

    /// The gain of dividing rows into branches with these sums.
    pub(super) fn gain<'s>(&self, branches: impl Iterator<Item = &'s [f64]>) -> f64 {
        let (mut union, mut purity) = (vec![0.0; self.summary.layout.stride()], 0.0);
        for sums in branches {
            add_sums(&mut union, sums);
            purity += self.purity(sums);
        }
        purity - self.purity(&union)
    }

    /// The gain that two branches lose by becoming one.
    pub(super) fn gain_lost(&self, first: &[f64], second: &[f64]) -> f64 {
        self.gain([first, second].into_iter())
    }

    /// The entropy of the branches' weights, times the node's weight. The rows that none of them
    /// holds count as one more branch.
    pub(super) fn split_information(&self, weights: impl Iterator<Item = f64>) -> f64 {
        let (x_log_x, whole) = (&self.context.x_log_x, self.summary.stats.weight);
        let (held, terms) = weights
            .fold((0.0, 0.0), |(held, terms), weight| (held + weight, terms + x_log_x.of(weight)));
        x_log_x.of(whole) - terms - x_log_x.of(whole - held)
    }
}
