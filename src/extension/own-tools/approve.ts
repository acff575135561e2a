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
import { dotted, formatCount, inert, oneLine } from '../../contract/text.ts';
import { approvalsIn, findToolFiles, readToolFile } from '../../store/tool-files.ts';
import { notify } from '../notify.ts';
import { type Report, renderReport } from '../reports/report.ts';
import { askProgram, type Parts, refresh } from './parts.ts';

const nameOf = (path: string) => inert(oneLine(workspace.asRelativePath(path)));

export async function approveFile(parts: Parts, given?: string): Promise<void> {
  if (!workspace.isTrusted) {
    return notify('Warning', "A repository's tools cannot be approved in Restricted Mode.", {
      'Manage Workspace Trust': () => commands.executeCommand('workbench.trust.manage'),
    });
  }
  const path = given ?? (await pickFile(parts, false));
  if (!path) return;
  const review = await askProgram<Review>(parts, ['tools', 'review', path, '--json']);
  if (review.approved === review.text) {
    return notify('Information', `${nameOf(path)} is approved as it is saved.`);
  }
  if (!(await confirm(review))) return;

  approvalsIn(parts.home).approve(path, review.text);
  await refresh(parts);
  if ((await readToolFile(path)) !== review.text) {
    notify('Warning', `${nameOf(path)} changed while you read it, so it still waits.`, {
      Review: () => commands.executeCommand('toolgate.approveToolFile', Uri.file(path)),
    });
  }
}

export async function revokeFile(parts: Parts, given?: string): Promise<void> {
  const path = given ?? (await pickFile(parts, true));
  if (!path) return;
  if (!repositoryFiles(parts).includes(path)) {
    throw new Error(`${nameOf(path)} is listed in toolgate.toolFiles. Remove it there.`);
  }
  approvalsIn(parts.home).revoke(path);
  await refresh(parts);
}

function repositoryFiles({ home, roots, settings }: Parts): string[] {
  const listed = settings.published.value?.config?.toolFiles ?? [];
  return findToolFiles(home, listed, roots()).flatMap(({ path, proposed }) =>
    proposed ? path : [],
  );
}

async function pickFile(parts: Parts, approved: boolean): Promise<string | undefined> {
  const items: { label: string; path: string }[] = [];
  for (const path of repositoryFiles(parts)) {
    const text = await readToolFile(path).catch(() => undefined);
    if (text === undefined) continue;
    const known = approvalsIn(parts.home).textOf(path);
    // An approval of an older text can be revoked too: the file may go back to it.
    if (approved ? known !== undefined : known !== text) items.push({ label: nameOf(path), path });
  }
  if (items.length === 0) {
    const state = approved ? 'is approved' : 'waits for approval';
    notify('Information', `No tool file in this workspace ${state}.`);
    return undefined;
  }
  if (items.length === 1 && !approved) return items[0]?.path;
  const placeHolder = `The file to ${approved ? 'revoke' : 'review'}`;
  return (await window.showQuickPick(items, { placeHolder }))?.path;
}

/** Shows copies that cannot change: the text, and beside it what it would do. */
async function confirm(review: Review): Promise<boolean> {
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
    await languages.setTextDocumentLanguage(report, 'toolgate-report');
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
