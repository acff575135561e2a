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
import type { Observable } from '../observable.ts';
import { inert, oneLine } from '../text.ts';
import type { Content, Row } from './row.ts';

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
  const changed = new EventEmitter<void>();
  const ids = new WeakMap<Row, string>();
  let content: Content | undefined;
  let drawn = '';
  let drawnAt = Number.NEGATIVE_INFINITY;
  let timer: NodeJS.Timeout | undefined;
  let following: Disposable | undefined;
  // Until the first draw the editor waits, and does not take the view for an empty one.
  let endWait: () => void;
  const firstDraw = new Promise<void>((resolve) => (endWait = resolve));

  const view = window.createTreeView<Row>(definition.id, {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => toTreeItem(row, ids.get(row)),
      async getChildren(parent) {
        await firstDraw;
        const rows = (parent ? parent.children : content?.rows) ?? [];
        for (const row of rows) ids.set(row, parent ? `${ids.get(parent)}/${row.id}` : row.id);
        return rows;
      },
    },
  });

  function redraw(): void {
    timer = undefined;
    const next = definition.render();
    const text = JSON.stringify(next);
    if (!next || text === drawn) return;
    if (content) {
      drawnAt = performance.now();
      changed.fire();
    }
    [content, drawn] = [next, text];
    view.description = next.description;
    endWait();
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
      // The box has changed on screen. If the setting does not follow, a redraw must put it back.
      drawn = '';
      for (const [row, state] of items) {
        definition.onToggle?.(row, state === TreeItemCheckboxState.Checked);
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

function toTreeItem(row: Row, id: string | undefined): TreeItem {
  const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
  const { Checked, Unchecked } = TreeItemCheckboxState;
  const { icon, checked, command } = row;
  const label = inert(oneLine(row.label));
  const description = row.description && inert(oneLine(row.description));

  const item = new TreeItem(
    label,
    row.children?.length ? (row.expanded ? Expanded : Collapsed) : None,
  );
  item.id = id;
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
  if (command) item.command = { command, title: label, arguments: [row] };
  return item;
}
