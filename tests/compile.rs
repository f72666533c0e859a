//! `treespec compile`, and the `[emit]` keys, as a user meets them.

pub mod common;

use std::process::Command;

use common::{Outcome, Sandbox, repository, user};

const PENGUINS: &str = "target = 'species'\n[stop]\nmax_depth = 3\n[[prune]]\nmethod = 'none'";

/// Runs a tool in the sandbox, and returns what it prints.
fn tool(sandbox: &Sandbox, line: &str) -> String {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    Outcome::of(command.args(words).current_dir(sandbox.path(""))).expect(0).stdout
}

#[test]
fn the_penguins_module() {
    let spec = repository("specs/penguins.toml");
    insta::assert_snapshot!(Sandbox::empty().ok(&["compile", spec.to_str().unwrap()]));
}

#[test]
fn check_tells_whether_the_file_is_current_and_never_writes() {
    let sandbox = Sandbox::with_dataset("penguins", PENGUINS);
    let check = ["compile", "spec.toml", "-o", "model.rs", "--check"];
    assert!(sandbox.fails(&check).contains("cannot read `model.rs`"));

    sandbox.ok(&check[..4]);
    tool(&sandbox, "rustfmt model.rs");
    sandbox.ok(&check);
    let written = sandbox.read("model.rs").replace('\n', "\r\n");
    sandbox.write("model.rs", &written);
    sandbox.ok(&check);

    let stale = sandbox.fails(&[&check[..], &["--set", "stop.max_depth=1"]].concat());
    assert!(stale.contains("`model.rs` is out of date") && stale.contains("model.rs:5"), "{stale}");
    assert_eq!(sandbox.read("model.rs"), written);
    sandbox.run(&["compile", "spec.toml", "--check"]).expect(2);
}

#[test]
fn a_model_over_budget_is_refused_with_the_keys_that_shrink_it() {
    let sandbox = Sandbox::with_dataset("penguins", &format!("{PENGUINS}\n[emit]\nmax_nodes = 4"));
    sandbox.ok(&["train", "spec.toml", "-o", "model.tree.json"]);
    for model in ["spec.toml", "model.tree.json"] {
        let error = sandbox.fails(&["compile", model]);
        assert!(
            error.contains("`emit.max_nodes` allows 4") && error.contains("`stop.max_depth`"),
            "{error}"
        );
    }
}

#[test]
fn the_model_id_follows_the_model_alone() {
    let sandbox = Sandbox::with_dataset("penguins", PENGUINS);
    let id = |setting| {
        let code = sandbox.ok(&["compile", "spec.toml", "--set", setting]);
        code.lines().find(|line| line.starts_with("pub const MODEL_ID")).unwrap().to_owned()
    };
    assert_eq!(id("emit.form=selects"), id("emit.form=branches"));
    assert_ne!(id("stop.max_depth=2"), id("stop.max_depth=3"));
}

#[test]
fn a_program_uses_renamed_items_constants_and_rules() {
    let rename = "[emit]\nrename = { Adelie = 'Little', island = 'home', body_mass_g = 'grams' }";
    let sandbox = Sandbox::with_dataset("penguins", &format!("{PENGUINS}\n{rename}"));
    sandbox.ok(&["compile", "spec.toml", "-o", "model.rs"]);
    sandbox.write(
        "main.rs",
        r#"mod model;
        use model::*;
        const BIRD: Features = Features {
            home: Some(Home::Torgersen), bill_length_mm: 38.0, bill_depth_mm: 18.0,
            flipper_length_mm: 185.0, grams: f64::NAN, sex: None,
        };
        const CLASS: Class = predict(&BIRD);
        fn main() {
            assert_eq!((CLASS, Features::NAMES[0]), (Class::Little, "island"));
            let unequal = std::panic::catch_unwind(|| predict_batch(&[BIRD.to_row()], &mut []));
            assert!(unequal.is_err());
            print!("if {} then species = {CLASS}", rule(&BIRD));
        }"#,
    );
    tool(&sandbox, "rustc --edition 2021 -D warnings main.rs");
    let rule = Outcome::of(&mut Command::new(sandbox.path("main"))).expect(0).stdout;
    let rules = sandbox.ok(&["show", "spec.toml", "--format", "rules"]);
    assert!(rules.contains(&rule), "{rule} is not among\n{rules}");
}

