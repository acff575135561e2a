import { dotted, formatDuration, formatTime } from '../../contract/text.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { Report } from '../reports/report.ts';

const APPROVALS = {
  once: 'allowed once',
  hour: 'allowed for an hour',
  refused: 'refused',
  unanswered: 'not answered',
};

export function callReport(call: AuditedCall): Report {
  return {
    name: `${call.tool_name} ${formatTime(call.time)}`,
    key: call.request_id,
    heading: dotted(call.tool_name, call.status),
    facts: {
      Result: call.summary,
      Target: call.target,
      Access: call.access,
      Addresses: call.addresses?.join(', '),
      Client: call.client,
      Time: call.time,
      Duration: call.duration_ms === null ? undefined : formatDuration(call.duration_ms),
      Cache: call.cache,
      Secret: call.secret,
      Verdict: call.verdict && dotted(call.verdict, call.reason),
      Rule: call.rule,
      'Allow with': call.remedy,
      Approval: dotted(
        call.approval && APPROVALS[call.approval],
        call.waited_ms !== undefined && `waited ${formatDuration(call.waited_ms)}`,
      ),
      Request: call.request_id,
      'Step of': call.parent_id,
      Process: String(call.pid),
    },
    sections: [
      {
        title: 'Arguments (credentials are redacted)',
        content: JSON.stringify(call.arguments ?? {}, null, 2),
      },
    ],
  };
}
