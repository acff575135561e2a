import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../../contract/failure.ts';
import { toMarkdown } from '../html/markdown.ts';
import { extract } from '../json/extract.ts';
import { matchPattern } from '../json/patterns.ts';
import type { Query } from '../json/query.ts';

export type Job = { type: 'select'; query: Query } | { type: 'markdown'; url?: string };

export interface Answer {
  output?: Uint8Array<ArrayBuffer>;
  error?: string;
}

function run(job: Job, input: Buffer): Uint8Array<ArrayBuffer> | undefined {
  if (job.type === 'select') return extract(input, job.query, matchPattern);
  return new TextEncoder().encode(toMarkdown(input.toString(), job.url));
}

parentPort?.on('message', ({ job, input }: { job: Job; input: ArrayBuffer }) => {
  let answer: Answer;
  try {
    answer = { output: run(job, Buffer.from(input)) };
  } catch (error) {
    answer = { error: messageOf(error) };
  }
  parentPort?.postMessage(answer, answer.output ? [answer.output.buffer] : []);
});
