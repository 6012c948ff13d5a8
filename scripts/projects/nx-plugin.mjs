// Makes every folder under apps/, services/ and libs/ an Nx project, so that none needs a file.
import path from 'node:path';
import { dependenciesOf, listProjects } from './projects.mjs';

/** A library and a service may share a folder name, which the layer then tells apart. */
function nameOf(project) {
  const name = path.basename(project);
  const namesakes = listProjects().filter((other) => path.basename(other) === name);
  return namesakes.length > 1 ? project.replace('/', '-') : name;
}

function describe(project) {
  const layer = path.dirname(project);
  return {
    name: nameOf(project),
    projectType: layer === 'libs' ? 'library' : 'application',
    tags: [`layer:${layer}`],
    targets: {
      // Projects share dist/, so they build one at a time.
      build: { command: `node scripts/build.mjs ${project}`, parallelism: false },
      lint: { command: `oxlint --type-aware ${project}` },
      test: { command: `node scripts/bootstrap.mjs test --passWithNoTests ${project}/` },
    },
  };
}

export const name = 'toolplane-projects';

export const createNodes = [
  '{apps,services,libs}/*/**/*',
  (files) =>
    listProjects().flatMap((project) => {
      const file = files.find((candidate) => candidate.startsWith(`${project}/`));
      return file ? [[file, { projects: { [project]: describe(project) } }]] : [];
    }),
];

export function createDependencies(_options, { projects }) {
  const isKnown = (project) => nameOf(project) in projects;
  return listProjects()
    .filter(isKnown)
    .flatMap((project) =>
      dependenciesOf(project)
        .filter(isKnown)
        .map((other) => ({ source: nameOf(project), target: nameOf(other), type: 'implicit' })),
    );
}
