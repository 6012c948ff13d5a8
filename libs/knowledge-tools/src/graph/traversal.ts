import { inBatches } from '../store/scope.ts';
import type { Entity, Relation } from './graph-record.ts';
import type { GraphStore, GraphView } from './graph-store.ts';

const VISITS_MAX = 1000;
const NEIGHBOURS_MAX = 200;
const FRONTIER_BATCH = 25;

export interface Reached {
  entity: Entity;
  depth: number;
  /** The last step of a shortest way there. */
  via: Relation;
}

export interface TraversalLimits {
  depthMax: number;
  countMax: number;
  /** Other entities are passed through but not reported. */
  type?: string;
}

/** Goes outwards along relations in both directions, nearest first, and visits nothing twice. */
export async function traverse(
  graph: Pick<GraphStore, 'entities' | 'relations'>,
  view: GraphView,
  startId: string,
  { depthMax, countMax, type }: TraversalLimits,
): Promise<{ reached: Reached[]; isComplete: boolean }> {
  const visited = new Set([startId]);
  const reached: Reached[] = [];
  let frontier = [startId];
  let isComplete = true;
  for (let depth = 1; depth <= depthMax && frontier.length > 0; depth += 1) {
    const next: string[] = [];
    for (const batch of inBatches(frontier, FRONTIER_BATCH)) {
      const relations = await graph.relations(view, batch, NEIGHBOURS_MAX);
      if (relations.length >= NEIGHBOURS_MAX) isComplete = false;
      const steps = newSteps(relations, visited);
      const entities = await graph.entities(view, [...steps.keys()]);
      for (const [id, via] of steps) {
        const entity = entities.get(id);
        if (entity && (!type || entity.type === type)) reached.push({ entity, depth, via });
        next.push(id);
      }
      if (reached.length > countMax || visited.size >= VISITS_MAX) {
        return { reached: reached.slice(0, countMax), isComplete: false };
      }
    }
    frontier = next;
  }
  return { reached, isComplete };
}

function newSteps(relations: Relation[], visited: Set<string>): Map<string, Relation> {
  const steps = new Map<string, Relation>();
  for (const relation of relations) {
    const id = visited.has(relation.source) ? relation.target : relation.source;
    if (visited.has(id) || visited.size >= VISITS_MAX) continue;
    visited.add(id);
    steps.set(id, relation);
  }
  return steps;
}
