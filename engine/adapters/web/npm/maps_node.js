// As `throng_node.js`.

import { readFileSync } from "node:fs";
import { initSync } from "./maps.js";

initSync({ module: readFileSync(new URL("maps_bg.wasm", import.meta.url)) });

export * from "./maps.js";
export { default } from "./maps.js";
