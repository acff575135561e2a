import type { Config } from '../config/schema.ts';
import type { ToolListing } from '../contract/messages.ts';

/** The `secret` argument of a tool that makes HTTP requests. `withSecretNames` describes it. */
export const secretArgument = { type: 'string' } as const;

/** Lists the argument with the names that it takes, and not at all while there are none. */
export function withSecretNames(listing: ToolListing, { secrets }: Config): ToolListing {
  const { secret: _undescribed, ...others } = listing.inputSchema.properties;
  const choices = Object.entries(secrets)
    .filter(([, { origins }]) => origins.length > 0)
    .map(([name, { origins }]) => `${name} (for ${origins.join(', ')})`);
  const description = `Authenticate with a stored credential, which the server attaches. Its name: ${choices.join('; ')}.`;
  const properties =
    choices.length > 0 ? { ...others, secret: { ...secretArgument, description } } : others;
  return { ...listing, inputSchema: { ...listing.inputSchema, properties } };
}
