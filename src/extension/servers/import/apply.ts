import { commands, ProgressLocation, window } from 'vscode';
import { messageOf } from '../../../contract/failure.ts';
import { formatCount, inert, oneLine } from '../../../contract/text.ts';
import { prefixed } from '../../../policy/server-names.ts';
import { recordIn } from '../../../schema/json-value.ts';
import { storedNames } from '../../../store/secrets/records.ts';
import { pinsIn } from '../../../store/servers/pins.ts';
import { editMap } from '../../settings/edit-map.ts';
import { start } from '../actions.ts';
import type { Parts } from '../parts.ts';
import type { Candidate } from './candidates.ts';
import { type Chosen, type Plan, planImport } from './plan.ts';
import { planText } from './plan-text.ts';

/** Asks for the inputs, shows what would be added, and adds it. Undefined if the user backs out. */
export async function host(
  parts: Parts,
  candidates: Candidate[],
  leftOut: string[] = [],
): Promise<Plan | undefined> {
  const chosen: Chosen[] = [];
  for (const candidate of candidates) {
    const answers = await askInputs(candidate);
    if (!answers) return undefined;
    chosen.push({ candidate, answers });
  }
  const plan = planImport(chosen, takenNames(parts));
  if (!(await confirm(parts, plan, leftOut))) return undefined;

  const taken = takenNames(parts);
  const clash = (['servers', 'secrets'] as const).flatMap((kind) =>
    taken[kind].filter((name) => Object.hasOwn(plan[kind], name)),
  );
  if (clash.length > 0)
    throw new Error(`Nothing was added: ${clash.join(', ')} has been taken since the preview.`);

  const stored: string[] = [];
  try {
    if (!(await storeValues(parts, plan, stored))) return undefined;
    await writeSettings(parts, plan);
  } finally {
    // No value is left behind that the settings do not name.
    const declared = recordIn(parts.settings.typed('secrets'));
    for (const name of stored) if (!Object.hasOwn(declared, name)) await parts.secrets.delete(name);
  }
  await commands.executeCommand('toolgate.servers.focus');
  for (const [key, { disabled }] of Object.entries(plan.servers))
    if (!disabled) void start(parts, key);
  return plan;
}

function takenNames({ home, settings }: Parts) {
  const keysOf = (key: string) => Object.keys(recordIn(settings.typed(key)));
  return { servers: keysOf('servers'), secrets: [...keysOf('secrets'), ...storedNames(home)] };
}

async function askInputs({ name, server }: Candidate): Promise<Map<string, string> | undefined> {
  const answers = new Map<string, string>();
  for (const { id, prompt, secret, fallback } of server.inputs) {
    const answer = await window.showInputBox({
      title: `A value for ${inert(oneLine(name, 60))}`,
      prompt: inert(oneLine(prompt)),
      password: secret,
      value: secret ? undefined : fallback,
      ignoreFocusOut: true,
      validateInput: (text) => (secret && !text.trim() ? 'Give a value.' : undefined),
    });
    if (answer === undefined) return undefined;
    answers.set(id, answer);
  }
  return answers;
}

function confirm({ clients }: Parts, plan: Plan, leftOut: string[]): Promise<boolean> {
  const add = {
    label: `$(check) Add ${formatCount(Object.keys(plan.servers).length, 'server')}`,
    description: 'each starts once, to list its tools',
  };
  const texts = { file: 'Servers to add', language: 'jsonc', after: planText(plan, leftOut) };
  return clients.previews.showing(texts, undefined, async () => {
    const options = { placeHolder: 'Add what is shown below?', ignoreFocusOut: true };
    return (await window.showQuickPick([add, { label: '$(close) Cancel' }], options)) === add;
  });
}

/** Before the settings, so that a locked keychain leaves no server without its key. */
async function storeValues(
  { secrets }: Parts,
  { values }: Plan,
  stored: string[],
): Promise<boolean> {
  const progress = { location: ProgressLocation.Window, title: 'Waiting for the keychain' };
  let place: 'file' | undefined;
  for (const [name, value] of values) {
    for (;;) {
      const fault = await window.withProgress(progress, () =>
        secrets.set(name, value, place).then(() => undefined, messageOf),
      );
      if (fault === undefined) break;
      const choice = await window.showErrorMessage(
        'No server has been added yet.',
        { modal: true, detail: fault },
        'Try Again',
        'Use a File',
      );
      if (!choice) return false;
      place = choice === 'Use a File' ? 'file' : undefined;
    }
    stored.push(name);
  }
  return true;
}

/** The servers go last, so that none is ever without its secrets or has a tool on that was off. */
async function writeSettings(parts: Parts, { servers, secrets, off }: Plan): Promise<void> {
  const switches = Object.entries(servers).flatMap(([key, setting]) =>
    (off[key] ?? []).map((tool) => [prefixed(key, setting, tool), 'off'] as const),
  );
  // Another server may have had the key before.
  for (const key of Object.keys(servers)) pinsIn(parts.home).forget(key);
  for (const [setting, added] of Object.entries({
    secrets,
    tools: Object.fromEntries(switches),
    servers,
  }))
    if (Object.keys(added).length > 0)
      await editMap(parts, setting, (map) => ({ ...map, ...added }));
}
