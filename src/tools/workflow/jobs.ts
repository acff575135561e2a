import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../contract/abort.ts';
import { Failure, toFailure } from '../../contract/failure.ts';
import { invalid, type ToolContext } from '../tool.ts';
import { describeSteps } from './ledger.ts';
import type { startWorkflow, WorkflowResult } from './run.ts';

interface Job extends ReturnType<typeof startWorkflow> {
  controller: AbortController;
  ended: boolean;
}

const MAX_RUNNING = 16;
const MAX_KEPT = 100;
/** A poll waits for the end, so that an agent need not spin. */
const POLL_SECONDS = 10;

/** The workflows that run in the background. They end with their server, and so with their client. */
function openJobs() {
  const jobs = new Map<string, Job>();
  return { jobs, close: () => jobs.forEach((job) => cancel(job)) };
}

function cancel({ controller }: Job): void {
  controller.abort(new Failure('CANCELLED', 'The workflow was cancelled.'));
}

export function inBackground(
  start: (context: ToolContext) => ReturnType<typeof startWorkflow>,
  context: ToolContext,
): Promise<WorkflowResult> {
  const { jobs } = context.shared(openJobs);
  const ended = [...jobs].filter(([, job]) => job.ended);
  if (jobs.size - ended.length >= MAX_RUNNING) {
    const message = `${MAX_RUNNING} workflows are running. Wait for one, or cancel one.`;
    throw new Failure('RATE_LIMITED', message);
  }
  for (const [id] of ended.slice(0, -MAX_KEPT)) jobs.delete(id);

  const controller = new AbortController();
  const signal = AbortSignal.any([context.signal, controller.signal]);
  // Progress may not be sent for a request that has been answered.
  const job = { ...start({ ...context, signal, progress() {} }), controller, ended: false };
  const id = randomUUID();
  jobs.set(id, job);
  context.answerEarly(running(id, job));
  return job.result.finally(() => (job.ended = true));
}

export async function poll(
  request: { job: string; cancel?: boolean; timeout?: number },
  context: ToolContext,
): Promise<WorkflowResult> {
  const job = context.shared(openJobs).jobs.get(request.job);
  if (!job)
    throw invalid('job is not known. A job lasts as long as the connection that started it.');
  if (request.cancel) cancel(job);

  const waitMs = Math.min(request.timeout ?? Infinity, POLL_SECONDS) * 1000;
  const patience = sleep(waitMs, undefined, { ref: false }).then(() => running(request.job, job));
  const end = job.result.catch((error: unknown) => {
    const { code, message } = toFailure(error);
    if (code !== 'CANCELLED') throw error;
    return report('cancelled', request.job, job, message);
  });
  return unlessAborted(Promise.race([end, patience]), context.signal);
}

function running(id: string, job: Job): WorkflowResult {
  return report(
    'running',
    id,
    job,
    'Call workflow with this job for its result, or with cancel too.',
  );
}

function report(status: string, id: string, { entries }: Job, body: string): WorkflowResult {
  const output = { status, job: id, steps: describeSteps(entries), body };
  return { output, summary: status };
}
