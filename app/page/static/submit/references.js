// Choosing earlier jobs to learn from.
import { withQuery } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { sizeOf } from "../lib/words.js";
import { action } from "../parts/actions.js";
import { folded } from "../parts/panel.js";

const FEWEST_LINKS = 10;

const pageOf = (cursor, signal) => get(withQuery("jobs", { status: "succeeded", limit: 50, cursor }), signal);

/** A follow-up learns from what the `earlier` job did, until the user changes a tick. */
export async function referencesPanel(draft, signal, onChange, earlier) {
  const chosen = () => (draft.typed("references").length ? draft.given("references") : (earlier?.references ?? []));
  let page = await pageOf(null, signal);
  const older = chosen().filter((id) => id !== "none" && !page.items.some((job) => job.id === id));
  const found = older.map((id) => get(`jobs/${id}`, signal).catch((error) => (error.status === 404 ? [] : Promise.reject(error))));
  const jobs = new Map([...page.items, ...(await Promise.all(found)).flat()].map((job) => [job.id, job]));
  const ticked = () => chosen().filter((id) => jobs.has(id));
  const tick = (ids) => draft.set("references", ids.length || !earlier ? ids : ["none"]);
  // One that has since been deleted could not be unticked.
  if (draft.typed("references").length) tick(ticked());

  const [list, errors, count] = [h("div.choices", { role: "group", ariaLabel: "Earlier jobs" }), h("div"), h("span.badge")];
  let kind = earlier?.network.kind;
  const usable = ({ id, network }) =>
    network.links >= FEWEST_LINKS && id !== earlier?.id && (!kind || network.kind === kind);
  const showCount = () => fill(count, ticked().length > 0 && `${ticked().length} chosen`);
  const onchange = () => {
    tick([...list.querySelectorAll(":checked")].map(({ value }) => value));
    showCount();
    onChange();
  };
  const choice = ({ id, name, network }) =>
    h(
      "label.tick",
      h("input", { type: "checkbox", value: id, checked: ticked().includes(id), onchange }),
      h("span", name, " ", h("span.quiet", [...sizeOf(network), network.kind].join(", "))),
    );
  function draw() {
    const offered = [...jobs.values()].filter((job) => usable(job) || ticked().includes(job.id));
    fill(list, offered.length ? offered.map(choice) : h("p", "No job like this one has finished yet. Run a well-sampled network first."));
    showCount();
  }
  const more = action(h("button.small", { hidden: !page.next }, "Show older jobs"), errors, async () => {
    page = await pageOf(page.next, signal);
    const known = list.querySelectorAll("input").length;
    for (const job of page.items) jobs.set(job.id, job);
    draw();
    more.hidden = !page.next;
    list.querySelectorAll("input")[known]?.focus();
  });
  const tickAll = (words, checked) => {
    const onclick = () => {
      const boxes = [...list.querySelectorAll("input")];
      // References must all be of one kind.
      const wanted = kind ?? jobs.get(ticked()[0] ?? boxes[0]?.value)?.network.kind;
      for (const box of boxes) box.checked = checked && jobs.get(box.value).network.kind === wanted;
      onchange();
    };
    return h("button.small", { onclick }, words);
  };
  draw();
  const element = folded(
    ["Learn from other networks ", count],
    h(
      "p.quiet",
      "For a small web, or a species list with no links at all. Traits are matched by their headings, " +
        "so use the same headings and units.",
    ),
    list,
    h("div.row", jobs.size > 1 && [tickAll("Tick all", true), tickAll("Untick all", false)], more),
    errors,
  );
  /** A species list takes the kind of its references, and so rules none out. */
  function offerFor(network) {
    const own = network?.links ? network.kind : undefined;
    if (own === kind) return;
    kind = own;
    draw();
  }
  return { element, offerFor };
}
