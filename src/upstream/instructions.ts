import { definitionsIn, instructionsIn, standingOf } from '../policy/pins.ts';
import { prefixOf } from '../policy/server-names.ts';
import type { Home } from '../store/home.ts';
import { pinsIn } from '../store/servers/pins.ts';
import { clip } from '../tools/shape/page.ts';
import type { HostedServer } from './server.ts';

/** Clients put them into every prompt. */
const MAX_BYTES_EACH = 8192;

/** The accepted instructions of those servers that have been listed, as one text. */
export function instructionsOf(servers: HostedServer[], home: Home): string {
  return servers
    .flatMap(({ key, setting, offer }) => {
      const [given] = offer ? instructionsIn(offer) : [];
      if (!offer || !given) return [];
      if (standingOf(pinsIn(home).of(key, definitionsIn(offer)), given) !== 'accepted') return [];
      // They name its tools as the server does.
      const prefix = prefixOf(key, setting);
      const naming = prefix && ` (its tools and prompts start with ${prefix})`;
      return `# The server ${key}${naming}\n\n${clip(given.description ?? '', MAX_BYTES_EACH)}`;
    })
    .join('\n\n');
}
