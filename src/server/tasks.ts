import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  type Server,
} from '@modelcontextprotocol/server';
import { onAbort, unlessAborted } from '../contract/abort.ts';
import { ANY_OBJECT } from '../contract/any-object.ts';
import { Failure, toFailure } from '../contract/failure.ts';
import { type Job, openJobs } from '../contract/jobs.ts';
import type { Call } from '../engine/parts.ts';
import { isRecord } from '../schema/json-schema.ts';
import type { ToolResult } from '../tools/tool.ts';
import { toCallResult } from './replies.ts';
import type { Request } from './request.ts';

/*
 * MCP tasks, in both forms. In 2025-11-25 the client asks for a task, and fetches its result with
 * tasks/result. In the extension for 2026-07-28 the server decides, and tasks/get has the result.
 */

const EXTENSION = 'io.modelcontextprotocol/tasks';
const RELATED_TASK = 'io.modelcontextprotocol/related-task';
const POLL_MS = 500;
/** Under the extension, a call that ends within this time is simply answered. */
const PROMPT_MS = 1000;

/** The SDK shows each era only its own. */
export const TASK_CAPABILITIES = {
  tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
  extensions: { [EXTENSION]: {} },
};

type Outcome = ToolResult | Failure;
type Run = (how: Pick<Call, 'signal' | 'progress'>) => Promise<Outcome>;

interface Task {
  result: Promise<Outcome>;
  outcome?: Outcome;
  createdAt: string;
  lastUpdatedAt: string;
  statusMessage?: string;
}

/** Only the new era's requests carry their client's capabilities. */
function capabilitiesOf({ envelope }: Request): ClientCapabilities | undefined {
  return (envelope as Record<string, ClientCapabilities> | undefined)?.[
    CLIENT_CAPABILITIES_META_KEY
  ];
}

/** Whether the client would take a task in answer to this tools/call. */
export function takesTask(params: Record<string, unknown>, request: Request): boolean {
  const capabilities = capabilitiesOf(request);
  return capabilities ? EXTENSION in (capabilities.extensions ?? {}) : isRecord(params.task);
}

/** Answers the tasks/ methods for one connection, whose tasks no other can see. */
export function serveTasks(server: Server) {
  const jobs = openJobs<Task>();

  // The SDK serves these methods in both eras only when they come with a schema of their own.
  function handle(method: string, answer: (job: Job<Task>, request: Request) => Promise<Result>) {
    server.setRequestHandler(method, { params: ANY_OBJECT }, ({ taskId }, { mcpReq }) => {
      const job = jobs.get(String(taskId));
      if (!job) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'There is no such task.');
      return answer(job, mcpReq);
    });
  }

  handle('tasks/get', async (job, request) => describe(job, request));
  // No task of ours asks for input.
  handle('tasks/update', async () => ({}));
  handle('tasks/result', async ({ id, work }, { signal }) => {
    const result = toCallResult(await unlessAborted(work.result, signal));
    return { ...result, _meta: { ...result._meta, [RELATED_TASK]: { taskId: id } } };
  });
  handle('tasks/cancel', async (job, request) => {
    const isOld = !capabilitiesOf(request);
    job.cancel();
    const wasRunning = !job.ended;
    await job.work.result;
    if (!isOld) return {};
    if (wasRunning && statusOf(job.work, true) === 'cancelled') return describe(job, request);
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'The task has already ended.');
  });
  server.setRequestHandler('tasks/list', { params: ANY_OBJECT }, (_params, { mcpReq }) => ({
    tasks: jobs.list().map((job) => describe(job, mcpReq)),
  }));

  async function start(run: Run, request: Request, notify: Call['progress']): Promise<Result> {
    const isOld = !capabilitiesOf(request);
    let job: Job<Task>;
    try {
      // Only in the old era does a progress token outlive the answer to its request.
      job = jobs.start((signal) => begin(run, signal, isOld ? notify : undefined));
    } catch (error) {
      return toCallResult(toFailure(error));
    }
    if (isOld) return { task: describe(job, request) };

    const stopWaiting = onAbort(request.signal, () => job.cancel());
    const outcome = await Promise.race([job.work.result, sleep(PROMPT_MS)]).finally(stopWaiting);
    return outcome ? toCallResult(outcome) : { ...describe(job, request), resultType: 'task' };
  }

  return { start, close: jobs.close };
}

function begin(run: Run, signal: AbortSignal, notify: Call['progress']): Task {
  const createdAt = new Date().toISOString();
  const update = (statusMessage: string, outcome?: Outcome) =>
    Object.assign(task, { statusMessage, outcome, lastUpdatedAt: new Date().toISOString() });
  function progress(message: string): void {
    update(message);
    notify?.(message);
  }
  const result = run({ signal, progress }).then((outcome) => {
    update(outcome instanceof Failure ? String(outcome) : outcome.summary, outcome);
    return outcome;
  });
  const task: Task = { result, createdAt, lastUpdatedAt: createdAt };
  return task;
}

/** The extension keeps `failed` for protocol errors: a tool's failure is a result. */
function statusOf({ outcome }: Task, isOld: boolean): string {
  if (!outcome) return 'working';
  if (!(outcome instanceof Failure)) return 'completed';
  return outcome.code === 'CANCELLED' ? 'cancelled' : isOld ? 'failed' : 'completed';
}

function describe({ id, work }: Job<Task>, request: Request): Result {
  const { outcome, createdAt, lastUpdatedAt, statusMessage } = work;
  const isOld = !capabilitiesOf(request);
  const status = statusOf(work, isOld);
  const task = { taskId: id, status, statusMessage, createdAt, lastUpdatedAt };
  if (isOld) return { ...task, ttl: null, pollInterval: POLL_MS };
  const result = outcome && status === 'completed' ? toCallResult(outcome) : undefined;
  const ending = result && { result: { ...result, resultType: 'complete' } };
  return { ...task, ttlMs: null, pollIntervalMs: POLL_MS, ...ending };
}
