// Draws the first layer of a world on a canvas, and turns points of the page into tiles.

import type { Simulation, Tile } from "throng";
import { WALL } from "./scenes.ts";

type Colour = [red: number, green: number, blue: number];

const TEAMS: Colour[] = [
  [90, 175, 255],
  [255, 110, 85],
  [250, 210, 80],
  [200, 130, 255],
];
const SELECTED: Colour = [130, 255, 130];
const [FLOOR_PIXEL, WALL_PIXEL] = [pixel([32, 38, 46]), pixel([112, 116, 124])];
/** With more agents in sight, or fewer pixels to a tile, each is drawn as one dot. */
const MOST_ARROWHEADS = 6000;
const LEAST_ARROWHEAD_PIXELS = 5;
const MOST_OVERLAY_LINES = 1500;

export interface Marks {
  selected: Set<number>;
  cursor?: Tile;
  box?: [Tile, Tile];
  prices: boolean;
  flow: boolean;
  goals: boolean;
}

function pixel([red, green, blue]: Colour, alpha = 255): number {
  return ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;
}

/** A picture with a pixel for each tile. */
class TileImage {
  readonly canvas: OffscreenCanvas;
  private readonly image: ImageData;
  private version?: number;

  constructor(sim: Simulation) {
    this.canvas = new OffscreenCanvas(sim.width, sim.height);
    this.image = new ImageData(sim.width, sim.height);
  }

  /** Paints it anew, unless it shows this version already. */
  at(version: number, paint: (pixels: Uint32Array) => void): OffscreenCanvas {
    if (version !== this.version) {
      this.version = version;
      paint(new Uint32Array(this.image.data.buffer));
      this.canvas.getContext("2d")!.putImageData(this.image, 0, 0);
    }
    return this.canvas;
  }
}

