import type { ObjectSchema, Place } from '../schema/json-schema.ts';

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
  tools: (ToolListing & { enabled: boolean; rateLimit: string; source?: string })[];
  ownTools: OwnToolsStatus;
  /** What is wrong with the configuration. Calls are refused until this is empty. */
  problems: string[];
};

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
