import { commands } from 'vscode';

/** Returns a function that sets `toolgate.<name>` for the manifest's `when` clauses. */
export function contextKey(name: string): (value: boolean) => void {
  let current: boolean | undefined;
  return (value) => {
    if (value === current) return;
    current = value;
    void commands.executeCommand('setContext', `toolgate.${name}`, value);
  };
}
