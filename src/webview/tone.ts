export type Tone = 'good' | 'warning' | 'bad' | 'muted';

/** The codicon of each. */
export const TONE_ICONS: Record<Tone, string> = {
  good: 'pass',
  warning: 'warning',
  bad: 'error',
  muted: 'info',
};
