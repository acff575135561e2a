import { Disposable, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { grantsIn } from '../../store/approvals.ts';
import type { Home } from '../../store/home.ts';
import { listLive, presenceIn } from '../../store/live.ts';
import { feed } from '../activity/feed.ts';
import { contextKey } from '../context-key.ts';
import { notify } from '../notify.ts';
import { derived } from '../observable.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import { createTree, type RowHandle } from '../views/tree.ts';
import { answer, type Choice } from './answer.ts';
import { waitingBadge } from './badge.ts';
import { type Pending, pendingApprovals, type Waiting } from './pending.ts';
import { promptTurns } from './turns.ts';
import { approvalsContent, fitsInPrompt, promptText, questionReport } from './wording.ts';

type Answer = Choice | 'always';

const NONE: Pending = { waiting: [], grants: [] };
const SETTLE_MS = 300;
const GONE = 'That call is no longer waiting.';

/** Every window lists the waiting calls. Only the one that the user came to last interrupts. */
export function approvalDesk(home: Home, settings: EditorSettings, tabs: ReportTabs) {
  const reading = feed(pendingApprovals(home));
  const pending = derived([reading], () =>
    reading.value.kind === 'ready' ? reading.value.data : NONE,
  );
  const presence = presenceIn(home);
  const turns = promptTurns();
  const badge = waitingBadge();
  const showView = contextKey('hasApprovals');
  /** Answers that the waiting calls may not have noticed yet. No prompt opens meanwhile. */
  let settling = 0;

  const cameHere = () => presence.announce({ kind: 'editor', focusedAt: Date.now() });
  const stillWaiting = (id: string) =>
    pending.value.waiting.find(({ fingerprint }) => fingerprint === id);

  function isFrontWindow(): boolean {
    const [front] = listLive(home, 'editor').sort((a, b) => b.focusedAt - a.focusedAt);
    return front?.pid === process.pid;
  }

  function onPending({ waiting, grants }: Pending): void {
    badge.show(waiting.length);
    showView(waiting.length + grants.length > 0);
    if (waiting.length === 0 || settling > 0 || !isFrontWindow()) return;
    const call = turns.next(waiting);
    if (call) prompt(call);
  }

  function prompt(call: Waiting): void {
    const press = (choice: Answer) => () => {
      // The editor cannot take a notification back, so it may outlast its call.
      if (choice !== 'always' && !stillWaiting(call.fingerprint))
        notify('Information', `${GONE} Your answer holds if the agent soon tries again.`);
      return decide(call, choice);
    };
    const answers = {
      'Allow Once': press('once'),
      'For an Hour': press('hour'),
      ...(call.rule && { Always: press('always') }),
      Deny: press('deny'),
    };
    const argument = { row: { id: call.fingerprint } };
    const whole = { command: 'toolgate.openApproval', argument } as const;
    notify('Warning', promptText(call), answers, fitsInPrompt(call) ? undefined : whole);
  }

  async function decide(call: Waiting, choice: Answer): Promise<void> {
    settling++;
    try {
      if (choice !== 'always') answer(home, call, choice);
      else if (call.rule) await allowAlways(call.rule, call.subject);
      if (choice !== 'deny') turns.allowed(call);
    } catch (error) {
      notify('Error', `Your answer was not saved: ${messageOf(error)}`);
    } finally {
      setTimeout(() => settling--, SETTLE_MS);
    }
  }

  async function allowAlways(rule: string, host?: string): Promise<void> {
    await settings.append('network.allow', rule);
    const widen = host && {
      [`Allow All of ${host}`]: () => settings.append('network.allow', host),
    };
    notify('Information', `Added "${rule}" to the allow rules.`, { ...widen });
  }

  const onRow = (act: (call: Waiting) => unknown) => (handle: RowHandle) => {
    const call = stillWaiting(handle.row.id);
    return call ? act(call) : notify('Information', GONE);
  };
  const choosing = (choice: Answer) => onRow((call) => decide(call, choice));

  setImmediate(cameHere);
  const parts = Disposable.from(
    badge,
    pending.onChange(onPending),
    window.onDidChangeWindowState(({ focused, active }) => focused && active && cameHere()),
    createTree({
      id: 'toolgate.approvals',
      inputs: [pending],
      render: () => approvalsContent(pending.value),
    }),
    new Disposable(() => presence.withdraw()),
  );

  return {
    dispose: () => void parts.dispose(),
    handlers: {
      'toolgate.allowOnce': choosing('once'),
      'toolgate.allowForAnHour': choosing('hour'),
      'toolgate.allowAlways': choosing('always'),
      'toolgate.deny': choosing('deny'),
      'toolgate.openApproval': onRow((call) => tabs.show(questionReport(call))),
      'toolgate.revoke': ({ row }: RowHandle) => grantsIn(home).spend('hour', row.id),
    },
  };
}

export type ApprovalDesk = ReturnType<typeof approvalDesk>;
