import { parseExactly } from '../../contract/exact-json.ts';
import { splitLines } from '../../contract/line-splitter.ts';
import { isRecord } from '../../schema/json-schema.ts';

const DATA = 'data:';
const LONG_NUMBER = /\d{16}/;

/**
 * The SDK rounds integers past 2^53 as it parses. A JSON body is parsed for it. An event that may
 * hold one is parsed a second time, and given to `onEvent` before the SDK has it.
 */
export function keepingDigits(
  response: Response,
  onEvent: (message: Record<string, unknown>) => void,
): Response {
  if (!response.body || !response.headers.get('content-type')?.includes('text/event-stream'))
    return Object.assign(response, { json: async () => parseExactly(await response.text()) });

  function line(text: string): void {
    if (!text.startsWith(DATA) || !LONG_NUMBER.test(text)) return;
    try {
      const message = parseExactly(text.slice(DATA.length));
      if (isRecord(message)) onEvent(message);
    } catch {
      // Only a part of an event, which is left to the SDK.
    }
  }

  // The size of an event is limited where it is read.
  const lines = splitLines(Infinity, { line, overflow() {} });
  const watcher = new TransformStream<Uint8Array>({
    transform(chunk, controller) {
      lines.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(watcher), response);
}
