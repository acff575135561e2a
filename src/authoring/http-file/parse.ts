/** One request of a .http file, as it is written. */
export interface Block {
  /** Of its request line, from 1. */
  line: number;
  /** The text after `###`. */
  title: string;
  comments: string[];
  /** Such as `name` and `no-redirect`, with what follows each. */
  directives: [name: string, value: string][];
  /** A variable as it was last set before this request, or else as it is first set after it. */
  variable(this: void, name: string): string | undefined;
  method: string;
  target: string;
  /** The lines between the request line and the body. */
  headers: string[];
  body: string;
  hasScript: boolean;
}

const COMMENT = /^\s*(?:#+|\/\/+)\s*(.*)$/;
const DIRECTIVE = /^@([\w-]+)\s*=?\s*(.*)$/;
const DEFINITION = /^\s*@([^\s=]+)\s*=(.*)$/;
/** A script for the response, a file to save it in, or a link to an earlier one. */
const AFTER_BODY = /^(>\s+\{%|>\s+\S+\.js\s*$|>>!?\s+\S|<>\s+\S)/;

/** Reads the forms of both REST Client and the JetBrains HTTP Client. */
export function parseHttpFile(text: string): Block[] {
  const lines = text.split(/\r\n?|\n/);
  const starts = [
    0,
    ...lines.flatMap((line, index) => (index && /^\s*###/.test(line) ? index : [])),
  ];
  const settings = new Map<string, { block: number; value: string }[]>();
  return starts.flatMap((start, index) => {
    const block = blockOf(lines.slice(start, starts[index + 1]), start, (name, value) => {
      if (!settings.has(name)) settings.set(name, []);
      settings.get(name)?.push({ block: index, value });
    });
    function variable(name: string): string | undefined {
      const all = settings.get(name) ?? [];
      return (all.findLast((setting) => setting.block <= index) ?? all[0])?.value;
    }
    return block ? { ...block, variable } : [];
  });
}

type Define = (name: string, value: string) => void;

/** Undefined for lines that hold no request. `offset` is the number of lines before them. */
function blockOf(lines: string[], offset: number, define: Define) {
  const { length, ...preamble } = preambleOf(lines, define);
  if (length >= lines.length) return undefined;
  const request = requestOf(lines.slice(length));
  const hasScript = preamble.hasScript || request.hasScript;
  return { ...preamble, ...request, hasScript, line: offset + length + 1 };
}

/** All that comes before the request line. `length` counts its lines. */
function preambleOf(lines: string[], define: Define) {
  const [separator, title = ''] = /^\s*###+(.*)$/.exec(lines[0] ?? '') ?? [];
  const comments: string[] = [];
  const directives: Block['directives'] = [];
  let hasScript = false;
  let at = separator ? 1 : 0;

  for (; at < lines.length; at++) {
    const line = lines[at]?.trim() ?? '';
    const [, comment] = COMMENT.exec(line) ?? [];
    const [, directive, argument = ''] = DIRECTIVE.exec(comment ?? '') ?? [];
    const [, variable, value = ''] = DEFINITION.exec(line) ?? [];
    if (directive) directives.push([directive, argument]);
    else if (comment !== undefined) comments.push(comment);
    else if (variable) {
      define(variable, value.trim());
      // The comments so far were about the variables, and not the request.
      comments.length = 0;
    } else if (/^<\s/.test(line)) {
      hasScript = true;
      if (line.includes('{%')) while (at < lines.length && !lines[at]?.includes('%}')) at++;
    } else if (line) break;
  }
  return { title: title.replace(/#+\s*$/, '').trim(), comments, directives, hasScript, length: at };
}

/** The request line may go on over lines that are indented, or that start with `?` or `&`. */
function requestOf(lines: string[]) {
  const indent = indentOf(lines[0]);
  let request = lines[0]?.trim() ?? '';
  let at = 1;
  const headers: string[] = [];
  for (; lines[at]?.trim() && !AFTER_BODY.test(lines[at] ?? ''); at++) {
    const next = lines[at]?.trim() ?? '';
    if (COMMENT.test(next)) continue;
    const isIndented = indentOf(lines[at]) > indent && !/^[\w-]+:\s/.test(next);
    if (headers.length === 0 && (/^[?&]/.test(next) || isIndented)) {
      request = request.replace(/\sHTTP\/[\d.]+$/i, '') + next;
    } else headers.push(next);
  }

  const rest = lines.slice(at);
  const end = rest.findIndex((each) => AFTER_BODY.test(each));
  const body = end < 0 ? rest : rest.slice(0, end);
  while (body.length > 0 && /^\s*((#|\/\/).*)?$/.test(body.at(-1) ?? '')) body.pop();
  const [, method = 'GET', target = ''] = /^(?:([a-z]+)\s+)?(.*)$/is.exec(request) ?? [];
  return {
    method: method.toUpperCase(),
    target: target.replace(/\sHTTP\/[\d.]+( \(.*\))?$/i, '').trim(),
    headers,
    body: body.join('\n').trim(),
    hasScript: rest.some((each) => /^>\s/.test(each) && AFTER_BODY.test(each)),
  };
}

function indentOf(line = ''): number {
  return line.length - line.trimStart().length;
}
