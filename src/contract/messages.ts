import type { ObjectSchema } from '../schema/json-schema.ts';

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
}

/** A read-only request beside MCP's own. It takes no parameters and gives a `ServerStatus`. */
export const STATUS_METHOD = 'toolgate/status';

export type ServerStatus = {
  version: string;
  pid: number;
  /** Every tool, also those that are switched off. */
  tools: (ToolListing & { enabled: boolean; rateLimit: string })[];
  /** What is wrong with the configuration. Calls are refused until this is empty. */
  problems: string[];
};
