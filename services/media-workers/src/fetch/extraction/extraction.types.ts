export interface Download {
  bytes: Uint8Array;
  /** The header's value, which may be empty or wrong. */
  contentType: string;
  url: string;
  mode: 'markdown' | 'text';
}

export interface Extracted {
  format: 'article' | 'page' | 'json' | 'text' | 'pdf';
  title: string;
  text: string;
}
