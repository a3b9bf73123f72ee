// Why a pair ranks where it does.
import { withQuery } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, share, signed, whole } from "../lib/format.js";
import { familyInWords, wordsFor } from "../lib/words.js";
import { labelled } from "../parts/labelled.js";
import { folded, refiller } from "../parts/panel.js";
import { bar } from "../parts/table.js";

export async function reason(job, { source, target }, signal) {
  const why = await get(withQuery(`jobs/${job.id}/explain`, { source, target }), signal);
  const parts = why.contributions.toSorted((one, other) => other.value - one.value);
  // Zero lies where it leaves room for the largest push each way.
  const low = Math.min(0, ...parts.map(({ value }) => value));
  const span = Math.max(0, ...parts.map(({ value }) => value)) - low || 1;
  const zero = -low / span;
  const push = ({ family, value }) =>
    h(
      "li",
      h("span", familyInWords(family)),
      bar(zero + value / span, { from: zero, mark: zero }),
      h("span.number", signed(value)),
    );
  const unit =
    job.result.meaning === "vote"
      ? "In votes of the forest"
      : "In the model’s log-odds, before scaling to a score";
  return h(
    "div.reason",
    h(
      "div",
      h("h3", "The evidence"),
      h(
        "p",
        `${why.source} ${wordsFor(job.network).verb} ${why.target}: rank ${whole(why.rank)}, score ${share(why.score)}.`,
      ),
      h(
        "ul.bullets",
        why.evidence.map((sentence) => h("li", sentence)),
      ),
    ),
    h(
      "div",
      h("h3", "What raised or lowered the score"),
      h("ul.bars", parts.map(push)),
      h("p.hint", `${unit}. Together they move this pair from ${signed(why.base)} to ${signed(why.logit)}.`),
    ),
  );
}

export function anyPair(job, signal) {
  const words = wordsFor(job.network);
  const [source, target] = [h("input", { required: true }), h("input", { required: true })];
  const answer = h("div", { ariaLive: "polite" });
  const refill = refiller(answer, signal);
  const onsubmit = (event) => {
    event.preventDefault();
    refill((latest) => reason(job, { source: source.value.trim(), target: target.value.trim() }, latest));
  };
  return folded(
    "Ask about any pair",
    h(
      "form.inline",
      { onsubmit },
      labelled(capitalised(words.source), source),
      labelled(capitalised(words.target), target),
      h("button", "Explain"),
    ),
    answer,
  );
}
