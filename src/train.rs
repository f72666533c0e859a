//! A job becomes a model: tune, fit, measure, check.
