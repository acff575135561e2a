import { Disposable } from 'vscode';
import { EDITOR_CLIENT } from '../../contract/product.ts';
import type { Home } from '../../store/home.ts';
import { feed } from '../activity/feed.ts';
import { recentCalls } from '../activity/recent-calls.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import { markStep, type Step } from './steps.ts';

/** Ticks off the walkthrough by what the user has really done. */
export function trackMilestones(
  extensionId: string,
  home: Home,
  settings: EditorSettings,
): Disposable {
  const reached = new Set<Step>();

  function mark(step: Step, isReached: unknown): void {
    if (!isReached || reached.has(step)) return;
    reached.add(step);
    markStep(extensionId, step);
  }

  const audit = feed(recentCalls(home)).onChange((reading) => {
    const calls = reading.kind === 'ready' ? reading.data : [];
    mark('try', calls.length > 0);
    const hasAgentCalled = calls.some(({ client }) => client !== EDITOR_CLIENT);
    mark('watch', hasAgentCalled);
    if (reached.has('watch')) audit.dispose();
  });

  function markSettings(): void {
    const config = settings.published.value?.config;
    mark('allow', config?.network.allow.length);
    mark('secret', Object.keys(config?.secrets ?? {}).length);
  }

  markSettings();
  return Disposable.from(audit, settings.published.onChange(markSettings));
}
