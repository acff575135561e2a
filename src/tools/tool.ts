import type { Config } from '../config/schema.ts';
import { Failure } from '../contract/failure.ts';
import type { ToolListing } from '../contract/messages.ts';
import type { Network } from '../net/network.ts';
import type { Target } from '../policy/target.ts';
import type { Infer } from '../schema/infer.ts';
import type { ObjectSchema } from '../schema/json-schema.ts';
import type { Results } from '../store/results.ts';

/** All that a running call may use. */
export interface ToolContext {
  /** Aborts at the deadline or when the caller cancels. A tool may still return what it has. */
  signal: AbortSignal;
  config: Config;
  network: Network;
  results: () => Promise<Results>;
}

export type Content =
  { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

export interface ToolResult<Output = Record<string, unknown>> {
  /** Complete by itself: some clients show the model nothing else. */
  output: Output;
  /** For clients that ignore structured output. Defaults to the output as JSON. */
  content?: Content[];
  /** One line for the audit. */
  summary: string;
}

/** A call whose arguments make sense, and that has done nothing yet. */
export interface Plan<Output = Record<string, unknown>> {
  /** Where it will go first. A call that is refused there uses none of the rate limit. */
  target?: Target;
  /** Seconds. Defaults to the `timeout` setting. */
  timeout?: number;
  run(context: ToolContext): Promise<ToolResult<Output>>;
}

/** Fits a tool's listing to the settings. Undefined leaves out a tool that is not configured. */
export type ListAs = (listing: ToolListing, config: Config) => ToolListing | undefined;

export interface Tool extends ToolListing {
  listAs?: ListAs;
  /** Takes arguments that passed `inputSchema`. Throws `invalid()` for what a schema cannot say. */
  plan: (input: unknown) => Plan;
}

/** Types a tool's arguments and output by its schemas. */
export function defineTool<const Input extends ObjectSchema, const Output extends ObjectSchema>(
  tool: Omit<ToolListing, 'inputSchema' | 'outputSchema'> & {
    inputSchema: Input;
    outputSchema: Output;
    listAs?: ListAs;
    plan(input: Infer<Input>): Plan<Infer<Output>>;
  },
): Tool {
  return tool as Tool;
}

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
