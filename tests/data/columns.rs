//! Types, missing values, labels, weights, filters and formulas.

use super::*;

#[test]
fn a_dirty_cell_never_turns_numbers_into_a_category() {
    for dirt in ["\"12,5x\"", "#DIV/0!", "3 kg", "\"1,234\"", "inf", "1e999", "2024-01-31"] {
        let cells = (0..10_000).map(|row| row.to_string()).chain([dirt.to_owned()]);
        let error = refusal(column(cells), "");
        assert_mentions(&error, &["data.csv:10002", "column `x`", dirt.trim_matches('"'), "help"]);
    }
    let units = CLEAN.replacen('\n', "\n,kg,mm,\n", 1);
    assert_mentions(&refusal(units, ""), &["data.csv:2", "`kg`", "`mm`", "row of units"]);
    assert_mentions(
        &refusal(column((1..9).map(|n| format!("{n}.50 kg"))), ""),
        &["without its unit"],
    );
    let sparse = (0..100).map(|row| if row % 4 == 0 { row.to_string() } else { "-".into() });
    assert_mentions(&refusal(column(sparse.clone()), ""), &["missing = [\"\", \"-\"]"]);
    assert_mentions(&understood(column(sparse), "missing = [\"-\"]"), &["x number 0 to 96 75"]);
}

#[test]
fn ranges_ordinals_and_months_are_categories() {
    for labels in [
        ["10-14", "15-19", "5-9", "0-4"],
        ["1st", "2nd", "3rd", "4th"],
        ["jan", "may", "june", "july"],
    ] {
        assert_mentions(&understood(column(labels), ""), &["x category"]);
    }
}

#[test]
fn numbers_at_the_top_of_a_column_of_text_keep_their_spelling() {
    let cells = std::iter::repeat_n("007", 25_000).chain(std::iter::repeat_n("b", 25_001));
    assert_mentions(&understood(column(cells), ""), &["x category 007, b"]);
}

#[test]
fn dates_are_refused_as_features_but_can_order_the_rows() {
    let file = |dates: [&str; 4]| {
        "day,x,y\n".to_owned()
            + &dates.iter().zip(1..).map(|(day, x)| format!("{day},{x},a\n")).collect::<String>()
    };
    for dates in [
        ["2024-02-01", "2023-12-31", "2024-01-15", "2024-02-01"],
        ["01/02/2024", "31/12/2023", "15/01/2024", "01/02/2024"],
        ["2/1/2024", "12/31/2023", "1/15/2024", "Feb 1 2024"],
    ] {
        assert_mentions(&refusal(file(dates), ""), &["data.csv:2", "dates", "ignore = [\"day\"]"]);
        assert_mentions(
            &understood(file(dates), "time = \"day\"\ntest = 0.4"),
            &["x number 2 to 3"],
        );
    }
    let ambiguous = file(["01/02/2024", "02/01/2024", "03/01/2024", "04/01/2024"]);
    assert_mentions(&refusal(ambiguous, "time = \"day\""), &["the day or the month first"]);
}

#[test]
fn an_id_is_not_learnt_from_unless_the_spec_names_it() {
    for name in ["id", "bird_id", "PassengerId", "index", "Unnamed: 0", ""] {
        let rows: String =
            (0..30).map(|row| format!("{row},{},c{}\n", row % 3, row / 15)).collect();
        let (file, ignore) = (format!("{name},x,y\n{rows}"), format!("ignore = [\"{name}\"]"));
        assert_mentions(&refusal(&file, ""), &[&ignore]);
        assert!(!understood(&file, &ignore).contains("0 to 29"));
        assert_mentions(&understood(&file, &format!("features = [\"{name}\"]")), &["0 to 29"]);
    }
    let names = column((0..30).map(|row| format!("bird {row}")));
    assert_mentions(&refusal(&names, ""), &["nearly every row", "ignore = [\"x\"]"]);
    assert_mentions(&understood(&names, "columns.x = \"category\""), &["30 labels"]);
    assert_mentions(&understood(column([7, 8, 7, 8]).replace("x,", "shop_id,"), ""), &["7 to 8"]);
}

