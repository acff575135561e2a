import type { Contender } from './contenders.ts';
import { openSession, type Session } from './session.ts';

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The median time of `count` calls, one after another, after as many to warm up. */
export async function latency(count: number, call: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let index = 0; index < 2 * count; index++) {
    const started = performance.now();
    await call();
    times.push(performance.now() - started);
  }
  return median(times.slice(count));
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

/** Each contender's median. Rounds are interleaved, each on a new process, so that drift hits all alike. */
export async function compare(
  contenders: Contender[],
  rounds: number,
  measureFor: (contender: Contender) => Measure | undefined,
): Promise<Map<string, number>> {
  const samples = new Map<string, number[]>();
  for (let round = 0; round < rounds; round++) {
    for (const contender of contenders) {
      const measure = measureFor(contender);
      if (!measure) continue;
      const session = await openSession(contender.launch);
      try {
        samples.set(contender.name, [
          ...(samples.get(contender.name) ?? []),
          await measure(session),
        ]);
      } finally {
        await session.close();
      }
    }
  }
  return new Map([...samples].map(([name, values]) => [name, median(values)]));
}
