import type { ComponentChildren } from 'preact';
import { Icon } from '../controls.tsx';
import type { Tone } from '../tone.ts';
import type { Verdict } from './protocol.ts';

/** Brings a section or a setting into view, and takes the keyboard there. */
export function reveal(id: string): void {
  const place = document.getElementById(id);
  if (!place) return;
  // scrollIntoView would also scroll the editor's own frames around the page.
  place.closest('.scroller')?.scrollTo({ top: place.offsetTop });
  const input =
    place.tagName === 'SECTION' ? null : place.querySelector<HTMLElement>('input, select');
  (input ?? place).focus({ preventScroll: true });
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section id={title} aria-label={title} tabIndex={-1}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface SettingProps {
  id?: string;
  title: string;
  about?: ComponentChildren;
  /** Marked in the margin, as in the editor's own settings. */
  isSet?: boolean;
  children: ComponentChildren;
}

export function Setting({ id, title, about, isSet, children }: SettingProps) {
  return (
    <div
      id={id}
      class={isSet ? 'setting set' : 'setting'}
      role="group"
      aria-label={title}
      tabIndex={-1}
    >
      <h3>{title}</h3>
      {about && <p class="about">{about}</p>}
      {children}
    </div>
  );
}

/** Enter submits it, and the page stays where it is. */
export function InlineForm(props: { children: ComponentChildren; onSubmit(this: void): unknown }) {
  function submit(event: Event): void {
    event.preventDefault();
    props.onSubmit();
  }
  return <form onSubmit={submit}>{props.children}</form>;
}

export const VERDICTS: Record<Verdict, { word: string; icon: string; tone: Tone }> = {
  allow: { word: 'Allowed', icon: 'pass', tone: 'good' },
  ask: { word: 'Needs approval', icon: 'question', tone: 'warning' },
  deny: { word: 'Refused', icon: 'circle-slash', tone: 'bad' },
};

export function VerdictLabel({ verdict }: { verdict: Verdict }) {
  const { word, icon, tone } = VERDICTS[verdict];
  return (
    <strong class="verdict">
      <Icon name={icon} tone={tone} /> {word}
    </strong>
  );
}
