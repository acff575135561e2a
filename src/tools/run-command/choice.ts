import type { Config } from '../../config/schema.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { oneLine } from '../../contract/text.ts';
import type { Check } from '../../schema/check.ts';
import { formatProblem } from '../../schema/json-schema.ts';
import { suggestName } from '../../schema/nearest.ts';
import { inputChecker, inputSchemaOf } from '../template/input.ts';
import { invalid } from '../tool.ts';
import { slotNames, type Values } from './arguments.ts';

type Commands = Config['commands'];
type Command = Commands[string];

/** An entry lasts as long as the settings that it was compiled from. */
const checkers = new WeakMap<Command, Promise<Check>>();

/** The command that a call names, and the call's values as that command's `input` reads them. */
export async function choose(commands: Commands, name: string, given: unknown) {
  const names = Object.keys(commands);
  if (names.length === 0) {
    const next = 'The user can list them in the commands setting.';
    throw new Failure('CONFIG', `There are no commands to run. ${next}`);
  }
  const command = names.includes(name) ? commands[name] : undefined;
  if (!command) {
    throw invalid(`There is no command "${oneLine(name, 80)}". ${suggestName(name, names)}`);
  }

  const checker = checkers.get(command) ?? checkerOf(name, command);
  checkers.set(command, checker);
  const { value, problems } = (await checker)(given);
  if (problems.length === 0) return { command, values: value as Values };
  const sentences = problems.map(({ place, message }) =>
    formatProblem({ place: ['arguments', ...place], message }),
  );
  throw invalid(sentences.join(' '));
}

async function checkerOf(name: string, command: Command): Promise<Check> {
  const broken = (what: string) =>
    new Failure('CONFIG', `commands.${name}${what} The user can mend it in the Toolgate settings.`);
  const schema = inputSchemaOf(command.input);
  const declared = Object.keys(schema.properties);
  const used = slotNames(command);

  // Either slip would silently drop an argument, such as the one that makes a run a dry run.
  const unknown = [...used].find((slot) => !declared.includes(slot));
  if (unknown) {
    const hint = declared.length > 0 ? ` ${suggestName(unknown, declared)}` : '';
    throw broken(` has the slot {{${unknown}}}, which its input lacks.${hint}`);
  }
  const unused = declared.find((slot) => !used.has(slot));
  if (unused) throw broken(`.input.${unused} has no slot in args or stdin.`);

  return inputChecker(schema).catch((error: unknown) => {
    throw broken(`.input is not valid JSON Schema: ${messageOf(error)}.`);
  });
}
