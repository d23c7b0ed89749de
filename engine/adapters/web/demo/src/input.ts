// The mouse, fingers and the keyboard on the canvas.

import type { Formation, Tile } from "throng";
import type { Session, Tool } from "./session.ts";

/** A pointer that has moved no further than this has clicked. */
const CLICK_PIXELS = 8;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export interface Controls {
  session(): Session;
  tool(): Tool;
  formation(): Formation;
  /** Runs what the user has asked for, and shows why if it fails. */
  attempt(action: () => void): void;
}

export function listen(canvas: HTMLCanvasElement, controls: Controls): void {
  listenToPointer(canvas, controls);
  listenToKeys(canvas, controls);
}

function listenToPointer(canvas: HTMLCanvasElement, { session, tool, formation, attempt }: Controls): void {
  // Firefox forgets an event's offset once it has been handled.
  type Point = { x: number; y: number };
  const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });
  let drag: { pointer: number; tool: Tool; first: Point; last: Point } | undefined;

  const move = (event: PointerEvent) => {
    if (drag?.pointer !== event.pointerId) return;
    const [{ view }, { tool: used, last }, point] = [session(), drag, pointOf(event)];
    drag.last = point;
    if (used === "pan") view.pan(point.x - last.x, point.y - last.y);
    else attempt(() => session().stroke(used, view.tileAt(last.x, last.y), view.tileAt(point.x, point.y)));
  };
  canvas.onpointerdown = (event) => {
    if (drag) return;
    canvas.setPointerCapture(event.pointerId);
    session().cursor = undefined;
    drag = {
      pointer: event.pointerId,
      tool: event.button === 0 ? tool() : "pan",
      first: pointOf(event),
      last: pointOf(event),
    };
    move(event);
  };
  canvas.onpointermove = move;
  canvas.onpointerup = (event) => {
    if (drag?.pointer !== event.pointerId) return;
    const isDrag = Math.hypot(drag.last.x - drag.first.x, drag.last.y - drag.first.y) > CLICK_PIXELS;
    if (drag.tool === "order") attempt(() => session().release(isDrag, formation()));
    drag = undefined;
  };
  canvas.onpointercancel = () => (drag = session().box = undefined);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    session().view.magnify(0.8 ** Math.sign(event.deltaY), event.offsetX, event.offsetY);
  };
}

function listenToKeys(canvas: HTMLCanvasElement, { session, tool, formation, attempt }: Controls): void {
  let isDragging = false;
  canvas.onblur = () => ([isDragging, session().box] = [false, undefined]);
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const now = session();
    const from = now.cursor ?? now.view.tileAt(canvas.clientWidth / 2, canvas.clientHeight / 2);
    const stroke = (to: Tile) => attempt(() => now.stroke(tool(), from, to));
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key].map((offset) => (event.shiftKey ? 10 * offset : offset));
      now.cursor = now.view.clamp(from.x + dx, from.y + dy);
      now.view.reveal(now.cursor);
      if (isDragging) stroke(now.cursor);
    } else if (event.key === "Enter" || event.key === " ") {
      const wasDragging = isDragging;
      [now.cursor, isDragging] = [from, event.key === " " && !isDragging];
      stroke(from);
      if (!isDragging && tool() === "order") attempt(() => now.release(wasDragging, formation()));
    } else if (["+", "=", "-"].includes(event.key)) {
      now.view.magnify(event.key === "-" ? 1 / 1.5 : 1.5);
      now.view.reveal(from);
    } else {
      return;
    }
    event.preventDefault();
  };
}
