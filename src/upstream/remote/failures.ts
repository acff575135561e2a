import { Failure } from '../../contract/failure.ts';
import type { Home } from '../../store/home.ts';

/** A server process never opens a browser. It says how to sign in, and tries again at the next call. */
export class SignInNeeded extends Failure {
  constructor(key: string, home: Home, why = 'needs a sign-in') {
    const how =
      'The user can sign in from the Servers view in the editor, or with: ' +
      `toolgate sign-in ${/^[\w.-]+$/.test(key) ? key : JSON.stringify(key)} --home "${home.root}"`;
    super('CONFIG', `The server "${key}" ${why}. ${how}`, { sign_in: key });
  }
}

/** The SDK wraps what a transport throws while it connects. This gives ours back. */
export function failureIn(error: unknown): Failure | undefined {
  if (error instanceof Failure) return error;
  return error instanceof Error ? failureIn(error.cause) : undefined;
}
