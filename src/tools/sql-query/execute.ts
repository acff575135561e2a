import type { Location } from '../../config/database-url.ts';
import { timedOut, unlessAborted } from '../../contract/abort.ts';
import { Failure, toFailure } from '../../contract/failure.ts';
import type { Pool } from './pool.ts';
import type { Driver, Job, Session } from './session.ts';
import type { Table } from './table.ts';

interface Execution {
  driver: Driver;
  location: Location;
  job: Job;
  pool: Pool;
  signal: AbortSignal;
}

/** Within the time that a call has to answer after its deadline. */
const CLEAN_UP_MS = 1500;
/** A firewall drops an idle connection in silence, so one that is slow to answer is replaced. */
const REUSE_MS = 2000;

/** Runs a job on a session, which goes back to the pool only if all went well and it was reset. */
export function execute(execution: Execution): Promise<Table> {
  const { location, job, pool, signal } = execution;
  const identity = JSON.stringify(location);

  return pool.inTurn(job.database, signal, async () => {
    const session =
      (await resume(pool.take(job.database, identity), execution)) ?? (await start(execution));
    let outcome: Awaited<ReturnType<Session['run']>>;
    try {
      signal.throwIfAborted();
      outcome = await unlessAborted(session.run(job), signal);
    } catch (error) {
      if (signal.aborted) await abandon(session);
      else session.close();
      throw job.write ? withDoubt(toFailure(error), signal) : error;
    }

    if (outcome.running) await abandon(session);
    else {
      await unlessAborted(session.reset(), AbortSignal.timeout(CLEAN_UP_MS)).then(
        () => pool.keep(job.database, identity, session),
        () => session.close(),
      );
    }
    return outcome.table;
  });
}

/** Whatever is wrong with a used session, a new one either works or gives the true cause. */
async function resume(session: Session | undefined, { job, signal }: Execution) {
  if (!session) return undefined;
  try {
    await unlessAborted(unlessAborted(session.begin(job), AbortSignal.timeout(REUSE_MS)), signal);
    return session;
  } catch {
    session.close();
    return undefined;
  }
}

async function start({ driver, location, job, signal }: Execution): Promise<Session> {
  signal.throwIfAborted();
  const session = await driver.open(location, signal);
  try {
    await unlessAborted(session.begin(job), signal);
    return session;
  } catch (error) {
    session.close();
    throw error;
  }
}

/** Servers carry on after their client has left. One that cannot be told stops at the backstop. */
async function abandon(session: Session): Promise<void> {
  const limit = AbortSignal.timeout(CLEAN_UP_MS);
  await unlessAborted(session.stop(limit), limit).catch(() => {});
  session.close();
}

function withDoubt(failure: Failure, signal: AbortSignal): Failure {
  if (!timedOut(signal) && failure.code !== 'NETWORK') return failure;
  const doubt = 'The change may have been committed: check before you repeat it.';
  return new Failure(failure.code, `${failure.message} ${doubt}`);
}
