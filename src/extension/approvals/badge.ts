import { StatusBarAlignment, ThemeColor, window } from 'vscode';
import { formatCount } from '../../contract/text.ts';

/** A notification hides itself, or is muted. This stays for as long as a call waits. */
export function waitingBadge() {
  const item = window.createStatusBarItem('approvals', StatusBarAlignment.Right);
  item.name = 'MCP Toolgate Approvals';
  item.command = 'toolgate.approvals.focus';
  item.backgroundColor = new ThemeColor('statusBarItem.warningBackground');
  return {
    show(count: number): void {
      if (count === 0) return item.hide();
      const label = `${formatCount(count, 'call')} waiting for approval`;
      item.text = `$(question) ${label}`;
      item.accessibilityInformation = { label };
      item.show();
    },
    dispose: () => item.dispose(),
  };
}
