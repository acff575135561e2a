import { DEFAULT_RATE } from '../../config/servers.ts';
import { Failure } from '../../contract/failure.ts';
import { lazy, oncePer } from '../../contract/lazy.ts';
import type { ToolListing } from '../../contract/messages.ts';
import type { Offer, Offered } from '../../contract/upstream.ts';
import { isSame } from '../../policy/pins.ts';
import type { ObjectSchema } from '../../schema/json-schema.ts';
import { replyRoom } from '../../tools/shape/show.ts';
import {
  ACTS_ON_THE_WORLD,
  type Plan,
  type Tool,
  type ToolContext,
  type ToolResult,
} from '../../tools/tool.ts';
import type { Hosted } from '../host.ts';
import { coercing } from './arguments.ts';
import { repaired } from './listing.ts';
import { toResult, weightsOf } from './result.ts';
import { screenFor } from './rules.ts';

const loadCache = lazy(() => import('./cached.ts'));
const loadOversize = lazy(() => import('./oversize.ts'));

/** The tools of all servers are defined afresh whenever one of them starts. */
const repairedOnce = oncePer(repaired);

const ANY_OBJECT: ObjectSchema = { type: 'object', properties: {} };

export const howToReview = (key: string) =>
  `The user can review it in the Servers view, or with "toolgate servers review ${key}".`;

/** A tool that the user has accepted, under our name for it. Throws the reason if it is unusable. */
export function defineHosted(host: Hosted, offered: Offered, name: string): Tool {
  const { key, setting } = host;
  const listing = { ...repairedOnce(offered), name } as Partial<ToolListing> & { name: string };
  const annotations = { ...ACTS_ON_THE_WORLD, ...listing.annotations };
  const screen = screenFor(host, { name: offered.name, inputSchema: listing.inputSchema });
  let vetted = host.offer;

  function vet(offer: Offer): void {
    if (offer === vetted) return;
    const running = offer.tools.find((tool) => tool.name === offered.name);
    if (!running) throw new Failure('FAILED', `${key} no longer has the tool ${name}.`);
    if (!isSame(running, offered)) {
      const what = `${name} is held back: its server has changed its definition.`;
      throw new Failure('DENIED', `${what} ${howToReview(key)}`);
    }
    vetted = offer;
  }

  async function run(input: unknown, context: ToolContext): Promise<ToolResult> {
    const send = (within: ToolContext) =>
      host.callTool({ name: offered.name, arguments: input, vet }, within);
    const call = { host, tool: offered, readOnly: annotations.readOnlyHint, input, send };
    const relayed = await (setting.cache
      ? (await loadCache()).throughCache(call, context)
      : send(context));
    const { text, structured } = weightsOf(relayed);
    if (Math.max(text, structured) <= replyRoom(context.config)) return toResult(relayed);
    return (await loadOversize()).behindHandle(relayed, listing.outputSchema, context);
  }

  const plan = (input: unknown): Plan => ({
    subject: `${offered.name} on the server ${key}`,
    safe: annotations.readOnlyHint,
    timeout: setting.timeout,
    refusal: screen && (() => screen(input)),
    run: (context) => run(input, context),
  });

  // Our own code finds every member here. Clients get only those that the server gave.
  return {
    name,
    title: listing.title ?? offered.name,
    description: listing.description ?? '',
    annotations,
    inputSchema: { ...ANY_OBJECT, ...listing.inputSchema },
    outputSchema: { ...ANY_OBJECT, ...listing.outputSchema },
    // A client may then ask for a task, which is one of ours around the call.
    execution: /^(optional|required)$/.test(listing.execution?.taskSupport ?? '')
      ? { taskSupport: 'optional' }
      : undefined,
    listAs: () => listing as ToolListing,
    server: key,
    sharedLimit: {
      setting: `servers.${key}.rateLimit`,
      key,
      limit: setting.rateLimit ?? DEFAULT_RATE,
    },
    check: coercing(listing.inputSchema),
    plan,
  };
}
