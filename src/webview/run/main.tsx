import { useMemo, useState } from 'preact/hooks';
import { Notice } from '../controls.tsx';
import { mount, type PageProps } from '../mount.tsx';
import { Form } from './form.tsx';
import { History } from './history.tsx';
import type { RunPage, RunState } from './protocol.ts';
import './run.css';

function App({ state, ask }: PageProps<RunPage>) {
  const { tools, prefill, running, history, unavailable } = state;
  const [picked, setPicked] = useState<{ tool: string; after: number }>();
  // The last arguments that each tool's form was given. New ones start a new form.
  const prefills = useMemo(() => new Map<string | undefined, RunState['prefill']>(), []);
  if (prefill.arguments) prefills.set(prefill.tool, prefill);

  // Whichever came last: the user's pick from the list, or a command that named a tool.
  const asked = picked?.after === prefill.serial ? picked.tool : (prefill.tool ?? picked?.tool);
  const name = asked ?? tools[0]?.name;
  const isKnown = tools.some((tool) => tool.name === name);

  return (
    <main>
      <header class="row">
        <h1>Run</h1>
        <select
          id="tool"
          aria-label="Tool"
          value={name}
          onInput={(event) => setPicked({ tool: event.currentTarget.value, after: prefill.serial })}
        >
          {!isKnown && <option disabled>{name}</option>}
          {tools.map((tool) => (
            <option key={tool.name}>{tool.name}</option>
          ))}
        </select>
      </header>
      {!isKnown && (
        <Notice tone={unavailable ? 'muted' : 'warning'}>
          {unavailable ?? `The server has no tool named ${name}. Choose another.`}
        </Notice>
      )}
      {tools.map((tool) => (
        <Form
          key={`${tool.name} ${prefills.get(tool.name)?.serial}`}
          tool={tool}
          prefill={prefills.get(tool.name) ?? {}}
          shown={tool.name === name}
          running={running.find((run) => run.tool === tool.name)}
          ask={ask}
        />
      ))}
      <History runs={history} ask={ask} />
    </main>
  );
}

mount<RunPage>(App);
