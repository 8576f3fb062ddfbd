export async function diagnose(): Promise<never[]> {
  return [];
}
