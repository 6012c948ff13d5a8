// Writes the Grafana dashboards from dashboards/dashboards.mjs.
import fs from 'node:fs';
import { DASHBOARDS, TENANTS_QUERY } from './dashboards/dashboards.mjs';

const FOLDER = 'deploy/observability/grafana/dashboards';
const [WIDTH, HEIGHT] = [12, 8];
const datasource = { type: 'prometheus', uid: '${datasource}' };
const SOURCE = { name: 'datasource', label: 'Source', type: 'datasource', query: 'prometheus' };
const TENANT = {
  name: 'tenant',
  label: 'Tenant',
  type: 'query',
  datasource,
  query: TENANTS_QUERY,
  refresh: 2,
  sort: 1,
};

const panelOf = ([title, unit, queries], index) => ({
  id: index + 1,
  type: 'timeseries',
  title,
  datasource,
  gridPos: { x: (index % 2) * WIDTH, y: Math.floor(index / 2) * HEIGHT, w: WIDTH, h: HEIGHT },
  fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
  targets: Object.entries(queries).map(([legendFormat, expr], place) => ({
    refId: 'ABCDEFGH'[place],
    expr,
    legendFormat,
  })),
});

fs.mkdirSync(FOLDER, { recursive: true });
for (const [name, panels] of Object.entries(DASHBOARDS)) {
  const dashboard = {
    uid: `toolplane-${name}`,
    title: `Toolplane ${name}`,
    tags: ['toolplane'],
    schemaVersion: 39,
    refresh: '30s',
    time: { from: 'now-1h', to: 'now' },
    graphTooltip: 1,
    links: [{ type: 'dashboards', tags: ['toolplane'], keepTime: true }],
    templating: { list: name === 'tenant' ? [SOURCE, TENANT] : [SOURCE] },
    panels: panels.map(panelOf),
  };
  fs.writeFileSync(`${FOLDER}/${name}.json`, `${JSON.stringify(dashboard, null, 2)}\n`);
}
