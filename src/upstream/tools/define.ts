import { Failure } from '../../contract/failure.ts';
import type { ToolListing } from '../../contract/messages.ts';
import type { Offer, Offered } from '../../contract/upstream.ts';
import { isSame } from '../../policy/pins.ts';
import type { ObjectSchema } from '../../schema/json-schema.ts';
import { ACTS_ON_THE_WORLD, type Plan, type Tool } from '../../tools/tool.ts';
import type { Hosted } from '../host.ts';
import { coercing } from './arguments.ts';
import { repaired } from './listing.ts';
import { toResult } from './result.ts';

const ANY_OBJECT: ObjectSchema = { type: 'object', properties: {} };

export const howToReview = (key: string) =>
  `The user can review it in the Servers view, or with "toolgate servers review ${key}".`;

/** A tool that the user has accepted, under our name for it. Throws the reason if it is unusable. */
export function defineHosted(host: Hosted, offered: Offered, name: string): Tool {
  const listing = { ...repaired(offered), name } as Partial<ToolListing> & { name: string };
  const annotations = { ...ACTS_ON_THE_WORLD, ...listing.annotations };
  let vetted = host.offer;

  function vet(offer: Offer): void {
    if (offer === vetted) return;
    const running = offer.tools.find((tool) => tool.name === offered.name);
    if (!running) throw new Failure('FAILED', `${host.key} no longer has the tool ${name}.`);
    if (!isSame(running, offered)) {
      const what = `${name} is held back: its server has changed its definition.`;
      throw new Failure('DENIED', `${what} ${howToReview(host.key)}`);
    }
    vetted = offer;
  }

  const plan = (input: unknown): Plan => ({
    subject: `${offered.name} on the server ${host.key}`,
    timeout: host.setting.timeout,
    run: async (context) =>
      toResult(await host.callTool({ name: offered.name, arguments: input, vet }, context)),
  });

  // Our own code finds every member here. Clients get only those that the server gave.
  return {
    name,
    title: listing.title ?? offered.name,
    description: listing.description ?? '',
    annotations,
    inputSchema: { ...ANY_OBJECT, ...listing.inputSchema },
    outputSchema: { ...ANY_OBJECT, ...listing.outputSchema },
    listAs: () => listing as ToolListing,
    server: host.key,
    check: coercing(listing.inputSchema),
    plan,
  };
}
