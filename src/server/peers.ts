import { randomUUID } from 'node:crypto';
import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { Cancellation, onAbort, type Signal, unlessAborted } from '../contract/abort.ts';
import { ANY_OBJECT } from '../contract/any-object.ts';
import type { Failure } from '../contract/failure.ts';
import type { Fields, Message, Peer } from '../contract/peer.ts';
import type { Call } from '../engine/parts.ts';
import type { ToolResult } from '../tools/tool.ts';
import { progressReporter } from './progress.ts';
import type { Request } from './request.ts';

/*
 * How a hosted server reaches the client during a call. An old-era client is sent requests. A new-era
 * one gets the questions as the result of its request, and repeats that request with the answers.
 * The call itself runs on meanwhile, so it is approved, limited and audited once.
 */

type Outcome = ToolResult | Failure;
export type How = Pick<Call, 'signal' | 'progress' | 'peer'>;

export type InputRequired = {
  resultType: 'input_required';
  inputRequests: Record<string, Message>;
  requestState: string;
};

interface Round {
  questions: Record<string, Message>;
  answer(answers: Fields): void;
}

/** A new-era call, across the requests that it takes. */
interface Talk {
  /** The method and name, which a repeated request must have too. */
  subject: string;
  /** The request that waits for a result, or that last did. */
  request: Request;
  signal: Cancellation;
  outcome?: Outcome;
  rounds: Round[];
  /** Ends the wait of `request`. */
  wake?(): void;
}

const LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];
/** How long a person has for an answer. */
const ANSWER_MS = 10 * 60_000;
const MAX_WAITING = 256;

const envelopeOf = (request: Request) => request.envelope as Fields | undefined;

/** For one connection, whose waiting calls no other can take up. */
export function servePeers(server: Server) {
  const waiting = new Map<string, { talk: Talk; round: Round; timer: NodeJS.Timeout }>();
  let oldEraLevel: string | undefined;

  server.setRequestHandler('logging/setLevel', ({ params }) => {
    oldEraLevel = params.level;
    return {};
  });

  /** In the old era a client gets every message until it sets a level, and in the new one none. */
  function isWanted({ method, params }: Message, level: unknown, isOld: boolean): boolean {
    if (method !== 'notifications/message') return true;
    if (level === undefined) return isOld;
    return LEVELS.indexOf(String(params?.level)) >= LEVELS.indexOf(level as string);
  }

  function notifyDuring(request: Request, message: Message): void {
    const envelope = envelopeOf(request);
    const level = envelope ? envelope[LOG_LEVEL_META_KEY] : oldEraLevel;
    if (isWanted(message, level, !envelope)) request.notify(message).catch(() => {});
  }

  /** `current` gives the request that notifications belong to. */
  function howFor(first: Request, current: () => Request, signal: Signal, ask: Peer['ask']): How {
    const { progressToken, ...meta } = first._meta ?? {};
    const envelope = envelopeOf(first);
    const declared = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
    const { elicitation, sampling, roots } = (declared ?? {}) as Fields;
    const report = progressToken === undefined ? undefined : progressReporter(current);
    const peer: Peer = {
      capabilities: { elicitation, sampling, roots: envelope && roots },
      logLevel: envelope ? (envelope[LOG_LEVEL_META_KEY] as string | undefined) : oldEraLevel,
      meta: Object.keys(meta).length > 0 ? meta : undefined,
      answers: first.inputResponses,
      progress: report?.theirs,
      notify: (message) => notifyDuring(current(), message),
      ask,
    };
    return { signal, progress: report?.ours, peer };
  }

  async function askOld(request: Request, questions: Record<string, Message>, signal: AbortSignal) {
    const answers: [string, Fields][] = [];
    for (const [key, { method, params }] of Object.entries(questions)) {
      // The new era has no ids for these, and the old one needs them.
      const id = params?.mode === 'url' && { elicitationId: randomUUID() };
      const question = { method, params: { ...id, ...params } };
      answers.push([key, await request.send(question, ANY_OBJECT, { signal, timeout: ANSWER_MS })]);
    }
    return Object.fromEntries(answers);
  }

  function askNew(talk: Talk, questions: Record<string, Message>, signal: AbortSignal) {
    const asked = new Promise<Fields>((answer) => {
      if (talk.outcome) throw new Error('The client cannot be asked by work in the background.');
      if (waiting.size >= MAX_WAITING)
        throw new Error(`${MAX_WAITING} calls already wait for input.`);
      const round = { questions, answer };
      talk.rounds.push(round);
      onAbort(signal, () => (talk.rounds = talk.rounds.filter((other) => other !== round)));
      talk.wake?.();
    });
    return unlessAborted(asked, signal);
  }

  /** Waits for the end of the call, or for its next questions. */
  async function listen(talk: Talk): Promise<Outcome | InputRequired> {
    const stopWaiting = onAbort(talk.request.signal, () => talk.signal.abort());
    let round: Round | undefined;
    while (!talk.outcome && !(round = talk.rounds.shift())) {
      await new Promise<void>((wake) => (talk.wake = wake));
    }
    stopWaiting();
    if (!round) return talk.outcome as Outcome;

    const requestState = randomUUID();
    const timer = setTimeout(() => take(requestState)?.talk.signal.abort(), ANSWER_MS).unref();
    waiting.set(requestState, { talk, round, timer });
    return { resultType: 'input_required', inputRequests: round.questions, requestState };
  }

  function take(state: string) {
    const entry = waiting.get(state);
    waiting.delete(state);
    clearTimeout(entry?.timer);
    return entry;
  }

  function resume(state: string, subject: string, request: Request) {
    const entry = waiting.get(state)?.talk.subject === subject ? take(state) : undefined;
    if (!entry) {
      const message = 'The requestState is not valid, or has expired. Make the request afresh.';
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
    }
    entry.talk.request = request;
    entry.round.answer(request.inputResponses ?? {});
    return listen(entry.talk);
  }

  return {
    /** Starts a call, or goes on with the one that this request brings answers for. */
    run(
      request: Request,
      name: string,
      start: (how: How) => Promise<Outcome>,
    ): Promise<Outcome | InputRequired> {
      if (!request.envelope) {
        const ask: Peer['ask'] = (questions, signal) => askOld(request, questions, signal);
        return start(howFor(request, () => request, request.signal, ask));
      }
      const subject = `${request.method} ${name}`;
      const state = request.requestState<string>();
      if (state !== undefined) return resume(state, subject, request);

      const talk: Talk = { subject, request, signal: new Cancellation(), rounds: [] };
      const ask: Peer['ask'] = (questions, signal) => askNew(talk, questions, signal);
      void start(howFor(request, () => talk.request, talk.signal, ask)).then((outcome) => {
        talk.outcome = outcome;
        talk.wake?.();
      });
      return listen(talk);
    },

    /** Sends what belongs to no request. */
    notify(this: void, message: Message): void {
      const isOld = SUPPORTED_PROTOCOL_VERSIONS.includes(
        server.getNegotiatedProtocolVersion() ?? '',
      );
      if (isWanted(message, oldEraLevel, isOld)) server.notification(message).catch(() => {});
    },

    close(): void {
      for (const state of waiting.keys()) take(state)?.talk.signal.abort();
    },
  };
}
