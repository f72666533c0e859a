mod compiled;
mod flash;
mod identical;
#[cfg(feature = "c-and-sql")]
mod languages;
mod lints;
mod monotone;
mod shapes;
mod trained;
