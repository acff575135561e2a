import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isMap, isNode, isPair, isScalar, parseDocument, Scalar, visit } from 'yaml';
import { parseJsonc } from '../config/jsonc.ts';
import { messageOf } from '../contract/failure.ts';
import type { Place } from '../schema/json-schema.ts';

/** A tool file, read. */
export type ToolDocument =
  | { value: unknown; offsetOf(place: Place): number }
  | { fault: string; offset: number; place?: Place };

export function parseToolFile(path: string, text: string): ToolDocument {
  try {
    return /\.jsonc?$/i.test(path) && text.trim() ? fromJson(text) : fromYaml(text);
  } catch (error) {
    // Too many aliases, or nesting that overflows the stack.
    return { fault: `cannot be read: ${messageOf(error)}.`, offset: 0 };
  }
}

function fromJson(text: string): ToolDocument {
  const { value, faults } = parseJsonc(text);
  if (faults[0]) return { ...faults[0], fault: faults[0].message };
  const root = parseTree(text, [], { allowTrailingComma: true });
  const find = (place: Place) => {
    const node = root && findNodeAtLocation(root, [...place]);
    return node?.parent?.type === 'property' ? node.parent.offset : node?.offset;
  };
  return { value, offsetOf: (place) => nearest(place, find) };
}

function fromYaml(text: string): ToolDocument {
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) {
    const [offset] = error.pos;
    const line = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 1)[0] ?? '';
    const hint = /(:|-)\s+\{\{/.test(line) ? ' Put quotes round a text that starts with {{.' : '';
    return { fault: `is not valid YAML: ${error.message}.${hint}`, offset };
  }
  visit(document, {
    Scalar(_key, node, path) {
      if (typeof node.value === 'number' && isMeantAsText(node, path)) node.value = node.source;
    },
    // YAML reads an unquoted {{name}} as a map within a map, which nobody means.
    Map(_key, { flow, range }) {
      const source = flow && range ? text.slice(range[0], range[1]) : '';
      if (!/^\{\{[^{}]*\}\}$/.test(source)) return undefined;
      return Object.assign(new Scalar(source), { range });
    },
  });
  const find = (place: Place) => {
    const parent = document.getIn(place.slice(0, -1), true);
    const named = ({ key }: { key: unknown }) => isScalar(key) && key.value === place.at(-1);
    const node = isMap(parent) ? parent.items.find(named)?.key : document.getIn(place, true);
    return isNode(node) ? node.range?.[0] : undefined;
  };
  return { value: document.toJS(), offsetOf: (place) => nearest(place, find) };
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const SENT_AS_TEXT = new Set<unknown>(['query', 'headers', 'args', 'env']);

/** As numbers, the postcode 01234 and the version 1.10 would be sent as 1234 and 1.1. */
function isMeantAsText({ source = '', value }: Scalar, path: readonly unknown[]): boolean {
  if (source === String(value)) return false;
  const keys = path.flatMap((node) => (isPair(node) && isScalar(node.key) ? node.key.value : []));
  return (
    !JSON_NUMBER.test(source) ||
    ((SENT_AS_TEXT.has(keys.at(-1)) || SENT_AS_TEXT.has(keys.at(-2))) && !keys.includes('input'))
  );
}

/** A missing member is shown at what should hold it. */
function nearest(place: Place, find: (place: Place) => number | undefined): number {
  return place.length === 0 ? 0 : (find(place) ?? nearest(place.slice(0, -1), find));
}
