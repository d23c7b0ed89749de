//! The options that say how to read a map of Tiled or LDtk.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use throng::scenario::TiledRules;

use crate::output;

const HEADING: &str = "Tiled and LDtk maps";

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct TiledArgs {
    /// The layer or group whose content is walls [default: any with a name such as walls, collision or obstacles]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    wall_layer: Option<String>,
    /// The property that marks a wall [default: any with a name such as solid or collides, or a false walkable]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    wall_property: Option<String>,
    /// The IntGrid values or classes that are walls; a number is a value, or a tile's id on a wall layer
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = HEADING)]
    wall_values: Option<Vec<String>>,
    /// Whether the collision shapes of tiles are walls [default: on]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help_heading = HEADING)]
    tile_shapes: Option<bool>,
    /// The only layer or group that gives costs; a tile without the property costs its id plus 1
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    cost_layer: Option<String>,
    /// The property that holds a cost from 1 to 255 [default: cost]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    cost_property: Option<String>,
    /// The costs of IntGrid values or classes
    #[arg(long, value_name = "NAME=COST,...", value_delimiter = ',', value_parser = named_cost, help_heading = HEADING)]
    cost_values: Option<Vec<(String, u8)>>,
    /// Whether costs are read [default: on]
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help_heading = HEADING)]
    costs: Option<bool>,
    /// The level of an LDtk project [default: the first]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    level: Option<String>,
    /// The layers, groups or levels that become floors, from the lowest up [default: all layers make one]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = HEADING)]
    floors: Option<Vec<String>>,
}

impl From<TiledArgs> for TiledRules {
    fn from(args: TiledArgs) -> TiledRules {
        let mut rules = TiledRules::default();
        (rules.wall_layer, rules.wall_property) = (args.wall_layer, args.wall_property);
        (rules.wall_values, rules.tile_shapes) = (args.wall_values, args.tile_shapes);
        (rules.cost_layer, rules.cost_property) = (args.cost_layer, args.cost_property);
        (rules.cost_values, rules.costs) = (args.cost_values, args.costs);
        (rules.level, rules.floors) = (args.level, args.floors);
        rules
    }
}

fn named_cost(text: &str) -> Result<(String, u8), &'static str> {
    let parse = |(name, cost): (&str, &str)| Some((name.to_owned(), cost.trim().parse().ok().filter(|&it| it > 0)?));
    text.rsplit_once('=').and_then(parse).ok_or("expected a name and a cost from 1 to 255, such as mud=3")
}

/// Tells the user what may have been misread in the map, which is the first of `files`.
pub fn note_warnings(files: &[PathBuf], warnings: &[String]) {
    let Some(map) = files.first() else { return };
    warnings.iter().for_each(|warning| output::note(format!("{}: {warning}", map.display())));
}
