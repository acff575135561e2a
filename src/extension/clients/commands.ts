import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { env, type QuickPickItem, QuickPickItemKind, Uri, window } from 'vscode';
import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import { inert } from '../../contract/text.ts';
import type { Home } from '../../store/home.ts';
import { notify } from '../notify.ts';
import type { Launch } from '../server/launch.ts';
import type { RowHandle } from '../views/tree.ts';
import { STANDINGS } from './clients-view.ts';
import { type Access, clientSettings, formatOf, withProfile } from './entry.ts';
import type { Previews } from './preview.ts';
import { askProfile } from './profile.ts';
import { applyChange } from './settings-file.ts';
import { hasEntry, openSettings, type Surveyed } from './survey.ts';

export interface ClientParts {
  home: Home;
  previews: Previews;
  /** The clients that take an entry, as they stand now. */
  survey(this: void): Promise<Surveyed[]>;
  /** Installs the server, and gives the entry that starts it. */
  install(this: void): Promise<Launch>;
  profiles(this: void): Config['profiles'];
  onChanged(this: void): void;
}

type Item = QuickPickItem & { run?(): Promise<void> };

export function clientCommands(parts: ClientParts) {
  const { home, previews, survey, install, profiles, onChanged } = parts;

  /** Adds the entry that `launch` gives, or with no launch removes it. */
  async function change(target: Surveyed, launch?: Launch): Promise<void> {
    const { client, file } = target;
    const place = shortened(file);
    let access: Access | undefined;
    try {
      const { text: before, settings } = await openSettings(client, file);
      access = launch && (await askProfile(profiles(), client.name, settings.profile));
      if (launch && !access) return;
      const after = launch ? settings.withEntry(launch, access) : settings.withoutEntry();
      if (after === (before ?? '')) {
        const standing = launch ? 'is configured already' : 'has no entry';
        return notify('Information', `${client.name} ${standing} in ${place}.`);
      }
      const title = `${launch ? 'Connect' : 'Disconnect'} ${client.name}`;
      if (!(await previews.confirm({ file, before, after }, { title, place }))) return;

      const backups = join(home.root, 'backups', client.id);
      const backup = await applyChange({ file, before, after }, backups);
      const outcome = launch
        ? `${client.name} is configured. Restart it to use the tools.`
        : `The entry is removed. ${client.name} keeps the tools until it restarts.`;
      notify('Information', outcome, backup ? { 'Open Backup': () => open(backup) } : {});
    } catch (error) {
      notify('Error', `${place} was left as it is: ${messageOf(error)}.`, {
        'Try Again': () => change(target, launch),
        ...(existsSync(file) && { 'Open File': () => open(file) }),
        ...(launch && { 'Copy Entry': () => copyEntryFor(target, launch, access) }),
      });
    } finally {
      onChanged();
    }
  }

  const connect = async (target: Surveyed) => change(target, await install());

  async function copyEntry(): Promise<void> {
    const launch = await install();
    const access = await askProfile(profiles(), 'this entry');
    if (!access) return;
    const entry = {
      mcpServers: { [PRODUCT.name]: { ...launch, args: withProfile(launch.args, access) } },
    };
    await env.clipboard.writeText(JSON.stringify(entry, null, 2));
    notify('Information', "Copied a stdio entry. Paste it into your AI client's MCP settings.");
  }

  /** The title bar of the view passes the focused row too, so only a row's own command looks. */
  const onRow = (act: (target: Surveyed) => unknown) => async (handle: RowHandle) => {
    const target = (await survey()).find(({ client }) => client.id === handle.row.id);
    if (target) await act(target);
  };

  return {
    async 'toolgate.connectClient'() {
      const all = await survey();
      const group = (label: string, items: Item[]): Item[] => [
        { label, kind: QuickPickItemKind.Separator },
        ...items,
      ];
      const those = (found: boolean) =>
        all.filter((each) => each.found === found).map((each) => itemOf(each, connect));
      await pick('The AI client to connect', [
        ...group('found on this machine', those(true)),
        ...group('not found', those(false)),
        ...group('', [
          { label: '$(copy) Another client', description: 'copy an entry', run: copyEntry },
        ]),
      ]);
    },

    async 'toolgate.disconnectClient'() {
      const items = (await survey()).filter(hasEntry).map((each) => itemOf(each, change));
      if (items.length > 0) await pick('The AI client to disconnect', items);
      else notify('Information', 'No client has an entry to remove.');
    },

    'toolgate.connectThisClient': onRow(connect),
    'toolgate.disconnectThisClient': onRow(change),
    'toolgate.openClientSettings': onRow(({ file }) =>
      existsSync(file)
        ? open(file)
        : notify('Information', `${shortened(file)} does not exist yet.`),
    ),
    'toolgate.copyClientEntry': copyEntry,
  };
}

function itemOf(target: Surveyed, act: (target: Surveyed) => Promise<void>): Item {
  const { icon, text } = STANDINGS[target.state];
  const place = inert(shortened(target.file));
  return {
    label: `$(${icon.name}) ${target.client.name}`,
    description: target.state === 'absent' ? place : `${text} · ${place}`,
    run: () => act(target),
  };
}

async function pick(placeHolder: string, items: Item[]): Promise<void> {
  await (await window.showQuickPick(items, { placeHolder }))?.run?.();
}

/** In the client's own format, to be pasted by hand. */
async function copyEntryFor(
  { client, file }: Surveyed,
  launch: Launch,
  access?: Access,
): Promise<void> {
  await env.clipboard.writeText(
    clientSettings(client, await formatOf(file), '').withEntry(launch, access),
  );
  window.setStatusBarMessage(`$(check) Copied the entry for ${client.name}`, 3000);
}

const open = (file: string) => window.showTextDocument(Uri.file(file));

export function shortened(file: string): string {
  return file.startsWith(homedir() + sep) ? `~${file.slice(homedir().length)}` : file;
}
