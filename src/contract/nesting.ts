/** Far more than any real message has, and far less than overflows the stack of code that recurses. */
export const MAX_NESTING = 500;

export const TOO_DEEP = `nested more than ${MAX_NESTING} deep`;

/** JSON.parse takes any depth, but JSON.stringify and most other readers of a value do not. */
export function isTooDeep(value: unknown, room = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || someMember(value, isTooDeep, room - 1);
}

/** Every answer is walked with this, so it makes no list of members and no closure. */
export function someMember(
  holder: object,
  test: (member: unknown, room: number) => boolean,
  room: number,
): boolean {
  if (Array.isArray(holder)) {
    for (const item of holder) if (test(item, room)) return true;
  } else {
    for (const name in holder) if (test(holder[name as keyof object], room)) return true;
  }
  return false;
}
