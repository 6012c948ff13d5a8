import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/content.css';
import './styles/overlays.css';
import './styles/views.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { takeIssuersAnswer } from './api/company-sign-in.ts';
import { startSession } from './api/session.ts';
import { App } from './shell/app.tsx';
import { applyTheme, storedTheme } from './shell/theme.ts';
import { ignoreRepeatedPresses } from './ui/repeats.ts';

applyTheme(storedTheme());
ignoreRepeatedPresses();
await takeIssuersAnswer();
startSession();

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
