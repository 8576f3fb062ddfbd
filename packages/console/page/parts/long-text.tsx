import type { VNode } from "preact";
import { count, plainText } from "../format.ts";

/** Laying out megabytes of text would freeze the tab. */
const PREVIEW_CHARS = 20_000;
const DOWNLOAD_MS = 60_000;

interface LongTextProps {
  title: string;
  text: string;
  fileName: string;
  /** What to download, where that is not the text itself. */
  bytes?: Blob;
}

function download(content: BlobPart, fileName: string): void {
  // With any other type, a browser might show it as a page of the console's own origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export function LongText({ title, text, fileName, bytes }: LongTextProps): VNode {
  const isCut = text.length > PREVIEW_CHARS;
  return (
    <section aria-label={title}>
      <div class="heading">
        <h3>{title}</h3>
        {text !== "" && (
          <button type="button" class="quiet" onClick={() => download(bytes ?? text, fileName)}>
            Download
          </button>
        )}
      </div>
      {text === "" ? <p class="faint">None.</p> : <pre>{plainText(text.slice(0, PREVIEW_CHARS))}</pre>}
      {isCut && (
        <p class="faint">
          The first {count(PREVIEW_CHARS)} of {count(text.length)} characters.
        </p>
      )}
    </section>
  );
}
