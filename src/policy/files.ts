import { credentialKind } from './credential-files.ts';
import type { Decision } from './decide.ts';
import { below, covers, literal, type Machine, pathsOf, segmentsOf, spell } from './paths.ts';

/** An absolute path as it was written, and with its links followed. */
export interface Located {
  given: string;
  real: string;
}

export interface FilePolicy extends Machine {
  roots: readonly Located[];
  /** Toolgate's own homes. */
  homes: readonly Located[];
  allow: readonly string[];
  deny: readonly string[];
}

export interface FileFacts extends Located {
  /** A link on the way leads nowhere, so `real` is only the link's own place. */
  dangling?: boolean;
  /** How its text starts, once it is open. */
  start?: string;
}

export interface FileDecision extends Omit<Decision, 'remedy'> {
  /** What the user can do about a refusal, as a sentence. */
  next?: string;
}

const DEFAULT = 'default';
/** Where programs keep their data in a user's home, beside the dot-folders. */
const PROGRAM_DATA = /^(\.|(AppData|Library)$)/i;
/** On macOS, a second way to /Users and the like, which `realpath` leaves as it is. */
const DATA_VOLUME = /^\/System\/Volumes\/Data(?=\/)/i;
/** Where /etc, /tmp and /var really are on macOS. */
const PRIVATE = /^\/private(?=\/(etc|tmp|var)\/)/;

/** Whether the folder that a client started the server in can be taken for a project. */
export function mayBeRoot(workingDirectory: string, machine: Machine): boolean {
  const { windows, userHome } = machine;
  const [top, next] = segmentsOf(workingDirectory, machine);
  if (windows ? !next || /^windows$/i.test(next) : !top) return false;
  if (below(workingDirectory, userHome, machine)) return false;
  return !PROGRAM_DATA.test(below(userHome, workingDirectory, machine)?.[0] ?? '');
}

/**
 * The refusal that must come before the path is looked up, if there is one. Windows would connect
 * to the server in `\\server\share`, and offer it the user's password hash.
 */
export function decideOnSpelling(policy: FilePolicy, path: string): FileDecision | undefined {
  const isRemote = policy.windows && !/^[a-z]:$/i.test(segmentsOf(path, policy)[0] ?? '');
  return isRemote && !isInAny(policy.roots, path, policy) ? outside(policy, path) : undefined;
}

export function decideOnFile(policy: FilePolicy, file: FileFacts): FileDecision {
  const { given, real } = file;
  const roots = policy.roots.flatMap((root) => [root.given, root.real]);
  const spellings = spellingsOf(policy, real);
  const matching = (globs: readonly string[], paths: string[]) =>
    globs.find((glob) => paths.some((path) => covers(glob, path, roots, policy)));

  if ([given, ...spellings].some((path) => isInHome(policy, path))) {
    const reason = "it is in a Toolgate home, which holds the user's policy and secrets";
    return { verdict: 'deny', rule: DEFAULT, reason, next: 'No setting lifts this.' };
  }
  const root = policy.roots.find((folder) => below(folder.real, real, policy));
  if (!root) return outside(policy, given);

  const denied = matching(policy.deny, [given, ...spellings]);
  if (denied) {
    const next = `The pattern is "${denied}" in files.deny, which only the user can change.`;
    return { verdict: 'deny', rule: denied, reason: 'a deny pattern matches it', next };
  }
  if (file.dangling) {
    return { verdict: 'deny', rule: DEFAULT, reason: 'it is a link that leads to no file' };
  }

  const kindOf = (path: string, start?: string) =>
    credentialKind(spell(segmentsOf(path, policy), policy), start);
  const realKind = kindOf(real, file.start);
  const kind = realKind ?? kindOf(given);
  if (!kind) return { verdict: 'allow', rule: root.given, reason: 'it is in a root' };

  // Allowing the name of a link does not allow the credential that it leads to.
  const allowed = matching(policy.allow, realKind ? spellings : [given, ...spellings]);
  if (allowed) return { verdict: 'allow', rule: allowed, reason: 'an allow pattern matches it' };
  return {
    verdict: 'deny',
    rule: DEFAULT,
    reason: `it is ${kind}, and credentials are not read by default`,
    next: `The user can allow it by adding "${literal(real, policy)}" to files.allow in the Toolgate settings.`,
  };
}

/** A real path, and the same as the user writes it in patterns: by a root's name, or macOS's. */
function spellingsOf(policy: FilePolicy, real: string): string[] {
  const others = policy.roots.flatMap((root) => {
    const rest = root.given !== root.real && below(root.real, real, policy);
    return rest ? pathsOf(policy).join(root.given, ...rest) : [];
  });
  const unveiled = real.replace(DATA_VOLUME, '');
  return [...new Set([real, unveiled, unveiled.replace(PRIVATE, ''), ...others])];
}

function isInAny(folders: readonly Located[], path: string, machine: Machine): boolean {
  return folders.some(
    ({ given, real }) => below(given, path, machine) ?? below(real, path, machine),
  );
}

/** In any case, since a disk that ignores case may also report a name as it was typed. */
function isInHome(policy: FilePolicy, path: string): boolean {
  const fold = (text: string) => `${spell(segmentsOf(text, policy), policy).toLowerCase()}/`;
  const folded = fold(path);
  return policy.homes.some(
    ({ given, real }) => folded.startsWith(fold(given)) || folded.startsWith(fold(real)),
  );
}

/** It reads the same whether or not the file exists. */
function outside(policy: FilePolicy, given: string): FileDecision {
  const roots = policy.roots.map((root) => root.given).join(', ');
  const how = isInAny(policy.roots, given, policy) ? 'a link leads it' : 'it is';
  return {
    verdict: 'deny',
    rule: DEFAULT,
    reason: roots
      ? `${how} outside the folders that may be read (${roots})`
      : 'no folder may be read, as the server was not started in a project or with --root',
    next: 'The user can allow it by adding its folder to files.roots in the Toolgate settings.',
  };
}
