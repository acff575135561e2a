import { Disposable } from 'vscode';
import { lazy } from '../../contract/lazy.ts';
import { switched } from '../activity/feed.ts';
import type { Handlers } from '../commands/register.ts';
import { derived, type Observable, observable } from '../observable.ts';
import type { Content } from '../views/row.ts';
import { createTree } from '../views/tree.ts';
import type { Given, Parts } from './parts.ts';

const load = lazy(() => import('./hosting.ts'));
const loadImport = lazy(() => import('./import/commands.ts'));

export type HostedServers = ReturnType<typeof hostedServers>;

/** The Servers view and its commands. Nothing more loads until there is a server, or one is added. */
export function hostedServers(parts: Parts) {
  const { published } = parts.settings;
  const welcome = derived([published], () =>
    published.value && !parts.settings.typed('servers') ? { rows: [] } : undefined,
  );
  const source = observable<Observable<Content | undefined>>(welcome);
  const content = switched(source, (chosen) => chosen);

  let watching: Disposable | undefined;
  const watch = lazy(async () => {
    const board = (await load()).watchServers(parts);
    watching = board;
    source.set(board.content);
  });

  const registrations = Disposable.from(
    published.onChange(() => parts.settings.typed('servers') && watch()),
    new Disposable(() => void watching?.dispose()),
    createTree({
      id: 'toolgate.servers',
      inputs: [content],
      render: () => content.value,
      onToggle: (row, on) => void load().then(({ toggle }) => toggle(parts, row, on)),
    }),
  );

  type Action = Exclude<keyof Awaited<ReturnType<typeof load>>, 'toggle' | 'watchServers'>;
  const run = (action: Action) => async (given: Given) => (await load())[action](parts, given);

  const handlers = {
    'toolgate.addHosted': async () => (await loadImport()).addServer(parts),
    'toolgate.importHosted': async () => (await loadImport()).importServers(parts),
    'toolgate.reviewHosted': run('review'),
    'toolgate.signIn': run('signIn'),
    'toolgate.signOut': run('signOut'),
    'toolgate.restartHosted': run('restart'),
    'toolgate.showHostedLog': run('showLog'),
    'toolgate.switchHosted': run('switchServer'),
    'toolgate.editHosted': run('edit'),
    'toolgate.removeHosted': run('remove'),
  } satisfies Partial<Handlers>;

  return { handlers, dispose: () => void registrations.dispose() };
}
