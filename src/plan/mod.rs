//! What to train, with every default filled in and every name resolved.

mod criterion;
mod emit;
mod ensemble;
mod growing;
mod loss;
mod presets;
mod pruning;

pub(crate) use criterion::Criterion;
pub(crate) use emit::{EmitOptions, Form};
pub(crate) use ensemble::{Boosting, Ensemble, Forest, MaxFeatures, Vote};
pub(crate) use growing::{Algorithm, Direction, Growing, MissingPolicy, Stop};
pub(crate) use loss::{Costs, Loss};
pub(crate) use pruning::{Choice, Penalty, PruneStep, Risk, SizeGoal};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub growing: Growing,
    pub pruning: Vec<PruneStep>,
    pub ensemble: Option<Ensemble>,
    pub class_weight: ClassWeight,
    pub loss: Loss,
    pub seed: u64,
    /// The share of the training rows to hold out, if a pruning set is needed and no file gives one.
    pub validation_share: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ClassWeight {
    Equal,
    /// Class k weighs n / (K·n_k).
    Balanced,
    /// A weight above 0 for each class.
    Given(Vec<f64>),
}

impl Plan {
    pub fn needs_validation(&self) -> bool {
        let stops_early = matches!(
            self.ensemble,
            Some(Ensemble::GradientBoosting(Boosting { early_stopping: Some(_), .. }))
        );
        stops_early || self.pruning.iter().any(PruneStep::needs_validation)
    }
}
