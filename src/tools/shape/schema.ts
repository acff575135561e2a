export const SELECT_ARGUMENT = {
  type: 'string',
  description: 'JSONPath, like $.items[*].id or $.items[?@.n > 1]. Returns only that JSON.',
} as const;

/** The output fields of `Shown`, in show.ts. */
export const SHOWN_FIELDS = {
  body: { type: 'string' },
  truncated: { type: 'boolean' },
  handle: { type: 'string' },
  next_offset: { type: 'integer' },
  size: { type: 'integer' },
  sketch: { type: 'string' },
  outline: { type: 'string' },
  source_handle: { type: 'string' },
  note: { type: 'string' },
} as const;
