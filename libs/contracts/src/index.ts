export * from './attachment.ts';
export * from './decode.ts';
export * from './generated/index.ts';
export * from './result.ts';
export * from './shape.ts';
export * from './tool-spec.ts';
export * from './version.ts';
export * from './manifest.ts';
