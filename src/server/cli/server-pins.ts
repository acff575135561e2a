import { Failure } from '../../contract/failure.ts';
import { type Change, canonical, changesIn, definitionsIn, digestOf } from '../../policy/pins.ts';
import { prefixed } from '../../policy/server-names.ts';
import { suggestName } from '../../schema/nearest.ts';
import { offersIn } from '../../store/servers/offers.ts';
import { pinsIn } from '../../store/servers/pins.ts';
import type { Launch } from './launch.ts';
import { confirm, diffOf, printInFull } from './review.ts';
import { settingOf } from './servers.ts';
import { plain, print } from './terminal.ts';

interface Review {
  key: string;
  changes: Change[];
  /** Of the definitions in `changes`. */
  sha256: string;
  fault?: string;
}

const DONE = { accept: 'accepted', block: 'blocked' };

export async function review(launch: Launch, key: string, names: string[], json: boolean) {
  const found = await reviewOf(launch, key, names);
  await (json ? print(JSON.stringify(found)) : show(found));
}

export async function decide(
  launch: Launch,
  key: string,
  names: string[],
  verdict: keyof typeof DONE,
  sha256?: string,
): Promise<void> {
  const found = await reviewOf(launch, key, names);
  await show(found);
  const shown = found.changes.map(({ after }) => after);
  if (shown.length === 0) return;
  const done = DONE[verdict];
  await confirm(`Have these definitions ${done}?`, found.sha256, sha256, {
    subject: 'review',
    done,
  });
  pinsIn(launch.home)[verdict](key, shown);
  const list = shown.map(({ name }) => name).join(', ');
  await print(plain(`Now ${done} on ${key}: ${list}. Any change will wait for review again.`));
}

/** With no `names`, the tools that wait for a verdict. A blocked one has had it, so must be named. */
async function reviewOf({ home }: Launch, key: string, names: string[]): Promise<Review> {
  const setting = await settingOf(home, key);
  const offer = offersIn(home).get(key, setting);
  if (!offer) {
    const how = `Run "toolgate servers restart ${key}" to read them.`;
    throw new Failure('FAILED', `The tools of ${key} are not known yet. ${how}`);
  }
  const definitions = definitionsIn(offer);
  const pins = pinsIn(home).of(key, definitions);
  const held = changesIn(pins, definitions);

  function named(wanted: string): Change {
    const change =
      held.find(({ name }) => name === wanted) ??
      held.find(({ name }) => prefixed(key, setting, name) === wanted);
    if (change) return change;
    const known = held.map(({ name }) => name);
    const hint = known.length > 0 ? suggestName(wanted, known) : 'None is.';
    throw new Failure('INVALID_ARGUMENTS', `No tool "${wanted}" of ${key} is held back. ${hint}`);
  }
  const wanted = new Set(names.map(named));
  const changes = held.filter((change) =>
    names.length > 0 ? wanted.has(change) : change.standing !== 'blocked',
  );
  const sha256 = digestOf([key, changes.map(({ after }) => after)]);
  return { key, changes, sha256, fault: pins.fault };
}

function show({ key, changes, sha256, fault }: Review): Promise<void> {
  if (changes.length === 0) return print(plain(`No tool of ${key} waits for review.`));
  const textOf = (tool: unknown) => (tool ? `${canonical(tool, 2)}\n` : '');
  return printInFull([
    ...(fault ? [`${fault}, so every tool is held back.`, ''] : []),
    ...changes.flatMap(({ name, standing, before, after }) => [
      `${key}: ${name} (${standing})`,
      ...diffOf(textOf(before), textOf(after)),
      '',
    ]),
    `SHA-256: ${sha256}`,
  ]);
}
