//! Data that would give a misleading score is split so that it cannot, or is refused.

use super::*;

/// A number below `below` that looks random, and is the same for the same arguments.
fn noise(row: usize, column: usize, below: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(format!("{row},{column}").as_bytes()) % below
}

/// Rows of three numbers and a class that has nothing to do with them.
fn random_rows(rows: impl IntoIterator<Item = usize>, values: u64) -> String {
    let line = |row| {
        let [a, b, c] = [0, 1, 2].map(|column| noise(row, column, values));
        format!("{a},{b},{c},k{}\n", noise(row, 3, 2))
    };
    "a,b,c,y\n".to_owned() + &rows.into_iter().map(line).collect::<String>()
}

#[test]
fn copies_of_a_row_are_never_on_both_sides_of_a_hold_out() {
    for copied in [300, 100] {
        let file = random_rows((0..300).chain(0..copied).chain(0..copied), 50);
        assert_mentions(&understood(&file, ""), &["which stay with them: 300"]);
        let report = sandbox(&file, "test = 0.3").json(&["train", "spec.toml", "--json"]);
        let accuracy = report["metrics"]["test"]["accuracy"].as_f64().unwrap();
        assert!(accuracy < 0.65, "{accuracy}");
    }
}

#[test]
fn rows_that_match_by_chance_are_no_copies() {
    let indicators = |row| {
        let one_hot = |column| (0..4).map(move |level| u8::from(noise(row, column, 4) == level));
        let cells: String = (0..3).flat_map(one_hot).map(|cell| format!("{cell},")).collect();
        format!("{cells}k{}\n", noise(row, 0, 2))
    };
    // Votes that mostly follow a party make equal rows far likelier than independent ones would.
    let votes = |row| {
        let vote = |column| noise(row, 0, 2) ^ u64::from(noise(row, column, 8) == 0);
        (1..=12).map(|column| format!("{},", vote(column))).collect::<String>()
            + &format!("k{}\n", noise(row, 0, 2))
    };
    let header = "a,b,c,d,e,f,g,h,i,j,k,l,y\n".to_owned();
    let files = [
        random_rows(0..300, 3),
        random_rows(0..300, 12),
        header.clone() + &(0..300).map(indicators).collect::<String>(),
        header + &(0..300).map(votes).collect::<String>(),
    ];
    for (case, file) in files.iter().enumerate() {
        assert!(!understood(file, "").contains("copies"), "case {case}");
    }
}

#[test]
fn held_out_files_may_not_repeat_the_rows_that_are_fitted() {
    let check = |values, test: std::ops::Range<usize>, keys: &str| {
        let keys = format!("target = 'y'\n{keys}\n[[prune]]\nmethod = 'reduced_error'");
        let sandbox = Sandbox::new(random_rows(0..200, values), &keys);
        sandbox.write("test.csv", random_rows(test, values));
        sandbox.run(&["check", "spec.toml"]).stderr
    };
    assert_mentions(
        &check(50, 0..50, "test = 'test.csv'"),
        &["spec.toml:4", "copies of training rows"],
    );
    assert_mentions(&check(50, 0..50, "validation = 'test.csv'"), &["copies of training rows"]);
    assert_mentions(&check(2, 0..1, "test = './data.csv'"), &["is the training file"]);
    let both = "test = 'test.csv'\nvalidation = 'test.csv'";
    assert_mentions(&check(50, 200..250, both), &["test file is the validation file"]);
    assert_eq!(check(50, 160..210, "test = 'test.csv'"), "");
    // With sixteen possible rows, every new row has an equal.
    assert_eq!(check(2, 200..300, "test = 'test.csv'"), "");
}

#[test]
fn a_row_counter_is_known_by_its_values_in_any_order() {
    let file = |number: fn(usize) -> usize| {
        let rows = (0..60).map(|row| format!("{},{},k{}\n", number(row), row % 3, row / 30));
        "No,x,y\n".to_owned() + &rows.collect::<String>()
    };
    let counters: [fn(usize) -> usize; 3] =
        [|row| row + 1, |row| 500 + row * 7 % 60, |row| row * 3 / 2];
    for counter in counters {
        assert_mentions(&refusal(file(counter), ""), &["row number", "ignore = [\"No\"]"]);
        assert_mentions(&understood(file(counter), "columns.No = 'number'"), &["No number"]);
        assert_mentions(&understood(file(counter), "ignore = ['x']"), &["No number"]);
    }
    assert_mentions(&understood(file(|row| row * row), ""), &["No number"]);
}

