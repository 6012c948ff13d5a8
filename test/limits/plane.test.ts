import { administrationLimits } from './administration.suite.ts';
import { callLimits } from './calls.suite.ts';
import { fileLimits } from './files.suite.ts';
import { knowledgeLimits } from './knowledge.suite.ts';
import { useStage } from './stage.ts';
import { teamworkLimits } from './teamwork.suite.ts';

const stage = useStage();
for (const add of [callLimits, administrationLimits, fileLimits, knowledgeLimits, teamworkLimits])
  add(stage);
