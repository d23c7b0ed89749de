//! The options that say how to read a Tiled map.

use throng::scenario::TiledRules;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The layer or group whose tiles are walls [default: any named walls, collision or obstacles]
    #[arg(long, value_name = "NAME", help_heading = "Tiled maps")]
    wall_layer: Option<String>,
    /// The property that marks a wall [default: wall, solid, collides or blocked, or a false walkable]
    #[arg(long, value_name = "NAME", help_heading = "Tiled maps")]
    wall_property: Option<String>,
    /// The only layer or group that gives costs; a tile without the property costs its id plus 1
    #[arg(long, value_name = "NAME", help_heading = "Tiled maps")]
    cost_layer: Option<String>,
    /// The property that holds a cost from 1 to 255 [default: cost]
    #[arg(long, value_name = "NAME", help_heading = "Tiled maps")]
    cost_property: Option<String>,
}

impl From<Args> for TiledRules {
    fn from(args: Args) -> TiledRules {
        let mut rules = TiledRules::default();
        (rules.wall_layer, rules.wall_property) = (args.wall_layer, args.wall_property);
        (rules.cost_layer, rules.cost_property) = (args.cost_layer, args.cost_property);
        rules
    }
}
