// Node cannot fetch a file, so here the module is loaded on import. `init` then has nothing left to do.

import { readFileSync } from "node:fs";
import { initSync } from "./throng.js";

initSync({ module: readFileSync(new URL("throng_bg.wasm", import.meta.url)) });

export * from "./throng.js";
export { default } from "./throng.js";
