//! What `check` and `init` print.

use super::*;

#[test]
fn check_shows_what_was_understood() {
    let keys = "target = \"species\"\ntest = 0.2\nfilter = \"body_mass_g > 3000\"\nderive.bill_ratio = \"bill_length_mm / bill_depth_mm\"";
    insta::assert_snapshot!(Sandbox::with_dataset("penguins", keys).ok(&["check", "spec.toml"]));
}

#[test]
fn init_writes_a_spec_that_compiles_whatever_the_columns() {
    let row = |row: usize| {
        let (day, ticket) = (row % 28 + 1, if row == 7 { "A/5".into() } else { row.to_string() });
        let label = ["\"say \"\"hi\"\"\"", "back\\slash"][row % 2];
        format!("{row},bird {row},2024-01-{day:02},{ticket},,{}.5,{label},{}\n", row % 9, row % 2)
    };
    let sandbox = Sandbox::empty();
    sandbox.write(
        "data/birds.csv",
        "id,name,seen,ticket,notes,mass (g),call,ringed\n".to_owned()
            + &(0..60).map(row).collect::<String>(),
    );
    sandbox.write("specs/.keep", "");
    let init = ["init", "data/birds.csv", "--target", "ringed", "-o", "specs/birds.toml"];
    assert_mentions(&sandbox.run(&init).expect(0).stderr, &["warning", "`A/5`", "birds.csv:9"]);
    insta::assert_snapshot!(sandbox.read("specs/birds.toml"));
    let compiled = sandbox.run(&["compile", "specs/birds.toml"]).expect(0);
    assert_mentions(&compiled.stdout, &["pub mass_g: f64"]);
    assert_eq!(compiled.stderr, "");
    assert_mentions(&sandbox.fails(&init), &["already exists"]);
}

#[test]
fn init_pins_columns_and_labels() {
    let sandbox = sandbox(CLEAN, "");
    sandbox.write("spec.toml", sandbox.ok(&["init", "data.csv", "--target", "Y"]));
    let before = sandbox.ok(&["check", "spec.toml"]);
    sandbox.write("data.csv", CLEAN.replace('\n', ",more\n"));
    assert_eq!(sandbox.ok(&["check", "spec.toml"]), before);
    sandbox.write("data.csv", CLEAN.replace("red,0.5", "rde,0.5"));
    assert_mentions(&sandbox.fails(&["check", "spec.toml"]), &["data.csv:6", "did you mean `red`"]);
}
