use std::fmt::Write;

use super::syntax::keys::{SPEC, data::COLUMN};
use super::syntax::shape::Key;
use super::*;
use crate::plan::*;

/// A job on penguins, to predict `target`.
fn job_for(target: &str, rest: &str, overrides: &[&str]) -> Job {
    let text = format!("[data]\npath = 'data/penguins.csv'\ntarget = '{target}'\n{rest}");
    let overrides: Vec<_> = overrides.iter().map(|&it| it.to_owned()).collect();
    let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs");
    Spec::parse(&text, "my-model.v2.toml", &base, &overrides).unwrap().check().unwrap()
}

fn plan(overrides: &[&str]) -> Plan {
    job_for("species", "", overrides).plan
}

fn settings(job: &Job) -> Vec<String> {
    let spell = |point: &GridPoint| {
        point.settings.iter().map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(" ")
    };
    job.tune.as_ref().unwrap().points.iter().map(spell).collect()
}

#[test]
fn two_keys_are_enough() {
    let job = job_for("species", "", &[]);
    assert_eq!(job.plan.growing, Algorithm::Cart.defaults(data::Task::Classification));
    assert_eq!(job.plan.pruning, PruneStep::defaults(Algorithm::Cart, None));
    assert_eq!(job.emit, EmitOptions::named("my_model"));
}

#[test]
fn each_pruner_takes_its_keys() {
    let chosen = |by, one_standard_error| Penalty::Chosen { by, one_standard_error };
    let ccp = |penalty, risk| PruneStep::CostComplexity { penalty, risk };
    let cv = |folds| SelectBy::CrossValidation { folds };
    for (keys, step) in [
        ("'ccp'", ccp(chosen(cv(10), false), Risk::Error)),
        ("'ccp', select = 'cv_1se', folds = 3", ccp(chosen(cv(3), true), Risk::Error)),
        ("'ccp', select = 'validation'", ccp(chosen(SelectBy::Validation, false), Risk::Error)),
        ("'ccp', alpha = 1, risk = 'impurity'", ccp(Penalty::Alpha(1.0), Risk::Impurity)),
        ("'ccp', cp = 0.1", ccp(Penalty::Cp(0.1), Risk::Error)),
        ("'rep'", PruneStep::ReducedError),
        ("'pep'", PruneStep::Pessimistic),
        ("'global'", PruneStep::Global),
        ("'mep', m = 2", PruneStep::MinimumError { m: Some(2.0) }),
        ("'cvp', threshold = 2", PruneStep::CriticalValue { threshold: Some(2.0) }),
        (
            "'ebp', confidence = 0.1, graft = false",
            PruneStep::ErrorBased { confidence: 0.1, graft: false },
        ),
        ("'opp', max_leaves = 4.0", PruneStep::Optimal(SizeGoal::MaxLeaves(4))),
        ("'opp', min_accuracy = 0.9", PruneStep::Optimal(SizeGoal::MinAccuracy(0.9))),
        (
            "'hs', trim = 0.1, folds = 4",
            PruneStep::HierarchicalShrinkage { lambda: None, trim: 0.1, folds: Some(4) },
        ),
        ("'lbs', lambda = 5", PruneStep::LeafShrinkage { lambda: Some(5.0), folds: None }),
    ] {
        assert_eq!(plan(&[&format!("prune=[{{ method = {keys} }}]")]).pruning, [step]);
    }
    assert_eq!(plan(&["prune.0.method=none"]).pruning, []);
}

#[test]
fn each_algorithm_takes_its_keys() {
    let growing = |keys| plan(&[&format!("model={{ {keys} }}")]).growing;
    assert_eq!(
        growing("algorithm = 'c50', winnow = true").algorithm,
        Algorithm::C50 { winnow: true }
    );
    assert_eq!(
        growing("algorithm = 'ctree', alpha = 0.5").algorithm,
        Algorithm::Ctree { alpha: 0.5 }
    );
    assert_eq!(growing("algorithm = 'chaid', max_bins = 4").max_bins, Some(4));
    assert_eq!(growing("missing = 'majority'").missing, MissingPolicy::Majority);
}

#[test]
fn ensembles_have_their_usual_defaults() {
    let forest = |max_features| {
        Some(Ensemble::Forest(Forest { trees: 100, max_features, vote: Vote::Soft }))
    };
    let method = "ensemble.method=random_forest";
    assert_eq!(plan(&[method]).ensemble, forest(MaxFeatures::Sqrt));
    assert_eq!(
        job_for("body_mass_g", "", &[method]).plan.ensemble,
        forest(MaxFeatures::Share(1.0 / 3.0))
    );
    assert_eq!(plan(&[method, "ensemble.max_features=1"]).ensemble, forest(MaxFeatures::Count(1)));
    assert_eq!(plan(&[method, "ensemble.max_features=1.0"]).ensemble, forest(MaxFeatures::ALL));
    assert_eq!(plan(&["ensemble.method=bagging"]).ensemble, forest(MaxFeatures::ALL));
    let depth = |overrides: &[&str]| plan(overrides).growing.stop.max_depth;
    assert_eq!(depth(&["ensemble.method=adaboost"]), Some(1));
    assert_eq!(depth(&["ensemble.method=adaboost", "model.algorithm=c50"]), None);
    assert_eq!(depth(&["ensemble.method=gradient_boosting"]), Some(10));
    assert_eq!(plan(&["ensemble.method=gradient_boosting"]).pruning, []);
}

