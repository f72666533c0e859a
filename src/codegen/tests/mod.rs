mod compiled;
mod identical;
mod lints;
mod monotone;
mod shapes;
mod trained;
