const UNITS = '[sS](?:ecs?|econds?)?|[mM](?:ins?|inutes?)?|[hH](?:rs?|ours?)?';
const RATE = new RegExp(`^\\s*([1-9]\\d{0,8})\\s*(?:/|per)\\s*(${UNITS})\\s*$`);
const WINDOW_MS = { s: 1000, m: 60_000, h: 3_600_000 };

export const RATE_PATTERN = `^off$|${RATE.source}`;

export interface Rate {
  count: number;
  windowMs: number;
}

/** Reads a rate that the schema accepted. "off" has none. */
export function parseRate(text: string): Rate | undefined {
  const [, count, unit] = RATE.exec(text) ?? [];
  if (!unit) return undefined;
  return {
    count: Number(count),
    windowMs: WINDOW_MS[unit[0]?.toLowerCase() as keyof typeof WINDOW_MS],
  };
}
