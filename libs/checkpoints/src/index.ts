export { History, type Restored, type Target } from './history.ts';
export { Keeper, type Kept } from './keeper.ts';
export { type Place, Visits } from './visits.ts';
