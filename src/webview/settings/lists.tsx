import { useEffect, useId, useRef, useState } from 'preact/hooks';
import { formatCount } from '../../contract/text.ts';
import { Icon, IconButton, Notice } from '../controls.tsx';
import { Problem } from './fields.tsx';
import { numberOr, useCheck, useStage } from './hooks.ts';
import { InlineForm } from './layout.tsx';
import type { Edit, Item, List } from './protocol.ts';

interface ListProps {
  list: List;
  /** What one item is called: "allow rule". */
  noun: string;
  example: string;
}

/** One item a row, each of which can be edited in place. */
export function RowList({ list, noun, example }: ListProps) {
  const { root, remove, focusInput } = useRemoval(list);
  const [editing, setEditing] = useState<string>();
  function stopEditing() {
    setEditing(undefined);
    focusInput();
  }
  return (
    <div ref={root}>
      <ul class="rows">
        {list.items.map((item, index) => (
          <li key={`${index} ${item.text}`}>
            {editing === item.text ? (
              <ItemInput {...{ list, noun, example }} replacing={item} onDone={stopEditing} />
            ) : (
              <>
                <div class="row" onDblClick={() => setEditing(item.text)}>
                  <span class="mono rule">{item.text}</span>
                  <span class="grow muted meaning" title={item.meaning}>
                    {item.meaning}
                  </span>
                  {item.unsaved && <span class="badge">unsaved</span>}
                  {!!item.calls && (
                    <span class="muted count">{formatCount(item.calls, 'call')}</span>
                  )}
                  <IconButton
                    icon="edit"
                    label={`Edit ${item.text}`}
                    onClick={() => setEditing(item.text)}
                  />
                  <IconButton
                    icon="close"
                    label={`Remove ${item.text}`}
                    onClick={() => remove(item)}
                  />
                </div>
                <Problem text={item.problem} />
              </>
            )}
          </li>
        ))}
      </ul>
      <ItemInput {...{ list, noun, example }} />
    </div>
  );
}

/** Short items, side by side. */
export function ChipList({ list, noun, example, numeric }: ListProps & { numeric?: boolean }) {
  const { root, remove } = useRemoval(list);
  return (
    <div ref={root}>
      <ul class="chips">
        {list.items.map((item, index) => (
          <li key={`${index} ${item.text}`} class={item.unsaved ? 'unsaved' : ''}>
            {item.problem && <Icon name="error" tone="bad" />}
            <span class="mono">{item.text}</span>
            <IconButton icon="close" label={`Remove ${item.text}`} onClick={() => remove(item)} />
          </li>
        ))}
      </ul>
      {list.items.map(({ text, problem }) => (
        <Problem key={text} text={problem && `${text}: ${problem}`} />
      ))}
      <ItemInput {...{ list, noun, example, numeric }} />
    </div>
  );
}

/** The button that had the keyboard goes with its item, so the list's own input takes over. */
function useRemoval({ path }: List) {
  const stage = useStage();
  const root = useRef<HTMLDivElement>(null);
  const focusInput = () =>
    root.current?.querySelector<HTMLElement>(':scope > form input')?.focus({ preventScroll: true });
  function remove({ value }: Item): void {
    void stage({ kind: 'item', path, remove: value });
    focusInput();
  }
  return { root, remove, focusInput };
}

interface InputProps extends ListProps {
  numeric?: boolean;
  replacing?: Item;
  onDone?(this: void): void;
}

function ItemInput({ list, noun, example, numeric, replacing, onDone }: InputProps) {
  const stage = useStage();
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(replacing?.text ?? '');
  useEffect(() => {
    if (replacing) input.current?.focus();
  }, []);

  const text = typed.trim();
  const add = numeric ? numberOr(text) : text;
  const edit: Edit | undefined = text
    ? { kind: 'item', path: list.path, add, remove: replacing?.value }
    : undefined;
  const { problem, meaning } = useCheck(edit) ?? {};

  async function submit(): Promise<void> {
    if (!edit || !(await stage(edit))) return;
    // The user may have begun on the next one.
    setTyped((now) => (now === typed ? '' : now));
    onDone?.();
  }

  return (
    <InlineForm onSubmit={submit}>
      <div class="row">
        <input
          ref={input}
          class={numeric ? 'mono short' : 'mono grow'}
          aria-label={`${replacing ? 'Changed' : 'New'} ${noun}`}
          aria-invalid={Boolean(problem)}
          aria-describedby={id}
          placeholder={numeric ? example : `New ${noun}, like ${example}`}
          spellcheck={false}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Escape' && (onDone ? onDone() : setTyped(''))}
        />
        <button type="submit" aria-label={`${replacing ? 'Change' : 'Add'} ${noun}`}>
          {replacing ? 'Change' : 'Add'}
        </button>
      </div>
      <Problem id={id} text={problem} />
      {meaning && (
        <Notice tone="muted" id={id}>
          {meaning}
        </Notice>
      )}
    </InlineForm>
  );
}
