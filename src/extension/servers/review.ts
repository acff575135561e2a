import { window } from 'vscode';
import { formatCount, inert, oneLine } from '../../contract/text.ts';
import { type Change, isSame } from '../../policy/pins.ts';
import { pinsIn } from '../../store/servers/pins.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { REPORT_LANGUAGE } from '../reports/report.ts';
import { changeTexts } from './change-text.ts';
import { listingOf, undecided } from './listing.ts';
import { type Given, keyOf, type Parts, serversOf, subjectOf } from './parts.ts';

type Verdict = 'accept' | 'block' | 'each' | undefined;

export async function review(parts: Parts, given: Given): Promise<void> {
  const listing = (key: string) => {
    const setting = serversOf(parts)[key];
    return setting && listingOf(parts.home, key, setting);
  };
  const keys = Object.keys(serversOf(parts)).filter((key) => undecided(listing(key)).length > 0);
  const key = await keyOf(given ?? (keys.length === 1 ? keys[0] : undefined), keys, 'review');
  if (key === undefined) return;

  const tool = subjectOf(given)?.tool;
  const shown =
    tool === undefined
      ? undecided(listing(key))
      : (listing(key)?.changes.filter(({ name }) => name === tool) ?? []);
  if (shown.length === 0) return notify('Information', `${key} has nothing to review.`);

  await decide(parts, key, shown);
  await parts.server.refreshStatus();
  const hasMoved = undecided(listing(key)).some(({ name, after }) =>
    shown.some((change) => change.name === name && !isSame(change.after, after)),
  );
  if (hasMoved) {
    notify('Warning', `${key} changed again while you read, and that is still held back.`, {
      Review: () => execute('toolgate.reviewHosted', key),
    });
  }
}

/** The verdict is on the very definitions that were shown. Tells whether there was one. */
async function decide(parts: Parts, key: string, changes: Change[]): Promise<boolean> {
  const verdict = await ask(parts, key, changes);
  if (verdict === 'each') {
    for (const change of changes) if (!(await decide(parts, key, [change]))) break;
  } else if (verdict) {
    const definitions = changes.map(({ after }) => after);
    pinsIn(parts.home)[verdict](key, definitions);
  }
  return verdict !== undefined;
}

function ask({ clients }: Parts, key: string, changes: Change[]): Promise<Verdict> {
  const [only] = changes.length === 1 ? changes : [];
  const what = only ? inert(oneLine(only.name, 60)) : `all ${formatCount(changes.length, 'tool')}`;
  const server = inert(oneLine(key, 40));
  // Enter alone decides nothing.
  const items: { label: string; description?: string; verdict?: Verdict }[] = [
    { label: '$(close) Not now' },
    { label: `$(check) Accept ${what}`, description: 'for every client', verdict: 'accept' },
    {
      label: `$(circle-slash) Block ${what}`,
      description: 'until the next change',
      verdict: 'block',
    },
  ];
  if (!only) items.push({ label: '$(checklist) Decide one by one', verdict: 'each' });

  const texts = { file: 'tools', language: REPORT_LANGUAGE, ...changeTexts(changes) };
  const placeHolder = `${server}: accept what is shown below?`;
  return clients.previews.showing(
    texts,
    `${server} (accepted ↔ now)`,
    async () => (await window.showQuickPick(items, { placeHolder, ignoreFocusOut: true }))?.verdict,
  );
}
