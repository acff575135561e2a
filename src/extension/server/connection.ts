import { createInterface } from 'node:readline';
import {
  type CallToolResult,
  Client,
  deserializeMessage,
  type Progress,
  type StandardSchemaV1,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../contract/failure.ts';
import { type ServerStatus, START_SERVER_METHOD, STATUS_METHOD } from '../../contract/messages.ts';
import { EDITOR_CLIENT, PRODUCT } from '../../contract/product.ts';
import { dotted } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';
import type { Log } from '../log.ts';
import { type Child, spawnChild } from './child.ts';
import type { Launch } from './launch.ts';

/*
 * The only door to the MCP SDK. It is a bundle of its own, loaded when the server first starts, so
 * that activation does not pay for it. Other modules import only its types.
 */

export type CallOutcome =
  /** A tool of another server may give only `text`. */
  | { kind: 'result'; value: Record<string, unknown> | undefined; text: string; durationMs: number }
  /** `text` is "CODE: message". */
  | { kind: 'failure'; text: string; facts: Record<string, unknown> };

export interface Connection extends Pick<Child, 'pid' | 'ended' | 'end'> {
  status(): Promise<ServerStatus>;
  /** Starts a hosted server, and stores what it offers. */
  startHosted(key: string): Promise<unknown>;
  /** Sends the call once. If the server ends first, this rejects and the outcome is unknown. */
  call(
    tool: string,
    args: Record<string, unknown>,
    signal?: AbortSignal,
    onProgress?: (message: string) => void,
  ): Promise<CallOutcome>;
}

export interface ConnectOptions {
  log: Log;
  /** Gives up the start, and ends the process. */
  signal: AbortSignal;
  onToolsChanged(this: void): void;
}

const START_TIMEOUT_MS = 20_000;
/** The server holds each call to its own deadline, so the SDK's is set as far off as a timer goes. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** The server ships with the extension, so its answer is taken at its word. */
const STATUS: StandardSchemaV1<unknown, ServerStatus> = {
  '~standard': {
    version: 1,
    vendor: PRODUCT.name,
    validate: (value) => ({ value: value as ServerStatus }),
  },
};

/** Starts a server and greets it. If that fails, the error's message completes "The server …". */
export async function connect(launch: Launch, options: ConnectOptions): Promise<Connection> {
  const { log, signal, onToolsChanged } = options;
  signal.throwIfAborted();
  const child = spawnChild(launch, log);
  const client = new Client({ name: EDITOR_CLIENT, version: PRODUCT.version });
  client.onerror = (error) => log.warn(error.message);
  client.setNotificationHandler('notifications/tools/list_changed', onToolsChanged);

  const greeting = client.connect(transportOver(child), { signal, timeout: START_TIMEOUT_MS }).then(
    () => undefined,
    (error: unknown) => `did not answer (${messageOf(error)})`,
  );
  const fault = await Promise.race([child.ended, greeting]);
  if (fault) {
    await child.end();
    throw new Error(fault);
  }

  return {
    pid: child.pid,
    ended: child.ended,
    end: () => child.end(),
    status: () => client.request({ method: STATUS_METHOD }, STATUS),
    startHosted: (key) =>
      client.request({ method: START_SERVER_METHOD, params: { key } }, STATUS, {
        timeout: NO_TIMEOUT,
      }),
    async call(name, args, signal, onProgress) {
      const started = performance.now();
      const result = await client.callTool(
        { name, arguments: args },
        { signal, timeout: NO_TIMEOUT, onprogress: (step) => onProgress?.(describeProgress(step)) },
      );
      return outcomeOf(result, performance.now() - started);
    },
  };
}

/** The SDK's own stdio transport keeps the process to itself, and with it the reason it ended. */
function transportOver(child: Child): Transport {
  const transport: Transport = {
    async start() {
      createInterface({ input: child.stdout }).on('line', (line) => {
        try {
          transport.onmessage?.(deserializeMessage(line));
        } catch (error) {
          transport.onerror?.(new Error(`Skipped a line from the server: ${messageOf(error)}`));
        }
      });
      void child.ended.then(() => transport.onclose?.());
    },
    send: async (message) => void child.stdin.write(serializeMessage(message)),
    close: () => child.end(),
  };
  return transport;
}

function describeProgress({ message, progress, total }: Progress): string {
  return dotted(message, total !== undefined && `${progress} of ${total}`) || `Step ${progress}`;
}

function outcomeOf(result: CallToolResult, durationMs: number): CallOutcome {
  const { isError, content, structuredContent, _meta } = result;
  const text = content.map(textOf).join('\n');
  const value = isRecord(structuredContent) ? structuredContent : undefined;
  if (!isError) return { kind: 'result', value, text, durationMs };
  const facts = _meta?.['toolgate/failure'];
  return { kind: 'failure', text, facts: recordIn(facts) };
}

function textOf(block: CallToolResult['content'][number]): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  if (block.type !== 'resource') return `[${block.mimeType}: not shown]`;
  return 'text' in block.resource ? block.resource.text : `[${block.resource.uri}: not shown]`;
}
