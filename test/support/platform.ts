import { statSync } from 'node:fs';

export const onWindows = process.platform === 'win32';

export const PLATFORMS = ['linux', 'darwin', 'win32'] as const;

export const modeOf = (path) => statSync(path).mode & 0o777;

/** What a writable file that was given `mode` reports. Windows keeps only whether it is read-only. */
export const asMode = (mode) => (onWindows ? 0o666 : mode);
