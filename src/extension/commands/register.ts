import { commands, Disposable } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import type { Log } from '../log.ts';
import { notify } from '../notify.ts';
import type { CommandId } from './table.ts';

export type Handlers = Record<CommandId, (argument: never) => unknown>;

export function registerCommands(handlers: Handlers, log: Log): Disposable {
  const registrations = Object.entries(handlers).map(([id, handler]) =>
    commands.registerCommand(id, async (argument: never) => {
      try {
        await handler(argument);
      } catch (error) {
        // The editor would show it too, but as markup.
        log.error(`${id}: ${messageOf(error)}`);
        notify('Error', messageOf(error));
      }
    }),
  );
  return Disposable.from(...registrations);
}

/** Runs one of our own commands, by a name that the compiler checks. */
export function execute(id: CommandId, argument?: unknown): Thenable<unknown> {
  return commands.executeCommand(id, argument);
}
