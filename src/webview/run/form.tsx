import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../contract/failure.ts';
import { textsIn } from '../../schema/json-value.ts';
import type { Ask } from '../bridge.ts';
import { Icon, Notice } from '../controls.tsx';
import { type Draft, draftOf, readDraft } from './draft.ts';
import { type Field, fieldOf } from './field.ts';
import { Findings, Input } from './inputs.tsx';
import { prepare } from './prepare.ts';
import type { Ending, Prefill, RunnableTool, RunPage, RunState } from './protocol.ts';

interface Props {
  tool: RunnableTool;
  prefill: Prefill;
  /** A form that is not shown keeps what was typed in it. */
  shown: boolean;
  running: RunState['running'][number] | undefined;
  ask: Ask<RunPage>;
}

export function Form({ tool, prefill, shown, running, ask }: Props) {
  const element = useRef<HTMLFormElement>(null);
  const [field, draft, setDraft] = useDraft(tool, prefill);
  // A form is not wrong for being unfinished, but one that came filled in is checked at once.
  const [checking, setChecking] = useState(prefill.arguments !== undefined);
  const [ending, setEnding] = useState<Ending & { detail?: string }>();
  const [isLiteral, setLiteral] = useState(false);
  const prepared = prepare(field, draft, isLiteral ? [] : prefill.blanks);
  const holdsBlank = textsIn(prepared.arguments).some((text) =>
    prefill.blanks?.some((blank) => text.includes(blank)),
  );

  const focus = (selector: string) =>
    element.current?.querySelector<HTMLElement>(selector)?.focus();
  useEffect(() => {
    // The keyboard stays in the list of tools while the user goes through it.
    if (!shown || document.activeElement?.id === 'tool') return;
    focus('.input :is(textarea, input, select)');
    scrollTo(0, 0);
  }, [shown]);

  async function run(): Promise<void> {
    if (running) return;
    setEnding(undefined);
    setChecking(prepared.problems.length > 0);
    if (prepared.problems.length > 0)
      return void requestAnimationFrame(() => focus('[aria-invalid="true"]'));
    const call = ask('run', { tool: tool.name, arguments: prepared.arguments });
    setEnding(
      await call.catch((error: unknown): Ending => ({ tone: 'bad', line: messageOf(error) })),
    );
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    void run();
  }

  if (!shown) return null;
  return (
    <form
      ref={element}
      aria-label={tool.name}
      onKeyDown={onKeyDown}
      onSubmit={(event) => event.preventDefault()}
    >
      <About text={tool.description} />
      {!tool.enabled && <Notice tone="warning">This tool is switched off for every client.</Notice>}
      {prefill.notes?.map((note) => (
        <Notice key={note} tone="warning">
          {note}
        </Notice>
      ))}
      {holdsBlank && (
        <label class="row">
          <input type="checkbox" checked={isLiteral} onChange={() => setLiteral(!isLiteral)} />
          Send placeholders as they are
        </label>
      )}
      <Findings.Provider value={{ ...prepared, problems: checking ? prepared.problems : [] }}>
        <Input field={field} place={[]} draft={draft} onChange={setDraft} />
      </Findings.Provider>

      <div class="actions">
        <button
          type="button"
          class={running ? '' : 'primary'}
          title={running ? undefined : 'Ctrl+Enter, or ⌘Enter'}
          // The second click of a double click would cancel what the first began.
          onClick={({ detail }) => detail < 2 && void (running ? ask('cancel', tool.name) : run())}
        >
          <Icon name={running ? 'debug-stop' : 'play'} />
          {running ? 'Cancel' : 'Run'}
        </button>
        <div class="grow ending">
          {running && <Progress message={running.progress} />}
          {!running && ending && <Notice tone={ending.tone}>{ending.detail ?? ending.line}</Notice>}
          {!running && checking && prepared.problems.length > 0 && (
            <p class="muted">Correct the marked fields first.</p>
          )}
        </div>
      </div>
    </form>
  );
}

/** What has been typed, with the fields that it was typed into. */
interface Filled {
  field: Field;
  draft: Draft;
}

function useDraft({ inputSchema }: RunnableTool, { arguments: given = {} }: Prefill) {
  const field = useMemo(() => fieldOf(inputSchema), [JSON.stringify(inputSchema)]);
  const [held, setHeld] = useState<Filled>(() => ({
    field,
    draft: Object.keys(given).length > 0 ? draftOf(field, given) : undefined,
  }));
  const current = carriedOver(held, field);
  const setDraft = (draft: Draft) => setHeld({ field: current.field, draft });
  return [current.field, current.draft, setDraft] as const;
}

/** When a tool's schema changes, the old fields stay until what they hold can be read. */
function carriedOver(held: Filled, field: Field): Filled {
  if (held.field === field || held.draft?.kind === 'json') return { field, draft: held.draft };
  const { value, problems } = readDraft(held.field, held.draft);
  return problems.length > 0 ? held : { field, draft: draftOf(field, value) };
}

/** A description is written for a model, and its first sentence is all that most people need. */
function About({ text = '' }: { text?: string }) {
  const [, first, rest] = /^([^]*?(?:\.(?=\s)|\n))\s*(\S[^]*)$/.exec(text) ?? [];
  if (!rest) return <p class="muted about">{text}</p>;
  return (
    <details class="muted about">
      <summary>{first?.trim()}</summary>
      {rest}
    </details>
  );
}

function Progress({ message }: { message: string | undefined }) {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const started = Date.now();
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - started) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <div class="notice">
      <Icon name="loading codicon-modifier-spin" />
      <span role="status">{message ?? 'Running…'}</span>
      {seconds > 0 && <span class="muted elapsed">{seconds} s</span>}
    </div>
  );
}
