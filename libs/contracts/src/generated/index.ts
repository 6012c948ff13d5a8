export * from './public-tools.ts';
