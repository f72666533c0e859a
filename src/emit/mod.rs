//! A model becomes Rust source.
