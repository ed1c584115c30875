// Runs a test program for wasm32-unknown-unknown. It has no way to print, so a failure shows as a trap,
// whose stack names the test.
import { readFileSync } from "node:fs";

Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = performance.now();
process.exitCode = instance.exports.main(0, 0);
console.log(`exit status ${process.exitCode} after ${Math.round(performance.now() - start)} ms`);
