//! Bagging and forests, AdaBoost and gradient boosting.
