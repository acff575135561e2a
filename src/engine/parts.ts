import type { Outcome } from '../config/parse.ts';
import type { Signal } from '../contract/abort.ts';
import type { Caller } from '../contract/caller.ts';
import { Failure } from '../contract/failure.ts';
import type { Fields, Peer } from '../contract/peer.ts';
import type { Network } from '../net/network.ts';
import type { Scope, Services } from '../net/scope.ts';
import { formatProblem } from '../schema/json-schema.ts';
import type { CallFacts, CallStart } from '../store/audit/record.ts';
import type { Settings } from '../store/config-file.ts';
import type { Home } from '../store/home.ts';
import type { Store } from '../store/store.ts';
import type { Plan, Resource, Step, Tool, ToolContext, ToolResult } from '../tools/tool.ts';
import type { Reading } from '../upstream/requests.ts';
import type { Catalog } from './catalog.ts';
import type { Hosting } from './hosting.ts';
import type { Log } from './log.ts';
import type { Observer } from './observer.ts';

export interface Call extends Omit<Step, 'signal'> {
  signal: Signal;
  /** A label for the audit. It grants nothing. */
  client: string;
  caller: Caller;
  /** The way back to the client, for a hosted server. */
  peer?: Peer;
  /** The request's `_meta`, which may hold a trace context. */
  meta?: Fields;
  /** Makes it a request for a hosted prompt or resource. `tool` is then its method. */
  reading?: Reading;
  /** Takes the answer of a call that goes on in the background. */
  answerEarly?: (result: ToolResult) => void;
  /** The `request_id`s of the calls that this one is a step of, outermost first. */
  parents?: readonly string[];
}

/** A call that is on record, and whose arguments make sense. */
export interface Admitted {
  call: Call;
  tool: Tool;
  input: unknown;
  plan: Plan;
  record: CallStart;
  facts: CallFacts;
}

/** What the call path is made of. */
export interface Parts {
  home: Home;
  catalog: Catalog;
  hosting: Hosting;
  store: Store;
  log: Log;
  observe?: Observer;
  services: Services;
  roots: readonly string[];
  shared: ToolContext['shared'];
  owned<T extends Resource>(caller: Caller, open: () => T): T;
  /** Other machines can reach this server. */
  exposed: boolean;
  /** The call path itself, for steps. */
  call(call: Call): Promise<ToolResult | Failure>;
  readSettings(): Promise<Outcome<Settings>>;
  networkFor(scope: Scope): Network;
  nextRequestId(): string;
}

export const PAUSED = 'The user has paused all tools. Tell them, and wait.';

/** Refuses the call if the settings are broken. */
export function usable(home: Home, settings: Outcome<Settings>): Settings {
  if (settings.ok) return settings.value;
  throw brokenSettings(home, settings.problems.map(formatProblem));
}

export function brokenSettings(home: Home, problems: string[]): Failure {
  const what = problems.slice(0, 10).join(' ');
  const message = `Calls are refused until the settings are fixed. In ${home.config}: ${what}`;
  return new Failure('CONFIG', message);
}
