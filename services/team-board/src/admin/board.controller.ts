import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Board,
  type CopyIds,
  type ErasedTasks,
  type EraseTasksRequest,
  type GetTaskRequest,
  type ListTasksRequest,
  type SteerTaskRequest,
  type TaskDetail,
  type TaskRecord,
  type TaskRecords,
} from '#contracts';
import { BoardAdmin } from './board-admin.ts';

@Controller()
export class BoardController {
  constructor(private readonly admin: BoardAdmin) {}

  @Handles(Board.listTasks)
  list(request: ListTasksRequest): Promise<TaskRecords> {
    return this.admin.list(request);
  }

  @Handles(Board.getTask)
  get(request: GetTaskRequest): Promise<TaskDetail> {
    return this.admin.get(request);
  }

  @Handles(Board.steerTask)
  steer(request: SteerTaskRequest): Promise<TaskRecord> {
    return this.admin.steer(request);
  }

  @Handles(Board.findCopies)
  findCopies(request: CopyIds): Promise<CopyIds> {
    return this.admin.findCopies(request);
  }

  @Handles(Board.eraseUser)
  erase(request: EraseTasksRequest): Promise<ErasedTasks> {
    return this.admin.erase(request);
  }
}
