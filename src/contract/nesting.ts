/** Far more than any real message has, and far less than overflows the stack of code that recurses. */
export const MAX_NESTING = 500;

export const TOO_DEEP = `nested more than ${MAX_NESTING} deep`;

/** JSON.parse takes any depth, but JSON.stringify and most other readers of a value do not. */
export function isTooDeep(value: unknown, room = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (room === 0) return true;
  for (const member of membersOf(value)) if (isTooDeep(member, room - 1)) return true;
  return false;
}

export function membersOf(holder: object): unknown[] {
  return Array.isArray(holder) ? holder : Object.values(holder);
}
