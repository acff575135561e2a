export interface CommandSpec {
  title: string;
  /** The name of a codicon, for commands that a menu shows as a button. */
  icon?: string;
  /** A condition for the palette. False for a command that makes sense only on a row of a view. */
  inPalette?: false | string;
  menus?: readonly Placement[];
}

/** A place where the editor offers a command, in the terms of `contributes.menus`. */
interface Placement {
  menu: string;
  when: string;
  group: string;
}

/** In a view's title bar: a button if `group` is `navigation`, else in its menu. */
export function inTitle(view: string, group: string, when?: string): Placement {
  return {
    menu: 'view/title',
    when: `view == toolgate.${view}${when ? ` && ${when}` : ''}`,
    group,
  };
}

/** On the rows whose `context` matches: a button if `group` is `inline`, else in their menu. */
export function onRow(view: string, context: RegExp, group: string): Placement {
  const when = `view == toolgate.${view} && viewItem =~ ${String(context)}`;
  return { menu: 'view/item/context', when, group };
}

/** A button on a row, and in its menu for the keyboard. */
export function rowAction(
  title: string,
  icon: string,
  view: string,
  row: RegExp,
  place: number,
): CommandSpec {
  const menus = ['inline', 'row'].map((group) => onRow(view, row, `${group}@${place}`));
  return { title, icon, inPalette: false, menus };
}

/** In the row's menu, and with an icon also a button on the row. */
export function onHosted(title: string, row: RegExp, group: string, icon?: string): CommandSpec {
  const groups = icon ? [group.replace(/^\w+/, 'inline'), group] : [group];
  return { title, icon, menus: groups.map((each) => onRow('servers', row, each)) };
}

export function onTool(group: string): Placement[] {
  return ['tools', 'servers'].map((view) => onRow(view, /^tool:/, group));
}
