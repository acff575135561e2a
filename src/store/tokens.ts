import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, Failure } from '../contract/failure.ts';
import { isRecord } from '../schema/json-schema.ts';
import { oncePerTurn } from './batch.ts';
import { type Home, makeDirectory, namesIn, OWNER_ONLY_FILE } from './home.ts';
import { stampOf } from './stamp.ts';

/*
 * The bearer tokens of `toolgate serve`, a file each. Only a token's hash is kept. It holds 256
 * random bits, so a slow hash would add nothing.
 */

export interface Token {
  name: string;
  profile?: string;
  /** ISO 8601, UTC. */
  created: string;
  /** In hex. */
  sha256: string;
}

export interface Tokens {
  /** The token with this value, as the folder stands now. */
  find(value: string): Token | undefined;
  /** The hashes of those that are valid now. */
  valid(): ReadonlySet<string>;
}

const PREFIX = 'toolgate_';
/** Lower case, since some file systems would take two spellings for one name. */
const NAME = /^[a-z0-9][a-z0-9_.-]{0,31}$/;
const SHA256 = /^[0-9a-f]{64}$/;
/** A file that is written in place, as cp and scp do, leaves its folder's stamp as it was. */
const REREAD_MS = 1000;

function pathOf(home: Home, name: string): string {
  if (NAME.test(name)) return join(home.tokens, `${name}.json`);
  const rule = 'up to 32 lower-case letters, digits, _, . and -, with a letter or digit first';
  throw new Failure('INVALID_ARGUMENTS', `A token's name is ${rule}.`);
}

/** Returns the value, which cannot be had again. */
export function createToken(home: Home, name: string, profile?: string): string {
  const path = pathOf(home, name);
  const value = PREFIX + randomBytes(32).toString('hex');
  const record = { profile, created: new Date().toISOString(), sha256: hash('sha256', value) };
  makeDirectory(home.tokens);
  try {
    writeFileSync(path, JSON.stringify(record), { flag: 'wx', mode: OWNER_ONLY_FILE });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new Failure('INVALID_ARGUMENTS', `There is a token "${name}". Revoke it first.`);
  }
  return value;
}

export function revokeToken(home: Home, name: string): void {
  try {
    rmSync(pathOf(home, name));
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    throw new Failure('INVALID_ARGUMENTS', `There is no token "${name}".`);
  }
}

export function listTokens(home: Home): Token[] {
  return namesIn(home.tokens).flatMap((file) => {
    const name = file.replace(/\.json$/, '');
    return (name !== file && NAME.test(name) && readToken(home, name)) || [];
  });
}

/** A damaged file admits nobody. */
function readToken(home: Home, name: string): Token | undefined {
  try {
    const record: unknown = JSON.parse(readFileSync(pathOf(home, name), 'utf8'));
    const isWhole = isRecord(record) && SHA256.test(String(record.sha256));
    return isWhole ? ({ ...record, name } as Token) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function openTokens(home: Home): Tokens {
  let last: { stamp: string; known: [Buffer, Token][]; hashes: Set<string> } | undefined;

  function current() {
    const stamp = `${stampOf(home.tokens)} ${Math.floor(performance.now() / REREAD_MS)}`;
    if (last?.stamp === stamp) return last;
    const tokens = listTokens(home);
    return (last = {
      stamp,
      known: tokens.map((token): [Buffer, Token] => [Buffer.from(token.sha256), token]),
      hashes: new Set(tokens.map(({ sha256 }) => sha256)),
    });
  }

  const forRequests = oncePerTurn<void, ReturnType<typeof current>>(current);

  return {
    find(value) {
      const given = Buffer.from(hash('sha256', value));
      return forRequests().known.filter(([known]) => timingSafeEqual(known, given))[0]?.[1];
    },
    valid: () => current().hashes,
  };
}
