import { closest, distance } from 'fastest-levenshtein';
import { invalid } from '../tool.ts';

/** ICU accepts these, but takes BST for Bangladesh, and EST for a zone with no summer time. */
const ABBREVIATION = /^(?!UTC|GMT)[A-Z]{2,3}T$/i;
const MAX_NAME = 64;

/** An instant as the clocks of a zone show it. With no zone, those of this machine. */
export function timeIn(zone: string | undefined, now: number) {
  const format = formatFor(zone);
  const parts = new Map(format.formatToParts(now).map(({ type, value }) => [type, value]));
  const offset = parts.get('timeZoneName')?.slice('GMT'.length) || '+00:00';
  const shiftMs = Date.parse('1970-01-01T00:00Z') - Date.parse(`1970-01-01T00:00${offset}`);
  return {
    time: toSeconds(now + shiftMs) + offset,
    // As it was asked for: ICU would turn Asia/Kolkata into Asia/Calcutta.
    timezone: zone ?? format.resolvedOptions().timeZone,
    weekday: parts.get('weekday'),
    utc: `${toSeconds(now)}Z`,
    unix: Math.floor(now / 1000),
  };
}

const toSeconds = (ms: number) => new Date(ms).toISOString().slice(0, -'.000Z'.length);

function formatFor(timeZone: string | undefined): Intl.DateTimeFormat {
  if (timeZone && ABBREVIATION.test(timeZone)) {
    throw invalid(
      `timezone "${timeZone}" is an abbreviation, which can mean several zones. ` +
        'Give an IANA name, like America/New_York, or UTC.',
    );
  }
  try {
    return new Intl.DateTimeFormat('en', { timeZone, weekday: 'long', timeZoneName: 'longOffset' });
  } catch {
    const name = timeZone?.slice(0, MAX_NAME) ?? '';
    const nearest = nearestZone(name);
    const next = nearest ? `The nearest is ${nearest}` : 'Give one like America/New_York, or UTC';
    throw invalid(`timezone "${name}" is not an IANA name. ${next}.`);
  }
}

/** By city, since that is the part which people know. */
function nearestZone(name: string): string | undefined {
  const cityOf = (zone: string) => zone.replace(/.*\//, '').replaceAll(' ', '_').toLowerCase();
  const zones = new Map(
    ['UTC', ...Intl.supportedValuesOf('timeZone')].map((zone) => [cityOf(zone), zone]),
  );
  const typed = cityOf(name);
  const city = closest(typed, [...zones.keys()]);
  return distance(typed, city) <= typed.length / 4 ? zones.get(city) : undefined;
}
