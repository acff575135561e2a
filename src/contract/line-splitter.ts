export interface LineEvents {
  line(text: string): void;
  /** A line passed the limit. The rest of it is skipped; `start` is its first bytes. */
  overflow(start: string): void;
}

const NEWLINE = 0x0a;
const START_BYTES = 256;

/** Cuts a byte stream into lines in bounded memory, which node:readline cannot. */
export function splitLines(maxBytes: number, events: LineEvents) {
  let parts: Buffer[] = [];
  let size = 0;

  function add(part: Buffer): void {
    if (size > maxBytes || part.length === 0) return;
    parts.push(part);
    size += part.length;
    if (size <= maxBytes) return;
    events.overflow(Buffer.concat(parts, Math.min(size, START_BYTES)).toString());
    parts = [];
  }

  function endLine(): void {
    // trim() also takes a carriage return and a byte order mark.
    const text = String(parts.length === 1 ? parts[0] : Buffer.concat(parts)).trim();
    parts = [];
    size = 0;
    if (text) events.line(text);
  }

  return {
    write(chunk: Buffer): void {
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
        add(chunk.subarray(start, end));
        endLine();
      }
      add(chunk.subarray(start));
    },
    /** The last line needs no newline. */
    end: endLine,
  };
}
