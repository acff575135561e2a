import { Failure } from './failure.ts';

export type Fields = Record<string, unknown>;

/** A request or a notification of MCP, without its JSON-RPC wrapping. */
export interface Message {
  method: string;
  params?: Fields;
}

/** The client behind a call, as a hosted server may reach it. It is the same in both eras. */
export interface Peer {
  /** What it can be asked: `elicitation`, `sampling` and `roots`, as it declared them. */
  capabilities: Fields;
  /** The least severe log message that it wants, if it has said. */
  logLevel?: string;
  /** The request's own `_meta`, such as a trace context. */
  meta?: Fields;
  /** Answers that came with the request, ahead of any question. */
  answers?: Fields;
  /** Passes on a server's progress with the server's own numbers. */
  progress?(this: void, params: Fields): void;
  notify(this: void, message: Message): void;
  /** Gives the answers under the keys of the questions. The client may leave some out. */
  ask(this: void, questions: Record<string, Message>, signal: AbortSignal): Promise<Fields>;
}

/** A JSON-RPC error that the client gets as it is, as it would from the hosted server itself. */
export class RpcFailure extends Failure {
  constructor(readonly error: { code: number; message: string; data?: unknown }) {
    super('FAILED', error.message);
  }
}

/** The requests beside tools/call that go to a hosted server. Each can have a rate limit. */
export const RELAYED_METHODS = [
  'prompts/get',
  'resources/read',
  'resources/subscribe',
  'completion/complete',
];

/** The lists beside that of tools, and the member of the result that holds each. */
export const RELAYED_LISTS = {
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
} as const;

export type ListName = (typeof RELAYED_LISTS)[keyof typeof RELAYED_LISTS];
