mod compiled;
mod identical;
mod lints;
mod shapes;
