// The user's jobs and batches, newest first.
import { withQuery } from "./lib/address.js";
import { get } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { pause } from "./lib/events.js";
import { auc, counted, moment } from "./lib/format.js";
import { isUnfinished, sizeOf } from "./lib/words.js";
import { action, deleteBatchButton, deleteJobButton } from "./parts/actions.js";
import { badge } from "./parts/notices.js";
import { card } from "./parts/panel.js";
import { table, unseen } from "./parts/table.js";

const PAGE = 30;
const REFRESH_MILLISECONDS = 3000;

const total = ({ counts }) => Object.values(counts).reduce((sum, count) => sum + count, 0);

const KINDS = {
  batches: {
    heading: "Batches",
    size: (batch) => counted(total(batch), "network"),
    deleteButton: deleteBatchButton,
  },
  jobs: { heading: "Jobs", size: (job) => sizeOf(job.network).join(", "), deleteButton: deleteJobButton },
};

export async function pastJobsView({ signal, reload }) {
  const lists = (await Promise.all(Object.keys(KINDS).map((kind) => list(kind, signal, reload)))).filter(
    Boolean,
  );
  if (lists.length) return h("div.stack", h("h1", "Past jobs"), lists);
  return h(
    "section.empty",
    h("img", { src: "page/web.svg", alt: "", width: 200, height: 136 }),
    h("h1", "No jobs yet"),
    h("p", "Each network that you submit will be listed here, with its results."),
    h("a.button.primary", { href: "#/" }, "Start a job"),
  );
}

async function list(kind, signal, reload) {
  const { heading, size, deleteButton } = KINDS[kind];
  const [rows, errors, items] = [h("div"), h("div"), []];
  const columns = [
    {
      heading: "Name",
      style: "name",
      cell: (item) => [h("a", { href: `#/${kind}/${item.id}` }, item.name), " ", h("span.hint", size(item))],
    },
    { heading: "Submitted", style: "wide-only.when", cell: (item) => moment(item.created_at) },
    { heading: "Status", style: "status", cell: (item) => liveStatus(kind, item, signal) },
    { heading: unseen("Delete"), style: "end", cell: (item) => deleteButton(item, errors, reload) },
  ];
  let cursor;

  async function loadMore() {
    const wanted = items.length + PAGE;
    while (cursor !== null && items.length < wanted) {
      const page = await get(withQuery(kind, { limit: PAGE, cursor }), signal);
      // The jobs of a batch are listed on its own page.
      items.push(...page.items.filter((item) => !item.batch));
      cursor = page.next;
    }
    fill(rows, table(heading, columns, items));
    older.hidden = cursor === null;
  }

  const older = action(h("button", "Show older"), errors, async () => {
    const known = items.length;
    await loadMore();
    [...rows.querySelectorAll("a")].at(Math.min(known, items.length - 1)).focus();
  });
  await loadMore();
  return items.length > 0 && card(heading, null, errors, rows, !older.hidden && h("div", older));
}

function liveStatus(kind, item, signal) {
  const cell = h("span");
  const draw = () =>
    fill(
      cell,
      badge(item.status),
      item.result?.roc_auc && [" ", h("span.hint.wide-only", `ROC-AUC ${auc(item.result.roc_auc)}`)],
    );
  async function follow() {
    while (isUnfinished(item)) {
      await pause(REFRESH_MILLISECONDS);
      if (signal.aborted || !cell.isConnected) return;
      Object.assign(item, await get(`${kind}/${item.id}`, signal).catch(() => null));
      draw();
    }
  }
  draw();
  follow();
  return cell;
}
