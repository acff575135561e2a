/** A place where the editor offers a command, in the terms of `contributes.menus`. */
export interface Placement {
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
