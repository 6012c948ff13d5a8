// Generated from proto/toolplane/internal/v1/board.proto.
import { operation, type Shape } from '#wire';

export interface ListTasksRequest {
  tenant: string;
  team: string;
  /** A status, or active for all that are neither completed nor cancelled. */
  status: string;
  /** An agent's id. */
  owner: string;
  /** Words that the task's text must all contain. */
  query: string;
  limit: number;
  page_token: string;
  /** created, the default, or updated: the time by which the newest come first. */
  order: string;
}
export const listTasksRequestShape: Shape<ListTasksRequest> = {
  name: 'ListTasksRequest',
  fields: [
    ['tenant', 'string'],
    ['team', 'string'],
    ['status', 'string'],
    ['owner', 'string'],
    ['query', 'string'],
    ['limit', 'uint'],
    ['page_token', 'string'],
    ['order', 'string'],
  ],
};

export interface TaskRecord {
  task_id: string;
  team: string;
  subject: string;
  /** pending, blocked, in_progress, in_review, completed, failed, cancelled or stale. */
  status: string;
  owner: string;
  priority: number;
  task_type: string;
  require_approval: boolean;
  /** The tasks that it still waits for. */
  blocked_by: string[];
  /** Every task that it depends on, finished or not. */
  depends_on: string[];
  percent: number;
  description: string;
  result: string;
  /** Why it failed or was cancelled. */
  reason: string;
  /** What its owner is waiting to hear from the user. */
  question: string;
  /** The run that is working on it. */
  run_id: string;
  created_by: string;
  created_at: string;
  updated_at: string;
}
export const taskRecordShape: Shape<TaskRecord> = {
  name: 'TaskRecord',
  fields: [
    ['task_id', 'string'],
    ['team', 'string'],
    ['subject', 'string'],
    ['status', 'string'],
    ['owner', 'string'],
    ['priority', 'number'],
    ['task_type', 'string'],
    ['require_approval', 'bool'],
    ['blocked_by', 'string', 'list'],
    ['depends_on', 'string', 'list'],
    ['percent', 'uint'],
    ['description', 'string'],
    ['result', 'string'],
    ['reason', 'string'],
    ['question', 'string'],
    ['run_id', 'string'],
    ['created_by', 'string'],
    ['created_at', 'string'],
    ['updated_at', 'string'],
  ],
};

