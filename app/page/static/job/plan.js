// What to sample next, for a budget.
import { remember, withQuery } from "../lib/address.js";
import { get } from "../lib/api.js";
import { announce, h } from "../lib/dom.js";
import { about, capitalised, counted, share } from "../lib/format.js";
import { wordsFor } from "../lib/words.js";
import { downloadButton } from "../parts/actions.js";
import { labelled, select } from "../parts/labelled.js";
import { warnings } from "../parts/notices.js";
import { card, refiller } from "../parts/panel.js";
import { bar, table, unseen } from "../parts/table.js";
import { linkTable } from "./link-table.js";

const SHOWN = 200;
const PARTNERS = 3;

export async function planTab({ job, query, signal }) {
  const words = wordsFor(job.network);
  const units =
    job.network.kind === "undirected"
      ? { target: [words.node, words.nodes], pair: ["pair", "pairs"] }
      : { target: plural(words.target), source: plural(words.source), pair: ["pair", "pairs"] };
  const budget = h("input", { type: "number", min: 1, max: 10_000, required: true, value: query.get("budget") ?? 10 });
  const sample = select(
    Object.entries(units).map(([unit, [, many]]) => [unit, unit === "pair" ? "Single pairs" : `${capitalised(many)}, with all their links`]),
    { value: Object.hasOwn(units, query.get("sample")) ? query.get("sample") : "target" },
  );
  const newOnly = h("input", { type: "checkbox", checked: query.has("new_only") });
  const shown = h("div.stack");
  const refill = refiller(shown, signal);

  async function planned(latest) {
    const unit = sample.value === "pair" ? { unit: "pair" } : { unit: "consumer", side: sample.value };
    const asked = { budget: budget.value, new_only: newOnly.checked, ...unit };
    const [one, many] = units[sample.value];
    const plan = await get(withQuery(`jobs/${job.id}/plan`, asked), latest);
    const size = counted(plan.items.length, one, many);
    const promise = plan.expected_links === null ? `The best ${size}` : `About ${about(plan.expected_links)} links to find from ${size}`;
    if (shown.isConnected) announce(promise);
    const [items, errors] = [plan.items.slice(0, SHOWN), h("div")];
    return [
      h(
        "div.row.apart.outcome",
        h("div", h("h3.headline", promise), h("p.hint", plan.basis)),
        downloadButton(h("button", "Download the plan"), errors, withQuery(`jobs/${job.id}/plan.csv`, asked)),
      ),
      errors,
      warnings(plan.warnings),
      plan.unit === "pair" ? linkTable(job, items, signal) : nodeTable(job, items, one),
      plan.items.length > SHOWN && h("p.quiet", `The first ${SHOWN} are shown. The download has all.`),
    ];
  }

  const update = (event) => {
    event.preventDefault();
    if (!event.currentTarget.reportValidity()) return;
    remember({ budget: budget.value, sample: sample.value, new_only: newOnly.checked });
    refill(planned);
  };
  await refill(planned);
  return card(
    "What to sample next",
    "Say how much fieldwork you can afford, and get the choice from which most new links are expected.",
    h(
      "form.inline",
      { onsubmit: update, onchange: update },
      labelled("How many", budget),
      labelled("What you sample", sample),
      job.network.layers.length > 0 && h("label.tick", newOnly, "Only links never seen before"),
    ),
    shown,
  );
}

const plural = (noun) => [noun, noun === "prey" ? noun : `${noun}s`];

function nodeTable(job, items, noun) {
  const most = items[0]?.expected_links;
  const partners = ({ consumer, likely }) =>
    likely.slice(0, PARTNERS).map(({ source, target, score }, place) => [
      place > 0 && ", ",
      source === consumer ? target : source,
      " ",
      h("span.quiet", `(${share(score)})`),
    ]);
  const linked = ({ consumer }) => h("a", { href: withQuery(`#/jobs/${job.id}/links`, { node: consumer }) }, consumer);
  const columns = [
    { heading: capitalised(noun), style: "name", cell: linked },
    most && { heading: "Links expected", style: "number.wraps", cell: (item) => about(item.expected_links) },
    most && { heading: unseen("As a bar"), style: "drawn.wide-only", cell: (item) => bar(item.expected_links / most) },
    { heading: "Look out for", style: "prose", cell: partners },
  ];
  return table("Sampling plan", columns.filter(Boolean), items);
}
