import { schemaReport } from '../reports/schema-report.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import { editMap } from '../settings/edit-map.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import type { RowHandle } from '../views/tree.ts';

/** The commands on the row of a tool, and those that stop and resume every tool. */
export function toolCommands(parts: {
  settings: EditorSettings;
  sidebar: Sidebar;
  tabs: ReportTabs;
}) {
  const { settings, sidebar, tabs } = parts;
  return {
    'toolgate.openSchema': ({ row: { subject } }: RowHandle) =>
      subject?.kind === 'tool' && tabs.show(schemaReport(subject.tool)),
    // The editor drops a click on the checkbox of a row that it is redrawing, but never this.
    'toolgate.switchTool': ({ row }: RowHandle) => sidebar.switchTool(row, !row.checked),
    'toolgate.askEveryTime': ({ row: { label } }: RowHandle) =>
      editMap(parts, 'tools', (tools) => ({
        ...tools,
        [label]: tools[label] === 'ask' ? 'on' : 'ask',
      })),
    'toolgate.pause': () => settings.pause(true),
    'toolgate.resume': () => settings.pause(false),
  };
}
