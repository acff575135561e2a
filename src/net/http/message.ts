import type { CacheOutcome } from '../../store/audit/record.ts';

/** Names are in lower case. Repeated fields are joined by commas; Set-Cookie by newlines. */
export type Headers = Record<string, string>;

export const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);

export interface HttpRequest {
  method: string;
  /** With no user name, password or fragment. */
  url: URL;
  headers: Headers;
  body?: Buffer;
}

export interface RequestOptions {
  followRedirects: boolean;
  /** The oldest cached answer that will do, in seconds. Stands in for the default lifetime. */
  cacheTtl?: number;
  /** The name of a secret, to attach to each hop that it is bound to. */
  secret?: string;
  /** Sees each request of a chain of redirects before the policy does, and throws to refuse it. */
  beforeHop?: (request: HttpRequest) => void;
}

/** Decompressed bytes. */
export interface Body {
  size: number;
  /** All of the body, or only its start if there is a handle. */
  bytes: Buffer;
  /** Where in the results store the whole of a large body is. */
  handle?: string;
  /** Why the body stops short of what the origin meant to send. */
  cut?: string;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  body: Body;
  /** Absent if nothing was sent. */
  protocol?: 'HTTP/1.1' | 'HTTP/2';
}

export interface CacheReport {
  outcome: CacheOutcome;
  /** Seconds since the origin made or confirmed the response. */
  age?: number;
  reason?: string;
}

export interface CachedResponse extends HttpResponse {
  cache: CacheReport;
}

/** Milliseconds, summed over all hops. A phase that did not happen is absent. */
export type Timing = Partial<Record<'dns' | 'connect' | 'tls' | 'wait' | 'download', number>>;

export interface HttpResult extends CachedResponse {
  url: URL;
  /** The hops that led to `url`. A login sets its cookie on the redirect, so that is kept too. */
  redirects: { status: number; url: string; set_cookie?: string }[];
  timing: Timing;
}

export function addTime(timing: Timing, phase: keyof Timing, since: number): void {
  timing[phase] = (timing[phase] ?? 0) + performance.now() - since;
}
