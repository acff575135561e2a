import type { Readable } from 'node:stream';
import { onAbort } from '../../contract/abort.ts';
import { messageOf } from '../../contract/failure.ts';
import { formatBytes } from '../../contract/text.ts';
import type { Collector } from '../../net/http/collect.ts';
import { type Exit, type ProcessTree, settledWithin } from '../../store/process/tree.ts';
import type { Text } from '../shape/text.ts';
import type { ToolContext } from '../tool.ts';

export interface Ended {
  stdout: Text;
  stderr: Text;
  how: ({ kind: 'exited' } & Exit) | { kind: 'aborted' } | { kind: 'overflowed'; why: string };
}

/** Time to remove a lock file. With `DRAIN_MS`, well within what the engine gives a late call. */
const GRACE_MS = 750;
/** How long the pipes may stay open after the program's end, held by something that it started. */
const DRAIN_MS = 250;
/** Some clients give up on a call that stays silent. */
const PROGRESS_MS = 5000;

/** Gathers a program's output until it ends or has to be ended. Nothing of its tree is left. */
export async function watch(
  tree: ProcessTree,
  collector: () => Collector,
  { signal, progress }: Pick<ToolContext, 'signal' | 'progress'>,
): Promise<Ended> {
  let end: (how: Ended['how']) => void;
  const ending = new Promise<Ended['how']>((resolve) => (end = resolve));
  let overflow: Ended['how'] | undefined;
  let size = 0;

  function gather(stream: Readable | null): () => Text {
    const kept = collector();
    let why: string | undefined;
    stream?.on('data', (chunk: Buffer) => {
      if (why) return;
      size += chunk.length;
      why = add(kept, chunk);
      if (why) end((overflow ??= { kind: 'overflowed', why }));
    });
    return () => {
      const whole = how.kind === 'exited' && stream?.readableEnded;
      stream?.destroy();
      return kept.finish(why ?? (whole ? undefined : 'stopped'));
    };
  }

  const [stdout, stderr] = [gather(tree.child.stdout), gather(tree.child.stderr)];
  const timer = setInterval(() => progress(`Running, ${formatBytes(size)} of output`), PROGRESS_MS);
  const stopWaiting = onAbort(signal, () => end({ kind: 'aborted' }));
  void tree.exited.then((exit) => end({ kind: 'exited', ...exit }));

  const how = await ending;
  clearInterval(timer);
  stopWaiting();
  if (how.kind === 'exited') await settledWithin(DRAIN_MS, tree.closed);
  await tree.stop(GRACE_MS);
  await settledWithin(DRAIN_MS, tree.closed);
  tree.child.stdin.destroy();
  return { stdout: stdout(), stderr: stderr(), how: overflow ?? how };
}

/** Why no more can be kept, if so. */
function add(kept: Collector, chunk: Buffer): string | undefined {
  try {
    return kept.add(chunk) ? undefined : 'its output passed results.maxMegabytes';
  } catch (error) {
    return `its output could not be stored: ${messageOf(error)}`;
  }
}
