import { randomUUID } from 'node:crypto';
import type { Config } from '../../config/schema.ts';
import type { Caller } from '../../contract/caller.ts';
import { MAX_LABEL } from '../../engine/call.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Visitor } from '../../store/live.ts';
import type { Token, Tokens } from '../../store/tokens.ts';
import { serveMcp } from '../serving.ts';
import { type Connection, openConnection } from './connection.ts';
import { Refusal, unavailable } from './refusal.ts';

/** A session, a WebSocket, or all the requests that one token makes with neither. */
export interface Client {
  key: string;
  caller: Caller;
  token?: Token;
  connection: Connection;
  /** What it calls itself, once it has said. */
  name?: string;
  /** In milliseconds since the epoch. */
  since: number;
  /** By `performance.now`. */
  lastActive: number;
  /** Called when it has been ended, by either side. */
  onEnd?: (reason: string) => void;
}

export type Clients = ReturnType<typeof openClients>;

interface Options {
  engine: Engine;
  tokens: Tokens;
  limits: Config['serve'];
  /** For callers whose token names none. */
  profile?: string;
  onError: (error: unknown) => void;
  adopts?: boolean;
}

const SWEEP_MS = 250;
/** Few clients say that they leave, so one counts as present for this long after a request. */
const PRESENT_MS = 60_000;
const SESSION_ID = /^[\da-f]{8}\.[\da-f-]{36}$/;
export const REVOKED = 'The token was revoked.';

export function openClients({ engine, tokens, limits, profile, onError, adopts }: Options) {
  /** Starts the id of each session that began here. */
  const run = `${randomUUID().slice(0, 8)}.`;
  const sessions = new Map<string, Client>();
  const pools = new Map<string, Client>();
  let closed: string | undefined;
  const all = () => [...sessions.values(), ...pools.values()];

  function add(to: Map<string, Client>, key: string, token?: Token): Client {
    // A body can take long to arrive, and either may have happened since its request was let in.
    if (closed) throw unavailable(closed);
    if (token && !tokens.valid().has(token.sha256)) throw new Refusal(401, REVOKED);
    const caller = { id: randomUUID(), name: token?.name, profile: token?.profile ?? profile };
    const onClient = (name: string) => (client.name = name.slice(0, MAX_LABEL));
    const connection = openConnection({
      serve: (transport) => serveMcp(transport, { engine, caller, onClient, onError }),
      pooled: to === pools,
    });
    const client: Client = {
      key,
      caller,
      token,
      connection,
      since: Date.now(),
      lastActive: performance.now(),
    };
    to.set(key, client);
    return client;
  }

  async function end(client: Client, reason: string): Promise<void> {
    if (![sessions, pools].some((map) => map.get(client.key) === client && map.delete(client.key)))
      return;
    await client.connection.close(reason);
    client.onEnd?.(reason);
    await engine.release(client.caller.id).catch(onError);
  }

  const isActive = ({ connection }: Client) =>
    connection.stream !== undefined || connection.isBusy({ subscriptions: true });

  function touched(client: Client): Client {
    client.lastActive = performance.now();
    return client;
  }

  /** Most clients leave without ending their session, so a token's stalest makes way for its next. */
  function makeRoom(token?: Token): void {
    const [stalest] = [...sessions.values()]
      .filter((client) => client.token?.sha256 === token?.sha256 && !isActive(client))
      .sort((a, b) => a.lastActive - b.lastActive);
    if (!stalest) throw unavailable(`${sessions.size} sessions are open: see serve.maxSessions.`);
    void end(stalest, 'The session made way for a new one.');
  }

  /** If the tokens cannot be read, none can be shown to be valid. */
  function validTokens(): ReadonlySet<string> {
    try {
      return tokens.valid();
    } catch {
      return new Set();
    }
  }

  /** Ends a client whose token has been revoked, and says whether it still stands. */
  function vet(client: Client, valid = validTokens()): boolean {
    if (!client.token || valid.has(client.token.sha256)) return true;
    void end(client, REVOKED);
    return false;
  }

  const sweeper = setInterval(() => {
    const valid = validTokens();
    const idleSince = performance.now() - limits.idleSeconds * 1000;
    for (const client of all()) {
      if (!vet(client, valid)) continue;
      if (isActive(client)) touched(client);
      else if (client.lastActive < idleSince) void end(client, 'It was idle for too long.');
    }
  }, SWEEP_MS).unref();

  function start(token?: Token, id = run + randomUUID()): Client {
    if (sessions.size >= limits.maxSessions) makeRoom(token);
    return add(sessions, id, token);
  }

  return {
    end,
    vet,
    start,
    visitors: (): Visitor[] =>
      all()
        .filter(({ lastActive }) => performance.now() - lastActive < PRESENT_MS)
        .map(({ name, token, since }) => ({ client: name, token: token?.name, since })),
    /** Another token's session is answered like one that does not exist. */
    session(id: string, token?: Token): Client {
      const client = sessions.get(id);
      if (client && client.token?.sha256 === token?.sha256) return touched(client);
      // The protocol has a client start afresh after a 404, but many give up instead.
      if (adopts && !client && SESSION_ID.test(id) && !id.startsWith(run)) return start(token, id);
      throw new Refusal(404, 'There is no such session. Send initialize to start one.');
    },
    /** A server speaks one era, so a token has a pool for each. */
    pool(era: 'old' | 'new', token?: Token): Client {
      const key = `${era} ${token?.sha256 ?? ''}`;
      return touched(pools.get(key) ?? add(pools, key, token));
    },
    sessionCount: () => sessions.size,
    areBusy: () => all().some(({ connection }) => connection.isBusy({ subscriptions: false })),
    async close(reason: string): Promise<void> {
      closed = reason;
      clearInterval(sweeper);
      await Promise.all(all().map((client) => end(client, reason)));
    },
  };
}
