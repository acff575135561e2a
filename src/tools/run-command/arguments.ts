import type { CommandTemplate } from '../../config/commands.ts';
import { parseSlots, type Slot } from '../../config/slots.ts';
import { Failure } from '../../contract/failure.ts';
import { isBatchFile } from '../../store/process/locate.ts';
import { toText } from '../http-request/fields.ts';
import { syntaxOf } from '../template/encoders.ts';
import { compileTemplate } from '../template/template.ts';
import { invalid } from '../tool.ts';

export type Values = Readonly<Record<string, unknown>>;

type Parts = (string | Slot)[];

/** What is to read the arguments. */
export interface Reader {
  platform: NodeJS.Platform;
  /** The program's file. */
  path: string;
}

/** Windows programs also take `/`, and PowerShell and ANSI code pages fold other dashes into `-`. */
const FLAG_START = { posix: /^-/, windows: /^[/\p{Pd}\u00ad\u2212]/u };

/**
 * cross-spawn quotes an argument for cmd.exe, but a batch file can have it parsed again with the
 * quotes off (`%~1`), by `call`, or under delayed expansion. No escaping holds through all of those.
 */
const BATCH_SYNTAX = /["%!^&|<>()\r\n]/;

/** The program's arguments. Throws INVALID_ARGUMENTS for a value that could be more than text. */
export function fillArguments(template: CommandTemplate, values: Values, reader: Reader): string[] {
  const flagStart = reader.platform === 'win32' ? FLAG_START.windows : FLAG_START.posix;
  const batch = isBatchFile(reader.path, reader.platform);
  const mayLead = (name: string) => template.allowLeadingDash?.includes(name);

  function check(name: string, text: string, leads: boolean): void {
    if (text.includes('\0')) throw invalid(`${name} must not hold a NUL character.`);
    // Not even after `--`, which npm, cargo and kubectl take as the start of another program's flags.
    if (leads && flagStart.test(text) && !mayLead(name)) {
      throw invalid(
        `${name} must not start with "${text[0]}", as the program could take it for a flag. ` +
          `Put ./ before a file's name. The user can list ${name} in the command's allowLeadingDash.`,
      );
    }
    if (batch && BATCH_SYNTAX.test(text)) {
      throw invalid(
        `${name} must not hold a line break or any of " % ! ^ & | < > ( ), as the program is a ` +
          'batch file, which could run it as a command.',
      );
    }
  }

  function fill(parts: Parts, row: Values): string {
    return parts.reduce<string>((before, part, index) => {
      if (typeof part === 'string') {
        const empty = before === '' ? parts[index - 1] : undefined;
        if (typeof empty === 'object' && part.startsWith('-') && !mayLead(empty.name)) {
          throw invalid(`${empty.name} must not be empty, as "${part}" would then be a flag.`);
        }
        return before + part;
      }
      const text = toText(part.name, row[part.name]);
      check(part.name, text, before === '');
      return before + text;
    }, '');
  }

  return groupsOf(template).flatMap((group) => {
    const switches = group.length > 1 ? group.filter((parts) => isSwitch(parts, values)) : [];
    if (slotsOf(switches).some(({ name }) => values[name] === false)) return [];
    const shown = group.filter((parts) => !switches.includes(parts));
    return rowsFor(slotsOf(shown), values).flatMap((row) => shown.map((parts) => fill(parts, row)));
  });
}

/** The program's standard input. A slot with no value adds nothing. */
export function fillInput({ stdin = '' }: CommandTemplate, values: Values): string {
  const { fill } = compileTemplate(stdin, ['stdin'], () => {}, syntaxOf(stdin));
  return toText('stdin', fill(({ name }) => valueOf(values, name)) ?? '');
}

function groupsOf({ args = [] }: CommandTemplate): Parts[][] {
  return (args as (string | string[])[]).map((group) => [group].flat().map(parseSlots));
}

function slotsOf(group: Parts[]): Slot[] {
  return group.flat().filter((part) => typeof part !== 'string');
}

/** In `["--all", "{{all}}"]`, a boolean decides whether the rest is there. */
function isSwitch([part, ...rest]: Parts, values: Values): boolean {
  return typeof part === 'object' && rest.length === 0 && typeof values[part.name] === 'boolean';
}

/** The values for each copy of a group: none if one is absent, and one for each item of an array. */
function rowsFor(slots: Slot[], values: Values): Values[] {
  const names = [...new Set(slots.map(({ name }) => name))];
  if (names.some((name) => valueOf(values, name) === undefined)) return [];
  const [list, other] = names.filter((name) => Array.isArray(values[name]));
  if (list === undefined) return [values];
  if (other !== undefined) {
    const next = 'The user can put them in separate arguments.';
    throw new Failure(
      'CONFIG',
      `One argument cannot repeat for both ${list} and ${other}. ${next}`,
    );
  }
  return (values[list] as unknown[]).map((item) => ({ ...values, [list]: item }));
}

function valueOf(values: Values, name: string): unknown {
  return (Object.hasOwn(values, name) ? values[name] : undefined) ?? undefined;
}
