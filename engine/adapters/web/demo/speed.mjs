// Times ticks and poses in Chromium, from a save: node speed.mjs FILE TICKS

import { chromium } from "playwright-core";

const [save, ticks] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.THRONG_CHROMIUM });
const page = await browser.newPage();
await page.route("http://localhost/**", (route) => {
  const name = new URL(route.request().url()).pathname.slice(1);
  return route.fulfill(
    name ? { path: name === "save" ? save : `node_modules/throng/${name}` } : { contentType: "text/html", body: "" },
  );
});
await page.goto("http://localhost/");
const time = async (count) => {
  const { default: init, Simulation, Snapshot } = await import("/throng.js");
  await init();
  const sim = Simulation.fromSnapshot(Snapshot.fromBytes(new Uint8Array(await (await fetch("/save")).arrayBuffer())));
  const meanMs = (times, work) => {
    const began = performance.now();
    for (let index = 0; index < times; index++) work();
    return (performance.now() - began) / times;
  };
  const [tickMs, stateHash] = [meanMs(count, () => sim.step()), sim.stateHash()];
  return { tickMs, stateHash, tickAndPosesMs: meanMs(100, () => sim.step() && sim.poses(0.5)) };
};
console.log(await page.evaluate(time, Number(ticks)));
await browser.close();
