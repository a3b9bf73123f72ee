// From files to a job, in three steps.
import { post, request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action } from "../parts/actions.js";
import { failure } from "../parts/notices.js";
import { card, refiller } from "../parts/panel.js";
import { check, obstacle, preview } from "./check.js";
import { newJob as draft } from "./draft.js";
import { COLUMNS, FORMAT, METHOD, NAME, PARTS, SAMPLING, TIME } from "./fields.js";
import { filesPanel } from "./files.js";
import { referencesPanel } from "./references.js";
import { ROLES } from "./roles.js";
import { Settings } from "./settings.js";

const exampleFile = async (name) => new File([await (await request(`example/${name}`)).blob()], name);

const FILES = {
  invitation: "Drop your files here",
  hint: "A list or matrix of links, and a table of traits if you have one. CSV, Excel, GraphML, Pajek and more.",
  roles: ROLES,
  example: () => Promise.all(["links.csv", "species.csv"].map(exampleFile)),
};

export async function submitView({ signal }) {
  const [understood, firstRows, errors] = [h("div.stack.readback"), h("div"), h("div")];
  const settings = new Settings(draft, (field) => field in NAME || inspect());
  const refill = refiller(understood, signal, (error) => failure(error, settings.remedies(error)));
  const references = await referencesPanel(draft, signal, inspect);

  function inspect() {
    fill(errors);
    if (!understood.hasChildNodes()) fill(understood, h("p.waiting", "Reading the files…"));
    refill((latest) => check(draft, settings, latest));
  }

  function filesChanged() {
    later.hidden = !draft.files.length;
    introduction.hidden = !later.hidden;
    settings.redraw();
    references.redraw();
    fill(firstRows, preview(draft));
    if (later.hidden) fill(understood);
    else inspect();
  }

  async function submit() {
    if (obstacle(draft)) throw new Error(obstacle(draft));
    const accepted = await post(
      "jobs",
      draft.asForm(draft.synthetic ? { name: "Example lake (synthetic)" } : {}),
    );
    draft.reset();
    location.hash = `#/${accepted.jobs ? "batches" : "jobs"}/${accepted.id}`;
  }

  const later = h(
    "div.stack.steps",
    card(
      "Check what was understood",
      "Nothing is stored until you start the job.",
      understood,
      h(
        "div.folds",
        settings.fold("Columns, direction and kind", COLUMNS, firstRows),
        settings.fold("Time", TIME),
        settings.fold("Several networks, or part of a file", PARTS),
        references.element,
        settings.fold("Sheets and file format", FORMAT),
      ),
    ),
    card(
      "Start the job",
      "It keeps running if you close this page.",
      settings.grid(NAME),
      h(
        "div.folds",
        settings.fold("How the network was sampled", SAMPLING),
        settings.fold("Method and testing", METHOD),
      ),
      errors,
      h("div", action(h("button.primary.large", "Find missing links"), errors, submit)),
    ),
  );
  const introduction = whatYouGet();
  const view = h(
    "div.stack.submit",
    hero(),
    card("Add your files", null, filesPanel(draft, FILES, filesChanged)),
    later,
    introduction,
  );
  filesChanged();
  return view;
}

function hero() {
  return h(
    "header.hero",
    h(
      "div",
      h("h1", "Find the links your network is missing"),
      h(
        "p.lead",
        "Give linkcast who eats, visits or meets whom. It ranks the pairs you have not seen linked, " +
          "and says how far to trust the ranking.",
      ),
    ),
    h("img", { src: "page/web.svg", alt: "", width: 280, height: 190 }),
  );
}

function whatYouGet() {
  const points = [
    [
      "A ranking, with reasons",
      "Every unobserved pair gets a score from the network’s shape and your traits. Ask why of any of them.",
    ],
    [
      "A test on your own data",
      "Known links are hidden and searched for again, so you see how well the method works on this network.",
    ],
    [
      "A plan for next season",
      "See which consumers to sample for the most new links, then check the ranking against what you find.",
    ],
  ];
  return h(
    "div.points",
    points.map(([heading, text]) => h("div", h("h2", heading), h("p.quiet", text))),
  );
}
