import { HTTP_METHODS } from '../policy/rule.ts';
import type { SecretSetting } from '../policy/secrets.ts';
import type { Schema } from '../schema/json-schema.ts';

/** The arguments of http_request, with slots. */
export interface HttpTemplate {
  method: string;
  url: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: unknown;
  secret?: string;
  follow_redirects?: boolean;
}

/** How a secret is sent. With none of these, it is a bearer token. */
export type Attachment = Pick<SecretSetting, 'header' | 'prefix' | 'query' | 'user'>;

/** What a converter makes of one request. It has no final name yet, nor has its secret. */
export interface Draft {
  /** Words to make a name of. */
  name: string;
  /** Such as `GET /pets/{id}`. */
  request: string;
  title?: string;
  description: string;
  input: Record<string, Schema>;
  http: HttpTemplate;
  credential?: Attachment;
  /** Where the tool differs from its source. */
  notes: string[];
}

export interface Skipped {
  request: string;
  reason: string;
}

export interface Converted {
  /** Of the API. */
  title?: string;
  drafts: Draft[];
  skipped: Skipped[];
  /** Of an OpenAPI document: the absolute addresses that it names. */
  servers?: string[];
  /** Of a .http file: the variables in a host that have no value. */
  hostVariables?: string[];
}

export interface ConvertOptions {
  server?: string;
  variables?: Record<string, string>;
}

export interface Candidate extends Pick<Draft, 'name' | 'request' | 'notes'> {
  definition: Pick<Draft, 'title' | 'description' | 'http'> & Partial<Pick<Draft, 'input'>>;
}

/** What `toolgate import --json` prints. */
export interface ImportOutcome extends Omit<Converted, 'drafts'> {
  tools: (Omit<Candidate, 'definition'> & { summary: string; secret?: string })[];
  /** Those that the tools use and the settings lack. An empty `user` is for the user to fill in. */
  secrets: Record<string, SecretSetting>;
  /** Absent if the requests were only listed. */
  written?: string;
}

/** Thrown for one request, which the rest do without. Its message is the reason. */
export class Unsupported extends Error {}

export function checkMethod(method: string): void {
  if (HTTP_METHODS.some((known) => known === method)) return;
  throw new Unsupported(`Its method is none of ${HTTP_METHODS.join(', ')}.`);
}

/** A request that is `Unsupported` is skipped, and spares the rest. */
export function convertEach<T>(
  requests: T[],
  label: (request: T) => string,
  convert: (request: T) => Draft,
): Pick<Converted, 'drafts' | 'skipped'> {
  const drafts: Draft[] = [];
  const skipped: Skipped[] = [];
  for (const request of requests) {
    try {
      drafts.push(convert(request));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      skipped.push({ request: label(request), reason: error.message });
    }
  }
  return { drafts, skipped };
}
