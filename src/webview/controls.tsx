import type { ComponentChildren } from 'preact';
import { TONE_ICONS, type Tone } from './tone.ts';

/** A codicon. It is decoration: the text beside it must say the same. */
export function Icon({ name, tone }: { name: string; tone?: Tone }) {
  return <span class={`codicon codicon-${name} ${tone ?? ''}`} aria-hidden="true" />;
}

interface ButtonProps {
  /** The accessible name and the tooltip. */
  label: string;
  icon: string;
  disabled?: boolean;
  onClick(this: void): void;
}

export function IconButton({ label, icon, ...rest }: ButtonProps) {
  return (
    <button type="button" class="icon" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function LinkButton(props: { children: ComponentChildren; onClick(this: void): void }) {
  return <button type="button" class="link" {...props} />;
}

/** A line of feedback, which a screen reader announces when it appears. */
export function Notice(props: { tone: Tone; id?: string; children: ComponentChildren }) {
  return (
    <div class="notice" id={props.id} role={props.tone === 'bad' ? 'alert' : 'status'}>
      <Icon name={TONE_ICONS[props.tone]} tone={props.tone} />
      <div>{props.children}</div>
    </div>
  );
}
