import { LogOut, Monitor, Moon, Search, Sun } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { NavLink, useNavigate, useParams } from 'react-router';
import { useActor, useTenant, useTenantNames } from '../api/hooks.ts';
import { signOut } from '../api/company-sign-in.ts';
import { useWaiting } from '../approvals/waiting.ts';
import { homeOf, useLinks } from '../ui/address.ts';
import { useGuarded } from '../ui/unsaved.tsx';
import logo from './logo.svg';
import { applyTheme, storedTheme, THEMES } from './theme.ts';
import { useViews } from './views.ts';

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function Brand(): ReactNode {
  return (
    <span className="brand">
      <img src={logo} alt="" width={22} height={22} /> Toolplane
    </span>
  );
}

export function Sidebar(props: { onSearch: () => void; onLeave: () => void }): ReactNode {
  const views = useViews();
  const link = useLinks();
  const { name, kind, key_id } = useActor();
  const { tally } = useWaiting();
  const signingOut = useGuarded(signOut);
  return (
    <div className="sidebar">
      <Brand />
      <TenantChoice />
      <button type="button" className="search" onClick={props.onSearch}>
        <Search /> Go to… <kbd>{navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'} K</kbd>
      </button>
      <nav aria-label="Pages">
        {views.map(({ group, title, path, Icon }, index) => (
          <Fragment key={path}>
            {group && group !== views[index - 1]?.group && <p>{group}</p>}
            <NavLink to={link(path)} end={!path} onClick={props.onLeave}>
              <Icon /> {title}
              {path === 'approvals' && tally && <span className="tag warning">{tally}</span>}
            </NavLink>
          </Fragment>
        ))}
      </nav>
      <div className="account">
        <div>
          <strong title={name}>{name}</strong>
          <span className="hint">{key_id.startsWith('oidc_') ? kind : `${kind} key`}</span>
        </div>
        <ThemeButton />
        <button
          type="button"
          className="icon"
          aria-label="Sign out"
          title="Sign out"
          onClick={signingOut.begin}
        >
          <LogOut />
        </button>
      </div>
      {signingOut.warning}
    </div>
  );
}

function TenantChoice(): ReactNode {
  const tenant = useTenant();
  const names = useTenantNames();
  const navigate = useNavigate();
  const [view] = (useParams()['*'] ?? '').split('/');
  return (
    <select
      aria-label="Tenant"
      value={tenant}
      onChange={({ target }) => void navigate(`${homeOf(target.value)}${view && '/'}${view}`)}
    >
      {[...new Set([...names, tenant])].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(storedTheme);
  const Icon = THEME_ICONS[theme];
  function change(): void {
    const next = THEMES[THEMES.indexOf(theme) + 1] ?? 'system';
    applyTheme(next);
    setTheme(next);
  }
  const label = `Theme: ${theme}`;
  return (
    <button type="button" className="icon" aria-label={label} title={label} onClick={change}>
      <Icon />
    </button>
  );
}
