import { isDeepStrictEqual } from 'node:util';
import {
  Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCheckboxState,
  TreeItemCollapsibleState,
  window,
} from 'vscode';
import { inert, oneLine } from '../../contract/text.ts';
import type { Observable } from '../observable.ts';
import type { Content, Row } from './row.ts';

/** What the editor holds for a row, and hands to the row's commands. */
export interface RowHandle {
  /** The ids of the row and its ancestors. */
  readonly path: string;
  row: Row;
}

export interface TreeDefinition {
  id: string;
  /** Followed only while the view can be seen. */
  inputs: Observable<unknown>[];
  /** Undefined while there is nothing true to show yet. */
  render(): Content | undefined;
  onToggle?(row: Row, checked: boolean): void;
}

/**
 * The editor draws a change at once only if the last was over 200 ms ago, and otherwise waits for
 * such a pause. Redrawing any faster would freeze the view for as long as calls kept coming.
 */
const REDRAW_GAP_MS = 210;

const COLOURS = {
  good: 'testing.iconPassed',
  warning: 'problemsWarningIcon.foreground',
  bad: 'problemsErrorIcon.foreground',
  muted: 'disabledForeground',
};

export function createTree(definition: TreeDefinition): Disposable {
  const changed = new EventEmitter<RowHandle[] | undefined>();
  let roots: RowHandle[] | undefined;
  let drawnAt = Number.NEGATIVE_INFINITY;
  let timer: NodeJS.Timeout | undefined;
  let following: Disposable | undefined;
  // Until the first draw the editor waits, and does not take the view for an empty one.
  let endWait: () => void;
  const firstDraw = new Promise<void>((resolve) => (endWait = resolve));

  const view = window.createTreeView<RowHandle>(definition.id, {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: toTreeItem,
      async getChildren(parent) {
        await firstDraw;
        if (!parent) return roots;
        return parent.row.children?.map((row) => ({ path: `${parent.path}/${row.id}`, row }));
      },
    },
  });

  function redraw(): void {
    timer = undefined;
    const content = definition.render();
    if (!content) return;
    if (view.description !== content.description) view.description = content.description;

    const stale = roots && updateInPlace(roots, content.rows);
    if (stale?.length === 0) return;
    const first = !roots;
    if (!stale) roots = content.rows.map((row) => ({ path: row.id, row }));
    if (first) return endWait();
    drawnAt = performance.now();
    changed.fire(stale);
  }

  function redrawSoon(): void {
    timer ??= setTimeout(redraw, Math.max(0, drawnAt + REDRAW_GAP_MS - performance.now()));
  }

  function follow(visible: boolean): void {
    following?.dispose();
    const inputs = visible ? definition.inputs : [];
    following = Disposable.from(...inputs.map((input) => input.onChange(redrawSoon)));
    if (visible) redrawSoon();
  }
  follow(view.visible);

  return Disposable.from(
    view.onDidChangeVisibility(({ visible }) => follow(visible)),
    view.onDidChangeCheckboxState(({ items }) => {
      for (const [handle, state] of items) {
        // As on screen now, so that a redraw puts the box back if the setting does not follow.
        const checked = state === TreeItemCheckboxState.Checked;
        handle.row = { ...handle.row, checked };
        definition.onToggle?.(handle.row, checked);
      }
    }),
    new Disposable(() => {
      follow(false);
      clearTimeout(timer);
    }),
    view,
    changed,
  );
}

/**
 * If the rows are the same ones, gives them their new content and returns those that differ.
 * Redrawing only these matters: a redraw of the whole tree swallows a click that is under way.
 */
function updateInPlace(handles: RowHandle[], rows: Row[]): RowHandle[] | undefined {
  if (
    !isDeepStrictEqual(
      handles.map(({ path }) => path),
      rows.map(({ id }) => id),
    )
  )
    return undefined;
  return handles.filter((handle, index) => {
    const before = handle.row;
    handle.row = rows[index] ?? before;
    return !isDeepStrictEqual(before, handle.row);
  });
}

function toTreeItem(handle: RowHandle): TreeItem {
  const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
  const { Checked, Unchecked } = TreeItemCheckboxState;
  const { path, row } = handle;
  const { icon, checked, command } = row;
  const label = inert(oneLine(row.label));
  const description = row.description && inert(oneLine(row.description));

  const item = new TreeItem(
    label,
    row.children?.length ? (row.expanded ? Expanded : Collapsed) : None,
  );
  item.id = path;
  item.description = description;
  item.tooltip = row.tooltip?.flatMap((line) => (line ? inert(oneLine(line, 600)) : [])).join('\n');
  item.accessibilityInformation = { label: [label, description].filter(Boolean).join(', ') };
  item.contextValue = row.context;
  if (icon)
    item.iconPath = new ThemeIcon(icon.name, icon.tone && new ThemeColor(COLOURS[icon.tone]));
  if (checked !== undefined) {
    const tooltip = `Switch ${checked ? 'off' : 'on'} for every client`;
    item.checkboxState = { state: checked ? Checked : Unchecked, tooltip };
  }
  if (command) item.command = { command, title: label, arguments: [handle] };
  return item;
}
