import type { ToolListing } from '../../contract/messages.ts';
import { formatCount } from '../../contract/text.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import { RECENT_CALLS } from '../activity/recent-calls.ts';
import type { CommandId } from '../commands/table.ts';
import type { Definition } from '../own-tools/parts.ts';

/** A line of a tree view, as plain data. No text in it is ever read as markup. */
export interface Row {
  /** Unique among its siblings, and stable, so that selection and folding survive a redraw. */
  id: string;
  label: string;
  description?: string;
  /** One line each. Those that are absent are left out. */
  tooltip?: (string | false | undefined)[];
  icon?: Icon;
  /** `viewItem` in the manifest's menus. */
  context?: string;
  /** Gives the row a checkbox. */
  checked?: boolean;
  /** Runs on a click. */
  command?: CommandId;
  subject?:
    | { kind: 'tool'; tool: ToolListing & { source?: string } }
    | ({ kind: 'definition' } & Definition)
    | { kind: 'hosted'; key: string /** By the server's name for it. */; tool?: string }
    | { kind: 'call'; call: AuditedCall }
    | { kind: 'entry'; path: string };
  children?: Row[];
  expanded?: boolean;
}

export interface Icon {
  /** A codicon. */
  name: string;
  tone?: 'good' | 'warning' | 'bad' | 'muted';
}

/** All that a view shows. */
export interface Content {
  rows: Row[];
  /** Beside the view's title. */
  description?: string;
}

export function unreadable(what: string, reason: string): Row {
  const label = `Cannot read ${what}`;
  const icon: Icon = { name: 'error', tone: 'bad' };
  return { id: `unreadable ${what}`, label, description: reason, tooltip: [label, reason], icon };
}

/** Says so when figures cover only a part of the log. */
export function coverage(calls: readonly AuditedCall[]): string | undefined {
  return calls.length >= RECENT_CALLS ? `last ${formatCount(calls.length, 'call')}` : undefined;
}
