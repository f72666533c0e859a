//! Reads a loan application from each line of stdin, and prints a decision with its reasons.

use std::io::{self, Write};

use serde_json::{Value, json};

treespec_macros::include_tree!("loans.toml");

use loans::{Class, Features};

fn main() -> io::Result<()> {
    for line in io::stdin().lines() {
        let reply = match serde_json::from_str(&line?) {
            Ok(application) => decide(&application),
            Err(mistake) => json!({ "error": mistake.to_string() }),
        };
        writeln!(io::stdout(), "{reply}")?;
    }
    Ok(())
}

/// The decision weighs the spec's costs, so a risk well under a half is enough to refuse.
fn decide(application: &Features) -> Value {
    json!({
        "approved": loans::predict(application) == Class::Good,
        "risk": loans::predict_proba(application)[Class::Bad.index()],
        "reasons": loans::rule(application).to_string(),
        "model": loans::MODEL_ID,
    })
}
