import type { ObjectSchema, Place } from '../schema/json-schema.ts';
import type { HostedTool } from './upstream.ts';

/** A tool as `tools/list` shows it. */
export interface ToolListing {
  name: string;
  title: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema: ObjectSchema;
  annotations: {
    readOnlyHint: boolean;
    destructiveHint: boolean;
    idempotentHint: boolean;
    openWorldHint: boolean;
  };
  /** Marks a tool that may run long, and so as an MCP task. */
  execution?: { taskSupport: 'optional' };
}

/** A read-only request beside MCP's own. It takes no parameters and gives a `ServerStatus`. */
export const STATUS_METHOD = 'toolgate/status';

export type ServerStatus = {
  version: string;
  pid: number;
  /** Every tool, also those that are switched off. */
  tools: (ToolListing & {
    enabled: boolean;
    rateLimit: string;
    source?: string;
    server?: string;
  })[];
  ownTools: OwnToolsStatus;
  /** Each hosted server that is not disabled, by its key. Asking starts none of them. */
  servers: Record<string, HostedStatus>;
  /** What is wrong with the configuration. Calls are refused until this is empty. */
  problems: string[];
};

export type HostedStatus = {
  /** False until it has once been started and has said what it offers. */
  listed: boolean;
  tools: HostedTool[];
  /** The length of each listed tool's JSON in `tools/list`, by our name for it. */
  sizes: Record<string, number>;
  /** Why this process cannot run it, or which of its prompts and resources clash. */
  problem?: string;
};

/**
 * Takes `{ key }`. Starts that hosted server unless it runs, stores what it offers, and gives its
 * `HostedStatus`. It does not wait out a backoff, and heeds a restart that was just asked for.
 */
export const START_SERVER_METHOD = 'toolgate/startServer';

export interface OwnToolsStatus {
  /** `tools` has the name of every tool in the file, broken or not. */
  files: { path: string; approved: boolean; tools: string[] }[];
  /** Each keeps one tool or one file from loading, and nothing else. */
  faults: ToolFault[];
}

/** It has a file, with a line and column that count from 1, or else a place in the settings. */
export interface ToolFault {
  message: string;
  tool?: string;
  file?: string;
  line?: number;
  column?: number;
  place?: Place;
}
