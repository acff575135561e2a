import { formatCount } from '../../../contract/text.ts';
import { inSight, wrapped } from '../change-text.ts';
import type { Plan } from './plan.ts';

/** Wrapped, so that the end of a long command is in sight too. */
const commented = (text: string) =>
  inSight(text)
    .split('\n')
    .flatMap((line) => wrapped(line, '  '))
    .map((line) => `// ${line}`);

/** What the user sees before anything is written. It reads no value of a secret. */
export function planText(
  { servers, secrets, off, notes }: Omit<Plan, 'values'>,
  leftOut: string[],
): string {
  const names = Object.keys(secrets);
  const stored = names.filter((name) => !secrets[name]?.env);
  const remarks = [
    'This goes into your user settings, for every AI client.',
    stored.length > 0 && `Kept out of the settings: ${formatCount(stored.length, 'key')}.`,
    ...names.map(
      (name) =>
        secrets[name]?.env &&
        `${name} is read from ${secrets[name].env}, which each client must pass on.`,
    ),
    ...Object.entries(off).map(
      ([key, tools]) => tools.length > 0 && `${key}: ${tools.join(', ')} will stay off.`,
    ),
    ...Object.entries(notes).flatMap(([key, lines]) => lines.map((line) => `${key}: ${line}`)),
    ...leftOut.map((line) => `Left out: ${line}`),
  ].flatMap((line) => (line ? commented(line) : []));
  const added = {
    'toolgate.servers': servers,
    ...(names.length > 0 && { 'toolgate.secrets': secrets }),
  };
  // The question covers the first lines.
  return `\n\n\n${remarks.join('\n')}\n${inSight(JSON.stringify(added, null, 2))}\n`;
}
