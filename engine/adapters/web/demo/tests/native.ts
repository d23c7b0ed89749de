// What `tests/web.sh` provides: the checkout, and the native program.

import { execFileSync } from "node:child_process";

export const checkout = process.env.THRONG_CHECKOUT!;

export function throng(...options: string[]): string {
  return execFileSync(process.env.THRONG_PROGRAM!, options, { encoding: "utf8", stdio: "pipe" });
}
