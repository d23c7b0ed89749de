//! What units look like, and how they die. Sprites that share an image are drawn instanced.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use throng::{Agent, Attack, Team};
use throng_bevy::{Forward, Links, NewAgent, Throng};

pub const BLUE: Team = Team::new(0);
pub const RED: Team = Team::new(1);
pub const ATTACK: Attack = Attack::within(10).range(3).in_sight();

/// The ticks of an enemy's blows that a unit survives.
const HEALTH: u32 = 90;

#[derive(Component)]
pub struct Health(u32);

/// A white arrowhead that points along x.
#[derive(Resource)]
pub struct UnitImage(Handle<Image>);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, draw_arrowhead).add_systems(FixedUpdate, fight);
}

pub fn unit(agent: Agent, team: Team, image: &UnitImage) -> (NewAgent, Sprite, Forward, Health) {
    let color = if team == BLUE { Color::srgb(0.3, 0.65, 1.0) } else { Color::srgb(1.0, 0.4, 0.3) };
    let sprite = Sprite { image: image.0.clone(), color, custom_size: Some(Vec2::ONE), ..default() };
    (NewAgent(agent.team(team)), sprite, Forward(Vec3::X), Health(HEALTH))
}

fn draw_arrowhead(mut images: ResMut<Assets<Image>>, mut commands: Commands) {
    const SIDE: u32 = 32;
    let is_inside = |x: u32, y: u32| x + 2 * y.abs_diff(SIDE / 2) < SIDE;
    let pixels = (0..SIDE * SIDE).flat_map(|it| [255, 255, 255, if is_inside(it % SIDE, it / SIDE) { 255 } else { 0 }]);
    let (size, format) = (Extent3d { width: SIDE, height: SIDE, ..default() }, TextureFormat::Rgba8UnormSrgb);
    let image = Image::new(size, TextureDimension::D2, pixels.collect(), format, RenderAssetUsages::all());
    commands.insert_resource(UnitImage(images.add(image)));
}

/// The library says who fights whom, and damage is the game's.
fn fight(throng: Res<Throng>, links: Res<Links>, mut healths: Query<&mut Health>, mut commands: Commands) {
    for victim in throng.combat().engagements().filter_map(|(_, opponent)| links.entity(opponent)) {
        let Ok(mut health) = healths.get_mut(victim) else { continue };
        health.0 = health.0.saturating_sub(1);
        if health.0 == 0 {
            commands.entity(victim).try_despawn();
        }
    }
}
