import { type Scanned, scanAudit, type Tally } from '../../store/audit/scan.ts';
import type { Home } from '../../store/home.ts';
import type { Source } from './feed.ts';
import { auditStamp } from './recent-calls.ts';

/** Names come from agents, so there may be any number of them. */
export const MAX_NAMES = 200;

/** Follows a sum over the whole log. Early readings cover a part of it, and say how much. */
export function scanned<Sum, Shown>(
  home: Home,
  tally: Tally<Sum>,
  present: (scan: Scanned<Sum>) => Shown,
): Source<Shown> {
  const step = scanAudit(home, tally);
  let progress = 0;
  return {
    stamp: auditStamp(home),
    isBehind: () => progress < 1,
    async read() {
      const scan = await step();
      progress = scan.progress;
      return present(scan);
    },
  };
}
