import { readFileSync } from 'node:fs';
import { defaultConfig, type Outcome, parseConfig } from '../config/parse.ts';
import { CONFIG_VERSION, type Config } from '../config/schema.ts';
import { messageOf } from '../contract/failure.ts';
import { compileMutationRules } from '../policy/mutations.ts';
import { compilePolicy, type NetworkPolicy } from '../policy/network-policy.ts';
import { compileSecrets, type Secrets } from '../policy/secrets.ts';
import type { Problem } from '../schema/json-schema.ts';
import { batched } from './batch.ts';
import { replaceFile } from './held-files.ts';
import { type Home, makeDirectory, OWNER_ONLY_FILE } from './home.ts';
import { ABSENT, stampOf } from './stamp.ts';

export interface Settings {
  config: Config;
  policy: NetworkPolicy;
  secrets: Secrets;
}

export interface ConfigFile {
  /** The settings as the file stands now. The same object comes back until the file changes. */
  read(): Promise<Outcome<Settings>>;
}

/** Finds what the schema cannot, such as the name of a tool that does not exist. */
type FurtherCheck = (config: Config) => Problem[];

export function openConfigFile(
  home: Home,
  check: FurtherCheck = () => [],
  exposed = false,
): ConfigFile {
  let last: { stamp: string; bytes?: Buffer; settings: Promise<Outcome<Settings>> } | undefined;

  function current(): Promise<Outcome<Settings>> {
    const stamp = stampOf(home.config);
    if (last?.stamp === stamp) return last.settings;

    const bytes = stamp === ABSENT ? undefined : readFileSync(home.config);
    const settings =
      bytes && last?.bytes?.equals(bytes) ? last.settings : load(bytes, check, exposed);
    last = { stamp, bytes, settings };
    // What `check` refuses can be put right outside this file.
    void settings.then(({ ok }) => ok || (last = undefined));
    return settings;
  }

  return {
    read: batched<void, Outcome<Settings>>(() => {
      try {
        return current();
      } catch (error) {
        const problem = { place: ['the file'], message: `cannot be read: ${messageOf(error)}.` };
        return { ok: false, problems: [problem] };
      }
    }),
  };
}

async function load(
  bytes: Buffer | undefined,
  check: FurtherCheck,
  exposed: boolean,
): Promise<Outcome<Settings>> {
  if (!bytes) return toSettings(defaultConfig(), exposed);
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const parsed = parseConfig(legacyHookDecode(bytes, 'utf-8'));
  if (!parsed.ok) return parsed;
  const problems = check(parsed.value);
  return problems.length > 0 ? { ok: false, problems } : toSettings(parsed.value, exposed);
}

export async function toSettings(config: Config, exposed = false): Promise<Outcome<Settings>> {
  const policy = await compilePolicy(config.network, exposed);
  if (!policy.ok) return policy;
  const secrets = await compileSecrets(config.secrets);
  if (!secrets.ok) return secrets;
  const mutations = await compileMutationRules(config.graphql);
  if (!mutations.ok) return mutations;
  if (Object.values(config.servers).some(({ rules }) => rules)) {
    const { problemsInRules } = await import('../policy/argument-rules.ts');
    const problems = await problemsInRules(config.servers);
    if (problems.length > 0) return { ok: false, problems };
  }
  return { ok: true, value: { config, policy: policy.value, secrets: secrets.value } };
}

/**
 * Replaces config.json in one step. The values are written as given, valid or not: a server that
 * kept the last good copy would hide a revocation.
 */
export async function writeConfigFile(home: Home, values: object, note: string): Promise<void> {
  const json = JSON.stringify({ version: CONFIG_VERSION, ...values }, null, 2);
  makeDirectory(home.root);
  await replaceFile(home.config, `// ${note}\n${json}\n`, { mode: OWNER_ONLY_FILE });
}
