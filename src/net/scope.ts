import type { CallFacts } from '../store/audit/record.ts';
import type { Settings } from '../store/config-file.ts';
import type { Limiter } from '../store/limits.ts';
import type { Results } from '../store/results.ts';
import type { ReadSecret } from '../store/secrets/values.ts';

/** Gives every address of a name. */
export type Resolver = (host: string) => Promise<string[]>;

/** What the network needs from the call that it works for. */
export interface Scope {
  settings: Settings;
  signal: AbortSignal;
  /** Adds to the call's audit record. */
  note: (facts: CallFacts) => void;
  resolve: Resolver;
  limiter: Limiter;
  results: () => Promise<Results>;
  readSecret: ReadSecret;
  /** Where proxy and certificate variables are read. */
  env: NodeJS.ProcessEnv;
}
