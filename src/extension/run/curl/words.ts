import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { oneLine } from '../../../contract/text.ts';

/** A command line as the program would get it. It is only parsed: nothing is run or expanded. */
export interface CommandLine {
  words: string[];
  /** A here-document or here-string. */
  input?: string;
  /** Variables and substitutions, which stay in the words as they were written. */
  blanks: string[];
  notes: string[];
}

const EXPANSIONS = /^((Simple|Parameter|Command|Arithmetic)Expansion|ProcessSubstitution)$/;

/** Throws an error that tells the user what is in the way. */
export function commandLine(text: string): CommandLine {
  const script = parse(asBash(text));
  const [error] = script.errors ?? [];
  if (error) throw new Error(`The command is incomplete: ${error.message}. Select all of it.`);

  const [statement, next] = script.commands;
  if (statement?.background) throw new Error('An & ends the command. Put the URL in quotes.');
  const node = statement?.command;
  const command = node?.type === 'Pipeline' ? node.commands[0] : node;
  if (next || command?.type !== 'Command')
    throw new Error('Select one command. A line that goes on must end with a backslash.');

  const notes = node === command ? [] : ['The commands after | are not run.'];
  let input: string | undefined;
  for (const redirect of command.redirects) {
    if (redirect.type === 'HereDoc') input = hereDocument(redirect);
    else if (redirect.type === 'HereString') input = `${redirect.target?.value ?? ''}\n`;
    else if (redirect.operator.startsWith('<')) {
      const name = oneLine(redirect.target?.value ?? '', 60);
      throw new Error(`<${name} names a file, which is never read. If it is a blank, fill it in.`);
    } else if (!redirect.descriptor) notes.push('The response opens in a tab, not in a file.');
  }

  const words = command.args.map((word) => (word.type === 'Word' ? word.value : word.text));
  return { words, input, blanks: command.suffix.flatMap(expansionsIn), notes };
}

function expansionsIn(node: SyntaxNode): string[] {
  if (EXPANSIONS.test(node.type) && 'text' in node) return [node.text];
  const found: string[] = [];
  forEachChild(node, (child) => void found.push(...expansionsIn(child)));
  return found;
}

function hereDocument(here: Extract<Command['redirects'][number], { type: 'HereDoc' }>): string {
  const text = here.operator === '<<-' ? here.body.text.replaceAll(/^\t+/gm, '') : here.body.text;
  return here.delimiter?.quoted ? text : text.replaceAll(/\\(?:\n|([$`\\]))/g, '$1');
}

const DOUBLE_QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"`;
const QUOTED = String.raw`\\['"]|\$'[^'\\]*(?:\\[^][^'\\]*)*'|'[^']*'|${DOUBLE_QUOTED}`;
/**
 * Outside quotes, what is meant as a space: PowerShell goes on after a backtick, and web pages have
 * no-break spaces, and spaces after a backslash.
 */
const ODD_SPACE = new RegExp(String.raw`${QUOTED}|( \x60\n| \\[ \t\xa0]+\n|\xa0)`, 'g');
const CMD_ESCAPE = new RegExp(String.raw`\^\n(\n)?|\^([^])|${DOUBLE_QUOTED}`, 'g');

/** Rewrites the ways of Windows, and the slips of web pages, as Bash. */
function asBash(given: string): string {
  const text = given.replaceAll('\r\n', '\n');
  if (/^.* \^["\n]/.test(text.replace(new RegExp(QUOTED, 'g'), '"'))) return fromCmd(text);
  return text.replace(ODD_SPACE, (found: string, odd?: string) => (odd ? ' ' : found));
}

/**
 * In cmd.exe a caret escapes the next character, except inside plain quotes. With the carets gone,
 * what browsers write for it is Bash's double quoting, in which $ and ` must not be special.
 */
function fromCmd(text: string): string {
  return text
    .replace(CMD_ESCAPE, (quoted: string, lineBreak?: string, character?: string) =>
      quoted.startsWith('"') ? quoted.replaceAll('^\n', '') : (lineBreak ?? character ?? ''),
    )
    .replaceAll(/\\[^]|[$`]/g, (found) => (/^\\["\\]/.test(found) ? found : escaped(found)));
}

const escaped = (text: string) => text.replaceAll(/[\\$`]/g, '\\$&');
