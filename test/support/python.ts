import path from 'node:path';
import { PACKAGE_ROOT } from '#contracts';

const ROOT = process.env.TOOLPLANE_PYTHON_DIR ?? '/opt/toolplane-python';

/** The environments of .ci/install.d/python.sh, and what makes them import the checkout's client. */
export const PYTHON = {
  langchain: path.join(ROOT, 'langchain/bin/python'),
  openaiAgents: path.join(ROOT, 'openai-agents/bin/python'),
  env: { PYTHONPATH: path.join(PACKAGE_ROOT, 'clients/python/src') },
};
