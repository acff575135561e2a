import { commands } from 'vscode';

/**
 * Ticks off a step of the walkthrough. Its context key is not enough: the editor follows a key only
 * once it has loaded the walkthrough, and never counts one that was true before then.
 */
export function tickStep(extensionId: string, step: string): void {
  commands
    .executeCommand('welcome.markStepComplete', `${extensionId}#start#${step}`)
    // With the walkthrough not loaded, it saves the tick and then fails to find the step.
    .then(undefined, () => {});
}
