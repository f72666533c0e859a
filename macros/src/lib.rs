//! The `include_tree!` macro.
