/** What a call asks of the user, and what each answer would cover. */
export interface Request {
  /** What exactly the call will reach or do. */
  target: string;
  /** Why it needs approval. */
  reason: string;
  /** What "for an hour" allows. */
  scope: string;
  /** What a refusal keeps from being asked again. If absent, only the same call. */
  subject?: string;
  /** What "always" adds to the allowlist. */
  rule?: string;
}

export interface Answer {
  /** `settled` means that a change of the settings made the question moot. */
  kind: 'once' | 'hour' | 'refused' | 'unanswered' | 'unasked' | 'settled';
  /** A sentence for the agent. */
  remark?: string;
}

export function isApproval({ kind }: Answer): boolean {
  return kind === 'once' || kind === 'hour';
}
