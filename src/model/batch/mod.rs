//! Prediction on many rows, for a model that is loaded at run time.
