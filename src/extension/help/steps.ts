import { commands } from 'vscode';

/** The context key that completes each step of the walkthrough. */
const KEYS = {
  connect: 'clientConfigured',
  try: 'called',
  watch: 'agentCalled',
  allow: 'hasRules',
  secret: 'hasSecrets',
} as const;

export type Step = keyof typeof KEYS;

/**
 * The context key is not enough: the editor follows a key only once it has loaded the walkthrough,
 * and never counts one that was true before then.
 */
export function markStep(extensionId: string, step: Step, isDone = true): void {
  void commands.executeCommand('setContext', `toolgate.${KEYS[step]}`, isDone);
  if (!isDone) return;
  commands
    .executeCommand('welcome.markStepComplete', `${extensionId}#start#${step}`)
    // With the walkthrough not loaded, it saves the tick and then fails to find the step.
    .then(undefined, () => {});
}
