import type { RequestOptions, ServerContext } from '@modelcontextprotocol/server';
import type { Signal } from '../contract/abort.ts';
import type { ANY_OBJECT } from '../contract/any-object.ts';
import type { Fields, Message } from '../contract/peer.ts';

/** A client's request, and the ways back to that client while it is open. */
export type Request = Pick<
  ServerContext['mcpReq'],
  'method' | '_meta' | 'envelope' | 'inputResponses' | 'requestState' | 'notify'
> & {
  signal: Signal;
  send(question: Message, schema: typeof ANY_OBJECT, options: RequestOptions): Promise<Fields>;
};
