//! Encodings, separators, headers and limits.

use super::*;

fn tree(csv: impl AsRef<[u8]>, keys: &str) -> String {
    sandbox(csv, keys).ok(&["show", "spec.toml"])
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

#[test]
fn a_file_saved_another_way_is_understood_alike() {
    let semicolons = CLEAN.replace(',', ";");
    let quoted = |separator: &str| {
        CLEAN
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace(',', separator)))
            .collect::<String>()
    };
    let files = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.replace(",a\n", ",a,,\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replacen('é', "e\u{301}", 1),
        CLEAN.replace("2.25", "２.２５").replace("1.5", "+15e-1"),
        quoted("\",\""),
        quoted("\", \""),
        quoted("\",\"").replace('.', ","),
        semicolons.replace('.', ","),
        format!("sep=;\n{semicolons}"),
        format!("Fruit, by \"y\"\n\n{semicolons}"),
        format!("y,,,\n,,,\n{CLEAN}"),
        format!("# Exported: today\nTarget,y\n{CLEAN}"),
        format!("Looks,Weight,Volume,Class\n{CLEAN}"),
    ];
    let expected = (understood(CLEAN, ""), tree(CLEAN, ""));
    assert_mentions(&expected.0, &["colour category café, red 1", "mass number 0.5 to 4.5 1"]);
    for file in
        files.map(String::into_bytes).into_iter().chain([utf16(&format!("\u{feff}{CLEAN}"))])
    {
        let found = (understood(&file, ""), tree(&file, ""));
        assert_eq!(found, expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn the_format_keys_read_what_cannot_be_read_without_them() {
    let expected = understood(CLEAN, "");
    let thousands = CLEAN.replace("1200", "\"1,200\"").replace("2500", "\"2,500\"");
    let german = CLEAN.replace(',', ";").replace('.', ",").replace("1200", "1.200");
    for (file, key, line) in [
        (latin1(CLEAN), "encoding = \"latin1\"", "data.csv:3"),
        (utf16(&CLEAN.replace('é', "e")), "encoding = \"utf-16le\"", "data.csv:1"),
        (thousands.into_bytes(), "decimal = \".\"", "data.csv:3"),
        (german.into_bytes(), "decimal = \",\"", "data.csv:3"),
    ] {
        assert_mentions(&refusal(&file, ""), &[line, key.split(' ').next().unwrap()]);
        assert_eq!(understood(&file, key).replace("cafe", "café"), expected, "{key}");
    }
    assert_mentions(&refusal(CLEAN.replace(',', ":"), ""), &["delimiter"]);
    assert_eq!(understood(CLEAN.replace(',', ":"), "delimiter = \":\""), expected);
}

#[test]
fn a_mark_before_three_digits_is_never_guessed() {
    for file in ["x;y\n1,234;a\n2,500;b\n", "x;y\n1.234;a\n2.500;b\n", "x,y\n\"1,234\",a\n7,b\n"] {
        assert_mentions(&refusal(file, ""), &["data.csv:2", "could be thousands", "decimal"]);
    }
    assert_mentions(&understood("x;y\n1,234;a\n0,5;b\n", ""), &["0.5 to 1.234"]);
    assert_mentions(&understood("x,y\n1.234,a\n2.500,b\n", ""), &["1.234 to 2.5"]);
}

#[test]
fn a_name_matches_exactly_first_and_then_by_case() {
    assert_mentions(
        &understood(CLEAN.replace("size,y", "SIZE,Y"), "features = [\"size\"]"),
        &["SIZE number"],
    );
    let file = "Sc.Max,Sc.max,y\n1,5,a\n2,6,b\n";
    assert_mentions(&understood(file, ""), &["Sc.Max number 1 to 2", "Sc.max number 5 to 6"]);
    assert!(!understood(file, "ignore = [\"Sc.max\"]").contains("5 to 6"));
    assert_mentions(&refusal(file, "ignore = [\"sc.max\"]"), &["no column named `sc.max`"]);
}

#[test]
fn a_broken_file_is_refused_at_the_place() {
    for (file, expected) in [
        ("", ["data.csv:1", "is empty"]),
        ("x,y\n", ["data.csv", "header but no rows"]),
        ("x,x,y\n1,2,a\n", ["data.csv:1", "columns 1 and 2 are both named `x`"]),
        ("x,z,y\n\"two\nlines\",2,a\n1,b\n", ["data.csv:4", "2 cells"]),
        ("x,y\n1,a\n1,5,b\n2,a\n", ["data.csv:3", "3 cells"]),
        ("x,y\n1,a\n2,\"b\n3,a\n", ["data.csv:3", "never closed"]),
        ("x,y\n\",a\n2,b\n\",a\n", ["data.csv:2", "joins it with the rows below"]),
        ("x,y\nu,a\nx,y\nv,b\n", ["data.csv:3", "repeats the header"]),
        ("x,y\n1,a\n2,a\nx,y\n3,b\n", ["data.csv:4", "repeats the header"]),
        ("x,y\n1,0.5\n2,-1e308\n", ["data.csv:3", "limit of 1e100"]),
        ("x,y\n1,2e-200\n2,1e-200\n", ["data.csv:2", "limit of 1e-100"]),
        ("y\na\nb\n", ["data.csv", "no column to learn from"]),
        ("x,y\n1,\n", ["data.csv", "1 without a target"]),
    ] {
        assert_mentions(&refusal(file, ""), &expected);
    }
}

#[test]
fn a_row_that_is_data_is_never_taken_for_the_header() {
    assert_mentions(&refusal("p,q,class\ny,n,a\nn,y,b\ny,y,a\n", ""), &["no column named `y`"]);
}

#[test]
fn a_row_of_totals_is_an_error_even_without_a_target() {
    for totals in ["Total,12.25,3845,", ",12.25,3845,", "All,12.25,3845,a"] {
        assert_mentions(&refusal(format!("{CLEAN}{totals}\n"), ""), &["data.csv:8", "totals"]);
    }
    let first = CLEAN.replacen('\n', "\nstore 9,12.25,3845,a\n", 1);
    assert_mentions(&refusal(&first, "ignore = ['colour']"), &["data.csv:2", "totals"]);
    assert_mentions(&understood(&first, "filter = 'size < 3000'"), &["1 by `filter`"]);
    let inside = CLEAN.replace("red,,30", "Subtotal,3.75,1210");
    assert_mentions(&refusal(inside, ""), &["data.csv:4", "totals"]);
    assert_mentions(
        &understood(column(["Shell", "Total", "Shell", "Total"]), ""),
        &["Shell, Total"],
    );
    assert_mentions(&understood(column([1, 2, 3]), ""), &["1 to 3"]);
}

#[test]
fn lines_are_counted_across_blocks() {
    let cells = (0..30_000).map(|row| format!("\"é\r\n{}\"", row % 7));
    let file = column(cells).replace(",a\n", ",a\r\n");
    assert_mentions(&understood(&file, ""), &["30,000 for training"]);
    assert_mentions(&refusal(format!("{file}ragged\n"), ""), &["data.csv:60002"]);
    assert_mentions(&refusal([file.as_bytes(), b"\xff,a\n"].concat(), ""), &["data.csv:60002"]);
}

#[test]
fn each_limit_is_named() {
    let names: String = (0..100_000).map(|at| format!("c{at},")).collect();
    let classes: String = (0..1001).map(|class| format!("1,c{class}\n")).collect();
    for (file, limit) in [
        (format!("{names}y\n"), "columns than the limit of 100000"),
        (column((0..65_536).map(|level| format!("v{level}"))), "labels than the limit of 65535"),
        (format!("x,y\n{classes}"), "more than the limit of 1000"),
        (column(["v".repeat(4097)]), "limit of 4096 bytes"),
        (column(["v".repeat(17 << 20)]), "limit of 16 MiB"),
    ] {
        let keys = if file.starts_with('x') { "features = [\"x\"]" } else { "" };
        assert_mentions(&refusal(file, keys), &[limit]);
    }
}

#[test]
fn a_no_break_space_is_a_space() {
    let rows = "x,y\nnew car,a\nnew car,a\nold car,b\n";
    assert_eq!(tree(rows.replacen(' ', "\u{a0}", 1), ""), tree(rows, ""));
}

#[test]
fn weights_have_a_limit() {
    let refused = refusal("x,w,y\n1,1,a\n2,1e308,b\n", "weight = 'w'");
    assert_mentions(&refused, &["data.csv:3", "limit of 1e24"]);
}