/// The optimised LLVM code of a library whose one function has this body.
fn optimised(sandbox: &Sandbox, body: &str) -> String {
    sandbox.ok(&["compile", "spec.toml", "-o", "model.rs"]);
    let entry =
        format!("#[unsafe(no_mangle)] pub fn entry(x: &model::Features) -> usize {{ {body} }}");
    sandbox.write("lib.rs", format!("#![no_std]\nmod model;\n{entry}"));
    tool(sandbox, "rustc --edition 2024 -O --crate-type lib --emit llvm-ir -o - lib.rs")
}

#[test]
fn an_integer_model_has_no_float_and_no_panic() {
    let spec = "target = 'activity'\nignore = ['subject']\ncolumns = { '*' = 'i16' }";
    for algorithm in ["cart", "c45"] {
        let spec = format!("{spec}\n[model]\nalgorithm = '{algorithm}'");
        let code = optimised(
            &Sandbox::with_dataset("synthetic_activity", &spec),
            "model::predict(x).index() + model::leaf(x) + usize::from(model::predict_proba_u8(x)[0])",
        );
        assert!(code.contains("icmp"));
        assert!(!["float", "double", "panic"].iter().any(|word| code.contains(word)), "{code}");
    }
}

#[test]
fn no_function_of_an_ensemble_can_panic() {
    let boosting = "[ensemble]\nmethod = 'gradient_boosting'\ntrees = 8\n[stop]\nmax_depth = 3";
    let bagging = "[ensemble]\nmethod = 'bagging'\ntrees = 2\n[model]\nalgorithm = 'c45'";
    for kind in [boosting, bagging] {
        let code = optimised(
            &Sandbox::with_dataset("penguins", &format!("target = 'species'\n{kind}")),
            "let (rows, mut out) = (core::hint::black_box([x.to_row(); 300]), [model::predict(x); 300]);
            model::predict_batch(&rows, &mut out);
            core::hint::black_box(out)[0].label().len() + model::predict_proba_row(&rows[0])[0] as usize",
        );
        let panics: Vec<_> =
            code.lines().filter(|line| line.contains("panic") || line.contains("_fail")).collect();
        assert!(code.contains("fadd") && panics.is_empty(), "{panics:#?}");
    }
}

/// What a program prints, which has the sandbox's spec as `mod model`.
fn printed(sandbox: &Sandbox, main: &str) -> String {
    sandbox.ok(&["compile", "spec.toml", "-o", "model.rs"]);
    sandbox.write(
        "main.rs",
        format!("#![forbid(unused)]\nmod model;\nuse model::*;\nfn main() {{ {main} }}"),
    );
    tool(sandbox, "rustc --edition 2024 -D warnings main.rs");
    Outcome::of(&mut Command::new(sandbox.path("main"))).expect(0).stdout
}

/// A sandbox with an unpruned model of `y`.
fn with_rows(rows: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("rows.csv", rows);
    sandbox.write(
        "spec.toml",
        format!("prune = [{{ method = 'none' }}]\n[data]\npath = 'rows.csv'\ntarget = 'y'\n{more}"),
    );
    sandbox
}

