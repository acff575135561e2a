import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../contract/abort.ts';
import { toFailure } from '../../contract/failure.ts';
import { type Job, openJobs } from '../../contract/jobs.ts';
import { invalid, type ToolContext } from '../tool.ts';
import { describeSteps } from './ledger.ts';
import type { startWorkflow, WorkflowResult } from './run.ts';

type Started = ReturnType<typeof startWorkflow>;

/** A poll waits for the end, so that an agent need not spin. */
const POLL_SECONDS = 10;

const openWorkflows = () => openJobs<Started>();

export function inBackground(
  start: (context: ToolContext) => Started,
  context: ToolContext,
): Promise<WorkflowResult> {
  const job = context.owned(openWorkflows).start((cancelled) => {
    const signal = AbortSignal.any([context.signal, cancelled]);
    // Progress may not be sent for a request that has been answered.
    return start({ ...context, signal, progress() {} });
  });
  context.answerEarly(running(job));
  return job.work.result;
}

export async function poll(
  request: { job: string; cancel?: boolean; timeout?: number },
  context: ToolContext,
): Promise<WorkflowResult> {
  const job = context.owned(openWorkflows).get(request.job);
  if (!job)
    throw invalid('job is not known. A job lasts as long as the connection that started it.');
  if (request.cancel) job.cancel();

  const waitMs = Math.min(request.timeout ?? Infinity, POLL_SECONDS) * 1000;
  const patience = sleep(waitMs, undefined, { ref: false }).then(() => running(job));
  const end = job.work.result.catch((error: unknown) => {
    const { code, message } = toFailure(error);
    if (code !== 'CANCELLED') throw error;
    return report('cancelled', job, message);
  });
  return unlessAborted(Promise.race([end, patience]), context.signal);
}

function running(job: Job<Started>): WorkflowResult {
  return report('running', job, 'Call workflow with this job for its result, or with cancel too.');
}

function report(status: string, { id, work }: Job<Started>, body: string): WorkflowResult {
  const output = { status, job: id, steps: describeSteps(work.entries), body };
  return { output, summary: status };
}
