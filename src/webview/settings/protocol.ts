import type { Decision } from '../../policy/decide.ts';

export type Verdict = Decision['verdict'];

/** Where a value sits in the settings: `['rateLimits', 'http_request']`. */
export type Path = readonly string[];

/** One step of the user's. It names no index, so it still applies after an outside edit. */
export type Edit =
  /** With no value, the default applies again. */
  | { kind: 'set'; path: Path; value?: unknown }
  /** With both, one item takes the place of the other. */
  | { kind: 'item'; path: Path; add?: unknown; remove?: unknown };

/** A single value. */
export interface Field {
  path: Path;
  /** Empty if the user has not set it. */
  text: string;
  /** What applies if they have not. */
  fallback: string;
  problem?: string;
}

export interface Item {
  value: unknown;
  text: string;
  /** What it covers, in words. */
  meaning?: string;
  problem?: string;
  unsaved: boolean;
  /** How many recent calls it decided. */
  calls?: number;
}

export interface List {
  path: Path;
  items: Item[];
  isSet: boolean;
}

export interface ToolRow {
  name: string;
  /** Absent if the server knows no such tool. */
  title?: string;
  /** Absent for a limit that is not a tool's. */
  access?: Field;
  rate: Field;
}

/** It has no place for a value, or for the arguments of a command. */
export interface SecretRow {
  name: string;
  source: string;
  sentAs?: string;
  value: 'stored' | 'missing' | 'elsewhere';
  problem?: string;
  origins: List;
}

export interface Suggestion {
  /** The narrowest rule that admits all of these calls. */
  rule: string;
  /** A wider one, for the whole host and port. */
  host: string;
  reason: string;
  calls: number;
  clients: string[];
}

/** Recent calls that the unsaved changes would decide otherwise. */
export interface Shift {
  target: string;
  from: Verdict;
  to: Verdict;
  rule: string;
  calls: number;
  /** What had to be assumed, as the audit does not say. */
  caveat?: string;
}

export interface Preview {
  replayed: number;
  totals: Record<Verdict, number>;
  /** The most frequent, refusals first. */
  shifts: Shift[];
  omitted: number;
}

export interface Case extends Decision {
  /** The address that this holds for, in words. Absent if it holds for any. */
  when?: string;
}

export type Trial =
  | { kind: 'unclear'; problem: string }
  | { kind: 'decided'; target: string; likely: Case; otherwise: Case[]; note?: string };

export const FIELDS = [
  'network.mode',
  'approvals.waitSeconds',
  'timeout',
  'cache.enabled',
  'cache.defaultTtl',
  'cache.memoryMegabytes',
  'cache.diskMegabytes',
] as const;

export interface Form {
  fields: Record<(typeof FIELDS)[number], Field>;
  allow: List;
  deny: List;
  ports: List;
  hostLimits: Field[];
  /** Absent until the server has said which there are. */
  tools?: ToolRow[];
  secrets: SecretRow[];
}

export interface SettingsState extends Form {
  /** What is wrong with the saved settings. */
  problems: string[];
  /** Whether those problems stop every call. */
  refusing: boolean;
  paused: boolean;
  /** The HTTP methods that a URL can be tested with. */
  methods: readonly string[];
  /** A line for each unsaved change. */
  changes: string[];
  preview?: Preview;
  suggestions: Suggestion[];
  /** Differs whenever a trial may come out otherwise. */
  revision: number;
  /** The setting that a command last asked to show. */
  reveal?: { key: string; turn: number };
}

/** The commands that the page may run. */
export type Action =
  | 'openNativeSettings'
  | 'openSettingsFile'
  | 'setSecret'
  | 'deleteSecret'
  | 'clearCache'
  | 'startServer'
  | 'resume';

export interface SettingsPage {
  state: SettingsState | undefined;
  requests: {
    /** What an edit would mean, or why it would be refused. */
    check(edit: Edit): Promise<{ problem?: string; meaning?: string }>;
    /** Adds to the unsaved changes. Rejects an edit that is invalid. */
    stage(edit: Edit): Promise<void>;
    save(): Promise<void>;
    discard(): Promise<void>;
    /** `access` is an HTTP method, `probe` or `send`. */
    test(input: { text: string; access: string }): Promise<Trial>;
    run(input: { action: Action; argument?: string }): Promise<void>;
  };
}
