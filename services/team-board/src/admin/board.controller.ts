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
import { BoardOffice } from './board-office.ts';

@Controller()
export class BoardController {
  constructor(private readonly office: BoardOffice) {}

  @Handles(Board.listTasks)
  list(request: ListTasksRequest): Promise<TaskRecords> {
    return this.office.list(request);
  }

  @Handles(Board.getTask)
  get(request: GetTaskRequest): Promise<TaskDetail> {
    return this.office.get(request);
  }

  @Handles(Board.steerTask)
  steer(request: SteerTaskRequest): Promise<TaskRecord> {
    return this.office.steer(request);
  }

  @Handles(Board.findCopies)
  findCopies(request: CopyIds): Promise<CopyIds> {
    return this.office.findCopies(request);
  }

  @Handles(Board.eraseUser)
  erase(request: EraseTasksRequest): Promise<ErasedTasks> {
    return this.office.erase(request);
  }
}
