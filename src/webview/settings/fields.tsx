import { useEffect, useId, useState } from 'preact/hooks';
import { Notice } from '../controls.tsx';
import { numberOr, useCheck, useStage } from './hooks.ts';
import { Setting } from './layout.tsx';
import type { Edit, Field } from './protocol.ts';

interface FieldProps {
  field: Field;
  label: string;
}

/** Staged on Enter or on leaving it. Emptied, it goes back to the default. A `unit` makes it a number. */
export function TextField({ field, label, unit }: FieldProps & { unit?: string }) {
  const stage = useStage();
  const id = useId();
  const [typed, setTyped] = useState<string>();
  useEffect(() => setTyped(undefined), [field.text]);

  function editFor(typedText: string): Edit {
    const text = typedText.trim();
    const value = unit ? numberOr(text) : text;
    return { kind: 'set', path: field.path, value: text ? value : undefined };
  }
  const finding = useCheck(typed === undefined ? undefined : editFor(typed));
  const { problem } = typed === undefined ? field : (finding ?? {});
  return (
    <div>
      <div class="row">
        <input
          class="short"
          aria-label={label}
          aria-invalid={Boolean(problem)}
          aria-describedby={id}
          placeholder={field.fallback}
          spellcheck={false}
          value={typed ?? field.text}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onChange={({ currentTarget }) => void stage(editFor(currentTarget.value))}
          onKeyDown={({ key }) => key === 'Escape' && setTyped(undefined)}
        />
        {unit && <span class="muted">{unit}</span>}
      </div>
      <Problem id={id} text={problem} />
    </div>
  );
}

/** A whole setting that is one number. */
export function Quantity(props: { field: Field; title: string; unit: string; about: string }) {
  const { field, title, unit, about } = props;
  return (
    <Setting id={field.path.join('.')} title={title} about={about} isSet={field.text !== ''}>
      <TextField field={field} label={`${title}, in ${unit}`} unit={unit} />
    </Setting>
  );
}

/** `choices` maps each value to its wording. */
export function Choice({
  field,
  label,
  choices,
}: FieldProps & { choices: Record<string, string> }) {
  const stage = useStage();
  const id = useId();
  const value = field.text || field.fallback;
  const choose = (chosen: string) =>
    stage({ kind: 'set', path: field.path, value: chosen === field.fallback ? undefined : chosen });
  return (
    <div>
      <select
        aria-label={label}
        aria-invalid={Boolean(field.problem)}
        aria-describedby={id}
        value={value}
        onChange={({ currentTarget }) => void choose(currentTarget.value)}
      >
        {Object.entries({ ...choices, [value]: choices[value] ?? value }).map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
      <Problem id={id} text={field.problem} />
    </div>
  );
}

export function Checkbox({ field, label }: FieldProps) {
  const stage = useStage();
  const id = useId();
  return (
    <div>
      <label class="row">
        <input
          type="checkbox"
          aria-describedby={id}
          checked={(field.text || field.fallback) === 'true'}
          onChange={({ currentTarget }) =>
            void stage({ kind: 'set', path: field.path, value: currentTarget.checked })
          }
        />
        {label}
      </label>
      <Problem id={id} text={field.problem} />
    </div>
  );
}

export function Problem({ id, text }: { id?: string; text?: string }) {
  return text ? (
    <Notice tone="bad" id={id}>
      {text}
    </Notice>
  ) : null;
}
