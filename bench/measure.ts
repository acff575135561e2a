import { type Launch, openSession, type Session } from './session.ts';

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export async function timeOf(call: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await call();
  return performance.now() - started;
}

/** The median time of `count` calls, one after another, after as many to warm up. */
export async function latency(count: number, call: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < 2 * count) times.push(await timeOf(call));
  return median(times.slice(count));
}

/** The same for as many calls as fit in `ms`, and at least three. */
export async function latencyWithin(ms: number, call: () => Promise<unknown>): Promise<number> {
  const end = performance.now() + ms;
  const times: number[] = [];
  while (times.length < 6 || performance.now() < end) times.push(await timeOf(call));
  return median(times.slice(times.length / 2));
}

/** Calls a second with 32 in flight, after as many to warm up. */
export async function throughput(count: number, call: () => Promise<unknown>): Promise<number> {
  async function run(): Promise<number> {
    const started = performance.now();
    let left = count;
    await Promise.all(
      Array.from({ length: 32 }, async () => {
        while (left-- > 0) await call();
      }),
    );
    return (1000 * count) / (performance.now() - started);
  }
  await run();
  return run();
}

export type Measure = (session: Session) => Promise<number> | number;

/** Takes one figure. */
export type Trial = () => Promise<number>;

/** Measures on a new process each time. */
export function measureOn(launch: Launch, measure: Measure): Trial {
  return async () => {
    const session = await openSession(launch);
    try {
      return await measure(session);
    } finally {
      await session.close();
    }
  };
}

/** Each trial's median. The rounds are interleaved, so that drift hits all alike. */
export async function interleave(rounds: number, trials: Trial[]): Promise<number[]> {
  const samples = trials.map((trial) => ({ trial, figures: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { trial, figures } of samples) figures.push(await trial());
  }
  return samples.map(({ figures }) => median(figures));
}
