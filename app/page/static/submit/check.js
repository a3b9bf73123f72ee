// The read-back of the draft, with ways to correct it.
import { post } from "../lib/api.js";
import { announce, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { readback } from "../parts/readback.js";
import { scrolling, table } from "../parts/table.js";

const SHOWN_COLUMNS = 60;

/** Why the draft cannot be sent yet, if it cannot. */
export function obstacle(draft) {
  const speciesList = draft.filesFor("traits").length && draft.given("references").length;
  if (draft.linkFiles.length || speciesList) return draft.clash;
  return (
    "No file is marked as links. If you have only a species list, mark it as traits and choose earlier " +
    "jobs under “Learn from other networks”."
  );
}

export async function check(draft, settings, signal) {
  if (obstacle(draft)) return h("p.notice", { role: "status" }, obstacle(draft));
  const network = await post("inspect", draft.asForm(), signal);
  announce(`${network.summary} ${counted(network.warnings.length, "warning")}.`);
  const turn = () => settings.apply({ reverse: draft.given("reverse")[0] === "true" ? "" : "true" });
  return [
    readback(network, ({ message }) => settings.shortcuts(message)),
    network.kind !== "undirected" &&
      network.links > 0 &&
      h(
        "p.row",
        "Do the links run the wrong way?",
        h("button.small", { id: "reverse", onclick: turn }, "Reverse the links"),
      ),
  ];
}

/** The top of the links file under its columns' numbers. */
export function preview(draft) {
  const [{ file, rows } = { rows: [] }] = draft.linkFiles;
  if (!rows.length) return null;
  const columns = rows[0]
    .slice(0, SHOWN_COLUMNS)
    .map((_, place) => ({ heading: `Column ${place + 1}`, cell: (row) => row[place] }));
  return h("div.preview", scrolling(table(`The first rows of ${file.name}`, columns, rows)));
}
