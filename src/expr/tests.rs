use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::support::error::Source;

const MISSING: f64 = f64::NAN;

/// The value on a row of `x`, `y`, `odd name`, `size`, `from`, `to`, `day` and `flag`.
fn evaluate(text: &str, float: Float, row: &[f64]) -> Result<f64> {
    Ok(term(text, Place::Nowhere, float)?.value(float, &|column| row[column]))
}

fn term(text: &str, place: Place, float: Float) -> Result<Term> {
    let labels = |labels: &[&str]| labels.iter().map(|&it| it.to_owned()).collect::<Vec<_>>();
    let sizes = labels(&["low", "mid", "high"]);
    let (from, to) = (labels(&["-1", "it's", "b"]), labels(&["b", "c", "it's"]));
    let days = labels(&["2024-01-31", "2024-02-01 09:00", "2024-03-01"]);
    let category = |levels, ordered| Type::Category { levels, ordered };
    let columns = [
        ("x", Type::Number),
        ("y", Type::Number),
        ("odd name", Type::Number),
        ("size", category(&sizes, true)),
        ("from", category(&from, false)),
        ("to", category(&to, false)),
        ("day", category(&days, false)),
        ("flag", Type::Bool),
    ];
    let (term, _) = Expression::over_columns(text, place)?.formula(float, |name| {
        let index = columns.iter().position(|(known, _)| *known == name.text);
        let unknown = || Diagnostic::error("unknown").at(name.place());
        index.map(|index| (index, columns[index].1)).ok_or_else(unknown)
    })?;
    Ok(term)
}

#[track_caller]
fn assert_values(row: [f64; 8], cases: &[(&str, f64)]) {
    for &(text, expected) in cases {
        let value = evaluate(text, Float::F64, &row).unwrap();
        assert!(value == expected || value.is_nan() && expected.is_nan(), "{text} is {value}");
    }
}

