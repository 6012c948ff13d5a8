import { describeEveryday } from './everyday.suite.ts';
import { describeShell } from './shell.suite.ts';
import { useStage } from './stage.ts';

const stage = useStage();

describeShell(stage);
describeEveryday(stage);
