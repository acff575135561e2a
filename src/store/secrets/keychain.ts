import { realpathSync, statSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { parseJson } from '../../schema/coerce.ts';
import type { Home } from '../home.ts';
import type { Answer, Operation } from './keychain-process.ts';
import { MAX_VALUE_BYTES, runProgram } from './program.ts';

export interface KeychainEntry {
  home: Home;
  name: string;
  /** The D-Bus socket on which the keychain answered when the value was set. */
  bus?: string;
}

/** Time to answer an unlock prompt, within the default deadline of a call. */
const WAIT_SECONDS = 25;
/** JSON spells a control character in six bytes. */
const MAX_ANSWER_BYTES = 7 * MAX_VALUE_BYTES;

export async function askKeychain(
  { home, name, bus }: KeychainEntry,
  operation: Operation,
  env: NodeJS.ProcessEnv,
): Promise<Answer> {
  const { SCRIPT } = await import('./keychain-process.ts');
  const ran = await runProgram({
    program: process.execPath,
    args: [SCRIPT],
    env: {
      ...env,
      NODE_OPTIONS: undefined,
      ELECTRON_RUN_AS_NODE: '1',
      DBUS_SESSION_BUS_ADDRESS: busesToTry(bus, env),
    },
    input: JSON.stringify({ account: `${name} in ${realpathSync(home.root)}`, operation }),
    seconds: WAIT_SECONDS,
    maxBytes: MAX_ANSWER_BYTES,
  });
  if ('output' in ran) {
    // Not JSON.parse, whose errors quote the text.
    const answer = parseJson(ran.output) as Answer | undefined;
    return answer ?? { kind: 'refused', why: 'its answer was garbled' };
  }
  return { kind: 'refused', why: `it ${ran.fault}${ran.timedOut ? ', so it may be locked' : ''}` };
}

/** The socket of this session's bus, without the id that changes when the bus restarts. */
export function sessionBus(env: NodeJS.ProcessEnv): string | undefined {
  return /^unix:(path|abstract)=[^,;]+/.exec(env.DBUS_SESSION_BUS_ADDRESS ?? '')?.[0];
}

/** Some clients start a server with no session variables. D-Bus takes the first that connects. */
function busesToTry(recorded: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  const uid = process.getuid?.();
  if (uid === undefined) return undefined;
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${uid}`;
  const current = env.DBUS_SESSION_BUS_ADDRESS || `unix:path=${runtime}/bus`;
  return recorded && isOurs(recorded, uid) ? `${recorded};${current}` : current;
}

/** Once a session has ended, another user could make a socket where its bus was. */
function isOurs(bus: string, uid: number): boolean {
  const path = /^unix:path=(.*)/.exec(bus)?.[1];
  try {
    return !path || statSync(unescape(path)).uid === uid;
  } catch {
    return false;
  }
}
