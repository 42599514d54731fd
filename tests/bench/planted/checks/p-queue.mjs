import { refuses, same } from "../expect.cjs";
import PQueue from "./package/dist/index.js";

const turn = () => new Promise((resolve) => setImmediate(resolve));

async function results() {
  const queue = new PQueue();
  same(await queue.add(async () => 1));
  same(await queue.addAll([() => 2, async () => 3]));
  same(await queue.add(() => Promise.reject(new RangeError("no"))).catch((error) => error));
  refuses(() => new PQueue({ concurrency: 0 }));
  refuses(() => new PQueue({ timeout: -1 }));
}

async function concurrency() {
  const queue = new PQueue({ concurrency: 2 });
  for (let count = 0; count < 3; count++) queue.add(turn);
  same([queue.size, queue.pending, queue.isSaturated]);
  same(queue.runningTasks);
  await queue.onIdle();
  same([queue.size, queue.pending, queue.isSaturated]);
}

async function priorities() {
  const queue = new PQueue({ concurrency: 1, autoStart: false });
  const order = [];
  for (const [id, priority] of [["a", 0], ["b", 2], ["c", 1], ["d", 2]]) queue.add(() => order.push(id), { id, priority });
  same(queue.sizeBy({ priority: 2 }));
  queue.setPriority("a", 3);
  refuses(() => queue.setPriority("z", 1));
  await queue.start().onIdle();
  same(order);
}

async function pausing() {
  const queue = new PQueue({ concurrency: 1 });
  queue.pause();
  queue.add(turn);
  queue.add(turn);
  same([queue.isPaused, queue.size, queue.pending]);
  queue.start();
  await queue.onSizeLessThan(1);
  same([queue.isPaused, queue.size, queue.pending]);
  queue.add(turn);
  queue.clear();
  await queue.onPendingZero();
  same([queue.size, queue.pending]);
}

async function events() {
  const queue = new PQueue({ concurrency: 1 });
  const seen = [];
  for (const name of ["add", "active", "completed", "next", "empty", "idle"]) queue.on(name, () => seen.push(name));
  queue.add(turn);
  queue.add(turn);
  await queue.onEmpty();
  await queue.onIdle();
  same(seen);
}

async function aborting() {
  const queue = new PQueue({ concurrency: 1 });
  const controller = new AbortController();
  queue.add(turn);
  const waiting = queue.add(() => "ran", { signal: controller.signal });
  controller.abort("stopped");
  same(queue.size);
  same(await waiting.catch((reason) => reason));
  await queue.onIdle();
}

for (const check of [results, concurrency, priorities, pausing, events, aborting]) await check();
