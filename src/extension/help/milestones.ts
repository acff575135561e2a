import { commands, Disposable } from 'vscode';
import { EDITOR_CLIENT } from '../../contract/product.ts';
import type { Home } from '../../store/home.ts';
import { feed } from '../activity/feed.ts';
import { recentCalls } from '../activity/recent-calls.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';

type Milestone = 'called' | 'agentCalled' | 'hasRules' | 'hasSecrets';

/** What the user has really done, as the context keys that tick off the walkthrough. */
export function trackMilestones(home: Home, settings: EditorSettings): Disposable {
  const reached = new Set<Milestone>();

  function mark(milestone: Milestone, isReached: unknown): void {
    if (!isReached || reached.has(milestone)) return;
    reached.add(milestone);
    void commands.executeCommand('setContext', `toolgate.${milestone}`, true);
  }

  const audit = feed(recentCalls(home)).onChange((reading) => {
    const calls = reading.kind === 'ready' ? reading.data : [];
    mark('called', calls.length > 0);
    mark(
      'agentCalled',
      calls.some(({ client }) => client !== EDITOR_CLIENT),
    );
    if (reached.has('agentCalled')) audit.dispose();
  });

  function markSettings(): void {
    const config = settings.published.value?.config;
    mark('hasRules', config?.network.allow.length);
    mark('hasSecrets', Object.keys(config?.secrets ?? {}).length);
  }

  markSettings();
  return Disposable.from(audit, settings.published.onChange(markSettings));
}
