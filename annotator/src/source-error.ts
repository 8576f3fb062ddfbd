import { FwError } from "@fireworks/core";

const LINES_BEFORE = 2;
const FRAME_WIDTH = 120;

export interface SourceFault {
  file: string;
  /** Counted from 1. */
  line: number;
  /** Counted from 0. */
  column?: number | undefined;
  message: string;
}

export function sourceError({ file, line, column, message }: SourceFault, source = ""): FwError {
  const place = column === undefined ? `${file}:${line}` : `${file}:${line}:${column + 1}`;
  return new FwError("BAD_SOURCE", [`${place}: ${message}`, ...codeFrame(source, line, column)].join("\n"));
}

function codeFrame(source: string, line: number, column: number | undefined): string[] {
  const first = Math.max(1, line - LINES_BEFORE);
  // A minified line is shown only around the fault.
  const left = Math.max(0, (column ?? 0) - FRAME_WIDTH + 20);
  const width = String(line).length;
  const frame = source
    .split(/\r\n|[\n\r]/)
    .slice(first - 1, line)
    .map((text, index) => {
      const shown = text.slice(left, left + FRAME_WIDTH).replace(/\p{Cc}/gu, " ");
      const number = first + index;
      const marker = number === line ? ">" : " ";
      return `${marker} ${String(number).padStart(width)} | ${shown}`.trimEnd();
    });
  return column === undefined ? frame : [...frame, `  ${" ".repeat(width)} | ${" ".repeat(column - left)}^`];
}
