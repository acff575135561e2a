import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Ask } from '../bridge.ts';
import type { Action, Edit, SettingsPage } from './protocol.ts';

export const AskContext = createContext<Ask<SettingsPage>>(() =>
  Promise.reject(new Error('The page is not mounted.')),
);

export const useAsk = () => useContext(AskContext);

export function useRun(): (action: Action, argument?: string) => void {
  const ask = useAsk();
  return (action, argument) => void ask('run', { action, argument });
}

/** Stages an edit, and tells whether it was taken. `useCheck` is what says why not. */
export function useStage(): (edit: Edit) => Promise<boolean> {
  const ask = useAsk();
  return (edit) =>
    ask('stage', edit).then(
      () => true,
      () => false,
    );
}

/** Long enough that a word is not judged while half typed, or read out at every letter. */
const TYPING_MS = 150;

/** The answer to the latest question, if there is a question. The last one stays until it comes. */
export function useAnswer<T>(question: (() => Promise<T>) | undefined, inputs: unknown[]) {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    if (!question) return setAnswer(undefined);
    let latest = true;
    const timer = setTimeout(
      () => void question().then((value) => latest && setAnswer(value)),
      TYPING_MS,
    );
    return () => {
      latest = false;
      clearTimeout(timer);
    };
  }, [JSON.stringify(inputs), !question]);
  return question && answer;
}

/** What the server's own parsers make of an edit that is being typed. */
export function useCheck(edit: Edit | undefined) {
  const ask = useAsk();
  return useAnswer(edit && (() => ask('check', edit)), [edit]);
}

/** Text that is not a number goes as it is, for the validator to explain. */
export function numberOr(text: string): number | string {
  return /^-?\d*\.?\d+$/.test(text) ? Number(text) : text;
}
