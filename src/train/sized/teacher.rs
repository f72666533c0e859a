//! Synthetic rows, labelled by an ensemble. A search on few rows fits their noise; on many rows
//! that a better model has labelled, it finds the tree closest to that model (Craven and Shavlik
//! 1996). Each synthetic row mixes the cells of a real row and one of its neighbours, as in MUNGE
//! (Buciluǎ, Caruana and Niculescu-Mizil 2006).

use rand::RngExt;

use super::examples::Examples;
use super::features::Source;
use super::neighbours::Ranks;
use super::search::BinnedFeature;
use crate::data::{ColumnId, Folds, Rows, Task};
use crate::model::Predictor;
use crate::plan::{
    Algorithm, Boosting, Effort, Ensemble, Forest, Growing, Loss, MaxFeatures, Plan, Vote,
};
use crate::predict::Batch;
use crate::train::progress::{OverBudget, Progress};
use crate::train::training::Training;

/// Trains an ensemble. It is passed in, since the ensembles import this folder for backfitting.
pub(crate) type TrainEnsemble = fn(Training, &Ensemble) -> Result<Predictor, OverBudget>;

/// A row mixes with one of this many of the nearest, of which it is the first.
const NEIGHBOURS: usize = 5;

/// The random stream of the synthetic rows. The members of ensembles have the low ones.
const STREAM: usize = u32::MAX as usize;

#[derive(Default)]
pub(super) struct SyntheticRows {
    /// The example that each was made from, and whose weight it has.
    pub origins: Vec<u32>,
    /// Each one's probabilities or number, one row after another.
    pub answers: Vec<f64>,
}

/// How many synthetic rows a tree of this many leaves wants. Enough real rows leave no need.
pub(super) fn wanted_rows(examples: &Examples, leaves: usize, effort: Effort) -> usize {
    const MOST_ROWS: usize = 150_000;
    const MOST_CELLS: usize = 1 << 24;
    // The rows of both kinds that it wants for any tree and for each leaf, and the most from one row.
    let (for_any, per_leaf, per_example) = match effort {
        Effort::Draft => (6_000, 25, 8),
        Effort::Full => (18_000, 200, 30),
    };
    let schema = examples.schema();
    let lacking = (for_any + per_leaf * leaves.min(examples.len()))
        .saturating_sub(examples.total_size as usize);
    let rows = lacking
        .min(per_example * examples.len())
        .min(MOST_CELLS / (schema.columns.len() + schema.width()));
    let rows = rows.min(MOST_ROWS);
    if rows < examples.len() / 4 { 0 } else { rows }
}

/// Makes `count` rows, and appends their codes to `features`, of which there is at least one.
pub(super) fn synthesise(
    training: Training,
    examples: &Examples,
    (sources, features): (&[Source], &mut [BinnedFeature]),
    count: usize,
    teachers: &[Predictor],
) -> SyntheticRows {
    let neighbours = NEIGHBOURS.min(examples.len());
    let codes: Vec<_> = features.iter().map(|feature| &feature.codes[..]).collect();
    let nearest = Ranks::new(&codes).nearest(neighbours);
    let mut rng = training.stream(STREAM);
    // The examples are used about equally often.
    let origins: Vec<_> =
        (0..count as u64).map(|row| (row * examples.len() as u64 / count as u64) as u32).collect();
    let partner = |&origin: &u32| {
        nearest[origin as usize * neighbours + rng.random_range(0..neighbours as u32) as usize]
    };
    let partners: Vec<_> = origins.iter().map(partner).collect();

    // For each column in use and each synthetic row, the example whose cell it has.
    let mut donors = vec![Vec::new(); examples.schema().columns.len()];
    for (source, feature) in sources.iter().zip(features) {
        let donors = &mut donors[source.column];
        if donors.is_empty() {
            donors.extend(
                origins
                    .iter()
                    .zip(&partners)
                    .map(|(&own, &other)| [own, other][usize::from(rng.random::<bool>())]),
            );
        }
        let codes: Vec<_> =
            donors.iter().map(|&row| source.code_like(row as usize, examples, feature)).collect();
        feature.codes.extend(codes);
    }

    let cell = |row: usize, column: ColumnId| {
        examples.cell(*donors[column].get(row).unwrap_or(&origins[row]) as usize, column)
    };
    let mut answers = vec![0.0; count * examples.schema().width()];
    for teacher in teachers {
        let outputs = Batch::new(examples.schema(), teacher).cells(count, cell).outputs;
        answers.iter_mut().zip(outputs).for_each(|(mean, it)| *mean += it / teachers.len() as f64);
    }
    SyntheticRows { origins, answers }
}

/// The ensembles whose mean labels the synthetic rows. They see only the training's own rows.
pub(super) fn train(
    training: Training,
    effort: Effort,
    train_ensemble: TrainEnsemble,
) -> Result<Vec<Predictor>, OverBudget> {
    let Training { plan, train, .. } = training;
    let (schema, task) = (&train.data.schema, train.data.schema.task());
    let fit = |ensemble: Ensemble, growing: Growing, train: Rows, validation: Option<Rows>| {
        let growing =
            Growing { monotone: plan.growing.monotone.clone(), max_bins: Some(255), ..growing };
        let loss =
            if task == Task::Regression { Loss::SquaredError } else { Loss::Misclassification };
        let withheld = plan.withheld.clone();
        let plan = &Plan {
            ensemble: Some(ensemble),
            seed: plan.seed,
            withheld,
            ..Plan::new(growing, loss)
        };
        let progress = &Progress::default();
        train_ensemble(
            Training { plan, train, validation, progress, max_nodes: usize::MAX },
            &ensemble,
        )
    };

    // Boosting grows a tree for each class, so with many it would take most of the time.
    let has_boosting = effort == Effort::Full && schema.width() <= 3 && !schema.is_choice();
    let forest = || {
        let mut growing = Algorithm::Cart.defaults(task);
        if schema.is_choice() {
            growing.criterion = plan.growing.criterion;
        }
        let max_features;
        (max_features, growing.stop.min_samples_leaf) = match task {
            Task::Regression => (MaxFeatures::Share(1.0 / 3.0), 5),
            Task::Classification => (MaxFeatures::Sqrt, if has_boosting { 2 } else { 1 }),
        };
        // Few rows need a steadier teacher, and make its trees cheap.
        let trees = match effort {
            Effort::Draft => 16,
            Effort::Full => (200_000 / train.draws.len()).clamp(32, 100),
        };
        fit(
            Ensemble::Forest(Forest { trees, max_features, vote: Vote::Soft }),
            growing,
            train,
            None,
        )
    };
    let boosting = || {
        let folds = has_boosting.then(|| Folds::new(train, 6, plan.seed))?;
        let fold = folds.get(folds.len().checked_sub(1)?);
        let mut growing = Boosting::growing(Some(train.data), true);
        growing.stop.max_depth = Some(5);
        let boosting = Boosting {
            trees: 150,
            learning_rate: 0.15,
            l2: 5.0,
            subsample: 1.0,
            max_features: MaxFeatures::Share(0.5),
            early_stopping: Some(15),
            ..Boosting::defaults(schema.width())
        };
        let [kept, held_out] = [&fold.train, &fold.held_out].map(|draws| Rows { draws, ..train });
        Some(fit(Ensemble::GradientBoosting(boosting), growing, kept, Some(held_out)))
    };
    let (forest, boosting) = rayon::join(forest, boosting);
    [forest].into_iter().chain(boosting).collect()
}
