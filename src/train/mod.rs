//! A plan and its rows become trees. Each module imports only those above it.

pub(crate) mod progress;

pub(crate) mod choice;

pub(crate) mod grow;

pub(crate) mod prune;

pub(crate) mod monotone;

pub(crate) mod training;

pub(crate) mod single;

pub(crate) mod sized;

pub(crate) mod ensemble;

pub(crate) mod fit;
