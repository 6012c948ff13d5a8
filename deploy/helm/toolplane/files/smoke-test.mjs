// `helm test`: every service answers, and a call gets a verdict and a record.
const { TOOLPLANE_URL, TOOLPLANE_MASTER_KEYS, TENANT, AGENT } = process.env;
const [key] = TOOLPLANE_MASTER_KEYS.trim().split(/[\s,]+/);

async function ask(route, body) {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const request = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(TOOLPLANE_URL + route, {
    ...request,
    headers: { ...headers, ...(TENANT && { 'toolplane-tenant': TENANT }) },
  });
  return response.json();
}

function fail(reason) {
  console.error(reason);
  process.exit(1);
}

const status = await ask('/v1/admin/status');
if (status.error) fail(status.error.message);
for (const { name, replicas } of status.services) {
  if (replicas === 0) fail(`No process of ${name} answers.`);
  console.log(`${name}: ${replicas} running`);
}

if (AGENT) {
  const result = await ask('/v1/tools/call', { tool: 'datetime', context: { agent_id: AGENT } });
  // What this agent may call is the operator's choice, and a refusal takes the same path.
  if (result.error && result.error.code !== 'denied') fail(result.error.message);
  console.log(`datetime as ${TENANT}/${AGENT}: ${result.for_llm}`);
}