#[test]
fn raw_cells_get_the_answers_of_treespec_predict() {
    let mut rows = "temp,unit,y\n".to_owned();
    for (unit, part) in ["Pump", "Köln", "12", "ab", "AB", "-"].into_iter().zip(1..) {
        for (temp, level) in [("-50", 100), ("20", 200), ("-999", 300)] {
            rows += &format!("{temp},{unit},{}\n", level + part).repeat(3);
        }
    }
    let units =
        ["Pump", "pump", " PUMP. ", "KÖLN", "Ko\u{308}ln", "12.0", "ab", "AB", "Ab", "-", "fan"];
    let cells =
        ["-999", "-999.0", "-998", "20"].map(|temp| units.map(|unit| (temp, unit))).concat();
    for form in ["branches", "selects", "table"] {
        let more = format!(
            "task = 'regression'\nmissing = ['-', '-999']\ncolumns = {{ unit = 'category' }}\n\
             [model]\nmissing = 'category'\n[emit]\nform = '{form}'"
        );
        let sandbox = with_rows(&rows, &more);
        let lines: String = cells.iter().map(|(temp, unit)| format!("{temp},{unit}\n")).collect();
        sandbox.write("new.csv", format!("temp,unit\n{lines}"));
        let expected = sandbox.ok(&["predict", "spec.toml", "new.csv"]);
        let main = format!(
            r#"for (temp, unit) in {cells:?} {{
                let x = Features {{ temp: temp.parse().unwrap(), unit: Unit::from_label(unit) }};
                let mut batch = [0.0; 100];
                predict_batch(&[[x.temp, x.to_row()[1]]; 100], &mut batch);
                assert_eq!(batch[0], predict(&x));
                println!("{{}}", predict(&x));
            }}"#
        );
        let answers = printed(&sandbox, &main);
        assert!(answers.starts_with("301\n301\n301\n302\n302\n303\n304\n305\n306\n"), "{answers}");
        assert_eq!(answers, expected.split_once('\n').unwrap().1);
    }
}

#[test]
fn contributions_are_the_changes_in_the_mean_along_the_path() {
    // The mean is 20. Where a = 1 it is 35, and where b = 1 as well it is 40.
    let rows = format!("a,b,y\n{}", "0,0,5\n0,1,5\n1,0,30\n1,1,40\n".repeat(3));
    let main = r#"print!("{BASE} {:?}", contributions(&Features { a: 1.0, b: 1.0 }))"#;
    let spec = "task = 'regression'\n[emit]\ncontributions = true";
    assert_eq!(printed(&with_rows(&rows, spec), main), "20 [15.0, 5.0]");
    assert!(
        !with_rows(&rows, "task = 'regression'")
            .ok(&["compile", "spec.toml"])
            .contains("contributions")
    );
}

#[test]
fn leaf_bits_rounds_the_model_that_is_scored_and_compiled() {
    // Four values 2 apart span these leaves, so 13.9 becomes 14.
    let rows = format!("x,y\n{}", "1,10\n2,13.9\n3,16\n".repeat(3));
    let sandbox = with_rows(&rows, "task = 'regression'\n[model]\nleaf_bits = 2");
    let main = r#"let x = Features { x: 2.0 }; print!("{} {} {FRACTION_BITS}", predict(&x), predict_fixed(&x))"#;
    assert_eq!(printed(&sandbox, main), "14 7 -1");
    let report: serde_json::Value =
        serde_json::from_str(&sandbox.ok(&["train", "spec.toml", "--json"])).unwrap();
    let error = report["metrics"]["train"]["mae"].as_f64().unwrap();
    assert!((error - 0.1 / 3.0).abs() < 1e-9, "{error}");
}

#[test]
fn each_form_is_written_as_itself() {
    let sandbox = Sandbox::with_dataset("penguins", PENGUINS);
    let marks = ["if x.flipper_length_mm", "pick(", "PREDICT_TABLE"];
    for (form, own) in ["branches", "selects", "table"].into_iter().zip(marks) {
        let code = sandbox.ok(&["compile", "spec.toml", "--set", &format!("emit.form={form}")]);
        assert_eq!(marks.map(|mark| code.contains(mark)), marks.map(|mark| mark == own), "{form}");
    }
    let blending =
        ["compile", "spec.toml", "--set", "emit.form=table", "--set", "model.missing=fractional"];
    assert!(sandbox.fails(&blending).contains("`model.missing`"));
}

#[test]
fn equal_rows_of_probabilities_are_stored_once_and_the_others_are_counted() {
    // 40 classes take turns along x, which makes 400 leaves with 40 different rows.
    let rows: String = (0..400).map(|at| format!("{}.5,c{}\n", at * at, at % 40)).collect();
    let sandbox = with_rows(&format!("x,y\n{rows}"), "");
    let code = sandbox.ok(&["compile", "spec.toml"]);
    assert!(code.contains("const PROBABILITIES: &[[f64; 40]; 40]"));

    // 79 nodes, whose 40 rows of 40 probabilities count as 100.
    let rows: String = (0..120).map(|at| format!("{}.5,c{}\n", at * at, at / 3)).collect();
    let error = with_rows(&format!("x,y\n{rows}"), "[emit]\nmax_nodes = 99")
        .fails(&["compile", "spec.toml"]);
    assert!(error.contains("40 different rows of 40 probabilities, which count as 100"), "{error}");
}