export class View {
  private readonly context: CanvasRenderingContext2D;
  private readonly ground: TileImage;
  private readonly heat: TileImage;
  private readonly dots: TileImage;
  private frameCount = 0;
  /** The point in the middle of the canvas, in tiles, and how many times as large as the whole world it is shown. */
  private x: number;
  private y: number;
  private zoom = 1;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly sim: Simulation,
  ) {
    this.context = canvas.getContext("2d")!;
    [this.ground, this.heat, this.dots] = [new TileImage(sim), new TileImage(sim), new TileImage(sim)];
    [this.x, this.y] = [(sim.width - 1) / 2, (sim.height - 1) / 2];
  }

  /** The page's pixels to a tile. */
  private get scale(): number {
    return this.zoom * Math.min(this.canvas.clientWidth / this.sim.width, this.canvas.clientHeight / this.sim.height);
  }

  /** The nearest tile of the world. */
  clamp(x: number, y: number): Tile {
    const within = (value: number, side: number) => Math.max(0, Math.min(side - 1, Math.round(value)));
    return { x: within(x, this.sim.width), y: within(y, this.sim.height), z: 0 };
  }

  tileAt(offsetX: number, offsetY: number): Tile {
    const { clientWidth, clientHeight } = this.canvas;
    return this.clamp(
      this.x + (offsetX - clientWidth / 2) / this.scale,
      this.y + (offsetY - clientHeight / 2) / this.scale,
    );
  }

  pan(pixelsX: number, pixelsY: number): void {
    this.x = Math.max(0, Math.min(this.sim.width, this.x - pixelsX / this.scale));
    this.y = Math.max(0, Math.min(this.sim.height, this.y - pixelsY / this.scale));
  }

  /** Zooms about a point of the canvas, by default its middle. */
  magnify(factor: number, offsetX = this.canvas.clientWidth / 2, offsetY = this.canvas.clientHeight / 2): void {
    const [aside, below] = [offsetX - this.canvas.clientWidth / 2, offsetY - this.canvas.clientHeight / 2];
    this.pan(-aside, -below);
    this.zoom = Math.max(1, this.zoom * Math.min(factor, 64 / this.scale));
    this.pan(aside, below);
    if (this.zoom === 1) [this.x, this.y] = [(this.sim.width - 1) / 2, (this.sim.height - 1) / 2];
  }

  reveal(tile: Tile): void {
    const [low, high] = this.corners();
    if (tile.x < low.x || tile.x > high.x || tile.y < low.y || tile.y > high.y) [this.x, this.y] = [tile.x, tile.y];
  }

  private corners(): [Tile, Tile] {
    return [this.tileAt(0, 0), this.tileAt(this.canvas.clientWidth, this.canvas.clientHeight)];
  }

  draw(alpha: number, marks: Marks): void {
    const { canvas, context, sim } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    const scale = this.scale * devicePixelRatio;
    context.reset();
    context.setTransform(scale, 0, 0, scale, width / 2 - this.x * scale, height / 2 - this.y * scale);
    [context.imageSmoothingEnabled, context.lineWidth] = [scale < 2, 1 / this.scale];

    const paintGround = (pixels: Uint32Array) =>
      sim.terrain().forEach((it, at) => (pixels[at] = it < WALL ? FLOOR_PIXEL : WALL_PIXEL));
    context.drawImage(this.ground.at(sim.revision, paintGround), -0.5, -0.5);
    if (marks.prices)
      context.drawImage(
        this.heat.at(sim.tick >> 4, (pixels) => this.paintPrices(pixels)),
        -0.5,
        -0.5,
      );
    this.drawAgents(alpha, marks.selected);
    if (marks.flow || marks.goals) this.drawRoutes(marks);
    for (const [a, b] of [marks.box, marks.cursor && [marks.cursor, marks.cursor]].filter((box) => box !== undefined)) {
      context.strokeStyle = "white";
      context.strokeRect(
        Math.min(a.x, b.x) - 0.5,
        Math.min(a.y, b.y) - 0.5,
        Math.abs(a.x - b.x) + 1,
        Math.abs(a.y - b.y) + 1,
      );
    }
  }

  private paintPrices(pixels: Uint32Array): void {
    const prices = this.sim.prices();
    for (let at = 0; at < pixels.length; at++) {
      const sum = prices[4 * at] + prices[4 * at + 1] + prices[4 * at + 2] + prices[4 * at + 3];
      pixels[at] = pixel([255, 170, 0], Math.min(200, 2 * sum));
    }
  }

  private drawAgents(alpha: number, selected: Set<number>): void {
    const { context } = this;
    const [[low, high], width, colours] = [this.corners(), this.sim.width, [...TEAMS, SELECTED]];
    const { count, id, x, y, z, facing, team, size } = this.sim.poses(alpha);
    const colourOf = (index: number) =>
      selected.size > 0 && selected.has(id[index]) ? TEAMS.length : team[index] % TEAMS.length;
    const isSeen = (at: number) =>
      z[at] < 0.5 && x[at] > low.x - 3 && x[at] < high.x + 3 && y[at] > low.y - 3 && y[at] < high.y + 3;
    let seenCount = 0;
    for (let index = 0; index < count; index++) if (isSeen(index)) seenCount++;

    if (seenCount > MOST_ARROWHEADS || this.scale < LEAST_ARROWHEAD_PIXELS) {
      const dots = colours.map((colour) => pixel(colour));
      const paint = (pixels: Uint32Array) => {
        pixels.fill(0);
        for (let at = 0; at < count; at++)
          if (isSeen(at)) pixels[Math.round(y[at]) * width + Math.round(x[at])] = dots[colourOf(at)];
      };
      return context.drawImage(this.dots.at(this.frameCount++, paint), -0.5, -0.5);
    }
    const paths = colours.map(() => new Path2D());
    for (let index = 0; index < count; index++) {
      if (!isSeen(index)) continue;
      const [path, dx, dy] = [
        paths[colourOf(index)],
        (Math.cos(facing[index]) * size[index]) / 2,
        (Math.sin(facing[index]) * size[index]) / 2,
      ];
      path.moveTo(x[index] + dx, y[index] + dy);
      path.lineTo(x[index] - 0.8 * (dx + dy), y[index] - 0.8 * (dy - dx));
      path.lineTo(x[index] - 0.8 * (dx - dy), y[index] - 0.8 * (dy + dx));
    }
    paths.forEach((path, index) => {
      context.fillStyle = `rgb(${colours[index].join()})`;
      context.fill(path);
    });
  }

  /** The goals of the selection or of some in sight, and the flow field of the first of them. */
  private drawRoutes(marks: Marks): void {
    const { context, sim } = this;
    const [low, high] = this.corners();
    const agents = (marks.selected.size > 0 ? [...marks.selected] : sim.agentsInside(low, high)).slice(
      0,
      MOST_OVERLAY_LINES / 5,
    );
    context.beginPath();
    for (const agent of marks.goals ? agents : []) {
      const { tile, target } = sim.agent(agent);
      if (!tile || !target) continue;
      context.moveTo(tile.x, tile.y);
      context.lineTo(target.x, target.y);
    }
    const stride = Math.ceil(Math.sqrt(((high.x - low.x + 1) * (high.y - low.y + 1)) / MOST_OVERLAY_LINES));
    for (let y = low.y; marks.flow && agents.length > 0 && y <= high.y; y += stride) {
      for (let x = low.x; x <= high.x; x += stride) {
        const [next] = sim.routeSteps(agents[0], [x, y]);
        if (!next || next.z !== 0) continue;
        context.rect(x - stride / 16, y - stride / 16, stride / 8, stride / 8);
        context.moveTo(x, y);
        context.lineTo(x + (Math.sign(next.x - x) * stride) / 2, y + (Math.sign(next.y - y) * stride) / 2);
      }
    }
    context.strokeStyle = "rgb(255 255 255 / 45%)";
    context.stroke();
  }
}
