//! The inner loops. The generated code holds these files as they are, so they use only `core`,
//! cannot panic, and give `None` for tables that do not fit together.

pub(crate) mod keys;
pub(crate) mod sliced;
pub(crate) mod walk;
