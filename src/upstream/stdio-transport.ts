import type { JSONRPCMessage, RequestId, Transport } from '@modelcontextprotocol/client';
import { parseExactly } from '../contract/exact-json.ts';
import { messageOf } from '../contract/failure.ts';
import { splitLines } from '../contract/line-splitter.ts';
import { lineWriter } from '../contract/line-writer.ts';
import type { Fields } from '../contract/peer.ts';
import { isRecord } from '../schema/json-schema.ts';
import { type Launch, settledWithin, startTree } from '../store/process/tree.ts';

const MAX_LINE_MEGABYTES = 64;
const MAX_LOG_LINE_KILOBYTES = 64;
/** Together these stay under the 2 s that the SDK's client gives us at the end of input. */
const END_OF_INPUT_MS = 500;
const TERMINATE_MS = 1000;
/** How long the output of a program that has ended is read, if a child of it holds the pipes. */
const LAST_WORDS_MS = 200;
const KEPT_LINES = 20;
const INTERNAL_ERROR = -32603;

export interface StdioTransport extends Transport {
  /** By these two the SDK knows a process, whose silence at the probe means the old era. */
  pid: number | undefined;
  stderr: null;
  /** How it ended and what it last complained of, as the rest of a sentence about it. */
  ending(): string | undefined;
}

/**
 * MCP over the pipes of a process tree. Unlike the SDK's transport it is started once while the era
 * is negotiated, outlives a banner or an oversize line, and ends every descendant.
 */
export async function startStdio(
  launch: Launch,
  log: (line: string) => string,
): Promise<StdioTransport> {
  const tree = await startTree(launch);
  const { stdin, stdout, stderr, pid } = tree.child;
  const { write, flush } = lineWriter(stdin, queueMicrotask);
  const unanswered = new Set<RequestId>();
  let lastLines: string[] = [];
  let ending: string | undefined;
  let stopping: Promise<void> | undefined;

  function receive(text: string): void {
    const start = text.search(/^[[{]|\{"(jsonrpc|result|id|method)"/);
    const messages = start === -1 ? [] : messagesIn(text.slice(start));
    // A banner with no newline runs into the first message.
    if (messages.length === 0 || start > 0)
      log(`stdout: ${messages.length > 0 ? text.slice(0, start) : text}`);
    for (const message of messages) {
      if (!('method' in message)) unanswered.delete(message.id as RequestId);
      try {
        transport.onmessage?.(message);
      } catch (error) {
        // The SDK quotes a message that it cannot place, and that fails for a very deep one.
        log(`A message was dropped: ${messageOf(error)}.`);
      }
    }
  }

  /** The id of an answer may stand at its end, so whose it was cannot be told. */
  function overflow(): void {
    const message = log(
      `The server sent a message of over ${MAX_LINE_MEGABYTES} MB, which was dropped.`,
    );
    for (const id of unanswered) {
      transport.onmessage?.({ jsonrpc: '2.0', id, error: { code: INTERNAL_ERROR, message } });
    }
    unanswered.clear();
  }

  const output = splitLines(MAX_LINE_MEGABYTES * 2 ** 20, { line: receive, overflow });
  const errors = splitLines(MAX_LOG_LINE_KILOBYTES * 1024, {
    line: (text) => (lastLines = [...lastLines.slice(1 - KEPT_LINES), log(text)]),
    overflow: () => log(`(a line of over ${MAX_LOG_LINE_KILOBYTES} KB left out)`),
  });
  stderr?.on('data', (chunk: Buffer) => errors.write(chunk)).on('end', errors.end);

  const ended = tree.exited.then(async ({ code, signal }) => {
    await settledWithin(LAST_WORDS_MS, tree.closed);
    if (!stopping) tree.kill();
    const said = lastLines.findLast((line) => /^(\w*Error|\w*Exception|error)\b/.test(line));
    const words = said ?? lastLines.at(-1);
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    ending = words ? `${how}, saying: ${words.slice(0, 300)}` : how;
    transport.onclose?.();
  });

  async function stop(): Promise<void> {
    flush();
    tree.trace();
    stdin.end();
    await settledWithin(END_OF_INPUT_MS, tree.exited);
    await tree.stop(TERMINATE_MS);
    await ended;
  }

  const transport: StdioTransport = {
    pid,
    stderr: null,
    ending: () => ending,
    async start() {
      stdout.on('data', (chunk: Buffer) => output.write(chunk));
      // With its output closed it can answer nothing more, even if it lives on.
      stdout.on('end', () => {
        output.end();
        void transport.close();
      });
    },
    async send(message) {
      if (ending) throw new Error('The server has ended.');
      write(message);
      if (!('method' in message)) return;
      if (!('id' in message)) unanswered.delete(message.params?.requestId as RequestId);
      else if (message.method !== 'subscriptions/listen') unanswered.add(message.id);
    },
    close: () => (stopping ??= stop()),
  };
  return transport;
}

/** None if the text is not JSON-RPC, like a line of a JSON log. */
function messagesIn(text: string): JSONRPCMessage[] {
  try {
    const parsed = parseExactly(text);
    return (Array.isArray(parsed) ? parsed : [parsed])
      .filter((value): value is Fields => isRecord(value) && value.jsonrpc === '2.0')
      .map(
        (value) => (typeof value.method === 'string' ? value : asAnswer(value)) as JSONRPCMessage,
      );
  } catch {
    return [];
  }
}

/** The SDK drops an answer with a stray member, like `"error": null`, and its call would time out. */
function asAnswer({ jsonrpc, id, result, error }: Fields): Fields {
  if (isRecord(result) && !error) {
    // So does a client's SDK, for `"_meta": null`.
    if ('_meta' in result && !isRecord(result._meta)) delete result._meta;
    return { jsonrpc, id, result };
  }
  if (isRecord(error) && Number.isInteger(error.code) && typeof error.message === 'string') {
    return { jsonrpc, id, error };
  }
  const message = 'The server gave an answer that is not valid MCP.';
  return { jsonrpc, id, error: { code: INTERNAL_ERROR, message, data: error ?? result } };
}
