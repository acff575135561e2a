import { isAscii, isUtf8 } from 'node:buffer';
import { setImmediate } from 'node:timers/promises';
import { formatCount } from '../../contract/text.ts';
import { occurrences } from '../file/lines.ts';
import { withFile } from '../file/open.ts';
import type { FileInput } from '../file/schema.ts';
import { misreadNote, textIn } from '../file/text.ts';
import { characterStart } from '../shape/page.ts';
import type { ToolContext } from '../tool.ts';
import { createTally } from './tally.ts';

/** This much of the slowest text takes about a millisecond, and then other calls get a turn. */
const PIECE_BYTES = 4 * 1024;
const TURN_MS = 1;
const PROGRESS_MS = 1000;
const REPLACEMENT = Buffer.from('\ufffd');

export function count(input: FileInput, context: ToolContext) {
  return withFile(input.path, context, async (file) => {
    const text = await textIn(file, input.encoding, context.signal);
    const tally = createTally();
    let breaks = 0;
    let endsInBreak = true;
    let misread = false;
    let reported = performance.now();

    for await (const { bytes } of text.chunks()) {
      breaks += occurrences(bytes, text.newline);
      endsInBreak = bytes.at(-1) === text.newline;
      if (isAscii(bytes)) tally.add(bytes);
      else {
        misread ||= !isUtf8(bytes) || bytes.includes(REPLACEMENT);
        await inTurns(bytes, tally.add);
      }
      if (performance.now() - reported > PROGRESS_MS) {
        reported = performance.now();
        context.progress(`Counted ${formatCount(tally.total.words, 'word')} so far.`);
      }
    }

    const lines = endsInBreak ? breaks : breaks + 1;
    const note = misread ? misreadNote(text) : undefined;
    return {
      output: { ...tally.total, lines, file_bytes: file.size, note },
      summary: `${formatCount(tally.total.words, 'word')} in ${formatCount(lines, 'line')}`,
    };
  });
}

async function inTurns(bytes: Buffer, use: (piece: Buffer) => void): Promise<void> {
  let since = performance.now();
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = characterStart(bytes, start + PIECE_BYTES);
    use(bytes.subarray(start, end));
    if (performance.now() - since < TURN_MS) continue;
    await setImmediate();
    since = performance.now();
  }
}
