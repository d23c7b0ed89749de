// Files that are dropped on the page or taken from it.

import { Simulation, Snapshot, TileMap } from "throng";
import { ERRAND_SIZES, errands, type Scene } from "./scenes.ts";

/** What maps use, and is no map itself. */
const COMPANION = /\.(tsx|tsj|tx|tj|tiled-project|png|jpe?g)$/i;
const MAX_BYTES = 256 << 20;

/** The scene that these files make, and what may have been misread. */
export async function sceneOf(files: File[]): Promise<[Scene, string[]]> {
  const large = files.find((file) => file.size > MAX_BYTES);
  if (large) throw new Error(`${large.name} is larger than this page's limit of ${MAX_BYTES >> 20} MiB.`);
  const candidates = files.filter((file) => !COMPANION.test(file.name));
  const main = candidates.find((file) => /\.(tmx|tmj|ldtk)$/i.test(file.name)) ?? candidates[0];
  if (!main) throw new Error("There is no map, save or replay among these files.");
  const contents = Object.fromEntries(
    await Promise.all(files.map(async (it) => [it.name, new Uint8Array(await it.arrayBuffer())] as const)),
  );
  const bytes = contents[main.name];

  const signature = new TextDecoder().decode(bytes.subarray(0, 8));
  if (signature === "THRREPLY") {
    return [
      {
        sizes: [],
        start: () => ({ sim: Simulation.fromReplay(bytes), hint: `A replay: ${main.name}. Each tick is checked.` }),
      },
      [],
    ];
  }
  if (signature === "THRSNAPS") {
    return [{ sizes: [], start: () => ({ sim: resume(bytes), hint: `A save: ${main.name}.` }) }, []];
  }
  const maps = await import("throng/maps");
  await maps.default();
  const { width, height, terrain, costs, warnings } = maps.readLevel(main.name, contents);
  const start = (size: number) =>
    errands(TileMap.fromTerrain(width, height, terrain, costs), size, `Errands on ${main.name}.`);
  return [{ sizes: ERRAND_SIZES, start }, warnings];
}

function resume(bytes: Uint8Array): Simulation {
  const snapshot = Snapshot.fromBytes(bytes);
  const sim = Simulation.fromSnapshot(snapshot);
  snapshot.free();
  return sim;
}

export function download(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
