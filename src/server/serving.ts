import type { Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Caller } from '../contract/caller.ts';
import type { Engine } from '../engine/engine.ts';
import { openCallLane } from './call-lane.ts';
import { followListens } from './library.ts';
import { createMcpServer } from './mcp.ts';
import { countMessage } from './tier-up.ts';

interface Serving {
  engine: Engine;
  caller: Caller;
  /** Is told what the client calls itself. */
  onClient: (name: string) => void;
  onError: (error: Error) => void;
}

/** Serves the engine to one client, in either era, on any channel that lasts. */
export function serveMcp(transport: Transport, { engine, caller, onClient, onError }: Serving) {
  const lane = openCallLane(transport, onError);
  const createServer = () => createMcpServer(engine, caller, onClient, lane);
  const serving = serveStdio(createServer, { transport, onerror: onError });
  followListens(transport, engine, caller);
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    countMessage();
    if (!lane.take(message)) deliver?.(message, extra);
  };
  return serving;
}
