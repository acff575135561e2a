import type { FailureCode } from '../../contract/failure.ts';

export const EXIT_CODES = {
  FAILED: 1,
  CANCELLED: 1,
  INVALID_ARGUMENTS: 2,
  DENIED: 3,
  RATE_LIMITED: 4,
  TIMEOUT: 5,
  NETWORK: 6,
  CONFIG: 7,
} satisfies Record<FailureCode, number>;

export const EXIT_CODE_HELP = `
Exit codes:
  0  done (any HTTP status or port state is a result)
  1  failed          2  bad usage or arguments    3  denied    4  rate limited
  5  timed out       6  network fault             7  bad settings`;
