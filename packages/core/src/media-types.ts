export const FORM = "application/x-www-form-urlencoded";

/** The Content-Type without its parameters; "" if there is none. */
export function mediaTypeOf(contentType: string | undefined): string {
  return (contentType?.split(";", 1)[0] ?? "").trim().toLowerCase();
}

export const isJsonType = (type: string): boolean => type === "application/json" || type.endsWith("+json");

export function isTextType(type: string): boolean {
  return type.startsWith("text/") || /[/+-](?:json|ndjson|xml|yaml|javascript|graphql)$/.test(type);
}
