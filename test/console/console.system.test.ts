import { describeEveryday } from './everyday.suite.ts';
import { describePages } from './pages.suite.ts';
import { describeSaves } from './saves.suite.ts';
import { describeShell } from './shell.suite.ts';
import { useStage } from './stage.ts';
import { describeTruth } from './truth.suite.ts';

const stage = useStage();

describeShell(stage);
describeEveryday(stage);
describeTruth(stage);
describePages(stage);
describeSaves(stage);
