/** A tool, prompt, resource or template, exactly as its server listed it. */
export interface Offered {
  name: string;
  description?: string;
  [member: string]: unknown;
}

/** All that a hosted server offers. */
export interface Offer {
  /** The era of the protocol that it answered in. */
  era?: 'legacy' | 'modern';
  capabilities: Record<string, unknown>;
  instructions?: string;
  tools: Offered[];
  prompts: Offered[];
  resources: Offered[];
  resourceTemplates: Offered[];
}

/** How one process's copy of a hosted server stands. One that is stopped has no state. */
export type ServerState =
  | { kind: 'starting' }
  | { kind: 'running' /** Of a local server. */; childPid?: number }
  | { kind: 'signInNeeded' }
  | { kind: 'failed'; reason: string };

/** A hosted server's tool, as the user's pins and our names make it. */
export interface HostedTool {
  /** The server's name for it, and ours. */
  original: string;
  name: string;
  /** Only an `accepted` one is listed. The others have a `reason`. */
  standing: 'accepted' | 'new' | 'changed' | 'blocked' | 'clash' | 'unusable';
  reason?: string;
}
