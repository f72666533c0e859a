//! The macro and build scripts, in crates that Cargo really builds.

pub mod common;

use std::fs::{self, File};
use std::path::PathBuf;

use common::{Outcome, Sandbox, repository, user};

const FRUIT_SPEC: &str = "\
[data]
path = 'train.csv'
target = 'kind'
validation = 'prune.csv'

[[prune]]
method = 'reduced_error'
";
const FRUIT_ROWS: &str = "grams,kind\n8,cherry\n10,cherry\n150,apple\n170,apple\n";
const PRUNING_ROWS: &str = "grams,kind\n7,cherry\n11,cherry\n155,apple\n165,apple\n";
const BY_MACRO: &str = "treespec_macros::include_tree!(\"fruit.toml\");";
const BY_SCRIPT: &str = "include!(concat!(env!(\"OUT_DIR\"), \"/fruit.rs\"));";

/// A workspace whose one member, `app`, has the fruit spec.
struct Workspace {
    root: PathBuf,
    name: &'static str,
}

impl Workspace {
    fn new(name: &'static str, import: &str) -> Self {
        let workspace = Self { root: user::scratch(name), name };
        fs::create_dir_all(workspace.root.join("app/src")).unwrap();
        workspace.write("../Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['app']");
        user::pin_versions(&workspace.root);
        let (library, macros) = (user::library(), user::macros());
        let package = format!("package = {{ name = '{name}', edition = '2024' }}");
        let manifest =
            format!("{package}\n[dependencies]\n{macros}\n[build-dependencies]\n{library}");
        workspace.write("Cargo.toml", &manifest);
        workspace.write("fruit.toml", FRUIT_SPEC);
        workspace.write("train.csv", FRUIT_ROWS);
        workspace.write("prune.csv", PRUNING_ROWS);
        if import == BY_SCRIPT {
            workspace.build_script(&["fruit.toml"]);
        }
        let main = "use fruit::{Features, predict};
            fn main() { print!(\"{}\", predict(&Features { grams: 100.0 })) }";
        workspace.write("src/main.rs", &format!("{import}\n{main}"));
        workspace
    }

    fn build_script(&self, specs: &[&str]) {
        let calls: String =
            specs.iter().map(|spec| format!("treespec::build({spec:?})?;")).collect();
        self.write(
            "build.rs",
            &format!("fn main() -> Result<(), treespec::Error> {{ {calls} Ok(()) }}"),
        );
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.root.join("app").join(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join("app").join(file)).unwrap()
    }

    fn cargo(&self, command: &str) -> Outcome {
        Outcome::of(&mut user::cargo(&self.root, &[command]))
    }

    fn answer(&self) -> String {
        self.cargo("run").expect(0).stdout
    }

    fn rebuilds(&self, folder: &str) -> bool {
        let built = Outcome::of(&mut user::cargo(&self.root.join(folder), &["build"])).expect(0);
        built.stderr.contains(&format!("Compiling {}", self.name))
    }
}

fn each_input_retrains_and_nothing_else_does(workspace: &Workspace) {
    assert_eq!(workspace.answer(), "apple");
    workspace.write("notes.txt", "unrelated");
    assert!(!workspace.rebuilds("") && !workspace.rebuilds("app"));

    workspace.write("train.csv", &FRUIT_ROWS.replace("10,", "90,"));
    assert_eq!(workspace.answer(), "cherry", "the threshold moves to 120");
    workspace.write("prune.csv", "grams,kind\n8,apple\n9,apple\n160,apple\n");
    assert_eq!(workspace.answer(), "apple", "the split is pruned");
    workspace.write("fruit.toml", "data = { path = 'train.csv', target = 'kind' }");
    assert_eq!(workspace.answer(), "cherry", "the split is back");
}

#[test]
fn the_macro_tracks_its_inputs() {
    each_input_retrains_and_nothing_else_does(&Workspace::new("tracked-macro", BY_MACRO));
}

#[test]
fn a_build_script_tracks_its_inputs() {
    each_input_retrains_and_nothing_else_does(&Workspace::new("tracked-script", BY_SCRIPT));
}

#[test]
fn a_mistake_is_one_compile_error_that_shows_the_line() {
    let workspace = Workspace::new("mistake", BY_MACRO);
    workspace.write("src/main.rs", &workspace.read("src/main.rs").replace("fruit.", "other."));
    let spec = format!("{FRUIT_SPEC}[stop]\nmax_dept = 3\n[emit]\nname = 'fruit'");
    workspace.write("other.toml", &spec);
    let errors = workspace.cargo("build").expect(101).stderr;
    assert!(errors.contains("9 | max_dept = 3") && errors.contains("`max_depth`"), "{errors}");
    assert!(errors.contains("due to 1 previous error"), "{errors}");
}

#[test]
fn a_false_check_fails_every_build() {
    for (name, import) in [("check-macro", BY_MACRO), ("check-script", BY_SCRIPT)] {
        let workspace = Workspace::new(name, import);
        workspace.write("fruit.toml", &format!("{FRUIT_SPEC}[require]\nchecks = ['leaves < 2']\n"));
        for _trained_then_cached in 0..2 {
            let errors = workspace.cargo("build").expect(101).stderr;
            assert!(errors.contains("leaves is 2") && errors.contains("9 | checks"), "{errors}");
        }
    }
}

#[test]
fn warnings_reach_the_user_and_do_not_fail_a_strict_build() {
    for (name, import) in [("warning-macro", BY_MACRO), ("warning-script", BY_SCRIPT)] {
        let workspace = Workspace::new(name, import);
        workspace.write("prune.csv", &format!("{PRUNING_ROWS}75,kiwi\n"));
        for edit in ["first", "second"] {
            workspace.write(
                "src/main.rs",
                &format!("#![deny(warnings)]\n{import}\nfn main() {{}} // {edit}"),
            );
            let messages = workspace.cargo("build").expect(0).stderr;
            assert!(messages.contains("warning") && messages.contains("kiwi"), "{messages}");
        }
    }
}

#[test]
fn a_library_holds_none_of_its_data_and_its_doc_tests_find_the_spec() {
    let workspace = Workspace::new("private", BY_MACRO);
    workspace.write("train.csv", &format!("{FRUIT_ROWS}160.31415926,apple\n"));
    workspace.write("src/lib.rs", &format!("//! ```\n//! {BY_MACRO}\n//! ```\n{BY_MACRO}"));
    let doc_tests = Outcome::of(&mut user::cargo(&workspace.root, &["test", "--doc"])).expect(0);
    assert!(doc_tests.stdout.contains("1 passed"), "{}", doc_tests.stdout);

    workspace.cargo("build").expect(0);
    let library = fs::read(user::target().join("debug/libprivate.rlib")).unwrap();
    let holds = |text: &str| library.windows(text.len()).any(|bytes| bytes == text.as_bytes());
    assert!(holds("cherry") && !holds("160.31415926"));
}

#[test]
fn two_specs_cannot_write_one_file() {
    let workspace = Workspace::new("clash", BY_SCRIPT);
    workspace.write("fruit.old.toml", FRUIT_SPEC);
    workspace.build_script(&["fruit.toml", "fruit.old.toml"]);
    assert!(workspace.cargo("build").expect(101).stderr.contains("name the same module"));
}

#[test]
fn the_macro_a_build_script_and_the_command_give_the_same_module() {
    let workspace = Workspace::new("same", BY_SCRIPT);
    let spec = repository("specs/penguins_derive.toml").display().to_string();
    let sandbox = Sandbox::empty();
    let body = sandbox.ok(&["compile", &spec]);
    sandbox.ok(&["train", &spec, "-o", "model.tree.json"]);
    workspace.build_script(&[&spec]);
    workspace.write("src/by_command.rs", &body);
    workspace.write("model.tree.json", &sandbox.read("model.tree.json"));
    let main = r#"
        mod by_command;
        mod by_macro { treespec_macros::include_tree!(SPEC); }
        mod by_model { treespec_macros::include_tree!("model.tree.json"); }
        mod by_script { include!(concat!(env!("OUT_DIR"), "/penguins_derive.rs")); }
        fn main() {
            assert_eq!(by_macro::penguins_derive::MODEL_ID, by_command::MODEL_ID);
            assert_eq!(by_model::penguins_derive::MODEL_ID, by_command::MODEL_ID);
            assert_eq!(by_script::penguins_derive::MODEL_ID, by_command::MODEL_ID);
            print!("{}", include_str!(concat!(env!("OUT_DIR"), "/penguins_derive.rs")));
        }"#;
    workspace.write("src/main.rs", &main.replace("SPEC", &format!("{spec:?}")));
    let by_script = workspace.answer();
    assert_eq!(by_script, treespec::expand(spec.as_ref(), &|_| {}).unwrap().source);

    let items =
        |source: &str| source[source.find("pub struct").unwrap()..].replace([' ', '\n'], "");
    assert_eq!(items(&by_script), items(&body) + "}");
}

#[test]
fn every_shipped_spec_compiles_without_a_warning() {
    let workspace = Workspace::new("shipped", BY_MACRO);
    let specs = fs::read_dir(repository("specs")).unwrap().map(|entry| entry.unwrap().path());
    let mut main = String::from("#![deny(warnings)]\nfn main() {}\n");
    let sandbox = Sandbox::empty();
    for (number, spec) in specs.filter(|path| path.extension() == Some("toml".as_ref())).enumerate()
    {
        let compiled = sandbox.run(&["compile", spec.to_str().unwrap()]).expect(0);
        assert_eq!(compiled.stderr, "", "{}", spec.display());
        workspace.write(&format!("src/model_{number}.rs"), &compiled.stdout);
        main += &format!("mod model_{number};\n");
    }
    assert!(main.contains("model_8"));
    workspace.write("src/main.rs", &main);
    workspace.cargo("build").expect(0);
}

#[test]
fn the_examples_run() {
    let examples = repository("examples");
    user::pin_versions(&examples);
    let cargo = |command, package| user::cargo(&examples, &[command, "--package", package]);
    let stdout = |command: &mut _| Outcome::of(command).expect(0).stdout;

    assert!(stdout(&mut cargo("run", "example-macro")).starts_with("Chinstrap, because "));
    assert_eq!(stdout(&mut cargo("run", "example-build-script")), "Chinstrap and Gentoo\n");
    assert!(stdout(&mut cargo("test", "example-firmware")).contains("1 passed"));

    assert!(stdout(&mut cargo("test", "example-chooser")).contains("1 passed"));

    let applications = File::open(examples.join("service/applications.jsonl")).unwrap();
    let replies = stdout(cargo("run", "example-service").stdin(applications));
    let replies: Vec<serde_json::Value> =
        replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([&replies[0]["approved"], &replies[1]["approved"]], [true, false]);
    assert!(replies[1]["reasons"].to_string().contains("debt"), "{}", replies[1]);
    assert!(replies[2]["error"].to_string().contains("salary"), "{}", replies[2]);
}

#[test]
fn the_cache_is_in_the_target_folder_of_the_running_build() {
    let workspace = Workspace::new("cached", BY_MACRO);
    workspace.write("train.csv", &format!("{FRUIT_ROWS}161,apple\n"));
    workspace.write("fruit.toml", &format!("{FRUIT_SPEC}# A spec that is cached nowhere else."));
    workspace.cargo("build").expect(0);
    let entries = fs::read_dir(user::target().join("debug/deps/treespec-cache/models")).unwrap();
    let mut texts = entries.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    assert!(texts.any(|text| text.contains("cached nowhere else")));
}

#[test]
fn data_outside_the_crate_gets_a_warning() {
    for (name, import) in [("outside-macro", BY_MACRO), ("outside-script", BY_SCRIPT)] {
        let workspace = Workspace::new(name, import);
        workspace.write("../rows.csv", FRUIT_ROWS);
        workspace.write("fruit.toml", "data = { path = '../rows.csv', target = 'kind' }");
        let messages = workspace.cargo("build").expect(0).stderr;
        assert!(
            messages.contains("outside the crate") && messages.contains("rows.csv"),
            "{messages}"
        );
    }
}
