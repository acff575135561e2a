import { dotted, formatTime, oneLine } from '../../contract/text.ts';
import { asText, recordIn } from '../../schema/json-value.ts';
import { describeGaps } from '../activity/recorded.ts';
import { type Report, withBreaksMarked } from '../reports/report.ts';
import type { Content, Row } from '../views/row.ts';
import type { Pending, Waiting } from './pending.ts';

/** The arguments that make up a target. */
const IN_TARGET = new Set(['url', 'method', 'host', 'port', 'path', 'database', 'sql', 'command']);
const MAX_TARGET = 250;
const MAX_ARGUMENTS = 200;

/** The target comes first and the arguments last, so that padding cannot push it out. */
export function promptText(call: Waiting): string {
  const { target, tool, scope, count } = call;
  const repeats = count > 1 ? `, ${count} times` : '';
  return [
    `Allow ${oneLine(target, MAX_TARGET)}?`,
    `Asked by “${oneLine(call.client, 40)}” through ${tool}${repeats}.`,
    // The rest of the reasons can be read off the target.
    call.reason.includes(' resolves to ') && `${oneLine(call.reason, 150)}.`,
    scope !== target && `An hour covers ${oneLine(scope, 100)}.`,
    oneLine(otherArguments(call), MAX_ARGUMENTS),
  ]
    .filter(Boolean)
    .join(' ');
}

export function fitsInPrompt(call: Waiting): boolean {
  return call.target.length <= MAX_TARGET && otherArguments(call).length <= MAX_ARGUMENTS;
}

/** Shortest first, so that a long statement cannot push out `write: true`. */
function otherArguments({ arguments: given, target }: Waiting): string {
  return Object.entries(recordIn(given))
    .filter(([name, value]) => !(IN_TARGET.has(name) && target.includes(asText(value))))
    .map(([name, value]) => `${name}: ${withBreaksMarked(asText(value))}`)
    .sort((a, b) => a.length - b.length)
    .join(' · ');
}

export function questionReport(call: Waiting): Report {
  const gaps = describeGaps(call.arguments, 'This page');
  return {
    name: `Approval for ${call.tool}`,
    key: call.id,
    heading: `Allow ${call.target}?`,
    facts: {
      Client: call.client,
      Tool: call.tool,
      Reason: call.reason,
      'Waits until': formatTime(call.expires),
      'An hour covers': call.scope,
      'Always adds': call.rule,
      'Not shown': gaps && `${gaps} Allowing the call allows what is hidden too.`,
    },
    sections: [{ title: 'Arguments', content: JSON.stringify(call.arguments, null, 2) }],
  };
}

/** A row's id is the fingerprint of its call, or what its grant covers. */
export function approvalsContent({ waiting, grants }: Pending): Content {
  const granted = grants.map(
    ({ covers, expires }): Row => ({
      id: covers,
      label: covers,
      description: `allowed until ${formatTime(expires)}`,
      icon: { name: 'history', tone: 'good' },
      context: 'grant',
    }),
  );
  return { rows: [...waiting.map(waitingRow), ...granted] };
}

function waitingRow(call: Waiting): Row {
  const { fingerprint, target, client, tool, count, reason, rule } = call;
  return {
    id: fingerprint,
    label: target,
    description: dotted(count > 1 && `${count} times`, client, tool),
    tooltip: [target, `${client} · ${tool}`, reason, otherArguments(call)],
    icon: { name: 'question', tone: 'warning' },
    context: rule ? 'waiting:rule' : 'waiting',
    command: 'toolgate.openApproval',
  };
}