#[test]
fn a_wide_set_of_labels_takes_a_bit_for_each() {
    let rows: String =
        (0..3_000).map(|at| format!("shop {},{}\n", at % 300, at % 300 % 2)).collect();
    let sandbox = with_rows(
        &format!("shop,y\n{rows}"),
        "task = 'classification'\n[model]\ncategories = 'exact'",
    );
    let code = sandbox.ok(&["compile", "spec.toml"]);
    assert_eq!(code.matches("Shop::Shop298").count(), 1, "only `ALL` names it");
    let main = r#"let x = Features { shop: Shop::from_label("shop 7") };
        let Some(Values::Among(set)) = rule(&x).conditions().next().map(|it| it.values) else { return };
        print!("{} {} {} {}", predict(&x), set.labels().count(), set.contains("shop 9"), set.contains("shop 8"))"#;
    assert_eq!(printed(&sandbox, main), "1 150 true false");
}

#[test]
fn integer_ensembles_and_derived_columns_need_no_float() {
    let data = "target = 'activity'\nignore = ['subject']\ncolumns = { '*' = 'i16' }\n\
        derive = { energy = 'swing * crossings + abs(mean_x) % 7', upright = 'mean_z > mean_x' }";
    let forest = "[stop]\nmax_depth = 3\n[ensemble]\ntrees = 5\nmethod = 'random_forest'";
    let boosting = "[stop]\nmax_depth = 2\n[ensemble]\ntrees = 3\nmethod = 'gradient_boosting'";
    for kind in [
        format!("{forest}\nvote = 'majority'"),
        format!("{forest}\n[model]\nleaf_bits = 8"),
        format!("{boosting}\n[model]\nleaf_bits = 8\n[emit]\nform = 'table'"),
    ] {
        let code = optimised(
            &Sandbox::with_dataset("synthetic_activity", &format!("{data}\n{kind}")),
            "model::predict(x).index()",
        );
        assert!(code.contains("icmp") && code.contains("mul"));
        assert!(!["float", "double", "panic"].iter().any(|word| code.contains(word)), "{code}");
    }
}

#[test]
fn serde_takes_a_numeric_label_with_or_without_quotes() {
    let rows = format!("size,zip,y\n{}", "12,007,a\n14,010,b\nlarge,007,a\n".repeat(3));
    let sandbox = with_rows(
        &rows,
        "columns = { zip = ['007', '010'], size = ['12', '14', 'large'] }\n[emit]\nserde = true",
    );
    let folder = user::scratch("serde");
    let dependencies = "serde = { version = '1', features = ['derive'] }\nserde_json = '1'";
    let manifest = format!(
        "[package]\nname = 'labels'\nedition = '2024'\n[[bin]]\nname = 'labels'\npath = 'main.rs'\n\
         [dependencies]\n{dependencies}\n[workspace]"
    );
    let main = r##"#![deny(warnings)]
        mod model;
        fn main() {
            for (size, zip) in [("12", "null"), (r#""12""#, r#""007""#), ("14.0", "null"), ("13", "null"), ("12", "7")] {
                let read = serde_json::from_str::<model::Features>(&format!(r#"{{"size": {size}, "zip": {zip}}}"#));
                print!("{} ", read.map_or("refused", |x| x.size.map_or("missing", |size| size.label())));
            }
        }"##;
    let module = sandbox.ok(&["compile", "spec.toml"]);
    for (name, text) in [("Cargo.toml", &*manifest), ("main.rs", main), ("model.rs", &module)] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    user::pin_versions(&folder);
    let printed = Outcome::of(&mut user::cargo(&folder, &["run", "--quiet"])).expect(0).stdout;
    assert_eq!(printed, "12 12 14 missing refused ");
}
