//! `treespec compile`, and the `[emit]` keys, as a user meets them.

pub mod common;

use std::process::Command;

use common::{Outcome, Sandbox, repository};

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
    sandbox.write("lib.rs", format!("#![no_std]\npub mod model;\n{entry}"));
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
