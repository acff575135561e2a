import type { ServerStatus } from '../../contract/messages.ts';
import type { Tone } from '../tone.ts';

export type Arguments = Record<string, unknown>;
export type RunnableTool = ServerStatus['tools'][number];

/** What the form opens with. */
export interface Prefill {
  tool?: string;
  arguments?: Arguments;
  /** What the user should know before sending. */
  notes?: string[];
  /** Texts that stand in for a value, such as `$TOKEN`. The form is not sent while it holds one. */
  blanks?: string[];
}

/** How a run ended, in a line that is safe to keep: "200 OK · 12 ms · cache miss". */
export interface Ending {
  tone: Tone;
  line: string;
}

export interface PastRun extends Ending {
  id: string;
  time: number;
  tool: string;
  /** Credentials are redacted. */
  arguments: Arguments;
}

export interface RunState {
  tools: RunnableTool[];
  /** Why there are no tools to show. */
  unavailable?: string;
  /** `serial` changes each time that the page is asked for. */
  prefill: Prefill & { serial: number };
  running: { tool: string; progress?: string }[];
  history: PastRun[];
}

export interface RunPage {
  state: RunState;
  requests: {
    /** `detail` is the text of a failure. */
    run(call: { tool: string; arguments: Arguments }): Promise<Ending & { detail?: string }>;
    cancel(tool: string): void;
    recall(id: string): void;
    clearHistory(): Promise<void>;
  };
}
