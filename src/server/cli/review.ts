import { createInterface } from 'node:readline/promises';
import { diffLines } from 'diff';
import { Failure } from '../../contract/failure.ts';
import { print } from './terminal.ts';

/** Past this many changed lines a diff is slow, and no easier to read than the new text. */
const MAX_EDITS = 2000;

/** Every line of both texts, marked as added, removed or kept. */
export function diffOf(before: string, after: string): string[] {
  const changes = diffLines(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: after, added: true, removed: false },
  ];
  return changes.flatMap(({ value, added, removed }) =>
    value
      .replace(/\r?\n$/, '')
      .split(/\r?\n/)
      .map((line) => `${added ? '+' : removed ? '-' : '|'} ${line}`),
  );
}

/** What is approved must be seen, so characters that hide or move text are written as escapes. */
export function printInFull(lines: string[]): Promise<void> {
  const spelledOut = (line: string) =>
    line.replaceAll(
      /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
      (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
    );
  return print(lines.map(spelledOut).join('\n'));
}

/** Throws unless the user agrees to what was just shown: on the terminal, or by giving its hash. */
export async function confirm(
  question: string,
  shown: string,
  given: string | undefined,
  { subject, done }: { subject: string; done: string },
): Promise<void> {
  if (given !== undefined) {
    if (given.trim().toLowerCase() === shown) return;
    throw new Failure(
      'DENIED',
      `The ${subject} does not have that SHA-256, so it was not ${done}.`,
    );
  }
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const how = `Read the text above, then give the ${subject}'s SHA-256 with --sha256.`;
    throw new Failure('INVALID_ARGUMENTS', `There is no terminal to ask on. ${how}`);
  }
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await lines.question(`${question} [y/N] `).catch(() => '');
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Failure('CANCELLED', `Nothing was ${done}.`);
}
