import type { Writable } from 'node:stream';

/** Writes values as JSON lines. Those of one turn of the event loop share a system call. */
export function lineWriter(stream: Writable): (value: unknown) => void {
  return (value) => {
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    stream.write(`${JSON.stringify(value)}\n`);
  };
}
