import { clip, weigh } from '../page.ts';
import { chunksOf, type ShapeContext, type Text } from '../text.ts';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  isSpace,
  type Kind,
  kindOf,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from './scan.ts';

/** All the values seen at one place, such as `$.items[*].id`. */
interface Shape {
  kinds: Set<Kind>;
  members: Map<string, Shape>;
  /** There were more names than are kept. */
  more?: boolean;
  items?: Shape;
  /** The longest array. */
  length: number;
}

const SAMPLED_ITEMS = 20;
const MAX_NAMES = 100;
const MAX_NAME_BYTES = 80;
const MAX_SHAPES = 2000;
const MAX_DEPTH = 8;

const newShape = (): Shape => ({ kinds: new Set(), members: new Map(), length: 0 });

/**
 * The shape of JSON of any size, like `{"items":[1200 × {"id":number}],"next":string|null}`, in at
 * most `room` bytes. It reads in constant memory, and makes what it can of a cut document.
 */
export async function sketchJson(text: Text, room: number, context: ShapeContext) {
  const root = newShape();
  const read = shapeReader(root);
  for await (const { bytes } of chunksOf(text, context)) read(bytes);

  // Depth is given up before breadth, since a path is written from the top.
  let sketch = '';
  for (let depth = MAX_DEPTH; depth > 0; depth--) {
    for (const names of depth > 2 ? [MAX_NAMES] : [MAX_NAMES, 30, 5]) {
      sketch = draw(root, depth, names);
      if (weigh(sketch) <= room) return sketch;
    }
  }
  return clip(sketch, room);
}

function shapeReader(root: Shape): (bytes: Buffer) => void {
  /** The containers that are open and being described. */
  const open: { shape: Shape; isArray: boolean; count: number }[] = [];
  /** How many more are open inside those, and are only skipped. */
  let skipped = 0;
  let shapes = 0;
  let expecting: 'value' | 'name' | 'punctuation' = 'value';
  let member: Shape | undefined;
  let name: number[] | undefined;
  let inString = false;
  let escaped = false;

  function startValue(byte: number): void {
    const parent = open.at(-1);
    let shape = parent ? member : root;
    if (parent?.isArray) {
      parent.shape.length = Math.max(parent.shape.length, ++parent.count);
      shape = parent.count > SAMPLED_ITEMS ? undefined : (parent.shape.items ??= newShape());
    }
    shape?.kinds.add(kindOf(byte));
    expecting = 'punctuation';
    if (byte !== OPEN_ARRAY && byte !== OPEN_OBJECT) return;
    if (!shape || open.length === MAX_DEPTH) {
      skipped = 1;
    } else {
      open.push({ shape, isArray: byte === OPEN_ARRAY, count: 0 });
      expecting = byte === OPEN_ARRAY ? 'value' : 'name';
    }
  }

  function startMember(): void {
    const parent = open.at(-1)?.shape;
    if (!parent || !name) return;
    // The name's closing quote was collected with it, unless it was too long.
    const whole = name.length < MAX_NAME_BYTES;
    const key = `"${Buffer.from(name).toString()}${whole ? '' : '…"'}`;
    const fits = parent.members.size < MAX_NAMES && (shapes < MAX_SHAPES || parent === root);
    member = parent.members.get(key);
    if (!member && fits) {
      parent.members.set(key, (member = newShape()));
      shapes++;
    }
    parent.more ||= !member;
    name = undefined;
    expecting = 'value';
  }

  function token(byte: number): void {
    if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      open.pop();
      expecting = 'punctuation';
    } else if (byte === COMMA) expecting = open.at(-1)?.isArray ? 'value' : 'name';
    else if (byte === COLON) startMember();
    else if (expecting === 'value') startValue(byte);
    else if (expecting === 'name' && byte === QUOTE) name = [];
  }

  return (bytes) => {
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0;
      if (inString) {
        inString = escaped || byte !== QUOTE;
        escaped = !escaped && byte === BACKSLASH;
        if (name && name.length < MAX_NAME_BYTES) name.push(byte);
        continue;
      }
      inString = byte === QUOTE;
      if (skipped === 0) {
        if (!isSpace(byte)) token(byte);
      } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) skipped++;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) skipped--;
    }
  };
}

function draw(shape: Shape, depth: number, names: number): string {
  const drawKind = (kind: Kind) => {
    if (kind === 'array') {
      if (depth === 0) return '[…]';
      return shape.items ? `[${shape.length} × ${draw(shape.items, depth - 1, names)}]` : '[]';
    }
    if (kind !== 'object') return kind;
    if (depth === 0) return '{…}';
    const members = [...shape.members]
      .slice(0, names)
      .map(([name, member]) => `${name}:${draw(member, depth - 1, names)}`);
    if (shape.more || shape.members.size > names) members.push('…');
    return `{${members.join(',')}}`;
  };
  return [...shape.kinds].map(drawKind).join('|') || '…';
}
