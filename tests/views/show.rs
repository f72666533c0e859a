use std::fs;

use insta::assert_snapshot;

use crate::common::{Sandbox, repository};
use crate::{awkward_text, penguins, table};

const FORMATS: [&str; 5] = ["text", "rules", "table", "dot", "svg"];
const UNPRUNED: &str = "[[prune]]\nmethod = 'none'";

fn show(sandbox: &Sandbox, format: &str, more: &[&str]) -> String {
    sandbox.ok(&[&["show", "spec.toml", "--format", format], more].concat())
}

#[test]
fn each_form_of_one_tree() {
    let sandbox = penguins(&format!("[stop]\nmax_leaves = 5\n{UNPRUNED}"));
    let forms = FORMATS[..4].iter().map(|format| show(&sandbox, format, &[]));
    let folded = FORMATS[..3].iter().map(|format| show(&sandbox, format, &["--depth", "1"]));
    assert_snapshot!(forms.chain(folded).collect::<Vec<_>>().join("\n"));
}

#[test]
fn each_kind_of_tree_says_what_a_reader_must_know() {
    let kinds = [
        "[model]\nalgorithm = 'c45'",
        "[model]\nmissing = 'surrogate'",
        "[model]\nalgorithm = 'chaid'",
        "[model]\ncost = { Chinstrap = { Adelie = 9 } }",
        "features = ['ratio']\n[data.derive]\nratio = 'bill_length_mm / bill_depth_mm'",
        "[ensemble]\nmethod = 'random_forest'\ntrees = 2",
        "[ensemble]\nmethod = 'adaboost'\ntrees = 2",
        "[ensemble]\nmethod = 'gradient_boosting'\ntrees = 2",
    ];
    let shown = kinds.map(|kind| {
        let tree = if kind.contains("ensemble") { "1" } else { "0" };
        format!("{kind}\n{}", show(&penguins(kind), "text", &["--depth", "1", "--tree", tree]))
    });
    assert_snapshot!(shown.join("\n"));
}

/// Whether a row meets a printed condition on a number, read as a person would read it.
fn meets(condition: &str, cell: impl Fn(&str) -> f64) -> bool {
    let condition = condition.trim_matches(['(', ')']);
    let known = condition.strip_suffix(" or missing");
    let words: Vec<_> = known.unwrap_or(condition).split(' ').collect();
    let value = |word: &str| word.parse().unwrap_or_else(|_| cell(word));
    if words.iter().step_by(2).any(|word| value(word).is_nan()) {
        return known.is_some();
    }
    words.windows(3).step_by(2).all(|comparison| match *comparison {
        [a, "<", b] => value(a) < value(b),
        [a, "<=", b] => value(a) <= value(b),
        [a, ">", b] => value(a) > value(b),
        _ => panic!("cannot read `{condition}`"),
    })
}

#[test]
fn exactly_one_rule_takes_each_row_and_answers_as_the_model_does() {
    let rows = (0..80).map(|i| {
        format!("{},{},c{}\n", f64::from(i % 9) / 7.0, f64::from(i % 11) * 1e-9, i * i % 7)
    });
    let sandbox = Sandbox::new(
        format!("a,b,y\n{}", rows.collect::<String>()),
        &format!("target = 'y'\n{UNPRUNED}"),
    );
    let printed = show(&sandbox, "rules", &[]);
    let rules: Vec<_> =
        printed.lines().map(|rule| rule[3..].split_once(" then y = ").unwrap()).collect();

    let words = rules.iter().flat_map(|(premise, _)| premise.split([' ', '(', ')']));
    let thresholds = words.filter_map(|word| word.parse::<f64>().ok());
    let mut probes: Vec<_> = thresholds.flat_map(|at| [at.next_down(), at, at.next_up()]).collect();
    probes.sort_by(f64::total_cmp);
    probes.dedup();
    probes.push(f64::NAN);
    let rows: Vec<_> = probes.iter().flat_map(|&a| probes.iter().map(move |&b| (a, b))).collect();
    let csv: String = rows.iter().map(|(a, b)| format!("{a:e},{b:e}\n")).collect();
    sandbox.write("rows.csv", format!("a,b\n{csv}"));

    let (_, predictions) = table(&sandbox.ok(&["predict", "spec.toml", "rows.csv"]));
    assert!(rules.len() > 20 && predictions.len() == rows.len());
    for ((a, b), prediction) in rows.into_iter().zip(predictions) {
        let cell = |name: &str| if name == "a" { a } else { b };
        let met =
            rules.iter().filter(|(premise, _)| premise.split(" and ").all(|c| meets(c, cell)));
        assert_eq!(met.map(|(_, answer)| &answer[..2]).collect::<Vec<_>>(), prediction, "{a}, {b}");
    }
}

