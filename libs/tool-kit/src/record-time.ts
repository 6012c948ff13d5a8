/** When a call was first recorded, on the plane's clock. Its record id is a version 7 UUID. */
export const timeOfRecord = (recordId: string): number =>
  Number.parseInt(recordId.slice(0, 8) + recordId.slice(9, 13), 16);