#[test]
fn classes_and_columns_are_resolved_by_name() {
    let model = "[model]\nclass_weight = { male = 2 }\ncost = { male = { female = 5 } }\n\
                 monotone = { BODY_MASS_G = 'increasing' }";
    let job = job_for("sex", model, &[]);
    assert_eq!(job.plan.class_weight, ClassWeight::Given(vec![1.0, 2.0]));
    assert_eq!(job.plan.loss, Loss::Cost(vec![vec![0.0, 1.0], vec![5.0, 0.0]]));
    let [(column, Direction::Increasing)] = job.plan.growing.monotone[..] else { panic!() };
    assert_eq!(job.train.schema.columns[column].name, "body_mass_g");
}

#[test]
fn a_key_for_one_task_settles_it() {
    for (key, task) in [
        ("model.criterion=entropy", data::Task::Classification),
        ("model.class_weight=balanced", data::Task::Classification),
        ("model.algorithm=c45", data::Task::Classification),
        ("ensemble.method=adaboost", data::Task::Classification),
        ("prune.method=pep", data::Task::Classification),
        ("require.checks=['train.recall[1] > 0']", data::Task::Classification),
        ("model.criterion=poisson", data::Task::Regression),
        ("require.checks=['train.rmse < 1']", data::Task::Regression),
    ] {
        assert_eq!(
            job_for("late_payments", "", &["data.path=data/synthetic_loans.csv", key])
                .train
                .schema
                .task(),
            task,
            "{key}"
        );
    }
}

#[test]
fn overrides_survive_a_shell() {
    let job = job_for(
        "species",
        "[prune]\nmethod = 'ccp'\nalpha = 1",
        &[
            "data.features=[island, body_mass_g]",
            "data.filter=island == 'Dream'",
            " prune.0.alpha = 0.5 ",
            "prune.1.method=pep",
            "emit.rename.\"Dream\"=Reve",
        ],
    );
    assert_eq!(job.train.schema.columns.len(), 2);
    assert_eq!(job.train.len(), 124);
    let ccp = PruneStep::CostComplexity { penalty: Penalty::Alpha(0.5), risk: Risk::Error };
    assert_eq!(job.plan.pruning, [ccp, PruneStep::Pessimistic]);
    assert_eq!(job.emit.rename["Dream"], "Reve");
}

#[test]
fn a_point_drops_the_keys_that_it_does_not_use() {
    let spec = "[model]\nalpha_merge = 0.2\n[tune.grid]\n\
                model.algorithm = ['cart', 'chaid']\n'model.alpha' = [0.01, 0.1]";
    let job = job_for("species", spec, &[]);
    assert_eq!(settings(&job), [r#""cart""#, r#""chaid" 0.01"#, r#""chaid" 0.1"#]);
    let last = job.tune.unwrap().points.pop().unwrap();
    assert_eq!(last.plan.growing.algorithm, Algorithm::Chaid { alpha: 0.1, alpha_merge: 0.2 });

    let pinned = job_for("species", spec, &["model.algorithm=chaid"]);
    assert_eq!(settings(&pinned), ["0.01", "0.1"]);
}

#[test]
fn tuned_features_are_loaded_together() {
    for grid in [
        "'data.features' = [['island'], ['species', 'island']]",
        "'data.ignore' = [['sex', 'species'], ['sex']]",
    ] {
        let job = job_for("body_mass_g", &format!("[tune.grid]\n{grid}"), &[]);
        let columns = &job.train.schema.columns;
        assert!(columns.iter().all(|column| column.name != "sex"));
        let species = columns.iter().position(|column| column.name == "species").unwrap();
        let withheld: Vec<_> =
            job.tune.unwrap().points.into_iter().map(|it| it.plan.withheld).collect();
        assert_eq!(withheld, [vec![species], vec![]]);
    }
}

#[test]
fn a_check_on_the_pruning_set_takes_one() {
    let plan = plan(&["data.validation=0.25", "require.checks=['validation.accuracy > 0.5']"]);
    assert!(plan.needs_validation());
    assert_eq!(plan.validation_share, 0.25);
}

fn manual_table(keys: &[Key]) -> String {
    let mut table = "| key | value | meaning |\n|---|---|---|\n".to_owned();
    for key @ Key { name, shape, .. } in keys {
        writeln!(table, "| `{name}` | {} | {} |", shape.describe(), key.description()).unwrap();
    }
    table
}

/// `INSTA_UPDATE=always` rewrites the tables, as it does snapshots.
#[test]
fn the_manual_lists_every_key() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/spec.md");
    let written = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let mut manual = written.clone();
    let tables = SPEC.keys().iter().map(|table| (table.name, table.shape.keys()));
    for (name, keys) in tables.chain([("column", COLUMN)]) {
        let marker = format!("<!-- keys of {name}, from src/spec/syntax/keys -->\n");
        let start = manual.find(&marker).expect(&marker) + marker.len();
        let rows = manual[start..].split_inclusive('\n').take_while(|line| line.starts_with('|'));
        let end = start + rows.map(str::len).sum::<usize>();
        manual.replace_range(start..end, &manual_table(keys));
    }
    if std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always") {
        std::fs::write(path, &manual).unwrap();
    } else {
        assert!(manual == written, "docs/spec.md is out of date: run with INSTA_UPDATE=always");
    }
}

#[test]
fn the_defaults_that_keys_describe_are_the_real_ones() {
    let about = |table, key| SPEC.key(table).unwrap().shape.key(key).unwrap().about;
    for (about, default) in [
        (about("emit", "max_nodes"), EmitOptions::MAX_NODES.to_string()),
        (about("prune", "trim"), PruneStep::TRIM.to_string()),
        (about("prune", "folds"), PruneStep::FOLDS.to_string()),
        (about("prune", "confidence"), PruneStep::CONFIDENCE.to_string()),
    ] {
        assert!(about.ends_with(&format!("Default: {default}.")), "{about}");
    }
}
