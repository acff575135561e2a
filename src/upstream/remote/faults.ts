import { SdkHttpError } from '@modelcontextprotocol/client';
import { Failure, messageOf } from '../../contract/failure.ts';
import { oneLine } from '../../contract/text.ts';
import { redactLine } from '../../policy/redact.ts';
import { failureIn, SignInNeeded } from './failures.ts';
import type { Remote } from './remote.ts';

/** The HTTP status that an error of the SDK stands for, or 0. */
export function statusOf(error: unknown): number {
  return error instanceof SdkHttpError ? error.status : 0;
}

export function bodyOf(error: unknown): string {
  const text: unknown = error instanceof SdkHttpError && error.data.text;
  return typeof text === 'string' ? text : '';
}

/** A parser's error, which quotes a piece of the text. That could be part of a secret. */
export function isGarbled(error: unknown): boolean {
  return error instanceof Error && /^(Syntax|Zod)Error$/.test(error.name);
}

/** The protocol says 404. Servers that follow the SDK's examples say 400, and name the session. */
export function isSessionLost(error: unknown): boolean {
  const status = statusOf(error);
  return status === 404 || (status === 400 && /session|not initiali[sz]ed/i.test(bodyOf(error)));
}

export function lostSession({ key }: Remote): Failure {
  const next = 'The request did not run. Send it again, which starts a new session.';
  return new Failure('NETWORK', `The server "${key}" has ended its session. ${next}`);
}

export function unanswered(remote: Remote, fault?: unknown): Failure {
  const failure = failureIn(fault);
  const isOurLimit = failure && failure.code !== 'NETWORK';
  const what = isOurLimit ? failure.message : `The server "${remote.key}" hung up with no answer.`;
  const next = 'The request may have taken effect, so check that first.';
  return new Failure(failure?.code ?? 'NETWORK', `${remote.mask.apply(what)} ${next}`);
}

/** Any error of a connection, as a Failure that holds no credential. */
export function explain({ key, mask }: Remote, error: unknown): Failure {
  const failure = failureIn(error);
  if (failure instanceof SignInNeeded) return failure;
  if (failure) return new Failure(failure.code, mask.apply(failure.message), failure.details);

  const quote = (text: string) => oneLine(redactLine(mask.apply(text)), 300);
  const status = statusOf(error);
  if (status) {
    const next = status === 404 || status === 405 ? `Check servers.${key}.url. ` : '';
    const message = `The server "${key}" answered HTTP ${status}. ${next}${quote(bodyOf(error))}`;
    return new Failure('FAILED', message.trim(), { status });
  }
  const why = isGarbled(error) ? 'it sent something that is not JSON-RPC' : quote(messageOf(error));
  return new Failure('FAILED', `The connection to the server "${key}" failed: ${why}.`);
}
