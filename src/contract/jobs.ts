import { Failure } from './failure.ts';

interface Work {
  result: Promise<unknown>;
}

export interface Job<W extends Work> {
  id: string;
  work: W;
  ended: boolean;
  cancel(): void;
}

const MAX_RUNNING = 16;
const MAX_KEPT = 100;

/** Work that goes on after its request was answered. `close` cancels it, as its client is gone. */
export function openJobs<W extends Work>() {
  const jobs = new Map<string, Job<W>>();
  const list = () => [...jobs.values()];

  function start(begin: (signal: AbortSignal) => W): Job<W> {
    const ended = list().filter((job) => job.ended);
    if (jobs.size - ended.length >= MAX_RUNNING) {
      const message = `${MAX_RUNNING} calls run in the background. Wait for one, or cancel one.`;
      throw new Failure('RATE_LIMITED', message);
    }
    for (const { id } of ended.slice(0, -MAX_KEPT)) jobs.delete(id);

    const controller = new AbortController();
    const cancel = () => controller.abort(new Failure('CANCELLED', 'It was cancelled.'));
    const job = { id: crypto.randomUUID(), work: begin(controller.signal), ended: false, cancel };
    const end = () => (job.ended = true);
    job.work.result.then(end, end);
    jobs.set(job.id, job);
    return job;
  }

  return {
    start,
    list,
    get: (id: string) => jobs.get(id),
    close: () => list().forEach((job) => job.cancel()),
  };
}
