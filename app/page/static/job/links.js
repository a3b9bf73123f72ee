// The ranking, a page at a time.
import { remember, withQuery } from "../lib/address.js";
import { get } from "../lib/api.js";
import { announce, h } from "../lib/dom.js";
import { counted, percent, whole } from "../lib/format.js";
import { isForecast } from "../lib/words.js";
import { card, refiller } from "../parts/panel.js";
import { linkTable } from "./link-table.js";
import { nodeSearch } from "./search.js";
import { verdict } from "./verdict.js";
import { anyPair } from "./why.js";

const PAGE = 20;

export async function linksTab({ job, query, signal }) {
  const ranking = h("div.stack");
  const refill = refiller(ranking, signal);

  async function page(node, offset, latest) {
    const { total, items } = await get(
      withQuery(`jobs/${job.id}/links`, { node, offset, limit: PAGE }),
      latest,
    );
    if (!total) return h("p.notice", { role: "status" }, `No ranked pair has ${node} in it.`);
    if (!items.length) return page(node, 0, latest);
    const place = `${whole(offset + 1)}–${whole(offset + items.length)} of ${counted(total, "pair")}${node ? ` with ${node}` : ""}`;
    if (ranking.isConnected) announce(place);
    const step = (id, words, to) =>
      to > -PAGE &&
      to < total &&
      h("button.small", { id, onclick: () => show(node, Math.max(to, 0)) }, words);
    return [
      linkTable(job, items, signal),
      h(
        "div.row.apart",
        h("p.quiet", place),
        h("div.row", step("previous", "Previous", offset - PAGE), step("next", "Next", offset + PAGE)),
      ),
    ];
  }

  function show(node, offset = 0) {
    remember({ node, offset });
    return refill((latest) => page(node, offset, latest));
  }

  const node = query.get("node");
  const offset = Math.max(0, Number.parseInt(query.get("offset")) || 0);
  const [evaluation] = await Promise.all([
    get(`jobs/${job.id}/evaluation`, signal),
    refill((latest) => page(node, offset, latest)),
  ]);
  return [
    verdict(job, evaluation),
    card(
      heading(job),
      meaningOfScores(job),
      nodeSearch(job, node, signal, show),
      ranking,
      h("div.folds", anyPair(job, signal)),
    ),
  ];
}

function heading(job) {
  const last = job.network.layers.at(-1);
  if (!last) return "The likeliest missing links";
  return isForecast(job)
    ? `The likeliest links after layer ${last.label}`
    : `The likeliest links missed in layer ${last.label}`;
}

function meaningOfScores(job) {
  if (job.result.meaning === "vote")
    return "A score is the random forest’s vote. It orders the pairs, and is not a probability.";
  if (isForecast(job)) return "A score estimates the chance that the pair is linked in the next layer.";
  if (job.result.meaning === "link")
    return "A score estimates the chance that the link is real, judging by the networks learned from.";
  const missing = percent(job.result.missing_fraction ?? job.options.missing_fraction);
  const find = job.result.completeness ? " The chance of a find is for as much sampling again." : "";
  return `A score estimates the chance that the link is real, if ${missing} of all real links went unobserved.${find}`;
}
