export const SELECT_ARGUMENT = {
  type: 'string',
  description: 'JSONPath, like $.items[?@.n > 1].id. Returns only that JSON.',
} as const;

/** The output fields that lead to the rest of a long text. */
export const PAGE_FIELDS = {
  truncated: { type: 'boolean' },
  handle: { type: 'string' },
  next_offset: { type: 'integer' },
} as const;

/**
 * The output fields of `Shown`, in show.ts, that a program relies on. A model pays for the listing
 * in every conversation, so fields that explain themselves in a result are left out of it.
 */
export const SHOWN_FIELDS = { body: { type: 'string' }, ...PAGE_FIELDS } as const;
