import { type FetchLike, OAuthError } from '@modelcontextprotocol/client';
import { Failure, messageOf } from '../../contract/failure.ts';
import { oneLine } from '../../contract/text.ts';
import { redactLine } from '../../policy/redact.ts';
import { isGarbled } from './faults.ts';
import { toRequest, toResponse } from './fetch-shapes.ts';
import { type Remote, requireConfidential } from './remote.ts';

const ANSWER_SECONDS = 30;

/** The time that one request of a sign-in or a refresh has. */
export function answerDeadline(): AbortSignal {
  const controller = new AbortController();
  const reason = new Failure('TIMEOUT', `It had ${ANSWER_SECONDS} s.`);
  setTimeout(() => controller.abort(reason), ANSWER_SECONDS * 1000).unref();
  return controller.signal;
}

/**
 * For the SDK's discovery, registration and token requests, in one sign-in or refresh. It sends
 * none of the server's headers, and the SDK follows a redirect only within an origin.
 */
export function oauthFetch(remote: Remote): FetchLike {
  // Discovery takes any error for "not published", and goes on to guess. The cause would be lost.
  let failure: unknown;
  return async (address, init) => {
    if (failure) throw failure;
    try {
      const request = toRequest(address, init);
      requireConfidential(remote, request.url);
      return toResponse(await remote.send(request, answerDeadline()));
    } catch (error) {
      failure = error;
      throw error;
    }
  };
}

/** An authorisation server's errors may quote what it was sent, and the SDK's what came back. */
export function oauthFailure({ mask }: Remote, what: string, error: unknown): Failure {
  if (error instanceof Failure) {
    return new Failure(error.code, `${what}: ${mask.apply(error.message)}`, error.details);
  }
  const said = messageOf(error).replace(/Invalid OAuth error response.*/s, 'not an OAuth answer');
  const code = error instanceof OAuthError && error.code !== said ? `${error.code}: ` : '';
  const why = isGarbled(error) ? 'the answer is not what OAuth prescribes' : code + said;
  const line = oneLine(redactLine(mask.apply(why)), 300);
  return new Failure('FAILED', `${what}: ${line.replace(/\.$/, '')}.`);
}
