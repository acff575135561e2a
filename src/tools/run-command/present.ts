import { basename } from 'node:path';
import { showContent } from '../shape/content.ts';
import { characterStart, MAX_CHARACTER_BYTES, weigh } from '../shape/page.ts';
import { readable } from '../shape/readable.ts';
import { pageOf, replyRoom } from '../shape/show.ts';
import { keep, readRange, type ShapeContext, type Text } from '../shape/text.ts';
import type { ToolContext, ToolResult } from '../tool.ts';
import type { CommandOutput } from './template.ts';
import type { Ended } from './watch.ts';

/** Of a reply, what stderr may take when stdout needs the rest. */
const STDERR_SHARE = 0.35;
/** A build or a test run gives its verdict last. */
const TAIL_SHARE = 0.2;
const FIELD_BYTES = 300;
const GAP = '\n[…]\n';

export async function present(
  program: string,
  { stdout, stderr, how }: Ended,
  context: ToolContext,
): Promise<ToolResult<CommandOutput>> {
  const room = replyRoom(context.config);
  const errorRoom = Math.max(room * STDERR_SHARE, room - 2 * stdout.size - FIELD_BYTES);
  const facts = { ...outcomeOf(how), ...(await showErrors(stderr, errorRoom, context)) };

  const left = room - weigh(facts);
  const options = { room: left, type: 'text/plain', partial: how.kind !== 'exited' };
  let content = await showContent(stdout, options, context);
  let tail: string | undefined;
  if (content.truncated && !content.sketch) {
    tail = await tailOf(stdout, left * TAIL_SHARE, context);
    const stored = { ...stdout, handle: stdout.handle ?? content.handle };
    content = await showContent(stored, { ...options, room: left - weigh({ tail }) }, context);
  }

  const { image, ...shown } = content;
  const output = { ...facts, ...shown, tail, truncated: shown.truncated || 'cut' in facts };
  const ending = facts.cut
    ? `was ended, as ${facts.cut}`
    : `ended with ${facts.signal ?? `status ${facts.exit_code}`}`;
  return {
    output,
    content: image ? [readable(output), image] : [readable(output)],
    setback: facts.exit_code === 0 ? undefined : 'lasting',
    summary: `${basename(program)} ${ending}, ${stdout.size + stderr.size} bytes`,
  };
}

function outcomeOf(how: Ended['how']): Partial<CommandOutput> {
  switch (how.kind) {
    case 'exited':
      return { exit_code: how.code ?? undefined, signal: how.signal ?? undefined };
    case 'aborted':
      return { timed_out: true, cut: 'its deadline passed' };
    case 'overflowed':
      return { cut: how.why };
  }
}

/** All of it, or its start and its end. */
async function showErrors(text: Text, room: number, context: ShapeContext) {
  if (text.size === 0) return {};
  const whole = await pageOf(text, 0, Math.floor(room), context);
  if (whole.next_offset === undefined) return { stderr: whole.body };
  const half = Math.floor((room - FIELD_BYTES / 3) / 2);
  const start = await pageOf(text, 0, half, context);
  return {
    stderr: start.body + GAP + (await tailOf(text, half, context)),
    stderr_handle: await keep(text, context).catch(() => undefined),
  };
}

/** As much of the end as weighs at most `room`, from the start of a line if one is near. */
async function tailOf(text: Text, room: number, context: ShapeContext): Promise<string> {
  const from = Math.max(0, text.size - Math.floor(room) - MAX_CHARACTER_BYTES);
  const bytes = await readRange(text, from, text.size, context);
  for (let length = Math.floor(room); length > 0; length = Math.floor(length * 0.8)) {
    const tail = bytes.toString('utf8', characterStart(bytes, Math.max(0, bytes.length - length)));
    if (weigh(tail) <= room) return tail.replace(/^[^\n]{0,200}\n(?=.)/s, '');
  }
  return '';
}
