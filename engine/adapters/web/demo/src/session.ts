// A game that is being played: its clock, its selection, and what the tools do to it.

import type { Edit, Formation, Tile } from "throng";
import type { Game } from "./scenes.ts";
import { View } from "./view.ts";

export type Tool = "order" | "wall" | "erase" | "pan";

const TICK_MS = 1000 / 30;
/** A slow machine then plays more slowly, and still answers. */
const MOST_TICKS_A_FRAME = 2;

export class Session {
  readonly view: View;
  readonly selected = new Set<number>();
  /** The box that is being dragged, and the keyboard's cursor. */
  box?: [Tile, Tile];
  cursor?: Tile;
  isPaused = false;
  /** A running mean. */
  tickMs = 0;
  private lagMs = 0;

  constructor(
    readonly game: Game,
    canvas: HTMLCanvasElement,
  ) {
    this.view = new View(canvas, game.sim);
    if (!game.sim.replay) game.sim.startRecording(0);
  }

  /** How much of the time to the next tick has passed. */
  get alpha(): number {
    return this.lagMs / TICK_MS;
  }

  advance(elapsedMs: number): void {
    const { sim, update } = this.game;
    if (this.isPaused) return;
    for (
      this.lagMs = Math.min(this.lagMs + elapsedMs, MOST_TICKS_A_FRAME * TICK_MS);
      this.lagMs >= TICK_MS;
      this.lagMs -= TICK_MS
    ) {
      const began = performance.now();
      if (!sim.step()) {
        [this.isPaused, this.lagMs] = [true, TICK_MS];
        return;
      }
      const tookMs = performance.now() - began;
      this.tickMs += (tookMs - this.tickMs) / Math.max(1, Math.min(20, sim.tick - 1));
      const count = sim.agentCount;
      update?.();
      if (sim.agentCount < count) this.selected.forEach((agent) => sim.has(agent) || this.selected.delete(agent));
    }
  }

  /** A stroke from one tile to the next, which may be the same. */
  stroke(tool: Tool, from: Tile, to: Tile): void {
    if (tool === "order") this.box = [this.box?.[0] ?? from, to];
    if (tool !== "wall" && tool !== "erase") return;
    const steps = Math.max(1, Math.abs(to.x - from.x), Math.abs(to.y - from.y));
    const edit = (_: unknown, step: number): Edit => ({
      kind: tool === "wall" ? "block" : "open",
      tile: this.view.clamp(from.x + ((to.x - from.x) * step) / steps, from.y + ((to.y - from.y) * step) / steps),
    });
    this.game.sim.edit(Array.from({ length: steps + 1 }, edit));
  }

  /** Ends the strokes. With the tool for orders, a drag selects and a click sends. */
  release(isDrag: boolean, formation: Formation): void {
    const [{ sim, lure, attack }, box] = [this.game, this.box];
    this.box = undefined;
    if (!box) return;
    if (isDrag) {
      this.selected.clear();
      sim.agentsInside(...box).forEach((agent) => this.selected.add(agent));
    } else if (this.selected.size > 0) {
      sim.orderGroup(this.selected, box[1], { formation, attack });
    } else if (lure) {
      lure(box[1]);
    } else {
      throw new Error("Nobody is selected. Drag a box around some agents first.");
    }
  }

  /** The replay since the scene began, or since the last one was taken. */
  takeReplay(): Uint8Array {
    try {
      return this.game.sim.stopRecording();
    } finally {
      this.game.sim.startRecording(0);
    }
  }
}
