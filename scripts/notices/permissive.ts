import satisfies from 'spdx-satisfies';

/** None of these asks for more than credit. */
const PERMISSIVE = [
  '0BSD',
  'Apache-2.0',
  'BlueOak-1.0.0',
  'BSD-2-Clause',
  'BSD-3-Clause',
  'CC-BY-4.0',
  'CC0-1.0',
  'ISC',
  'MIT',
  'Unicode-3.0',
  'Unlicense',
];

/** Throws unless `licence` is an SPDX expression that lets `name` ship in an MIT-licensed product. */
export function requirePermissive(name: string, licence: unknown): asserts licence is string {
  if (typeof licence !== 'string') throw new Error(`${name} is bundled, but declares no licence.`);
  if (!isPermissive(licence)) {
    throw new Error(`${name} is bundled, but "${licence}" is not a known permissive licence.`);
  }
}

function isPermissive(licence: string): boolean {
  try {
    return satisfies(licence, PERMISSIVE);
  } catch {
    // "UNLICENSED" and "SEE LICENSE IN" are not SPDX.
    return false;
  }
}

/** Checks the table of Rust crates that comes with a keychain binary. */
export function requirePermissiveCrates(markdown: string): void {
  const rows = [...markdown.matchAll(/^\| (\S+) \| \d\S* \| (.*) \|$/gm)];
  if (rows.length === 0) throw new Error('A keychain binary comes with no table of its crates.');
  for (const [, name, licence] of rows) requirePermissive(`The crate ${name}`, licence);
}
