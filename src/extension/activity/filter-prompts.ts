import { isDeepStrictEqual } from 'node:util';
import { type QuickPickItem, QuickPickItemKind, window } from 'vscode';
import { inert, oneLine } from '../../contract/text.ts';
import { type AuditFilter, STATUSES } from '../../store/audit/filter.ts';
import type { Observable } from '../observable.ts';
import type { Reading } from './feed.ts';
import type { Names } from './search.ts';

const PARTS = ['client', 'tool', 'status'] as const;

interface Choice extends QuickPickItem {
  part?: (typeof PARTS)[number];
  name?: string;
}

export async function askText(filter: AuditFilter): Promise<AuditFilter | undefined> {
  const text = await window.showInputBox({
    title: 'Search Audit Log',
    prompt: 'Finds the calls that hold every word, in their arguments, result, rule or id.',
    placeHolder: 'api.example.com 404',
    value: filter.text,
  });
  return text === undefined ? undefined : { ...filter, text };
}

/** Opens at once. Names from further back in a long log join the list as they are read. */
export function askFilter(
  filter: AuditFilter,
  names: Observable<Reading<Names>>,
): Promise<AuditFilter | undefined> {
  const pick = window.createQuickPick<Choice>();
  pick.title = 'Filter Audit Log';
  pick.placeholder = 'Tick the clients, tools and statuses to show';
  pick.canSelectMany = pick.keepScrollPosition = true;

  function ticked(): AuditFilter {
    const of = (wanted: Choice['part']) =>
      pick.selectedItems.flatMap(({ part, name }) => (part === wanted ? (name ?? []) : []));
    return { text: filter.text, client: of('client'), tool: of('tool'), status: of('status') };
  }

  function list(reading: Reading<Names>, current: AuditFilter): void {
    const found = reading.kind === 'ready' ? reading.data : undefined;
    pick.busy = reading.kind !== 'unreadable' && found?.progress !== 1;
    const items = PARTS.flatMap((part): Choice[] => {
      const known = part === 'status' ? STATUSES : (found?.[part] ?? []).toSorted();
      const choices = [...new Set([...known, ...(filter[part] ?? [])])].map((name) => ({
        label: inert(oneLine(name)) || '(no name)',
        part,
        name,
      }));
      return [{ label: part, kind: QuickPickItemKind.Separator }, ...choices];
    });
    if (isDeepStrictEqual(items, pick.items)) return;
    pick.items = items;
    pick.selectedItems = items.filter(
      ({ part, name = '' }) => part && current[part]?.includes(name),
    );
  }

  list(names.value, filter);
  const following = names.onChange((reading) => list(reading, ticked()));
  pick.show();
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      resolve(ticked());
      pick.hide();
    });
    pick.onDidHide(() => {
      resolve(undefined);
      following.dispose();
      pick.dispose();
    });
  });
}
