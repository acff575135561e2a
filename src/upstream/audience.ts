import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { openNumbered } from '../contract/numbered.ts';
import type { Fields, Message } from '../contract/peer.ts';
import { isRecord } from '../schema/json-schema.ts';
import type { ToolContext } from '../tools/tool.ts';
import { askedCalls } from './host.ts';

export type Audience = ReturnType<typeof openAudience>;

/** A server may go on with a call that was cancelled, and ask its questions for this long. */
const ABANDONED_MS = 60_000;

const refusal = (message: string) => new ProtocolError(ProtocolErrorCode.MethodNotFound, message);

/**
 * Decides whom a server is speaking to. Its requests and log messages do not say which call they
 * belong to, so those that could be for either of two callers go to neither.
 */
export function openAudience(folders: string[], tell: (callerId: string, what: Message) => void) {
  const roots = folders.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) }));
  /** The open calls, and whether a question can be put to the client by way of each. */
  const calls = openNumbered<{ call: ToolContext; canAsk: boolean }>();
  const openCalls = () => calls.list().map(({ call }) => call);
  const abandoned = new Map<string, number>();
  /** The one caller that it has served. Null once there have been two. */
  let sole: string | null | undefined;

  /** The roots are ours. A client that takes part can only choose among them. */
  function chosenRoots(answer: unknown): Fields {
    const named = [isRecord(answer) && answer.roots].flat().filter(isRecord);
    const chosen = roots.filter(({ uri }) => named.some((root) => root.uri === uri));
    return { roots: chosen.length > 0 ? chosen : roots };
  }

  /** Puts questions to the client of a call, off the clock of every call that they may be for. */
  async function ask(
    call: ToolContext,
    questions: Record<string, Message>,
    signal: AbortSignal,
    concerned = [call],
  ) {
    const { peer } = call;
    const all = Object.entries(questions);
    const isRoots = ([, { method }]: [string, Message]) => method === 'roots/list';
    const theirs = all.filter((entry) => !isRoots(entry) || peer?.capabilities.roots);
    for (const [, question] of theirs) requireCapability(peer?.capabilities ?? {}, question);

    const either = AbortSignal.any([signal, call.signal]);
    const put = () => peer?.ask(Object.fromEntries(theirs), either) ?? Promise.resolve<Fields>({});
    const answers = theirs.length > 0 ? { ...(await suspending(concerned, put)) } : {};
    for (const [key] of all.filter(isRoots)) answers[key] = chosenRoots(answers[key]);
    return answers;
  }

  function onlyCall(): ToolContext {
    const open = openCalls();
    const askable = calls.list().findLast(({ call, canAsk }) => canAsk && !call.signal.aborted);
    const call = askable?.call ?? open.at(-1);
    if (!call) throw refusal('The client can be asked only during one of its calls.');
    const lingering = [...abandoned]
      .filter(([, until]) => until > performance.now())
      .map(([id]) => id);
    const callers = new Set([...lingering, ...open.map(({ caller }) => caller.id)]);
    if (callers.size === 1) return call;
    throw refusal(
      'Several clients are using this shared server, so Toolgate cannot tell whom to ask.',
    );
  }

  return {
    ask,
    /** Answers that came ahead of any question, without the roots that they may name. */
    vetted: (answers: Fields): Fields =>
      Object.fromEntries(
        Object.entries(answers).map(([key, answer]) => [
          key,
          isRecord(answer) && 'roots' in answer ? chosenRoots(answer) : answer,
        ]),
      ),
    /** Gives the number to leave by. */
    enter(call: ToolContext, { method }: Message): number {
      sole = sole === undefined || sole === call.caller.id ? call.caller.id : null;
      return calls.add({
        call,
        canAsk: call.peer !== undefined && method !== 'completion/complete',
      });
    },
    leave(seat: number): void {
      const call = calls.take(seat)?.call;
      if (!call?.signal.aborted) return;
      for (const [id, until] of abandoned) if (until <= performance.now()) abandoned.delete(id);
      abandoned.set(call.caller.id, performance.now() + ABANDONED_MS);
    },
    /** Answers a request that an old-era server sent. */
    async answer(question: Message, signal: AbortSignal): Promise<Fields> {
      if (question.method === 'roots/list') return { roots };
      const { input } = await ask(onlyCall(), { input: question }, signal, openCalls());
      if (isRecord(input)) return input;
      throw new ProtocolError(ProtocolErrorCode.InternalError, 'The client gave no answer.');
    },
    notify(message: Message): void {
      if (!sole) return;
      const peer = openCalls().at(-1)?.peer;
      if (peer) peer.notify(message);
      else tell(sole, message);
    },
  };
}

function suspending(calls: ToolContext[], put: () => Promise<Fields>): Promise<Fields> {
  const answered = put();
  for (const call of calls) {
    askedCalls.add(call);
    call.clock.suspend(() => answered).catch(() => {});
  }
  return answered;
}

function requireCapability(declared: Fields, { method, params = {} }: Message): void {
  const [name = ''] =
    /^(elicitation|sampling|roots)(?=\/(create|createMessage|list)$)/.exec(method) ?? [];
  if (!name) throw refusal('Method not found');
  const capability = declared[name];
  if (!isRecord(capability)) throw refusal(`The client does not support ${name}.`);
  const part = params.mode === 'url' ? 'url' : params.tools && 'tools';
  if (typeof part === 'string' && !capability[part])
    throw refusal(`The client does not support ${name}.${part}.`);
}
