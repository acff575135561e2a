import type { Results, ResultWriter } from '../../store/results.ts';
import type { Body } from './message.ts';

/** A body larger than this goes to the results store as it arrives, so memory does not grow with it. */
export const IN_MEMORY_BYTES = 4 * 2 ** 20;
const HEAD_BYTES = 2 ** 20;

export interface Collector {
  /** False once the limit has been passed. */
  add(chunk: Buffer): boolean;
  finish(cut?: string): Body;
}

/** Changes a decompressed body before any of it is kept. */
export type BodyFilter = (collector: Collector) => Collector;

export function collect(limit: number, results: Results): Collector {
  let chunks: Buffer[] = [];
  let size = 0;
  let writer: ResultWriter | undefined;

  return {
    add(offered) {
      const chunk = size + offered.length > limit ? offered.subarray(0, limit - size) : offered;
      size += chunk.length;
      if (writer) writer.append(chunk);
      else chunks.push(chunk);

      if (!writer && size > IN_MEMORY_BYTES) {
        writer = results.create();
        for (const held of chunks) writer.append(held);
        chunks = [Buffer.concat(chunks, HEAD_BYTES)];
      }
      return chunk === offered;
    },
    finish(cut) {
      writer?.close();
      // Always a copy: a slice of a socket's buffer would keep all of it alive in the cache.
      return { size, bytes: Buffer.concat(chunks), handle: writer?.handle, cut };
    },
  };
}
