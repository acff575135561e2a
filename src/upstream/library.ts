import type { Caller } from '../contract/caller.ts';
import type { Fields, ListName } from '../contract/peer.ts';
import type { Offered } from '../contract/upstream.ts';
import { prefixed } from '../policy/server-names.ts';
import { isRecord } from '../schema/json-schema.ts';
import type { HostedServer } from './server.ts';

/*
 * The prompts and resources of all servers as one collection. A prompt gets its server's prefix. A
 * resource keeps its URI, since results and other resources link to it.
 */

export interface Entry {
  server: HostedServer;
  /** Our name for a prompt, a URI, or a URI template. */
  id: string;
  item: Offered;
}

const MAX_LINKS = 1000;

/** The URIs that each server's results have pointed at, which it need not list. */
const links = new WeakMap<HostedServer, Set<string>>();

export function rememberLinks(server: HostedServer, { content }: Fields): void {
  for (const block of Array.isArray(content) ? content : []) {
    if (!isRecord(block) || block.type !== 'resource_link') continue;
    const uris = links.get(server) ?? new Set();
    links.set(server, uris.add(String(block.uri)));
    if (uris.size > MAX_LINKS) uris.delete(uris.values().next().value as string);
  }
}

/** Where two servers have the same, the first keeps it and the other's is in `hidden`. */
export function collect(servers: HostedServer[], list: ListName, caller?: Caller) {
  const entries = new Map<string, Entry>();
  const hidden: (Entry & { by: string })[] = [];
  for (const server of servers) {
    const offer = (caller && server.connectionOf(caller)?.offer) ?? server.offer;
    for (const item of offer?.[list] ?? []) {
      const uri = list === 'resources' ? item.uri : item.uriTemplate;
      const id = list === 'prompts' ? prefixed(server.key, server.setting, item.name) : String(uri);
      const first = entries.get(id);
      if (first) hidden.push({ server, id, item, by: first.server.key });
      else entries.set(id, { server, id, item });
    }
  }
  return { entries, hidden };
}

/** The server that lists a URI, has a template for it or has linked to it. */
export function ownerOf(servers: HostedServer[], uri: string, caller: Caller) {
  const resources = collect(servers, 'resources', caller).entries;
  const templates = collect(servers, 'resourceTemplates', caller).entries;
  const listed = resources.get(uri) ?? templates.get(uri);
  if (listed) return listed.server;

  const stem = ({ id }: Entry) => id.replace(/\{.*/s, '');
  const [closest] = [...templates.values()]
    .filter((template) => uri.startsWith(stem(template)))
    .sort((a, b) => stem(b).length - stem(a).length);
  return servers.find((server) => links.get(server)?.has(uri)) ?? closest?.server;
}

/** For a URI that nothing names: the one server with its scheme, or with resources at all. */
export function likelyOwnerOf(servers: HostedServer[], uri: string) {
  const scheme = uri.slice(0, uri.indexOf(':') + 1);
  const capable = servers.filter(({ offer }) => offer?.capabilities.resources);
  const alike = capable.filter(({ offer }) =>
    offer?.resources.some((resource) => String(resource.uri).startsWith(scheme)),
  );
  return [alike, capable].find(({ length }) => length === 1)?.[0];
}
