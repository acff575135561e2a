import type { SecretSetting } from '../policy/secrets.ts';
import { slipOf } from '../schema/nearest.ts';
import type { Candidate, Draft } from './imported.ts';
import { freeName, MAX_TOOL_NAME, snakeCase } from './names.ts';

export interface Surroundings {
  /** Names new secrets. */
  stem: string;
  builtIn: string[];
  /** The names of the user's own tools. */
  own: string[];
  secrets: Readonly<Record<string, SecretSetting>>;
  /** For the requests that name no credential. */
  secret?: string;
}

/** Gives tools and their secrets names that are free. `secrets` are those to add to the settings. */
export function nameDrafts(drafts: Draft[], surroundings: Surroundings) {
  const { builtIn, stem } = surroundings;
  const taken = new Set(surroundings.own);
  const secrets: Record<string, SecretSetting> = {};

  /** One that exists is used only if it already goes to this origin, in this way. None is widened. */
  function secretFor({ credential, http }: Draft): string | undefined {
    if (!credential) return surroundings.secret;
    const origin = originOf(http.url);
    const wanted = { origins: origin ? [origin] : [], ...credential };
    const all = Object.entries({ ...surroundings.secrets, ...secrets });
    const fits = ([name, setting]: [string, SecretSetting]) =>
      wayOf(setting) === wayOf(wanted) &&
      (origin
        ? setting.origins.some((bound) => [bound, `https://${bound}`].includes(origin))
        : name in secrets && setting.origins.length === 0);
    const [known] = all.find(fits) ?? [];
    if (known) return known;
    const name = freeName(stem, (free) => all.some(([other]) => other.toLowerCase() === free));
    secrets[name] = wanted;
    return name;
  }

  const candidates = drafts.map((draft): Candidate => {
    const { request, notes, title, description, input } = draft;
    const name = freeName(wantedName(draft, builtIn), (free) => taken.has(free), MAX_TOOL_NAME);
    taken.add(name);
    const http = withoutEmpty({ ...draft.http, secret: secretFor(draft) }, 'query', 'headers');
    const definition = withoutEmpty({ title, description, input, http }, 'input');
    return { name, request, notes: [...new Set(notes)], definition };
  });
  return { candidates, secrets };
}

function wantedName({ name, request }: Draft, builtIn: string[]): string {
  const words = snakeCase(name) || snakeCase(request);
  const isUsable = /^[a-z]/.test(words) && !slipOf(words, builtIn);
  return isUsable ? words : `api_${words}`;
}

/** Equal for two secrets that are attached to a request in the same way. */
function wayOf({ header, prefix, query, user }: SecretSetting): string {
  return JSON.stringify([header?.toLowerCase(), prefix, query, user !== undefined]);
}

/** Undefined if a slot has a say in it. */
function originOf(url: string): string | undefined {
  const [start = ''] = /^https?:\/\/[^/?#]*/i.exec(url) ?? [];
  return start.includes('{') ? undefined : URL.parse(start)?.origin;
}

/** Drops the members that are undefined, and those of `maps` that hold nothing. */
function withoutEmpty<T extends object>(object: T, ...maps: string[]): T {
  const kept = Object.entries(object).filter(
    ([key, value]) =>
      value !== undefined && !(maps.includes(key) && !Object.keys(value as object).length),
  );
  return Object.fromEntries(kept) as T;
}
