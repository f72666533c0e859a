//! The inner loops. The generated code holds these files as they are, so they use only `core`,
//! cannot panic, and give `None` for tables that do not fit together.

pub(crate) mod keys {
    // Generated code defines these two for its own float.
    pub(crate) type Cell = f64;
    pub(crate) type Key = u64;

    include!("keys.rs");
}
pub(crate) mod masks;
pub(crate) mod sliced;
pub(crate) mod sum;
pub(crate) mod walk;
