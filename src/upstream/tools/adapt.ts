import { messageOf } from '../../contract/failure.ts';
import type { HostedTool, Offered } from '../../contract/upstream.ts';
import {
  changesIn,
  definitionsIn,
  distinct,
  instructionsIn,
  standingOf,
} from '../../policy/pins.ts';
import { prefixed, prefixOf } from '../../policy/server-names.ts';
import type { Home } from '../../store/home.ts';
import { pinsIn, type StoredPins } from '../../store/servers/pins.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Hosted } from '../host.ts';
import { defineHosted, howToReview } from './define.ts';
import { straysIn } from './rules.ts';

export interface HostedTools {
  /** Those that the user has accepted, and that clients can use. */
  tools: Tool[];
  /** How every tool of each server stands. */
  report: Record<string, HostedTool[]>;
  /** Each server's settings that name a tool or an argument which it does not have. */
  strays: Record<string, string[]>;
}

const HELD_BACK = {
  new: 'It is new since the server was approved.',
  changed: 'Its definition has changed since it was accepted.',
  blocked: 'The user has blocked it.',
};

function heldBack(key: string, { fault }: StoredPins, standing: keyof typeof HELD_BACK) {
  return { standing, reason: `${fault ? `${fault}.` : HELD_BACK[standing]} ${howToReview(key)}` };
}

/** `taken` has the names of the built-in tools and the user's own, which no server can have. */
export function hostedTools(hosts: Hosted[], taken: string[], home: Home): HostedTools {
  const owners = new Map(taken.map((name) => [name, 'a built-in tool or one of your own']));
  const strays = new Map(hosts.map((host) => [host.key, straysIn(host)]));
  const tools: Tool[] = [];

  function admit(host: Hosted, pins: StoredPins, offered: Offered): HostedTool {
    const { key, setting } = host;
    const names = { original: offered.name, name: prefixed(key, setting, offered.name) };
    try {
      const standing = standingOf(pins, offered);
      if (standing !== 'accepted') return { ...names, ...heldBack(key, pins, standing) };
      const stray = strays.get(key)?.find(({ meantFor }) => meantFor.includes(offered.name));
      if (stray)
        return { ...names, standing: 'unusable', reason: `It is set aside: ${stray.message}` };
      const owner = owners.get(names.name);
      if (owner) {
        const reason = `${names.name} is the name of ${owner}. Change servers.${key}.prefix.`;
        return { ...names, standing: 'clash', reason };
      }
      tools.push(defineHosted(host, offered, names.name));
      owners.set(names.name, `a tool of the server ${key}`);
      return { ...names, standing };
    } catch (error) {
      return { ...names, standing: 'unusable', reason: `It is set aside: ${messageOf(error)}.` };
    }
  }

  // The longer prefix goes first, so that no server can name a tool to pass for another's.
  const lengthOf = ({ key, setting }: Hosted) => prefixOf(key, setting).length;
  const report = hosts
    .toSorted((a, b) => lengthOf(b) - lengthOf(a))
    .map((host) => {
      const { key, offer } = host;
      const pins = pinsIn(home).of(key, definitionsIn(offer));
      const held = changesIn(pins, instructionsIn(offer)).map(({ name, standing }) => ({
        original: name,
        name,
        ...heldBack(key, pins, standing),
      }));
      const admitted = distinct(offer.tools).map((tool) => admit(host, pins, tool));
      return [key, admitted.concat(held)] as const;
    });

  const keys = hosts.map(({ key }) => key);
  const placeOf = ({ server = '' }: Tool) => keys.indexOf(server);
  return {
    tools: tools.sort((a, b) => placeOf(a) - placeOf(b)),
    report: Object.fromEntries(report),
    strays: Object.fromEntries(
      [...strays].map(([key, found]) => [key, [...new Set(found.map(({ message }) => message))]]),
    ),
  };
}
