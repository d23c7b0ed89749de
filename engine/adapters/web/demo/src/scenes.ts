// The worlds to choose from, each with the little that its game does.

import { Simulation, TileMap, type Attack, type Goal, type Options, type Tile, type TileLike } from "throng";

export interface Game {
  sim: Simulation;
  hint: string;
  /** Runs after each tick. */
  update?(): void;
  /** What a click does when nobody is selected. */
  lure?(tile: Tile): void;
  /** Makes an order an attack-move. */
  attack?: Attack;
}

export interface Scene {
  sizes: number[];
  start(size: number): Game;
}

export const WALL = 128;
const WALKING_SPEED = 1 / 4;
const SELECTING = "Drag to select some, and click to send them.";

function build(map: TileMap, options?: Options): Simulation {
  try {
    return new Simulation(map, options);
  } finally {
    map.free();
  }
}

function drawn(width: number, height: number, isWall: (x: number, y: number) => boolean): TileMap {
  const terrain = new Uint8Array(width * height).map((_, at) =>
    isWall(at % width, Math.floor(at / width)) ? WALL : 0,
  );
  return TileMap.fromTerrain(width, height, terrain);
}

/** The floor of the first layer, shuffled alike each time. */
function floorOf(sim: Simulation): { count: number; tile(index: number): TileLike } {
  const [terrain, width] = [sim.terrain(), sim.width];
  const floor = Uint32Array.from(terrain.keys()).filter((at) => terrain[at] < WALL);
  for (let last = floor.length - 1, random = 1; last > 0; last--) {
    random = (random * 48271) % 0x7fffffff;
    const other = random % (last + 1);
    [floor[last], floor[other]] = [floor[other], floor[last]];
  }
  const tile = (index: number): TileLike => [
    floor[index % floor.length] % width,
    Math.floor(floor[index % floor.length] / width),
  ];
  return { count: floor.length, tile };
}

function horde(size: number): Game {
  const sim = build(TileMap.city(Math.max(160, Math.min(1024, Math.round(Math.sqrt(size) * 3.3)))));
  const around = (tile: TileLike): Goal => ({ tile, within: 4, approach: true });
  const [floor, shared] = [floorOf(sim), sim.addGoal(around([sim.width >> 1, sim.height >> 1]))];
  sim.spawnAll(
    Array.from({ length: size }, (_, index) => ({
      at: floor.tile(index),
      team: 1,
      speed: WALKING_SPEED,
      goal: { shared },
    })),
  );
  return { sim, hint: `Click to lure the horde. ${SELECTING}`, lure: (tile) => sim.setGoal(shared, around(tile)) };
}

function battle(size: number): Game {
  const side = Math.ceil(Math.sqrt(size / 2));
  const [width, height] = [6 * side + 24, 4 * side + 16];
  const sim = build(
    drawn(width, height, (x, y) => Math.abs(x - width / 2) < 2 && (y + (side >> 1)) % (2 * side) < side >> 1),
  );
  const attack: Attack = { radius: 12, range: 3, inSight: true };
  for (const team of [0, 1]) {
    const at = (index: number): TileLike => {
      const x = 4 + (index % side);
      return [team ? width - 1 - x : x, side + 8 + 2 * Math.floor(index / side)];
    };
    const army = sim.spawnAll(
      Array.from({ length: size / 2 }, (_, index) => ({ at: at(index), team, speed: WALKING_SPEED })),
    );
    sim.attack(army, attack, { enemyOf: team, within: 3 });
  }
  // The library says who fights whom, and damage is the game's.
  const health = new Int16Array(size).fill(90);
  const update = () => sim.despawn(sim.engagements().filter((id, index) => index % 2 === 1 && --health[id] === 0));
  return { sim, update, attack, hint: `The armies seek each other. ${SELECTING} They fight on the way.` };
}

/** Agents that get another goal whenever they arrive, or cannot. */
export function errands(map: TileMap, size: number, about: string, options?: Options): Game {
  const sim = build(map, options);
  const floor = floorOf(sim);
  let next = Math.min(size, floor.count >> 2);
  const errand = (): Goal => ({ tile: floor.tile(next++) });
  sim.spawnAll(
    Array.from({ length: next }, (_, index) => ({ at: floor.tile(index), speed: WALKING_SPEED, goal: errand() })),
  );
  const update = () => {
    for (const { kind, agent } of sim.events())
      if (kind === "arrived" || kind === "unreachable") sim.go(agent, errand());
  };
  return { sim, update, hint: `${about} ${SELECTING}` };
}

function colony(size: number): Game {
  // Blocks of four rooms, each with a doorway to the street.
  const blocks = Math.ceil(Math.sqrt(size) / 7);
  const isWall = (x: number, y: number) =>
    x >= 3 && y >= 3 && (x % 8 === 3 || y % 8 === 3) && !(x % 8 === 7 && y !== 11);
  const map = drawn(20 * (blocks + 1) + 3, 20 * blocks + 3, (x, y) => isWall(x % 20, y % 20));
  return errands(map, size, "Colonists run errands from room to room. Wall up a doorway, or break a new one.");
}

function warehouse(size: number): Game {
  const side = Math.ceil(Math.sqrt(size) / 3);
  const [width, height] = [11 * side + 9, 6 * side + 9];
  const isShelf = (x: number, y: number) =>
    x > 4 && y > 4 && x < width - 5 && y < height - 5 && x % 11 !== 4 && y % 3 !== 1;
  return errands(drawn(width, height, isShelf), size, "Robots fetch from shelves, and the aisles become one-way.", {
    moves: 4,
  });
}

export const ERRAND_SIZES = [50, 200, 1000, 5000];

/** A scene begins with its second size. */
export const scenes: Record<string, Scene> = {
  horde: { sizes: [1000, 10_000, 30_000, 100_000], start: horde },
  battle: { sizes: [100, 600, 2000, 10_000], start: battle },
  colony: { sizes: ERRAND_SIZES, start: colony },
  warehouse: { sizes: [200, 1000, 4000, 10_000], start: warehouse },
};
