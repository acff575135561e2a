import { useEffect, useRef } from 'preact/hooks';
import { Icon, LinkButton, Notice } from '../controls.tsx';
import { mount, type PageProps } from '../mount.tsx';
import './settings.css';
import { Cache } from './cache.tsx';
import { AskContext, useRun } from './hooks.ts';
import { reveal, Section } from './layout.tsx';
import { Limits } from './limits.tsx';
import { Network } from './network.tsx';
import type { SettingsPage, SettingsState } from './protocol.ts';
import { SaveBar } from './save-bar.tsx';
import { Secrets } from './secrets.tsx';
import { Tools } from './tools.tsx';

const SECTIONS = Object.entries({ Network, Tools, Limits, Cache, Secrets });

function App({ state: latest, ask }: PageProps<SettingsPage>) {
  // There is none for a moment when the tab comes back, and what is half typed must outlast that.
  const last = useRef(latest);
  if (latest) last.current = latest;
  const state = last.current;
  const wanted = state?.reveal;
  useEffect(() => {
    if (wanted) reveal(wanted.key === 'rateLimits' ? 'tools' : wanted.key);
  }, [wanted?.turn]);
  if (!state) return null;
  return (
    <AskContext.Provider value={ask}>
      <Header state={state} />
      <div class="scroller">
        <nav aria-label="Sections">
          {SECTIONS.map(([title]) => (
            <LinkButton key={title} onClick={() => reveal(title)}>
              {title}
            </LinkButton>
          ))}
        </nav>
        <main>
          {SECTIONS.map(([title, Content]) => (
            <Section key={title} title={title}>
              <Content state={state} />
            </Section>
          ))}
        </main>
      </div>
      <SaveBar state={state} />
    </AskContext.Provider>
  );
}

function Header({ state: { problems, refusing, paused } }: { state: SettingsState }) {
  const run = useRun();
  return (
    <header>
      <div class="row">
        <h1>MCP Toolgate</h1>
        <span class="grow muted">User settings, for every AI client</span>
        <LinkButton onClick={() => run('openNativeSettings')}>
          <Icon name="settings" /> All Settings
        </LinkButton>
        <LinkButton onClick={() => run('openSettingsFile')}>
          <Icon name="json" /> settings.json
        </LinkButton>
      </div>
      {problems.length > 0 && (
        <div class="banner invalid">
          <Notice tone="bad">
            {refusing && <strong>Every call is refused until this is fixed and saved.</strong>}
            {problems.map((problem) => (
              <div key={problem}>{problem}</div>
            ))}
          </Notice>
        </div>
      )}
      {paused && (
        <div class="banner">
          <Notice tone="warning">
            All tools are paused, for every client.{' '}
            <LinkButton onClick={() => run('resume')}>Resume</LinkButton>
          </Notice>
        </div>
      )}
    </header>
  );
}

mount<SettingsPage>(App);
