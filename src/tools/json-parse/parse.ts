import { messageOf } from '../../contract/failure.ts';
import type { Query } from '../shape/json/query.ts';
import { parseQuery, selectJson } from '../shape/json/select.ts';
import { sketchJson } from '../shape/json/sketch.ts';
import { readable } from '../shape/readable.ts';
import { replyRoom, type Shown, showText } from '../shape/show.ts';
import { openText, type Text, textOf } from '../shape/text.ts';
import { invalid, type ToolContext } from '../tool.ts';

interface Input {
  text?: string;
  handle?: string;
  select?: string;
}

const SKETCH_SHARE = 0.25;

export async function parse({ text = '', handle, select }: Input, context: ToolContext) {
  const query = parseQuery(select?.trim() || '$');
  const json = handle
    ? await openText(handle.trim(), context)
    : textOf(text.replace(/^\ufeff/, ''));
  const output = { ...(await answer(json, query, context)) };
  return {
    output,
    content: [readable(output)],
    summary: `${Buffer.byteLength(output.body)} of ${json.size} bytes`,
  };
}

async function answer(json: Text, query: Query, context: ToolContext): Promise<Shown> {
  const room = replyRoom(context.config);
  const selection = await selectJson(json, query, context).catch((error: unknown) => {
    context.signal.throwIfAborted();
    throw invalid(`Nothing was parsed, because ${messageOf(error)}.`);
  });
  if (selection) return showText(textOf(selection), { room, syntax: 'json' }, context);
  return {
    // Not null, which a document can hold.
    body: query.singular ? '' : '[]',
    truncated: false,
    sketch: await sketchJson(json, Math.floor(room * SKETCH_SHARE), context),
    note: 'The JSON is valid, but select matches nothing. sketch shows its shape.',
  };
}
