import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useAgentNames, useTenantNames, useToolNames } from '../api/hooks.ts';
import { agentView, homeOf, useLinks } from '../ui/address.ts';
import { Modal } from '../ui/modal.tsx';
import { useViews } from './views.ts';

const CHOICES_MAX = 9;
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function useChoices(text: string): { name: string; kind: string; to: string }[] {
  const link = useLinks();
  const views = useViews();
  const found = [
    ...views.map(({ title, path }) => ({ name: title, kind: 'Page', to: link(path) })),
    ...useAgentNames().map((name) => ({ name, kind: 'Agent', to: link(agentView(name)) })),
    ...useTenantNames().map((name) => ({ name, kind: 'Tenant', to: homeOf(name) })),
    ...useToolNames().map((name) => ({
      name,
      kind: 'Tool',
      to: link('playground', { tool: name }),
    })),
  ].filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
  const leads = (name: string): number => Number(name.toLowerCase().startsWith(text.toLowerCase()));
  found.sort((left, right) => leads(right.name) - leads(left.name));
  const call = { name: text, kind: 'Call with this id', to: link('calls', { open: text }) };
  const offersCall = text && views.some(({ path }) => path === 'calls');
  return offersCall ? [...found.slice(0, CHOICES_MAX - 1), call] : found.slice(0, CHOICES_MAX);
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [text, setText] = useState('');
  const [chosen, setChosen] = useState(0);
  const choices = useChoices(text.trim());
  const navigate = useNavigate();
  function go(to?: string): void {
    if (!to) return;
    onClose();
    void navigate(to);
  }
  function steer(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (move) setChosen((chosen + move + choices.length) % choices.length || 0);
    else if (event.key === 'Enter') go(choices[chosen]?.to);
    else return;
    event.preventDefault();
  }
  return (
    <Modal label="Go to" look="palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Go to"
        aria-expanded
        aria-controls="choices"
        aria-activedescendant={choices[chosen] && `choice-${chosen}`}
        placeholder="A page, an agent, a tool or a call's id"
        spellCheck={false}
        value={text}
        onKeyDown={steer}
        onChange={({ target }) => {
          setText(target.value);
          setChosen(0);
        }}
      />
      <ul id="choices" role="listbox" aria-label="Matches">
        {choices.map(({ name, kind, to }, index) => (
          <li
            key={to + kind}
            id={`choice-${index}`}
            role="option"
            aria-selected={index === chosen}
            onMouseMove={() => setChosen(index)}
            onClick={() => go(to)}
          >
            <span>{name}</span> <span className="hint">{kind}</span>
          </li>
        ))}
      </ul>
    </Modal>
  );
}
