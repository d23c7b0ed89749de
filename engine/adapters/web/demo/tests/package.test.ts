// The package's own calls, in Node.

import { readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { Simulation, Snapshot, Status, TileMap, type Tile, type TileLike } from "throng";
import { readLevel } from "throng/maps";
import { expect, test } from "vitest";
import { checkout } from "./native.ts";

const world = (rows: string) => new Simulation(TileMap.fromAscii(rows));

function run(sim: Simulation, ticks: number): void {
  while (ticks-- > 0) sim.step();
}

test("the shared script ends as it does in Rust", () => {
  const lines = readFileSync(`${checkout}/engine/adapters/adapter-tests/script.txt`, "utf8").trim().split("\n");
  const [[, size], ...steps] = lines
    .filter((line) => line[0] !== "#")
    .map((line) => line.split(" "))
    .map(([word, ...numbers]) => [word, numbers.map(Number)] as const);
  const [sim, parkedFrom] = [new Simulation(new TileMap(size[0], size[1]), { seed: size[2] }), new Map<number, Tile>()];
  let arrivals = 0;
  for (const [word, n] of steps) {
    const [tiles, units]: [TileLike[], number[]] = [[], []];
    for (let y = n[1]; y <= n[3]; y++) for (let x = n[0]; x <= n[2]; x++) tiles.push([x, y]);
    for (let unit = n[0]; unit < n[1] && n[2] > 0; unit += n[2]) units.push(unit);
    if (word === "block" || word === "open") sim.edit(tiles.map((tile) => ({ kind: word, tile })));
    else if (word === "spawn") tiles.forEach((near) => sim.spawn({ near, team: n[4] }));
    else if (word === "destroy") units.forEach((unit) => sim.despawn(unit));
    else if (word === "park") units.forEach((unit) => parkedFrom.set(unit, sim.agent(unit).tile!) && sim.park(unit));
    else if (word === "unpark") units.forEach((unit) => sim.place(unit, parkedFrom.get(unit)!, "nearest"));
    else if (word === "goal") sim.go(units, { tile: [n[3], n[4]], within: n[5] });
    else if (word === "stop") sim.stop(units);
    for (let tick = 0; word === "step" && tick < n[0]; tick++) {
      sim.step();
      arrivals += sim.events().filter((event) => event.kind === "arrived").length;
    }
  }
  expect(`${sim.stateHash()} ${arrivals}`).toBe(process.env.THRONG_SCRIPT_ENDING);
});

test("a refusal is an error with the library's message, and changes nothing", () => {
  const sim = world(".#.");
  sim.spawn({ at: [0, 0] });
  const hash = sim.stateHash();
  const untyped = sim as unknown as Record<string, (...given: unknown[]) => void>;
  expect(() => sim.go(7, { tile: [0, 0] })).toThrow(new Error("agent 7 does not exist"));
  expect(() => sim.spawnAll([{ at: [2, 0] }, { at: [1, 0] }])).toThrow("(1, 0");
  expect(() => sim.go(0, { tile: [0, 0], agent: 0 })).toThrow("one of `tile`");
  expect(() => sim.spawn({ at: [0.5, 0] })).toThrow("whole numbers");
  expect(() => sim.spawn({ near: [2, 0], team: 256 })).toThrow("256");
  expect(() => sim.spawn({ near: [2, 0], speed: NaN, team: undefined })).toThrow("a speed must be");
  expect(() => sim.despawn([-1])).toThrow("bad agents");
  expect(() => untyped.park(undefined)).toThrow("bad agent");
  expect(() => untyped.spawn({ near: [2, 0], teem: 1 })).toThrow("teem");
  expect(() => TileMap.fromTerrain(2, 2, new Uint8Array(3))).toThrow("each tile");
  expect(() => Snapshot.fromBytes(new Uint8Array(99))).toThrow("snapshot");
  expect(() => sim.seek(0)).toThrow("no replay");
  expect(sim.stateHash()).toBe(hash);
});

test("queries see doors, fences and teams", () => {
  const sim = world(".....");
  sim.edit([{ kind: "door", tile: [2, 0], key: 7 }]);
  sim.spawnAll([{ at: [0, 0] }, { at: { x: 4, y: 0 }, team: 1 }]);
  expect([sim.reachable([0, 0], [4, 0]), sim.path([0, 0], [4, 0]), sim.ground([2, 0]).door]).toEqual([
    false,
    undefined,
    7,
  ]);
  expect(sim.path([0, 0], [4, 0], { keys: [7] })?.distance).toBe(4);
  expect(sim.waypoints([0, 0], [4, 0], { keys: [7] }).map((tile) => tile.x)).toEqual([0, 4]);
  expect([
    ...sim.distances(
      [0, 0],
      [
        [1, 0],
        [4, 0],
      ],
    ),
  ]).toEqual([1, Infinity]);
  expect(sim.tilesWithin([0, 0], 9)).toHaveLength(2);
  expect(sim.wouldCutOff([{ kind: "block", tile: [3, 0] }], { keys: [7] })).toMatchObject([
    { tileCount: 1, firstTile: { x: 4 } },
  ]);
  expect([
    ...sim.nearestAgents([3, 0], 5),
    ...sim.agentsWithin([0, 0], 9, 1),
    ...sim.agentsInside([0, 0], [1, 0]),
  ]).toEqual([1, 0, 1, 0]);
  sim.edit([{ kind: "thinWall", tile: [0, 0], to: [1, 0] }]);
  expect(sim.lineOfSight([0, 0], [1, 0])).toBe(false);
});

test("a group forms up, fights on its way, and goes on", () => {
  const sim = new Simulation(new TileMap(32, 32));
  const [squad, orc] = [sim.spawnAll([{ at: [1, 1] }, { at: [1, 3] }]), sim.spawn({ at: [12, 12], team: 1 })];
  const members = sim.orderGroup(squad, [25, 25], { formation: "line", attack: { radius: 8 } });
  run(sim, 30);
  expect([...sim.engagements()]).toEqual([0, orc, 1, orc]);
  sim.despawn(orc);
  run(sim, 40);
  members.forEach(({ agent, place }) =>
    expect(sim.agent(agent)).toMatchObject({ tile: place, status: Status.Arrived }),
  );
});

test("a save plays on as the game did", () => {
  const sim = new Simulation(new TileMap(16, 16), { moves: 4 });
  sim.spawn({ at: [0, 0], class: sim.addClass({ size: 2 }), speed: 0.5, goal: { tile: [12, 12] } });
  const snapshot = sim.snapshot();
  snapshot.payload = Uint8Array.of(1, 2);
  const loaded = Snapshot.fromBytes(snapshot.toBytes());
  const twin = Simulation.fromSnapshot(loaded);
  [sim, twin].forEach((it) => run(it, 9));
  expect([twin.stateHash(), twin.tick, [...loaded.payload]]).toEqual([sim.stateHash(), 9, [1, 2]]);
  sim.restore(snapshot);
  expect(sim.agent(0).tile).toEqual({ x: 0, y: 0, z: 0 });
});

test("100,000 poses are the same views in each frame, until the memory grows or the crowd changes", () => {
  const sim = new Simulation(new TileMap(512, 512));
  const goal = {
    shared: sim.addGoal({
      rect: [
        [0, 500],
        [511, 511],
      ],
    }),
  };
  sim.spawnAll(Array.from({ length: 100_000 }, (_, it) => ({ at: [it % 500, 2 * Math.floor(it / 500)], goal })));
  run(sim, 3);
  const first = sim.poses(0.25);
  const [index, y] = [first.id.indexOf(777), first.y[first.id.indexOf(777)]];
  expect(first.x.buffer.byteLength).toBeGreaterThan(first.x.byteLength * 10);
  expect(sim.poses(0.75) === first && first.y[index] > y).toBe(true);
  new TileMap(16_384, 16_384).free();
  expect([first.x.length, sim.poses(0.8).x.length]).toEqual([0, 100_000]);
  sim.despawn(0);
  expect(sim.poses(0.9).status.filter((status) => status === Status.Moving)).toHaveLength(99_999);
});

test("a map finds its tileset among the files, with or without folders", () => {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const map = bytes(`<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
    <tileset firstgid="1" source="../art/rocks.tsx"/><layer name="ground" width="2" height="1"><data encoding="csv">1,2</data></layer></map>`);
  const tileset = bytes(`<tileset tilewidth="8" tileheight="8"><tile id="1"><properties>
    <property name="solid" type="bool" value="true"/></properties></tile></tileset>`);
  expect([...readLevel("maps/a.tmx", { "maps/a.tmx": map, "art/rocks.tsx": tileset }).terrain]).toEqual([0, 128]);
  expect([...readLevel("a.tmx", { "a.tmx": map, "rocks.tsx": tileset }).terrain]).toEqual([0, 128]);
  expect(() => readLevel("a.tmx", { "a.tmx": map })).toThrow("rocks.tsx");
  expect(() => readLevel("a.tmx", { "a.tmx": map, "rocks.tsx": tileset }, { wallLayer: "moat" })).toThrow("moat");
});

test("the module is under 1 MB compressed", () => {
  expect(brotliCompressSync(readFileSync("node_modules/throng/throng_bg.wasm")).length).toBeLessThan(1e6);
});
