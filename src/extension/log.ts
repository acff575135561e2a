export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

/** The part of a `LogOutputChannel` that code with no `vscode` import writes to. */
export type Log = Record<(typeof LOG_LEVELS)[number], (message: string) => void>;
