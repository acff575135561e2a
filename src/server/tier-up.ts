import { BEFORE_NEW_FLAGS } from './flags-event.ts';

/*
 * V8 optimises a function after some thousands of runs, which suits inner loops. Ours run once in a
 * call, so most servers would end before that, at up to half as much time again for each call.
 */

/** By version of V8: those of Node 20 and 22. Later ones have a middle tier, which starts early. */
const EARLY: Record<string, string> = {
  '11.3': '--interrupt-budget=3000',
  '12.4': '--invocation-count-for-turbofan=120',
};

/** Not from the start: a new flag voids the stored bytecode of every file that loads after it. */
export const BUSY_AFTER = 100;

/** Of the whole process, as V8's flags are. */
let messages = 0;

export function countMessage(): void {
  if (++messages !== BUSY_AFTER) return;
  const flag = EARLY[process.versions.v8.split('.', 2).join('.')];
  if (!flag) return;
  (process as NodeJS.EventEmitter).emit(BEFORE_NEW_FLAGS);
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}
