//! No spec and no model file causes a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use treespec::{Model, Spec, Table};

use crate::model_file::{samples, unsealed};

/// `key=value` for each value after a key. Most are valid, so that many specs reach training.
const SETTINGS: &str = "
    data.target ; y ; amount ; kind
    data.task ; classification ; regression
    data.test ; 0.3 ; 0.999 ; 1e-9
    data.validation ; 0.3 ; 0.999
    data.group ; kind
    data.time ; x
    data.weight ; x ; amount
    data.ignore ; [x] ; [x, amount, kind]
    data.features ; [kind] ; []
    data.filter ; x > 3 ; x == 1 ; false
    data.float ; f32
    data.columns.x ; category ; u8 ; bool ; []
    data.derive.d ; 1 / (x - 2) ; kind == 'a' ; 0 / 0 ; d
    model.algorithm ; id3 ; c45 ; c50 ; chaid ; ctree
    model.criterion ; entropy ; gain_ratio ; error ; absolute_error ; poisson
    model.missing ; learn ; surrogate ; fractional ; category ; majority
    model.class_weight ; balanced ; { no = 1e12 } ; { no = 1e-12 }
    model.cost ; { no = { yes = 1e12 } } ; { no = { yes = 0 } } ; {}
    model.monotone.x ; increasing ; decreasing
    model.max_bins ; 2
    model.winnow ; true
    model.alpha ; 1 ; 1e-300
    stop.max_depth ; 0 ; 4294967295
    stop.max_leaves ; 1 ; 3 ; 4294967295
    stop.min_samples_leaf ; 1 ; 4294967295
    stop.min_gain ; 1e308
    ensemble ; { method = 'bagging', trees = 1 } ; { method = 'random_forest', trees = 3 }
    ensemble ; { method = 'adaboost', trees = 20, learning_rate = 10 }
    ensemble ; { method = 'gradient_boosting', trees = 3, l2 = 0, min_child_weight = 0 }
    ensemble ; { method = 'gradient_boosting', trees = 3, subsample = 1e-9, early_stopping = 1 }
    prune.0.method ; none ; ccp ; rep ; pep ; mep ; cvp ; ebp ; global ; opp ; hs ; lbs
    prune.0 ; { method = 'hs', lambda = 1e308 } ; { method = 'ccp', cp = 1e308 }
    prune.0 ; { method = 'ccp', folds = 1000 } ; { method = 'opp', min_accuracy = 1 }
    prune.0 ; { method = 'mep', m = 0 } ; { method = 'ebp', confidence = 1e-300 }
    tune.grid ; { 'stop.max_depth' = [0, 2] } ; { 'data.features' = [[], ['x']] }
    tune.grid ; { 'model.algorithm' = ['c45', 'ctree'] } ; { prune = [[], { method = 'rep' }] }
    require.checks ; ['leaves > 0'] ; ['validation.auc > 0'] ; ['oob.r2 < 2']
    emit.form ; selects ; branches";

const ODD_VALUES: [&str; 12] =
    ["nan", "-inf", "-1", "0", "''", "[]", "{}", "[[1]]", "[{}]", "true", "1979-05-27", "\"é"];

fn settings() -> Vec<(&'static str, &'static str)> {
    let of_line = |line: &'static str| {
        let (key, values) = line.trim().split_once(" ; ").unwrap();
        values.split(" ; ").map(move |value| (key, value))
    };
    SETTINGS.lines().skip(1).flat_map(of_line).collect()
}

fn rows() -> Table {
    let row = || 0..24_usize;
    Table::new()
        .numbers("x", row().map(|i| (i % 7) as f64))
        .numbers("amount", row().map(|i| (i * i % 11) as f64 / 4.0))
        .labels("kind", row().map(|i| ["a", "b", "c", "a", ""][i % 5]))
        .labels("y", row().map(|i| if i % 7 + i % 3 > 4 { "yes" } else { "no" }))
}

/// A spec is refused in words, or gives a model that its file gives back.
fn assert_sound(spec: Spec) {
    match spec.rows(rows()).train() {
        Err(error) => assert!(error.to_string().starts_with("error")),
        Ok(training) => {
            let text = training.model.to_json();
            assert_eq!(Model::from_json(&text).unwrap().to_json(), text);
            training.model.to_rust().unwrap();
        }
    }
}

/// The JSON pointer of every value inside `value`.
fn pointers(value: &Value, path: &str, all: &mut Vec<String>) {
    let inner: Vec<_> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, it)| (i.to_string(), it)).collect()
        }
        Value::Object(keys) => keys.iter().map(|(key, it)| (key.clone(), it)).collect(),
        _ => Vec::new(),
    };
    for (key, value) in inner {
        let path = format!("{path}/{key}");
        pointers(value, &path, all);
        all.push(path);
    }
}

fn odd_json() -> impl Strategy<Value = Value> {
    let values =
        json!([0, 1, 2, 3, 7, -1, 0.5, 1e308, 4294967295_u32, null, true, "", "nan", [], {}]);
    select(values.as_array().unwrap().clone())
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_keys_together(chosen in prop::collection::vec(select(settings()), 1..6)) {
        let spec = Spec::from_toml("[data]\ntarget = 'y'");
        assert_sound(chosen.into_iter().fold(spec, |spec, (key, value)| spec.set(key, value)));
    }

    #[test]
    fn any_value_for_any_key(
        chosen in prop::collection::vec((select(settings()), select(&ODD_VALUES), 0..3_u8), 1..3),
    ) {
        let set = |spec: Spec, ((key, _), value, way): ((&str, _), &str, u8)| match way {
            0 => spec.set(key, value),
            1 => spec.set(key.split('.').next().unwrap(), value),
            _ => spec.set(&format!("tune.grid.'{key}'"), format!("[{value}]")),
        };
        assert_sound(chosen.into_iter().fold(Spec::from_toml("[data]\ntarget = 'y'"), set));
    }

    #[test]
    fn any_slip_of_the_keyboard(
        slips in prop::collection::vec((any::<Index>(), 0..3_usize, "[\\[\\]{}=.,'\"#\\\\\n é“0a]?"), 1..4),
    ) {
        let spec = "[data]\ntarget = 'y'\nfilter = \"kind != \\\"c\\\"\"\n[[prune]]\nmethod = 'hs'\n\
                    [tune]\ngrid = { 'prune.0.lambda' = [1, 2.5] }\n";
        let mut text: Vec<_> = spec.chars().collect();
        for (at, removed, typed) in slips {
            let at = at.index(text.len() - removed);
            text.splice(at..at + removed, typed.chars());
        }
        assert_sound(Spec::from_toml(String::from_iter(text)));
    }

    #[test]
    fn any_edit_of_a_model_file(
        sample in any::<Index>(),
        (edited, copied, odd) in (any::<Index>(), any::<Index>(), prop::option::weighted(0.8, odd_json())),
    ) {
        let mut file = unsealed(&sample.get(&samples()).1);
        let mut places = Vec::new();
        pointers(&file, "", &mut places);
        let value = odd.unwrap_or_else(|| file.pointer(copied.get::<String>(&places)).unwrap().clone());
        *file.pointer_mut(edited.get::<String>(&places)).unwrap() = value;
        if let Ok(model) = Model::from_json(&file.to_string()) {
            for cell in [0.0, 1.0, 1e9, f64::NAN] {
                model.predict_row(&vec![cell; model.features().len()]).unwrap();
            }
            if let Err(error) = model.to_rust() {
                prop_assert!(error.to_string().contains("max_nodes"), "{error}");
            }
        }
    }
}
