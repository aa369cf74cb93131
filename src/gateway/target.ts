export function parsePath(text: string): { path: string; query: URLSearchParams } {
  const [path = '', ...query] = text.split('?');
  return { path, query: new URLSearchParams(query.join('?')) };
}
