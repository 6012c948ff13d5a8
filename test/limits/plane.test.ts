import { administrationLimits } from './administration.limits.ts';
import { callLimits } from './calls.limits.ts';
import { fileLimits } from './files.limits.ts';
import { knowledgeLimits } from './knowledge.limits.ts';
import { useStage } from './stage.ts';
import { teamworkLimits } from './teamwork.limits.ts';

const stage = useStage();
for (const add of [callLimits, administrationLimits, fileLimits, knowledgeLimits, teamworkLimits])
  add(stage);
