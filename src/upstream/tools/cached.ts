import { randomUUID } from 'node:crypto';
import type { Config } from '../../config/schema.ts';
import { parseExactly, stringifyExactly } from '../../contract/exact-json.ts';
import type { Offered } from '../../contract/upstream.ts';
import { canonical } from '../../policy/pins.ts';
import { MASK } from '../../policy/redact.ts';
import { CUT, redactArguments } from '../../policy/redact-arguments.ts';
import type { Cache } from '../../store/cache/cache.ts';
import type { Home } from '../../store/home.ts';
import { launchHash } from '../../store/servers/offers.ts';
import { hasSignIn } from '../../store/servers/sign-in-slot.ts';
import type { ToolContext } from '../../tools/tool.ts';
import { askedCalls, type Hosted, type Relayed } from '../host.ts';
import { isComplete } from './result.ts';

export interface CachedCall {
  host: Pick<Hosted, 'key' | 'setting'>;
  tool: Offered;
  /** The server says that it changes nothing. */
  readOnly: boolean;
  input: unknown;
  send(this: void, context: ToolContext): Promise<Relayed>;
}

/** An entry with a `claim` holds no result: it marks the place of a call that is under way. */
type Meta = { claim?: string };

const caches = new WeakMap<Config['cache'], Promise<Cache<Meta>>>();

/**
 * Answers from the cache if the user has named the tool in the server's `cache`. Any other tool
 * that may write drops all of that server's entries, for every process.
 */
export async function throughCache(call: CachedCall, context: ToolContext): Promise<Relayed> {
  const { host, tool, input, send } = call;
  const { config, home, caller, roots, note, peer } = context;
  const opening = caches.get(config.cache) ?? context.openCache<Meta>(config.cache);
  caches.set(config.cache, opening);
  const cache = await opening;
  const resource = `mcp://${encodeURIComponent(host.key)}`;
  const { cache: lifetimes = {} } = host.setting;

  if (!Object.hasOwn(lifetimes, tool.name) || !lifetimes[tool.name]) {
    if (call.readOnly) return send(context);
    // Before, in case we are ended. After, for what was read in the meantime.
    const drop = () => cache.invalidate(cache.keyFor(resource, '', false));
    await drop();
    return send(context).finally(drop);
  }
  if (!config.cache.enabled || peer?.answers) return send(context);

  const confidential = hasCredentials(host, home);
  // A local server runs in the first workspace folder, and may be told of the others.
  const where = host.setting.command && [roots, roots.length === 0 && process.cwd()];
  const request = [launchHash(host.setting), where, confidential && caller.name, tool, input];
  const key = cache.keyFor(resource, canonical(request), confidential);
  const lifetimeMs = (lifetimes[tool.name] ?? 0) * 1000;

  const held = await cache.get(key);
  const age = Date.now() - (held?.label.storedAt ?? 0);
  if (held && !held.meta.claim && age >= 0 && age < lifetimeMs) {
    note({ cache: 'hit' });
    return parseExactly(held.body.toString()) as Relayed;
  }
  note({ cache: 'miss' });

  function put(meta: Meta, body: Buffer, keepMs: number): Promise<void> {
    const storedAt = Date.now();
    const url = `${resource}/${encodeURIComponent(tool.name.slice(0, 100))}`;
    const heldBy = confidential ? process.pid : undefined;
    const label = { url, status: 200, bytes: body.length, storedAt, heldBy };
    // A cache that cannot be written must not fail the call.
    return cache
      .put(key, { label: { ...label, freshUntil: storedAt + keepMs }, meta, body })
      .catch(() => note({ cache: 'bypass' }));
  }

  // A write that overlaps this call removes the claim, and the result is then too old to keep.
  const claim = randomUUID();
  await put({ claim }, Buffer.alloc(0), 0);
  let body: Buffer | undefined;
  try {
    const result = await send(context);
    // A result that rests on one client's answer is of no use to the next call.
    const isPlain = !result.isError && isComplete(result) && !askedCalls.has(context);
    if (isPlain) body = Buffer.from(stringifyExactly(result));
    return result;
  } finally {
    if ((await cache.get(key))?.meta.claim === claim) {
      await (body && body.length <= cache.maxEntryBytes
        ? put({}, body, lifetimeMs)
        : cache.remove(key));
    }
  }
}

/** Keys are also written into the settings, or taken from the environment with `${NAME}`. */
function hasCredentials({ key, setting }: CachedCall['host'], home: Home): boolean {
  const { url, env, args, secrets, inheritEnv, headers, secretHeaders } = setting;
  if (inheritEnv?.length || Object.keys({ ...secrets, ...headers, ...secretHeaders }).length > 0) {
    return true;
  }
  const inline = JSON.stringify(redactArguments({ url, env, args: args?.join(' ') }));
  const mayHoldKey = [MASK, CUT].some((mark) => inline.includes(mark));
  const usesEnvironment = /\$\{(?!workspaceFolder\}|userHome\})/.test(inline);
  return mayHoldKey || usesEnvironment || (url !== undefined && hasSignIn(home, key));
}
