import { recordIn } from '../../schema/json-value.ts';
import type { EditorSettings } from './editor-settings.ts';

/** Edits a setting that is a map, and takes it out of the file once it is empty. */
export function editMap(
  { settings }: { settings: EditorSettings },
  key: string,
  edit: (map: Record<string, unknown>) => Record<string, unknown>,
): Promise<void> {
  return settings.update(key, (typed) => {
    const edited = edit(recordIn(typed));
    return Object.keys(edited).length > 0 ? edited : undefined;
  });
}

/** The edit that takes these names out. */
export function without(...names: string[]) {
  return (map: Record<string, unknown>) =>
    Object.fromEntries(Object.entries(map).filter(([name]) => !names.includes(name)));
}
