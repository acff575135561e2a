import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { type QuickPickItem, QuickPickItemKind, Uri, window } from 'vscode';
import type { Config } from '../../config/schema.ts';
import { messageOf } from '../../contract/failure.ts';
import { dotted, inert, oneLine } from '../../contract/text.ts';
import type { Home } from '../../store/home.ts';
import { listTokens, revokeToken } from '../../store/tokens.ts';
import { notify } from '../notify.ts';
import type { Launch } from '../server/launch.ts';
import type { EditorPort } from '../server/listening.ts';
import type { RowHandle } from '../views/tree.ts';
import { isNamedFor, tokenChange, tokenOf } from './client-tokens.ts';
import { describeStanding } from './clients-view.ts';
import { entryCopier } from './copy.ts';
import type { Access, ClientSettings } from './entry.ts';
import { NEW_TOKEN } from './link.ts';
import type { Previews } from './preview.ts';
import { askProfile } from './profile.ts';
import { applyChange } from './settings-file.ts';
import { hasEntry, openSettings, type Surveyed, tokenIn } from './survey.ts';
import { askWay, type Way } from './transport.ts';

export interface ClientParts {
  home: Home;
  port: EditorPort;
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
  const { home, port, previews, survey, install, profiles, onChanged } = parts;
  const { copy: copyEntry, copyFor } = entryCopier(parts);

  /** Adds an entry for `way`, or with none removes it. */
  async function change(target: Surveyed, way?: Way): Promise<void> {
    const { client, file } = target;
    const place = shortened(file);
    let access: Access | undefined;
    try {
      const { text: before, settings } = await openSettings(client, file);
      const profile = tokenOf(home, settings.link)?.profile ?? settings.profile;
      access = way && (await askProfile(profiles(), client.name, profile));
      if (way && !access) return;
      const isPrivate = way?.kind === 'url';
      const token = tokenChange(home, client, settings.link, isPrivate ? access : undefined);
      const changeWith = (value: string) => {
        return { file, before, after: edited(settings, way, access, value), isPrivate };
      };
      const shown = changeWith(token.kept ?? NEW_TOKEN);
      if (shown.after === (before ?? '')) {
        const standing = way ? 'is configured already' : 'has no entry';
        return notify('Information', `${client.name} ${standing} in ${place}.`);
      }
      const title = `${way ? 'Connect' : 'Disconnect'} ${client.name}`;
      if (!(await previews.confirm(shown, { title, place }))) return;
      if (isPrivate && way.url !== (await port.url().catch(() => undefined)))
        throw new Error(`this editor no longer listens at ${way.url}`);

      const backups = join(home.root, 'backups', client.id);
      const backup = await token.around((value) => applyChange(changeWith(value), backups));
      const removed = token.revokes
        ? 'The entry is removed, and its token is revoked.'
        : `The entry is removed. ${client.name} keeps the tools until it restarts.`;
      const outcome = way ? `${client.name} is configured. Restart it to use the tools.` : removed;
      notify('Information', outcome, backup ? { 'Open Backup': () => open(backup) } : {});
    } catch (error) {
      notify('Error', `${place} was left as it is: ${messageOf(error)}.`, {
        'Try Again': () => (way?.kind === 'url' ? connect(target) : change(target, way)),
        ...(existsSync(file) && { 'Open File': () => open(file) }),
        ...(way && { 'Copy Entry': () => copyFor(target, way, access) }),
      });
    } finally {
      onChanged();
    }
  }

  async function connect(target: Surveyed): Promise<void> {
    const { http, name } = target.client;
    const launch = await install();
    const way: Way | undefined = http
      ? await askWay(port, launch, name, tokenIn(target) !== undefined)
      : { kind: 'stdio', launch };
    if (way) await change(target, way);
  }

  /** Those that were copied, or whose entry was removed by hand. */
  function looseTokens(all: Surveyed[]): Item[] {
    return listTokens(home)
      .filter(
        ({ name }) => !all.some((each) => tokenIn(each) === name && isNamedFor(each.client, name)),
      )
      .map(({ name, profile }) => ({
        label: `$(key) ${name}`,
        description: dotted('revoke this token', profile && inert(oneLine(profile))),
        async run() {
          revokeToken(home, name);
          notify('Information', `The token "${name}" is revoked.`);
        },
      }));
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
      const all = await survey();
      const items = [
        ...all.filter(hasEntry).map((each) => itemOf(each, change)),
        ...looseTokens(all),
      ];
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
  const { icon, text } = describeStanding(target);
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

function edited(
  settings: ClientSettings,
  way: Way | undefined,
  access: Access | undefined,
  token: string,
) {
  if (!way) return settings.withoutEntry();
  if (way.kind === 'url') return settings.withLink({ url: way.url, token });
  return settings.withEntry(way.launch, access);
}

const open = (file: string) => window.showTextDocument(Uri.file(file));

export function shortened(file: string): string {
  return file.startsWith(homedir() + sep) ? `~${file.slice(homedir().length)}` : file;
}
