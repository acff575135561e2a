import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Request } from '../contract/approval.ts';
import { forApprover } from '../policy/for-approver.ts';
import { redactLine } from '../policy/redact.ts';
import { grantsIn, MAX_QUESTIONS, type Question, questionsIn } from '../store/approvals.ts';
import type { Home } from '../store/home.ts';
import { listLive } from '../store/live.ts';

/** The call that asks. */
export interface Asker extends Pick<Question, 'id' | 'client' | 'tool'> {
  /** What the user is to judge. */
  arguments(): Promise<unknown>;
  /** The arguments in full, to which "once" is bound. */
  input: unknown;
  waitSeconds: number;
  signal: AbortSignal;
  progress?: (message: string) => void;
  /** False once the settings have decided the matter, either way. */
  isOpen(): Promise<boolean>;
}

const POLL_MS = 100;
const PROGRESS_MS = 2000;

const NO_EDITOR: Answer = { kind: 'unasked', remark: 'No editor is open to ask the user.' };

/** Looks for a grant. With none, and an editor open, leaves a question and waits for one. */
export async function seekApproval(home: Home, request: Request, asker: Asker): Promise<Answer> {
  const { id, client, tool, input, waitSeconds, signal } = asker;
  const fingerprint = hash('sha256', JSON.stringify([client, tool, input, request.scope]));
  const grants = grantsIn(home);
  const questions = questionsIn(home);
  const hasEditor = () => listLive(home, 'editor').length > 0;

  function granted(): Answer | undefined {
    if (grants.spend('once', fingerprint)) return { kind: 'once' };
    if (grants.has('hour', request.scope)) return { kind: 'hour' };
    if (!grants.has('refusal', request.subject ?? fingerprint)) return undefined;
    return { kind: 'refused', remark: 'The user refused it. Do not try again unless they say so.' };
  }

  const standing = granted();
  if (standing) return standing;
  if (waitSeconds === 0) return { kind: 'unasked' };
  if (!hasEditor()) return NO_EDITOR;
  const shown = forApprover(await asker.arguments());
  if (questions.list().length >= MAX_QUESTIONS) {
    return { kind: 'unasked', remark: `${MAX_QUESTIONS} calls already wait for the user.` };
  }

  const target = redactLine(request.target);
  const expires = Date.now() + waitSeconds * 1000;
  const asking = { id, pid: process.pid, client, tool, arguments: shown };
  questions.put(id, { ...request, ...asking, target, fingerprint, expires });
  try {
    for (let waited = 0; ; waited += POLL_MS) {
      if (waited % PROGRESS_MS === 0) {
        if (!hasEditor()) return NO_EDITOR;
        asker.progress?.(`Waiting for approval in the editor: ${target}`);
      }
      await sleep(POLL_MS, undefined, { signal });
      // The editor gives its grant before it takes the question away.
      const stands = questions.get(id) && waited < waitSeconds * 1000;
      const answer = granted();
      // Also after a grant, so that the call goes on under the settings of now.
      const open = await asker.isOpen();
      if (answer) return answer;
      if (!open) return { kind: 'settled' };
      if (stands) continue;
      return Date.now() < expires
        ? { kind: 'refused', remark: 'The user allowed only one of several identical calls.' }
        : { kind: 'unanswered', remark: `The user did not answer within ${waitSeconds} s.` };
    }
  } finally {
    questions.remove(id);
  }
}
