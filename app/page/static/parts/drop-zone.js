// Takes files by dropping or by the file dialog.
import { fill, h } from "../lib/dom.js";
import { failure } from "./notices.js";

export function dropZone({ invitation, hint, onFiles }, ...buttons) {
  const errors = h("div");
  const take = async (files) => {
    fill(errors);
    await Promise.all([...files].map(copied)).then(onFiles, (error) => fill(errors, failure(error)));
  };
  const input = h("input", { type: "file", multiple: true, hidden: true });
  input.addEventListener("change", async () => {
    await take(input.files);
    input.value = "";
  });
  const zone = h(
    "div.drop-zone",
    h("p.invitation", invitation),
    h("p.quiet", hint),
    h("div.row", h("button", { type: "button", onclick: () => input.click() }, "Choose files"), buttons),
    input,
    errors,
  );
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    take(event.dataTransfer.files);
  });
  return zone;
}

/** What is submitted must be what was read back, even if the file is saved again in between. */
async function copied(file) {
  try {
    return new File([await file.arrayBuffer()], file.name);
  } catch {
    throw new Error(`“${file.name}” cannot be opened. If it is a folder, drop the files inside it.`);
  }
}
