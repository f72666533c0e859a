//! Any text, as an expression over columns of every type.
#![no_main]

// The language is private to treespec, so its source is compiled in here, used or not.
#[expect(dead_code)]
#[path = "../../src/error.rs"]
mod error;
#[expect(dead_code)]
#[path = "../../src/expr/mod.rs"]
mod expr;

use error::{Diagnostic, Place, Result, Source};
use expr::{Expression, Float, Term, Type};

fn check(text: &str, place: Place) -> Result<Term> {
    let labels = ["a", "b", "-1", "true"].map(String::from);
    let days = ["2024-01-31", "2024-02-01"].map(String::from);
    let (term, _) =
        Expression::over_columns(text, place)?.formula(Float::F32, |name| match name.text {
            "x" | "y" => Ok((0, Type::Number)),
            "flag" => Ok((1, Type::Bool)),
            "size" => Ok((2, Type::Category { levels: &labels, ordered: true })),
            "kind" => Ok((3, Type::Category { levels: &labels[1..], ordered: false })),
            "day" => Ok((4, Type::Category { levels: &days, ordered: false })),
            _ => Err(Diagnostic::error("no such column").at(name.place())),
        })?;
    Ok(term)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A JSON string is a TOML string too, and has escapes for a span to cross.
    let spelling = serde_json::to_string(text).unwrap();
    match check(text, Source::new("spec", &spelling).at(0..spelling.len())) {
        Err(error) => assert!(error.to_string().contains("--> spec:")),
        Ok(term) => {
            term.value(Float::F32, &|column| column as f64);
            let stored = serde_json::to_string(&term).unwrap();
            assert_eq!(serde_json::from_str::<Term>(&stored).unwrap(), term);
        }
    }
});
