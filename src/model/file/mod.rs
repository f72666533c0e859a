//! The versioned model file, `NAME.tree.json`.
