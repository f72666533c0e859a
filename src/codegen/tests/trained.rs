//! Models that the trainer makes from real data.

use std::fs;
use std::sync::LazyLock;

use crate::Spec;
use crate::model::Model;

/// `settings` are `KEY=VALUE`, with `;` between them.
pub(super) fn train(data: &str, target: &str, settings: &str) -> Model {
    let spec = Spec::from_toml(format!(
        "data = {{ path = 'specs/data/{data}.csv', target = '{target}' }}"
    ));
    let pairs = settings.split(';').filter_map(|setting| setting.trim().split_once('='));
    let spec = pairs.fold(spec, |spec, (key, value)| spec.set(key, value));
    spec.train().unwrap_or_else(|error| panic!("{settings}: {error}")).model.inner
}

/// The examples, which have every algorithm.
pub(super) fn examples() -> Vec<Model> {
    let mut paths: Vec<_> =
        fs::read_dir("specs").unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let models = paths.iter().map(|path| Spec::open(path).unwrap().train().unwrap().model.inner);
    // The first trees of a large ensemble stand for the rest, which would take rustc long.
    let shorten = |mut model: Model| {
        model.predictor.members.truncate(6);
        model
    };
    models.map(shorten).collect()
}

/// Each policy for missing values and each kind of ensemble, with costs, formulas, both floats and every form.
pub(super) fn combinations() -> Vec<Model> {
    static TRAINED: LazyLock<Vec<Model>> = LazyLock::new(train_combinations);
    TRAINED.clone()
}

fn train_combinations() -> Vec<Model> {
    const FOREST: &str = "ensemble.method=random_forest; ensemble.trees=12; stop.max_depth=4";
    const BAGGING: &str = "ensemble.method=bagging; ensemble.trees=3; stop.max_depth=3";
    const ADABOOST: &str = "ensemble.method=adaboost; ensemble.trees=6; stop.max_depth=2";
    const BOOSTING: &str = "ensemble.method=gradient_boosting; ensemble.trees=8; stop.max_depth=3";
    const COSTS: &str = "model.cost={ Chinstrap = { Adelie = 7.3 } }";
    const DERIVE: &str = "data.derive={ ratio = 'bill_length_mm / bill_depth_mm', \
        far = \"island == 'Dream' and body_mass_g < 4000\" }";
    const F32: &str = "data.float=f32";
    const SELECTS: &str = "emit.form=selects";
    const BRANCHES: &str = "emit.form=branches";
    const TABLE: &str = "emit.form=table";
    const ROUNDED: &str = "model.leaf_bits=6";
    const C45: &str = "model.algorithm=c45";

    let penguins: [&[&str]; 17] = [
        &[F32, SELECTS, COSTS, DERIVE],
        &["model.missing=surrogate", F32, SELECTS],
        &["model.missing=fractional", COSTS, DERIVE],
        &["model.algorithm=c50", F32, SELECTS],
        &["model.algorithm=chaid", "model.missing=category"],
        &["model.algorithm=ctree", F32],
        &[FOREST, F32, COSTS],
        &[FOREST, BRANCHES, "ensemble.vote=majority"],
        &[BAGGING, C45, F32],
        &[BAGGING, "model.missing=surrogate", DERIVE],
        &[ADABOOST, F32, COSTS],
        &[ADABOOST, "model.algorithm=c50", BRANCHES],
        &[BOOSTING, F32, DERIVE],
        &[BOOSTING, BRANCHES, COSTS],
        &[FOREST, TABLE, ROUNDED, DERIVE],
        &[ADABOOST, TABLE, ROUNDED, F32],
        &[BOOSTING, TABLE],
    ];
    let of = |data, target| move |parts: &[&str]| train(data, target, &parts.join(";"));
    let concrete = of("concrete", "compressive_strength");
    let others = [
        of("penguins", "species")(&["ensemble.method=backfitting; ensemble.trees=3"]),
        concrete(&[FOREST]),
        concrete(&[FOREST, ROUNDED, F32]),
        concrete(&[BOOSTING, F32, "model.max_bins=32"]),
        of("synthetic_loans", "outcome")(&[BOOSTING, F32, "data.columns={ income = 'u32' }"]),
        of("synthetic_activity", "activity")(&[
            "data.ignore=['subject']",
            "data.columns={ '*' = 'i16' }",
            C45,
        ]),
        of("weather", "play")(&[
            "model.algorithm=id3",
            "data.columns={ windy = 'bool', temperature = ['cool', 'mild', 'hot'] }",
        ]),
    ];
    penguins.into_iter().map(of("penguins", "species")).chain(others).collect()
}
