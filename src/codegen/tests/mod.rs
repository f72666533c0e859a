mod compiled;
mod flash;
mod identical;
mod lints;
mod monotone;
mod shapes;
mod trained;
