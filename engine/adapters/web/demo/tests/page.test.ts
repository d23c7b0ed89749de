// Drives the built page in Chromium. What it did is read from the replays that it downloads.

import { readFileSync } from "node:fs";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { Simulation } from "throng";
import { preview, type PreviewServer } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { checkout, throng } from "./native.ts";

const slowly = { timeout: 60_000 };
let [browser, server] = [undefined! as Browser, undefined! as PreviewServer];

beforeAll(async () => {
  server = await preview({ preview: { host: "127.0.0.1", port: 0 } });
  browser = await chromium.launch({ executablePath: process.env.THRONG_CHROMIUM });
});

afterAll(() => Promise.all([browser.close(), server.close()]));

async function visit(scene: string, options: BrowserContextOptions = {}): Promise<Page> {
  const [page, errors] = [await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options }), [] as Error[]];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(server.resolvedUrls!.local[0]);
  await shows(page, "#figures", "agents");
  await page.selectOption("#scene", scene);
  return page;
}

const shows = (page: Page, id: string, text: string) => expect.poll(() => page.textContent(id), slowly).toContain(text);
const screenshot = (page: Page, name: string) =>
  page.screenshot({ path: `${process.env.THRONG_SCREENSHOTS}/${name}.png` });

async function figure(page: Page, pattern: RegExp): Promise<number> {
  return Number(pattern.exec((await page.textContent("#figures"))!)?.[1].replaceAll(",", ""));
}

async function ticks(page: Page, count: number): Promise<void> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const tick = () => figure(page, /Tick ([\d,]+)/);
  await expect.poll(tick, slowly).toBeGreaterThan((await tick()) + count);
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** Has the native program verify the page's replay, and gives how many walls the world gained in it. */
async function downloadReplay(page: Page): Promise<{ replay: Simulation; newWalls: number }> {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  throng("replay", "verify", await download.path());
  const replay = Simulation.fromReplay(readFileSync(await download.path()));
  const walls = () => replay.terrain().filter((terrain) => terrain >= 128).length;
  const before = walls();
  replay.verify();
  return { replay, newWalls: walls() - before };
}

async function drop(page: Page, name: string, bytes: Uint8Array): Promise<void> {
  await page.evaluate(
    ([fileName, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))], fileName));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [name, Buffer.from(bytes).toString("base64")],
  );
}

test("a battle is fought, and the mouse selects, orders and builds", async () => {
  const page = await visit("battle");
  // Begins anew and pauses within one frame, so that the armies are apart however slow the machine is.
  await page.evaluate(() => {
    document.getElementById("scene")!.dispatchEvent(new Event("change"));
    document.getElementById("pause")!.click();
  });
  await drag(page, [2, 2], [480, 715]);
  await shows(page, "#figures", "600 agents, 300 selected");
  await page.selectOption("#formation", "wedge");
  await page.mouse.click(600, 300);
  await page.check("[value=wall]");
  await drag(page, [300, 100], [300, 200]);
  await page.click("#pause");
  await expect.poll(() => figure(page, /(\d+) agents/), slowly).toBeLessThan(590);
  await page.click("#pause");
  await screenshot(page, "battle");
  const { replay, newWalls } = await downloadReplay(page);
  expect(newWalls).toBeGreaterThan(10);
  expect([...replay.agentIds()].filter((id) => replay.agent(id).target).length).toBeGreaterThan(100);
});

test("the keyboard alone selects and builds", async () => {
  const page = await visit("colony");
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.focus("#world");
  await press("Enter");
  await shows(page, "#message", "Nobody is selected");
  await press(
    "Shift+ArrowLeft",
    "Shift+ArrowUp",
    "Space",
    "Shift+ArrowRight",
    "Shift+ArrowRight",
    "Shift+ArrowDown",
    "Shift+ArrowDown",
    "Space",
  );
  await shows(page, "#figures", "selected");
  await page.focus("[value=order]");
  await press("ArrowRight");
  await page.focus("#world");
  await press("ArrowRight", "ArrowRight", "Space", "Shift+ArrowUp", "Space");
  await page.check("#goals");
  await ticks(page, 20);
  await screenshot(page, "colony");
  expect((await downloadReplay(page)).newWalls).toBeGreaterThan(5);
});

test("on a phone, a tap lures the horde", async () => {
  const page = await visit("horde", {
    viewport: { width: 390, height: 780 },
    hasTouch: true,
    isMobile: true,
    deviceScaleFactor: 2,
  });
  await page.touchscreen.tap(40, 60);
  await ticks(page, 30);
  await screenshot(page, "phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  const { replay } = await downloadReplay(page);
  expect(replay.agent(0).target!.x).toBeLessThan(replay.width / 5);
});

test("the crowd's size changes, and each overlay draws something", async () => {
  const page = await visit("warehouse");
  await ticks(page, 150);
  await page.click("#pause");
  const picture = () => page.evaluate(() => document.querySelector("canvas")!.toDataURL());
  for (const overlay of ["#flow", "#goals", "#prices"]) {
    const before = await picture();
    await page.check(overlay);
    await expect.poll(async () => (await picture()) !== before, slowly).toBe(true);
    await screenshot(page, `warehouse-${overlay.slice(1)}`);
    await page.uncheck(overlay);
    await expect.poll(async () => (await picture()) === before, slowly).toBe(true);
  }
  await page.selectOption("#scene", "horde");
  await page.selectOption("#size", "100000");
  await shows(page, "#figures", "100,000 agents");
  await ticks(page, 30);
  await screenshot(page, "horde");
});

test("dropped files play, and bad ones are explained", async () => {
  const page = await visit("colony");
  throng("run", "--city", "128", "--agents", "500", "--ticks", "40", "--record", "native.replay");
  const replay = readFileSync("native.replay");
  await drop(page, "native.replay", replay);
  await shows(page, "#figures", "Tick 40 of 40");
  expect(await page.textContent("#message")).toBe("");
  await page.check("[value=wall]");
  await page.mouse.click(400, 300);
  await shows(page, "#message", "a replay cannot be changed");

  await drop(page, "<b>yard</b>.tmx", readFileSync(`${checkout}/tests/samples/yard.tmx`));
  await shows(page, "#hint", "Errands on <b>yard</b>.tmx");
  await drop(page, "cut.replay", replay.subarray(0, 40));
  await shows(page, "#message", "cut short");
  await drop(page, "notes.txt", new TextEncoder().encode("..\n.?!"));
  await shows(page, "#message", "notes.txt");
  await ticks(page, 3);
});

test("a module that does not load is explained", async () => {
  const page = await browser.newPage();
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto(server.resolvedUrls!.local[0]);
  await shows(page, "#message", "throng could not be loaded");
  await page.close();
});
