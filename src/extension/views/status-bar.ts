import { Disposable, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { PRODUCT } from '../../contract/product.ts';
import { dotted, formatCount, inert } from '../../contract/text.ts';
import type { Observable } from '../observable.ts';
import { describeServer, type Health, isPaused, problemsOf } from './health.ts';

export function createStatusBar(health: Observable<Health>): Disposable {
  const item = window.createStatusBarItem('server', StatusBarAlignment.Right);
  item.name = PRODUCT.title;
  // The editor makes this command for the view.
  item.command = 'toolgate.tools.focus';

  function draw(now: Health): void {
    const { label, detail, icon } = describeServer(now);
    const problems = problemsOf(now);
    const failed = now.state.kind === 'failed';
    const misconfigured = !failed && problems.length > 0;
    const paused = isPaused(now);
    const symbol = misconfigured ? 'warning' : now.state.kind === 'running' ? 'shield' : icon.name;
    const summary = dotted(
      label,
      paused && 'all tools paused',
      misconfigured && `${formatCount(problems.length, 'problem')} in settings`,
    );

    item.text = paused ? '$(debug-pause) Toolgate paused' : `$(${symbol}) Toolgate`;
    item.tooltip = inert(
      [`${PRODUCT.title}: ${summary}`, detail ?? [], problems].flat().join('\n'),
    );
    item.accessibilityInformation = { label: `${PRODUCT.title}: ${summary}` };
    item.backgroundColor =
      failed || misconfigured || paused
        ? new ThemeColor(`statusBarItem.${failed ? 'error' : 'warning'}Background`)
        : undefined;
  }

  draw(health.value);
  item.show();
  return Disposable.from(health.onChange(draw), item);
}
