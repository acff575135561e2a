import type { Answer, Request } from '../contract/approval.ts';
import type { Rule } from '../policy/rule.ts';
import type { CallFacts } from '../store/audit/record.ts';
import type { Settings } from '../store/config-file.ts';
import type { Limiter } from '../store/limits.ts';
import type { Results } from '../store/results.ts';
import type { ReadSecret } from '../store/secrets/values.ts';

/** Gives every address of a name. */
export type Resolver = (host: string) => Promise<string[]>;

/** What all calls of a process share. */
export interface Services {
  resolve: Resolver;
  limiter: Limiter;
  results: (owner?: string) => Promise<Results>;
  readSecret: ReadSecret;
  /** Where proxy and certificate variables are read. */
  env: NodeJS.ProcessEnv;
}

/** What the network needs from the call that it works for. */
export interface Scope extends Services {
  /** Renewed after a wait for the user. */
  settings: Settings;
  signal: AbortSignal;
  /** The name of the caller's token. What is private is kept apart by it. */
  owner?: string;
  /** Adds to the call's audit record. */
  note: (facts: CallFacts) => void;
  /** Waits for the user, off the call's clock, for as long as `isNeeded` holds. */
  ask: (request: Request, isNeeded: () => boolean) => Promise<Answer>;
  /** What the user has allowed for this call alone. */
  approved: Rule[];
}
