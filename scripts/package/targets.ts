/**
 * The editor's platforms that there are binaries for, with each library's name for them. Alpine
 * runs only as a remote host, which has no keychain.
 */
export const TARGETS = {
  'alpine-arm64': { sqlite: 'linux-arm64', libc: 'musl', keyring: undefined },
  'alpine-x64': { sqlite: 'linux-x64', libc: 'musl', keyring: undefined },
  'darwin-arm64': { sqlite: 'darwin-arm64', libc: 'glibc', keyring: 'darwin-arm64' },
  'darwin-x64': { sqlite: 'darwin-x64', libc: 'glibc', keyring: 'darwin-x64' },
  'linux-arm64': { sqlite: 'linux-arm64', libc: 'glibc', keyring: 'linux-arm64-gnu' },
  'linux-x64': { sqlite: 'linux-x64', libc: 'glibc', keyring: 'linux-x64-gnu' },
  'win32-arm64': { sqlite: 'win32-arm64', libc: 'glibc', keyring: 'win32-arm64-msvc' },
  'win32-x64': { sqlite: 'win32-x64', libc: 'glibc', keyring: 'win32-x64-msvc' },
} as const;

export type Target = keyof typeof TARGETS;

const FOR_ONE_PLATFORM = /^dist\/chunks\/(keyring\.|sqlite\/prebuilds\/)/;

/** Of the universal package's files, those that `target` needs. Throws if one is missing. */
export function filesFor(target: Target, files: string[]): string[] {
  const { sqlite, libc, keyring } = TARGETS[target];
  const own = [
    `sqlite/prebuilds/${sqlite}/@photostructure+sqlite.${libc}.node`,
    ...(keyring ? [`keyring.${keyring}.node`, `keyring.${keyring}.LICENSE.md`] : []),
  ].map((path) => `dist/chunks/${path}`);
  const missing = own.find((path) => !files.includes(path));
  if (missing) throw new Error(`The package for ${target} needs ${missing}, which is not built.`);
  return [...files.filter((path) => !FOR_ONE_PLATFORM.test(path)), ...own];
}
