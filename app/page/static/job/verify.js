// Holding the ranking against a new season, and carrying that season into the next job.
import { post } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { action } from "../parts/actions.js";
import { failure } from "../parts/notices.js";
import { card, refiller } from "../parts/panel.js";
import { readback } from "../parts/readback.js";
import { Draft } from "../submit/draft.js";
import { COLUMNS, FORMAT, PARTS, TIME } from "../submit/fields.js";
import { filesPanel } from "../submit/files.js";
import { ROLES } from "../submit/roles.js";
import { Settings } from "../submit/settings.js";
import { verification } from "./verification.js";

const NAME_LENGTH = 200;
const FIELDS = [
  "layout",
  "source_column",
  "target_column",
  "rows",
  "name_columns",
  "reverse",
  "weight_column",
  "sample_column",
  "zeros",
  "time_column",
  "date_order",
  "where",
  "ignore",
  "keep",
  "missing",
  "sheet",
  "separator",
  "header_row",
  "first_row",
  "last_row",
  "encoding",
];
const FOR_THE_NEXT_JOB = ["traits", "similarity", "tree", "pair_traits"];
const FILES = {
  invitation: "Drop what you observed since",
  hint: "Later records or the filled-in plan, the effort spent, pairs ruled out (absences), and traits of new species.",
  roles: ROLES.filter(([role]) => ["edges", "absences", "effort", "layers", ...FOR_THE_NEXT_JOB].includes(role)),
};

export function verifyTab({ job, signal }) {
  const draft = new Draft();
  const [outcome, next, errors] = [h("div.stack"), h("div.stack"), h("div")];
  const settings = new Settings(draft, update);
  const [showOutcome, showNext] = [outcome, next].map((element) =>
    refiller(element, signal, (error) => failure(error, settings.remedies(error))),
  );
  const name = `${[...job.name.replace(/, updated$/, "")].slice(0, NAME_LENGTH - 10).join("")}, updated`;
  const followUp = () => draft.asForm({ after: job.id, name });

  async function verified(latest) {
    if (draft.clash) throw new Error(draft.clash);
    if (!draft.filesFor("edges", "layers", "absences", "effort").length) {
      return h("p.notice", "Add links or absences to test the ranking against.");
    }
    const form = draft.asForm();
    for (const table of FOR_THE_NEXT_JOB) form.delete(table);
    const result = await post(`jobs/${job.id}/verify`, form, latest);
    announce(result.summary);
    return verification(job, result);
  }

  function update() {
    later.hidden = !draft.files.length;
    fill(errors);
    if (later.hidden) return;
    showOutcome(verified);
    showNext(async (latest) => !draft.clash && readback(await post("inspect", followUp(), latest)));
  }

  async function start() {
    location.hash = `#/jobs/${(await post("jobs", followUp())).id}`;
  }

  const known = { ...COLUMNS, ...TIME, ...PARTS, ...FORMAT };
  const fields = Object.fromEntries(FIELDS.map((field) => [field, known[field]]));
  const later = h(
    "div.stack",
    { hidden: true },
    card(
      "How the ranking did",
      null,
      outcome,
      h("div.folds", settings.fold("How to read these files", fields)),
    ),
    card(
      "Rank again with what you now know",
      "A new job gets this job’s network and settings, plus the files above. This job stays as it is.",
      next,
      errors,
      h("div", action(h("button.primary", "Start the follow-up job"), errors, start)),
    ),
  );
  const files = filesPanel(draft, FILES, () => {
    settings.redraw();
    update();
  });
  return [
    card(
      "Back from the field?",
      "See how this ranking did against what you found. Nothing is stored by this check.",
      files,
    ),
    later,
  ];
}
