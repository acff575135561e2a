const NAME = /[\w!#$%&'*+.^`|~-]+/.source;

export const HEADER_NAME = new RegExp(`^${NAME}$`);

/** One that the settings may add: it is meant for the origin, and does not frame the message. */
export const SETTABLE_HEADER = new RegExp(
  `^(?!(host|connection|content-length|transfer-encoding|keep-alive|upgrade|expect|proxy-.*)$)${NAME}$`,
  'i',
);

const LINE = new RegExp(`^(${NAME})\\s*:\\s*(.*)$`);

/** Reads `Name: value`. */
export function headerIn(line: string): [name: string, value: string] | undefined {
  const [, name, value = ''] = LINE.exec(line) ?? [];
  return name ? [name, value] : undefined;
}
