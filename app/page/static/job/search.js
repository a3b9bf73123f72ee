// Finds a node from any part of its name.
import { get } from "../lib/api.js";
import { announce, h } from "../lib/dom.js";
import { counted, whole } from "../lib/format.js";
import { wordsFor } from "../lib/words.js";
import { labelled } from "../parts/labelled.js";
import { refiller } from "../parts/panel.js";

const SHOWN = 8;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

/** Calls `onChoose` with a name, or with null when the box is emptied. */
export function nodeSearch(job, chosen, signal, onChoose) {
  const words = wordsFor(job.network);
  const input = h("input", {
    type: "search",
    value: chosen ?? "",
    autocomplete: "off",
    placeholder: "Any part of a name",
  });
  const offered = h("div.chips", { role: "group", ariaLabel: "Matching names" });
  const refill = refiller(offered, signal);
  let loading = null;

  async function matches() {
    loading ??= get(`jobs/${job.id}/nodes`, signal).then(({ items }) =>
      items.map((name) => [name, plain(name)]),
    );
    const names = await loading.catch((error) => {
      loading = null;
      throw error;
    });
    const parts = plain(input.value).split(/\s+/);
    return names.filter(([, text]) => parts.every((part) => text.includes(part))).map(([name]) => name);
  }

  function choose(name) {
    input.value = name ?? "";
    input.focus();
    refill(async () => null);
    onChoose(name);
  }

  function offer(found) {
    const none = `No ${words.node} has “${input.value}” in its name.`;
    announce(found.length ? counted(found.length, "matching name") : none);
    return [
      !found.length && h("p.quiet", none),
      found
        .slice(0, SHOWN)
        .map((name) => h("button.chip", { type: "button", onclick: () => choose(name) }, name)),
      found.length > SHOWN && h("span.quiet", `and ${whole(found.length - SHOWN)} more`),
    ];
  }

  input.addEventListener("input", () =>
    input.value ? refill(async () => offer(await matches())) : choose(null),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    if (!input.value) return;
    refill(async (latest) => {
      const found = await matches();
      const meant = found.length === 1 ? found[0] : found.find((name) => name === input.value.trim());
      return meant && !latest.aborted ? choose(meant) : offer(found);
    });
  };
  return h("form.search", { role: "search", onsubmit }, labelled(`Search by ${words.node}`, input), offered);
}
