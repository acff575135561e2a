/** Each tool is checked by itself, in tools/own, so that a broken one spares the rest. */
export const OWN_TOOLS = {
  type: 'object',
  default: {},
  description:
    'Tools of your own, by name. Each has a `description`, an `input` and one template: `http`, ' +
    '`graphql`, `sql`, `command` or `workflow`.',
} as const;

export const TOOL_FILES = {
  type: 'array',
  items: { type: 'string' },
  default: [],
  description:
    'YAML or JSON files with more tools of your own, or folders of them. Whoever can write one ' +
    "can run programs as you, so keep a repository's files in its `.toolgate` folder instead, " +
    'where each change waits for your approval.',
} as const;
