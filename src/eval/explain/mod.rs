//! Why a model decides as it does: SHAP values and feature importance.
