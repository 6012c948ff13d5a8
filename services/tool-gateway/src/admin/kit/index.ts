export { Acting, Holder } from './admin.guard.ts';
export { component, objectOf } from './components.ts';
export { AdminController, Admits, Replies } from './route.decorator.ts';
export { PageQuery } from './page.dto.ts';
export { PolicyClient } from './policy-client.ts';
