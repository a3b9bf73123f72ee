// The read-back of a draft, with ways to correct it.
import { post } from "../lib/api.js";
import { announce, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { afterClick } from "../lib/pointer.js";
import { readback } from "../parts/readback.js";

/** Reads the draft, and tells the files panel what each column turned out to be. */
export async function inspected(files, defaults, signal) {
  const network = await post("inspect", files.draft.asForm(defaults), signal).catch((error) => {
    if (!signal.aborted) files.show(null);
    throw error;
  });
  await afterClick();
  if (!signal.aborted) files.show(network);
  return network;
}

export function check(network, settings) {
  announce(`${network.summary} ${counted(network.warnings.length, "warning")}.`);
  return [readback(network, settings), network.kind !== "undirected" && network.links > 0 && direction(network, settings)];
}

function direction({ direction: known, description }, settings) {
  const turned = settings.draft.given("reverse")[0] === "true";
  const stated = ["header_row", "source_column", "target_column", "rows"].filter((field) => field in description);
  const confirm = () => settings.apply(Object.fromEntries(stated.map((field) => [field, description[field]])));
  const turn = () => settings.apply({ reverse: turned ? [] : "true" });
  return h(
    turned ? "div.notice.warning.row" : "div.row",
    turned ? "You have turned the links round from the way that the file has them." : "Do the links run the right way?",
    known === "assumed" && stated.length > 0 && h("button.small", { onclick: confirm }, "Yes, they do"),
    h("button.small", { id: "reverse", onclick: turn }, turned ? "Turn them back" : "Reverse the links"),
  );
}
