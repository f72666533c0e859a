//! The parser that pest generates from `grammar.pest`.
//!
//! It is committed rather than derived, because `pest_derive` would add a dozen crates and a C
//! compiler to every user's build. Change the grammar first, and the test below rewrites it.

#![expect(dead_code, reason = "pest also generates `Rule::all_rules`")]

pub(super) struct Grammar;

include!("grammar.generated.rs");

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_parser_follows_the_grammar() {
        let input = r#"#[grammar = "expr/grammar.pest"] struct Grammar;"#.parse().unwrap();
        let parser = pest_generator::derive_parser(input, false);
        let current = format!("// @generated from grammar.pest. Do not edit.\n{parser}\n");
        if !current.lines().eq(include_str!("grammar.generated.rs").lines()) {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/expr/grammar.generated.rs");
            std::fs::write(path, current).unwrap();
            panic!("grammar.generated.rs was out of date, and has been rewritten");
        }
    }
}
