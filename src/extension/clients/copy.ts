import { env, window } from 'vscode';
import { PRODUCT } from '../../contract/product.ts';
import { revokeToken } from '../../store/tokens.ts';
import { notify } from '../notify.ts';
import type { KnownClient } from './catalog.ts';
import { issueToken } from './client-tokens.ts';
import type { ClientParts } from './commands.ts';
import { type Access, clientSettings, formatOf, withProfile } from './entry.ts';
import { type Link, linkEntry } from './link.ts';
import { askProfile } from './profile.ts';
import { askWay, urlToHandOut, type Way } from './transport.ts';

interface Target {
  client: KnownClient;
  file: string;
}

const asJson = (entry: object) =>
  JSON.stringify({ mcpServers: { [PRODUCT.name]: entry } }, null, 2);

/** Entries to be pasted by hand. */
export function entryCopier({ home, port, install, survey, profiles }: ClientParts) {
  async function copyLink(stem: string, access: Access, textOf: (link: Link) => string) {
    // Once more, since the port may have been lost while the user chose.
    const url = await urlToHandOut(port);
    if (url === undefined) return;
    const { name, value } = issueToken(home, stem, access);
    try {
      await env.clipboard.writeText(textOf({ url, token: value }));
    } catch (error) {
      revokeToken(home, name);
      throw error;
    }
    notify(
      'Information',
      `Copied a URL entry with the new token "${name}". Paste it into a file that only you can read. Disconnect AI Client revokes it.`,
    );
  }

  /** In the client's own format. */
  async function copyFor({ client, file }: Target, way: Way, access: Access = {}): Promise<void> {
    const blank = clientSettings(client, await formatOf(file), '');
    if (way.kind === 'url') return copyLink(client.id, access, blank.withLink);
    await env.clipboard.writeText(blank.withEntry(way.launch, access));
    window.setStatusBarMessage(`$(check) Copied the entry for ${client.name}`, 3000);
  }

  /** Clients agree on the form of a stdio entry, but not of one for a URL. */
  async function copyUrl(way: Way): Promise<void> {
    const known = (await survey()).filter(({ client }) => client.http);
    const form = await window.showQuickPick<{ label: string; target?: Target }>(
      [
        { label: 'Another client' },
        ...known.map((target) => ({ label: target.client.name, target })),
      ],
      { placeHolder: 'The client that the entry is for' },
    );
    const access = form && (await askProfile(profiles(), form.target?.client.name ?? 'this entry'));
    if (!access) return;
    if (form.target) return copyFor(form.target, way, access);
    await copyLink('copied', access, (link) => asJson(linkEntry({ http: { type: 'http' } }, link)));
  }

  async function copy(): Promise<void> {
    const way = await askWay(port, await install(), 'the client');
    if (!way) return;
    if (way.kind === 'url') return copyUrl(way);
    const access = await askProfile(profiles(), 'this entry');
    if (!access) return;
    await env.clipboard.writeText(
      asJson({ ...way.launch, args: withProfile(way.launch.args, access) }),
    );
    notify('Information', "Copied a stdio entry. Paste it into your AI client's MCP settings.");
  }

  return { copy, copyFor };
}
