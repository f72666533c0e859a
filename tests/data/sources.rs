//! Gzip, Parquet and the standard input give what the plain CSV file gives.

use std::fs::File;
use std::io::Write;

use super::common::Outcome;
use super::*;

/// What `check` and `show` print for a spec whose rows are `file`.
fn model_of(file: impl AsRef<[u8]>, keys: &str) -> String {
    understood(&file, keys) + &sandbox(&file, keys).ok(&["show", "spec.toml"])
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_read_to_its_last_member_and_never_in_part() {
    let (first, second) = CLEAN.split_at(30);
    let file = [gzip(first), gzip(second)].concat();
    assert_eq!(model_of(&file, ""), model_of(CLEAN, ""));
    assert_mentions(&refusal(&file[..file.len() - 12], ""), &["cannot read `data.csv`"]);
}

#[test]
fn a_dash_is_the_standard_input() {
    let sandbox = sandbox(CLEAN, "");
    sandbox.write("packed", gzip(CLEAN));
    let commands: [&[&str]; 4] = [
        &["predict", "spec.toml", "ROWS"],
        &["eval", "spec.toml", "ROWS"],
        &["diff", "spec.toml", "spec.toml", "ROWS"],
        &["check", "spec.toml", "--set", "data.path='ROWS'"],
    ];
    for command in commands {
        let run = |rows: &str| {
            let args: Vec<_> = command.iter().map(|arg| arg.replace("ROWS", rows)).collect();
            let stdin = File::open(sandbox.path("packed")).unwrap();
            Outcome::of(sandbox.command(&[]).args(args).stdin(stdin)).expect(0).stdout
        };
        assert_eq!(run("-"), run("data.csv"), "{command:?}");
    }
}

#[cfg(feature = "parquet")]
mod parquet {
    use super::*;

    /// `write.py` writes the same rows with every common type and codec, and as CSV.
    fn fixture(name: &str) -> Vec<u8> {
        std::fs::read(common::repository(&format!("tests/data/parquet/{name}"))).unwrap()
    }

    const KEYS: &str =
        "ignore = ['tags']\ntime = 'moment'\ncolumns = { day = 'category', huge = 'category' }";

    #[test]
    fn every_type_and_codec_gives_the_model_of_the_csv_export() {
        let expected = model_of(fixture("types.csv"), KEYS);
        assert_mentions(&expected, &["price number -0.05 to 12.5 1", "single number 0.1 to"]);
        for codec in ["none", "snappy", "gzip", "zstd", "lz4"] {
            assert_eq!(model_of(fixture(&format!("{codec}.parquet")), KEYS), expected, "{codec}");
        }
    }

    #[test]
    fn predict_reads_it_from_a_file_and_from_the_standard_input() {
        let sandbox = sandbox(fixture("types.csv"), KEYS);
        sandbox.write("rows.parquet", fixture("zstd.parquet"));
        let expected = sandbox.ok(&["predict", "spec.toml", "data.csv"]);
        assert_eq!(sandbox.ok(&["predict", "spec.toml", "rows.parquet"]), expected);
        let stdin = File::open(sandbox.path("rows.parquet")).unwrap();
        assert_eq!(
            Outcome::of(sandbox.command(&["predict", "spec.toml", "-"]).stdin(stdin)).stdout,
            expected
        );
    }

    #[test]
    fn what_cannot_be_read_is_named() {
        let file = fixture("snappy.parquet");
        assert_mentions(&refusal(&file, ""), &["`tags`", "lists or records", "ignore"]);
        assert_mentions(&refusal(&file[..file.len() / 2], KEYS), &["cannot read `data.csv`"]);
        assert_mentions(&refusal(&file, "delimiter = ';'"), &["not for a Parquet file"]);
        let keys = "features = ['small']\nweight = 'small'";
        assert_mentions(&refusal(&file, keys), &["on row 1 is a negative weight"]);
    }
}
