import { dotted } from '../../contract/text.ts';
import type { Health } from '../views/health.ts';
import type { Row } from '../views/row.ts';

/** The server's row with the editor's address, and a warning if that cannot be had. */
export function withPort(row: Row, { listening, state }: Health): Row[] {
  if (listening?.kind === 'blocked') {
    const { reason } = listening;
    const warning: Row = {
      id: 'port',
      label: 'Not listening',
      description: reason,
      tooltip: [reason],
      icon: { name: 'warning', tone: 'warning' },
    };
    return [row, warning];
  }
  if (listening?.kind !== 'held') return [row];

  const { url, pid } = listening;
  const isHere = state.kind === 'running' && state.connection.pid === pid;
  const where = isHere ? '' : ' in another window';
  return [
    {
      ...row,
      description: dotted(new URL(url).host + where, row.description),
      tooltip: [...(row.tooltip ?? []), `Listening on ${url}${where}`],
    },
  ];
}
