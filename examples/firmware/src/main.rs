//! Runs on a Cortex-M0. It prints the activity in each window of a recording, through the debugger
//! or the emulator.
#![no_std]
#![no_main]

use cortex_m_rt::entry;
use cortex_m_semihosting::{debug, hprintln};
use example_firmware::{Window, activity};
use panic_semihosting as _;

/// Stands in for the sensor.
const RECORDING: &str = include_str!("../../../specs/data/synthetic_activity.csv");

fn window(line: &str) -> Option<Window> {
    let mut cells = line.split(',').skip(1);
    Some(Window {
        mean_x: cells.next()?.parse().ok()?,
        mean_z: cells.next()?.parse().ok()?,
        swing: cells.next()?.parse().ok()?,
        crossings: cells.next()?.parse().ok()?,
    })
}

#[entry]
fn main() -> ! {
    for line in RECORDING.lines().skip(1) {
        let window = window(line).expect("a subject and four whole numbers");
        hprintln!("{}", activity::predict(&window));
    }
    debug::exit(debug::EXIT_SUCCESS);
    unreachable!("the emulator has stopped")
}
