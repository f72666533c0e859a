//! What each kind of mistake prints.

use crate::common::Sandbox;

const ROWS: &str = "island,year,sex,body_mass_g,species
Dream,2007,male,3750.5,Adelie
Biscoe,2008,female,4500,Gentoo
Dream,2009,female,3500,Chinstrap
";

/// Each case goes on from the `path` and `target` of `[data]`. `|` stands for a line break.
fn refusals(target: &str, cases: &[&str]) -> String {
    let refusal = |case: &&str| {
        let spec = format!("target = \"{target}\"\n{}", case.replace(" | ", "\n"));
        let printed = Sandbox::new(ROWS, &spec).fails(&["train", "spec.toml"]);
        format!("# {case}\n{printed}")
    };
    cases.iter().map(refusal).collect::<Vec<_>>().join("\n")
}

#[test]
fn syntax() {
    snapshot!(refusals(
        "species",
        &[
            "[model] | algorithm = “c45”",
            "[model] | algorithm = c45",
            "[model] | winnow = True",
            "test = 0,2",
            "test = 20%",
            r#"test = "C:\data\rows.csv""#,
            "[stop] | max_depth\u{a0}= 3",
            "[stop] | max_depth = 3 | max_depth = 4",
            "[prune] | method = 'rep' | [prune] | method = 'hs'",
            "[stop | max_depth = 3",
        ]
    ));
}

#[test]
fn keys_and_values() {
    snapshot!(refusals(
        "species",
        &[
            "[model] | criterion = 'ginni' | winnow = true | [stop] | max_dept = 3 | min_gain = nan",
            "[model] | algoritm = 'chaid' | alpha = 0.1",
            "[model] | max_depth = 3 | random_state = 1 | colour = 'red'",
            "[stopping] | [[model]]",
            "test = 20 | ignore = 'year' | [stop] | max_depth = '3' | max_leaves = [4, 8]",
            "[stop] | max_depth = -1 | min_samples_leaf = 0.5",
            "[ensemble] | trees = 5 | [[prune]] | alpha = 1",
            "group = 'island' | time = 'year' | delimiter = 'ab'",
            "[data.columns] | sex = ['male', 'male'] | year = 'int' | island = { ordered = true }",
            "[emit] | name = 'fn' | visibility = 'pub fn f() {}' | rename = { Dream = 'a b' }",
        ]
    ));
}

#[test]
fn keys_that_are_not_used() {
    snapshot!(refusals(
        "species",
        &[
            "validation = 0.3",
            "[model] | algorithm = 'ctree' | criterion = 'gini' | max_bins = 16 | alpha_merge = 0.1",
            "[model] | algorithm = 'c45' | missing = 'surrogate' | criterion = 'poisson'",
            "[[prune]] | method = 'ccp' | alpha = 0.1 | select = 'cv'",
            "[[prune]] | method = 'hs' | lambda = 1 | trim = 0.1 | confidence = 0.1",
            "[ensemble] | method = 'bagging' | max_features = 2 | [[prune]] | method = 'hs' | folds = 3",
            "[model] | criterion = 'gini' | [ensemble] | method = 'gradient_boosting' | [[prune]] | method = 'pep'",
            "[model] | algorithm = 'c50' | [ensemble] | method = 'gradient_boosting'",
            "task = 'regression' | [model] | class_weight = 'balanced' | [[prune]] | method = 'ebp'",
        ]
    ));
}

#[test]
fn keys_that_the_data_contradicts() {
    let with_three_classes = refusals(
        "species",
        &[
            "[model] | class_weight = { adelie = 2 } | cost = { Gentoo = { Gentoo = 1 } }",
            "[model] | algorithm = 'id3'",
            "[model] | monotone = { year = 'increasing' }",
            "[ensemble] | method = 'random_forest' | max_features = 8",
            "[emit] | rename = { Draem = 'Reve' }",
        ],
    );
    let with_numbers = refusals(
        "body_mass_g",
        &[
            "[model.monotone] | island = 'increasing' | yaer = 'increasing'",
            "derive = { age = '2020 - year' } | [model] | monotone = { year = 'increasing' }",
            "[model] | missing = 'surrogate' | monotone = { year = 'increasing' }",
        ],
    );
    let negative =
        Sandbox::new("x,y\n1,0.5\n2,-1.5\n", "target = 'y'\n[model]\ncriterion = 'poisson'");
    let negative = negative.fails(&["train", "spec.toml"]);
    snapshot!([with_three_classes, with_numbers, negative].join("\n"));
}

#[test]
fn expressions() {
    snapshot!(refusals(
        "species",
        &[
            "filter = 'year = 2008'",
            "filter = 'year > 2007 && year < 2009'",
            "filter = 'year > 2007 AND year < 2009'",
            "filter = '(year > 2007'",
            "filter = 'year >'",
            "filter = 'body mass > 1'",
            "filter = \"island == 'Dream\"",
            "filter = \"island in ('Dream')\"",
            "filter = \"island in ['Dream' 'Biscoe']\"",
            "filter = 'log(year) > 1'",
            "filter = '2007 < year < 2009'",
            "filter = 'year'",
            "filter = 'island == Dream'",
            r#"filter = "island == \"Draem\" or island > \"Dream\" or year == \"x\"""#,
            "[data.derive] | a = ''' | body_mass_g / |   island'''",
        ]
    ));
}

#[test]
fn checks_and_tuning() {
    snapshot!(refusals(
        "species",
        &[
            "[require] | checks = ['accuracy > 0.9', 'test.accuracy > 0.9', 'train.acuracy > 0.9']",
            "[require] | checks = ['oob.f1 > 0', 'validation.f1 > 0', 'train.cost < 1', 'leaves']",
            "[require] | checks = ['train.auc > 0.9', 'train.recall[\"Gentu\"] > 0.9']",
            "[require] | checks = ['train.accuracy > 0.9 and train.rmse < 1']",
            "[tune] | metric = 'acc + 1'",
            "[tune.grid] | 'stop.max_dept' = [1, 2] | 'model.criterion' = ['gini', 'ginni']",
            "[tune.grid] | 'stop.max_depth' = 3 | 'data.float' = ['f32'] | 'prune.1.alpha' = [1]",
            "[tune.grid] | 'model.algorithm' = ['cart', 'c45'] | 'model.alpha' = [0.1, 0.2]",
        ]
    ));
}

#[test]
fn overrides() {
    let sandbox = Sandbox::new(ROWS, "target = 'species'\n[prune]\nmethod = 'ccp'");
    let refusal =
        |set| format!("# {set}\n{}", sandbox.fails(&["train", "spec.toml", "--set", set]));
    let cases = [
        "stop.max_depth=",
        "stop.max_depth=deep",
        "stop.max_dept=3",
        "max_depth=3",
        "stop..x=1",
        "prune.2.alpha=1",
        "prune.0.lambda=1",
        "data.target.x=1",
        "data.ignore=['a'",
        "data.filter=yaer > 1",
    ];
    snapshot!(cases.map(refusal).join("\n"));
}

#[test]
fn a_spec_without_its_required_keys() {
    let refusal = |spec| {
        let sandbox = Sandbox::empty();
        sandbox.write("spec.toml", spec);
        sandbox.fails(&["train", "spec.toml"])
    };
    let cases = [
        "",
        "path = 'a.csv'",
        "[data]\npath = 'a.csv'",
        "[data]\ntarget = 'y'",
        "[data]\ntaget = 'y'",
    ];
    snapshot!(cases.map(refusal).join("\n"));
}