#[test]
fn labels_that_are_nearly_equal_must_be_declared() {
    let file = column(["male", "Male", "male.", "ｍａｌｅ", "male"]);
    assert_mentions(
        &refusal(&file, ""),
        &["`male`, `Male`, `male.`, `ｍａｌｅ`", "[data.columns]"],
    );
    assert_mentions(
        &understood(&file, "columns.x = \"category\""),
        &["Male, male, male., ｍａｌｅ"],
    );
}

#[test]
fn na_beside_empty_cells_is_a_label() {
    let file = column(["NA", "EU", "", "NA"]);
    let outcome = sandbox(&file, "").run(&["check", "spec.toml"]).expect(0);
    assert_mentions(&outcome.stderr, &["warning", "both empty cells and `NA`"]);
    assert_mentions(&understood(&file, ""), &["x category EU, NA 1"]);
    assert_mentions(&understood(&file, "missing = [\"\", \"NA\"]"), &["x category EU 3"]);
    assert_mentions(&understood(column(["NA", "EU"]), ""), &["x category EU 1"]);
    assert_mentions(
        &understood(column(["NA", "EU"]), "columns.x.labels = [\"NA\", \"EU\"]"),
        &["NA, EU 0"],
    );
    assert_mentions(
        &understood(column(["-999.0", "1", "2"]), "missing = [\"-999\"]"),
        &["1 to 2 1"],
    );
}

#[test]
fn declared_types_are_enforced() {
    let file = "n,flag,grade,zip,y\n-3,yes,low,10,a\n200,FALSE,high,9,b\n";
    let keys = "[data.columns]\n\"*\" = \"i16\"\nflag = \"bool\"\ngrade = [\"low\", \"mid\", \"high\"]\nzip = \"category\"";
    let types = ["n i16 -3 to 200", "flag bool 1 true", "low < mid < high", "zip category 9, 10"];
    assert_mentions(&understood(file, keys), &types);
    for (cell, keys, expected) in [
        ("256", "columns.x = \"u8\"", "from 0 to 255"),
        ("1.5", "columns.x = \"i32\"", "does not fit `i32`"),
        ("", "columns.x = \"u8\"", "has a missing value on line 3"),
        ("9007199254740993", "columns.x = \"i64\"", "cannot hold exactly"),
        ("16777217", "columns.x = \"u32\"\nfloat = \"f32\"", "cannot hold exactly"),
        ("1e300", "float = \"f32\"", "too large for `f32`"),
        ("maybe", "columns.x = \"bool\"", "not true or false"),
        ("2", "columns.x = [\"0\", \"1\"]", "not one of the labels"),
    ] {
        assert_mentions(&refusal(column(["1", cell]), keys), &["data.csv:3", expected]);
    }
}

#[test]
fn f32_rounds_before_training() {
    let leaves = |keys| {
        sandbox(column([16_777_216, 16_777_217]), keys).json(&["train", "spec.toml", "--json"])["leaves"].clone()
    };
    assert_eq!([leaves(""), leaves("float = \"f32\"")], [2, 1]);
}

#[test]
fn a_target_of_few_whole_numbers_needs_a_task_and_keeps_its_spelling() {
    let file = "x,y\n1,3\n2,10\n3,-1\n4,007\n";
    assert_mentions(&refusal(file, ""), &["spec.toml:3", "task = "]);
    for keys in
        ["task = \"classification\"", "columns.y = \"category\"", "[model]\ncriterion = \"gini\""]
    {
        let printed = sandbox(file, keys).ok(&["predict", "spec.toml", "data.csv", "--proba"]);
        assert!(
            printed.starts_with("prediction,proba_-1,proba_3,proba_007,proba_10\n3,0,1,0,0\n10,")
        );
    }
    assert_mentions(&understood(file, "task = \"regression\""), &["-1 to 10"]);
    assert_mentions(&refusal(CLEAN, "task = \"regression\""), &["spec.toml:4", "holds labels"]);
    let measured: String = (0..30).map(|row| format!("1,{row}.5\n")).collect();
    assert_mentions(
        &refusal(format!("x,y\n{measured}"), "task = \"classification\""),
        &["measurements"],
    );
}

