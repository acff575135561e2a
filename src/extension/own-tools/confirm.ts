import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import {
  commands,
  languages,
  TabInputText,
  TabInputTextDiff,
  Uri,
  ViewColumn,
  window,
  workspace,
} from 'vscode';
import type { Review } from '../../authoring/review.ts';
import { dotted, formatCount, oneLine } from '../../contract/text.ts';
import { REPORT_LANGUAGE, type Report, renderReport } from '../reports/report.ts';
import { nameOf } from './places.ts';

/** Shows copies that cannot change: the text, and beside it what it would do. */
export async function confirm(review: Review): Promise<boolean> {
  const { path, text, approved, tools, faults } = review;
  // A scheme for each review, so that two at once cannot show each other's text.
  const scheme = `toolgate-review-${randomUUID()}`;
  const texts: Record<string, string | undefined> = {
    approved,
    text,
    report: renderReport(reportOf(review)),
  };
  const provider = workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: ({ query }) => texts[query],
  });
  const uriOf = (query: string, name = basename(path)) =>
    Uri.from({ scheme, path: `/${name}`, query });

  try {
    const report = await workspace.openTextDocument(uriOf('report', 'What it would do'));
    await languages.setTextDocumentLanguage(report, REPORT_LANGUAGE);
    const first = { viewColumn: ViewColumn.One, preview: false };
    if (approved === undefined) await window.showTextDocument(uriOf('text'), first);
    else {
      const title = `${basename(path)} (approved ↔ now)`;
      await commands.executeCommand('vscode.diff', uriOf('approved'), uriOf('text'), title, first);
    }
    await window.showTextDocument(report, { viewColumn: ViewColumn.Two, preview: false });

    const count = tools.filter(({ change }) => change !== 'removed').length;
    const approve = {
      label: '$(check) Approve this text',
      description: dotted(
        `${formatCount(count, 'tool')} for every AI client`,
        faults.length > 0 && formatCount(faults.length, 'fault'),
      ),
    };
    const choice = await window.showQuickPick([{ label: '$(close) Not now' }, approve], {
      placeHolder: `Approve ${nameOf(path)} as it is shown below?`,
      ignoreFocusOut: true,
    });
    return choice === approve;
  } finally {
    const isOurs = ({ input }: { input: unknown }) =>
      (input instanceof TabInputText && input.uri.scheme === scheme) ||
      (input instanceof TabInputTextDiff && input.modified.scheme === scheme);
    await window.tabGroups.close(window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOurs));
    provider.dispose();
  }
}

function reportOf({ path, sha256, tools, faults }: Review): Report {
  const unchangedLast = tools.toSorted(
    (a, b) => Number(a.change === 'unchanged') - Number(b.change === 'unchanged'),
  );
  return {
    name: basename(path),
    heading: `What ${basename(path)} would run or reach`,
    facts: { File: workspace.asRelativePath(path), 'SHA-256': sha256 },
    sections: [
      ...unchangedLast.map(({ name, change, effects }) => ({
        title: `${oneLine(name)} (${change})`,
        content: change === 'removed' ? 'It is no longer in the file.' : effects,
      })),
      {
        title: 'Faults',
        content: faults
          .map(({ line, message }) => `Line ${line}: ${oneLine(message, 400)}`)
          .join('\n'),
      },
    ],
  };
}
