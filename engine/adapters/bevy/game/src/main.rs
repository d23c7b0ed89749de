//! A small RTS: blue against red, or a horde of 100,000. The window's title tells how things stand.

mod camera;
mod ground;
mod orders;
mod scenes;
mod switches;
mod units;

use bevy::prelude::*;
use throng_bevy::{ThrongDebugPlugin, ThrongPlugin, TileLayout};

const CONTROLS: &str = "\
Left drag            Select blue units
Right click          Send them. With Shift it is queued, and with A held it is an attack-move.
1 to 5               Formation: pack, keep, line, box, wedge
B or E, left drag    Build or erase walls
Arrows, wheel        Move the camera
H                    Switch between the battle and a horde of 100,000, which a right click sends
F, P, G              Show the flow of a selected unit, the prices, the goals
K                    Run the kernels on the device that Bevy draws with, or on the CPU
Escape               Quit";

fn main() -> AppExit {
    println!("{CONTROLS}");
    App::new()
        .add_plugins((DefaultPlugins, ThrongPlugin::default(), ThrongDebugPlugin))
        .add_plugins((camera::plugin, ground::plugin, orders::plugin, scenes::plugin, switches::plugin, units::plugin))
        .insert_resource(TileLayout::flat(1.0))
        .insert_resource(Time::<Fixed>::from_hz(30.0))
        .insert_resource(ClearColor(Color::BLACK))
        .run()
}
