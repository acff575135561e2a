import { createContext } from 'preact';
import { useContext, useId, useState } from 'preact/hooks';
import { dotted } from '../../contract/text.ts';
import { formatPlace, type Place } from '../../schema/json-schema.ts';
import { asText, isWithin, listIn } from '../../schema/json-value.ts';
import { Icon, IconButton, Notice } from '../controls.tsx';
import { type Draft, switched } from './draft.ts';
import type { Field } from './field.ts';
import type { Prepared } from './prepare.ts';

export const Findings = createContext<Omit<Prepared, 'arguments'>>({ problems: [], remarks: [] });

interface Props {
  field: Field;
  place: Place;
  draft: Draft;
  required?: boolean;
  /** The id of the input, for a label; and of the text that describes it. */
  id?: string;
  helpId?: string;
  onChange(this: void, draft: Draft): void;
}

type Of<Kind> = Props & { field: { kind: Kind } };

const EMPTY_OBJECT: Draft = { kind: 'entries', entries: [] };

const nameOf = (place: Place) => formatPlace(place) || 'arguments';
const entriesOf = (draft: Draft) => (draft?.kind === 'entries' ? draft.entries : []);

/** A field's control, a switch to write it as JSON, and what is wrong with it. */
export function Input(props: Props) {
  const { field, place, draft, onChange } = props;
  const findingsId = useId();
  const [stuck, setStuck] = useState<{ on: Draft; problem: string }>();
  const asJson = draft?.kind === 'json' || field.kind === 'json';
  const isLeaf = asJson || ['text', 'number', 'choice'].includes(field.kind);
  const isHere = ({ place: other }: { place: Place }) =>
    isWithin(other, place) && (isLeaf || other.length === place.length);
  const findings = useContext(Findings);
  const problems = findings.problems.filter(isHere);

  function toggle(): void {
    const outcome = switched(field, draft);
    if ('draft' in outcome) onChange(outcome.draft);
    else setStuck({ on: draft, problem: outcome.problem });
  }

  const shared = {
    id: props.id,
    'aria-label': nameOf(place),
    'aria-required': props.required,
    'aria-invalid': problems.length > 0,
    'aria-describedby': `${props.helpId ?? ''} ${findingsId}`,
    value: draft && 'text' in draft ? draft.text : '',
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange({ kind: asJson ? 'json' : 'typed', text: currentTarget.value }),
  };
  const hint = hintOf(field);

  function control() {
    if (asJson) return <textarea {...shared} class="mono" spellcheck={false} placeholder="JSON" />;
    switch (field.kind) {
      case 'text':
        return <textarea {...shared} rows={1} spellcheck={false} placeholder={hint} />;
      case 'number':
        // Not type="number", which rounds, and hides what it cannot read.
        return <input {...shared} inputMode="decimal" placeholder={hint} />;
      case 'choice':
        return (
          <select {...shared}>
            <option value="">{hint || 'not set'}</option>
            {field.options.map((option) => (
              <option key={JSON.stringify(option)} value={JSON.stringify(option)}>
                {asText(option)}
              </option>
            ))}
          </select>
        );
      case 'list':
        return <List {...props} field={field} />;
      case 'map':
        return <Pairs {...props} field={field} />;
      default:
        return <Group {...props} field={field} />;
    }
  }

  const label = `Edit ${nameOf(place)} as JSON`;
  return (
    <div class="input">
      {control()}
      {field.kind !== 'json' && (
        <button
          type="button"
          class="icon as-json"
          aria-label={label}
          title={label}
          aria-pressed={asJson}
          onClick={toggle}
        >
          <Icon name="json" />
        </button>
      )}
      <div class="findings" id={findingsId}>
        {[...problems, ...findings.remarks.filter(isHere)].map((finding, index) => (
          <Notice key={index} tone={index < problems.length ? 'bad' : 'muted'}>
            {nameOf(finding.place)} {finding.message}
          </Notice>
        ))}
        {stuck && stuck.on === draft && <Notice tone="warning">{stuck.problem}</Notice>}
      </div>
    </div>
  );
}

function hintOf({ schema }: Field): string {
  if (schema.default != null) return `default: ${asText(schema.default)}`;
  const [example] = listIn(schema.examples);
  return example ? `like ${asText(example)}` : '';
}