#[test]
fn operators_bind_as_in_arithmetic() {
    assert_values(
        [6.0, 2.0, 10.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        &[
            ("x - y - 1", 3.0),
            ("x-1", 5.0),
            ("x\u{a0}-\n1", 5.0),
            ("x / y * 3", 9.0),
            ("1 + x * -y", -11.0),
            ("(1 + x) * y", 14.0),
            ("`odd name` + 1_000 + .5 + 1e1", 1020.5),
            ("min(x, y, 5) + max(x, y) + abs(y - x)", 12.0),
            ("x > 1 or x > 9 and y > 9", 1.0),
            ("not x > 9 and not flag", 0.0),
            ("x + 1 in [-1, 7]", 1.0),
            ("x not in [6]", 0.0),
            ("7 > x", 1.0),
            ("flag == true", 1.0),
        ],
    );
}

#[test]
fn remainders_take_the_sign_of_the_divisor() {
    assert_values(
        [7.5, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        &[
            ("x % y", 1.5),
            ("-x % y", 0.5),
            ("x % -y", -0.5),
            ("1 + 9 % 4 * y", 3.0),
            ("x % 0", MISSING),
        ],
    );
}

#[test]
fn log2_is_exact_at_powers_of_two_and_close_to_libm_elsewhere() {
    for power in -1074..1024 {
        let x = libm::scalbn(1.0, power);
        assert_eq!(log2::log2(x), f64::from(power));
        for near in [0.7, 0.999_999, 1.000_001, 1.41, 1.42, 1.9].map(|factor| x * factor) {
            let expected = libm::log2(near);
            assert!((log2::log2(near) - expected).abs() <= 1e-15 * expected.abs(), "{near}");
        }
    }
    let cases = [("log2(x)", 3.0), ("log2(y)", f64::NEG_INFINITY), ("log2(-x)", MISSING)];
    assert_values([8.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], &cases);
}

#[test]
fn categories_compare_by_label() {
    assert_values(
        [0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 1.0, 0.0],
        &[
            ("size > 'low' and 'high' > size", 1.0),
            ("from == 'it''s' and from != -1", 1.0),
            ("from in [-1, \"b\"]", 0.0),
            ("from == to", 1.0),
            ("from != to", 0.0),
            ("day >= '2024-02-01' and day <= '2024-02-01'", 1.0),
            ("day < '2024-02' or day > '2024-02'", 0.0),
        ],
    );
}

#[test]
fn a_missing_value_spreads_unless_the_answer_is_certain() {
    assert_values(
        [MISSING, 0.0, 0.0, 0.0, MISSING, 1.0, 0.0, 1.0],
        &[
            ("x + 1", MISSING),
            ("y / y", MISSING),
            ("1 / y", f64::INFINITY),
            ("min(x, 1)", MISSING),
            ("x != 1", MISSING),
            ("not x in [1]", MISSING),
            ("from == to", MISSING),
            ("x > 1 and flag", MISSING),
            ("x > 1 and not flag", 0.0),
            ("x > 1 or flag", 1.0),
            ("is_missing(x + y) and is_missing(from)", 1.0),
        ],
    );
}

#[test]
fn mistakes_point_inside_the_toml_string() {
    for spelling in [
        r#""x + oops""#,
        r#"'x + oops'"#,
        r#""\u0078\t+ oops""#,
        r#""from == \"b\" and oops""#,
        "\"\"\"\nx +\n  oops\"\"\"",
        "\"\"\"x + \\\n\n    oops \\\n\"\"\"",
        "'''\n\tx + oops'''",
    ] {
        let value = toml::de::DeValue::parse(spelling).unwrap();
        let place = Source::new("spec", spelling).at(0..spelling.len());
        let error = term(value.get_ref().as_str().unwrap(), place, Float::F64).unwrap_err();
        let Place::Text(_, span) = error.diagnostics()[0].place() else { panic!("{error}") };
        assert_eq!(&spelling[span.clone()], "oops");
    }
}

#[test]
fn the_deepest_expressions_fit_a_small_stack_and_a_model_file() {
    let most = parse::MAX_OPERATIONS;
    let at_limit = move |extra: usize| {
        [
            format!("x{}", " + x".repeat(most + extra)),
            format!("{}x", "-".repeat(most + extra)),
            format!("{}flag", "not ".repeat(most + extra)),
            format!("flag{}", " not in [true]".repeat(most / 2 + extra)),
            format!("from != to{}", " == flag".repeat(most - 1 + extra)),
            format!("min(x{})", ", y".repeat(most - 1 + extra)),
            format!("{}x{}", "abs(".repeat(32 + extra), ")".repeat(32 + extra)),
        ]
    };
    let run = move || {
        for text in at_limit(0) {
            let term = term(&text, Place::Nowhere, Float::F64).unwrap();
            assert!(term.value(Float::F64, &|_| 1.0).is_finite());
            let stored = serde_json::to_string(&term).unwrap();
            assert_eq!(serde_json::from_str::<Term>(&stored).unwrap(), term);
        }
        for text in at_limit(1) {
            let error = term(&text, Place::Nowhere, Float::F64).unwrap_err();
            assert!(error.to_string().contains("limit"), "{error}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

/// An expression over `x` = 0.1 and `y` = 3, and what `f32` arithmetic makes of it.
fn arithmetic() -> impl Strategy<Value = (String, f32)> {
    let leaf = prop_oneof![
        Just(("x".to_owned(), 0.1)),
        Just(("y".to_owned(), 3.0)),
        (-1e3_f32..1e3).prop_map(|number| (number.to_string(), number)),
    ];
    leaf.prop_recursive(5, 32, 2, |inner| {
        (inner.clone(), 0..4_usize, inner).prop_map(|((left, a), operator, (right, b))| {
            let (sign, value) = [("+", a + b), ("-", a - b), ("*", a * b), ("/", a / b)][operator];
            (format!("({left} {sign} {right})"), value)
        })
    })
}

const TOKENS: &[&str] = &[
    "x",
    "size",
    "from",
    "to",
    "day",
    "flag",
    "`odd name`",
    "1",
    "-2.5",
    "1e999",
    "'b'",
    "'2024-02'",
    "true",
    " ",
    " and ",
    " or ",
    "not ",
    " in ",
    "(",
    ")",
    "[",
    "]",
    ",",
    "+",
    "-",
    "*",
    "/",
    "<",
    ">=",
    "==",
    "!=",
    "min(",
    "abs(",
    "is_missing(",
    "'",
    "`",
    "é",
    "\n",
    "=",
];

proptest! {
    #![proptest_config(Config {
        cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn single_precision_is_that_of_f32((text, expected) in arithmetic()) {
        let value = evaluate(&text, Float::F32, &[f64::from(0.1_f32), 3.0]).unwrap();
        prop_assert!(value == f64::from(expected) || value.is_nan() && expected.is_nan());
    }

    #[test]
    fn any_text_is_a_term_or_a_mistake_with_a_place(
        tokens in prop::collection::vec(prop::sample::select(TOKENS), 0..8),
    ) {
        let text = tokens.concat();
        if let Err(error) = term(&text, Source::new("spec", &text).at(0..text.len()), Float::F32) {
            prop_assert!(error.to_string().contains("--> spec:"), "{error}");
        }
    }
}
