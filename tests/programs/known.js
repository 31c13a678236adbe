// known.js ROUNDS THREADS: as known.py. Its threads are workers.
const fs = require("fs"), zlib = require("zlib"), { Worker, isMainThread, workerData } = require("worker_threads");
const SLOWER = Number(process.env.SLOWER ?? 1), TEXT = Buffer.from(Array.from({ length: 200000 }, (_, i) => i * i % 251));
const [rounds, threads] = isMainThread ? process.argv.slice(2).map(Number) : workerData;

function parse() {
  let x = 1;
  for (let i = 0, end = 1500000 * SLOWER | 0; i < end; i++) x = Math.imul(x, 31) + (x >>> 7) | 0;
  return x;
}

function size() {
  let x = 2;
  for (let i = 0; i < 500000; i++) x = Math.imul(x, 33) + (x >>> 5) | 0;
  return x;
}

function order() {
  let x = 3;
  for (let i = 0; i < 1000000; i++) x = Math.imul(x, 37) + (x >>> 3) | 0;
  return x;
}

function pack() {
  return zlib.deflateSync(TEXT, { level: 9 }).length;
}

function descend(depth) {
  return depth ? descend(depth - 1) + 1 : 0;
}

/** Time that passed, less the thread's waits for a CPU. */
function threadTime() {
  return Number(process.hrtime.bigint()) / 1e9 - fs.readFileSync("/proc/thread-self/schedstat", "latin1").split(" ")[1] / 1e9;
}

function work() {
  const times = { parse: 0, size: 0, order: 0, pack: 0 };
  let sum = 0;
  for (let round = 0; round < rounds; round++)
    for (const step of [parse, size, order, pack]) {
      times[step.name] -= threadTime();
      sum += step();
      times[step.name] += threadTime();
    }
  for (const name in times) fs.writeSync(2, `step ${name} ${times[name]}\n`);
  return sum;
}

if (isMainThread && threads > 1) new Worker(__filename, { workerData: [rounds, threads] });
const sum = work();
if (isMainThread) console.log(sum, descend(9000));
