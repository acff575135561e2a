import { isDeepStrictEqual } from 'node:util';
import { HTTP_METHODS } from '../../../policy/rule.ts';
import { isWithin } from '../../../schema/json-value.ts';
import type { Home } from '../../../store/home.ts';
import { storedNames } from '../../../store/secrets/records.ts';
import { stampOf } from '../../../store/stamp.ts';
import type { Edit, SettingsPage, SettingsState } from '../../../webview/settings/protocol.ts';
import { feed } from '../../activity/feed.ts';
import { recentCalls } from '../../activity/recent-calls.ts';
import { type Observable, observable } from '../../observable.ts';
import { serial } from '../../serial.ts';
import { type Health, problemsOf } from '../../views/health.ts';
import type { EditorSettings } from '../editor-settings.ts';
import { compileValues } from '../publish.ts';
import { checkEdit } from './check.ts';
import { computed } from './computed.ts';
import { applyEdits, changesBetween } from './draft.ts';
import { formOf } from './form.ts';
import { previewOf } from './replay.ts';
import { suggestionsFor } from './suggestions.ts';
import { trialOf } from './trial.ts';
import { writesFor } from './writes.ts';

export interface PageParts {
  home: Home;
  health: Observable<Health>;
  settings: Pick<EditorSettings, 'values' | 'update'>;
}

/**
 * The page without its window. Unsaved changes are kept as edits and not as values, so they sit on
 * top of whatever the settings have become, and outlast the tab.
 */
export function settingsModel({ home, health, settings }: PageParts) {
  const edits = observable<readonly Edit[]>([]);
  const revealed = observable<SettingsState['reveal']>(undefined);
  const audit = feed(recentCalls(home));
  const stored = feed({
    stamp: () => stampOf(home.secrets),
    read: async () => storedNames(home),
  });
  const inTurn = serial();
  const revisionOf = revisions();
  let turns = 0;

  const calls = () => (audit.value.kind === 'ready' ? audit.value.data : []);
  const drafted = () => applyEdits(settings.values(), edits.value);
  const changes = () => changesBetween(settings.values(), drafted()).flatMap(({ lines }) => lines);

  async function stateNow(): Promise<SettingsState> {
    const saved = settings.values();
    const draft = drafted();
    const unsaved = changes();
    const recent = calls();
    const compiled = await compileValues(draft);
    const names = stored.value.kind === 'ready' ? stored.value.data : storedNames(home);
    const { status, published } = health.value;
    return {
      ...(await formOf({ saved, draft, status, stored: names, calls: recent })),
      problems: problemsOf(health.value),
      // The one problem that leaves valid settings in force is a config.json that cannot be written.
      refusing: !(published?.config && published.problems.length > 0),
      paused: saved.paused === true,
      methods: HTTP_METHODS,
      changes: unsaved,
      preview:
        compiled.ok && unsaved.length > 0
          ? previewOf(await compileValues(saved), compiled.value, recent)
          : undefined,
      suggestions: compiled.ok ? suggestionsFor(compiled.value.policy, recent) : [],
      revision: revisionOf([draft, recent[0]?.request_id, recent[0]?.status]),
      reveal: revealed.value,
    };
  }

  /** An edit that the settings already hold must not come back to undo a later, outside one. */
  function dropSpentEdits(): void {
    const pending = changesBetween(settings.values(), drafted()).map(({ path }) => path);
    edits.set(edits.value.filter((edit) => pending.some((path) => isWithin(edit.path, path))));
  }

  health.onChange(dropSpentEdits);

  const requests: Omit<SettingsPage['requests'], 'run'> = {
    check: (edit) => checkEdit(drafted(), edit),
    stage: (edit) =>
      inTurn(async () => {
        const { problem } = await checkEdit(drafted(), edit);
        if (problem) throw new Error(problem);
        edits.set([...edits.value, edit]);
        dropSpentEdits();
      }),
    save: () =>
      inTurn(async () => {
        try {
          for (const { path, value } of writesFor(settings.values(), drafted()))
            await settings.update(path.join('.'), () => value);
        } finally {
          dropSpentEdits();
        }
        const [left] = changes();
        if (left) throw new Error(`settings.json also sets this under another key: ${left}.`);
      }),
    discard: () => inTurn(async () => edits.set([])),
    test: async (input) => trialOf(await compileValues(drafted()), input, calls()),
  };

  return {
    state: computed([edits, health, revealed, stored, audit], stateNow),
    requests,
    changes,
    reveal: (key: string | undefined) => revealed.set(key ? { key, turn: ++turns } : undefined),
  };
}

/** The number that the function gives goes up whenever its argument differs from the last. */
function revisions(): (value: unknown) => number {
  let last: unknown;
  let revision = 0;
  return (value) => {
    if (!isDeepStrictEqual(value, last)) revision++;
    last = value;
    return revision;
  };
}
