// Shows the report of a job or a batch. A plain link to it could not carry the key.
import { request } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { onSignOut } from "./lib/key.js";
import { failure } from "./parts/notices.js";

const query = new URLSearchParams(location.search);
const [what, kind] = query.has("batch") ? ["batch", "batches"] : ["job", "jobs"];
const path = `${kind}/${encodeURIComponent(query.get(what))}`;
onSignOut(() => location.reload());
try {
  const reply = await request(`${path}/report.html`);
  const report = new DOMParser().parseFromString(await reply.text(), "text/html");
  report.head.append(document.querySelector("link[rel=icon]"));
  document.documentElement.replaceWith(report.documentElement);
} catch (error) {
  document
    .querySelector("main")
    .replaceChildren(
      h("h1", "The report cannot be shown"),
      failure(error.status === 401 ? new Error(`It needs your key. Open the ${what} and enter it there.`) : error),
      h("p", h("a", { href: `../#/${path}` }, `Open the ${what}`)),
    );
}
