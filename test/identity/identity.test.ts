import { afterAll, beforeAll } from '@jest/globals';
import { describePeople } from './people.suite.ts';
import { describeRoles } from './roles.suite.ts';
import { describeSignIn } from './sign-in.suite.ts';
import { type Stage, startStage } from './stage.ts';
import { describeTokens } from './tokens.suite.ts';

const stage = {} as Stage;

beforeAll(async () => void Object.assign(stage, await startStage()), 90_000);
afterAll(() => stage.stop?.());

describeRoles(stage);
describeSignIn(stage);
describePeople(stage);
describeTokens(stage);
