// Choosing earlier jobs to learn from.
import { get } from "../lib/api.js";
import { withQuery } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { sizeOf } from "../lib/words.js";
import { action } from "../parts/actions.js";
import { folded } from "../parts/panel.js";

const pageOf = (cursor, signal) => get(withQuery("jobs", { status: "succeeded", limit: 50, cursor }), signal);

export async function referencesPanel(draft, signal, onChange) {
  let page = await pageOf(null, signal);
  const jobs = [...page.items];
  // One that was chosen earlier may since have been deleted, and could then not be unticked.
  draft.values.references = draft.given("references").filter((id) => jobs.some((job) => job.id === id));
  const [list, errors, count] = [
    h("div.choices", { role: "group", ariaLabel: "Earlier jobs" }),
    h("div"),
    h("span.badge"),
  ];
  const showCount = () =>
    fill(count, draft.given("references").length > 0 && `${draft.given("references").length} chosen`);
  const onchange = () => {
    draft.values.references = [...list.querySelectorAll(":checked")].map(({ value }) => value);
    showCount();
    onChange();
  };
  const choice = ({ id, name, network }) =>
    h(
      "label.tick",
      h("input", { type: "checkbox", value: id, checked: draft.given("references").includes(id), onchange }),
      h("span", name, " ", h("span.quiet", sizeOf(network).join(", "))),
    );
  const older = action(h("button.small", { hidden: !page.next }, "Show older jobs"), errors, async () => {
    page = await pageOf(page.next, signal);
    const known = jobs.length;
    jobs.push(...page.items);
    redraw();
    older.hidden = !page.next;
    list.querySelectorAll("input")[known]?.focus();
  });
  const tickAll = (words, checked) => {
    const onclick = () => {
      for (const box of list.querySelectorAll("input")) box.checked = checked;
      onchange();
    };
    return h("button.small", { onclick }, words);
  };
  function redraw() {
    fill(
      list,
      jobs.length ? jobs.map(choice) : h("p", "No job has finished yet. Run a well-sampled network first."),
    );
    showCount();
  }
  redraw();
  const element = folded(
    ["Learn from other networks ", count],
    h(
      "p.quiet",
      "For a small web, or a species list with no links at all. Traits are matched by their headings, " +
        "so use the same headings and units.",
    ),
    list,
    h("div.row", jobs.length > 1 && [tickAll("Tick all", true), tickAll("Untick all", false)], older),
    errors,
  );
  return { element, redraw };
}
