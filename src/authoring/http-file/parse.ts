/** One request of a .http file, as it is written. */
export interface Block {
  /** Of its request line, from 1. */
  line: number;
  /** The text after `###`. */
  title: string;
  comments: string[];
  /** Such as `name` and `no-redirect`, with what follows each. */
  directives: [name: string, value: string][];
  /** Each as it was last set before this request, or else as it is first set after it. */
  variables: Map<string, string>;
  method: string;
  target: string;
  /** The lines between the request line and the body. */
  headers: string[];
  body: string;
  hasScript: boolean;
}

const COMMENT = /^\s*(?:#+|\/\/+)\s*(.*)$/;
const VARIABLE = /^\s*@([^\s=]+)\s*=(.*)$/;
/** A script for the response, a file to save it in, or a link to an earlier one. */
const AFTER_BODY = /^(>\s+\{%|>\s+\S+\.js\s*$|>>!?\s+\S|<>\s+\S)/;

/** Reads the forms of both REST Client and the JetBrains HTTP Client. */
export function parseHttpFile(text: string): Block[] {
  const lines = text.split(/\r\n?|\n/);
  const starts = [
    0,
    ...lines.flatMap((line, index) => (index && /^\s*###/.test(line) ? index : [])),
  ];
  const [latest, first] = [new Map<string, string>(), new Map<string, string>()];
  const define = (name: string, value: string) => {
    latest.set(name, value);
    if (!first.has(name)) first.set(name, value);
  };
  const blocks = starts.flatMap((start, index) => {
    const block = blockOf(lines.slice(start, starts[index + 1]), start, define);
    return block ? { ...block, variables: new Map(latest) } : [];
  });
  return blocks.map((block) => ({ ...block, variables: new Map([...first, ...block.variables]) }));
}

function blockOf(lines: string[], offset: number, define: (name: string, value: string) => void) {
  const [separator, title = ''] = /^\s*###+(.*)$/.exec(lines[0] ?? '') ?? [];
  const comments: string[] = [];
  const directives: Block['directives'] = [];
  let hasScript = false;
  let at = separator ? 1 : 0;

  for (; at < lines.length; at++) {
    const line = lines[at]?.trim() ?? '';
    const [, comment] = COMMENT.exec(line) ?? [];
    const [, directive, argument = ''] = /^@([\w-]+)\s*=?\s*(.*)$/.exec(comment ?? '') ?? [];
    const [, variable, value = ''] = VARIABLE.exec(line) ?? [];
    if (directive) directives.push([directive, argument]);
    else if (comment !== undefined) comments.push(comment);
    else if (variable) {
      define(variable, value.trim());
      // Those so far were about the variables.
      comments.length = 0;
    } else if (/^<\s/.test(line)) {
      hasScript = true;
      if (line.includes('{%')) while (at < lines.length && !lines[at]?.includes('%}')) at++;
    } else if (line) break;
  }
  if (at >= lines.length) return undefined;

  const line = offset + at + 1;
  const indent = indentOf(lines[at]);
  let request = lines[at++]?.trim() ?? '';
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
    line,
    title: title.replace(/#+\s*$/, '').trim(),
    comments,
    directives,
    method: method.toUpperCase(),
    target: target.replace(/\sHTTP\/[\d.]+( \(.*\))?$/i, '').trim(),
    headers,
    body: body.join('\n').trim(),
    hasScript: hasScript || rest.some((each) => /^>\s/.test(each) && AFTER_BODY.test(each)),
  };
}

function indentOf(line = ''): number {
  return line.length - line.trimStart().length;
}
