// Buttons that call the service.
import { download, request } from "../lib/api.js";
import { announce, fill, h, newId } from "../lib/dom.js";
import { failure } from "./notices.js";

/** Runs `work` once at a time and shows its error in `errors`. `disabled` would lose the focus. */
export function action(button, errors, work) {
  button.type = "button";
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = true;
    fill(errors);
    try {
      await work();
    } catch (error) {
      fill(errors, failure(error));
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

function deleteButton({ name, path, loses, errors, then }) {
  return action(h("button.plain.danger", { ariaLabel: `Delete ${name}` }, "Delete"), errors, async () => {
    if (!(await confirmed(`Delete “${name}”?`, `${loses} This cannot be undone.`))) return;
    await request(path, { method: "DELETE" });
    announce(`Deleted ${name}`);
    await then();
  });
}

export function deleteJobButton(job, errors, then) {
  const loses = "Its files and results are removed from the service.";
  return deleteButton({ name: job.name, path: `jobs/${job.id}`, loses, errors, then });
}

export function deleteBatchButton(batch, errors, then) {
  const loses = "All its jobs and their results are removed from the service.";
  return deleteButton({ name: batch.name, path: `batches/${batch.id}`, loses, errors, then });
}

function confirmed(question, consequence) {
  const heading = h("h2", { id: newId() }, question);
  const answer = (value) => ({ onclick: () => dialog.close(value) });
  const dialog = h(
    "dialog.card.stack",
    heading,
    h("p", consequence),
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
