export const FAILURE_CODES = [
  'INVALID_ARGUMENTS',
  'DENIED',
  'RATE_LIMITED',
  'TIMEOUT',
  'NETWORK',
  'CONFIG',
  'FAILED',
  // Only the audit shows this one: a cancelled call gets no reply.
  'CANCELLED',
] as const;

export type FailureCode = (typeof FAILURE_CODES)[number];

/** An expected way for a call to end. The message gives the cause and the next step. */
export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    /** Facts for programs, such as `retry_after`. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  override toString(): string {
    return `${this.code}: ${this.message}`;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function toFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure('FAILED', messageOf(error));
}
