import type { ServerSetting } from '../../../config/servers.ts';
import { exactLine } from '../launch-line.ts';
import { type Candidate, keyFor } from './candidates.ts';
import { type Key, toSetting } from './convert.ts';

export interface Chosen {
  candidate: Candidate;
  answers: ReadonlyMap<string, string>;
}

/** What an import adds. Only `values` holds keys, and it goes to the keychain alone. */
export interface Plan {
  servers: Record<string, ServerSetting>;
  secrets: Record<string, { env?: string }>;
  values: Map<string, string>;
  /** For each key: the tools to switch off, and what the user should know. */
  off: Record<string, string[]>;
  notes: Record<string, string[]>;
}

/** Nothing that is `taken` is replaced: a new name gets a number. */
export function planImport(
  chosen: Chosen[],
  taken: { servers: string[]; secrets: string[] },
): Plan {
  const plan: Plan = { servers: {}, secrets: {}, values: new Map(), off: {}, notes: {} };
  for (const { candidate, answers } of chosen) {
    const { name, server, isProposal } = candidate;
    const key = unused(keyFor(name), [...taken.servers, ...Object.keys(plan.servers)]);
    const kept = new Map<string, string>();

    function keep(label: string, source: Key): string {
      const known = kept.get(JSON.stringify(source));
      if (known) return known;
      const words = label.toLowerCase().match(/[a-z\d]+/g) ?? ['key'];
      const wanted = [key, ...words.filter((word) => word !== key)].join('-').slice(0, 56);
      const secret = unused(wanted, [...taken.secrets, ...Object.keys(plan.secrets)]);
      kept.set(JSON.stringify(source), secret);
      plan.secrets[secret] = 'variable' in source ? { env: source.variable } : {};
      if ('value' in source) plan.values.set(secret, source.value);
      return secret;
    }

    const setting = toSetting(server, { keep, answers, isProposal });
    plan.servers[key] = setting;
    plan.off[key] = server.off;
    plan.notes[key] = isProposal
      ? [`From the repository: ${exactLine(setting)}`, ...server.notes]
      : server.notes;
  }
  return plan;
}

/** Prefixes and keychains ignore case, and prefixes the difference between `-` and `_`. */
function unused(wanted: string, taken: string[]): string {
  const fold = (name: string) => name.toLowerCase().replaceAll('-', '_');
  const known = new Set(taken.map(fold));
  let name = wanted;
  for (let count = 2; known.has(fold(name)); count++) name = `${wanted}-${count}`;
  return name;
}
