//! Selecting with a box, and sending the selection.

use bevy::color::palettes::css::LIME;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use throng::spatial::Filter;
use throng::{Formation, Goal, GroupOrder};
use throng_bevy::{AgentLink, Links, Throng, TileLayout};

use crate::camera::Pointer;
use crate::ground::{BUILD, ERASE};
use crate::scenes::Scene;
use crate::units::{ATTACK, BLUE};

#[derive(Component)]
pub struct Selected;

#[derive(Resource)]
pub struct ChosenFormation(pub Formation);

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<DefaultGizmoConfigGroup>().0.line.width = 1.0;
    app.insert_resource(ChosenFormation(Formation::Box))
        .add_systems(Update, (choose_formation, select, send.run_if(input_just_pressed(MouseButton::Right)), mark));
}

fn choose_formation(keys: Res<ButtonInput<KeyCode>>, mut chosen: ResMut<ChosenFormation>) {
    for key in keys.get_just_pressed() {
        chosen.0 = match key {
            KeyCode::Digit1 => Formation::Pack,
            KeyCode::Digit2 => Formation::Keep,
            KeyCode::Digit3 => Formation::Line,
            KeyCode::Digit4 => Formation::Box,
            KeyCode::Digit5 => Formation::Wedge,
            _ => continue,
        };
    }
}

fn select(
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (pointer, layout, throng, links): (Res<Pointer>, Res<TileLayout>, Res<Throng>, Res<Links>),
    selected: Query<Entity, With<Selected>>,
    mut anchor: Local<Option<Vec2>>,
    mut commands: Commands,
    mut gizmos: Gizmos,
) {
    if mouse.just_pressed(MouseButton::Left) && !keys.any_pressed([BUILD, ERASE]) {
        *anchor = Some(pointer.0);
    }
    let Some(corner) = *anchor else { return };
    gizmos.rect_2d(corner.midpoint(pointer.0), pointer.0 - corner, LIME);
    if !mouse.pressed(MouseButton::Left) {
        *anchor = None;
        selected.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<Selected>());
        let area = throng::Rect::from([corner, pointer.0].map(|point| layout.tile(point.extend(0.0))));
        for entity in
            throng.agents().filter(Filter::team(BLUE)).inside(area).into_iter().filter_map(|it| links.entity(it))
        {
            commands.entity(entity).try_insert(Selected);
        }
    }
}

fn send(
    (keys, pointer, layout): (Res<ButtonInput<KeyCode>>, Res<Pointer>, Res<TileLayout>),
    (scene, formation): (Res<Scene>, Res<ChosenFormation>),
    selected: Query<&AgentLink, With<Selected>>,
    mut throng: ResMut<Throng>,
) {
    let to = layout.tile(pointer.0.extend(0.0));
    let outcome = match *scene {
        Scene::Horde(lure) => throng.set_goal(lure, Goal::tile(to).within(8).approach()),
        Scene::Battle if selected.is_empty() => Ok(()),
        Scene::Battle => {
            let mut order = GroupOrder::new(selected.iter().map(|link| link.0), to).formation(formation.0.clone());
            if keys.pressed(KeyCode::KeyA) {
                order = order.attack(ATTACK);
            }
            if keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) {
                order = order.queued();
            }
            throng.order_group(order).map(drop)
        }
    };
    if let Err(error) = outcome {
        warn!("{error}");
    }
}

fn mark(selected: Query<&Transform, With<Selected>>, mut gizmos: Gizmos) {
    selected.iter().for_each(|at| _ = gizmos.circle_2d(at.translation.truncate(), 0.55, LIME).resolution(8));
}