export interface TaskRecords {
  /** Their texts are cut short. */
  items: TaskRecord[];
  next_page_token: string;
}
export const taskRecordsShape: Shape<TaskRecords> = {
  name: 'TaskRecords',
  fields: [
    ['items', () => taskRecordShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface GetTaskRequest {
  tenant: string;
  task_id: string;
  /** The history starts after this version. */
  after_version: number;
}
export const getTaskRequestShape: Shape<GetTaskRequest> = {
  name: 'GetTaskRequest',
  fields: [
    ['tenant', 'string'],
    ['task_id', 'string'],
    ['after_version', 'uint'],
  ],
};

export interface TaskComment {
  /** note, blocker, progress, rejection, question or answer. */
  type: string;
  by: string;
  at: string;
  text: string;
}
export const taskCommentShape: Shape<TaskComment> = {
  name: 'TaskComment',
  fields: [
    ['type', 'string'],
    ['by', 'string'],
    ['at', 'string'],
    ['text', 'string'],
  ],
};

export interface TaskHistoryEntry {
  version: number;
  event: string;
  /** An agent's id, operator, or empty for the board itself. */
  by: string;
  at: string;
  /** The task's status after the event. */
  status: string;
  detail: string;
  record_id: string;
}
export const taskHistoryEntryShape: Shape<TaskHistoryEntry> = {
  name: 'TaskHistoryEntry',
  fields: [
    ['version', 'uint'],
    ['event', 'string'],
    ['by', 'string'],
    ['at', 'string'],
    ['status', 'string'],
    ['detail', 'string'],
    ['record_id', 'string'],
  ],
};

export interface TaskDetail {
  task: TaskRecord;
  comments: TaskComment[];
  attachments: string[];
  history: TaskHistoryEntry[];
  has_more_history: boolean;
}
export const taskDetailShape: Shape<TaskDetail> = {
  name: 'TaskDetail',
  fields: [
    ['task', () => taskRecordShape],
    ['comments', () => taskCommentShape, 'list'],
    ['attachments', 'string', 'list'],
    ['history', () => taskHistoryEntryShape, 'list'],
    ['has_more_history', 'bool'],
  ],
};

export interface SteerTaskRequest {
  tenant: string;
  task_id: string;
  /** assign, approve, reject, cancel or retry. */
  action: string;
  /** For assign. */
  assignee: string;
  /** The reason, for reject and cancel. */
  text: string;
}
export const steerTaskRequestShape: Shape<SteerTaskRequest> = {
  name: 'SteerTaskRequest',
  fields: [
    ['tenant', 'string'],
    ['task_id', 'string'],
    ['action', 'string'],
    ['assignee', 'string'],
    ['text', 'string'],
  ],
};

export interface CopyIds {
  tenant: string;
  ids: string[];
}
export const copyIdsShape: Shape<CopyIds> = {
  name: 'CopyIds',
  fields: [
    ['tenant', 'string'],
    ['ids', 'string', 'list'],
  ],
};

export interface EraseTasksRequest {
  tenant: string;
  user_id: string;
}
export const eraseTasksRequestShape: Shape<EraseTasksRequest> = {
  name: 'EraseTasksRequest',
  fields: [
    ['tenant', 'string'],
    ['user_id', 'string'],
  ],
};

export interface ErasedTasks {
  tasks: number;
  payloads: number;
}
export const erasedTasksShape: Shape<ErasedTasks> = {
  name: 'ErasedTasks',
  fields: [
    ['tasks', 'uint'],
    ['payloads', 'uint'],
  ],
};

export const Board = {
  /** Lists the tasks on a tenant's boards, newest first. */
  listTasks: operation({
    subject: 'toolplane.internal.v1.board.list_tasks',
    summary: "Lists the tasks on a tenant's boards, newest first.",
    owner: "team-board",
    reach: 'internal',
    nats: {},
    request: listTasksRequestShape,
    reply: taskRecordsShape,
    routes: [
      {"id":"Tasks_list","summary":"Lists the tasks on a tenant's boards, newest first.","method":"GET","path":"/v1/admin/tenants/{tenant}/tasks","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"team","in":"query","field":"team","type":"string"},{"name":"status","in":"query","field":"status","type":"string","description":"A status, or active for all that are neither completed nor cancelled."},{"name":"owner","in":"query","field":"owner","type":"string","description":"An agent's id."},{"name":"query","in":"query","field":"query","type":"string","description":"Words that the task's text must all contain."},{"name":"order","in":"query","field":"order","type":"string","description":"created, the default, or updated: the time by which the newest come first."},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"limit","type":"uint"}],"scrub":["*"]},
    ],
  }),
  /** A task with its comments, its attachments and a page of its history. */
  getTask: operation({
    subject: 'toolplane.internal.v1.board.get_task',
    summary: "A task with its comments, its attachments and a page of its history.",
    owner: "team-board",
    reach: 'internal',
    nats: {},
    request: getTaskRequestShape,
    reply: taskDetailShape,
    routes: [
      {"id":"Tasks_get","summary":"A task with its comments, its attachments and a page of its history.","method":"GET","path":"/v1/admin/tenants/{tenant}/tasks/{id}","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"task_id","type":"string"},{"name":"after_version","in":"query","field":"after_version","type":"uint","description":"The history starts after this version.","max":1000000}],"scrub":["*"]},
    ],
  }),
  /** Acts as the lead: assign, approve, reject, cancel or retry. */
  steerTask: operation({
    subject: 'toolplane.internal.v1.board.steer_task',
    summary: "Acts as the lead: assign, approve, reject, cancel or retry.",
    owner: "team-board",
    reach: 'internal',
    nats: {},
    request: steerTaskRequestShape,
    reply: taskRecordShape,
    routes: [
      {"id":"Tasks_steer","summary":"Acts as the lead: assign, approve, reject, cancel or retry.","method":"POST","path":"/v1/admin/tenants/{tenant}/tasks/{id}/{action}","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"task_id","type":"string"},{"name":"action","in":"path","field":"action","type":"string"},{"name":"assignee","in":"body","field":"assignee","type":"string","description":"For assign."},{"name":"text","in":"body","field":"text","type":"string","description":"The reason, for reject and cancel."}],"scrub":["*"]},
    ],
  }),
  /** Cancels the tasks that a user asked for, and erases that user's text from all tasks. */
  eraseUser: operation({
    subject: 'toolplane.internal.v1.board.erase_user',
    summary: "Cancels the tasks that a user asked for, and erases that user's text from all tasks.",
    owner: "team-board",
    reach: 'internal',
    nats: {},
    request: eraseTasksRequestShape,
    reply: erasedTasksShape,
    routes: [],
  }),
  /** Those of the given copies of files that some task has attached. */
  findCopies: operation({
    subject: 'toolplane.internal.v1.board.find_copies',
    summary: "Those of the given copies of files that some task has attached.",
    owner: "team-board",
    reach: 'internal',
    nats: {},
    request: copyIdsShape,
    reply: copyIdsShape,
    routes: [],
  }),
};
