import { expect, it } from '@jest/globals';
import { parse } from 'yaml';
import * as contracts from '#contracts';
import { CHART, readProjectFile } from './testing/chart.ts';

const INTERNAL = 'toolplane.internal.v1.';
/** These end in the name of a service, and the accounts' own test sends them. */
const ADDRESSED = ['host.run', 'host.follow', 'diagnosis.examine'];

it('lets some service answer every internal subject, when each has its own login', () => {
  const permissions = parse(readProjectFile(`${CHART}/files/nats-permissions.yaml`));
  const answered = Object.values<{ answers: string[] }>(permissions).flatMap(
    ({ answers }) => answers,
  );
  const subjects = Object.values<object>(contracts)
    .flatMap((service) => Object.values(service))
    .map((operation) => String(operation?.subject))
    .filter((subject) => subject.startsWith(INTERNAL))
    .map((subject) => subject.slice(INTERNAL.length));
  const unanswered = subjects.filter(
    (subject) => !answered.includes(subject) && !answered.includes(subject.replace(/\w+$/, '*')),
  );
  expect(unanswered.toSorted()).toEqual(ADDRESSED.toSorted());
  expect(Object.keys(permissions).toSorted()).toEqual(contracts.SERVICE_NAMES.toSorted());
});
