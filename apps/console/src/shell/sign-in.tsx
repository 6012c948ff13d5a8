import { type ReactNode, useEffect, useState } from 'react';
import { goToIssuer, listIssuers } from '../api/company-sign-in.ts';
import { signIn } from '../api/session.ts';
import { Problem } from '../ui/states.tsx';
import logo from './logo.svg';

export function SignIn({
  problem,
  issuerUrl,
}: {
  problem?: string;
  issuerUrl?: string;
}): ReactNode {
  const [issuers, setIssuers] = useState<string[]>([]);
  useEffect(() => void listIssuers().then(setIssuers, () => undefined), []);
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
          {issuerUrl && (
            <p className="muted" role="status">
              You are signed out. On a shared computer,{' '}
              <a href={issuerUrl}>sign out of {new URL(issuerUrl).host}</a> too.
            </p>
          )}
        </div>
        {issuers.map((issuer) => (
          <button key={issuer} type="button" className="primary" onClick={() => goToIssuer(issuer)}>
            Continue with {issuer.replace(/^https?:\/\/|\/$/g, '')}
          </button>
        ))}
        <p className="muted">
          {issuers.length > 0 ? 'Or paste' : 'Paste'} a key, or open the link that{' '}
          <code>toolplane console</code> prints.
        </p>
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
        <button className={issuers.length > 0 ? undefined : 'primary'}>Sign in</button>
        <p className="hint">The key is kept only until this tab is closed.</p>
      </form>
    </main>
  );
}
