/*
 * The ways in which a response can spell a secret. All text here is bytes, read as Latin-1.
 *
 * Encoders differ in which characters they escape, so a value is not encoded as a whole: each
 * character may be in any of its spellings, whatever its neighbours are in.
 */

export interface Pattern {
  /** For each character in turn, its spellings. */
  characters: (readonly string[])[];
  /** Whether it is UTF-16, in which its mask must be too. */
  wide?: true;
}

const JSON_ESCAPES: Record<string, string> = {
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
};
const ENTITIES: Record<string, string> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
  '/': 'sol',
  '+': 'plus',
  '=': 'equals',
};
/** Where base64 is wrapped, as in mail and in GitHub's file contents. */
const LINE_BREAKS = ['\n', '\r\n', '\\n', '\\r\\n'];
/** A shorter piece of base64 would match by chance. */
const MIN_BASE64_PIECE = 6;

/** Every form of a value. `pair` is the `user:password` that it was sent in, if any. */
export function patternsFor(value: string, pair?: string): Pattern[] {
  // Space around a header's value is dropped on the way.
  const core = value.trim();
  const asSent = Buffer.from(core).toString('latin1');
  // Many servers read the UTF-8 bytes of a header as Latin-1, and echo those characters.
  const texts = new Set([core, asSent]);
  const wholes = [pair, value.length > 3 && value].filter((text) => typeof text === 'string');
  const base64 = wholes.map((text) => Buffer.from(text).toString('base64'));
  const encoded = new Set([...base64, ...base64Pieces(core)]);
  return [
    ...[...texts].map((text) => ({ characters: spell(text, spellingsOf) })),
    ...[...encoded].map(base64Pattern),
    widePattern(core),
  ].filter(({ characters }) => characters.length > 0);
}

function spell(text: string, spellings: (character: string) => string[]): string[][] {
  const known = new Map<string, string[]>();
  return Array.from(text, (character) => {
    const found = known.get(character) ?? [...new Set(spellings(character))];
    known.set(character, found);
    return found;
  });
}

function spellingsOf(character: string): string[] {
  const utf8 = Buffer.from(character).toString('latin1');
  const point = character.codePointAt(0) ?? 0;
  const numbered = (write: (hex: (n: number, digits: number) => string) => string) => [
    write((n, digits) => n.toString(16).padStart(digits, '0')),
    write((n, digits) => n.toString(16).padStart(digits, '0').toUpperCase()),
  ];
  const units = (text: string) => text.split('').map((unit) => unit.charCodeAt(0));
  const short = JSON_ESCAPES[character] ?? (/["'\\/]/.test(character) ? character : undefined);

  const url = numbered((hex) =>
    units(utf8)
      .map((byte) => `%${hex(byte, 2)}`)
      .join(''),
  );
  const json = [
    ...numbered((hex) =>
      units(character)
        .map((unit) => `\\u${hex(unit, 4)}`)
        .join(''),
    ),
    ...(short ? [`\\${short}`] : []),
  ];
  const html = [
    ...numbered((hex) => `&#x${hex(point, 1)};`),
    `&#${point};`,
    `&#${String(point).padStart(3, '0')};`,
    ...(ENTITIES[character] ? [`&${ENTITIES[character]};`] : []),
  ];
  const once = [utf8, ...(point < 256 ? [character] : []), ...url, ...json, ...html];
  if (/[a-z\d]/i.test(character)) return once;

  // A URL in a URL, JSON in a JSON string or on a page, a page in JSON.
  const twice = [...url, ...json, ...html].flatMap((escape) => [
    encodeURIComponent(escape),
    JSON.stringify(escape).slice(1, -1),
    JSON.stringify(escape).slice(1, -1).replace('/', '\\/').replace('&', '\\u0026'),
    escape.replace('&', '&amp;').replace('"', '&quot;'),
  ]);
  return [...once, ...twice, ...(character === ' ' ? ['+', '%2B'] : [])];
}

/** The base64 that a text gives inside a longer one, at each of the three offsets. */
function base64Pieces(text: string): string[] {
  return [0, 1, 2]
    .map((offset) => {
      const bytes = Buffer.from(' '.repeat(offset) + text);
      // The digits at each end hold bits of its neighbours too.
      const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
      return bytes.toString('base64').slice(from, to);
    })
    .filter((piece) => piece.length >= MIN_BASE64_PIECE);
}

function base64Pattern(text: string): Pattern {
  const digit = (character: string) => {
    const urlSafe = character.replace('+', '-').replace('/', '_');
    if (character === '=') return [...spellingsOf(character), ''];
    return /\w/.test(character) ? [character] : [...spellingsOf(character), urlSafe];
  };
  const wrapped = (character: string) =>
    digit(character).flatMap((spelling) =>
      spelling ? [spelling, ...LINE_BREAKS.map((lineBreak) => lineBreak + spelling)] : spelling,
    );
  return { characters: [...spell(text.slice(0, 1), digit), ...spell(text.slice(1), wrapped)] };
}

/** Without its last zero, ASCII in UTF-16 is the same bytes in either byte order. */
function widePattern(text: string): Pattern {
  const bytes = Buffer.from(text, 'utf16le').toString('latin1');
  const either = bytes.endsWith('\0') ? bytes.slice(0, -1) : bytes;
  return { characters: spell(either, (byte) => [byte]), wide: true };
}
