import { stringifyExactly, withDigitsOf } from '../../contract/exact-json.ts';
import { compileNow } from '../../schema/compile-now.ts';
import { isRecord, type Schema } from '../../schema/json-schema.ts';
import { looksLikeJson } from '../../tools/shape/media.ts';
import { clip, weigh } from '../../tools/shape/page.ts';
import { readable } from '../../tools/shape/readable.ts';
import { replyRoom, type Shown, showText } from '../../tools/shape/show.ts';
import { textOf } from '../../tools/shape/text.ts';
import type { ToolContext, ToolResult } from '../../tools/tool.ts';
import type { Relayed } from '../host.ts';
import { blocksOf, mediaIn, textIn, textOfAll, toResult, weightsOf } from './result.ts';

/** Ends every text that was shortened. */
const MARK = '…';
const NO_ROOM_FOR_STRUCTURE =
  'The call succeeded, so do not repeat it. This is marked as an error only because its result is ' +
  "too long to give in the tool's output schema.";

/**
 * A result too long for one reply, as its start and a handle. Images and sound stay whole. A client
 * that knows the output schema requires structured content that fits it, so that is shortened too.
 */
export async function behindHandle(
  whole: Relayed,
  outputSchema: Schema | undefined,
  context: ToolContext,
): Promise<ToolResult> {
  const room = replyRoom(context.config);
  const { structuredContent: structured, ...rest } = whole;
  const blocks = blocksOf(whole);
  const weights = weightsOf(whole);

  function show(content: string): Promise<Shown> {
    const text = textOf(content);
    return showText(
      text,
      { room, syntax: looksLikeJson(text.bytes) ? 'json' : undefined },
      context,
    );
  }

  const text = weights.text > room ? await show(textOfAll(blocks)) : undefined;
  const data = weights.structured > room ? await show(stringifyExactly(structured)) : undefined;
  const others = blocks.filter((block) => !text || textIn(block) === undefined);
  const reply = { ...rest, content: text ? [readable({ ...text }), ...others] : others };
  const { setback, summary } = toResult(whole);
  const output = { ...(data ?? (isRecord(structured) ? structured : text)) };
  const cut = (relayed: Relayed) => ({ relayed, output, setback, summary });
  if (!data) return cut({ ...whole, ...reply });

  const where = data.handle
    ? `Call read_result with handle ${data.handle} for all of it.`
    : data.note;
  const note = `The structured result has ${data.size} bytes, and is cut here. ${where}`;
  const told = (...notes: string[]) => [...reply.content, { type: 'text', text: notes.join(' ') }];
  if (!outputSchema || whole.isError) return cut({ ...reply, content: told(note) });

  const fitting = standIn(structured, outputSchema, { room, note, media: mediaIn(blocks) });
  return fitting
    ? cut({ ...reply, content: told(note), structuredContent: fitting })
    : cut({ ...reply, content: told(NO_ROOM_FOR_STRUCTURE, note), isError: true });
}

interface Terms {
  room: number;
  note: string;
  /** The data of images and sound, which is of no use once cut. */
  media: Set<unknown>;
}

/** A shortened copy that fits the schema. It holds the note, as some clients show nothing else. */
function standIn(whole: unknown, schema: Schema, { room, note, media }: Terms): unknown {
  const fits = validatorOf(schema);
  for (let most = room; most >= 1; most = Math.floor(most * 0.75)) {
    let longest: { length: number; annotate(): void } | undefined;

    /** Lists give way before texts do, so that what is left of them is still true. */
    function shorten(value: unknown): unknown {
      if (typeof value !== 'object' || value === null) return value;
      const copy = (
        Array.isArray(value) ? value.slice(0, Math.ceil(most / 50)) : { ...value }
      ) as Record<string, unknown>;
      for (const [name, member] of Object.entries(copy)) {
        if (typeof member !== 'string' || media.has(member)) {
          copy[name] = shorten(member);
          continue;
        }
        const text = (copy[name] = clip(member, Math.max(most, 200)));
        if (member.length <= (longest?.length ?? -1)) continue;
        const annotate = () => (copy[name] = `${text.replace(/…$/, '')}${MARK} [${note}]`);
        longest = { length: member.length, annotate };
      }
      return withDigitsOf(value, copy);
    }

    const short = shorten(whole);
    if (weightsOf({ structuredContent: short }, media).structured + weigh(note) + 20 > room)
      continue;
    const noted = isRecord(short) && withDigitsOf(short, { ...short, toolgate_note: note });
    if (noted && fits(noted)) return noted;
    longest?.annotate();
    return longest && fits(short) ? short : undefined;
  }
  return undefined;
}

/** Clients check formats and we do not, so a text that has one passes only if it was not cut. */
function validatorOf(schema: Schema): (value: unknown) => boolean {
  const uncut = (_name: string, node: unknown) =>
    isRecord(node) && typeof node.format === 'string'
      ? { ...node, not: { type: 'string', pattern: MARK } }
      : node;
  try {
    const check = compileNow(JSON.parse(JSON.stringify(schema), uncut) as Schema);
    // The checker fills in defaults.
    return (value) => check(structuredClone(value)).problems.length === 0;
  } catch {
    return () => false;
  }
}
