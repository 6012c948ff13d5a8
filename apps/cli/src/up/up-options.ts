export interface UpOptions {
  data: string;
  config?: string;
  sandbox?: string;
  httpPort?: number;
  natsPort?: number;
  natsUrl?: string;
  databaseUrl?: string;
  sample?: boolean;
}
