//! Reads a loan application from each line of stdin, and prints a decision with its reasons.

use std::io::{self, Write};

use serde_json::{Value, json};

treespec_macros::include_tree!("loans.toml");

use loans::{Class, Features};

const MOST_REASONS: usize = 3;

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

/// The threshold is chosen for the spec's recall, so a risk well under a half is enough to refuse.
fn decide(application: &Features) -> Value {
    let answer = loans::predict(application);
    json!({
        "approved": answer == Class::Good,
        "risk": loans::predict_proba(application)[Class::Bad.index()],
        "reasons": top_reasons(application, answer),
        "model": loans::MODEL_ID,
    })
}

/// The inputs that pushed hardest towards `answer`, from the strongest.
fn top_reasons(application: &Features, answer: Class) -> Vec<&'static str> {
    let contributions = loans::contributions(application, answer);
    let mut reasons: Vec<_> = Features::NAMES.into_iter().zip(contributions).collect();
    reasons.retain(|&(_, contribution)| contribution > 0.0);
    reasons.sort_by(|a, b| b.1.total_cmp(&a.1));
    reasons.into_iter().take(MOST_REASONS).map(|(name, _)| name).collect()
}
