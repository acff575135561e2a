import { hash } from 'node:crypto';
import type { Offer, Offered } from '../contract/upstream.ts';
import { isRecord } from '../schema/json-schema.ts';

/** What the user has said of one server's tools. Each verdict is on one exact definition. */
export interface Pins {
  accepted: Offered[];
  blocked: Offered[];
}

export type Standing = 'accepted' | 'new' | 'changed' | 'blocked';

/** A tool that is held back, as the user is shown it. */
export interface Change {
  /** The server's name for it. */
  name: string;
  standing: Exclude<Standing, 'accepted'>;
  /** The definition that was last accepted. */
  before?: Offered;
  after: Offered;
}

export const NO_PINS: Pins = { accepted: [], blocked: [] };

/** A model reads a server's instructions as it reads a description, so they are pinned as a tool is. */
export function instructionsIn({ instructions }: Offer): Offered[] {
  return instructions ? [{ name: '(instructions)', description: instructions }] : [];
}

/** All of an offer that is pinned. */
export const definitionsIn = (offer: Offer): Offered[] => [
  ...instructionsIn(offer),
  ...offer.tools,
];

/** JSON with members in order of name, so that a server may list them in any. */
export function canonical(value: unknown, indent?: number): string {
  const inOrder = (_name: string, member: unknown) =>
    isRecord(member)
      ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)))
      : member;
  return JSON.stringify(value, inOrder, indent);
}

export const digestOf = (value: unknown): string => hash('sha256', canonical(value));

/** The plain comparison settles nearly every case, at a fraction of the cost. */
export function isSame(a: Offered, b: Offered): boolean {
  if (a.name !== b.name) return false;
  return a === b || JSON.stringify(a) === JSON.stringify(b) || canonical(a) === canonical(b);
}

export function standingOf({ accepted, blocked }: Pins, tool: Offered): Standing {
  if (blocked.some((pin) => isSame(pin, tool))) return 'blocked';
  const pinned = accepted.find(({ name }) => name === tool.name);
  if (!pinned) return 'new';
  return isSame(pinned, tool) ? 'accepted' : 'changed';
}

/** Of tools that a server lists under one name, only the first counts. */
export function distinct(tools: Offered[]): Offered[] {
  const seen = new Set<string>();
  return tools.filter(({ name }) => !seen.has(name) && seen.add(name));
}

export function changesIn(pins: Pins, tools: Offered[]): Change[] {
  return distinct(tools).flatMap((after) => {
    const { name } = after;
    const standing = standingOf(pins, after);
    const before = pins.accepted.find((pin) => pin.name === name);
    return standing === 'accepted' ? [] : { name, standing, before, after };
  });
}

export function accepting({ accepted, blocked }: Pins, tools: Offered[]): Pins {
  return { accepted: [...without(accepted, tools), ...tools], blocked: without(blocked, tools) };
}

/** What was accepted stays so, for a server that goes back to it. */
export function blocking({ accepted, blocked }: Pins, tools: Offered[]): Pins {
  return { accepted, blocked: [...without(blocked, tools), ...tools] };
}

function without(pins: Offered[], tools: Offered[]): Offered[] {
  const names = new Set(tools.map(({ name }) => name));
  return pins.filter(({ name }) => !names.has(name));
}
