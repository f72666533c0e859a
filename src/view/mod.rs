//! A model as people read it.
