// The files of the draft: adding them, and saying what each holds.
import { announce, fill, h, newId } from "../lib/dom.js";
import { counted, fileSize } from "../lib/format.js";
import { action } from "../parts/actions.js";
import { dropZone } from "../parts/drop-zone.js";
import { select } from "../parts/labelled.js";
import { firstRows } from "./peek.js";
import { guessRoles } from "./roles.js";

const byName = (one, other) => one.name.localeCompare(other.name, "en", { numeric: true });

/** `roles` are what a file may hold, and `example`, if given, fetches the synthetic files. */
export function filesPanel(draft, { invitation, hint, roles, example }, onChange) {
  const list = h("div.stack");
  const errors = h("div");

  function changed() {
    const focused = list.contains(document.activeElement) && document.activeElement.id;
    draw();
    if (focused !== false) (document.getElementById(focused) ?? zone.querySelector("button")).focus();
    onChange();
  }

  async function add(files, synthetic = false) {
    const entries = await Promise.all(
      files.sort(byName).map(async (file) => ({ file, synthetic, id: newId(), rows: await firstRows(file) })),
    );
    // The example and real files never mix.
    if (synthetic || draft.synthetic) draft.reset();
    const earlier = [...draft.files];
    for (const entry of entries) {
      // A file that comes again under its name has been corrected.
      const old = earlier.find(({ file }) => file.name === entry.file.name);
      if (old) Object.assign(old, entry);
      else draft.files.push(entry);
    }
    guessRoles(draft.files);
    announce(`Added ${counted(files.length, "file")}.`);
    changed();
  }

  function draw() {
    zone.classList.toggle("compact", draft.files.length > 0);
    // Loading the example would throw away the user's own files.
    loadExample.hidden = !example || (draft.files.length > 0 && !draft.synthetic);
    fill(
      list,
      draft.files.length > 0 &&
        h(
          "ul.files",
          { ariaLabel: "Files" },
          draft.files.map((entry) => row(draft, entry, roles, changed)),
        ),
      draft.filesFor("layers").length > 0 && h("p.hint", "Layers are taken in this order, oldest first."),
      draft.synthetic &&
        h(
          "p.notice",
          "The example is synthetic: linkcast made up this lake’s species, links and traits. It is not field data.",
        ),
    );
  }

  const loadExample = action(h("button", "Load the example"), errors, async () => add(await example(), true));
  const zone = dropZone({ invitation, hint, onFiles: add }, loadExample);
  draw();
  return [zone, errors, list];
}

function row(draft, entry, roles, changed) {
  const { file, id } = entry;
  const layers = draft.filesFor("layers");
  const place = layers.indexOf(entry);
  const setRole = (event) => {
    entry.role = event.target.value;
    changed();
  };
  const moveUp = () => {
    const [here, above] = [entry, layers[place - 1]].map((each) => draft.files.indexOf(each));
    [draft.files[here], draft.files[above]] = [draft.files[above], entry];
    announce(`${file.name} is now layer ${place}.`);
    changed();
  };
  const remove = () => {
    draft.files.splice(draft.files.indexOf(entry), 1);
    if (entry.role !== "traits") delete draft.values.reverse;
    if (!draft.files.length) draft.reset();
    announce(`Removed ${file.name}.`);
    changed();
  };
  return h(
    "li",
    h(
      "span.file-name",
      file.name,
      " ",
      h("span.quiet", place < 0 ? fileSize(file.size) : `layer ${place + 1}`),
    ),
    place > 0 &&
      h("button.plain", { id: `${id}-up`, ariaLabel: `Move up ${file.name}`, onclick: moveUp }, "Move up"),
    select(roles, { id, value: entry.role, ariaLabel: `What ${file.name} holds`, onchange: setRole }),
    h("button.plain", { ariaLabel: `Remove ${file.name}`, onclick: remove }, "Remove"),
  );
}
