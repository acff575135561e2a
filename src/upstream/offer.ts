import {
  type Client,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/client';
import { ANY_OBJECT } from '../contract/any-object.ts';
import { messageOf } from '../contract/failure.ts';
import { isTooDeep, TOO_DEEP } from '../contract/nesting.ts';
import type { Offer, Offered } from '../contract/upstream.ts';
import { isRecord } from '../schema/json-schema.ts';

export const TOPICS = ['tools', 'prompts', 'resources'] as const;

/** A capability, and what a list_changed notification is about. */
export type Topic = (typeof TOPICS)[number];

/** `id` is the member that tells one item from another. Tools are checked, and mended, later. */
const LISTS = [
  { topic: 'tools', member: 'tools', method: 'tools/list', id: 'name' },
  { topic: 'prompts', member: 'prompts', method: 'prompts/list', id: 'name', type: 'Prompt' },
  {
    topic: 'resources',
    member: 'resources',
    method: 'resources/list',
    id: 'uri',
    type: 'Resource',
  },
  {
    topic: 'resources',
    member: 'resourceTemplates',
    method: 'resources/templates/list',
    id: 'uriTemplate',
    type: 'ResourceTemplate',
  },
] as const;

const MAX_PAGES = 1000;
const MAX_ITEMS = 10_000;
/** Some servers never answer for a list that they lack, which must not keep their tools back. */
const OTHER_LISTS = { timeout: 10_000 };

/** Has the SDK hand over the new era's lists unchecked, or one bad item would cost all the others. */
export function takeListsAsTheyCome(client: Client): void {
  for (const { method } of LISTS) client.acceptResultType(method, 'complete');
}

/** Some servers write null for a member that they leave out. */
function withoutNulls(item: Record<string, unknown>): Record<string, unknown> {
  const text = JSON.stringify(item, (_name, value: unknown) => value ?? undefined);
  return JSON.parse(text) as Record<string, unknown>;
}

/** Asks for every page of the lists of these topics. Only a failure to list tools rejects. */
export async function fetchLists(
  client: Client,
  topics: readonly Topic[],
  log: (line: string) => void,
): Promise<Partial<Offer>> {
  async function fetchList(list: (typeof LISTS)[number]): Promise<Offered[]> {
    const { member, method, id } = list;
    const items = new Map<string, Offered>();
    const cursors = new Set<unknown>();
    for (let cursor: unknown; !cursors.has(cursor); ) {
      if (cursors.add(cursor).size > MAX_PAGES || items.size >= MAX_ITEMS) {
        log(`${method} was cut off after ${items.size} items.`);
        break;
      }
      const request = { method, params: cursor ? { cursor } : {} };
      const page = await client.request(request, ANY_OBJECT, member === 'tools' ? {} : OTHER_LISTS);
      for (const item of [page[member]].flat().filter(isRecord)) {
        const name = item[id];
        if (typeof name !== 'string' || items.has(name)) continue;
        if (isTooDeep(item)) {
          log(`${name} in ${method} is ${TOO_DEEP}, and was left out.`);
          continue;
        }
        const offered = { name, ...('type' in list ? withoutNulls(item) : item) };
        // A client refuses a whole list over one malformed item.
        if (!('type' in list) || isSpecType[list.type](offered)) items.set(name, offered);
        else log(`${name} in ${method} is malformed, and was left out.`);
      }
      cursor = page.nextCursor || undefined;
    }
    return [...items.values()].slice(0, MAX_ITEMS);
  }

  const capabilities = client.getServerCapabilities() ?? {};
  const wanted = LISTS.filter(({ topic }) => topics.includes(topic) && capabilities[topic]);
  const lists = wanted.map(async (list) => {
    try {
      return [[list.member, await fetchList(list)] as const];
    } catch (error) {
      if (error instanceof ProtocolError && error.code === Number(ProtocolErrorCode.MethodNotFound))
        return [];
      if (list.topic === 'tools' || !client.transport) throw error;
      log(`${list.method} failed: ${messageOf(error)}`);
      return [];
    }
  });
  return Object.fromEntries((await Promise.all(lists)).flat());
}