#[test]
fn output_grows_with_the_nodes_and_not_with_their_depth() {
    let rows: String = (1..=1500).map(|x| format!("{x},c{}\n", x % 2)).collect();
    let sandbox = Sandbox::new(format!("x,y\n{rows}"), &format!("target = 'y'\n{UNPRUNED}"));
    sandbox.write_chain("deep.tree.json", 1499);
    for format in FORMATS {
        let shown = sandbox.ok(&["show", "deep.tree.json", "--format", format]);
        assert!((1500..3000 * 1000).contains(&shown.len()), "{format}: {}", shown.len());
    }
}

/// Sixty labels of ten rows each, half of them of each class.
fn wide_category() -> Sandbox {
    let rows = (0..600).map(|row| format!("a rather long job title {},c{}\n", row % 60, row % 2));
    let spec = format!("target = 'y'\n{UNPRUNED}");
    Sandbox::new(format!("job,y\n{}", rows.collect::<String>()), &spec)
}

#[test]
fn a_wide_set_of_labels_is_shortened_unless_all_is_asked_for() {
    let sandbox = wide_category();
    for format in FORMATS {
        let shown = show(&sandbox, format, &[]);
        assert!(shown.contains("… 29") && shown.matches("rather").count() <= 4, "{shown}");
    }
    assert_eq!(show(&sandbox, "rules", &["--all"]).matches("rather").count(), 60);
}

#[test]
fn no_line_passes_the_width_of_the_terminal() {
    let deep = penguins(UNPRUNED);
    let surrogates = penguins("[model]\nmissing = 'surrogate'");
    for sandbox in [deep, surrogates, wide_category()] {
        let shows = FORMATS[..3].iter().map(|format| vec!["show", "spec.toml", "--format", format]);
        let others = [vec!["train", "spec.toml"], vec!["diff", "spec.toml", "spec.toml"]];
        for args in shows.chain(others) {
            let output = sandbox.command(&args).env("COLUMNS", "64").output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            let widest = text.lines().map(|line| line.chars().count()).max().unwrap();
            assert!(widest <= 64, "{text}");
        }
    }
}

#[test]
fn an_imported_tree_shows_no_statistic_that_its_file_lacks() {
    let model = repository("tests/imports/onnx_tree/model.onnx");
    let sandbox = Sandbox::empty();
    let show =
        |format| sandbox.ok(&["show", model.to_str().unwrap(), "--format", format, "--depth", "1"]);
    assert!(show("rules").starts_with("if f0 <= 0.005 then target = …  (in place of 2 leaves)"));
    for shown in FORMATS.map(show) {
        assert!(
            !["0 rows", "0.0%", "NaN"].iter().any(|invented| shown.contains(invented)),
            "{shown}"
        );
    }
}

#[test]
fn users_text_stays_text() {
    let sandbox = awkward_text();
    for format in FORMATS {
        let mut command = sandbox.command(&["show", "spec.toml", "--format", format]);
        let coloured =
            String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stdout).unwrap();
        assert!(coloured.contains("[2J") && !coloured.contains("\u{1b}[2J"), "{format}");
    }
    let svg = show(&sandbox, "svg", &[]);
    assert!(!["<script", "<b>", "<i>", "<u>", "]]>"].iter().any(|markup| svg.contains(markup)));
    assert!(show(&sandbox, "dot", &[]).contains(r"&amp;amp; \\N"));
}

#[test]
fn a_file_gets_the_format_of_its_name_and_no_colours() {
    let sandbox = penguins("");
    for (file, format) in [("tree.SVG", "svg"), ("tree.gv", "dot"), ("tree.txt", "text")] {
        let mut command = sandbox.command(&["show", "spec.toml", "-o", file]);
        assert!(command.env("CLICOLOR_FORCE", "1").status().unwrap().success());
        assert_eq!(sandbox.read(file), show(&sandbox, format, &[]));
    }
    assert!(sandbox.fails(&["show", "spec.toml", "-o", "data.csv"]).contains("is an input"));
    assert!(sandbox.fails(&["show", "spec.toml", "--tree", "1"]).contains("not an ensemble"));
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let spec = repository("specs/penguins.toml");
    let drawn = Sandbox::empty().ok(&["show", spec.to_str().unwrap(), "--format", "svg"]);
    let kept = fs::read_to_string(repository("docs/penguins.svg")).unwrap();
    assert!(
        kept.lines().eq(drawn.lines()),
        "run `treespec show specs/penguins.toml -o docs/penguins.svg`"
    );
}
