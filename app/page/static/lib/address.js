// The page's own addresses: `#/path?query`.

export function currentAddress() {
  const [, path, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash);
  return { path: path || "/", query: new URLSearchParams(query) };
}

export function withQuery(path, values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return query.size ? `${path}?${query}` : path;
}

/** Notes a view's state in the address, so that a reload comes back to it. */
export function remember(values) {
  history.replaceState(null, "", `#${withQuery(currentAddress().path, values)}`);
}