#[test]
fn a_frequency_counts_as_copies() {
    let predict = |rows: &str| {
        let sandbox = sandbox(format!("x,w,y\n{rows}"), "frequency = \"w\"");
        sandbox.write("rows.csv", "x\np\nq\nr\n");
        sandbox.ok(&["predict", "spec.toml", "rows.csv", "--proba"])
    };
    let copies = predict("p,1,a\np,1,a\np,1,a\np,1,b\nq,1,b\n");
    assert_mentions(&copies, &["a,0.75,0.25\nb,0,1\n"]);
    assert_eq!(predict("p,3,a\np,1,b\nq,1,b\nr,0,c\n"), copies);
    for (weight, problem) in [("-1", "negative"), ("", "missing value")] {
        assert_mentions(
            &refusal(format!("x,w,y\n1,1,a\n2,{weight},b\n"), "weight = \"w\""),
            &["data.csv:3", problem],
        );
    }
}

#[test]
fn dropped_rows_are_counted_and_leave_no_label_behind() {
    let file = "c,x,w,y\np,1,1,a\nq,2,1,\nr,3,0,b\ns,oops,1,b\nt,5,1,b\n";
    let printed = understood(file, "weight = \"w\"\nfilter = \"c != 's'\"");
    assert_mentions(
        &printed,
        &["1 by `filter`, 1 without a target, 1 with weight 0", "c category p, t"],
    );
}

#[test]
fn a_filter_can_read_formulas_and_applies_to_a_test_file() {
    let keys = "test = \"test.csv\"\nfeatures = [\"colour\"]\nfilter = \"density < 0.12 and colour != 'red'\"\nderive.density = \"mass / size\"";
    let sandbox = sandbox(CLEAN, keys);
    sandbox.write("test.csv", "y,size,mass,colour\na,100,1,blue\nb,1,1,blue\n");
    let printed = sandbox.ok(&["check", "spec.toml"]);
    assert_mentions(
        &printed,
        &["2 for training, 1 for testing", "not split on", "number, derived"],
    );
}

#[test]
fn a_column_plays_one_part() {
    for (keys, expected) in [
        ("features = [\"y\"]", "`y` is the target"),
        ("derive.leak = \"y == 'a'\"", "`y` is the target"),
        ("derive.mass = \"size\"", "already a column"),
        ("features = [\"mass\", \"MASS\"]", "named twice"),
        ("features = [\"mass\"]\nignore = [\"size\"]", "cannot both"),
        ("group = \"colour\"\ntime = \"size\"", "cannot be used with"),
        ("weight = \"masss\"", "did you mean `mass`"),
    ] {
        assert_mentions(&refusal(CLEAN, keys), &["spec.toml:", expected]);
    }
}

#[test]
fn a_few_whole_numbers_beside_a_common_word_are_a_category() {
    let counts = ["2", "4", "more"].repeat(4);
    assert_mentions(&understood(column(&counts), ""), &["x category 2, 4, more"]);
    let init = sandbox(column(&counts), "").ok(&["init", "data.csv", "--target", "y"]);
    assert_mentions(&init, &["x = { labels = [\"2\", \"4\", \"more\"] }"]);
    assert_mentions(&refusal(column(["2", "4", "2", "4", "4x"]), ""), &["`4x`"]);
}

#[test]
fn a_dotted_name_and_a_backslash_in_a_path_get_a_hint() {
    let dotted = refusal("Sepal.Length,y\n1,a\n", "[data.columns]\nSepal.Length = 'number'");
    assert_mentions(&dotted, &["`\"Sepal.Length\" = …`"]);
    assert_mentions(
        &refusal(CLEAN, "test = \"data\\test.csv\""),
        &["`data\\test.csv`", "backslash"],
    );
}
