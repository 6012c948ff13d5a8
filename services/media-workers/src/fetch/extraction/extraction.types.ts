import { Fault } from '#contracts';

export interface Job {
  /** A private copy of the file. Text beyond `headLength` is written beside it, to `restPath`. */
  path: string;
  restPath: string;
  size: number;
  /** By its content. */
  mimeType: string;
  /** The header's value, which may be empty or wrong. */
  contentType: string;
  /** Only for what came from the web, which is untrusted. */
  url?: string;
  mode: 'markdown' | 'text';
  fullPage?: boolean;
  pages?: string;
  pagesMax: number;
  offset: number;
  headLength: number;
  bytesMax: number;
  timeoutMs: number;
}

/** What a converter has found out, beside the text. */
export interface Conversion {
  format: 'article' | 'page' | 'json' | 'text' | 'pdf' | 'docx' | 'xlsx' | 'pptx';
  title: string;
  /** What is missing, and how to get it. They hold none of the file's own words. */
  notes: string[];
  /** Pages, sheets or slides. */
  pageCount?: number;
  /** Characters that are only the headings of pages. */
  headingsLength: number;
  /** Whether the text stops short of what was asked for. */
  isCut: boolean;
  /** Whether there is text that could not be made out. */
  lacksText?: boolean;
  /** Whether it holds comments, headers or the like, which pdftotext and pandoc get wrong. */
  hasAsides?: boolean;
}

export interface Extracted extends Conversion {
  head: string;
  /** Of the head and the rest together. */
  length: number;
  sha256: string;
}

export const unreadableType = (mimeType: string): Fault =>
  new Fault(
    'tool_failed',
    `It is ${mimeType}. Text comes only from HTML, JSON, text, PDF, DOCX, XLSX and PPTX.`,
  );
