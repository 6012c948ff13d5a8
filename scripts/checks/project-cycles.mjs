import { dependenciesOf, listProjects } from '../projects/projects.mjs';

/** Two projects can need each other although no chain of files closes, or through types alone. */
export function findProjectCycles() {
  const cycles = [];
  const visited = new Set();
  function visit(project, trail) {
    if (trail.includes(project)) {
      cycles.push([...trail.slice(trail.indexOf(project)), project].join(' > '));
    } else if (!visited.has(project)) {
      visited.add(project);
      for (const other of dependenciesOf(project)) visit(other, [...trail, project]);
    }
  }
  for (const project of listProjects()) visit(project, []);
  return cycles;
}
