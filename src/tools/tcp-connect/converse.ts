import { isUtf8 } from 'node:buffer';
import type { Socket } from 'node:net';
import { onAbort, timedOut } from '../../contract/abort.ts';

export type Received = { received: string; received_hex?: string };

const MAX_BYTES = 16 * 1024;
const MAX_HEX_BYTES = 512;
/** A raw stream has no end of message, so a pause this long is taken for one. */
const QUIET_MS = 250;

/** Sends the text, if any, and reads until the server pauses or closes, or time or room runs out. */
export async function converse(
  socket: Socket,
  text: string | undefined,
  signal: AbortSignal,
): Promise<Received & { remark: string }> {
  const chunks: Buffer[] = [];
  let size = 0;
  let quiet: NodeJS.Timeout | undefined;
  let stopWaiting = () => {};

  const ending = await new Promise<string>((resolve) => {
    stopWaiting = onAbort(signal, () => resolve('the timeout'));
    socket.once('close', () => resolve('the server closed the connection'));
    socket.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES) resolve(`the limit of ${MAX_BYTES} bytes; the rest was not read`);
      clearTimeout(quiet);
      quiet = setTimeout(resolve, QUIET_MS, 'the server paused');
    });
    if (text) socket.write(text);
  });
  stopWaiting();
  clearTimeout(quiet);
  socket.destroy();
  if (signal.aborted && !timedOut(signal)) throw signal.reason;

  const bytes = Buffer.concat(chunks, Math.min(size, MAX_BYTES));
  const awaitsLine = size === 0 && text && !text.endsWith('\n');
  return {
    received: bytes.toString(),
    received_hex: isUtf8(bytes) ? undefined : bytes.toString('hex', 0, MAX_HEX_BYTES),
    remark: `Read ${bytes.length} bytes until ${ending}.${awaitsLine ? ' It may expect a line end (\\r\\n).' : ''}`,
  };
}
