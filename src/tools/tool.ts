import type { Config } from '../config/schema.ts';
import type { Places } from '../config/slots.ts';
import type { Caller } from '../contract/caller.ts';
import { Failure } from '../contract/failure.ts';
import type { ToolListing } from '../contract/messages.ts';
import type { Peer } from '../contract/peer.ts';
import type { Network } from '../net/network.ts';
import type { Refusal } from '../policy/argument-rules.ts';
import type { Target } from '../policy/target.ts';
import type { Check } from '../schema/check.ts';
import type { Infer } from '../schema/infer.ts';
import type { ObjectSchema } from '../schema/json-schema.ts';
import type { CallFacts } from '../store/audit/record.ts';
import type { Home } from '../store/home.ts';
import type { Results } from '../store/results.ts';
import type { OpenCache } from '../store/store.ts';

/** Something that calls share, such as a pool of connections. */
export interface Resource {
  /** Called when the server stops. It may not hold the exit up. */
  close(): void | Promise<void>;
}

export interface Clock {
  /** Aborts at the deadline or when the caller cancels, which is what stops the work. */
  signal: AbortSignal;
  /** Stops the clock for a wait that is not the call's own doing. */
  suspend<T>(this: void, wait: () => Promise<T>): Promise<T>;
  /** Gives the call its whole time again. */
  renew(this: void): void;
}

/** All that a running call may use. */
export interface ToolContext {
  /** Aborts at the deadline or when the caller cancels. A tool may still return what it has. */
  signal: AbortSignal;
  clock: Clock;
  config: Config;
  network: Network;
  results: () => Promise<Results>;
  openCache: OpenCache;
  home: Home;
  caller: Caller;
  /** The way back to the client, if there is one. */
  peer?: Peer;
  /** Other machines can reach this server, so its working directory is not the caller's. */
  exposed: boolean;
  /** The folders that the server was started with. */
  roots: readonly string[];
  /** The server's own environment. */
  env: NodeJS.ProcessEnv;
  /** The value of a secret that the user's settings bind to this use. Never one that a caller names. */
  secret(this: void, name: string): Promise<string>;
  /** The one resource of this server that `open` makes. */
  shared<T extends Resource>(this: void, open: () => T): T;
  /** The same, but one for each caller, closed when that caller is gone. */
  owned<T extends Resource>(this: void, open: () => T): T;
  /** Adds to the call's audit record. */
  note(this: void, facts: CallFacts): void;
  progress(this: void, message: string): void;
  /** Answers the caller now. The call goes on, and is audited when it really ends. */
  answerEarly(this: void, result: ToolResult): void;
  /** Calls a tool by the one path, on record under this call. */
  call(this: void, step: Step): Promise<ToolResult | Failure>;
  /** Every tool that there is, once the servers that may have those `needed` have been listed. */
  tools(this: void, needed?: readonly string[]): Promise<readonly Tool[]>;
}

export interface Step {
  tool: string;
  arguments: unknown;
  signal: AbortSignal;
  /** Tells the client what a long call is doing. */
  progress?: (message: string) => void;
  /** Called when the step has been let through, before it does anything. */
  onStart?: (plan: Plan) => void;
}

export type Content =
  { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

export interface ToolResult<Output = Record<string, unknown>> {
  /** Complete by itself: some clients show the model nothing else. */
  output: Output;
  /** For clients that ignore structured output. Defaults to the output as JSON. */
  content?: Content[];
  /** A hosted server's own answer, which the client gets in place of the two above. */
  relayed?: Record<string, unknown>;
  /** One line for the audit. */
  summary: string;
  /** It is a result, but one that a workflow stops at, like HTTP 404. A `passing` one may be retried. */
  setback?: 'lasting' | 'passing';
}

/** A hosted server said that the call failed. */
export const isRelayedError = ({ relayed, setback }: ToolResult) => Boolean(relayed && setback);

/** What a user who is asked about a call sees in place of its `subject` and its arguments. */
export interface Disclosure {
  subject?: string;
  arguments?: unknown;
}

/** A call whose arguments make sense, and that has done nothing yet. */
export interface Plan<Output = Record<string, unknown>> {
  /** Where it will go first. A call that is refused there uses none of the rate limit. */
  target?: Target;
  /** What it will do, for a user who is asked about a call with no `target`. */
  subject?: string;
  /** More exactly, where the arguments do not say it all. It has no effects, and may refuse. */
  disclose?: (context: ToolContext) => Promise<Disclosure>;
  /** What the user's rules have against these arguments. Asked before the user is. */
  refusal?: () => Promise<Refusal | undefined>;
  /** It changes nothing, so it may be tried again. */
  safe?: boolean;
  /** Seconds. Defaults to the `timeout` setting. */
  timeout?: number | ((config: Config) => number | undefined);
  run(context: ToolContext): Promise<ToolResult<Output>>;
}

/** Fits a tool's listing to the settings. Undefined leaves out a tool that is not configured. */
export type ListAs = (listing: ToolListing, config: Config) => ToolListing | undefined;

interface Traits {
  listAs?: ListAs;
  /** The arguments into which a template cannot put a value as plain text. */
  places?: Places;
}

export interface Tool extends ToolListing, Traits {
  /** For a user's own tool: its file or `settings`, its checker, and the tool whose limit it shares. */
  source?: string;
  check?: Check;
  basedOn?: string;
  /** For a hosted tool: the key of its server. */
  server?: string;
  /** The limit that it shares with its server's other tools, unless it has one of its own. */
  sharedLimit?: { setting: string; key: string; limit: string };
  /** Takes arguments that passed `inputSchema`. Throws `invalid()` for what a schema cannot say. */
  plan: (input: unknown) => Plan;
}

/** Types a tool's arguments and output by its schemas. */
export function defineTool<const Input extends ObjectSchema, const Output extends ObjectSchema>(
  tool: Omit<ToolListing, 'inputSchema' | 'outputSchema'> &
    Traits & {
      inputSchema: Input;
      outputSchema: Output;
      plan(input: Infer<Input>): Plan<Infer<Output>>;
    },
): Tool {
  return tool as Tool;
}

/** For a tool that only reads what is on this machine. */
export const READS_LOCALLY = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
} as const;

/** For a tool that can change something elsewhere, whether or not a given call does. */
export const ACTS_ON_THE_WORLD = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
} as const;

export function invalid(message: string): Failure {
  return new Failure('INVALID_ARGUMENTS', message);
}

export function timeoutArgument(usually: string) {
  return {
    type: 'number',
    exclusiveMinimum: 0,
    maximum: 600,
    description: `Seconds (not milliseconds) for the whole call, up to 600. Default ${usually}.`,
  } as const;
}

/** Milliseconds to the precision that is worth reporting. */
export function roundMs(ms: number): number {
  return Math.round(ms * 100) / 100;
}
