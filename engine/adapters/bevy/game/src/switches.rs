//! The keys that switch something, and the title that reports.

use bevy::prelude::*;
use throng::{Backend, Status};
use throng_bevy::{DebugOverlays, Throng};

use crate::ground::Ground;
use crate::orders::{ChosenFormation, Selected};
use crate::units::BLUE;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (switch, report));
}

fn switch(
    keys: Res<ButtonInput<KeyCode>>,
    selected: Query<Entity, With<Selected>>,
    (mut throng, mut overlays): (ResMut<Throng>, ResMut<DebugOverlays>),
    mut exit: MessageWriter<AppExit>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyF => overlays.flow = selected.iter().next().filter(|_| overlays.flow.is_none()),
            KeyCode::KeyP => overlays.prices ^= true,
            KeyCode::KeyG => overlays.goals ^= true,
            KeyCode::KeyK => {
                let other = if throng.backend() == Backend::Cpu { Backend::Gpu } else { Backend::Cpu };
                throng.set_backend(other).unwrap_or_else(|error| warn!("{error}"));
            }
            KeyCode::Escape => _ = exit.write(AppExit::Success),
            _ => {}
        }
    }
    if let Some(fault) = throng.take_gpu_fault() {
        warn!("the CPU has taken over: {fault}");
    }
}

fn report(
    (throng, formation): (Res<Throng>, Res<ChosenFormation>),
    (selected, ground): (Query<(), With<Selected>>, Single<&Ground>),
    mut window: Single<&mut Window>,
) {
    let blue = throng.clusters().flat_map(|it| it.teams()).filter(|&&team| team == BLUE).count();
    let moving = throng.clusters().flat_map(|it| it.statuses()).filter(|&&status| status == Status::Moving).count();
    let kernels = match throng.backend() {
        Backend::Cpu => "CPU".to_owned(),
        _ => format!("GPU submissions {}", throng.gpu_transfers().submissions),
    };
    let (red, selected, walls) = (throng.agent_count() - blue, selected.count(), ground.wall_count);
    let title = format!(
        "throng: blue {blue}, red {red}, moving {moving}, selected {selected}, walls {walls}, {:?}, {kernels}",
        formation.0
    );
    if window.title != title {
        window.title = title;
    }
}