#[test]
fn an_id_with_a_few_rows_each_needs_group() {
    let file = |rows_each: usize| {
        let rows =
            (0..60).map(|row| format!("{},{},k{}\n", 100 + row / rows_each, row % 7, row % 2));
        "patient_id,x,y\n".to_owned() + &rows.collect::<String>()
    };
    assert_mentions(&refusal(file(3), ""), &["group = \"patient_id\""]);
    assert_mentions(&understood(file(3), "group = 'patient_id'"), &["Groups: 20"]);
    assert_mentions(&understood(file(5), ""), &["patient_id number"]);
    let init = sandbox(file(3), "").ok(&["init", "data.csv", "--target", "y"]);
    assert_mentions(&init, &["group = \"patient_id\""]);
}

#[test]
fn groups_that_differ_in_case_stay_apart() {
    let file = "g,x,y\nab,1,a\nAb,2,b\nAB,3,a\nab,4,b\n";
    assert_mentions(&understood(file, "group = 'g'"), &["Groups: 3"]);
}

#[test]
fn a_year_of_two_digits_needs_a_format() {
    let file = "day,x,y\n21-01-30,1,a\n21-02-01,2,b\n22-01-02,3,a\n22-01-03,4,b\n";
    assert_mentions(&refusal(file, "time = 'day'"), &["data.csv:2", "time_format"]);
    let spans =
        |format| understood(file, &format!("time = 'day'\ntime_format = '{format}'\ntest = 0.5"));
    let expected = ["training: 2021-01-30 to 2021-02-01", "testing: 2022-01-02 to 2022-01-03"];
    assert_mentions(&spans("%y-%m-%d"), &expected);
    assert_mentions(&spans("%d-%m-%y"), &["testing: 2003-01-22 to 2030-01-21"]);
    assert_mentions(&refusal(file, "time = 'day'\ntime_format = '%d/%m/%y'"), &["data.csv:2"]);
    assert_mentions(&refusal(file, "time_format = '%y'"), &["without `time`"]);
}

#[test]
fn rows_that_nearly_all_share_a_time_or_a_group_are_refused() {
    let file = |tied: usize| {
        let rows =
            (0..100).map(|row| format!("{},{},k{}\n", row.min(100 - tied), row % 7, row % 2));
        "t,x,y\n".to_owned() + &rows.collect::<String>()
    };
    assert_mentions(&refusal(file(98), "time = 't'"), &["98 of the 100 rows have the same time"]);
    assert_mentions(
        &refusal(file(85), "time = 't'\ntest = 0.2"),
        &["trains on 15 rows and tests on 85"],
    );
    assert_mentions(&refusal(file(98), "group = 't'\ntest = 0.2"), &["same group"]);
    assert_mentions(&understood(file(30), "time = 't'\ntest = 0.2"), &["70 for training"]);
}

#[test]
fn the_order_of_the_rows_changes_no_byte_of_the_code() {
    let line = |row| {
        let [x, w, y] = [0, 1, 2].map(|column| noise(row, column, 1000) as f64 / 7.0);
        format!("{},v{},{},{}\n", x.round(), noise(row, 3, 40), w + 1.0, x + y)
    };
    let lines: Vec<_> = (0..200).chain(0..20).map(line).collect();
    for keys in ["", "[ensemble]\nmethod = 'gradient_boosting'\ntrees = 5"] {
        let code = |lines: String| {
            let keys = format!("target = 'y'\nweight = 'w'\ntest = 0.2\n{keys}");
            Sandbox::new(format!("x,c,w,y\n{lines}"), &keys).ok(&["compile", "spec.toml"])
        };
        assert!(code(lines.concat()) == code(lines.iter().rev().cloned().collect()), "{keys}");
    }
}
