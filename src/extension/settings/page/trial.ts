import ipaddr from 'ipaddr.js';
import type { Outcome } from '../../../config/parse.ts';
import { type Address, type Ip, inRange, parseAddress } from '../../../policy/address.ts';
import { type Decision, decideOnAddresses, decideOnName } from '../../../policy/decide.ts';
import { mayMatchAddress } from '../../../policy/match.ts';
import type { NetworkPolicy } from '../../../policy/network-policy.ts';
import { describeTarget, httpTarget, type Target, targetOf } from '../../../policy/target.ts';
import type { AuditedCall } from '../../../store/audit/record.ts';
import type { Settings } from '../../../store/config-file.ts';
import type { Case, Trial } from '../../../webview/settings/protocol.ts';
import { type Parsed, parseEndpoint } from '../../commands/inputs.ts';

type Range = [Ip, number];

const MAX_LENGTH = 8000;
const MAX_CASES = 8;

/** Stand-ins for each class of address. They are only ever judged, and never dialled. */
const PUBLIC = ['93.184.215.14', '198.41.0.4', '2001:500:2::c'].map(parseAddress);
const PRIVATE = ['10.0.0.1', '172.16.0.1', '192.168.0.1', 'fd00::1'].map(parseAddress);

/** What would be decided for a URL or `host:port`. It connects to nothing and asks no DNS. */
export function trialOf(
  settings: Outcome<Settings>,
  { text, access }: { text: string; access: string },
  calls: readonly AuditedCall[],
): Trial {
  const parsed = parseTarget(text.trim(), access);
  if ('problem' in parsed) return { kind: 'unclear', problem: parsed.problem };
  if (!settings.ok) {
    return { kind: 'unclear', problem: 'Every call is refused until the settings are valid.' };
  }
  const target = parsed.value;
  const { policy } = settings.value;
  const byName = decideOnName(policy, target);
  const [likely, ...otherwise] = byName ? [caseOf(byName)] : casesFor(policy, target, calls);
  const note = noteOn(settings.value, target, likely);
  return { kind: 'decided', target: describeTarget(target), likely, otherwise, note };
}

function parseTarget(text: string, access: string): Parsed<Target> {
  if (text.length > MAX_LENGTH) return { problem: `This is longer than ${MAX_LENGTH} characters.` };
  if (access === 'probe' || access === 'send') {
    const parsed = parseEndpoint(text);
    return 'value' in parsed ? { value: { kind: access, ...parsed.value } } : parsed;
  }
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url) return { problem: 'Give a URL, like https://api.example.com/v1/users.' };
  return { value: httpTarget(access, url) };
}

function caseOf({ verdict, rule, reason, remedy }: Decision, when?: string): Case {
  return { verdict, rule, reason, remedy, when };
}

/** The likeliest address first, then each other kind of address that would change the answer. */
function casesFor(
  policy: NetworkPolicy,
  target: Target,
  calls: readonly AuditedCall[],
): [Case, ...Case[]] {
  const ranges = [...policy.deny, ...policy.allow].flatMap((rule) =>
    rule.host.kind === 'range' && mayMatchAddress(rule, target) ? [rule.host.cidr] : [],
  );
  const at = (when: string, addresses: Address[]) =>
    caseOf(decideOnAddresses(policy, target, addresses), when);
  // The one that the fewest rules single out speaks best for the rest.
  const typical = (when: string, samples: Address[]) => {
    const rulesOn = ({ ip }: Address) => ranges.filter((range) => inRange(ip, range)).length;
    return at(when, samples.toSorted((a, b) => rulesOn(a) - rulesOn(b)).slice(0, 1));
  };

  const last = calls.find((call) => call.addresses?.length && targetOf(call)?.host === target.host);
  const ifPublic = typical('a public address', PUBLIC);
  const likely = last?.addresses
    ? at(`${last.addresses[0]}, as it last did`, last.addresses.map(parseAddress))
    : ifPublic;
  const others = [
    ifPublic,
    ...ranges.map((range) => typical(`an address in ${range.join('/')}`, samplesOf(range))),
    typical('a private address', PRIVATE),
    at('this machine', [parseAddress('127.0.0.1')]),
  ].filter(({ verdict }) => verdict !== likely.verdict);
  const distinct = new Map(others.map((other) => [other.when, other]));
  return [likely, ...[...distinct.values()].slice(0, MAX_CASES)];
}

function samplesOf(range: Range): Address[] {
  const family = range[0].kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6;
  const cidr = range.join('/');
  const ends = [family.networkAddressFromCIDR(cidr), family.broadcastAddressFromCIDR(cidr)];
  const inside = [...PUBLIC, ...PRIVATE].filter(({ ip }) => inRange(ip, range));
  return [...inside, ...ends.map((ip) => parseAddress(String(ip)))];
}

/** What stands between the rules' verdict and the call. */
function noteOn({ config }: Settings, target: Target, { verdict }: Case): string | undefined {
  if (config.paused) return 'All tools are paused, so the call is refused for now.';
  const tool = target.kind === 'http' ? 'http_request' : 'tcp_connect';
  const access = config.tools[tool];
  if (access === 'off') return `${tool} is switched off, so its calls are refused anyway.`;
  if (verdict === 'ask' && config.approvals.waitSeconds === 0)
    return 'The wait for approval is 0, so the call is refused and you are not asked.';
  return verdict === 'allow' && access === 'ask' ? `${tool} is set to ask every time.` : undefined;
}
