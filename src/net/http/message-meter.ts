const BLANK_LINES = ['\n\n', '\r\r', '\n\r'];

/**
 * Takes a body's chunks, and gives the size so far of the message that each belongs to. An event
 * stream may go on for ever, so there each event counts by itself, to within a chunk.
 */
export function messageMeter(contentType = ''): (chunk: Buffer) => number {
  const hasEvents = /^\s*text\/event-stream/i.test(contentType);
  let bytes = 0;
  let last = '';
  return (chunk) => {
    const size = bytes + chunk.length;
    const seam = last + chunk.toString('latin1', 0, 1);
    const endsEvent =
      hasEvents && BLANK_LINES.some((blank) => blank === seam || chunk.includes(blank));
    last = chunk.toString('latin1', chunk.length - 1) || last;
    bytes = endsEvent ? 0 : size;
    return size;
  };
}
