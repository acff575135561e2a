import { homedir } from 'node:os';
import { type QuickPickItem, QuickPickItemKind, window, workspace } from 'vscode';
import { messageOf } from '../../../contract/failure.ts';
import { dotted, formatCount, inert, oneLine } from '../../../contract/text.ts';
import { shortened } from '../../clients/commands.ts';
import { execute } from '../../commands/register.ts';
import { notify } from '../../notify.ts';
import { inSight } from '../change-text.ts';
import { exactLine } from '../launch-line.ts';
import { type Parts, serversOf } from '../parts.ts';
import { host } from './apply.ts';
import { type Candidate, candidatesAmong, keyFor } from './candidates.ts';
import { removeOriginals } from './remove-originals.ts';
import { type Entry, findSources, readSources } from './sources.ts';
import { entriesTyped } from './typed.ts';

type Item = QuickPickItem & { candidate?: Candidate };

const candidatesOf = (parts: Parts, entries: Entry[]) =>
  candidatesAmong(entries, { userHome: homedir(), hosted: serversOf(parts) });

export async function addServer(parts: Parts): Promise<void> {
  function read(text: string): Candidate[] {
    const entries = entriesTyped(text);
    const { candidates, refused } = candidatesOf(parts, entries);
    const [first] = refused;
    if (first)
      throw new Error(entries.length > 1 ? `${first.entry.name}: ${first.cause}` : first.cause);
    const fresh = candidates.filter(({ hostedAs }) => hostedAs === undefined);
    if (fresh.length === 0) throw new Error(`it is hosted already, as ${candidates[0]?.hostedAs}`);
    return fresh;
  }
  const text = await window.showInputBox({
    title: 'Add Hosted Server',
    prompt:
      'A command line, a URL, or the JSON from its README. Keys in it are moved into secrets.',
    placeHolder: 'npx -y @modelcontextprotocol/server-memory',
    ignoreFocusOut: true,
    validateInput(typed) {
      try {
        return typed.trim() ? void read(typed) : undefined;
      } catch (error) {
        return inert(oneLine(`It cannot be added: ${messageOf(error)}.`));
      }
    },
  });
  if (!text?.trim()) return;

  const candidates = read(text);
  const [only] = candidates.length === 1 ? candidates : [];
  const name = only && (await askName(parts, only));
  if (name || !only) await host(parts, only && name ? [{ ...only, name }] : candidates);
}

function askName(parts: Parts, { name }: Candidate): Thenable<string | undefined> {
  return window.showInputBox({
    title: 'Add Hosted Server',
    prompt: 'A short name, which goes before the names of its tools.',
    value: keyFor(name),
    ignoreFocusOut: true,
    validateInput(typed) {
      if (typed !== keyFor(typed)) return 'Use up to 24 lower-case letters, digits, - and _.';
      return Object.hasOwn(serversOf(parts), typed) ? 'There is a server of that name.' : undefined;
    },
  });
}

export async function importServers(parts: Parts): Promise<void> {
  const sources = findSources(parts.clients.machine, workspace.isTrusted ? parts.roots() : []);
  const { entries, unreadable } = await readSources(sources);
  const { candidates, refused } = candidatesOf(parts, entries);
  const leftOut = [
    ...refused.map(
      ({ entry, cause }) => `${entry.name} of ${entry.source?.client.name}, as ${cause}.`,
    ),
    ...unreadable.map(({ source, cause }) => `${shortened(source.file)}, as ${cause}.`),
    ...(workspace.isTrusted ? [] : ["this workspace's files, as it is in Restricted Mode."]),
  ];
  if (candidates.length === 0) {
    const why = leftOut.length > 0 ? ` Left out: ${leftOut.join(' ')}` : '';
    return notify('Information', `No other client has a server to import.${why}`, {
      'Add Server': () => execute('toolgate.addHosted'),
    });
  }

  const picked = await pick(candidates, leftOut.length);
  const fresh = picked.filter(({ hostedAs }) => hostedAs === undefined);
  const originals = picked.flatMap(({ entries: each }) =>
    each.filter(({ source }) => !source?.repository),
  );
  if (fresh.length === 0) return removeOriginals(parts, originals);

  if (!(await host(parts, fresh, leftOut))) return;
  const done = `Imported ${formatCount(fresh.length, 'server')}.`;
  if (originals.length === 0) return notify('Information', done);
  notify(
    'Information',
    `${done} The originals are still in ${clientsOf(originals)}, outside the policy and the audit.`,
    {
      'Remove Originals…': () => removeOriginals(parts, originals),
    },
  );
}

const clientsOf = (entries: Entry[]) =>
  [...new Set(entries.map(({ source }) => source?.client.name))].join(', ');

/** What a repository proposes is never ticked beforehand. */
async function pick(candidates: Candidate[], leftOut: number): Promise<Candidate[]> {
  function group(label: string, picked: boolean, those: Candidate[]): Item[] {
    const items = those.map((candidate): Item => {
      const { name, entries, hostedAs, isProposal, shown } = candidate;
      const file = isProposal && workspace.asRelativePath(entries[0]?.source?.file ?? '');
      const description = dotted(
        file || clientsOf(entries),
        shown.disabled && 'disabled',
        hostedAs && `as ${hostedAs}`,
      );
      const detail = inert(oneLine(inSight(exactLine(shown)), 2000));
      return {
        label: inert(oneLine(name, 60)),
        description: inert(oneLine(description)),
        detail,
        picked,
        candidate,
      };
    });
    return items.length > 0 ? [{ label, kind: QuickPickItemKind.Separator }, ...items] : [];
  }
  const fresh = candidates.filter(({ hostedAs }) => hostedAs === undefined);
  const items = [
    ...group(
      'yours',
      true,
      fresh.filter(({ isProposal }) => !isProposal),
    ),
    ...group(
      'proposed by this repository',
      false,
      fresh.filter(({ isProposal }) => isProposal),
    ),
    ...group(
      'hosted already: pick to remove the originals',
      false,
      candidates.filter((each) => !fresh.includes(each) && !each.isProposal),
    ),
  ];
  if (items.length === 0) {
    notify('Information', 'Every server that was found is hosted already.');
    return [];
  }
  const chosen = await window.showQuickPick(items, {
    title: dotted('Import Servers', leftOut > 0 && `${leftOut} left out, named in the preview`),
    placeHolder: 'The servers to host. Nothing is written before you have seen it.',
    canPickMany: true,
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return chosen?.flatMap(({ candidate }) => candidate ?? []) ?? [];
}
