import { formatBytes, oneLine } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { ToolResult } from '../../tools/tool.ts';
import type { Relayed } from '../host.ts';

export type Block = Record<string, unknown>;

export function blocksOf({ content }: Relayed): Block[] {
  return Array.isArray(content) ? content.filter(isRecord) : [];
}

/** The text of a text block, or of an embedded resource. */
export function textIn({ text, resource }: Block): string | undefined {
  const found = isRecord(resource) ? resource.text : text;
  return typeof found === 'string' ? found : undefined;
}

export const textOfAll = (blocks: Block[]) =>
  blocks
    .map(textIn)
    .filter((text) => text !== undefined)
    .join('\n');

/** The data of images, sound and binary resources. */
export function mediaIn(blocks: Block[]): Set<unknown> {
  const all = blocks.map(({ data, resource }) => (isRecord(resource) ? resource.blob : data));
  return new Set(all.filter(Boolean));
}

/** A client shows its model the text or the structure. Media is not read as text in either. */
export function weightsOf(relayed: Relayed, media = mediaIn(blocksOf(relayed))) {
  const withoutMedia = (_name: string, value: unknown) => (media.has(value) ? '' : value);
  const json = JSON.stringify(relayed.structuredContent, media.size > 0 ? withoutMedia : undefined);
  const text = Buffer.byteLength(textOfAll(blocksOf(relayed)));
  return { text, structured: Buffer.byteLength(json ?? '') };
}

/** Not a request for input, nor a task that is still to finish. */
export const isComplete = ({ resultType = 'complete' }: Relayed) => resultType === 'complete';

/** A server's answer, with what workflows, plain JSON-RPC and the audit need of it. */
export function toResult(relayed: Relayed): ToolResult {
  if (!isComplete(relayed)) return { relayed, output: {}, summary: 'asks the client for input' };
  const { structuredContent, isError } = relayed;
  const blocks = blocksOf(relayed);
  const text = textOfAll(blocks);
  const others = blocks.filter((block) => textIn(block) === undefined);
  const output = isRecord(structuredContent)
    ? structuredContent
    : { text, ...(others.length > 0 && { content: others }) };

  if (isError) {
    const summary = oneLine(text.slice(0, 1000), 300) || 'The server reported an error';
    return { relayed, output, summary, setback: 'lasting' };
  }
  const kinds = new Set(others.map(({ type }) => oneLine(String(type), 20)));
  const summary = [`${formatBytes(Buffer.byteLength(text))} of text`, ...kinds].join(', ');
  return { relayed, output, summary };
}