function Group({ field, place, draft, required, onChange }: Of<'group'>) {
  // An object inside another opens on request, which also ends a schema that contains itself.
  if (!draft && place.length > (required ? 1 : 0))
    return <Add label={`Set ${nameOf(place)}`} onClick={() => onChange(EMPTY_OBJECT)} />;

  const drafts = new Map(entriesOf(draft));
  const members = field.members();
  return (
    <fieldset class={place.length > 0 ? 'nested' : ''} aria-label={nameOf(place)}>
      {members.length === 0 && <p class="muted">There is nothing to fill in.</p>}
      {members.map((member) => (
        <Labelled
          key={member.name}
          field={member.field}
          required={member.required}
          place={[...place, member.name]}
          draft={drafts.get(member.name)}
          onChange={(next) =>
            onChange({ kind: 'entries', entries: [...new Map(drafts).set(member.name, next)] })
          }
        />
      ))}
      {!required && typeof place.at(-1) === 'string' && (
        <Add icon="close" label={`Unset ${nameOf(place)}`} onClick={() => onChange(undefined)} />
      )}
    </fieldset>
  );
}

function Labelled(props: Props) {
  const { field, place, required } = props;
  const id = useId();
  const { description } = field.schema;
  return (
    <div class="field">
      <label for={id}>
        <b>{place.at(-1)}</b>{' '}
        <span class="muted">{dotted(field.types.join(' or '), required && 'required')}</span>
      </label>
      <div>
        <Input {...props} id={id} helpId={`${id}-help`} />
        {typeof description === 'string' && (
          <p class="muted help" id={`${id}-help`}>
            {description}
          </p>
        )}
      </div>
    </div>
  );
}

function List({ field, place, draft, onChange }: Of<'list'>) {
  const items = draft?.kind === 'items' ? draft.items : [];
  const item = field.item();
  const set = (next: Draft[]) => onChange({ kind: 'items', items: next });
  return (
    <fieldset aria-label={nameOf(place)}>
      {items.map((each, index) => (
        <div class="entry" key={index}>
          <Input
            field={item}
            place={[...place, index]}
            draft={each}
            onChange={(next) => set(items.with(index, next))}
          />
          <Remove place={[...place, index]} onClick={() => set(items.toSpliced(index, 1))} />
        </div>
      ))}
      <Add
        label={`Add to ${nameOf(place)}`}
        onClick={() => set([...items, item.kind === 'group' ? EMPTY_OBJECT : undefined])}
      />
    </fieldset>
  );
}

function Pairs({ field, place, draft, onChange }: Of<'map'>) {
  const entries = entriesOf(draft);
  const set = (next: [string, Draft][]) => onChange({ kind: 'entries', entries: next });
  return (
    <fieldset aria-label={nameOf(place)}>
      {entries.map(([name, value], index) => (
        <div class="entry" key={index}>
          <input
            aria-label={`Name ${index + 1} in ${nameOf(place)}`}
            placeholder="name"
            spellcheck={false}
            value={name}
            onInput={(event) => set(entries.with(index, [event.currentTarget.value, value]))}
          />
          <Input
            field={field.item()}
            place={[...place, name || index]}
            draft={value}
            onChange={(next) => set(entries.with(index, [name, next]))}
          />
          <Remove
            place={[...place, name || index]}
            onClick={() => set(entries.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Add label={`Add to ${nameOf(place)}`} onClick={() => set([...entries, ['', undefined]])} />
    </fieldset>
  );
}

/** Moves the focus on to what it adds. */
function Add(props: { label: string; icon?: string; onClick(this: void): void }) {
  function add({ currentTarget }: { currentTarget: HTMLElement }): void {
    const input = currentTarget.closest('.input');
    props.onClick();
    requestAnimationFrame(() => {
      const added = input?.querySelector(':scope > fieldset > .entry:last-of-type') ?? input;
      added?.querySelector<HTMLElement>('input, textarea, select, button')?.focus();
    });
  }
  return (
    <button type="button" class="link" onClick={add}>
      <Icon name={props.icon ?? 'add'} />
      {props.label}
    </button>
  );
}

/** Hands the focus to the list's last button before its own row goes. */
function Remove({ place, onClick }: { place: Place; onClick(this: void): void }) {
  function remove(): void {
    const list = document.activeElement?.closest('fieldset');
    list?.querySelector<HTMLElement>(':scope > .link')?.focus();
    onClick();
  }
  return <IconButton icon="close" label={`Remove ${nameOf(place)}`} onClick={remove} />;
}
