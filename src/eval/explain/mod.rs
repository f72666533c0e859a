//! Which columns matter: to the model as a whole, and to its answer for one row.

mod importance;
mod quadrature;
mod shap;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use importance::importance;
pub(crate) use shap::Explainer;
