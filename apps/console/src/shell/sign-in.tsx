import { type ReactNode, useState } from 'react';
import { signIn } from '../api/session.ts';
import { Problem } from '../ui/states.tsx';
import logo from './logo.svg';

export function SignIn({ problem }: { problem?: string }): ReactNode {
  const [key, setKey] = useState('');
  return (
    <main className="gate">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(key.trim());
        }}
      >
        <img src={logo} alt="" width={40} height={40} />
        <div>
          <h1>Sign in to Toolplane</h1>
          <p className="muted">
            Paste a key, or open the link that <code>toolplane console</code> prints.
          </p>
        </div>
        <label className="field">
          Key
          <input
            type="password"
            required
            autoFocus
            autoComplete="off"
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </label>
        <Problem error={problem ? new Error(problem) : null} />
        <button className="primary">Sign in</button>
        <p className="hint">The key is kept only until this tab is closed.</p>
      </form>
    </main>
  );
}
