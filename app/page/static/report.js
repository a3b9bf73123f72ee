// Shows a job's report. A plain link to it could not carry the key.
import { request } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { failure } from "./parts/notices.js";

const id = encodeURIComponent(new URLSearchParams(location.search).get("job"));
try {
  const reply = await request(`jobs/${id}/report.html`);
  const report = new DOMParser().parseFromString(await reply.text(), "text/html");
  report.head.append(document.querySelector("link[rel=icon]"));
  document.documentElement.replaceWith(report.documentElement);
} catch (error) {
  document
    .querySelector("main")
    .replaceChildren(
      h("h1", "The report cannot be shown"),
      failure(
        error.status === 401 ? new Error("It needs your key. Open the job and enter it there.") : error,
      ),
      h("p", h("a", { href: `../#/jobs/${id}` }, "Open the job")),
    );
}
