// The page: its controls, its messages and its frames.

import init, { type Formation } from "throng";
import { download, sceneOf } from "./files.ts";
import { listen } from "./input.ts";
import { scenes, type Scene } from "./scenes.ts";
import { Session, type Tool } from "./session.ts";

const element = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const canvas = element<HTMLCanvasElement>("world");
const [sceneList, sizeList, formationList] = ["scene", "size", "formation"].map(element<HTMLSelectElement>);
const [picker, prices, flow, goals] = ["files", "prices", "flow", "goals"].map(element<HTMLInputElement>);
const counted = (count: number) => count.toLocaleString("en");

let session: Session;

function say(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function complain(error: unknown): void {
  const isCrash = error instanceof WebAssembly.RuntimeError;
  say(
    "message",
    isCrash ? "The simulation has stopped, perhaps for lack of memory. Reload the page." : (error as Error).message,
  );
}

function attempt(action: () => void): void {
  say("message", "");
  try {
    action();
  } catch (error) {
    complain(error);
  }
}

/** If that fails, the game that is running goes on. */
function start(scene: Scene, size = scene.sizes[1]): void {
  const [last, next] = [session as Session | undefined, new Session(scene.start(size), canvas)];
  session = next;
  last?.game.sim.free();
  sizeList.replaceChildren(...scene.sizes.map((it) => new Option(counted(it), String(it), false, it === size)));
  sizeList.disabled = scene.sizes.length === 0;
  element<HTMLButtonElement>("download").disabled = next.game.sim.replay !== undefined;
  say("hint", next.game.hint);
}

async function open(files: File[]): Promise<void> {
  try {
    const [scene, warnings] = await sceneOf(files);
    start(scene);
    [scenes.own, sceneList.value] = [scene, "own"];
    sceneList.selectedOptions[0].hidden = false;
    say("message", warnings.join(" "));
  } catch (error) {
    complain(error);
  }
}

function report(): void {
  const [{ sim }, { tickMs, selected, isPaused }] = [session.game, session];
  const agents = `${counted(sim.agentCount)} agents${selected.size > 0 ? `, ${counted(selected.size)} selected` : ""}`;
  const end = sim.replay ? ` of ${counted(sim.replay.lastTick)}` : "";
  say("figures", `${agents}\nTick ${counted(sim.tick)}${end}, ${tickMs.toFixed(2)} ms each`);
  say("pause", isPaused ? "Play" : "Pause");
}

function frame(before: number, now: number): void {
  requestAnimationFrame((next) => frame(now, next));
  try {
    session.advance(now - before);
    const { selected, cursor, box } = session;
    session.view.draw(session.alpha, {
      selected,
      cursor,
      box,
      prices: prices.checked,
      flow: flow.checked,
      goals: goals.checked,
    });
    report();
  } catch (error) {
    session.isPaused = true;
    complain(error);
  }
}

function play(): void {
  const { sim } = session.game;
  if (sim.replay?.lastTick === sim.tick) sim.seek(sim.replay.firstTick);
  session.isPaused = !session.isPaused;
}

function run(): void {
  attempt(() => start(scenes[sceneList.value] ?? scenes.horde));
  sceneList.onchange = () => attempt(() => start(scenes[sceneList.value]));
  sizeList.onchange = () => attempt(() => start(scenes[sceneList.value], Number(sizeList.value)));
  element("pause").onclick = () => attempt(play);
  element("zoom-in").onclick = () => session.view.magnify(1.5);
  element("zoom-out").onclick = () => session.view.magnify(1 / 1.5);
  element("download").onclick = () => attempt(() => download(`${sceneList.value}.replay`, session.takeReplay()));
  element("open").onclick = () => picker.click();
  picker.onchange = () => open([...picker.files!]).then(() => (picker.value = ""));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    void open([...event.dataTransfer!.files]);
  };
  listen(canvas, {
    session: () => session,
    tool: () => document.querySelector<HTMLInputElement>("[name=tool]:checked")!.value as Tool,
    formation: () => formationList.value as Formation,
    attempt,
  });
  requestAnimationFrame((now) => frame(now, now));
}

init().then(run, (error: Error) =>
  say("message", `throng could not be loaded. It needs WebAssembly with SIMD. ${error.message}`),
);
