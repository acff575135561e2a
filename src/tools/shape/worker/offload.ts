import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { unlessAborted } from '../../../contract/abort.ts';
import { codeOf } from '../../../contract/failure.ts';
import { chunksOf, type ShapeContext, type Text } from '../text.ts';
import { WORKER_ENTRY } from './entry.ts';
import type { Answer, Job } from './main.ts';

const MAX_WORKERS = 4;
const HEAP_MB = 256;
const IDLE_MS = 5000;
/** A worker that held more is ended, which is the one sure way to get its memory back. */
const REUSE_BYTES = 4 * 2 ** 20;

const running = new Set<Promise<unknown>>();
let spare: { worker: Worker; timer: NodeJS.Timeout } | undefined;

/**
 * Runs a job whose time or memory has no small bound on another thread, which is ended if the call
 * is aborted. Rejects with an Error that gives the reason as a clause.
 */
export async function offload(job: Job, text: Text, context: ShapeContext) {
  const { signal } = context;
  try {
    while (running.size >= MAX_WORKERS) await unlessAborted(Promise.race(running), signal);
    signal.throwIfAborted();
    const work = runInWorker(job, text, context);
    const ended: Promise<unknown> = work.catch(() => {}).then(() => running.delete(ended));
    running.add(ended);
    return await work;
  } catch (error) {
    if (signal.aborted) throw new Error('the deadline passed first');
    if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Error(`it needs over ${HEAP_MB} MB of memory`);
  }
}

async function runInWorker(job: Job, text: Text, context: ShapeContext) {
  const input = new Uint8Array(text.size);
  for await (const { offset, bytes } of chunksOf(text, context)) input.set(bytes, offset);

  const worker = takeWorker();
  let answer: Answer | undefined;
  try {
    worker.postMessage({ job, input: input.buffer }, [input.buffer]);
    [answer] = (await once(worker, 'message', { signal: context.signal })) as [Answer];
  } finally {
    if (answer && text.size <= REUSE_BYTES && !spare) keepSpare(worker);
    else void worker.terminate();
  }
  const { output, error } = answer;
  if (error !== undefined) throw new Error(error);
  return output && Buffer.from(output.buffer, output.byteOffset, output.length);
}

function takeWorker(): Worker {
  clearTimeout(spare?.timer);
  const worker = spare?.worker ?? startWorker();
  spare = undefined;
  return worker;
}

function startWorker(): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  // A job hears of its worker's error. One that comes after an abort must not end the process.
  const worker = new Worker(WORKER_ENTRY, { resourceLimits }).on('error', () => {});
  worker.unref();
  return worker;
}

function keepSpare(worker: Worker): void {
  const timer = setTimeout(() => void takeWorker().terminate(), IDLE_MS).unref();
  spare = { worker, timer };
}
