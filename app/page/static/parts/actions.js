// Buttons that call the service.
import { withQuery } from "../lib/address.js";
import { download, get, request } from "../lib/api.js";
import { announce, fill, h, newId } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { failure } from "./notices.js";

/** Runs `work` once at a time and shows its error in `errors`. `disabled` would lose the focus. */
export function action(button, errors, work, settings) {
  button.type = "button";
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = true;
    fill(errors);
    try {
      await work();
    } catch (error) {
      fill(errors, failure(error, settings));
    }
    button.ariaDisabled = null;
  });
  return button;
}

/** `path` may be a function, if it changes while the button is shown. */
export function downloadButton(button, errors, path) {
  return action(button, errors, async () =>
    announce(`Downloaded ${await download(typeof path === "function" ? path() : path)}`),
  );
}

/** The new tab gets this tab's key through `opener`. */
export function reportLink(of) {
  return h("a.button", { href: withQuery("page/report.html", of), target: "_blank", rel: "opener" }, "Open the report");
}

function deleteButton({ id, name }, kind, loses, errors, then) {
  return action(h("button.plain.danger", { ariaLabel: `Delete ${name}` }, "Delete"), errors, async () => {
    if (!(await confirmed(`Delete “${name}”?`, `${loses} This cannot be undone.`, await learners(id)))) return;
    // Another tab may have deleted it already.
    await request(`${kind}/${id}`, { method: "DELETE" }).catch((error) => error.status === 404 || Promise.reject(error));
    announce(`Deleted ${name}`);
    await then();
  });
}

export function deleteJobButton(job, errors, then) {
  const loses = "Its files and results are removed from the service.";
  return deleteButton(job, "jobs", loses, errors, then);
}

export function deleteBatchButton(batch, errors, then) {
  const loses = "All its jobs and their results are removed from the service.";
  return deleteButton(batch, "batches", loses, errors, then);
}

async function learners(id) {
  const { items, next } = await get(withQuery("jobs", { learnt_from: id, limit: 5 }));
  const names = items.map(({ name }) => `“${name}”`).join(", ");
  return (
    items.length > 0 &&
    `${next ? "More than " : ""}${counted(items.length, "job")} learned from it: ${names}. ` +
      "Their results stay, but their follow-ups will have to do without it."
  );
}

function confirmed(question, consequence, caution) {
  const heading = h("h2", { id: newId() }, question);
  const answer = (value) => ({ onclick: () => dialog.close(value) });
  const dialog = h(
    "dialog.card.stack",
    heading,
    h("p", consequence),
    caution && h("p.notice.warning", caution),
    h("div.row", h("button", answer("keep"), "Keep it"), h("button.destructive", answer("delete"), "Delete")),
  );
  dialog.setAttribute("aria-labelledby", heading.id);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "delete");
    });
  });
}
