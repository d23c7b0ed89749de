//! The list of pinned games.

use throng::{Moves, Pricing, Rules, Swaps, WhenBlocked};

use super::campaign::Campaign;
use super::limits::{Crush, DearestTile, Detours, LongCorridors, LongWaits, Muster, RowsOfBodies};
use super::tills::Tills;
use super::town::Town;
use super::warehouse::Warehouse;
use super::{Game, Moment};

/// One from each version. Version 1's has routing tables on three levels, and work pending.
pub const MOMENTS: &[Moment] = &[
    Moment {
        rules: Rules::V1,
        name: "strip",
        tick: 300,
        snapshot: include_bytes!("../../golden/v1/pins/strip.snapshot"),
    },
    Moment {
        rules: Rules::V2,
        name: "strip",
        tick: 300,
        snapshot: include_bytes!("../../golden/v2/pins/strip.snapshot"),
    },
];

macro_rules! games {
    ($($rules:ident in $folder:literal {
        $($name:literal: seed $seed:literal, $ticks:literal ticks by $checkpoint_ticks:literal, $script:expr;)*
    })*) => {
        &[$($(Game {
            name: $name,
            rules: Rules::$rules,
            pins: include_str!(concat!("../../golden/", $folder, "/pins/", $name, ".txt")),
            seed: $seed,
            ticks: $ticks,
            checkpoint_ticks: $checkpoint_ticks,
            script: &$script,
        },)*)*]
    };
}

/// Each version's list is a record of its own, which never changes once released. Within one, the quickest come first.
pub const GAMES: &[Game] = games! {
    V1 in "v1" {
        "long-corridors": seed 1, 40 ticks by 40, LongCorridors;
        "rows-of-bodies": seed 2, 40 ticks by 40, RowsOfBodies;
        "detours": seed 12, 1 ticks by 1, Detours;
        "dearest-tile": seed 15, 60 ticks by 60, DearestTile;
        "crawl": seed 11, 600 ticks by 50, CRAWL;
        "strip": seed 4, 600 ticks by 50, STRIP;
        "long-waits": seed 5, 65_550 ticks by 32_775, LongWaits;
        "crush": seed 13, 400 ticks by 100, Crush { length: 257 };
        "long-crush": seed 16, 100 ticks by 100, Crush { length: 512 };
        "scouts": seed 14, 300 ticks by 50, SCOUTS;
        "village": seed 3, 600 ticks by 50, VILLAGE;
        "city": seed 6, 1_100 ticks by 50, CITY;
        "errands": seed 7, 1_100 ticks by 50, ERRANDS;
        "slow": seed 8, 1_100 ticks by 50, SLOW;
        "war": seed 9, 1_100 ticks by 50, WAR;
        "vast": seed 10, 1_100 ticks by 50, VAST;
    }
    V2 in "v2" {
        "long-corridors": seed 1, 40 ticks by 40, LongCorridors;
        "rows-of-bodies": seed 2, 40 ticks by 40, RowsOfBodies;
        "detours": seed 12, 1 ticks by 1, Detours;
        "dearest-tile": seed 15, 60 ticks by 60, DearestTile;
        "crawl": seed 11, 600 ticks by 50, CRAWL;
        "strip": seed 4, 600 ticks by 50, STRIP;
        "long-waits": seed 5, 65_550 ticks by 32_775, LongWaits;
        "crush": seed 13, 400 ticks by 100, Crush { length: 257 };
        "long-crush": seed 16, 100 ticks by 100, Crush { length: 512 };
        "scouts": seed 14, 300 ticks by 50, SCOUTS;
        "skirmish": seed 17, 600 ticks by 50, Campaign(SKIRMISH);
        "tills": seed 21, 600 ticks by 50, Tills;
        "muster": seed 20, 30 ticks by 10, Muster;
        "warehouse": seed 19, 600 ticks by 50, Warehouse;
        "village": seed 3, 600 ticks by 50, VILLAGE;
        "city": seed 6, 1_100 ticks by 50, CITY;
        "errands": seed 7, 1_100 ticks by 50, ERRANDS;
        "slow": seed 8, 1_100 ticks by 50, SLOW;
        "war": seed 9, 1_100 ticks by 50, WAR;
        "vast": seed 10, 1_100 ticks by 50, VAST;
        "campaign": seed 18, 1_100 ticks by 50, Campaign(Town { soldiers: 1_500, ..WAR });
    }
};

/// Shared goals under the default settings. It has more agents than a rank has bits for their ids.
const CITY: Town = Town {
    size: (1024, 1024, 1),
    settings: |builder| builder,
    streamers: 16_000,
    settlers: 1_500,
    followers: 100,
    soldiers: 0,
    runners: 300,
    step_ticks: 1,
    edit_percent: 3,
    pricings: &[],
};

/// Own goals, on two floors.
const ERRANDS: Town = Town {
    size: (1024, 1024, 2),
    settings: |builder| builder.moves(Moves::Eight).route_memory(8 << 20).route_budget(64),
    streamers: 200,
    settlers: 100,
    followers: 20,
    runners: 4_000,
    ..CITY
};

/// So slow a crowd that prices keep time in its steps, under each pricing in turn.
const SLOW: Town = Town {
    settings: |builder| builder.swaps(Swaps::InDeadlock),
    streamers: 6_000,
    settlers: 300,
    followers: 0,
    runners: 1_000,
    step_ticks: 8,
    edit_percent: 1,
    pricings: &[(800, Pricing::Classic), (900, Pricing::Off), (950, Pricing::Averaged)],
    ..CITY
};

const WAR: Town = Town {
    settings: |builder| {
        builder.moves(Moves::Eight).when_blocked(WhenBlocked::GiveUp { after_ticks: 40 }).route_budget(24)
    },
    streamers: 500,
    settlers: 200,
    soldiers: 600,
    runners: 100,
    edit_percent: 15,
    ..CITY
};

/// Above 2048², with too little memory for whole fields.
const VAST: Town = Town {
    size: (2210, 2090, 1),
    settings: |builder| builder.route_memory(16 << 20).route_budget(32),
    streamers: 3_000,
    settlers: 400,
    soldiers: 150,
    runners: 1_500,
    ..CITY
};

/// So few agents that each can have as large a field as one walker pays for.
const SCOUTS: Town = Town { streamers: 4, settlers: 8, followers: 2, runners: 20, edit_percent: 10, ..CITY };

/// Between the sizes for which prices are tuned, with about as many movers as one pass arbitrates.
const VILLAGE: Town = Town {
    size: (350, 300, 1),
    settings: |builder| builder.route_budget(16),
    streamers: 1_700,
    settlers: 500,
    followers: 60,
    soldiers: 300,
    runners: 200,
    edit_percent: 20,
    ..CITY
};

/// Long enough for three levels of tables, and narrow enough for a small snapshot.
const STRIP: Town = Town {
    size: (1100, 96, 1),
    settings: |builder| builder.route_memory(64 << 10).route_budget(6),
    streamers: 200,
    settlers: 40,
    followers: 10,
    runners: 200,
    ..CITY
};

/// Slower than prices can keep time with.
const CRAWL: Town = Town { size: (512, 90, 1), step_ticks: 40, ..STRIP };

/// A battle of the size that most games have, with few others about.
const SKIRMISH: Town =
    Town { size: (200, 170, 2), streamers: 20, settlers: 30, followers: 4, soldiers: 400, runners: 20, ..WAR };
